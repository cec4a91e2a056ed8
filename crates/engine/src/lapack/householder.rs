//! Reflectors `H = I - tau v v^H`, singly and in blocks.
//!
//! The first element of `v` is 1 and is neither stored nor read.

use num_traits::{Float, One, Zero};

use crate::gemm::blocks;
use crate::level1::{axpy, divide, dot, norm, scale_real};
use crate::level3::inner_gemm;
use crate::scratch::{self, Purpose};
use crate::{Run, Scalar, Vector, View};

/// Finds the reflector whose adjoint clears all of `x` but its first element, which becomes real.
/// Leaves that element and then `v` in `x`, and returns `tau`.
pub(super) unsafe fn make<T: Scalar>(run: &Run, x: Vector<T>) -> T {
    let tail = x.part(1..x.len);
    // SAFETY: the rule of `View`.
    unsafe {
        let mut tail_norm = norm(run, tail);
        if tail_norm.is_zero() && x.get(0).im().is_zero() {
            return T::zero();
        }
        // Near underflow the norm has lost digits, so it is taken again at a larger scale.
        let least = T::Real::min_positive_value() / T::Real::epsilon();
        let mut unscale = T::Real::one();
        if x.get(0).abs1() < least && tail_norm < least {
            scale_real(run, least.recip(), x);
            (tail_norm, unscale) = (norm(run, tail), least);
        }
        let head = x.get(0);
        // The opposite sign avoids cancellation.
        let beta = -head.modulus().hypot(tail_norm).copysign(head.re());
        divide(run, tail, head - T::from_real(beta));
        x.start.write(T::from_real(beta * unscale));
        (T::from_real(beta) - head).over(T::from_real(beta))
    }
}

/// `C = H C`
pub(super) unsafe fn apply<T: Scalar>(run: &Run, v: Vector<T>, tau: T, c: View<T>) {
    let v = v.part(1..v.len);
    for col in (0..c.cols).filter(|_| !tau.is_zero()) {
        let tail = c.col(col).part(1..c.rows);
        // SAFETY: the rule of `View`.
        unsafe {
            let step = tau * (c.get(0, col) + dot(run, v.conj_if(true), tail));
            c.set(0, col, c.get(0, col) - step);
            axpy(run, -step, v, tail);
        }
    }
}

/// `C = Q C`, or with `adjoint` `C = Q^H C`, where Q is the product in order of the reflectors that
/// stand below the diagonal of `v`.
pub(super) unsafe fn apply_block<T: Scalar>(
    run: &Run,
    v: View<T>,
    tau: Vector<T>,
    adjoint: bool,
    c: View<T>,
) {
    /// Bounds the working memory.
    const MOST_COLS: usize = 512;
    let count = v.cols;
    // Forming the block's triangular factor costs as much as reflecting about this many columns.
    let worthwhile = count > 4 && c.cols > count / 4;
    let room = count * (3 * count + 2 * c.cols.min(MOST_COLS));
    // SAFETY: the rule of `View`. The room holds three squares and two strips.
    unsafe {
        let as_products = |room: *mut T| {
            let [top, gram, t] =
                [0, 1, 2].map(|at| View::dense(room.add(at * count * count), count, count));
            let block = Block { top, bottom: v.row_range(count..v.rows), t };
            block.prepare(run, v, tau, gram);
            for cols in blocks(c.cols, MOST_COLS) {
                let strip = |at| {
                    View::dense(room.add(count * (3 * count + at * cols.len())), count, cols.len())
                };
                block.apply(run, adjoint, c.col_range(cols.clone()), [strip(0), strip(1)]);
            }
        };
        if worthwhile && scratch::with(Purpose::Reflector, room, as_products).is_some() {
            return;
        }
        for step in 0..count {
            let step = if adjoint { step } else { count - 1 - step };
            let (v, c) = (v.col(step).part(step..v.rows), c.row_range(step..c.rows));
            apply(run, v, tau.get(step).conj_if(adjoint), c);
        }
    }
}

/// `Q = I - V T V^H`, where V is `top` above `bottom` and T is upper triangular.
#[derive(Clone, Copy)]
struct Block<T> {
    top: View<T>,
    bottom: View<T>,
    t: View<T>,
}

impl<T: Scalar> Block<T> {
    /// Fills in `top` and `t`, ones and zeros included, so that plain products can use them.
    unsafe fn prepare(&self, run: &Run, v: View<T>, tau: Vector<T>, gram: View<T>) {
        let Self { top, bottom, t } = *self;
        // SAFETY: the rule of `View`.
        unsafe {
            for (row, col) in (0..t.cols).flat_map(|col| (0..t.rows).map(move |row| (row, col))) {
                let implied = if row == col { T::one() } else { T::zero() };
                top.set(row, col, if row > col { v.get(row, col) } else { implied });
                t.set(row, col, if row == col { tau.get(col) } else { T::zero() });
            }
            inner_gemm(run, T::one(), top.adjoint(), top, T::zero(), gram);
            inner_gemm(run, T::one(), bottom.adjoint(), bottom, T::one(), gram);
            for col in 1..t.cols {
                let (earlier, overlaps) = (t.part(0..col, 0..col), gram.part(0..col, col..col + 1));
                let new = t.part(0..col, col..col + 1);
                crate::level3::gemm(run, -tau.get(col), earlier, overlaps, T::zero(), new);
            }
        }
    }

    unsafe fn apply(&self, run: &Run, adjoint: bool, c: View<T>, [w, tw]: [View<T>; 2]) {
        let (Self { top, bottom, t }, one, zero) = (*self, T::one(), T::zero());
        let [c_top, c_bottom] = c.split_rows(top.rows);
        // SAFETY: the rule of `View`.
        unsafe {
            inner_gemm(run, one, top.adjoint(), c_top, zero, w);
            inner_gemm(run, one, bottom.adjoint(), c_bottom, one, w);
            inner_gemm(run, one, if adjoint { t.adjoint() } else { t }, w, zero, tw);
            inner_gemm(run, -one, top, tw, one, c_top);
            inner_gemm(run, -one, bottom, tw, one, c_bottom);
        }
    }
}
