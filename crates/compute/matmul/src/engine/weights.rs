//! The packed weights: blocks of kc words, each cut into panels that a kernel reads straight through.

use std::ops::Range;

use vitrum_base::tuning::matmul::{STAGED_LINES, max_kc_words};
use vitrum_base::{Target, blocks, even_block};
use vitrum_blas::pack::Panel;
use vitrum_jit::Precision;

use super::Method;
use super::data::Placed;
use super::encode::{Lines, Side, words};
use super::sums::AddLines;

/// How one matrix of weights is packed. It does not depend on the source's rows, so products that
/// differ only in those can share their weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(super) precision: Precision,
    pub(super) n: usize,
    pub(super) k: usize,
    pub(super) lanes: usize,
    /// Columns in a panel. The last may have fewer, padded with zeros to whole vectors.
    pub width: usize,
    /// The words of depth in a block. It alone decides where sums are cut, and so the result's bits.
    pub(super) kc: usize,
}

impl Layout {
    pub(super) fn new(target: &Target, method: Method, k: usize, n: usize) -> Self {
        let (lanes, precision) = (method.lanes(target), method.precision);
        let all = n.div_ceil(lanes).max(1);
        let vectors = match method.registers(target) {
            ..32 => all.min(2),
            // Three vectors by eight rows need the fewest loads, but leave no lone vector over.
            _ if all <= 4 => all,
            _ if all <= 16 && all % 3 != 0 && all % 4 != 1 => 4,
            _ => 3,
        };
        let kc = even_block(words(precision, k), max_kc_words(target.l2_bytes), 4);
        Self { precision, n, k, lanes, width: vectors * lanes, kc }
    }

    /// Words in each column.
    pub(super) fn depth(&self) -> usize {
        words(self.precision, self.k)
    }

    pub(super) fn padded(&self, cols: usize) -> usize {
        cols.next_multiple_of(self.lanes)
    }

    /// Words in the whole, or `None` if they cannot be counted. Integers are followed by the sum of
    /// each column.
    pub fn words(&self) -> Option<usize> {
        self.padded(self.n).checked_mul(self.depth() + usize::from(self.precision.is_integer()))
    }

    /// Words of working memory that packing needs.
    pub(super) fn staging_words(&self) -> usize {
        STAGED_LINES * self.kc
    }

    /// Where the panel that starts at `col` is, in the block of `steps`.
    pub(super) fn offset(&self, steps: &Range<usize>, col: usize) -> usize {
        steps.start * self.padded(self.n) + col * steps.len()
    }

    pub(super) fn sums_offset(&self) -> usize {
        self.depth() * self.padded(self.n)
    }

    /// The elements that some words of depth hold.
    pub(super) fn elements(&self, steps: &Range<usize>) -> Range<usize> {
        let group = self.precision.group();
        steps.start * group..self.k.min(steps.end * group)
    }

    /// Packs the panels of `cols` for one block of depth, one after the other. With `sums`, each
    /// column is added to its total.
    ///
    /// # Safety
    /// `from` must be the weights, `to` and `sums` must hold those padded columns, and `staging` must
    /// hold [`Self::staging_words`].
    pub(super) unsafe fn pack_block(
        &self,
        target: &Target,
        from: Placed,
        [steps, cols]: [&Range<usize>; 2],
        to: *mut u32,
        sums: Option<*mut i32>,
        staging: *mut u32,
    ) {
        let (elements, depth, side) = (self.elements(steps), steps.len(), Side::Weights);
        let (from, precision) =
            (from.from(elements.start, cols.start).transposed(), self.precision);
        for part in blocks(cols.len(), self.width) {
            let Panel { first_row: first, rows: count, to } =
                Panel::packed(to, depth, part, self.lanes);
            let (from, length) = (from.from(first, 0), elements.len());
            // SAFETY: passed on.
            unsafe {
                Lines { from, count, length, side, precision }.encode(target, to, staging);
                for step in (0..depth).filter(|_| count < self.padded(count)) {
                    to.at(count, step).write_bytes(0, self.padded(count) - count);
                }
                if let Some(totals) = sums.map(|sums| sums.add(first)) {
                    let add = AddLines { words: to, count, depth, totals, side, precision };
                    target.level().run(add);
                }
            }
        }
    }

    /// Packs the whole.
    ///
    /// # Safety
    /// As [`Self::pack_block`], with `to` holding [`Self::words`].
    pub(super) unsafe fn pack(
        &self,
        target: &Target,
        from: Placed,
        to: *mut u32,
        staging: *mut u32,
    ) {
        // SAFETY: passed on.
        unsafe {
            let sums =
                self.precision.is_integer().then(|| to.add(self.sums_offset()).cast::<i32>());
            sums.inspect(|sums| sums.write_bytes(0, self.padded(self.n)));
            for steps in blocks(self.depth(), self.kc) {
                let place = to.add(self.offset(&steps, 0));
                self.pack_block(target, from, [&steps, &(0..self.n)], place, sums, staging);
            }
        }
    }
}
