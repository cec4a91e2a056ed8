//! The complex transform of one contiguous line, by decimation in time.
//!
//! The input is read as a matrix. Each column is a *leaf*: it is transformed, and written as a row
//! at its digit-reversed place. Stages then merge neighbouring transforms in place, depth first, so
//! that each works in the smallest cache that it can. Rows are padded to whole vectors, and the last
//! stage closes them up on its way to the output.

mod convolution;
mod recipe;
mod short;
mod stage;
#[cfg(test)]
mod tests;
mod threads;

use std::ops::Range;

use convolution::Convolution;
use num_complex::Complex;
use recipe::{Leaf, Recipe};
pub(crate) use short::Short;
use stage::{ButterflyTables, Stage};
use vitrum_base::Target;
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_service::{Isa, Result, process};

use crate::Direction;
use crate::kernels::{Leaves, Merges};
use crate::line::{Kernel, Needs};
use crate::table::{Table, no_memory};
use crate::units::Precision;

pub(crate) struct Transform<T> {
    short: Option<Short>,
    first: First<T>,
    stages: Vec<Stage<T>>,
    leaf_len: usize,
    lanes: usize,
    /// The offset in bytes of each column's row.
    places: Table<usize>,
    /// The size of all the rows; 0 if there is only one, which goes straight to the output.
    work_bytes: usize,
    /// The rows may lie in an output whose address has none of these bits.
    unfit_output: usize,
    /// Whether one thread does better to make a few parts at a time than all the rows first.
    by_parts: bool,
    useful_threads: usize,
    /// The highest ISA of its kernels.
    pub isa: Isa,
}

enum First<T> {
    Identity,
    Butterflies { leaves: Leaves, _tables: ButterflyTables<T> },
    Convolutions(Box<Convolution<T>>),
}

// SAFETY: the pointers in the kernels' arguments are to tables that it owns and never changes.
unsafe impl<T: Precision> Send for Transform<T> {}
// SAFETY: likewise.
unsafe impl<T: Precision> Sync for Transform<T> {}

impl<T: Precision> Transform<T> {
    pub fn new(len: usize, direction: Direction, target: &Target) -> Result<Self> {
        // The tables are at least this large, and a length that passes overflows no size below.
        let mut probe = Vec::<Complex<T>>::new();
        if len > usize::MAX >> 8 || probe.try_reserve_exact(len).is_err() {
            return Err(no_memory());
        }
        drop(std::hint::black_box(probe));
        // The search makes small allocations, which cannot fail gracefully.
        if !process::memory_is_ample() {
            return Err(no_memory());
        }
        Self::follow(&Recipe::new::<T>(len, target), direction, target)
    }

    fn follow(recipe: &Recipe, direction: Direction, target: &Target) -> Result<Self> {
        let &Recipe { len, unit, leaf_len, .. } = recipe;
        let (columns, lanes, element) = (len / leaf_len, unit.lanes, size_of::<Complex<T>>());
        let row_bytes = leaf_len.next_multiple_of(lanes) * element;
        let place = |mut column: usize| {
            let rows = recipe.merges.iter().rev().fold(0, |rows, kernels| {
                let digit = column % kernels.radix;
                column /= kernels.radix;
                rows * kernels.radix + digit
            });
            rows * row_bytes
        };
        let places = Table::new(columns, (0..columns).map(place))?;
        let work_bytes =
            if columns == 1 { 0 } else { (columns * row_bytes).next_multiple_of(LINE_BYTES) };
        let convolutions = |it| First::Convolutions(Box::new(it));
        let first = match &recipe.leaf {
            Leaf::Identity => First::Identity,
            Leaf::Butterfly(kernels) => {
                let tables = ButterflyTables::new(leaf_len, direction)?;
                let leaves = Leaves {
                    entry: kernels.leaves.expect("the recipe chose it as a leaf"),
                    constants: tables.constants(),
                    stride: columns * element,
                    first: 0,
                    end: columns,
                    step: lanes,
                    last: columns - lanes,
                    places: places.address(),
                };
                First::Butterflies { leaves, _tables: tables }
            }
            Leaf::Rader(inner) => convolutions(Convolution::rader(inner, direction, target)?),
            Leaf::Bluestein(inner) => {
                convolutions(Convolution::bluestein(leaf_len, inner, direction, target)?)
            }
        };
        let isa = match &first {
            First::Convolutions(it) if columns == 1 || it.unit.isa.includes(unit.isa) => {
                it.unit.isa
            }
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
        let by_parts = work_bytes <= target.l2_bytes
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
            lanes,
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
        match &self.first {
            First::Convolutions(convolution) => self.work_bytes + convolution.scratch_bytes(),
            _ => self.work_bytes,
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
        for first in parts.step_by(self.lanes) {
            // SAFETY: passed on.
            unsafe {
                (leaves.entry)(&Leaves { first, step: top.constants.radix, ..*leaves }, from, work);
                for part in (first..first + self.lanes).map(|part| work.add(part * top.strides[0]))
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
        let (columns, lanes, mut threads) = (self.places.len(), self.lanes, 1);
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
