//! Cuts sizes into blocks, and blocks into register tiles.

use std::ops::Range;

use vitrum_base::{Matrix, Real, Target, Trace};
use vitrum_jit::{Args, Descriptor, Form};

use super::Product;
use crate::kernels;

/// The size of a whole register tile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub rows: usize,
    pub cols: usize,
}

impl Tile {
    /// The outer form's tile for an `m` by `n` output.
    #[inline(always)]
    pub fn outer<T>(target: &Target, m: usize, n: usize) -> Self {
        let needed = target.vectors::<T>(m);
        // Tiles of 4 vectors by 6 load least for each multiply-add with 32 registers, and 2 by 6
        // with 16. Where those would leave a poor tile over, 3 vectors do better.
        let mut vectors = match needed {
            3 | 5 | 9 | 11 | 15 if target.max_cols(3) == 4 => 3,
            _ if !target.has_32_registers() => needed.min(2),
            5 | 6 | 9 => 3,
            _ => needed.min(4),
        };
        // A few more columns than that are better done at once, with fewer rows.
        if vectors == 4 && n > target.max_cols(4) && n <= target.max_cols(3) {
            vectors = 3;
        }
        // Fewer columns leave registers over for more rows.
        while vectors < needed.min(Descriptor::MAX_VECTORS) && n <= target.max_cols(vectors + 1) {
            vectors += 1;
        }
        let cols = target.max_cols(vectors);
        // Eight columns pack into whole vectors, and take fewer address registers than nine.
        let cols = if cols == 9 && n != 9 { 8 } else { cols };
        Self { rows: vectors * target.lanes::<T>(), cols }
    }

    /// The tile for an A that is packed, and so comes from the L2 cache.
    pub fn packed<T>(target: &Target, p: &Product<T>) -> Self {
        // Tiles of 3 vectors by 8 read a quarter less of it than 4 by 6. But eight columns of B that
        // fall in one set of the L1 cache would leave no space for A there.
        let collides = p.b.has_contiguous_columns() && p.b.columns_collide();
        let is_large = target.vectors::<T>(p.m) >= 10 && p.n > 24;
        match target.has_32_registers() && is_large && !collides {
            true => Self { rows: 3 * target.lanes::<T>(), cols: 8 },
            false => Self::outer::<T>(target, p.m, p.n),
        }
    }

    /// The dot form's tile for an output with `n` columns.
    pub fn dot(target: &Target, n: usize) -> Self {
        let rows = if n <= target.max_cols(8) { 8 } else { 4 };
        Self { rows, cols: target.max_cols(rows) }
    }

    /// Column ranges of at most a tile each. The last two share evenly, since a narrow tile has too
    /// few sums to hide the latency of a multiply-add.
    #[inline(always)]
    pub fn panels(self, n: usize) -> impl Iterator<Item = Range<usize>> + Clone {
        self.panels_within(n, 0..n)
    }

    /// The panels that start in `share`, which must itself start at a panel.
    #[inline(always)]
    pub fn panels_within(
        self,
        n: usize,
        share: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut start = share.start;
        std::iter::from_fn(move || {
            let width = match n - start {
                _ if start >= share.end => return None,
                left if left <= self.cols => left,
                left if left < 2 * self.cols => left.div_ceil(2),
                _ => self.cols,
            };
            start += width;
            Some(start - width..start)
        })
    }
}

/// The rows of a block, as whole tiles and then perhaps a shorter one, and where their A is.
pub(super) struct Band<T> {
    form: Form,
    whole: Tiles<T>,
    rest: Tiles<T>,
}

#[derive(Clone, Copy)]
struct Tiles<T> {
    first_row: usize,
    rows: usize,
    count: usize,
    a: *const T,
    a_stride: isize,
    packed: *mut T,
}

impl<T: Real> Band<T> {
    /// For `m` rows. `a_of` says where the A of the tile with some rows is.
    #[inline(always)]
    pub fn new(form: Form, tile: Tile, m: usize, a_of: impl Fn(Range<usize>) -> Matrix<T>) -> Self {
        // Blocks are far below 2^32 rows, and 32-bit division is several times faster.
        let whole = if m < tile.rows { 0 } else { (m as u32 / tile.rows as u32) as usize };
        let tiles = |first_row, rows, count| {
            let a = a_of(first_row..first_row + rows);
            let a_stride =
                if form == Form::Dot { a.row_stride_bytes() } else { a.col_stride_bytes() };
            Tiles { first_row, rows, count, a: a.start, a_stride, packed: std::ptr::null_mut() }
        };
        let left = m - whole * tile.rows;
        Self { form, whole: tiles(0, tile.rows, whole), rest: tiles(m - left, left, left.min(1)) }
    }

    /// Makes kernels that pack A put it where `packed` expects it.
    pub fn packing_for(mut self, packed: &Self) -> Self {
        (self.whole.packed, self.rest.packed) =
            (packed.whole.a.cast_mut(), packed.rest.a.cast_mut());
        self
    }

    /// Runs the kernels for the `cols` columns of C that start at `c`.
    ///
    /// # Safety
    /// The band's A, and those columns of B in `args`, must be valid in the layouts of the form.
    #[inline(always)]
    pub unsafe fn run(
        &self,
        target: &Target,
        args: &mut Args<T>,
        c: Matrix<T>,
        cols: usize,
    ) -> Trace {
        let mut trace = Trace::default();
        for tiles in [&self.whole, &self.rest] {
            if tiles.count > 0 {
                (args.a, args.a_stride, args.packed) = (tiles.a, tiles.a_stride, tiles.packed);
                (args.c, args.rows, args.tiles) =
                    (c.at(tiles.first_row, 0), tiles.rows, tiles.count);
                // SAFETY: passed on; a shorter tile fits wherever a whole one does.
                trace |= unsafe { kernels::run(target, self.form, cols, args) };
            }
        }
        trace
    }

    /// Multiplies a whole block, whose B lies in place.
    ///
    /// # Safety
    /// As [`Self::run`], for all the columns of `p`.
    #[inline(always)]
    pub unsafe fn run_across(
        &self,
        target: &Target,
        tile: Tile,
        p: &Product<T>,
        b_stride: isize,
    ) -> Trace {
        let (mut args, mut trace) = (p.args(b_stride), Trace::default());
        for cols in tile.panels(p.n) {
            args.b = p.b.at(0, cols.start);
            let c = p.c.from(0, cols.start);
            // SAFETY: passed on.
            trace |= unsafe { self.run(target, &mut args, c, cols.end - cols.start) };
        }
        trace
    }
}
