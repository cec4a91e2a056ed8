//! The pivots of a factorization.

use vitrum_base::tuning::level1::EXCHANGE_COLS;
use vitrum_base::{MatMut, Run, Scalar};

use crate::exchange::Exchanges;

/// The index, from 0, of the first pivot that is zero, or not positive where it must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadPivot(pub usize);

impl BadPivot {
    /// The same pivot, counted from `rows` earlier.
    #[must_use]
    pub fn after(self, rows: usize) -> Self {
        Self(self.0 + rows)
    }
}

/// An array in the caller's integer type.
#[derive(Clone, Copy)]
enum Integers<Narrow, Wide> {
    Narrow(Narrow),
    Wide(Wide),
}

/// The row exchanges of some steps of a factorization.
///
/// They are stored as LAPACK has them: step `i` exchanged row `i` with row `p[i] - 1`. The methods
/// count steps and rows from 0 at the first of these steps, so that they suit the matrix that
/// starts there.
#[derive(Clone, Copy)]
#[doc(alias = "ipiv")]
pub struct Pivots<'a> {
    rows: Integers<&'a [i32], &'a [i64]>,
    first: usize,
}

/// [`Pivots`] that are being chosen.
pub struct PivotsMut<'a> {
    rows: Integers<&'a mut [i32], &'a mut [i64]>,
    first: usize,
}

macro_rules! from_slices {
    ($($slice:ty => $pivots:ident $width:ident),*) => {$(
        impl<'a> From<$slice> for $pivots<'a> {
            #[inline]
            fn from(rows: $slice) -> Self {
                Self { rows: Integers::$width(rows), first: 0 }
            }
        }
    )*};
}
from_slices!(&'a [i32] => Pivots Narrow, &'a mut [i32] => PivotsMut Narrow);
from_slices!(&'a [i64] => Pivots Wide, &'a mut [i64] => PivotsMut Wide);

impl PivotsMut<'_> {
    /// How many steps of the whole factorization come before these.
    #[inline(always)]
    pub fn first(&self) -> usize {
        self.first
    }

    /// Records that a step exchanged its row with `row`.
    #[inline(always)]
    pub fn set(&mut self, step: usize, row: usize) {
        match &mut self.rows {
            Integers::Narrow(rows) => rows[step] = (self.first + row + 1) as i32,
            Integers::Wide(rows) => rows[step] = (self.first + row + 1) as i64,
        }
    }

    /// Stores any number, for the factorizations that have other conventions.
    #[inline]
    pub fn store(&mut self, step: usize, value: i64) {
        match &mut self.rows {
            Integers::Narrow(rows) => rows[step] = value as i32,
            Integers::Wide(rows) => rows[step] = value,
        }
    }

    /// Reborrows them for reading.
    #[inline]
    pub fn rb(&self) -> Pivots<'_> {
        let rows = match &self.rows {
            Integers::Narrow(rows) => Integers::Narrow(&**rows),
            Integers::Wide(rows) => Integers::Wide(&**rows),
        };
        Pivots { rows, first: self.first }
    }

    /// Reborrows them, so that they can be used again once the result is gone.
    #[inline]
    pub fn rb_mut(&mut self) -> PivotsMut<'_> {
        let [_, all] = self.split_at(0);
        all
    }

    /// The steps before `at`, and the rest.
    #[inline]
    pub fn split_at(&mut self, at: usize) -> [PivotsMut<'_>; 2] {
        let [before, after] = match &mut self.rows {
            Integers::Narrow(rows) => <[_; 2]>::from(rows.split_at_mut(at)).map(Integers::Narrow),
            Integers::Wide(rows) => <[_; 2]>::from(rows.split_at_mut(at)).map(Integers::Wide),
        };
        [
            PivotsMut { rows: before, first: self.first },
            PivotsMut { rows: after, first: self.first + at },
        ]
    }
}

impl Pivots<'_> {
    /// How many steps there are.
    #[inline]
    pub fn steps(self) -> usize {
        match self.rows {
            Integers::Narrow(rows) => rows.len(),
            Integers::Wide(rows) => rows.len(),
        }
    }

    /// A step's number, as it is stored.
    #[inline]
    pub fn stored(self, step: usize) -> i64 {
        match self.rows {
            Integers::Narrow(rows) => rows[step].into(),
            Integers::Wide(rows) => rows[step],
        }
    }

    /// The steps from `at` on.
    #[inline]
    #[must_use]
    pub fn skip(self, at: usize) -> Self {
        let rows = match self.rows {
            Integers::Narrow(rows) => Integers::Narrow(&rows[at..]),
            Integers::Wide(rows) => Integers::Wide(&rows[at..]),
        };
        Self { rows, first: self.first + at }
    }

    /// Makes the exchanges in the rows of `a`, or undoes them. It panics at a row that `a` lacks.
    #[doc(alias = "laswp")]
    pub fn exchange<T: Scalar>(self, run: &Run, a: MatMut<T>, undo: bool) {
        let (first, cycles) = (self.first, self.steps() * a.cols());
        a.divide_cols(run, 2 * EXCHANGE_COLS, cycles, |run, _, a| match self.rows {
            Integers::Narrow(rows) => Exchanges { rows, first, undo }.apply(run, a),
            Integers::Wide(rows) => Exchanges { rows, first, undo }.apply(run, a),
        });
    }
}
