//! Copies between strided lines that lie side by side and a tile of contiguous ones.

use std::mem::MaybeUninit;

use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::fft::STRIDED_PREFETCH;

use super::butterfly::unrolled;
use super::points::{Sink, Source};
use crate::vector::{MAX_LANES, Routine, Vector, prefetch};

/// The elements have the size of the vector's complex numbers, and are only moved. Both counts are at least the
/// lanes.
pub(crate) struct Tile {
    pub lines: usize,
    pub len: usize,
    /// The bytes from one element of a line to the next in the array, and from one line to the next in the tile.
    pub step: isize,
    pub pitch: usize,
}

/// From the array to the tile if it `GATHERS`, and back otherwise.
pub(super) struct Transposition<const GATHERS: bool>;

impl<V: Vector, const GATHERS: bool> Routine<V> for Transposition<GATHERS> {
    type Arguments = Tile;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(&Tile { lines, len, step, pitch }: &Tile, from: *const u8, to: *mut u8) {
        let mut squares = MaybeUninit::<[[V; MAX_LANES]; 2]>::uninit();
        let (read, element) = (squares.as_mut_ptr().cast::<V>(), V::BYTES / V::LANES);
        let (turned, bytes) = (read.wrapping_add(MAX_LANES), lines * element);
        let starts =
            |count: usize| (0..count).step_by(V::LANES).map(move |it| it.min(count - V::LANES));
        for index in starts(len) {
            // The processor does not foresee steps that cross pages.
            let later = (index + STRIDED_PREFETCH.max(V::LANES)) as isize;
            let array = if GATHERS { from } else { to };
            for offset in
                (0..bytes + LINE_BYTES - 1).step_by(LINE_BYTES).map(|it| it.min(bytes - 1))
            {
                let place = array.wrapping_add(offset);
                unrolled!(LANE < V::LANES, 8 => prefetch(place.wrapping_offset(step.wrapping_mul(later + LANE as isize))));
            }
            for line in starts(lines) {
                let far = (index as isize * step + (line * element) as isize, step);
                let near = ((line * pitch + index * element) as isize, pitch as isize);
                let (source, target) = if GATHERS { (far, near) } else { (near, far) };
                // SAFETY: the caller vouches for the lines and the tile, and the square lies within both.
                unsafe {
                    let (from, to) = (from.offset(source.0), to.offset(target.0));
                    unrolled!(LANE < V::LANES, 8 => read.put(LANE, V::load(from.offset(LANE as isize * source.1))));
                    V::transpose(read, turned);
                    unrolled!(LANE < V::LANES, 8 => turned.get(LANE).store(to.offset(LANE as isize * target.1)));
                }
            }
        }
    }
}
