//! Levels 1 and 2 against their definitions, in four types and every storage, under each ISA cap.
//!
//! Small whole numbers make every result exact. What is not stored is NaN, and each array ends at a guard page.

use num_traits::Float;
use vitrum_base::{Complex, MatMut, MatRef, Run, Scalar, Target, Triangle, VecMut, VecRef, real};
use vitrum_blas::level1;
use vitrum_blas::level2::{self, Level2, Stored, StoredRef};
use vitrum_service::Isa;
use vitrum_testkit::Guarded;

fn targets() -> Vec<Target> {
    let mut all: Vec<_> = Isa::all().map(|cap| Target::best(|isa| cap.includes(isa))).collect();
    all.sort_by_key(|it| it.isa().to_string());
    all.dedup_by_key(|it| it.isa());
    all
}

fn whole<T: Scalar>(random: &mut fastrand::Rng) -> T {
    T::from_parts(real(random.i8(-3..=3).into()), real(random.i8(-3..=3).into()))
}

fn guarded<T: Scalar>(values: &[T], at_end: bool) -> Guarded<T> {
    let mut array = Guarded::new(values.len(), T::zero(), at_end);
    array.copy_from_slice(values);
    array
}

#[derive(Clone, Copy, Debug)]
enum Storage {
    Full,
    Packed,
    Band(usize),
}

/// A matrix with `[below, above]` diagonals, by its elements and as BLAS stores it.
struct Case<T: 'static> {
    size: [usize; 2],
    diagonals: [usize; 2],
    storage: Storage,
    elements: Vec<T>,
    array: Guarded<T>,
}

impl<T: Scalar> Case<T> {
    fn new(
        random: &mut fastrand::Rng,
        ([m, n], [below, above], storage): ([usize; 2], [usize; 2], Storage),
        mut on_diagonal: impl FnMut(&mut fastrand::Rng) -> [T; 2],
    ) -> Self {
        let (nan, mut elements, mut array) =
            (T::from_real(Float::nan()), vec![T::zero(); m * n], vec![]);
        for col in 0..n {
            for row in (col.saturating_sub(above)..m).take_while(|&row| row <= col + below) {
                let [meant, stored] =
                    if row == col { on_diagonal(random) } else { [whole(random); 2] };
                let place = match storage {
                    Storage::Full => row + col * m,
                    Storage::Packed => array.len(),
                    Storage::Band(leading) => above + row - col + col * leading,
                };
                array.resize(place, nan);
                array.push(stored);
                elements[row + col * m] = meant;
            }
        }
        let array = guarded(&array, random.bool());
        Self { size: [m, n], diagonals: [below, above], storage, elements, array }
    }

    fn triangle(
        random: &mut fastrand::Rng,
        n: usize,
        on_diagonal: impl FnMut(&mut fastrand::Rng) -> [T; 2],
    ) -> Self {
        let band = random.usize(..n.min(20));
        let (width, storage) = match random.u8(..3) {
            0 => (n, Storage::Full),
            1 => (n, Storage::Packed),
            _ => (band, Storage::Band(band + random.usize(1..3))),
        };
        let diagonals = if random.bool() { [width, 0] } else { [0, width] };
        Self::new(random, ([n; 2], diagonals, storage), on_diagonal)
    }

    fn stored(&self) -> StoredRef<'_, T> {
        let triangle = if self.diagonals[0] == 0 { Triangle::Upper } else { Triangle::Lower };
        let [m, n] = self.size;
        // SAFETY: the array has every stored element.
        unsafe {
            match self.storage {
                Storage::Full if !self.diagonals.contains(&0) => {
                    Stored::dense(MatRef::dense(&*self.array, m, n))
                }
                Storage::Full => Stored::triangle(MatRef::dense(&*self.array, m, n), triangle),
                Storage::Packed => Stored::packed(self.array.as_ptr(), n, triangle),
                Storage::Band(leading) => {
                    Stored::band(self.array.as_ptr(), leading, self.size, self.diagonals)
                }
            }
        }
    }

    fn times(&self, [transposed, conj]: [bool; 2], x: &[T]) -> Vec<T> {
        let a = MatRef::dense(&self.elements[..], self.size[0], self.size[1])
            .transposed_if(transposed)
            .conj_if(conj);
        (0..a.rows())
            .map(|row| (0..a.cols()).fold(T::zero(), |sum, col| sum + a.at(row, col) * x[col]))
            .collect()
    }
}

