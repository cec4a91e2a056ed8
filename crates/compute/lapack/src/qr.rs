//! Householder QR, and the use of its Q.

use vitrum_base::tuning::lapack::{
    MAX_LEAF_COLS, apply_q_block_cols, leaf_cols, qr_block_cols, qr_panel_cols,
};
use vitrum_base::{
    MatMut, MatRef, Run, Triangle, VecMut, VecRef, Workspace, WorkspaceSize, blocks,
};
use vitrum_blas::leaf::Padded;
use vitrum_blas::{BadPivot, Blas, level1, scale, triangular_solve};

use crate::Outcome;
use crate::householder::{self, apply_block, block_workspace};
use crate::range::below_overflow;

/// The workspace for factoring an `m` by `n` matrix, or for forming that much of a Q.
pub fn qr_workspace<T>(m: usize, n: usize) -> WorkspaceSize {
    let widest = if qr_block_cols(n) == 1 { 1 } else { qr_block_cols(n).max(MAX_LEAF_COLS) };
    block_workspace::<T>(m, widest.min(m).min(n), n)
}

/// The workspace for applying `k` reflectors to an `m` by `n` matrix.
pub fn apply_q_workspace<T>(m: usize, n: usize, k: usize) -> WorkspaceSize {
    block_workspace::<T>(m, apply_q_block_cols(n).min(k), n)
}

pub(crate) fn factor_at_any_scale<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    mut tau: VecMut<T>,
    work: Workspace,
) {
    // The leaf looks at the sizes itself, which spares a small matrix a pass.
    if !try_leaf(run, a.rb_mut(), tau.rb_mut()) {
        below_overflow(run, a, Some(Triangle::Upper), |a| factor(run, a, tau, work));
    }
}

pub(crate) fn apply_q_at_any_scale<T: Blas>(
    run: &Run,
    v: MatRef<T>,
    tau: VecRef<T>,
    adjoint: bool,
    c: MatMut<T>,
    work: Workspace,
) {
    below_overflow(run, c, None, |c| apply_q(run, v, tau, adjoint, c, work));
}

/// No element may be near overflow.
pub(crate) fn factor<T: Blas>(run: &Run, mut a: MatMut<T>, mut tau: VecMut<T>, work: Workspace) {
    let (m, n) = (a.rows(), a.cols());
    if try_leaf(run, a.rb_mut(), tau.rb_mut()) {
        return;
    }
    let width = qr_panel_cols(n, leaf_cols::<T>(run.target.l1_bytes, m));
    work.grown(qr_workspace::<T>(m, n), |mut work| {
        for steps in blocks(tau.len(), width) {
            let active = a.rb_mut().part(steps.start.., steps.start..);
            let ([mut panel, rest], mut tau) =
                (active.split_cols(steps.len()), tau.rb_mut().part(steps));
            match width {
                1 => tau[0] = householder::make(run, panel.rb_mut().col(0)),
                _ => factor(run, panel.rb_mut(), tau.rb_mut(), work.rb_mut()),
            }
            apply_block(run, panel.rb(), tau.rb(), true, rest, work.rb_mut());
        }
    });
}

/// False, with `a` unchanged, if it is too wide, cannot be copied, or has a huge or tiny column.
fn try_leaf<T: Blas>(run: &Run, a: MatMut<T>, mut tau: VecMut<T>) -> bool {
    assert!(tau.len() == a.rows().min(a.cols()), "there must be one of tau for each reflector");
    if a.is_empty() || a.cols() > leaf_cols::<T>(run.target.l1_bytes, a.rows()) {
        return a.is_empty();
    }
    let factor = |mut copy: Padded<T>| {
        if !copy.is_moderate() {
            return false;
        }
        let mut col = 0;
        while col < tau.len() {
            col = copy.qr_steps(col, tau.rb_mut());
            if col < tau.len() {
                let [mut v, rest] = copy.matrix().part(col.., col..).split_cols(1);
                tau[col] = householder::make(run, v.rb_mut().col(0));
                householder::apply(run, v.rb().col(0), tau[col].conj_if(true), rest);
                col += 1;
            }
        }
        true
    };
    Padded::with(run, a, factor) == Some(true)
}

pub(crate) fn apply_q<T: Blas>(
    run: &Run,
    v: MatRef<T>,
    tau: VecRef<T>,
    adjoint: bool,
    mut c: MatMut<T>,
    work: Workspace,
) {
    assert!(v.rows() == c.rows(), "the sizes do not match");
    let width = apply_q_block_cols(c.cols());
    let count = tau.len().div_ceil(width);
    work.grown(apply_q_workspace::<T>(c.rows(), c.cols(), tau.len()), |mut work| {
        for block in (0..count).map(|block| if adjoint { block } else { count - 1 - block }) {
            let steps = block * width..tau.len().min((block + 1) * width);
            let (v, c) = (v.part(steps.start.., steps.clone()), c.rb_mut().part(steps.start.., ..));
            apply_block(run, v, tau.part(steps), adjoint, c, work.rb_mut());
        }
    });
}

pub(crate) fn form_q<T: Blas>(run: &Run, mut a: MatMut<T>, tau: VecRef<T>, work: Workspace) {
    scale(run, T::zero(), a.rb_mut().part(.., tau.len()..));
    (tau.len()..a.cols()).for_each(|col| a[(col, col)] = T::one());
    let width = qr_block_cols(a.cols());
    work.grown(qr_workspace::<T>(a.rows(), a.cols()), |mut work| {
        // Going backwards, each block touches only its own rows and later columns.
        for first in (0..tau.len()).step_by(width).rev() {
            let steps = first..tau.len().min(first + width);
            scale(run, T::zero(), a.rb_mut().part(..first, steps.clone()));
            let [mut panel, rest] = a.rb_mut().part(first.., first..).split_cols(steps.len());
            let tau = tau.part(steps);
            apply_block(run, panel.rb(), tau, false, rest, work.rb_mut());
            if width > 1 {
                form_q(run, panel, tau, work.rb_mut());
            } else {
                panel[(0, 0)] = T::one() - tau.at(0);
                level1::scale_or_clear(run, -tau.at(0), panel.col(0).part(1..));
            }
        }
    });
}

/// Given the factors of an A with no more columns than rows, and a `b` with as many rows as A:
/// leaves in the top of `b` the X that minimises `|A X - B|`; or with `adjoint`, takes B from the
/// top and leaves the shortest X with `A^H X = B`. If R is singular, `b` is untouched.
pub(crate) fn solve<T: Blas>(
    run: &Run,
    factors: MatRef<T>,
    tau: VecRef<T>,
    adjoint: bool,
    mut b: MatMut<T>,
    work: Workspace,
) -> Outcome {
    let n = factors.cols();
    let r = factors.part(..n, ..).triangle(Triangle::Upper);
    if let Some(step) = (0..n).find(|&step| factors.at(step, step).is_zero()) {
        return Err(BadPivot(step));
    }
    if adjoint {
        let [top, bottom] = b.rb_mut().split_rows(n);
        triangular_solve(run, T::one(), r.adjoint(), top);
        scale(run, T::zero(), bottom);
        apply_q(run, factors, tau, false, b, work);
    } else {
        apply_q(run, factors, tau, true, b.rb_mut(), work);
        triangular_solve(run, T::one(), r, b.part(..n, ..));
    }
    Ok(())
}
