//! Level 3 and the factorizations against their definitions, at sizes that recurse and use threads.
//! Netlib's testers, in `checks/`, cover every option at small sizes.

use vitrum::*;
use vitrum_testkit::{Guarded, in_child, records};

type C64 = Complex<f64>;

trait Number: Scalar {
    const TOLERANCE: f64;
    fn narrow(value: C64) -> Self;
    fn widen(self) -> C64;
}

macro_rules! numbers {
    ($($type:ty: $tolerance:literal, $narrow:expr, $widen:expr;)*) => {$(
        impl Number for $type {
            const TOLERANCE: f64 = $tolerance;
            fn narrow(value: C64) -> Self {
                $narrow(value)
            }
            fn widen(self) -> C64 {
                $widen(self)
            }
        }
    )*};
}
numbers! {
    f32: 2e-4, |z: C64| z.re as f32, |x| C64::from(f64::from(x));
    f64: 1e-12, |z: C64| z.re, C64::from;
    Complex<f32>: 2e-4, |z: C64| Complex::new(z.re as f32, z.im as f32), |z: Complex<f32>| C64::new(z.re.into(), z.im.into());
    C64: 1e-12, |z| z, |z| z;
}

/// A matrix that ends at a guard page, by rows or by columns as chance has it.
struct Mat<T: 'static> {
    data: Guarded<T>,
    size: (usize, usize),
    by_rows: bool,
}

impl<T: Number> Mat<T> {
    fn from_fn(size: (usize, usize), value: impl Fn(usize, usize) -> C64) -> Self {
        let data = Guarded::new(size.0 * size.1, T::narrow(0.0.into()), true);
        let mut matrix = Self { data, size, by_rows: fastrand::bool() };
        let mut view = matrix.view_mut();
        for (row, col) in places(size) {
            *view.get_mut(row, col).unwrap() = T::narrow(value(row, col));
        }
        matrix
    }

    fn random(rows: usize, cols: usize) -> Self {
        Self::from_fn((rows, cols), |_, _| C64::new(fastrand::f64() - 0.5, fastrand::f64() - 0.5))
    }

    fn of(view: MatRef<T>) -> Self {
        Self::from_fn((view.rows(), view.cols()), |row, col| view.get(row, col).unwrap().widen())
    }

    fn map(&self, value: impl Fn(usize, usize, C64) -> C64) -> Self {
        Self::from_fn(self.size, |row, col| value(row, col, self.at(row, col)))
    }

    /// One triangle, and `other` in the rest.
    fn masked(&self, triangle: Triangle, other: f64) -> Self {
        let kept = |row, col| if triangle == Triangle::Lower { row >= col } else { row <= col };
        self.map(|row, col, value| if kept(row, col) { value } else { other.into() })
    }

    fn at(&self, row: usize, col: usize) -> C64 {
        self.data[if self.by_rows { row * self.size.1 + col } else { row + col * self.size.0 }]
            .widen()
    }

    fn view(&self) -> MatRef<'_, T> {
        let view = if self.by_rows { MatRef::row_major } else { MatRef::col_major };
        view(&self.data, self.size.0, self.size.1).unwrap()
    }

    fn view_mut(&mut self) -> MatMut<'_, T> {
        let view = if self.by_rows { MatMut::row_major } else { MatMut::col_major };
        view(&mut self.data, self.size.0, self.size.1).unwrap()
    }

    fn times(&self, other: &Self) -> Self {
        let element = |i, j| (0..self.size.1).map(|l| self.at(i, l) * other.at(l, j)).sum();
        Self::from_fn((self.size.0, other.size.1), element)
    }

    fn adjoint(&self) -> Self {
        Self::of(self.view().h())
    }

    #[track_caller]
    fn assert_near(&self, expected: &Self) {
        assert_eq!(self.size, expected.size);
        for (row, col) in places(self.size) {
            let (got, want) = (self.at(row, col), expected.at(row, col));
            let near = (got - want).norm() <= T::TOLERANCE * (10.0 + want.norm());
            assert!(
                near || (got.is_nan() && want.is_nan()),
                "({row}, {col}) of {:?}: {got}, not {want}",
                self.size
            );
        }
    }
}

