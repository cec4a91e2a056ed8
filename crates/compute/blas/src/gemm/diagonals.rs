//! Which elements of C a product is for: all of them, or one triangle.

use std::ops::Range;

use vitrum_base::Triangle;

/// The elements whose row less their column is from `least` to `most`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Diagonals {
    least: isize,
    most: isize,
}

/// Larger than any size, yet small enough that adding sizes to it cannot overflow.
const FAR: isize = isize::MAX / 2;

impl Diagonals {
    pub const ALL: Self = Self { least: -FAR, most: FAR };

    pub fn of(triangle: Triangle) -> Self {
        match triangle {
            Triangle::Lower => Self { least: 0, ..Self::ALL },
            Triangle::Upper => Self { most: 0, ..Self::ALL },
        }
    }

    #[inline(always)]
    pub fn is_all(self) -> bool {
        self.most - self.least == 2 * FAR
    }

    pub fn is_lower(self) -> bool {
        self.least > -FAR / 2
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { least: -self.most, most: -self.least }
    }

    /// The same elements, in the part that starts at one of them.
    #[inline(always)]
    pub fn from(self, row: usize, col: usize) -> Self {
        let shift = col as isize - row as isize;
        Self { least: self.least + shift, most: self.most + shift }
    }

    /// The rows, out of `m`, that have an element in some of `cols`.
    #[inline(always)]
    pub fn rows(self, cols: Range<usize>, m: usize) -> Range<usize> {
        self.between(cols.start as isize, cols.end as isize - 1, m)
    }

    /// The rows, out of `m`, that have an element in all of `cols`.
    #[inline(always)]
    pub fn whole_rows(self, cols: Range<usize>, m: usize) -> Range<usize> {
        self.between(cols.end as isize - 1, cols.start as isize, m)
    }

    /// From the first row of one column to the last of another.
    #[inline(always)]
    fn between(self, first_of: isize, last_of: isize, m: usize) -> Range<usize> {
        let start = (first_of + self.least).clamp(0, m as isize);
        start as usize..(last_of + self.most + 1).clamp(start, m as isize) as usize
    }
}
