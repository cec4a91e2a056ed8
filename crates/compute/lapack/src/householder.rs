//! Reflectors `H = I - tau v v^H`, singly and in blocks.
//!
//! The first element of `v` is 1 and is not stored. What stands in its place is not used.

use num_traits::{Float, One, Zero};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::lapack::{
    MAX_REFLECTED_COLS, MAX_REFLECTOR_BYTES, MIN_BLOCK_REFLECTORS, is_worth_a_block,
};
use vitrum_base::{
    MatMut, MatRef, Run, Triangle, VecMut, VecRef, Workspace, WorkspaceSize, blocks, even_block,
    safe_scale,
};
use vitrum_blas::level1::{axpy, divide, dot, norm, scale_real};
use vitrum_blas::{Blas, copy, inner_gemm, try_small_solve};

use crate::norms::{hypot, length};

/// Finds the reflector whose adjoint clears all of `x` but its first element, which becomes real.
/// Leaves that element and then `v` in `x`, and returns `tau`.
#[doc(alias = "larfg")]
pub(crate) fn make<T: Blas>(run: &Run, mut x: VecMut<T>) -> T {
    let mut tail_norm = norm(run, x.rb().part(1..));
    if tail_norm.is_zero() && x[0].im().is_zero() {
        return T::zero();
    }
    // Near underflow the norm has lost digits, and near overflow its sum with the head could overflow.
    let scale = safe_scale(x[0].larger_part().max(tail_norm));
    if !scale.is_one() {
        scale_real(run, scale, x.rb_mut());
        tail_norm = norm(run, x.rb().part(1..));
    }
    let head = x[0];
    // The opposite sign avoids cancellation.
    let beta = -hypot(length(head), tail_norm).copysign(head.re());
    divide(run, x.rb_mut().part(1..), head - T::from_real(beta));
    x[0] = T::from_real(beta * scale.recip());
    (T::from_real(beta) - head).over(T::from_real(beta))
}

/// `C = H C`
#[doc(alias = "larf")]
#[inline(always)]
pub(crate) fn apply<T: Blas>(run: &Run, v: VecRef<T>, tau: T, c: MatMut<T>) {
    assert!(v.len() == c.rows(), "the sizes do not match");
    if tau.is_zero() {
        return;
    }
    let v = v.part(1..);
    for [mut head, tail] in c.columns().map(|c| c.split_at(1)) {
        let step = tau * (head[0] + dot(run, v.conj_if(true), tail.rb()));
        head[0] -= step;
        axpy(run, -step, v, tail);
    }
}

/// Enough for [`apply_block`] with at most `count` reflectors, on a C of at most `rows` by `cols`.
pub(crate) fn block_workspace<T>(rows: usize, count: usize, cols: usize) -> WorkspaceSize {
    if count < MIN_BLOCK_REFLECTORS {
        return WorkspaceSize::default();
    }
    // The pitch adds less than two cache lines to each column.
    let top = rows.saturating_mul(count).min(MAX_REFLECTOR_BYTES / size_of::<T>());
    WorkspaceSize::slice::<T>(top + count * 2 * LINE_BYTES / size_of::<T>())
        + WorkspaceSize::slice::<T>(
            count.next_multiple_of(16) * (count + cols.min(MAX_REFLECTED_COLS)),
        )
}

/// `C = Q C`, or with `adjoint` `C = Q^H C`, where Q is the product in order of the reflectors that
/// stand below the diagonal of `v`. With too little workspace it takes them one at a time.
#[doc(alias = "larfb")]
pub(crate) fn apply_block<T: Blas>(
    run: &Run,
    v: MatRef<T>,
    tau: VecRef<T>,
    adjoint: bool,
    mut c: MatMut<T>,
    work: Workspace,
) {
    let (count, cols) = (v.cols(), c.cols());
    let singly = |mut c: MatMut<T>| {
        for step in (0..count).map(|step| if adjoint { step } else { count - 1 - step }) {
            let tau = tau.at(step).conj_if(adjoint);
            apply(run, v.col(step).part(step..), tau, c.rb_mut().part(step.., ..));
        }
    };
    let block = is_worth_a_block(count, cols).then(|| Block::new(run, v, cols, work));
    let Some(mut block) = block.flatten() else { return singly(c) };
    for part in blocks(cols, even_block(cols, MAX_REFLECTED_COLS, 8)) {
        let mut c = c.rb_mut().part(.., part);
        if !block.try_apply(run, tau, adjoint, c.rb_mut()) {
            singly(c);
        }
    }
}

/// `Q = I - V T V^H`, where V is `top` above `bottom`. T is never formed: its inverse has the
/// reciprocals of `tau` on the diagonal, and the upper triangle of `overlaps = V^H V` above it.
struct Block<'a, T> {
    /// A copy with the ones and zeros written out, so that plain products can use it.
    top: MatMut<'a, T>,
    bottom: MatRef<'a, T>,
    overlaps: MatMut<'a, T>,
    /// For `V^H C`.
    projection: MatMut<'a, T>,
}

impl<'a, T: Blas> Block<'a, T> {
    /// For a C of `cols` columns. `None` if the workspace is too small.
    fn new(run: &Run, v: MatRef<'a, T>, cols: usize, mut work: Workspace<'a>) -> Option<Self> {
        let count = v.cols();
        let [v_top, bottom] =
            v.split_rows(v.rows().min(MAX_REFLECTOR_BYTES / size_of::<T>() / count));
        let mut top = work.matrix(v_top.rows(), count)?;
        let (pitch, width) = (count.next_multiple_of(16), count + cols.min(MAX_REFLECTED_COLS));
        let rest = MatMut::dense(work.slice(pitch * width)?, pitch, width);
        let [mut overlaps, projection] = rest.part(..count, ..).split_cols(count);

        copy(run, T::one(), v_top, top.rb_mut());
        for (col, mut v) in top.rb_mut().columns().enumerate() {
            (0..col).for_each(|row| v[row] = T::zero());
            v[col] = T::one();
        }
        project(run, [top.rb(), bottom], [top.rb(), bottom], overlaps.rb_mut());
        Some(Self { top, bottom, overlaps, projection })
    }

    /// False, with C untouched, if memory is short.
    fn try_apply(&mut self, run: &Run, tau: VecRef<T>, adjoint: bool, c: MatMut<T>) -> bool {
        let (top, mut w) = (self.top.rb(), self.projection.rb_mut().part(.., ..c.cols()));
        let [c_top, c_bottom] = c.split_rows(top.rows());
        project(run, [top, self.bottom], [c_top.rb(), c_bottom.rb()], w.rb_mut());
        let inverse =
            self.overlaps.rb().triangle(if adjoint { Triangle::Lower } else { Triangle::Upper });
        if !try_small_solve(run, inverse, Some(tau.conj_if(adjoint)), w.rb_mut()) {
            return false;
        }
        inner_gemm(run, -T::one(), top, w.rb(), T::one(), c_top);
        if c_bottom.rows() > 0 {
            inner_gemm(run, -T::one(), self.bottom, w.rb(), T::one(), c_bottom);
        }
        true
    }
}

/// `W = V^H C`, where each of V and C is a top and a bottom.
fn project<T: Blas>(run: &Run, v: [MatRef<T>; 2], c: [MatRef<T>; 2], mut w: MatMut<T>) {
    inner_gemm(run, T::one(), v[0].adjoint(), c[0], T::zero(), w.rb_mut());
    if c[1].rows() > 0 {
        inner_gemm(run, T::one(), v[1].adjoint(), c[1], T::one(), w);
    }
}
