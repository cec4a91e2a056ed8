//! The complex transform of one contiguous line, by decimation in time.
//!
//! The input is read as a matrix. Each column is a *leaf*: it is transformed, and written as a row
//! at its digit-reversed place. Stages then merge neighbouring transforms in place, depth first, so
//! that each works in the smallest cache that it can. Rows are padded to whole vectors, and the last
//! stage closes them up on its way to the output.
//!
//! A real line of odd length takes the same steps, on the first half of each row.

mod convolution;
mod first;
mod real_leaf;
mod recipe;
mod short;
mod stage;
#[cfg(test)]
mod tests;
mod threads;

use std::ops::Range;

use convolution::Convolution;
use first::First;
use num_complex::Complex;
use recipe::Recipe;
pub(crate) use short::Short;
use stage::Stage;
use vitrum_base::Target;
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_service::{Isa, Result, process};

use crate::Direction;
use crate::kernels::{HalfRows, Leaves, Merges, Unit};
use crate::line::{Kernel, Needs};
use crate::table::{Table, no_memory};
use crate::units::Precision;

pub(crate) struct Transform<T> {
    short: Option<Short>,
    first: First<T>,
    stages: Vec<Stage<T>>,
    leaf_len: usize,
    /// The bins that are kept of a row, with its padding.
    row_len: usize,
    unit: &'static Unit,
    /// The offset in bytes of each column's row.
    places: Table<usize>,
    /// The size of all the rows; 0 if there is only one and it is complex, which goes straight to the output.
    work_bytes: usize,
    /// The rows may lie in an output whose address has none of these bits.
    unfit_output: usize,
    /// Whether one thread does better to make a few parts at a time than all the rows first.
    by_parts: bool,
    useful_threads: usize,
    /// The highest ISA of its kernels.
    pub isa: Isa,
}

// SAFETY: the pointers in the kernels' arguments are to tables that it owns and never changes.
unsafe impl<T: Precision> Send for Transform<T> {}
// SAFETY: likewise.
unsafe impl<T: Precision> Sync for Transform<T> {}

impl<T: Precision> Transform<T> {
    pub fn new(len: usize, direction: Direction, target: &Target) -> Result<Self> {
        Self::check_memory(len)?;
        Self::follow(&Recipe::new::<T>(len, target), direction, target)
    }

    /// A forward transform that serves only for [`Self::make_half_rows`].
    pub fn of_odd_real(len: usize, target: &Target) -> Result<Self> {
        Self::check_memory(len)?;
        Self::follow(&Recipe::of_odd_real::<T>(len, target), Direction::Forward, target)
    }

    fn check_memory(len: usize) -> Result<()> {
        // The tables are at least this large, and a length that passes overflows no size below.
        let mut probe = Vec::<Complex<T>>::new();
        if len > usize::MAX >> 8 || probe.try_reserve_exact(len).is_err() {
            return Err(no_memory());
        }
        drop(std::hint::black_box(probe));
        // The search makes small allocations, which cannot fail gracefully.
        process::memory_is_ample().then_some(()).ok_or_else(no_memory)
    }

    fn follow(recipe: &Recipe, direction: Direction, target: &Target) -> Result<Self> {
        let &Recipe { len, unit, leaf_len, .. } = recipe;
        let (columns, lanes, element) = (len / leaf_len, unit.lanes, size_of::<Complex<T>>());
        let (row_len, is_real) = (recipe.row_len(), recipe.is_real);
        let row_bytes = row_len * element;
        let place = |mut column: usize| {
            let rows = recipe.merges.iter().rev().fold(0, |rows, kernels| {
                let digit = column % kernels.radix;
                column /= kernels.radix;
                rows * kernels.radix + digit
            });
            rows * row_bytes
        };
        let places = Table::new(columns, (0..columns).map(place))?;
        let work_bytes = if columns == 1 && !is_real {
            0
        } else {
            (columns * row_bytes).next_multiple_of(LINE_BYTES)
        };
        let first = First::new(recipe, &places, direction, target)?;
        let isa = match first.convolution() {
            Some((inner, _)) if columns == 1 || inner.isa.includes(unit.isa) => inner.isa,
            _ => unit.isa,
        };
        let unfit_output = match () {
            () if columns == 1 => 0,
            () if !leaf_len.is_multiple_of(lanes) => usize::MAX,
            // Vectors that straddle cache lines cost more than a third array, while that fits.
            () if 3 * work_bytes <= target.l2_bytes => lanes * element - 1,
            () => 0,
        };
        let stages = Stage::all(recipe, direction, target)?;
        // Narrower vectors would fetch each line of the input more than once.
        let by_parts = !is_real
            && work_bytes <= target.l2_bytes
            && lanes * element >= LINE_BYTES
            && stages.last().is_some_and(|top| {
                !top.is_flat && top.merges.constants.radix.is_multiple_of(lanes)
            });
        let useful_threads = threads::useful(recipe, work_bytes, target);
        let short = match (&first, &stages[..], recipe.in_registers()) {
            (_, [only], Some(entry)) => Some(Short::InRegisters(Merges { entry, ..only.merges })),
            (&First::Butterflies { leaves, .. }, [], _) => Some(Short::Leaf(leaves)),
            (&First::Butterflies { leaves, .. }, [only], _) => {
                Some(Short::TwoStages(leaves, only.merges))
            }
            _ => None,
        };
        Ok(Self {
            short,
            first,
            stages,
            leaf_len,
            row_len,
            unit,
            places,
            work_bytes,
            unfit_output,
            by_parts,
            useful_threads,
            isa,
        })
    }