fn places((rows, cols): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    (0..rows).flat_map(move |row| (0..cols).map(move |col| (row, col)))
}

const SIZES: [(usize, usize); 9] =
    [(0, 3), (3, 0), (1, 1), (2, 9), (17, 1), (33, 5), (40, 70), (71, 37), (150, 21)];
const TRIANGLES: [Triangle; 2] = [Triangle::Lower, Triangle::Upper];

fn products<T: Number>(m: usize, n: usize) {
    let [alpha, beta] = [C64::new(0.5, -1.0), C64::new(2.0, 0.25)].map(T::narrow);
    let combined =
        |ab: Mat<T>, c: &Mat<T>| ab.map(|i, j, ab| alpha.widen() * ab + beta.widen() * c.at(i, j));
    let (a, b, mut c) = (Mat::<T>::random(n + 3, m), Mat::random(n + 3, n), Mat::random(m, n));
    let expected = combined(a.adjoint().times(&Mat::of(b.view().conj())), &c);
    gemm(alpha, a.view().h(), b.view().conj(), beta, c.view_mut()).unwrap();
    c.assert_near(&expected);

    for triangle in TRIANGLES {
        let (a, b) = (Mat::<T>::random(m, n), Mat::random(n, m));
        let mut square = Mat::random(m, m).masked(triangle, 7.0);
        let expected = combined(a.times(&b), &square).masked(triangle, 7.0);
        gemmt(triangle, alpha, a.view(), b.view(), beta, square.view_mut()).unwrap();
        square.assert_near(&expected);

        let hermitian = square.map(|i, j, value| value + square.at(j, i).conj());
        let expected = combined(hermitian.times(&a), &c);
        let half = hermitian.masked(triangle, f64::NAN);
        hemm(triangle, alpha, half.view(), a.view(), beta, c.view_mut()).unwrap();
        expected
            .map(|i, j, _| c.at(i, j) / 100.0)
            .assert_near(&expected.map(|_, _, it| it / 100.0));
    }
}

fn triangular<T: Number>(m: usize, n: usize) {
    for (triangle, unit) in TRIANGLES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let diagonal = |value| if unit { 1.0.into() } else { value + 2.0 };
        let a = Mat::<T>::random(m, m).map(|i, j, it| if i == j { diagonal(it) } else { it / 4.0 });
        let stored = a.masked(triangle, f64::NAN);
        let stored =
            stored.map(|i, j, it| if unit && i == j { f64::NAN.into() } else { it.conj() });
        let view = stored.view().conj().triangle(triangle);
        let view = if unit { view.unit_diagonal() } else { view };

        let b = Mat::random(m, n);
        let mut x = b.map(|_, _, it| it / 2.0);
        trmm(T::narrow(2.0.into()), view, x.view_mut()).unwrap();
        x.assert_near(&a.masked(triangle, 0.0).times(&b));
        trsm(T::narrow(1.0.into()), view, x.view_mut()).unwrap();
        x.assert_near(&b);
    }
}

fn factorizations<T: Number>(m: usize, n: usize) {
    let (a, b) = (Mat::<T>::random(m, m), Mat::random(m, n));
    // Its large elements are off the diagonal, so that it is well conditioned only with pivoting.
    let shifted = a.map(|i, j, it| if (i + 1) % m == j { it + 9.0 } else { it });
    let (mut factors, mut x) = (Mat::of(shifted.view()), Mat::of(b.view()));
    Lu::new(factors.view_mut()).unwrap().solve(x.view_mut()).unwrap();
    shifted.times(&x).assert_near(&b);

    let definite = a.times(&a.adjoint()).map(|i, j, it| if i == j { it + 9.0 } else { it });
    let (mut factor, mut x) = (definite.masked(Triangle::Lower, f64::NAN), Mat::of(b.view()));
    Cholesky::new(factor.view_mut()).unwrap().solve(x.view_mut()).unwrap();
    definite.times(&x).assert_near(&b);

    let mut factors = Mat::of(b.view());
    let qr = Qr::new(factors.view_mut()).unwrap();
    let r = Mat::of(qr.factors()).masked(Triangle::Upper, 0.0);
    let mut c = Mat::of(r.view());
    qr.apply_q(c.view_mut()).unwrap();
    c.assert_near(&b);
    qr.apply_q_adjoint(c.view_mut()).unwrap();
    c.assert_near(&r);

    // A solution in the row space is both the least-squares and the least-norm one.
    let solution = b.adjoint().times(&Mat::random(m, 2));
    let (mut factors, sides) = (Mat::of(b.view()), b.times(&solution));
    let mut x =
        Mat::<T>::from_fn(
            (m.max(n), 2),
            |i, j| if i < m { sides.at(i, j) } else { f64::NAN.into() },
        );
    least_squares(factors.view_mut(), x.view_mut()).unwrap();
    Mat::of(x.view().submatrix(0..n, 0..2).unwrap()).assert_near(&solution);
}

