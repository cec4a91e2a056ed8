//! The precompiled kernel for pairs of 16-bit integers. It takes a generated kernel's arguments.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_jit::Args;

pub(super) const LANES: usize = 8;
const HEIGHT: usize = 4;

/// Its `run` needs valid operands, in tiles whose width is a multiple of [`LANES`].
pub(super) struct IntegerTiles<'a> {
    pub height: usize,
    pub args: &'a Args<f32>,
}

impl VectorTask for IntegerTiles<'_> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let Args { depth, tiles, rows: width, .. } = *self.args;
        for tile in 0..tiles {
            for lane in (0..width).step_by(LANES) {
                for row in (0..self.height).step_by(HEIGHT) {
                    // SAFETY: these are parts of the tiles.
                    unsafe { self.part(tile * width * depth + lane, tile * width + lane, row) };
                }
            }
        }
    }
}

impl IntegerTiles<'_> {
    #[inline(always)]
    unsafe fn part(&self, weights_offset: usize, col: usize, first_row: usize) {
        let (args, last) = (self.args, self.height - 1);
        let mut sums = [[0i32; LANES]; HEIGHT];
        // SAFETY: as `run`. Rows past the last repeat it, and are not stored.
        unsafe {
            for step in 0..args.depth {
                let weights = args.a.add(weights_offset + step * args.rows);
                let weights = weights.cast::<[[i16; 2]; LANES]>().read();
                for row in 0..HEIGHT {
                    let line =
                        args.b.byte_offset((first_row + row).min(last) as isize * args.b_stride);
                    let [first, second] = line.add(step).cast::<[i16; 2]>().read();
                    for lane in 0..LANES {
                        let pair = i32::from(weights[lane][0]) * i32::from(first)
                            + i32::from(weights[lane][1]) * i32::from(second);
                        sums[row][lane] = sums[row][lane].wrapping_add(pair);
                    }
                }
            }
            for row in 0..HEIGHT.min(self.height - first_row) {
                let line = args.c.byte_offset((first_row + row) as isize * args.c_col_stride);
                let place = line.add(col).cast::<i32>();
                for lane in 0..LANES {
                    let before = if args.scalars.reads_c { *place.add(lane) } else { 0 };
                    place.add(lane).write(before.wrapping_add(sums[row][lane]));
                }
            }
        }
    }
}
