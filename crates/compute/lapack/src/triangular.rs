//! Triangular systems that may be singular.

use vitrum_base::{MatMut, Run, Triangular};
use vitrum_blas::{BadPivot, Blas, triangular_solve};

use crate::Outcome;

pub(crate) fn solve<T: Blas>(run: &Run, a: Triangular<T>, b: MatMut<T>) -> Outcome {
    let is_zero = |&step: &usize| a.matrix.at(step, step).is_zero();
    // A unit diagonal is never read.
    let mut stored = 0..if a.unit { 0 } else { a.matrix.rows() };
    if let Some(step) = stored.find(is_zero) {
        return Err(BadPivot(step));
    }
    triangular_solve(run, T::one(), a, b);
    Ok(())
}
