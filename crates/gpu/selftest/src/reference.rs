//! The CPU's results, from the definitions, in f64.

use std::f64::consts::TAU;
use std::ops::{Index, IndexMut};

use vitrum_gpu::Complex;

/// A column-major matrix.
#[derive(Clone)]
pub struct Plain {
    pub rows: usize,
    pub cols: usize,
    pub values: Vec<f64>,
}

impl Index<[usize; 2]> for Plain {
    type Output = f64;

    fn index(&self, [row, col]: [usize; 2]) -> &f64 {
        &self.values[row + col * self.rows]
    }
}

impl IndexMut<[usize; 2]> for Plain {
    fn index_mut(&mut self, [row, col]: [usize; 2]) -> &mut f64 {
        &mut self.values[row + col * self.rows]
    }
}

pub fn random() -> f64 {
    fastrand::f64() * 2.0 - 1.0
}

impl Plain {
    pub fn from_fn(rows: usize, cols: usize, element: impl Fn(usize, usize) -> f64) -> Self {
        Self {
            rows,
            cols,
            values: (0..rows * cols).map(|at| element(at % rows, at / rows)).collect(),
        }
    }

    pub fn random(rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |_, _| random())
    }

    pub fn t(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |row, col| self[[col, row]])
    }

    pub fn times(&self, other: &Self) -> Self {
        let dot = |row, col| (0..self.cols).map(|k| self[[row, k]] * other[[k, col]]).sum();
        Self::from_fn(self.rows, other.cols, dot)
    }

    /// The factors and the pivots, as LAPACK stores them.
    pub fn lu(mut self) -> (Self, Vec<i32>) {
        let mut pivots = Vec::new();
        for j in 0..self.rows.min(self.cols) {
            let size = |row: usize| self[[row, j]].abs();
            let pivot =
                (j..self.rows).fold(j, |best, row| if size(row) > size(best) { row } else { best });
            pivots.push(pivot as i32 + 1);
            self.values.chunks_mut(self.rows).for_each(|column| column.swap(j, pivot));
            for row in j + 1..self.rows {
                self[[row, j]] /= self[[j, j]];
                for col in j + 1..self.cols {
                    self[[row, col]] -= self[[row, j]] * self[[j, col]];
                }
            }
        }
        (self, pivots)
    }

    /// Replaces the lower triangle with its factor.
    pub fn cholesky(mut self) -> Self {
        for j in 0..self.cols {
            for row in j..self.rows {
                let rest =
                    self[[row, j]] - (0..j).map(|k| self[[row, k]] * self[[j, k]]).sum::<f64>();
                self[[row, j]] = if row == j { rest.sqrt() } else { rest / self[[j, j]] };
            }
        }
        self
    }
}

/// The forward transform of row-major arrays, as a direct sum along each axis in turn.
pub fn dft(signal: &[Complex<f64>], lengths: &[usize]) -> Vec<Complex<f64>> {
    let (mut values, mut stride) = (signal.to_vec(), 1);
    for &length in lengths.iter().rev() {
        let roots: Vec<_> =
            (0..length).map(|k| Complex::cis(-TAU * k as f64 / length as f64)).collect();
        let element = |at: usize| {
            let k = at / stride % length;
            (0..length).map(|j| values[at - k * stride + j * stride] * roots[j * k % length]).sum()
        };
        values = (0..values.len()).map(element).collect();
        stride *= length;
    }
    values
}

/// The largest difference, as a share of the largest expected value. A NaN makes it infinite.
pub fn error(got: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(got.len(), expected.len());
    let largest =
        |most: f64, value: f64| if value.is_nan() { f64::INFINITY } else { most.max(value.abs()) };
    let difference =
        got.iter().zip(expected).map(|(got, expected)| got - expected).fold(0.0, largest);
    difference / expected.iter().copied().fold(f64::MIN_POSITIVE, largest)
}
