//! The sums of encoded integer lines, with which zero points are taken out of a product.

use vitrum_base::Matrix;
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_jit::Precision;

use super::encode::Side;

/// Adds each row of `words` to its total. Its `run` needs `count` totals and rows of `depth` words,
/// contiguous along the rows for the source and across them for the weights.
pub(super) struct AddLines {
    pub words: Matrix<u32>,
    pub count: usize,
    pub depth: usize,
    pub totals: *mut i32,
    pub side: Side,
    pub precision: Precision,
}

#[inline(always)]
fn of_pair(word: u32) -> i32 {
    i32::from(word as i16) + (word as i32 >> 16)
}

#[inline(always)]
fn of_unsigned_bytes(word: u32) -> i32 {
    of_pair((word & 0x00ff_00ff) + (word >> 8 & 0x00ff_00ff))
}

impl VectorTask for AddLines {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        // SAFETY: passed on.
        unsafe {
            match (self.side, self.precision) {
                (Side::Source, Precision::Int16) => self.along(of_pair),
                (Side::Source, _) => self.along(of_unsigned_bytes),
                (Side::Weights, Precision::Int16) => self.across(of_pair),
                (Side::Weights, _) => self.across(|it| of_unsigned_bytes(it ^ 0x8080_8080) - 512),
            }
        }
    }
}

impl AddLines {
    #[inline(always)]
    unsafe fn along(&self, value: impl Fn(u32) -> i32) {
        for line in 0..self.count {
            // SAFETY: as `run`. A source that is read in place has only its bytes' alignment.
            unsafe {
                let (words, mut total) = (self.words.at(line, 0), *self.totals.add(line));
                for step in 0..self.depth {
                    total = total.wrapping_add(value(words.add(step).read_unaligned()));
                }
                self.totals.add(line).write(total);
            }
        }
    }

    #[inline(always)]
    unsafe fn across(&self, value: impl Fn(u32) -> i32) {
        // SAFETY: as `run`.
        unsafe {
            let totals = std::slice::from_raw_parts_mut(self.totals, self.count);
            for step in 0..self.depth {
                let words = std::slice::from_raw_parts(self.words.at(0, step), self.count);
                for (total, &word) in totals.iter_mut().zip(words) {
                    *total = total.wrapping_add(value(word));
                }
            }
        }
    }
}
