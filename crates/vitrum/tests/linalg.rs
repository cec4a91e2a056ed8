//! The functions that return their results, against their definitions and in every type.

use num_traits::{Float, ToPrimitive};
use vitrum::linalg::*;
use vitrum::{AsMat, Complex, ErrorKind, Mat, MatMut, MatRef, Result, Scalar, Status};

type Wide = Complex<f64>;

/// A matrix in the widest type, with arithmetic that is too plain to be wrong.
#[derive(Clone)]
struct Plain(Mat<Wide>);

impl Plain {
    fn new(rows: usize, cols: usize, mut element: impl FnMut(usize, usize) -> Wide) -> Self {
        let mut a = Mat::zeros(rows, cols);
        (0..rows).for_each(|row| (0..cols).for_each(|col| a[(row, col)] = element(row, col)));
        Self(a)
    }

    fn identity(n: usize) -> Self {
        Self::new(n, n, |row, col| f64::from(row == col).into())
    }

    fn map(&self, element: impl Fn(usize, usize, Wide) -> Wide) -> Self {
        Self::new(self.0.rows(), self.0.cols(), |row, col| element(row, col, self.0[(row, col)]))
    }

    fn times(&self, b: &Self) -> Self {
        assert_eq!(self.0.cols(), b.0.rows());
        let sum = |row, col| (0..b.0.rows()).map(|at| self.0[(row, at)] * b.0[(at, col)]).sum();
        Self::new(self.0.rows(), b.0.cols(), sum)
    }

    fn plus(&self, b: &Self) -> Self {
        self.map(|row, col, it| it + b.0[(row, col)])
    }

    fn times_diagonal(&self, diagonal: &Self) -> Self {
        self.map(|_, col, it| it * diagonal.0[(col, 0)])
    }

    fn adjoint(&self) -> Self {
        Self::new(self.0.cols(), self.0.rows(), |row, col| self.0[(col, row)].conj())
    }

    fn to<T: Scalar>(&self) -> Mat<T> {
        let mut a = Mat::zeros(self.0.rows(), self.0.cols());
        for (to, from) in a.as_mut_slice().iter_mut().zip(self.0.as_slice()) {
            *to = T::from_parts(vitrum_base::real(from.re), vitrum_base::real(from.im));
        }
        a
    }

    /// With NaN above the diagonal.
    fn lower<T: Scalar>(&self) -> Mat<T> {
        self.map(|row, col, it| if row < col { f64::NAN.into() } else { it }).to()
    }
}

fn plain<T: vitrum_base::Scalar>(a: impl AsMat<Elem = T>) -> Plain {
    let a = a.mat_ref();
    assert!(!a.is_conjugated());
    let (down, across) = a.strides();
    Plain::new(a.rows(), a.cols(), |row, col| {
        // SAFETY: the element is in the view.
        let it = unsafe { *a.as_ptr().offset(row as isize * down + col as isize * across) };
        Wide::new(it.re().to_f64().unwrap(), it.im().to_f64().unwrap())
    })
}

fn plain_complex<R: vitrum_base::Real>(a: impl AsMat<Elem = Complex<R>>) -> Plain {
    let (a, wide) = (a.mat_ref(), |it: R| it.to_f64().unwrap());
    Plain::new(a.rows(), a.cols(), |row, col| {
        // SAFETY: the element is in the view, which is dense.
        let it = unsafe { *a.as_ptr().add(row + col * a.rows()) };
        Wide::new(wide(it.re), wide(it.im))
    })
}

fn random<T: Scalar>(rows: usize, cols: usize, seed: u64) -> Plain {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut part = || f64::from(rng.i8(..)) / 128.0;
    plain(Plain::new(rows, cols, |_, _| Wide::new(part(), part())).to::<T>())
}

/// Well conditioned, and positive definite if `shift` is.
fn hermitian<T: Scalar>(n: usize, shift: impl Fn(usize) -> f64) -> Plain {
    let a = random::<T>(n, n, 3);
    a.plus(&a.adjoint())
        .map(|row, col, it| if row == col { it + shift(row) * (2 + n) as f64 } else { it })
}

