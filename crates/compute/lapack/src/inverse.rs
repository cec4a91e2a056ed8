//! Inverses from triangular factors, in place.

use vitrum_base::tuning::general::{INVERSE_LEAF_ROWS, INVERSE_PANEL_COLS, MAX_SCALAR_ROWS};
use vitrum_base::{MatMut, Run, Triangle, Triangular, half};
use vitrum_blas::{
    BadPivot, Blas, Pivots, Symmetry, copy, inner_gemm, triangle_update, triangular_multiply,
    triangular_solve,
};

use crate::{Outcome, Work, small};

pub(crate) fn triangular<T: Blas>(
    run: &Run,
    a: MatMut<T>,
    triangle: Triangle,
    unit: bool,
) -> Outcome {
    assert!(a.rows() == a.cols(), "the matrix is not square");
    if let Some(step) = (0..a.rows()).find(|&step| !unit && a[(step, step)].is_zero()) {
        return Err(BadPivot(step));
    }
    invert_lower(run, a.transposed_if(triangle == Triangle::Upper), unit);
    Ok(())
}

fn invert_lower<T: Blas>(run: &Run, mut a: MatMut<T>, unit: bool) {
    let n = a.rows();
    if n <= MAX_SCALAR_ROWS {
        return by_elements(a, unit);
    }
    fn lower<'a, T>(a: &'a MatMut<T>, unit: bool) -> Triangular<'a, T> {
        Triangular { matrix: a.rb(), triangle: Triangle::Lower, unit }
    }
    if n <= INVERSE_LEAF_ROWS {
        return by_identity(run, a, unit);
    }
    let [[mut first, _], [mut below, mut second]] = a.rb_mut().quarters(half(n));
    triangular_solve(run, -T::one(), lower(&second, unit), below.rb_mut());
    triangular_solve(run, T::one(), lower(&first, unit).transposed(), below.transposed());
    invert_lower(run, first.rb_mut(), unit);
    invert_lower(run, second.rb_mut(), unit);
}

/// A solve does three times the work, but in whole vectors. Out of line, so that recursion has small frames.
#[inline(never)]
fn by_identity<T: Blas>(run: &Run, mut a: MatMut<T>, unit: bool) {
    let (n, mut elements) = (a.rows(), [T::zero(); INVERSE_LEAF_ROWS * INVERSE_LEAF_ROWS]);
    let mut x = MatMut::dense(&mut elements[..], n, n);
    (0..n).for_each(|at| x[(at, at)] = T::one());
    let l = Triangular { matrix: a.rb(), triangle: Triangle::Lower, unit };
    // The rows of the inverse are found, since it is `X L - I` that LAPACK's users expect to be small.
    triangular_solve(run, T::one(), l.transposed(), x.rb_mut().transposed());
    for col in 0..n {
        let first = col + usize::from(unit);
        a.rb_mut().col(col).part(first..).copy_from(&x.slice(col)[first..]);
    }
}

fn by_elements<T: Blas>(mut a: MatMut<T>, unit: bool) {
    for col in (0..a.cols()).rev() {
        let diagonal = if unit { T::one() } else { T::one().over(a[(col, col)]) };
        for row in (col + 1..a.rows()).rev() {
            let own = if unit { a[(row, col)] } else { a[(row, row)] * a[(row, col)] };
            let sum = (col + 1..row).fold(own, |sum, at| sum + a[(row, at)] * a[(at, col)]);
            a[(row, col)] = -sum * diagonal;
        }
        if !unit {
            a[(col, col)] = diagonal;
        }
    }
}

pub(crate) fn gram<T: Blas>(run: &Run, a: MatMut<T>, triangle: Triangle) {
    // `U U^H` is the transpose of `L^H L`, where L is the transpose of U.
    let mut a = a.transposed_if(triangle == Triangle::Upper);
    let n = a.rows();
    if n <= 2 * MAX_SCALAR_ROWS {
        for row in 0..n {
            let diagonal = a[(row, row)].re();
            a[(row, row)] = T::from_real(diagonal);
            for col in 0..=row {
                let term = |at| a[(at, row)].conj_if(true) * a[(at, col)];
                let sum =
                    (row + 1..n).fold(a[(row, col)].times_real(diagonal), |sum, at| sum + term(at));
                a[(row, col)] = if col == row { T::from_real(sum.re()) } else { sum };
            }
        }
        return;
    }
    let [[mut first, _], [mut below, second]] = a.quarters(half(n));
    gram(run, first.rb_mut(), Triangle::Lower);
    let first = (first, Triangle::Lower, Symmetry::Hermitian);
    triangle_update(run, T::one(), below.rb().adjoint(), below.rb(), T::one(), first);
    triangular_multiply(
        run,
        T::one(),
        second.rb().triangle(Triangle::Lower).adjoint(),
        below.rb_mut(),
    );
    gram(run, second, Triangle::Lower);
}

pub(crate) fn of_cholesky<T: Blas>(run: &Run, mut a: MatMut<T>, triangle: Triangle) -> Outcome {
    triangular(run, a.rb_mut(), triangle, false).map(|()| gram(run, a, triangle))
}

/// Solves `X L = U^-1` by panels from the right, each of which first moves its part of L out of the way.
pub(crate) fn of_lu<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    pivots: Pivots,
    mut work: Work<T>,
) -> Outcome {
    let n = a.rows();
    if small::try_invert(run, a.rb_mut(), pivots) {
        return Ok(());
    }
    triangular(run, a.rb_mut(), Triangle::Upper, false)?;
    if n == 0 {
        return Ok(());
    }
    work.with_scalars(n * n.min(INVERSE_PANEL_COLS), |spare| {
        let width = (spare.len() / n).min(INVERSE_PANEL_COLS);
        for first in (0..n).step_by(width).rev() {
            let cols = width.min(n - first);
            let [mut panel, done] = a.rb_mut().part(.., first..).split_cols(cols);
            let mut l = MatMut::dense(&mut *spare, n - first, cols);
            copy(run, T::one(), panel.rb().part(first.., ..), l.rb_mut());
            for col in 0..cols {
                (first + col + 1..n).for_each(|row| panel[(row, col)] = T::zero());
            }
            let [top, below] = l.rb().split_rows(cols);
            if !done.is_empty() {
                inner_gemm(run, -T::one(), done.rb(), below, T::one(), panel.rb_mut());
            }
            let top = top.triangle(Triangle::Lower).unit_diagonal();
            triangular_solve(run, T::one(), top.transposed(), panel.transposed());
        }
    });
    pivots.exchange(run, a.transposed(), true);
    Ok(())
}
