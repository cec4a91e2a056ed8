//! The reduction to Hessenberg form, by reflectors that are left below the subdiagonal.

use std::ops::Range;

use vitrum_base::tuning::general::{HESSENBERG_PANEL_COLS, max_unblocked_hessenberg};
use vitrum_base::{Cuts, MatMut, MatRef, Run, VecMut, VecRef, Workspace, WorkspaceSize, pool};
use vitrum_blas::{Blas, inner_gemm, level1, scale};

use super::ROW_UNIT;
use crate::columns::{reflect_columns, reflect_rows, subtract_product};
use crate::householder::{self, apply_block, block_workspace};
use crate::qr;

pub(crate) fn workspace<T>(n: usize) -> WorkspaceSize {
    if n <= max_unblocked_hessenberg::<T>() {
        return WorkspaceSize::default();
    }
    let panels = WorkspaceSize::matrix::<T>(n, 2 * HESSENBERG_PANEL_COLS);
    (panels + block_workspace::<T>(n, HESSENBERG_PANEL_COLS, n)).max(qr::qr_workspace::<T>(n, n))
}

/// Reduces the `active` rows and columns, outside which the matrix is triangular. With less than its
/// [`workspace`] it takes one reflector at a time.
#[doc(alias = "gehrd")]
pub(crate) fn reduce<T: Blas>(
    run: &Run,
    mut h: MatMut<T>,
    active: Range<usize>,
    tau: &mut [T],
    mut work: Workspace,
) {
    let (end, mut next) = (active.end, active.start);
    while end - next > max_unblocked_hessenberg::<T>() {
        let mut work = work.rb_mut();
        let Some(spare) = work.matrix(end - next - 1, 2 * HESSENBERG_PANEL_COLS) else { break };
        let tau = &mut tau[next..next + HESSENBERG_PANEL_COLS];
        panel(run, h.rb_mut().part(..end, next..), next + 1, tau, spare, work);
        next += HESSENBERG_PANEL_COLS;
    }
    let rows = h.rows().min(end.next_multiple_of(ROW_UNIT));
    for (col, tau) in tau[..end.saturating_sub(2)].iter_mut().enumerate().skip(next) {
        let [mut left, mut right] = h.rb_mut().split_cols(col + 1);
        let v = &mut left.slice_mut(col)[col + 1..end];
        *tau = householder::make(run, VecMut::new(&mut *v));
        reflect_rows(run, &v[1..], *tau, right.rb_mut().part(..rows, ..v.len()));
        reflect_columns(run, &v[1..], tau.conj_if(true), right.part(col + 1..end, ..), &mut []);
    }
}

/// Reduces the first columns of `h`, whose reflectors act on its rows from `top` on.
///
/// The rest waits for the whole panel. With V for the reflectors, it is then yet to lose `Y V^H` and be reflected
/// from the left. Each column of Y takes a pass over that rest, which is what bounds the speed.
fn panel<T: Blas>(
    run: &Run,
    h: MatMut<T>,
    top: usize,
    tau: &mut [T],
    spare: MatMut<T>,
    mut work: Workspace,
) {
    let ([above, mut a], width) = (h.split_rows(top), tau.len());
    let (rows, [mut v, mut y]) = (a.rows(), spare.split_cols(width));
    scale(run, T::zero(), v.rb_mut().part(..width, ..));
    for col in 0..width {
        let [mut left, right] = a.rb_mut().split_cols(col + 1);
        if col > 0 {
            let factors = v.rb().row(col - 1).part(..col).conj_if(true);
            subtract_product(run, y.rb().part(.., ..col), factors, left.slice_mut(col));
        }
        for (step, tau) in tau[..col].iter().enumerate() {
            let x = left.rb_mut().part(step.., col..);
            reflect_columns(run, &v.slice(step)[step + 1..], tau.conj_if(true), x, &mut []);
        }
        let x = &mut left.slice_mut(col)[col..];
        tau[col] = householder::make(run, VecMut::new(&mut *x));
        v.slice_mut(col)[col..].copy_from_slice(x);
        v[(col, col)] = T::one();

        let ([earlier, mut own], vector) =
            (y.rb_mut().split_cols(col), v.rb().col(col).part(col..));
        let mut overlaps = [T::zero(); HESSENBERG_PANEL_COLS];
        for (step, overlap) in overlaps[..col].iter_mut().enumerate() {
            *overlap = -level1::dot(run, v.rb().col(step).part(col..).conj_if(true), vector);
        }
        let own = own.slice_mut(0);
        own.fill(T::zero());
        share_product(run, right.rb().part(.., ..rows - col), vector, own);
        subtract_product(run, earlier.rb(), VecRef::new(&overlaps[..col]), own);
        level1::scale(run, -tau[col], VecMut::new(own));
    }
    let ([_, mut rest], tau) = (a.split_cols(width), VecRef::new(&*tau));
    let later = v.rb().part(width - 1.., ..).adjoint();
    inner_gemm(run, -T::one(), y.rb(), later, T::one(), rest.rb_mut().part(.., ..later.cols()));
    apply_block(run, v.rb(), tau, true, rest, work.rb_mut());
    // `C Q` is the transpose of `conj(Q)^H C'`.
    apply_block(
        run,
        v.rb().conj_if(true),
        tau.conj_if(true),
        true,
        above.part(.., 1..=rows).transposed(),
        work,
    );
}

/// [`subtract_product`], with a range of rows for each thread.
fn share_product<T: Blas>(run: &Run, a: MatRef<T>, x: VecRef<T>, mut y: &mut [T]) {
    let threads = run.target.threads_for((a.rows() * a.cols() * T::PARTS / 4) as u64);
    // A short part would add its columns in other groups.
    let cuts =
        Cuts::exactly(threads.min(pool::MAX_SHARES).min(a.rows() / 160).max(1), a.rows(), 32);
    let shares = (0..cuts.parts())
        .filter_map(|part| Some((cuts.range(part), y.split_off_mut(..cuts.range(part).len())?)));
    run.share(cuts.parts(), shares, |run, (rows, y)| subtract_product(run, a.part(rows, ..), x, y));
}

/// Fills `z` with the product of the reflectors.
#[doc(alias = "orghr", alias = "unghr")]
pub(crate) fn form_q<T: Blas>(
    run: &Run,
    h: MatRef<T>,
    active: Range<usize>,
    tau: &[T],
    mut z: MatMut<T>,
    work: Workspace,
) {
    for col in 0..z.cols() {
        z.slice_mut(col).fill(T::zero());
        z[(col, col)] = T::one();
    }
    let (steps, end) = (active.start..active.end.saturating_sub(2), active.end);
    if active.len() <= max_unblocked_hessenberg::<T>() {
        for col in steps.rev() {
            let z = z.rb_mut().part(col + 1..end, col + 1..end);
            reflect_columns(run, &h.slice(col)[col + 2..end], tau[col], z, &mut []);
        }
        return;
    }
    // One column to the right, they are those of a QR.
    steps.clone().for_each(|col| {
        z.slice_mut(col + 1)[col + 2..end].copy_from_slice(&h.slice(col)[col + 2..end])
    });
    qr::form_q(
        run,
        z.part(active.start + 1..end, active.start + 1..end),
        VecRef::new(&tau[steps]),
        work,
    );
}
