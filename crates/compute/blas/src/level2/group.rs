//! The kernel of level 2: a few neighbouring columns, which share each load of the vectors.
//!
//! Registers hold rows from a multiple of their length on, in every column and in the padded vectors. So only A
//! needs masks, at the ends of its columns, and each load of a vector meets a whole earlier store.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use std::ops::Range;

use vitrum_base::lanes::{IMAGINARY, Lanes, Register};
use vitrum_base::simd::Vectors;
use vitrum_base::tuning::cache::LINE_BYTES;
pub(super) use vitrum_base::tuning::level1::FUSED_COLS as COLS;
use vitrum_base::tuning::level1::MAX_PLAIN_ELEMENTS;
use vitrum_base::{Real, Scalar, seldom};

use super::StoredRef;

/// The length of a padded vector: whole registers, and whole groups.
#[inline(always)]
pub(super) fn padded<T>(len: usize) -> usize {
    len.next_multiple_of(LINE_BYTES / size_of::<T>())
}

/// Whether the kernel can take the matrix, and is worth the copies.
#[inline(always)]
pub(super) fn suits<T: Scalar>(a: &StoredRef<T>) -> bool {
    let (rows, cols) = (a.view.rows, a.view.cols);
    let is_large = rows.saturating_mul(cols) > MAX_PLAIN_ELEMENTS / (T::PARTS * T::PARTS);
    is_large && a.view.matrix.has_contiguous_columns()
}

/// The kernel multiplies by the storage or by its adjoint. For the other two cases, this says that the vectors
/// are conjugated on their way in and out.
#[inline(always)]
pub(super) fn conjugates<T: Scalar>(a: &StoredRef<T>) -> bool {
    T::IS_COMPLEX && a.view.conj != a.transposed
}

/// Four masks of 16 bits, one for each column.
type Masks = u64;
const EACH: Masks = 0x0001_0001_0001_0001;
const LAST: isize = COLS as isize - 1;
const _: () = assert!(COLS == 4);

/// Moves a group of columns over some diagonals of a matrix whose columns are contiguous.
pub(super) struct Walk<'a, T: Scalar, S: Vectors> {
    lanes: Lanes<T, S>,
    a: StoredRef<'a, T>,
    diagonals: Range<isize>,
    /// The elements of the last register that are rows of the matrix.
    bottom: Masks,
    first: usize,
    /// Where row 0 of each column is, or would be.
    origins: [*const T; COLS],
    /// All ones for the columns that exist and are wanted.
    live: Masks,
}

/// What a pass does: `y += A factors` if it `ADDS`, and `sums += A^H x` if it has `DOTS`.
struct Pass<'a, T: Scalar, S: Vectors, const ADDS: bool, const DOTS: bool> {
    lanes: Lanes<T, S>,
    /// The real part of each, and the imaginary one with the signs that its products need.
    factors: [[Register<T, S>; 2]; COLS],
    sums: [[Register<T, S>; 2]; COLS],
    x: &'a [T],
    y: &'a mut [T],
}

impl<'a, T: Scalar, S: Vectors> Walk<'a, T, S> {
    /// At `place + LAST`: the first column's elements from `place` on, and the others' each from one further down.
    const STAIRS: [Masks; 16 + COLS] = {
        let (mut stairs, mut at) = ([0; 16 + COLS], 0);
        while at < stairs.len() * COLS {
            let (place, col) = (at / COLS, at % COLS);
            let skipped = (place + col).saturating_sub(LAST as usize) * T::PARTS;
            stairs[place] |= (0xffff << skipped & 0xffff) << (16 * col);
            at += 1;
        }
        stairs
    };

    /// Without `has_diagonal`, the matrix must be a triangle.
    #[inline(always)]
    pub fn new(simd: S, a: StoredRef<'a, T>, has_diagonal: bool) -> Self {
        assert!(
            a.view.matrix.has_contiguous_columns() && !a.view.is_empty(),
            "the matrix does not suit"
        );
        let diagonals = if has_diagonal { a.diagonals() } else { a.other_diagonals() };
        let bottom =
            EACH * Masks::from(Lanes::<T, S>::first((a.view.rows - 1) % Lanes::<T, S>::COUNT + 1));
        Self {
            lanes: Lanes::new(simd),
            a,
            diagonals,
            bottom,
            first: 0,
            origins: [std::ptr::null(); COLS],
            live: 0,
        }
    }

    #[inline(always)]
    pub fn go_to(&mut self, first: usize) {
        let (mut origin, [mut step, growth]) = (self.a.origin(first), self.a.steps(first));
        for col in 0..COLS {
            self.origins[col] = origin;
            (origin, step) = (origin.wrapping_offset(step), step + growth);
        }
        let missing = (first + COLS).saturating_sub(self.a.view.cols);
        (self.first, self.live) = (first, Masks::MAX.unbounded_shr(16 * missing as u32));
    }

    /// Leaves out the columns whose factor is zero. False if none is left.
    #[inline(always)]
    pub fn skip_zeros(&mut self, factors: [T; COLS]) -> bool {
        for col in 0..COLS {
            if factors[col].is_zero() {
                seldom();
                self.live &= !(0xffff << (16 * col));
            }
        }
        self.live != 0
    }

    /// An element of the group's own square.
    ///
    /// # Safety
    /// It must be stored.
    #[inline(always)]
    pub unsafe fn own(&self, row: usize, col: usize) -> T {
        // SAFETY: passed on.
        unsafe { self.origins[col].wrapping_add(self.first + row).read() }
    }