#[track_caller]
fn assert_near<T: Scalar>(found: &Plain, wanted: &Plain) {
    assert_eq!((found.0.rows(), found.0.cols()), (wanted.0.rows(), wanted.0.cols()));
    let size = wanted.0.as_slice().iter().map(|it| it.norm()).fold(1.0, f64::max);
    let bound = 3000.0 * size * T::Real::epsilon().to_f64().unwrap();
    for (found, wanted) in found.0.as_slice().iter().zip(wanted.0.as_slice()) {
        assert!((found - wanted).norm() <= bound, "{found} is not {wanted}");
    }
}

#[track_caller]
fn assert_orthonormal<T: Scalar>(q: &Plain) {
    assert_near::<T>(&q.adjoint().times(q), &Plain::identity(q.0.cols()));
}

const SIDES: [usize; 6] = [0, 1, 3, 7, 20, 45];
const SHAPES: [(usize, usize); 9] =
    [(0, 0), (0, 2), (3, 0), (1, 1), (5, 1), (1, 4), (6, 6), (50, 21), (17, 40)];

macro_rules! in_every_type {
    ($($name:ident)*) => {
        mod in_every_type {
            use super::*;
            $(#[test]
            fn $name() -> Result<()> {
                super::$name::<f32>()?;
                super::$name::<f64>()?;
                super::$name::<Complex<f32>>()?;
                super::$name::<Complex<f64>>()
            })*
        }
    };
}
in_every_type!(square_systems hermitian_systems qr_factors least_squares hermitian_values general_values singular_vectors);

fn square_systems<T: Scalar>() -> Result<()> {
    for n in SIDES {
        // The large elements are off the diagonal, so that rows are exchanged.
        let a = random::<T>(n, n, 1)
            .map(|row, col, it| it + if (row + 1) % n == col { n as f64 + 1.0 } else { 0.0 });
        let (given, x) = (a.to::<T>(), random::<T>(n, 2, 2));
        let (b, factors) = (a.times(&x).to::<T>(), lu(&given)?);
        assert_near::<T>(&plain(matmul(&given, x.to::<T>())?), &a.times(&x));
        assert_near::<T>(&plain(solve(&given, &b)?), &x);
        assert_near::<T>(&plain(solve(h(&given), a.adjoint().times(&x).to::<T>())?), &x);
        assert_near::<T>(&plain(factors.solve(&b)?), &x);
        for inverse in [inverse(&given)?, factors.inverse()?] {
            assert_near::<T>(&plain(inverse).times(&a), &Plain::identity(n));
        }
        let order = factors.row_order();
        let reordered = a.map(|row, col, _| a.0[(order[row], col)]);
        assert_near::<T>(&plain(factors.l()).times(&plain(factors.u())), &reordered);

        let values = plain_complex(eigvals(&given)?);
        let log: Wide = values.0.as_slice().iter().map(|it| it.ln()).sum();
        for found in [log_det(&given)?, factors.log_det()] {
            assert_near::<T>(&plain([found.sign]), &plain([Wide::cis(log.im)]));
            assert_near::<T>(&plain([found.log]), &plain([log.re]));
        }
        if n < 10 {
            assert_near::<T>(&plain([det(&given)?, factors.det()]), &plain([log.exp(); 2]));
        }
        let norms = [given.view(), inverse(&given)?.view()].map(|it| it.norm(vitrum::Norm::One));
        let ratio = (factors.reciprocal_condition()? * norms[0] * norms[1]).to_f64().unwrap();
        assert!(n == 0 || (0.99..3.0).contains(&ratio), "{ratio}");
    }
    Ok(())
}

fn hermitian_systems<T: Scalar>() -> Result<()> {
    for n in SIDES {
        let (a, x) = (hermitian::<T>(n, |_| 2.0), random::<T>(n, 3, 2));
        let (b, factor) = (a.times(&x).to::<T>(), cholesky(a.lower::<T>())?);
        assert_near::<T>(&plain(solve_positive(a.lower::<T>(), &b)?), &x);
        assert_near::<T>(&plain(factor.solve(&b)?), &x);
        assert_near::<T>(&plain(factor.inverse()?).times(&a), &Plain::identity(n));
        assert_near::<T>(&plain(factor.l()).times(&plain(factor.l()).adjoint()), &a);
        assert_near::<T>(&plain([factor.log_det().log]), &plain([log_det(a.to::<T>())?.log]));
        assert!(factor.reciprocal_condition()? > vitrum_base::real(0.1));

        // Large pairs beside a small diagonal make blocks of two rows.
        let is_large = |row: usize, col: usize| row ^ 1 == col || (row == col && row ^ 1 == n);
        let a = hermitian::<T>(n, |_| 0.0)
            .map(|row, col, it| it + f64::from(is_large(row, col)) * (4 + n) as f64);
        let (mut b, factors) = (a.times(&x).to::<T>(), ldl(a.lower::<T>())?);
        factors.solve_in_place(&mut b)?;
        assert_near::<T>(&plain(b), &x);
        assert_near::<T>(&plain(factors.inverse()?).times(&a), &Plain::identity(n));
        let [found, wanted] = [factors.log_det(), log_det(a.to::<T>())?]
            .map(|it| plain([it.sign, T::from_real(it.log)]));
        assert_near::<T>(&found, &wanted);
    }
    Ok(())
}

