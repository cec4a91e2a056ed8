//! Scalar loops, which need no kernel and no memory.

use vitrum_base::{Real, Trace};

use super::Product;

/// Sets each element of C to `term(row, col) + beta C`.
///
/// # Safety
/// C must be as [`Gemm::gemm`](crate::Gemm::gemm) requires.
#[inline(always)]
pub(super) unsafe fn update<T: Real>(p: &Product<T>, term: impl Fn(usize, usize) -> T) {
    for col in 0..p.n {
        for row in p.kept.rows(col..col + 1, p.m) {
            let (c, term) = (p.c.at(row, col), term(row, col));
            // SAFETY: the element is in C.
            unsafe { c.write(if p.beta.is_zero() { term } else { term + p.beta * *c }) };
        }
    }
}

/// `C = beta C`
///
/// # Safety
/// As [`update`].
pub(super) unsafe fn scale<T: Real>(p: &Product<T>) {
    if p.beta != T::one() {
        // Adding -0 changes nothing, not even the sign of a zero.
        let nothing = if p.beta.is_zero() { T::zero() } else { T::neg_zero() };
        // SAFETY: passed on.
        unsafe { update(p, |_, _| nothing) };
    }
}

/// The last resort, when there is no memory to pack into.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm).
#[cold]
pub(super) unsafe fn multiply<T: Real>(p: &Product<T>) -> Trace {
    // SAFETY: every index is within the sizes.
    unsafe {
        update(p, |row, col| {
            let terms = (0..p.k).map(|step| *p.a.at(row, step) * *p.b.at(step, col));
            p.alpha * terms.fold(T::zero(), |sum, term| sum + term)
        });
    }
    Trace::PLAIN
}
