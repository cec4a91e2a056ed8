//! Ways to cut a size into blocks.

use std::ops::Range;

use crate::tuning::{self, cache::LINE_BYTES};

/// Consecutive ranges of `size` that cover `0..total`.
#[inline(always)]
pub fn blocks(total: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let starts = std::iter::successors(Some(0), move |start| Some(start + size));
    starts.take_while(move |&start| start < total).map(move |start| start..total.min(start + size))
}

/// A block size, a multiple of `unit` unless one block will do, that cuts `total` as evenly as it
/// can into blocks of about `max` or less.
#[inline]
pub fn even_block(total: usize, max: usize, unit: usize) -> usize {
    if total <= max.max(unit) {
        return total;
    }
    total.div_ceil(total.div_ceil(max.max(unit))).next_multiple_of(unit)
}

/// Where recursive algorithms halve a size: at a whole number of vectors, where they can.
#[inline]
pub fn half(size: usize) -> usize {
    let unit = tuning::level3::halving_unit(size);
    (size / 2 + unit / 2) / unit * unit
}

/// The elements in an odd number of cache lines, at least `rows`. Columns that far apart spread over
/// all the sets of a cache.
#[inline]
pub fn pitch<T>(rows: usize) -> usize {
    let per_line = LINE_BYTES / size_of::<T>();
    (rows.div_ceil(per_line) | 1) * per_line
}

/// A length cut into nearly equal parts, at multiples of a unit. The parts never overlap.
#[derive(Clone, Copy, Debug)]
pub struct Cuts {
    len: usize,
    unit: usize,
    units: usize,
    parts: usize,
}

impl Cuts {
    /// At most `parts`, none of them empty. The last may be less than a unit.
    #[inline]
    pub fn at_most(parts: usize, len: usize, unit: usize) -> Self {
        let units = len.div_ceil(unit);
        Self { len, unit, units, parts: parts.min(units) }
    }

    /// Exactly `parts`, some perhaps empty. What is left over of a unit joins the last.
    #[inline]
    pub fn exactly(parts: usize, len: usize, unit: usize) -> Self {
        Self { len, unit, units: len / unit, parts }
    }

    /// As many parts of another length, some perhaps empty.
    #[inline]
    pub fn with_len(self, len: usize) -> Self {
        Self { len, units: len.div_ceil(self.unit), ..self }
    }

    #[inline]
    pub fn unit(self) -> usize {
        self.unit
    }

    #[inline]
    pub fn parts(self) -> usize {
        self.parts
    }

    /// The length of the longest part, in whole units.
    #[inline]
    pub fn longest(self) -> usize {
        self.units.div_ceil(self.parts) * self.unit
    }

    #[inline]
    pub fn range(self, part: usize) -> Range<usize> {
        let edge = |part: usize| part.strict_mul(self.units) / self.parts * self.unit;
        edge(part)..if part + 1 == self.parts { self.len } else { edge(part + 1) }
    }
}
