//! Triangular solves with one vector: each group's own square by elements, and the rest of it in registers.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::array::from_fn;

use vitrum_base::scratch::{self, Slot};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{Run, Scalar, VecMut, VecRef, seldom};

use super::group::{self, COLS, Walk, padded};
use super::{StoredRef, plain};
use crate::level1::copy;

pub(super) fn triangular<T: Scalar>(run: &Run, a: StoredRef<T>, unit: bool, mut x: VecMut<T>) {
    a.assert_size([x.len(); 2]);
    let (n, conj) = (x.len(), group::conjugates(&a));
    let on_copies = |buffer: &mut [T]| {
        let (rest, solved) = buffer.split_at_mut(padded::<T>(n));
        copy(run, x.rb().conj_if(conj), VecMut::new(&mut rest[..n]));
        match a.transposed {
            true => run.kernel(Solve::<T, false, true> { a, unit, rest, solved }),
            false => run.kernel(Solve::<T, true, false> { a, unit, rest, solved }),
        }
        copy(run, VecRef::new(&solved[..n]).conj_if(conj), x.rb_mut());
    };
    if !(group::suits(&a) && has_whole_squares(&a))
        || scratch::with_zeros(Slot::Vectors, 2 * padded::<T>(n), on_copies).is_none()
    {
        plain::triangular_solve(a, unit, x);
    }
}

/// With `ADDS`, solved columns are subtracted from the `rest`. With `DOTS` the matrix is the adjoint, and
/// each column first takes in what has been `solved`.
struct Solve<'a, T, const ADDS: bool, const DOTS: bool> {
    a: StoredRef<'a, T>,
    unit: bool,
    rest: &'a mut [T],
    solved: &'a mut [T],
}

impl<T: Scalar, const ADDS: bool, const DOTS: bool> Kernel for Solve<'_, T, ADDS, DOTS> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { a, unit, rest, solved } = self;
        let (n, forwards, mut walk) =
            (a.view.cols, a.is_upper() == DOTS, Walk::new(simd, a, false));
        assert!(
            rest.len().min(solved.len()) >= padded::<T>(n) && has_whole_squares(&a),
            "the solve does not suit"
        );
        let groups = n.div_ceil(COLS);
        for step in 0..groups {
            let group = if forwards { step } else { groups - 1 - step };
            let (mut x, size) = (rest.as_chunks::<COLS>().0[group], COLS.min(n - group * COLS));
            walk.go_to(group * COLS);
            // SAFETY: the lengths have been checked, and the group's triangle is stored.
            unsafe {
                if DOTS {
                    let dots = walk.pass::<false, true, true>(x, solved, &mut []);
                    x = from_fn(|col| x[col] - dots[col]);
                }
                let square = Square::<T, S, DOTS> { walk: &walk, unit };
                x = match (size, forwards) {
                    (COLS, true) => square.solve::<true>(COLS, x),
                    (COLS, false) => square.solve::<false>(COLS, x),
                    (_, true) => square.solve::<true>(size, x),
                    (_, false) => square.solve::<false>(size, x),
                };
                solved.as_chunks_mut::<COLS>().0[group] = x;
                if ADDS && walk.skip_zeros(x) {
                    walk.pass::<true, false, true>(from_fn(|col| -x[col]), &[], rest);
                }
            }
        }
    }
}

/// A narrower band is better solved by elements.
#[inline(always)]
fn has_whole_squares<T: Scalar>(a: &StoredRef<T>) -> bool {
    a.diagonals().len() >= COLS
}

/// A group's own triangle, or its `ADJOINT`.
struct Square<'a, T: Scalar, S: Vectors, const ADJOINT: bool> {
    walk: &'a Walk<'a, T, S>,
    unit: bool,
}

/// Each method needs the triangle to have `size` rows, and to be a lower one if it goes `FORWARDS`.
impl<T: Scalar, S: Vectors, const ADJOINT: bool> Square<'_, T, S, ADJOINT> {
    #[inline(always)]
    unsafe fn solve<const FORWARDS: bool>(&self, size: usize, mut x: [T; COLS]) -> [T; COLS] {
        // SAFETY: passed on. A loop this large would not be unrolled.
        unsafe {
            self.eliminate::<FORWARDS, 0>(size, &mut x);
            self.eliminate::<FORWARDS, 1>(size, &mut x);
            self.eliminate::<FORWARDS, 2>(size, &mut x);
            self.eliminate::<FORWARDS, 3>(size, &mut x);
        }
        x
    }

    #[inline(always)]
    unsafe fn eliminate<const FORWARDS: bool, const STEP: usize>(
        &self,
        size: usize,
        x: &mut [T; COLS],
    ) {
        let place = |step: usize| if FORWARDS { step } else { COLS - 1 - step };
        let col = place(STEP);
        // SAFETY: the type's rule.
        let element = |row| unsafe {
            if ADJOINT { self.walk.own(col, row).conj_if(true) } else { self.walk.own(row, col) }
        };
        if col >= size || !ADJOINT && x[col].is_zero() {
            return seldom();
        }
        if !self.unit {
            x[col] = x[col].over_soon(element(col));
        }
        for step in STEP + 1..COLS {
            if place(step) < size {
                x[place(step)] -= element(place(step)) * x[col];
            }
        }
    }
}