    /// Passes over the group's elements, and returns the dot products. With `BEYOND` it leaves out its own square.
    ///
    /// # Safety
    /// The vectors that are used must be [`padded`] for the matrix's rows.
    #[inline(always)]
    pub unsafe fn pass<const ADDS: bool, const DOTS: bool, const BEYOND: bool>(
        &self,
        factors: [T; COLS],
        x: &[T],
        y: &mut [T],
    ) -> [T; COLS] {
        let (lanes, count) = (self.lanes, Lanes::<T, S>::COUNT as isize);
        let (first, rows) = (self.first as isize, self.a.view.rows as isize);
        // The first column's rows. Those of the others are each one further down.
        let (start, end) = (first + self.diagonals.start, first + self.diagonals.end);
        let (mut top, mut bottom) = (start.max(0), (end + LAST).min(rows));
        // A register that begins in this range is whole in every column.
        let (whole_start, mut whole_last) = (start + LAST, end.min(rows) - count);
        let mut square = (-1, 0);
        if BEYOND {
            let own = Masks::from(Lanes::<T, S>::first(COLS.min(count as usize)))
                << (self.first % count as usize * T::PARTS);
            square = (first & -count, EACH * own);
            match self.a.is_upper() {
                true => (bottom, whole_last) = (first, first - count),
                false => top = first + COLS as isize,
            }
        }
        if self.live != Masks::MAX {
            whole_last = -1;
        }

        let zeros = [[Lanes::<T, S>::zero(); 2]; COLS];
        let mut pass = Pass::<T, S, ADDS, DOTS> { lanes, factors: zeros, sums: zeros, x, y };
        for col in 0..COLS {
            let im = factors[col].im();
            let signed = lanes.select(IMAGINARY, [lanes.splat(-im), lanes.splat(im)]);
            pass.factors[col] = [lanes.splat(factors[col].re()), signed];
        }
        let (mut row, mut a) = (top & -count, [Lanes::<T, S>::zero(); COLS]);
        // SAFETY: masks keep to the stored elements, wherever a register is not whole.
        unsafe {
            while row < bottom {
                if row >= whole_start {
                    while row <= whole_last {
                        for col in 0..COLS {
                            a[col] = Lanes::<T, S>::load(self.origins[col].wrapping_offset(row));
                            if DOTS {
                                pass.add_to_dot(col, a[col], row as usize, None);
                            }
                        }
                        if ADDS {
                            pass.add_to_y(row as usize, a, pass.factors);
                        }
                        row += count;
                    }
                    if row >= bottom {
                        break;
                    }
                }
                let mut masks = self.live;
                if row < whole_start {
                    masks &= Self::STAIRS[((start - row).min(count) + LAST) as usize];
                }
                if row + count > end {
                    masks &= !Self::STAIRS[(end - row + LAST) as usize];
                }
                if row + count > rows {
                    masks &= self.bottom;
                }
                if BEYOND && row == square.0 {
                    masks &= !square.1;
                }
                let mut factors = pass.factors;
                for col in 0..COLS {
                    let mask = u32::from((masks >> (16 * col)) as u16);
                    a[col] = lanes.load_where(mask, self.origins[col].wrapping_offset(row));
                    // The other factor is cleared too, as a zero could meet an infinity.
                    factors[col] =
                        [lanes.keep(mask, factors[col][0]), lanes.keep(mask, factors[col][1])];
                    if DOTS {
                        pass.add_to_dot(col, a[col], row as usize, Some(mask));
                    }
                }
                if ADDS {
                    pass.add_to_y(row as usize, a, factors);
                }
                row += count;
            }
        }
        let mut dots = [T::zero(); COLS];
        for col in 0..COLS {
            dots[col] = lanes.total(pass.sums[col]).conj_if(true);
        }
        dots
    }
}

/// Each method needs a whole register of the vectors from `row` on.
impl<T: Scalar, S: Vectors, const ADDS: bool, const DOTS: bool> Pass<'_, T, S, ADDS, DOTS> {
    /// It sums `x^H A`, whose conjugate is wanted, since the columns then share the work on `x`.
    #[inline(always)]
    unsafe fn add_to_dot(&mut self, col: usize, a: Register<T, S>, row: usize, mask: Option<u32>) {
        // SAFETY: the type's rule.
        let (lanes, x) = (self.lanes, unsafe { Lanes::<T, S>::load(self.x.as_ptr().add(row)) });
        let parts = [x, lanes.times_i(x)];
        for part in 0..T::PARTS {
            let x = match mask {
                Some(mask) => lanes.keep(mask, parts[part]),
                None => parts[part],
            };
            self.sums[col][part] = lanes.simd.multiply_add::<T::Real>(x, a, self.sums[col][part]);
        }
    }

    #[inline(always)]
    unsafe fn add_to_y(
        &mut self,
        row: usize,
        a: [Register<T, S>; COLS],
        factors: [[Register<T, S>; 2]; COLS],
    ) {
        let (lanes, simd) = (self.lanes, self.lanes.simd);
        // SAFETY: the type's rule.
        unsafe {
            let place = self.y.as_mut_ptr().add(row);
            // `y` comes last, since the group before may only just have stored it.
            let mut sum = T::Real::vector_mul(simd, a[0], factors[0][0]);
            for col in 1..COLS {
                sum = simd.multiply_add::<T::Real>(a[col], factors[col][0], sum);
            }
            if T::IS_COMPLEX {
                let mut other = T::Real::vector_mul(simd, a[0], factors[0][1]);
                for col in 1..COLS {
                    other = simd.multiply_add::<T::Real>(a[col], factors[col][1], other);
                }
                sum = lanes.add(sum, T::Real::swap_pairs(simd, other));
            }
            Lanes::<T, S>::store(place, lanes.add(Lanes::<T, S>::load(place), sum));
        }
    }
}
