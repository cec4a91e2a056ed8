//! Reflectors `H = I - tau v v^H`, singly and in blocks.
//!
//! The first element of `v` is 1 and is not stored. What stands in its place is not used.

use num_traits::{Float, One, Zero};

use super::leaf;
use crate::gemm::{blocks, even_block};
use crate::level1::{axpy, divide, dot, norm, scale_real};
use crate::level3::{self, inner_gemm};
use crate::scalar::safe_scale;
use crate::scratch::{self, Purpose};
use crate::{Matrix, Run, Scalar, Triangle, Triangular, Vector, View};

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
        // Near underflow the norm has lost digits, and near overflow so could its sum with the head.
        let scale = safe_scale(x.get(0).larger_part().max(tail_norm));
        if !scale.is_one() {
            scale_real(run, scale, x);
            tail_norm = norm(run, tail);
        }
        let head = x.get(0);
        // The opposite sign avoids cancellation.
        let beta = -head.modulus().hypot(tail_norm).copysign(head.re());
        divide(run, tail, head - T::from_real(beta));
        x.start.write(T::from_real(beta * scale.recip()));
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
    /// These bound the working memory.
    const MOST_COLS: usize = 1024;
    const MOST_TOP_BYTES: usize = 768 << 10;
    let count = v.cols;
    // The reflectors' overlaps cost as much as reflecting about this many columns.
    let worthwhile = count > 4 && c.cols > count / 8;
    let top_rows = v.rows.min(MOST_TOP_BYTES / size_of::<T>() / count.max(1));
    let (top_pitch, pitch) = (leaf::pitch::<T>(top_rows), count.next_multiple_of(16));
    let room = count * top_pitch + pitch * (count + c.cols.min(MOST_COLS));
    // SAFETY: the rule of `View`. The room holds the top of V, the overlaps and a strip.
    unsafe {
        let singly = |c: View<T>| {
            for step in 0..count {
                let step = if adjoint { step } else { count - 1 - step };
                let (v, c) = (v.col(step).part(step..v.rows), c.row_range(step..c.rows));
                apply(run, v, tau.get(step).conj_if(adjoint), c);
            }
        };
        let as_products = |room: *mut T| {
            let top = View::new(Matrix::column_major(room, top_pitch), top_rows, count);
            let rest = Matrix::column_major(room.add(count * top_pitch), pitch);
            let [overlaps, strip] = View::new(rest, count, count + MOST_COLS).split_cols(count);
            let block =
                Block { top, bottom: v.row_range(top_rows..v.rows), overlaps, tau, adjoint };
            block.prepare(run, v);
            for c in blocks(c.cols, even_block(c.cols, MOST_COLS, 8)).map(|cols| c.col_range(cols))
            {
                if !block.try_apply(run, c, strip.col_range(0..c.cols)) {
                    singly(c);
                }
            }
        };
        if !worthwhile || scratch::with(Purpose::Reflector, room, as_products).is_none() {
            singly(c);
        }
    }
}

/// `Q = I - V T V^H`, where V is `top` above `bottom`. T is never formed: its inverse has the
/// reciprocals of `tau` on the diagonal, and the upper triangle of `overlaps = V^H V` above it.
#[derive(Clone, Copy)]
struct Block<T> {
    top: View<T>,
    bottom: View<T>,
    overlaps: View<T>,
    tau: Vector<T>,
    adjoint: bool,
}

impl<T: Scalar> Block<T> {
    /// Fills in `overlaps`, and `top` with its ones and zeros, so that plain products can use it.
    unsafe fn prepare(&self, run: &Run, v: View<T>) {
        let Self { top, overlaps, .. } = *self;
        // SAFETY: the rule of `View`.
        unsafe {
            level3::copy(run, T::one(), v.row_range(0..top.rows), top);
            for col in 0..top.cols {
                std::slice::from_raw_parts_mut(top.matrix.at(0, col), col).fill(T::zero());
                top.set(col, col, T::one());
            }
            self.project(run, [top, self.bottom], overlaps);
        }
    }

    /// `W = V^H C`
    unsafe fn project(&self, run: &Run, [c_top, c_bottom]: [View<T>; 2], w: View<T>) {
        // SAFETY: the rule of `View`.
        unsafe {
            inner_gemm(run, T::one(), self.top.adjoint(), c_top, T::zero(), w);
            if c_bottom.rows > 0 {
                inner_gemm(run, T::one(), self.bottom.adjoint(), c_bottom, T::one(), w);
            }
        }
    }

    /// False, with C untouched, if memory is short.
    unsafe fn try_apply(&self, run: &Run, c: View<T>, w: View<T>) -> bool {
        let [c_top, c_bottom] = c.split_rows(self.top.rows);
        let triangle = if self.adjoint { Triangle::Lower } else { Triangle::Upper };
        let inverse = Triangular { view: self.overlaps, triangle, unit: false };
        // SAFETY: the rule of `View`. No block has more reflectors than the leaf takes rows.
        unsafe {
            self.project(run, [c_top, c_bottom], w);
            let reciprocals = Some(self.tau.conj_if(self.adjoint));
            if !(T::leaves().triangular_solve)(run, inverse, reciprocals, w) {
                return false;
            }
            inner_gemm(run, -T::one(), self.top, w, T::one(), c_top);
            if c_bottom.rows > 0 {
                inner_gemm(run, -T::one(), self.bottom, w, T::one(), c_bottom);
            }
        }
        true
    }
}