fn of_rank<T: Scalar>(m: usize, n: usize, rank: usize) -> Plain {
    random::<T>(m, rank, 4).times(&random::<T>(rank, n, 5))
}

/// The residual of a best solution is orthogonal to every column.
#[track_caller]
fn assert_best<T: Scalar>(a: &Plain, x: impl AsMat<Elem = T>, b: &Plain) {
    assert_near::<T>(&a.adjoint().times(&a.times(&plain(x))), &a.adjoint().times(b));
}

fn qr_factors<T: Scalar>() -> Result<()> {
    for (m, n) in SHAPES {
        let (a, b) = (random::<T>(m, n, 1), random::<T>(m, 2, 2));
        let factors = qr(a.to::<T>())?;
        assert_near::<T>(&plain(factors.q()).times(&plain(factors.r())), &a);
        assert_orthonormal::<T>(&plain(factors.full_q()));
        let mut c = b.to::<T>();
        factors.apply_q(&mut c)?;
        assert_near::<T>(&plain(&c), &plain(factors.full_q()).times(&b));
        factors.apply_q_adjoint(&mut c)?;
        assert_near::<T>(&plain(c), &b);
        match factors.solve(b.to::<T>()) {
            Ok(x) => assert_best(&a, x, &b),
            Err(error) => assert!(m < n && error.kind() == ErrorKind::ShapeMismatch),
        }

        let mut factors = pivoted_qr(a.to::<T>())?;
        for rank in [m.min(n), m.min(n) / 2] {
            let a = of_rank::<T>(m, n, rank);
            factors.refactor(a.to::<T>())?;
            let order = factors.col_order();
            let reordered = a.map(|row, col, _| a.0[(row, order[col])]);
            assert_near::<T>(&plain(factors.q()).times(&plain(factors.r())), &reordered);
            assert_eq!(factors.rank(), rank);
            assert_best(&a, factors.solve(b.to::<T>())?, &b);
        }
    }
    Ok(())
}

fn least_squares<T: Scalar>() -> Result<()> {
    for (m, n) in SHAPES {
        for (a, wanted) in
            [(random::<T>(m, n, 1), m.min(n)), (of_rank::<T>(m, n, m.min(n) / 2), m.min(n) / 2)]
        {
            let (given, b) = (a.to::<T>(), random::<T>(m, 2, 2));
            let inverse = plain(pinv(&given)?);
            // Penrose's four conditions.
            let (left, right) = (a.times(&inverse), inverse.times(&a));
            assert_near::<T>(&left.times(&a), &a);
            assert_near::<T>(&right.times(&inverse), &inverse);
            assert_near::<T>(&left.adjoint(), &left);
            assert_near::<T>(&right.adjoint(), &right);
            assert_near::<T>(&plain(lstsq(&given, b.to::<T>())?), &inverse.times(&b));
            let fit = lstsq_with(&given, b.to::<T>(), vitrum_base::real(1e-5))?;
            assert_eq!([fit.rank, rank(&given)?], [wanted; 2]);
            assert_near::<T>(&plain(fit.singular_values), &plain(singular_values(&given)?));
        }
    }
    Ok(())
}

