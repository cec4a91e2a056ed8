//! Shares a matrix's columns among threads. For its rows, transpose it.
//!
//! Each task gets its own [`Run`], the range of its columns, and those columns.

use std::ops::Range;
use std::sync::Mutex;

use super::MatMut;
use super::slice::within;
use crate::{Cuts, Run, Scalar};

impl<T: Scalar> MatMut<'_, T> {
    /// Gives a part to each thread that `cycles` of work is worth, as [`Run::divide`] does.
    #[inline(always)]
    pub fn divide_cols(
        self,
        run: &Run,
        unit: usize,
        cycles: usize,
        task: impl Fn(&Run, Range<usize>, MatMut<T>) + Sync,
    ) {
        // SAFETY: the ranges do not overlap.
        let part = |cols| unsafe { self.lend(cols) };
        run.divide(self.cols(), unit, cycles, |run, cols| task(run, cols.clone(), part(cols)));
    }

    /// Runs a task for each of `cuts`. They start in order, as one of `threads` becomes free. `lead`
    /// goes before them all and runs beside them, as a factorization's look-ahead does.
    pub fn share_cols(
        self,
        run: &Run,
        threads: usize,
        cuts: Cuts,
        lead: Option<&mut (dyn FnMut(&Run) + Send)>,
        task: impl Fn(&Run, Range<usize>, MatMut<T>) + Sync,
    ) {
        // Only one task takes the lock, so it never waits.
        let (first, lead) = (usize::from(lead.is_some()), Mutex::new(lead));
        run.tasks(threads, first + cuts.parts(), &|run, index| match index.checked_sub(first) {
            // SAFETY: each task runs once, and the cuts do not overlap.
            Some(part) => task(run, cuts.range(part), unsafe { self.lend(cuts.range(part)) }),
            None => lead.lock().iter_mut().flat_map(|it| it.take()).for_each(|lead| lead(run)),
        });
    }

    /// # Safety
    /// Nothing else may use these columns while the result lives.
    #[inline(always)]
    unsafe fn lend(&self, cols: Range<usize>) -> MatMut<'_, T> {
        // SAFETY: passed on.
        unsafe { self.raw().part(0..self.rows(), within(cols, self.cols())).as_mut() }
    }
}