    /// A multiple of [`LINE_BYTES`].
    pub fn scratch_bytes(&self) -> usize {
        self.work_bytes + self.first.convolution().map_or(0, |(_, bytes)| bytes)
    }

    /// What [`Self::make_half_rows`] leaves, and the unit whose vectors those are.
    pub fn half_rows(&self, scale: f64) -> (&'static Unit, HalfRows) {
        let (rows, vectors) = (self.places.len(), self.row_len / self.unit.lanes);
        (self.unit, HalfRows { rows, len: self.leaf_len, vectors, scale })
    }

    /// Leaves a real line's spectrum at the start of the scratch. Returns how many threads took part.
    ///
    /// # Safety
    /// It was planned for such a line. The scratch is apart from that, and is as for [`Self::run`].
    #[inline(always)]
    pub unsafe fn make_half_rows(&self, input: *const T, scratch: *mut u8) -> usize {
        // SAFETY: passed on.
        unsafe {
            match &self.first {
                First::RealMatrix { leaves, .. } if self.stages.is_empty() => {
                    (self.unit.matrix_leaves)(leaves, input.cast(), scratch);
                    1
                }
                _ => self.run_long(input.cast(), scratch, scratch, scratch),
            }
        }
    }

    /// # Safety
    /// As for [`Self::run`], which chose `work`.
    unsafe fn run_long(
        &self,
        from: *const u8,
        work: *mut u8,
        to: *mut u8,
        scratch: *mut u8,
    ) -> usize {
        let threads = self.threads();
        // SAFETY: passed on. A convolution's scratch comes after the rows.
        unsafe {
            let took_part = match &self.first {
                First::Identity => {
                    to.copy_from(from, size_of::<Complex<T>>());
                    1
                }
                First::Butterflies { leaves, .. } if threads > 1 => {
                    return self.share_all(threads, leaves, from, work, to);
                }
                First::Butterflies { leaves, .. } if self.by_parts => {
                    let top = self.top();
                    self.make_parts(0..top.merges.constants.radix, leaves, from, work);
                    (top.merges.entry)(&top.merges, work, to);
                    return 1;
                }
                First::Butterflies { leaves, .. } => {
                    (leaves.entry)(leaves, from, work);
                    1
                }
                First::Convolutions(convolution) => {
                    self.convolve(convolution, from.cast(), work, scratch.add(self.work_bytes))
                }
                First::RealMatrix { leaves, .. } if threads > 1 => {
                    self.share_matrix_leaves(threads, leaves, from, work)
                }
                First::RealMatrix { leaves, .. } => {
                    (self.unit.matrix_leaves)(leaves, from, work);
                    1
                }
                First::RealRader(it) => self.convolve_real(work, |column, columns, row| {
                    it.run(from.cast::<T>().add(column), columns, row, scratch.add(self.work_bytes))
                }),
                First::RealBluestein(it) => self.convolve_real(work, |column, columns, row| {
                    let input = from.cast::<T>().add(column);
                    it.run_real(input, columns, row, scratch.add(self.work_bytes))
                }),
            };
            if threads > 1 {
                return took_part.max(self.share_merges(threads, work, to));
            }
            merge(&self.stages, work, to);
            took_part
        }
    }

