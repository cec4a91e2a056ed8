//! Real rank updates have the bits of a plain loop, whichever way a column goes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vitrum_base::{MatMut, MatRef, Run, Target, Triangle};
use vitrum_blas::level2::{Stored, StoredMut, rank_update};
use vitrum_service::Isa;

#[derive(Clone, Copy, Debug)]
enum Storage {
    Dense,
    DenseByRows,
    Full(Triangle),
    Packed(Triangle),
}

impl Storage {
    /// Where an element is, if it is stored.
    fn index(self, [m, n]: [usize; 2], row: usize, col: usize) -> Option<usize> {
        use {Storage::*, Triangle::*};
        match self {
            Full(Lower) | Packed(Lower) if row < col => None,
            Full(Upper) | Packed(Upper) if row > col => None,
            Dense | Full(_) => Some(row + col * m),
            DenseByRows => Some(col + row * n),
            Packed(Upper) => Some((1..=col).sum::<usize>() + row),
            Packed(Lower) => Some((0..col).map(|before| m - before).sum::<usize>() + row - col),
        }
    }

    fn of(self, a: &mut [f32], [m, n]: [usize; 2]) -> StoredMut<'_, f32> {
        match self {
            Self::Dense => Stored::dense(MatMut::dense(a, m, n)),
            Self::DenseByRows => Stored::dense(MatMut::dense(a, n, m).transposed()),
            Self::Full(triangle) => Stored::triangle(MatMut::dense(a, m, n), triangle),
            // SAFETY: a square holds its packed triangle.
            Self::Packed(triangle) => unsafe { Stored::packed(a.as_mut_ptr(), m, triangle) },
        }
    }
}

fn storage() -> impl Strategy<Value = Storage> {
    let triangle = || prop::sample::select(vec![Triangle::Lower, Triangle::Upper]);
    prop_oneof![
        Just(Storage::Dense),
        Just(Storage::DenseByRows),
        triangle().prop_map(Storage::Full),
        triangle().prop_map(Storage::Packed),
    ]
}

/// An infinity shows whether a zero skipped its column.
fn values(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    let value = |_| match random.u8(..40) {
        0..3 => 0.0,
        3 => f32::INFINITY,
        _ => random.f32() - 0.5,
    };
    (0..count).map(value).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn updates_match_a_plain_loop(
        storage in storage(),
        [m, n] in prop_oneof![9 => [2..50usize, 2..50], 1 => [400..450usize, 400..450]],
        rank in 1..=2usize,
        stride in prop_oneof![4 => Just(1usize), 1 => Just(2)],
        seed: u64,
    ) {
        let n = if matches!(storage, Storage::Dense | Storage::DenseByRows) { n } else { m };
        let mut random = fastrand::Rng::with_seed(seed);
        let before: Vec<f32> = (0..m * n).map(|_| random.f32()).collect();
        let terms: Vec<_> = (0..rank)
            .map(|_| (random.f32() + 0.5, values(&mut random, m * stride), values(&mut random, n)))
            .collect();

        let mut expected = before.clone();
        for (alpha, x, y) in &terms {
            for (row, col) in (0..m).flat_map(|row| (0..n).map(move |col| (row, col))) {
                let (x, y) = (x[row * stride], y[col]);
                let (along, across) =
                    if matches!(storage, Storage::DenseByRows) { (y, x) } else { (x, y) };
                let is_skipped = terms.iter().all(|(_, x, y)| match storage {
                    Storage::DenseByRows => x[row * stride] == 0.0,
                    _ => y[col] == 0.0,
                });
                if let Some(index) = storage.index([m, n], row, col).filter(|_| !is_skipped) {
                    expected[index] += alpha * across * along;
                }
            }
        }

        let vector = |it, len, stride| MatRef::<f32>::dense(it, stride, len).row(0);
        let terms: Vec<_> =
            terms.iter().map(|(alpha, x, y)| (*alpha, vector(x, m, stride), vector(y, n, 1))).collect();
        for (index, cap) in Isa::all().enumerate() {
            let target = Target::best(|isa| cap.includes(isa)).with_threads(1 + index % 3);
            let mut a = before.clone();
            rank_update(&Run::new(&target), &terms, storage.of(&mut a, [m, n]), false);
            let same = |(x, y): (&f32, &f32)| x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan();
            prop_assert!(a.iter().zip(&expected).all(same), "on {target:?}");
        }
    }
}