fn vectors<T: Number>(m: usize, n: usize) {
    let (a, x, mut y) = (Mat::<T>::random(m, n), Mat::<T>::random(n, 1), Mat::<T>::random(m, 1));
    let [zero, one, two] = [0.0, 1.0, 2.0].map(|it| T::narrow(it.into()));
    gemv(one, a.view(), &x.data, zero, &mut y.data).unwrap();
    y.assert_near(&a.times(&x));

    let (x, mut y) = (Mat::<T>::random(m * n, 1), Mat::<T>::random(m * n, 1));
    let single = |value: T| Mat::from_fn((1, 1), |_, _| value.widen());
    single(dot(&x.data, &y.data).unwrap()).assert_near(&Mat::of(x.view().t()).times(&y));
    single(dot_conj(&x.data, &y.data).unwrap()).assert_near(&x.adjoint().times(&y));
    let expected = y.map(|i, _, it| 2.0 * (it + x.at(i, 0)));
    scale(two, &mut y.data);
    axpy(two, &x.data, &mut y.data).unwrap();
    y.assert_near(&expected);
}

macro_rules! for_every_type_and_cap {
    ($($test:ident: $check:ident;)*) => {$(
        #[test]
        fn $test() {
            for cap in ["default", "avx2", "baseline"] {
                in_child(&[("VITRUM_MAX_CPU_ISA", cap), ("VITRUM_NUM_THREADS", "3")], || {
                    fastrand::seed(4);
                    for (m, n) in SIZES {
                        $check::<f32>(m, n);
                        $check::<f64>(m, n);
                        $check::<Complex<f32>>(m, n);
                        $check::<C64>(m, n);
                    }
                });
            }
        }
    )*};
}
for_every_type_and_cap! {
    products_match_their_definitions: products;
    triangular_solves_undo_products: triangular;
    factorizations_reproduce_their_input: factorizations;
    vector_operations_match_their_definitions: vectors;
}

/// Beyond the leaves and the first panels, where the plain product would take too long.
#[test]
fn large_factorizations_solve_their_systems() {
    fn check<T: Number>(size: usize) {
        let a = Mat::<T>::random(size, size).map(|_, _, it| it / 4.0);
        let (b, weighted) = (Mat::random(size, 2), |heavy, it| if heavy { it + 9.0 } else { it });
        let shifted = a.map(|i, j, it| weighted((i * 7 + 1) % size == j, it));
        let (mut factors, mut x) = (Mat::of(shifted.view()), Mat::of(b.view()));
        Lu::new(factors.view_mut()).unwrap().solve(x.view_mut()).unwrap();
        shifted.times(&x).assert_near(&b);

        let (mut factors, mut x) = (Mat::of(shifted.view()), Mat::of(b.view()));
        least_squares(factors.view_mut(), x.view_mut()).unwrap();
        shifted.times(&x).assert_near(&b);

        let definite = a.map(|i, j, it| weighted(i == j, it + a.at(j, i).conj()));
        let (mut factor, mut x) = (definite.masked(Triangle::Lower, f64::NAN), Mat::of(b.view()));
        Cholesky::new(factor.view_mut()).unwrap().solve(x.view_mut()).unwrap();
        definite.times(&x).assert_near(&b);
    }
    for cap in ["default", "avx2", "baseline"] {
        in_child(&[("VITRUM_MAX_CPU_ISA", cap), ("VITRUM_NUM_THREADS", "3")], || {
            fastrand::seed(6);
            check::<f32>(193);
            check::<f64>(389);
            check::<C64>(263);
        });
    }
}