fn hermitian_values<T: Scalar>() -> Result<()> {
    for n in SIDES {
        let (a, b) = (hermitian::<T>(n, |_| 0.0), hermitian::<T>(n, |_| 2.0));
        let all = eigh(a.lower::<T>())?;
        assert!(all.values.is_sorted());
        assert_near::<T>(&plain(eigvalsh(a.lower::<T>())?), &plain(&all.values));
        let some = eigh_subset(a.lower::<T>(), n / 2..n - n / 4)?;
        assert_near::<T>(&plain(&some.values), &plain(&all.values[n / 2..n - n / 4]));
        for Eigh { values, vectors } in [all, some] {
            let vectors = plain(vectors);
            assert_near::<T>(&a.times(&vectors), &vectors.times_diagonal(&plain(values)));
            assert_orthonormal::<T>(&vectors);
        }
        let Eigh { values, vectors } = eigh_generalized(a.lower::<T>(), b.lower::<T>())?;
        let vectors = plain(vectors);
        assert_near::<T>(&a.times(&vectors), &b.times(&vectors).times_diagonal(&plain(values)));
        assert_near::<T>(&vectors.adjoint().times(&b).times(&vectors), &Plain::identity(n));
    }
    Ok(())
}

fn general_values<T: Scalar>() -> Result<()> {
    for n in SIDES {
        let a = random::<T>(n, n, 1);
        let Eig { values, vectors } = eig(a.to::<T>())?;
        let vectors = plain_complex(vectors);
        assert_near::<T>(&a.times(&vectors), &vectors.times_diagonal(&plain_complex(values)));
        let lengths =
            vectors.adjoint().times(&vectors).map(|row, col, it| it * f64::from(row == col));
        assert_near::<T>(&lengths, &Plain::identity(n));

        let Schur { t, z, values } = schur(a.to::<T>())?;
        let (t, z) = (plain(t), plain(z));
        assert_near::<T>(&z.times(&t).times(&z.adjoint()), &a);
        assert_near::<T>(
            &plain([plain_complex(values).0.as_slice().iter().sum::<Wide>()]),
            &plain([(0..n).map(|at| a.0[(at, at)]).sum::<Wide>()]),
        );

        let (b, x) = (
            random::<T>(4, 4, 7).map(|row, col, it| it + 20.0 * f64::from(row == col)),
            random::<T>(n, 4, 2),
        );
        let c = a.times(&x).plus(&x.times(&b));
        assert_near::<T>(&plain(solve_sylvester(a.to::<T>(), b.to::<T>(), c.to::<T>())?), &x);
    }
    Ok(())
}

fn singular_vectors<T: Scalar>() -> Result<()> {
    for (m, n) in SHAPES {
        let a = random::<T>(m, n, 1);
        let Svd { u, s, vh } = svd(a.to::<T>())?;
        assert_near::<T>(&plain(u).times_diagonal(&plain(&s)).times(&plain(vh)), &a);
        if let Some((&most, &least)) = s.first().zip(s.last()) {
            assert_near::<T>(&plain([cond(a.to::<T>())?]), &plain([most / least]));
        }
        let Svd { u, s, vh } = full_svd(a.to::<T>())?;
        let (u, s, vh) = (plain(u), plain(s), plain(vh));
        let middle =
            Plain::new(m, n, |row, col| if row == col { s.0[(row, 0)] } else { Wide::ZERO });
        assert_near::<T>(&u.times(&middle).times(&vh), &a);
        [u, vh].iter().for_each(assert_orthonormal::<T>);
    }
    Ok(())
}

fn rows<const M: usize, const N: usize>(rows: &[[f64; N]; M]) -> MatRef<'_, f64> {
    MatRef::row_major(rows.as_flattened(), M, N).unwrap()
}

#[track_caller]
fn kind<R: std::fmt::Debug>(result: Result<R>) -> ErrorKind {
    result.unwrap_err().kind()
}

