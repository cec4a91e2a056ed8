//! Where a butterfly finds its points and leaves its results. Strides are in bytes.
//!
//! These are a few small types, and not closures, so that radices share the instances of their
//! parts. That makes the crate several times quicker to compile.

use crate::vector::Vector;

pub(super) trait Source<V>: Copy {
    unsafe fn get(self, index: usize) -> V;
}

pub(super) trait Sink<V>: Copy {
    unsafe fn put(self, index: usize, value: V);
}

/// A local array, which becomes registers where its indices are constants.
impl<V: Vector> Source<V> for *mut V {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn get(self, index: usize) -> V {
        // SAFETY: the caller vouches for the index.
        unsafe { *self.wrapping_add(index) }
    }
}

impl<V: Vector> Sink<V> for *mut V {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn put(self, index: usize, value: V) {
        // SAFETY: the caller vouches for the index.
        unsafe { *self.wrapping_add(index) = value }
    }
}

/// Hides where a pointer came from. The optimiser would otherwise keep a pointer for each of a
/// butterfly's points, and spill most of them.
#[cfg_attr(optimised, inline(always))]
#[allow(unused_mut, clippy::pointers_in_nomem_asm_block, reason = "no instruction uses it")]
pub(super) fn opaque(mut pointer: *const u8) -> *const u8 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: it is only a comment.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    pointer
}

/// Points from a start, a stride apart. Each `GROUP` of them shares a register for its address.
#[derive(Clone, Copy)]
pub(super) struct Strided<const GROUP: usize>(pub *const u8, pub usize);

impl<const GROUP: usize> Strided<GROUP> {
    #[cfg_attr(optimised, inline(always))]
    fn at(self, index: usize) -> *const u8 {
        let (Self(start, stride), within) = (self, index % GROUP);
        let group = opaque(start.wrapping_add((index ^ within).wrapping_mul(stride)));
        group.wrapping_add(within.wrapping_mul(stride))
    }
}

impl<V: Vector, const GROUP: usize> Source<V> for Strided<GROUP> {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn get(self, index: usize) -> V {
        // SAFETY: the caller vouches for the index.
        unsafe { V::load(self.at(index)) }
    }
}

impl<V: Vector, const GROUP: usize> Sink<V> for Strided<GROUP> {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn put(self, index: usize, value: V) {
        // SAFETY: the caller vouches for the index.
        unsafe { value.store(self.at(index).cast_mut()) }
    }
}

/// One butterfly's twiddle factors. Row 0 is for its second point.
pub(super) trait Twiddles: Copy {
    unsafe fn apply<V: Vector>(self, row: usize, value: V) -> V;
}

/// Whether a table for vectors of this size holds each factor `a + bi` in two of them, as `a + ai`
/// and `-b + bi`. That saves instructions, which narrow vectors are shorter of than cache.
pub(crate) const fn expands_twiddles(vector_bytes: usize) -> bool {
    vector_bytes < 64
}

/// The size of one row of [`Whole`].
pub(crate) const fn twiddle_row_bytes(vector_bytes: usize) -> usize {
    if expands_twiddles(vector_bytes) { 2 * vector_bytes } else { vector_bytes }
}

/// A factor for each lane of each row.
#[derive(Clone, Copy)]
pub(super) struct Whole(pub *const u8);

impl Twiddles for Whole {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn apply<V: Vector>(self, row: usize, value: V) -> V {
        // SAFETY: the caller vouches for the row.
        unsafe {
            let factors =
                self.0.wrapping_add(row.wrapping_mul(const { twiddle_row_bytes(V::BYTES) }));
            if const { expands_twiddles(V::BYTES) } {
                value
                    .swap()
                    .mul(V::load(factors.wrapping_add(V::BYTES)))
                    .add_product(value, V::load(factors))
            } else {
                value.times(factors)
            }
        }
    }
}

/// The first butterfly's vectors, times one number for each row. That is a second product, but the
/// table is as many times smaller as there are lanes.
#[derive(Clone, Copy)]
pub(super) struct Factored(pub Whole, pub *const u8);

impl Twiddles for Factored {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn apply<V: Vector>(self, row: usize, value: V) -> V {
        // SAFETY: the caller vouches for the row.
        unsafe {
            self.0.apply(row, value).times_one(*self.1.cast::<[V::Real; 2]>().wrapping_add(row))
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Twiddled<S, F>(pub S, pub F);

impl<V: Vector, S: Source<V>, F: Twiddles> Source<V> for Twiddled<S, F> {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn get(self, index: usize) -> V {
        // SAFETY: the caller vouches for the index.
        unsafe {
            let value = self.0.get(index);
            if index == 0 { value } else { self.1.apply(index.wrapping_sub(1), value) }
        }
    }
}
