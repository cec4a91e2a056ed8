//! Aggressive early deflation (Braman, Byers and Mathias).
//!
//! The last rows of the unreduced block are a *window*. Its own Schur form turns the one element that joins it
//! to the rest into a full column, the *spike*. Where that is negligible an eigenvalue has converged, though no
//! subdiagonal element showed it. The window's other eigenvalues are the next shifts.

use std::ops::Range;

use num_traits::{Float, Zero};
use vitrum_base::tuning::general::{MAX_FAILED_ROWS, WINDOW_PRODUCT_ROWS};
use vitrum_base::{MatMut, MatRef, Run, Scalar, Workspace, WorkspaceSize, blocks};
use vitrum_blas::{Blas, copy, inner_gemm};

use super::{
    Form, ROW_UNIT, abs1, block, block_of, clear_below, eigenvalue, francis, hessenberg, tiny,
};
use crate::columns::reflect_rows;
use crate::condensed::NoConvergence;

pub(super) fn workspace<T: Scalar>(window: usize) -> WorkspaceSize {
    let rows = window.next_multiple_of(ROW_UNIT);
    WorkspaceSize::matrix::<T>(rows + ROW_UNIT, window + 1)
        + WorkspaceSize::matrix::<T>(rows, window)
        + WorkspaceSize::slice::<T>(WINDOW_PRODUCT_ROWS * window)
}

/// Deflates what it can of the last `size` rows of `block`, and returns how many are left. Their eigenvalues go
/// to `shifts`, the nearest to converging first.
pub(super) fn deflate<T: Blas>(
    run: &Run,
    form: &mut Form<T>,
    block: Range<usize>,
    size: usize,
    shifts: &mut [[T::Real; 2]],
    mut work: Workspace,
) -> Result<usize, NoConvergence> {
    let (top, rows) = (block.end - size, size.next_multiple_of(ROW_UNIT));
    // The window has a row above it, and the spike to its left.
    let mut bordered = work.take_matrix::<T>(rows + ROW_UNIT, size + 1).part(ROW_UNIT - 1.., ..);
    let (mut v, spare) =
        (work.take_matrix::<T>(rows, size), work.take::<T>(WINDOW_PRODUCT_ROWS * size));
    (0..=size).for_each(|col| bordered.slice_mut(col).fill(T::zero()));
    for col in 0..size {
        v.slice_mut(col).fill(T::zero());
        v[(col, col)] = T::one();
        bordered.slice_mut(col + 1)[1..=size]
            .copy_from_slice(&form.h.slice(top + col)[top..block.end]);
    }
    let mut window = Form { h: bordered.rb_mut().part(1.., 1..), z: v.rb_mut(), is_whole: true };
    francis::iterate(run, &mut window, 0..size)?;

    let joint = if top > block.start { form.h[(top, top - 1)] } else { T::zero() };
    let (mut left, mut untried, mut failed) = (size, 0, 0);
    while left > untried && failed < MAX_FAILED_ROWS {
        let rows = block_of(window.h.rb(), left - 1);
        let value = Some(abs1(eigenvalue(window.h.rb(), left - 1)))
            .filter(|it| !it.is_zero())
            .unwrap_or(joint.abs1());
        let bound = (value * T::Real::epsilon()).max(tiny());
        if rows.clone().all(|col| joint.abs1() * window.z[(0, col)].abs1() <= bound) {
            (left, failed) = (rows.start, 0);
        } else if block::move_up(run, &mut window, rows.clone(), untried) {
            (untried, failed) = (untried + rows.len(), failed + rows.len());
        } else {
            break;
        }
    }
    for (shift, row) in shifts.iter_mut().zip((0..untried.min(left)).chain((untried..left).rev())) {
        let value = eigenvalue(window.h.rb(), row);
        *shift = [value.re, value.im];
    }
    if left == size {
        return Ok(left);
    }

    (0..left).for_each(|row| bordered[(row + 1, 0)] = joint * v[(0, row)].conj_if(true));
    let tau = &mut spare[..size];
    hessenberg::reduce(run, bordered.rb_mut(), 0..left + 1, tau, Workspace::default());
    for (col, &tau) in tau[..left.saturating_sub(1)].iter().enumerate() {
        reflect_rows(
            run,
            &bordered.slice(col)[col + 2..=left],
            tau,
            v.rb_mut().part(.., col..left),
        );
    }
    clear_below(bordered.rb_mut(), 0..left);
    let first = usize::from(top == block.start);
    copy(
        run,
        T::one(),
        bordered.rb().part(1..=size, first..),
        form.h.rb_mut().part(top..block.end, top + first - 1..block.end),
    );

    // The block's own rows have products of their own, whose sizes do not depend on what else is wanted.
    let (v, cols) = (v.rb().part(..size, ..), top..block.end);
    multiply(run, form.h.rb_mut().part(block.start..top, cols.clone()), v, spare);
    if form.is_whole {
        multiply(run, form.h.rb_mut().part(..block.start, cols.clone()), v, spare);
        multiply(
            run,
            form.h.rb_mut().part(cols.clone(), block.end..).transposed(),
            v.conj_if(true),
            spare,
        );
        multiply(run, form.z.rb_mut().part(.., cols), v, spare);
    }
    Ok(left)
}

/// `C = C V`
fn multiply<T: Blas>(run: &Run, mut c: MatMut<T>, v: MatRef<T>, spare: &mut [T]) {
    let by_rows = c.prefers_rows();
    for rows in blocks(c.rows(), WINDOW_PRODUCT_ROWS) {
        let [height, width] = if by_rows { [v.rows(), rows.len()] } else { [rows.len(), v.rows()] };
        let (mut old, c) = (
            MatMut::dense(&mut *spare, height, width).transposed_if(by_rows),
            c.rb_mut().part(rows, ..),
        );
        copy(run, T::one(), c.rb(), old.rb_mut());
        inner_gemm(run, T::one(), old.rb(), v, T::zero(), c);
    }
}