/// Gives `work` the values a stride apart, and returns what they become.
fn changed<T: Scalar>(values: &[T], stride: usize, work: impl FnOnce(VecMut<T>)) -> Vec<T> {
    let spread: Vec<_> = values.iter().flat_map(|&it| std::iter::repeat_n(it, stride)).collect();
    let mut array = guarded(&spread, true);
    work(MatMut::dense(&mut *array, stride, values.len()).row(stride - 1));
    assert!(
        array
            .iter()
            .zip(&spread)
            .enumerate()
            .all(|(at, (new, old))| (at + 1) % stride == 0 || new == old)
    );
    array.chunks(stride).map(|it| it[stride - 1]).collect()
}

fn level_2<T: Level2>() {
    let (random, targets) = (&mut fastrand::Rng::with_seed(1), targets());
    let nan = Float::nan();
    for round in 0..300 {
        // The large ones are cut into parts.
        let sizes = if round % 50 == 0 { 380..420 } else { 1..45 };
        let [m, n] = [(); 2].map(|()| random.usize(sizes.clone()));
        let (how, unit, stride) =
            ([random.bool(), random.bool()], random.bool(), random.usize(1..3));
        let [alpha, beta]: [T; 2] = [whole(random), whole(random)];
        let [x, y] = [(); 2].map(|()| (0..m.max(n)).map(|_| whole(random)).collect::<Vec<T>>());
        let scaled = |ax: Vec<T>| {
            ax.iter().zip(&y).map(|(&ax, &y)| alpha * ax + beta * y).collect::<Vec<_>>()
        };

        let band = [random.usize(..12), random.usize(..12)];
        let shape = if random.bool() {
            ([m, n], [m, n], Storage::Full)
        } else {
            ([m, n], band, Storage::Band(24))
        };
        let general = Case::new(random, shape, |random| [whole(random); 2]);
        let hermitian = Case::<T>::triangle(random, n, |random| {
            let part = whole::<T>(random).re();
            [T::from_real(part * real(0.5)), T::from_parts(part, nan)]
        });
        let triangle = Case::<T>::triangle(random, n, |random| match unit {
            true => [T::one(), T::from_real(nan)],
            false => [T::from_parts(real(-2.0), real(if random.bool() { 2.0 } else { 0.0 })); 2],
        });
        let [rows, cols] = if how[0] { [n, m] } else { [m, n] };
        let general_product = scaled(general.times(how, &x));
        let halves =
            hermitian.times(how, &x).into_iter().zip(hermitian.times(how.map(|it| !it), &x));
        let hermitian_product = scaled(halves.map(|(one, other)| one + other).collect());
        let triangular_product = triangle.times(how, &x);

        let [a, h, t] = [&general, &hermitian, &triangle]
            .map(|it| it.stored().transposed_if(how[0]).conj_if(how[1]));
        let [long, square] = [cols, n].map(|len| guarded(&x[..len], true));
        for target in targets.iter().map(|it| it.with_threads(1 + round % 3)) {
            let (run, case) = (
                &Run::new(&target),
                format!("round {round} of {}, on {}", T::PREFIX, target.isa()),
            );
            let got = changed(&y[..rows], stride, |y| {
                level2::general(run, alpha, a, VecRef::new(&*long), beta, y)
            });
            assert_eq!(got, general_product, "{case}");
            let got = changed(&y[..n], stride, |y| {
                level2::hermitian(run, alpha, h, VecRef::new(&*square), beta, y)
            });
            assert_eq!(got, hermitian_product, "{case}");
            assert_eq!(
                changed(&x[..n], stride, |x| level2::triangular_multiply(run, t, unit, x)),
                triangular_product,
                "{case}"
            );
            assert_eq!(
                changed(&triangular_product, stride, |x| level2::triangular_solve(run, t, unit, x)),
                x[..n],
                "{case}"
            );
        }
    }
}

#[test]
fn level_2_is_exact_on_whole_numbers() {
    level_2::<f32>();
    level_2::<f64>();
    level_2::<Complex<f32>>();
    level_2::<Complex<f64>>();
}

#[test]
fn threads_change_no_bit_of_a_product() {
    let (mut random, n) = (fastrand::Rng::with_seed(2), 731);
    let a: Vec<_> = (0..n * n).map(|_| random.f64()).collect();
    let (whole, x) = (MatRef::dense(&a[..], n, n), VecRef::new(&a[..n]));
    let results = [1, 2, 7].map(|threads| {
        let target = Target::current().with_threads(threads);
        changed(&a[..n], 1, |mut y| {
            let (run, lower) = (&Run::new(&target), Stored::triangle(whole, Triangle::Lower));
            level2::hermitian(run, 0.3, lower, x, 0.7, y.rb_mut());
            level2::general(run, 0.3, Stored::dense(whole), x, 0.7, y.rb_mut());
            level2::triangular_multiply(run, lower, false, y);
        })
    });
    assert!(results.iter().all(|it| *it == results[0]));
}

