//! Kinds of matrix that are hard for one method or another.

use vitrum_base::{Complex, Run, Scalar, Target, VecMut, VecRef, Workspace};

use crate::dense::{Dense, Exact, epsilon};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Random,
    Zero,
    Identity,
    Ones,
    /// Values that fall by a constant ratio, down to below the rounding errors.
    Decaying,
    /// Three clusters, each a few roundings wide.
    Clustered,
    /// Rows and columns scaled over many powers of ten.
    Graded,
    /// Wilkinson's tridiagonal matrices, weakly joined.
    Glued,
    /// Two constant diagonals, and zero between them.
    Path,
    Sparse,
}

use Family::*;
pub const FAMILIES: [Family; 10] =
    [Random, Zero, Identity, Ones, Decaying, Clustered, Graded, Glued, Path, Sparse];

pub fn random<T: Scalar>(rows: usize, cols: usize) -> Exact {
    let part = || 2.0 * fastrand::f64() - 1.0;
    Dense::of(rows, cols, |_, _| Complex::new(part(), if T::IS_COMPLEX { part() } else { 0.0 }))
}

fn orthonormal<T: Scalar>(rows: usize, cols: usize) -> Exact {
    let (run, mut a) = (Run::new(Target::current()), random::<T>(rows, cols));
    let mut tau = vec![Complex::default(); cols];
    vitrum_lapack::qr(&run, a.view(), VecMut::new(&mut *tau), Workspace::default());
    vitrum_lapack::form_q(&run, a.view(), VecRef::new(&*tau), Workspace::default());
    a
}

impl Family {
    pub fn matrix<T: Scalar>(self, m: usize, n: usize, is_hermitian: bool) -> Dense<T> {
        let (k, eps, noise) = (m.min(n), epsilon::<T>(), random::<T>(m, n));
        let pattern = |element: &dyn Fn(usize, usize) -> f64| {
            Dense::of(m, n, |row, col| element(row, col).into())
        };
        let with_values = |value: &dyn Fn(usize) -> f64| {
            let (u, values) = (orthonormal::<T>(m, k), (0..k).map(value).collect::<Vec<_>>());
            let v = if is_hermitian { u.clone() } else { orthonormal::<T>(n, k) };
            u.times(&Dense::diagonal(&values)).times(&v.adjoint())
        };
        let a: Exact = match self {
            Random => noise,
            Zero => pattern(&|_, _| 0.0),
            Identity => pattern(&|row, col| f64::from(row == col)),
            Ones => pattern(&|_, _| 1.0),
            Decaying => with_values(&|at| eps.powf(1.5 * at as f64 / k as f64)),
            Clustered => {
                with_values(&|at| (at % 3 + 1) as f64 + eps * f64::from(fastrand::u8(..40)))
            }
            Graded => Dense::of(m, n, |row, col| {
                noise.at(row, col) * eps.powf(3.0 * (row + col) as f64 / (m + n) as f64)
            }),
            Glued => pattern(&|row, col| match row.abs_diff(col) {
                0 => (row % 21).abs_diff(10) as f64,
                1 if row.max(col) % 21 == 0 => eps.sqrt(),
                apart => f64::from(apart == 1),
            }),
            Path => pattern(&|row, col| f64::from(row.abs_diff(col) == 1)),
            Sparse => pattern(&|_, _| f64::from(fastrand::usize(..k) < 2)),
        };
        let mirrored = |row, col| (a.at(row, col) + a.at(col, row).conj()) / 2.0;
        if is_hermitian { Dense::of(m, n, mirrored).cast() } else { a.cast() }
    }
}

/// Powers of two that take a matrix of ordinary size near each end of the range.
pub fn extremes<T: Scalar>() -> [i32; 4] {
    if size_of::<T::Real>() == 4 { [-100, -31, 28, 120] } else { [-980, -255, 250, 1016] }
}
