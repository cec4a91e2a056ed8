//! A line with as many columns as there are lanes, whose rows need never leave the registers.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::butterfly::{Butterfly, MAX_RADIX, Two, Walk, unrolled};
use super::points::{Strided, Twiddled, Whole, twiddle_row_bytes};
use super::{Eight, Four, Merges};
use crate::vector::{MAX_LANES, Routine, Vector};

/// Leaves of `B`, whose count the lanes divide, and then the one stage that the arguments describe.
pub(super) struct InRegisters<B>(PhantomData<B>);

impl<V: Vector, B: Butterfly> Routine<V> for InRegisters<B> {
    type Arguments = Merges;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(merges: &Merges, from: *const u8, to: *mut u8) {
        let mut results = MaybeUninit::<[V; MAX_RADIX]>::uninit();
        let (results, twiddles) = (results.as_mut_ptr().cast::<V>(), merges.twiddles);
        // SAFETY: the caller vouches for the lines and the tables.
        unsafe {
            let turn = V::load(merges.constants.turn);
            B::run(turn, Strided::<MAX_RADIX>(from, V::BYTES), Walk::ALL, results);
            unrolled!(INDEX < B::COUNT / V::LANES, 8 => Self::merge(turn, results, INDEX, twiddles, to));
        }
    }
}

impl<B: Butterfly> InRegisters<B> {
    /// The butterfly on vector `index` of every row.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn merge<V: Vector>(
        turn: V,
        results: *mut V,
        index: usize,
        twiddles: *const u8,
        to: *mut u8,
    ) {
        let mut square = MaybeUninit::<[V; MAX_LANES]>::uninit();
        let square = square.as_mut_ptr().cast::<V>();
        let source = Twiddled(
            square,
            Whole(twiddles.wrapping_add(index * (V::LANES - 1) * twiddle_row_bytes(V::BYTES))),
        );
        let sink =
            Strided::<MAX_RADIX>(to.wrapping_add(index * V::BYTES), B::COUNT / V::LANES * V::BYTES);
        // SAFETY: passed on.
        unsafe {
            V::transpose(results.wrapping_add(index * V::LANES), square);
            if const { V::LANES == 2 } {
                Two::run(turn, source, Walk::ALL, sink);
            } else if const { V::LANES == 4 } {
                Four::run(turn, source, Walk::ALL, sink);
            } else {
                Eight::run(turn, source, Walk::ALL, sink);
            }
        }
    }
}
