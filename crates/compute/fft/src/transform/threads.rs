//! One long line on several threads. They do the same butterflies as one would, so the bits agree.

use std::ops::Range;

use num_complex::Complex;
use vitrum_base::tuning::fft::BYTES_PER_THREAD;
use vitrum_base::{Target, pool};
use vitrum_service::get_num_threads;

use super::recipe::Recipe;
use super::{Transform, merge};
use crate::kernels::{Leaves, MATRIX_COLUMNS, MatrixLeaves, Merges};
use crate::units::Precision;

pub(super) fn useful(recipe: &Recipe, work_bytes: usize, target: &Target) -> usize {
    // A transform that fits the L1 cache has no parts to hand out.
    let has_parts = work_bytes > target.l1_bytes && !recipe.merges.is_empty();
    if has_parts { (work_bytes / BYTES_PER_THREAD).max(1) } else { 1 }
}

/// Cuts `0..count` into ranges of at least two, since a last vector may overlap the one before it.
///
/// # Safety
/// Different ranges may run at the same time.
unsafe fn share(threads: usize, count: usize, work: &dyn Fn(Range<usize>)) -> usize {
    let tasks = threads.min(count / 2).max(1);
    let work = |task| work(task * count / tasks..(task + 1) * count / tasks);
    // SAFETY: passed on.
    unsafe { run_unchecked(threads, tasks, &work) }
}

/// # Safety
/// Different tasks may run at the same time.
unsafe fn run_unchecked(threads: usize, tasks: usize, work: &dyn Fn(usize)) -> usize {
    struct Shared<'a>(&'a dyn Fn(usize));
    // SAFETY: the caller says so.
    unsafe impl Sync for Shared<'_> {}
    let shared = &Shared(work);
    pool::run(threads, tasks, &move |task| { shared }.0(task))
}

impl<T: Precision> Transform<T> {
    pub(super) fn threads(&self) -> usize {
        if self.useful_threads > 1 { self.useful_threads.min(get_num_threads()) } else { 1 }
    }

    /// # Safety
    /// As for [`Self::run_long`].
    pub(super) unsafe fn share_all(
        &self,
        threads: usize,
        leaves: &Leaves,
        from: *const u8,
        work: *mut u8,
        to: *mut u8,
    ) -> usize {
        let (lanes, radix) = (self.unit.lanes, self.top().merges.constants.radix);
        // SAFETY: tasks take different columns, and so different rows.
        unsafe {
            if leaves.step == lanes && radix.is_multiple_of(lanes * threads) {
                // Each thread's parts stay in its own cache until the last stage.
                let took_part = run_unchecked(threads, threads, &|task| {
                    let parts = task * radix / threads..(task + 1) * radix / threads;
                    self.make_parts(parts, leaves, from, work);
                });
                return took_part.max(self.share_top(threads, work, to));
            }
            let took_part = share(threads, leaves.end.div_ceil(leaves.step), &|vectors| {
                let (first, end) = (vectors.start * leaves.step, vectors.end * leaves.step);
                (leaves.entry)(&Leaves { first, end, ..*leaves }, from, work);
            });
            took_part.max(self.share_merges(threads, work, to))
        }
    }

    /// # Safety
    /// As for [`Self::run_long`].
    pub(super) unsafe fn share_matrix_leaves(
        &self,
        threads: usize,
        leaves: &MatrixLeaves,
        from: *const u8,
        work: *mut u8,
    ) -> usize {
        // SAFETY: tasks take different columns, and so different rows.
        unsafe {
            share(threads, leaves.end.div_ceil(MATRIX_COLUMNS), &|tiles| {
                let (first, end) = (tiles.start * MATRIX_COLUMNS, tiles.end * MATRIX_COLUMNS);
                let some = MatrixLeaves { first, end: end.min(leaves.end), ..*leaves };
                (self.unit.matrix_leaves)(&some, from, work);
            })
        }
    }

    /// # Safety
    /// As for [`merge`] with all the stages.
    pub(super) unsafe fn share_merges(&self, threads: usize, work: *mut u8, to: *mut u8) -> usize {
        let (top, below) = self.stages.split_last().expect("it has parts");
        let parts = if below.is_empty() { 0 } else { top.merges.constants.radix };
        // SAFETY: the parts are apart.
        unsafe {
            let took_part = run_unchecked(threads, parts, &|part| {
                let part = work.add(part * top.merges.strides[0]);
                merge(below, part, part);
            });
            took_part.max(self.share_top(threads, work, to))
        }
    }

    /// # Safety
    /// `work` is ready for the last stage.
    unsafe fn share_top(&self, threads: usize, work: *mut u8, to: *mut u8) -> usize {
        let top = self.top();
        let (all, vector) = (top.merges, self.unit.lanes * size_of::<Complex<T>>());
        let by_runs = all.runs > 1;
        let steps = if by_runs { all.steps } else { [vector, vector, top.twiddle_bytes] };
        // SAFETY: butterflies share no point, but for the last two of a run.
        unsafe {
            share(threads, if by_runs { all.runs } else { all.vectors }, &|range| {
                let [source, target, twiddles] = steps.map(|step| step * range.start);
                let mut some = Merges { twiddles: all.twiddles.add(twiddles), ..all };
                if by_runs {
                    some.runs = range.len();
                } else {
                    (some.vectors, some.last) = (range.len(), all.last - target);
                }
                (some.entry)(&some, work.add(source), to.add(target));
            })
        }
    }
}