#[test]
fn each_failure_has_its_kind() {
    use ErrorKind::*;
    let (ones, wide) = (rows(&[[1.0; 2]; 2]), rows(&[[1.0; 3]; 2]));
    let (nan, identity) = (rows(&[[1.0, 0.0], [f64::NAN, 1.0]]), rows(&[[1.0, 0.0], [0.0, 1.0]]));
    let singular =
        [kind(solve(ones, [1.0; 2])), kind(inverse(ones)), kind(lu(ones)), kind(ldl(ones))];
    assert_eq!(singular, [Singular { pivot: 1 }; 4]);
    assert_eq!(kind(qr(rows(&[[1.0, 0.0]; 2])).unwrap().solve([1.0; 2])), Singular { pivot: 1 });
    let indefinite = [
        kind(cholesky(ones)),
        kind(solve_positive(ones, ones)),
        kind(eigh_generalized(identity, ones)),
    ];
    assert_eq!(indefinite, [NotPositiveDefinite { pivot: 1 }; 3]);
    let not_finite = [
        kind(eigh(nan)),
        kind(eig(nan)),
        kind(svd(nan)),
        kind(lstsq(nan, ones)),
        kind(pinv(nan)),
        kind(cond(nan)),
        kind(schur(nan)),
    ];
    assert_eq!(not_finite, [NotFinite; 7]);
    let shapes = [
        kind(matmul(wide, ones)),
        kind(solve(wide, ones)),
        kind(solve(identity, [1.0; 3])),
        kind(det(wide)),
        kind(inverse(wide)),
        kind(eigh(wide)),
        kind(eigvalsh(wide)),
        kind(eig(wide)),
        kind(schur(wide)),
        kind(eigh_subset(ones, 1..3)),
        kind(lstsq(wide, [1.0; 3])),
        kind(lu(identity).unwrap().solve([1.0; 3])),
        kind(solve_sylvester(ones, ones, wide)),
        kind(eigh_generalized(ones, wide)),
    ];
    assert_eq!(shapes, [ShapeMismatch; 14]);
    for cutoff in [-1.0, f64::NAN] {
        assert_eq!(pinv_with(ones, cutoff).unwrap_err().status(), Status::InvalidArguments);
    }
    let error = vitrum::Lu::new(MatMut::row_major(&mut [1.0; 4], 2, 2).unwrap()).unwrap_err();
    assert_eq!((error.kind(), error.status()), (Singular { pivot: 1 }, Status::RuntimeError));
}

#[test]
fn an_error_leaves_the_outputs_alone() {
    let (ones, mut x, mut out) = (rows(&[[1.0; 2]; 2]), [7.0; 2], Mat::zeros(2, 3));
    assert!(solve_into(ones, [1.0; 2], &mut x).is_err());
    assert_eq!(
        eigh_into(ones, &mut x, &mut out).unwrap_err().message(),
        "vectors is 2x3, but must be 2x2"
    );
    assert_eq!(pinv_into(ones, &mut out).unwrap_err().message(), "inverse is 2x3, but must be 2x2");
    assert_eq!((x, out), ([7.0; 2], Mat::zeros(2, 3)));
}

#[test]
fn factors_that_failed_give_nan_until_they_are_made_again() -> Result<()> {
    let (good, bad) = (rows(&[[4.0, 0.0], [0.0, 1.0]]), rows(&[[1.0; 2]; 2]));
    macro_rules! check {
        ($($factor:ident)*) => {$(
            let mut factors = $factor(good)?;
            assert!(factors.refactor(rows(&[[1.0; 3]; 2])).is_err());
            assert_eq!(factors.det(), 4.0);
            assert!(factors.refactor(bad).is_err());
            assert!(factors.det().is_nan() && factors.solve([1.0; 2])?.iter().all(|it| it.is_nan()));
            assert!(factors.inverse()?.as_slice().iter().all(|it| it.is_nan()));
            factors.refactor(rows(&[[4.0]]))?;
            assert_eq!(factors.solve([8.0])?, [2.0]);
        )*};
    }
    check!(lu cholesky ldl);
    Ok(())
}

#[test]
fn determinants_leave_the_range_only_if_they_must() -> Result<()> {
    let diagonal =
        |values: &[f64]| Plain::identity(values.len()).times_diagonal(&plain(values)).to::<f64>();
    assert!((det(diagonal(&[1e200, -1e200, 1e-300]))? / -1e100 - 1.0).abs() < 1e-12);
    assert!((det(diagonal(&[1e-160, 1e-160, 1e300]))? / 1e-20 - 1.0).abs() < 1e-12);
    assert_eq!(det(diagonal(&[1e200, -1e200]))?, f64::NEG_INFINITY);
    assert_eq!(det(diagonal(&[1e200, 1e200, 0.0]))?, 0.0);
    assert_eq!(log_det(diagonal(&[2.0, 0.0]))?, LogDet { sign: 0.0, log: f64::NEG_INFINITY });
    assert_eq!(cond(diagonal(&[0.0, 0.0]))?, f64::INFINITY);
    Ok(())
}

#[test]
fn nan_reaches_the_solution_of_a_pivoted_qr() -> Result<()> {
    for bad in [f64::NAN, f64::INFINITY] {
        let x = pivoted_qr(rows(&[[1.0, 0.0], [bad, 1.0]]))?.solve([1.0; 2])?;
        assert!(x.iter().any(|it| it.is_nan()), "{x:?}");
    }
    Ok(())
}