    fn top(&self) -> &Stage<T> {
        self.stages.last().expect("it has parts")
    }

    /// Makes some of the transforms that the last stage merges, from the input. A column's part is
    /// its index modulo the radix, so each lane makes the rows of one part.
    ///
    /// # Safety
    /// As for [`Self::run_long`]. The lanes divide the last radix and both ends of `parts`.
    unsafe fn make_parts(
        &self,
        parts: Range<usize>,
        leaves: &Leaves,
        from: *const u8,
        work: *mut u8,
    ) {
        let (top, below) = (&self.top().merges, &self.stages[..self.stages.len() - 1]);
        for first in parts.step_by(self.unit.lanes) {
            // SAFETY: passed on.
            unsafe {
                (leaves.entry)(&Leaves { first, step: top.constants.radix, ..*leaves }, from, work);
                for part in
                    (first..first + self.unit.lanes).map(|part| work.add(part * top.strides[0]))
                {
                    merge(below, part, part);
                }
            }
        }
    }

    /// Makes every row by `convolution`.
    ///
    /// # Safety
    /// As for [`Self::run_long`], but `scratch` is the convolution's.
    unsafe fn convolve(
        &self,
        convolution: &Convolution<T>,
        input: *const Complex<T>,
        work: *mut u8,
        scratch: *mut u8,
    ) -> usize {
        let (columns, lanes, mut threads) = (self.places.len(), self.unit.lanes, 1);
        let [tight, padded] = [self.leaf_len, self.leaf_len.next_multiple_of(lanes)];
        for (column, &place) in self.places.iter().enumerate() {
            // SAFETY: rows are padded, unless the only one is the output.
            unsafe {
                let row = work.add(place).cast();
                threads = threads.max(convolution.run(input.add(column), columns, row, scratch));
                if columns > 1 {
                    row.add(padded - lanes).copy_from(row.add(tight - lanes), lanes);
                }
            }
        }
        threads
    }

    /// Makes every half row by `leaf`, which is given a column, the count of them and a row.
    ///
    /// # Safety
    /// `work` has room for the rows, and `leaf` writes the first half of the one that it is given.
    unsafe fn convolve_real(
        &self,
        work: *mut u8,
        leaf: impl Fn(usize, usize, *mut Complex<T>) -> usize,
    ) -> usize {
        let (columns, len, mut threads) = (self.places.len(), self.leaf_len, 1);
        for (column, &place) in self.places.iter().enumerate() {
            // SAFETY: a leaf that is convolved is longer than its padded half.
            unsafe {
                let row = work.add(place).cast();
                threads = threads.max(leaf(column, columns, row));
                (len / 2 + 1..self.row_len)
                    .for_each(|k| row.add(k).write((*row.add(len - k)).conj()));
            }
        }
        threads
    }
}

impl<T: Precision> Kernel for Transform<T> {
    type Real = T;
    type In = Complex<T>;
    type Out = Complex<T>;

    fn needs(&self) -> Needs {
        Needs { isa: self.isa, scratch_bytes: self.scratch_bytes(), short: self.short }
    }

    #[inline(always)]
    unsafe fn run(
        &self,
        input: *const Self::In,
        output: *mut Self::Out,
        scratch: *mut u8,
    ) -> usize {
        let (from, to) = (input.cast::<u8>(), output.cast::<u8>());
        let fits = to.addr() & self.unfit_output == 0 && (from != to || self.work_bytes == 0);
        let work = if fits { to } else { scratch };
        // SAFETY: `follow` made the arguments for arrays of these sizes.
        unsafe {
            let Some(short) = &self.short else { return self.run_long(from, work, to, scratch) };
            short.run(from, work, to);
        }
        1
    }
}

/// Turns rows into the one transform that the last of `stages` makes.
///
/// # Safety
/// `work` has those rows. `to` is equal to it, or the output if the stages are all there are.
unsafe fn merge<T>(stages: &[Stage<T>], work: *mut u8, to: *mut u8) {
    let Some((top, below)) = stages.split_last() else { return };
    // SAFETY: each stage's arguments cover the block that it is given.
    unsafe {
        if top.is_flat {
            below.iter().for_each(|stage| (stage.merges.entry)(&stage.merges, work, work));
        } else {
            for part in 0..top.merges.constants.radix {
                let part = work.add(part * top.merges.strides[0]);
                merge(below, part, part);
            }
        }
        (top.merges.entry)(&top.merges, work, to);
    }
}
