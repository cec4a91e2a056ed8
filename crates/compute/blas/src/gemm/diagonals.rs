//! Which elements of C a product is for: all of them, or one triangle.

use std::ops::Range;

use vitrum_base::Triangle;

/// The elements whose row less `slope` times their column is from `least` to `most`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Diagonals {
    least: isize,
    most: isize,
    slope: isize,
}

/// Larger than any size, yet small enough that adding sizes to it cannot overflow.
const FAR: isize = isize::MAX / 2;

impl Diagonals {
    pub const ALL: Self = Self { least: -FAR, most: FAR, slope: 1 };

    pub fn of(triangle: Triangle) -> Self {
        match triangle {
            Triangle::Lower => Self { least: 0, ..Self::ALL },
            Triangle::Upper => Self { most: 0, ..Self::ALL },
        }
    }

    /// The same for a complex matrix that is taken as a real one with twice the rows. It cannot be transposed.
    pub fn of_complex(triangle: Triangle) -> Self {
        let real = Self::of(triangle);
        Self { most: real.most + 1, slope: 2, ..real }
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
        debug_assert!(self.slope == 1);
        Self { least: -self.most, most: -self.least, ..self }
    }

    /// The same elements, in the part that starts at one of them.
    #[inline(always)]
    pub fn from(self, row: usize, col: usize) -> Self {
        let shift = self.slope * col as isize - row as isize;
        Self { least: self.least + shift, most: self.most + shift, ..self }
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
        let start = (self.slope * first_of + self.least).clamp(0, m as isize);
        start as usize..(self.slope * last_of + self.most + 1).clamp(start, m as isize) as usize
    }
}
