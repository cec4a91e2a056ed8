//! Long dot products, which are cut into pieces.

use vitrum_base::{Run, Target, VecRef};
use vitrum_blas::level1::dot;

fn dot_on(threads: usize, x: &[f64], y: &[f64]) -> f64 {
    let target = Target::current().with_threads(threads);
    dot(&Run::new(&target), VecRef::new(x), VecRef::new(y))
}

#[test]
fn pieces_cover_each_element_once_and_threads_change_no_bit() {
    let mut random = fastrand::Rng::with_seed(4);
    for len in std::iter::successors(Some(4_001), |len| Some(len * 6 / 5)).take(28) {
        // Sums of such whole numbers are exact in any order.
        let mut whole = || (0..len).map(|_| f64::from(random.u8(1..))).collect::<Vec<_>>();
        let (x, y) = (whole(), whole());
        assert_eq!(dot_on(2, &x, &y), x.iter().zip(&y).map(|(x, y)| x * y).sum::<f64>(), "{len}");

        let x: Vec<_> = (0..len).map(|_| random.f64() - 0.5).collect();
        assert_eq!(dot_on(1, &x, &y).to_bits(), dot_on(3, &x, &y).to_bits(), "{len}");
    }
}
