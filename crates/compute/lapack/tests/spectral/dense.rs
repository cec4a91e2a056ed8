//! Matrices that own their elements, and checks on them in double precision.

use num_traits::{Float, ToPrimitive};
use vitrum_base::{Complex, MatMut, MatRef, Run, Scalar, Target, real};

pub type Exact = Dense<Complex<f64>>;

#[derive(Clone, Debug, PartialEq)]
pub struct Dense<T> {
    pub rows: usize,
    pub cols: usize,
    pub elements: Vec<T>,
}

pub fn wide(x: impl ToPrimitive) -> f64 {
    x.to_f64().unwrap()
}

pub fn epsilon<T: Scalar>() -> f64 {
    wide(T::Real::epsilon())
}

impl<T: Scalar> Dense<T> {
    pub fn of(rows: usize, cols: usize, mut element: impl FnMut(usize, usize) -> T) -> Self {
        let elements = (0..rows * cols).map(|at| element(at % rows, at / rows)).collect();
        Self { rows, cols, elements }
    }

    pub fn nan(rows: usize, cols: usize) -> Self {
        Self::of(rows, cols, |_, _| T::from_real(T::Real::nan()))
    }

    pub fn at(&self, row: usize, col: usize) -> T {
        self.elements[row + col * self.rows]
    }

    pub fn view(&mut self) -> MatMut<'_, T> {
        MatMut::dense(&mut self.elements, self.rows, self.cols)
    }

    pub fn corner(&self, rows: usize, cols: usize) -> Self {
        Self::of(rows, cols, |row, col| self.at(row, col))
    }

    pub fn cast<U: Scalar>(&self) -> Dense<U> {
        let cast = |it: T| U::from_parts(real(wide(it.re())), real(wide(it.im())));
        Dense::of(self.rows, self.cols, |row, col| cast(self.at(row, col)))
    }

    pub fn adjoint(&self) -> Self {
        Self::of(self.cols, self.rows, |row, col| self.at(col, row).conj_if(true))
    }

    /// Multiplies by a power of two, which may itself be beyond the type's range.
    pub fn scaled(&self, exponent: i32) -> Self {
        let [first, second] = [exponent / 2, exponent - exponent / 2].map(|it| real(2f64.powi(it)));
        Self::of(self.rows, self.cols, |row, col| {
            self.at(row, col).times_real(first).times_real(second)
        })
    }
}

impl Exact {
    pub fn diagonal(values: &[impl ToPrimitive + Copy]) -> Self {
        let element = |row: usize, col| if row == col { wide(values[row]) } else { 0.0 }.into();
        Self::of(values.len(), values.len(), element)
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut out = Self::nan(self.rows, other.cols);
        let [a, b] = [self, other].map(|it| MatRef::dense(&*it.elements, it.rows, it.cols));
        vitrum_blas::gemm(&Run::new(Target::current()), 1f64.into(), a, b, 0f64.into(), out.view());
        out
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self::of(self.rows, self.cols, |row, col| self.at(row, col) - other.at(row, col))
    }

    /// The length of the longest column. It is NaN if any element is.
    pub fn size(&self) -> f64 {
        let length =
            |col| (0..self.rows).map(|row| self.at(row, col).norm_sqr()).sum::<f64>().sqrt();
        (0..self.cols)
            .map(length)
            .fold(0.0, |most, it| if it > most || it.is_nan() { it } else { most })
    }

    /// How far the columns are from orthonormal.
    pub fn skew(&self) -> f64 {
        self.adjoint().times(self).minus(&Self::diagonal(&vec![1.0; self.cols])).size()
    }
}

/// Asserts that an error is within some roundings of `scale`, for a problem of side `n`.
#[track_caller]
pub fn assert_small<T: Scalar>(error: f64, scale: f64, n: usize, case: &impl std::fmt::Debug) {
    let roundings = error / epsilon::<T>() / scale.max(1e-300);
    // Errors mostly add up as a root does, but on a matrix of equal elements they all go one way.
    let bound = (20.0 + 8.0 * (n as f64).sqrt()).max(2.0 * n as f64);
    assert!(roundings <= bound, "{roundings:.1} roundings: {} {case:?}", T::PREFIX);
}