/// Each zero has an infinity in its column, and the first element meets none.
#[test]
fn a_zero_skips_its_column_and_an_infinity_stays_in_its_rows() {
    let n = 21;
    let element =
        |at: usize| if at / n % 3 == 1 { f64::INFINITY } else { f64::from(at / n == at % n) };
    let a: Vec<_> = (0..n * n).map(element).collect();
    let x: Vec<_> = (0..n).map(|at| f64::from(at % 3 != 1)).collect();
    let ones = vec![1.0; n * n];
    for target in targets() {
        let (run, lower) =
            (&Run::new(&target), Stored::triangle(MatRef::dense(&a[..], n, n), Triangle::Lower));
        assert_eq!(changed(&x, 1, |x| level2::triangular_multiply(run, lower, false, x)), x);
        assert_eq!(changed(&x, 1, |x| level2::triangular_solve(run, lower, false, x)), x);
        let lower = Stored::triangle(MatRef::dense(&ones[..], n, n), Triangle::Lower);
        for transposed in [false, true] {
            let got = changed(&ones[..n], 1, |mut x| {
                x[10] = f64::INFINITY;
                level2::triangular_multiply(run, lower.transposed_if(transposed), false, x);
            });
            let is_reached = |at: usize| if transposed { at <= 10 } else { at >= 10 };
            assert!(
                got.iter()
                    .enumerate()
                    .all(|(at, it)| !it.is_nan() && it.is_infinite() == is_reached(at))
            );
        }
    }
}

fn level_1<T: Scalar>() {
    let (random, targets) = (&mut fastrand::Rng::with_seed(3), targets());
    for (len, stride) in (0..70).chain(520..540).flat_map(|len| [(len, 1), (len, 2)]) {
        let mut number = || T::from_parts(real(random.f64() - 0.5), real(random.f64() - 0.5));
        let [alpha, beta] = [number(), number()];
        let [x, y] = [(); 2].map(|()| (0..len).map(|_| number()).collect::<Vec<T>>());
        let pairs = |step: &dyn Fn(T, T) -> T| {
            x.iter().zip(&y).map(|(&x, &y)| step(x, y)).collect::<Vec<_>>()
        };
        let (array, [c, s]) = (guarded(&x, true), [alpha.re(), beta.re()]);
        for target in &targets {
            let (run, from) = (&Run::new(target), VecRef::new(&*array).conj_if(true));
            assert_eq!(
                changed(&y, stride, |y| level1::copy(run, from, y)),
                pairs(&|x, _| x.conj_if(true))
            );
            assert_eq!(
                changed(&y, stride, |y| level1::scale(run, alpha, y)),
                pairs(&|_, y| y * alpha)
            );
            let got = changed(&y, stride, |y| level1::axpby(run, alpha, from, beta, y));
            assert_eq!(got, pairs(&|x, y| alpha * x.conj_if(true) + beta * y));
            let first = changed(&x, stride, |x| {
                let second = changed(&y, stride, |y| level1::rotate(run, x, y, [[c, s], [-s, c]]));
                assert_eq!(second, pairs(&|x, y| y.times_real(c) - x.times_real(s)));
            });
            assert_eq!(first, pairs(&|x, y| x.times_real(c) + y.times_real(s)));
        }
    }
}

#[test]
fn level_1_has_the_bits_of_a_plain_loop() {
    level_1::<f32>();
    level_1::<f64>();
    level_1::<Complex<f32>>();
    level_1::<Complex<f64>>();
}

#[test]
fn norms_are_exact_out_to_the_ends_of_the_range() {
    for (target, len) in targets().into_iter().flat_map(|it| [2, 5, 37].map(|len| (it, len))) {
        let norm = |ends: [f64; 2]| {
            let mut x = Guarded::new(len, 0.0, true);
            [x[0], x[len - 1]] = ends;
            level1::norm(&Run::new(&target), VecRef::new(&*x))
        };
        for unit in std::iter::successors(Some(f64::from_bits(1)), |it| Some(it * 2.0)).take(2096) {
            assert_eq!(norm([3.0 * unit, -4.0 * unit]), 5.0 * unit);
        }
        assert_eq!(
            [[0.0; 2], [1e300, 1e-300], [f64::NEG_INFINITY, 1.0]].map(norm),
            [0.0, 1e300, f64::INFINITY]
        );
        assert!(norm([f64::INFINITY, f64::NAN]).is_nan() && norm([f64::NAN, 0.0]).is_nan());
    }
}