#[test]
fn the_first_of_equal_pivots_is_taken() {
    for rows in [2, 9, 23, 40] {
        for first in 0..rows {
            // Only the sign tells them apart.
            let value =
                |i: usize| C64::from([0.5, -2.0, 2.0][(i + 1).saturating_sub(first).min(2)]);
            let mut a = Mat::<f32>::from_fn((rows, rows), |i, j| {
                if j == 0 { value(i) } else { fastrand::f64().into() }
            });
            drop(Lu::new(a.view_mut()).unwrap());
            assert_eq!(a.at(0, 0).re, -2.0, "row {first} of {rows}");
        }
    }
}

#[test]
fn columns_of_any_scale_are_factored() {
    fastrand::seed(7);
    for scales in [[1.0, 1e-300, 1.0, 1e-160], [1e300, 1.0, 1e-300, 1e100], [1.0, 0.0, 1e-70, 0.0]]
    {
        let a = Mat::<C64>::random(50, 21).map(|_, j, it| it * scales[j % 4]);
        let unscaled = |of: &Mat<C64>| {
            of.map(|_, j, it| if scales[j % 4] > 0.0 { it.unscale(scales[j % 4]) } else { it })
        };
        let mut factors = Mat::of(a.view());
        let qr = Qr::new(factors.view_mut()).unwrap();
        let mut product = Mat::of(qr.factors()).masked(Triangle::Upper, 0.0);
        qr.apply_q(product.view_mut()).unwrap();
        unscaled(&product).assert_near(&unscaled(&a));
    }
    // No reciprocal of these pivots is in range.
    let a = Mat::<f64>::random(20, 20).map(|i, j, it| (it + f64::from(i == j) * 9.0) * 1e-310);
    let (mut factors, mut x) =
        (Mat::of(a.view()), a.times(&Mat::from_fn((20, 1), |_, _| 1.0.into())));
    Lu::new(factors.view_mut()).unwrap().solve(x.view_mut()).unwrap();
    x.assert_near(&x.map(|_, _, _| 1.0.into()));
}

#[test]
fn a_pivot_without_a_reciprocal_may_come_at_any_step() {
    fastrand::seed(8);
    let factored = |a: &Mat<f64>| {
        let mut factors = Mat::of(a.view());
        let pivots: Vec<_> = Lu::new(factors.view_mut()).unwrap().pivots().collect();
        (factors, pivots)
    };
    let (a, tiny) = (Mat::<f64>::random(19, 19), 1e-309);
    let (expected, pivots) = factored(&a);
    for step in 0..19 {
        // Scaling a column scales that column of U, and changes nothing else.
        let (got, got_pivots) = factored(&a.map(|_, j, it| if j == step { it * tiny } else { it }));
        assert_eq!(got_pivots, pivots);
        got.map(|i, j, it| if j == step && i <= j { it.unscale(tiny) } else { it })
            .assert_near(&expected);
    }
}

#[test]
fn bits_do_not_depend_on_the_thread_count() {
    fn results<T: Number>(threads: usize) -> Vec<T> {
        set_num_threads(threads).unwrap();
        fastrand::seed(5);
        let ([mut a, mut b, mut c], one) =
            ([(); 3].map(|()| Mat::<T>::random(300, 300)), T::narrow(1.0.into()));
        gemm(one, a.view(), b.view(), one, c.view_mut()).unwrap();
        Lu::new(a.view_mut()).unwrap().solve(c.view_mut()).unwrap();
        Qr::new(b.view_mut()).unwrap().apply_q(c.view_mut()).unwrap();
        let mut definite = b.map(|i, j, it| if i == j { 1e4.into() } else { it });
        Cholesky::new(definite.view_mut()).unwrap().solve(c.view_mut()).unwrap();
        [&c.data[..], &[dot(&a.data, &b.data).unwrap()]].concat()
    }
    in_child(&[], || {
        for threads in [2, 5] {
            assert!(results::<f64>(1) == results::<f64>(threads));
            assert!(results::<Complex<f32>>(1) == results::<Complex<f32>>(threads));
        }
    });
}

