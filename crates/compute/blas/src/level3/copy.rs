//! Scaling and copying whole matrices.

use vitrum_base::{MatMut, MatRef, Run, Scalar, Trace, VecMut};

use crate::{level1, pack};

/// The columns or the rows, whichever are better to walk.
fn lines<T>(a: MatMut<'_, T>) -> impl Iterator<Item = VecMut<'_, T>> {
    let by_rows = a.prefers_rows();
    a.transposed_if(by_rows).columns()
}

#[inline(always)]
pub(crate) fn scale<T: Scalar>(run: &Run, beta: T, c: MatMut<T>) {
    if !beta.is_one() && !c.is_empty() {
        scale_lines(run, beta, c);
    }
}

/// Out of line, since most calls have nothing to scale.
#[inline(never)]
fn scale_lines<T: Scalar>(run: &Run, beta: T, c: MatMut<T>) {
    lines(c).for_each(|line| level1::scale_or_clear(run, beta, line));
}

pub(crate) fn copy<T: Scalar>(run: &Run, alpha: T, a: MatRef<T>, mut b: MatMut<T>) {
    assert!((a.rows(), a.cols()) == (b.rows(), b.cols()), "the sizes do not match");
    if !alpha.is_zero() && !b.is_empty() {
        // SAFETY: the sizes match, and the borrows keep the two apart.
        unsafe { pack::copy(run.target, a.raw().matrix, b.raw().matrix, b.rows(), b.cols()) };
        run.note(Trace::VECTOR, 1);
        if a.raw().conj {
            lines(b.rb_mut()).for_each(|line| level1::conjugate(run, line));
        }
    }
    scale(run, alpha, b);
}