#[test]
fn a_bad_pivot_is_named_and_nan_ends() {
    let diagonal = |bad: f64| {
        Mat::<f64>::from_fn((70, 70), |i, j| match (i, j) {
            (41, 41) => bad.into(),
            _ => f64::from(i == j).into(),
        })
    };
    let errors = [
        Lu::new(diagonal(0.0).view_mut()).err(),
        Cholesky::new(diagonal(-1.0).view_mut()).err(),
        Cholesky::new(diagonal(f64::NAN).view_mut()).err(),
        least_squares(diagonal(0.0).view_mut(), Mat::random(70, 1).view_mut()).err(),
    ];
    for error in errors.map(Option::unwrap) {
        assert_eq!(error.status(), Status::RuntimeError);
        assert!(error.message().starts_with("pivot 41 "), "{error}");
    }
    for bad in [f64::NAN, f64::INFINITY] {
        let (mut a, mut b) = (Mat::<f64>::from_fn((70, 70), |_, _| bad.into()), Mat::random(70, 1));
        least_squares(a.view_mut(), b.view_mut()).unwrap();
        Lu::new(a.view_mut()).unwrap().solve(b.view_mut()).unwrap();
        assert!(b.data.iter().all(|it| it.is_nan()));
    }
}

#[test]
fn calls_inside_a_call_are_logged_only_on_request() {
    for (words, nested) in [("all", false), ("1,nested", true)] {
        let factor = || drop(Lu::new(Mat::<C64>::random(60, 60).view_mut()).unwrap());
        let settings = [("VITRUM_VERBOSE", words), ("VITRUM_VERBOSE_FORMAT", "json")];
        let Some(child) = in_child(&settings, factor) else { continue };
        let mut calls = records(&child.stdout, "call");
        let outer = calls.pop().unwrap();
        assert_eq!((&outer["routine"], &outer["args"]["info"]), (&"zgetrf".into(), &0.into()));
        assert_eq!((&outer["flops"], &outer["bytes"]), (&576_000.into(), &57_600.into()));
        assert_eq!(calls.is_empty(), !nested);
        assert!(calls.iter().all(|call| call["routine"] == "zgemm" && call["depth"] == 1));
    }
}

#[test]
fn nested_products_make_up_most_of_a_large_factorization() {
    let factor = || {
        let a = Mat::<f64>::random(800, 800).map(|i, j, it| if i == j { it + 99.0 } else { it });
        drop(Lu::new(Mat::of(a.view()).view_mut()).unwrap());
        Cholesky::new(Mat::of(a.view()).view_mut()).unwrap();
    };
    let settings = [("VITRUM_VERBOSE", "1,nested"), ("VITRUM_VERBOSE_FORMAT", "json")];
    let Some(child) = in_child(&settings, factor) else { return };
    let (mut nested, mut shares) = (0.0, Vec::new());
    for call in records(&child.stdout, "call") {
        let flops = call["flops"].as_f64().unwrap();
        match call["depth"] == 1 {
            true => nested += flops,
            false => shares.push(std::mem::take(&mut nested) / flops),
        }
    }
    assert!(matches!(shares[..], [0.5..1.0, 0.5..1.0]), "{shares:?}");
}

#[test]
fn norms_keep_their_digits_at_any_scale() {
    let mut x = vec![1f32; 10_001];
    x[0] = 1e4;
    assert_eq!(norm(&x), 10_000.5);
    for exponent in (-1070..1020).step_by(11) {
        let unit = 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
        assert_eq!(norm(&[Complex::new(3.0 * unit, 4.0 * unit)]), 5.0 * unit);
    }
    assert!(norm(&[1.0, f64::NAN]).is_nan() && norm(&[1.0, f64::INFINITY]).is_infinite());
}
