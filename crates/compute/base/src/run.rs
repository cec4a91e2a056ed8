//! One call in progress.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use vitrum_service::FpmathMode;
use vitrum_service::log::{Call, Value, tap};

use crate::execution::Trace;
use crate::simd::{Kernel, VectorTask};
use crate::{Cuts, Execution, Target, pool};

/// A call's target, and the account of what has run so far.
pub struct Run<'a> {
    pub target: &'a Target,
    trace: Cell<Trace>,
    threads: Cell<u16>,
    /// The math mode, for a call that heeds it.
    allowed: Cell<FpmathMode>,
}

impl<'a> Run<'a> {
    /// Starts a call.
    #[inline(always)]
    pub fn new(target: &'a Target) -> Self {
        Self { target, trace: Cell::default(), threads: Cell::new(1), allowed: Cell::default() }
    }

    /// How the call has run.
    #[inline]
    pub fn execution(&self) -> Execution {
        Execution { trace: self.trace.get(), isa: self.target.isa(), threads: self.threads.get() }
    }

    /// The record of the call.
    pub fn record<'b>(&self, routine: &'b str, args: &'b [(&'b str, Value<'b>)]) -> Call<'b> {
        let call = self.execution().record(routine, args);
        match self.allowed.get() {
            FpmathMode::Strict => call,
            mode => call.math(mode, self.execution().precision()),
        }
    }

    /// Tells the tap how the call has run.
    #[inline(always)]
    pub fn sign(&self, receipt: &tap::Receipt) {
        /// The target is the process's own, so the code need not name it.
        extern "C" fn describe(code: u64) -> tap::Execution {
            let run = Run::new(Target::current());
            run.note(Trace(code as u16), usize::from((code >> 16) as u16));
            run.allow(FpmathMode::all().find(|&it| it as u64 == code >> 32).unwrap_or_default());
            tap::Execution::of(run.record("", &[]))
        }
        let (trace, threads) = (u64::from(self.trace.get().0), u64::from(self.threads.get()));
        receipt.sign(trace | threads << 16 | (self.allowed.get() as u64) << 32, describe);
    }

    /// Counts in a product that ran by itself.
    #[inline(always)]
    pub fn include(&self, execution: Execution) {
        self.note(execution.trace, execution.threads());
    }

    /// Notes the math mode that the call heeded.
    pub fn allow(&self, mode: FpmathMode) {
        self.allowed.set(mode);
    }

    #[inline(always)]
    pub fn note(&self, trace: Trace, threads: usize) {
        self.mark(trace);
        self.threads.set(self.threads.get().max(threads as u16));
    }

    /// The same for work on this thread alone.
    #[inline(always)]
    pub fn mark(&self, trace: Trace) {
        self.trace.set(Trace(self.trace.get().0 | trace.0));
    }

    /// # Safety
    /// As the task's `run`.
    #[inline(always)]
    pub unsafe fn vectorized<Task: VectorTask>(&self, task: Task) -> Task::Output {
        self.mark(Trace::VECTOR);
        // SAFETY: passed on.
        unsafe { self.target.level().run(task) }
    }

    /// Runs safe code with the target's vector instructions.
    #[inline(always)]
    pub fn kernel<K: Kernel>(&self, kernel: K) -> K::Output {
        let level = self.target.level();
        if level.has_kernels() {
            self.mark(Trace::VECTOR);
        }
        level.run_kernel(kernel)
    }

    /// Gives each of at most [`pool::MAX_SHARES`] items to a task, on one of `threads` threads. Calls with
    /// the same count give an item to the same thread, if that is free.
    #[inline]
    pub fn share<Item: Send>(
        &self,
        threads: usize,
        items: impl Iterator<Item = Item>,
        task: impl Fn(&Run, Item) + Sync,
    ) {
        self.share_up_to::<{ pool::MAX_SHARES }, Item>(threads, items, task);
    }

    /// The same for at most `MAX` items, which wait on the stack.
    #[inline]
    pub fn share_up_to<const MAX: usize, Item: Send>(
        &self,
        threads: usize,
        items: impl Iterator<Item = Item>,
        task: impl Fn(&Run, Item) + Sync,
    ) {
        if threads <= 1 {
            return items.for_each(|item| task(self, item));
        }
        // Only one task takes each lock, so none waits.
        let mut slots = [const { Mutex::new(None) }; MAX];
        let count = items.enumerate().map(|(at, item)| slots[at] = Mutex::new(Some(item))).count();
        self.tasks(threads.min(count).max(1), count, &|run, index| {
            slots[index]
                .lock()
                .iter_mut()
                .flat_map(|it| it.take())
                .for_each(|item| task(run, item));
        });
    }

    /// Covers `0..count` with one range for each thread that `cycles` of work is worth. Ranges start
    /// at multiples of `unit`. The results of `work` must not depend on where they are cut.
    #[inline(always)]
    pub fn divide(
        &self,
        count: usize,
        unit: usize,
        cycles: usize,
        work: impl Fn(&Run, Range<usize>) + Sync,
    ) {
        self.divide_among(self.target.threads_for(cycles as u64), count, unit, work);
    }

    /// The same with at most `threads` ranges.
    #[inline(always)]
    pub fn divide_among(
        &self,
        threads: usize,
        count: usize,
        unit: usize,
        work: impl Fn(&Run, Range<usize>) + Sync,
    ) {
        match threads > 1 && count > unit {
            true => self.in_parallel(count, unit, threads, &work),
            false => work(self, 0..count),
        }
    }

    fn in_parallel(
        &self,
        count: usize,
        unit: usize,
        threads: usize,
        work: &(dyn Fn(&Run, Range<usize>) + Sync),
    ) {
        let cuts = Cuts::at_most(threads, count, unit);
        self.tasks(cuts.parts(), cuts.parts(), &|run, part| work(run, cuts.range(part)));
    }

    /// Runs each task once, on one of `threads` threads. They start in order, as threads become free.
    pub fn tasks(&self, threads: usize, count: usize, task: &(dyn Fn(&Run, usize) + Sync)) {
        if threads == 1 {
            return (0..count).for_each(|index| task(self, index));
        }
        let (target, trace, allowed) =
            (self.target.with_threads(1), AtomicU16::new(0), OnceLock::new());
        let took_part = pool::run(threads, count, &|index| {
            let run = Run::new(&target);
            task(&run, index);
            trace.fetch_or(run.trace.get().0, Relaxed);
            if run.allowed.get() != FpmathMode::Strict {
                _ = allowed.set(run.allowed.get());
            }
        });
        allowed.get().inspect(|&&mode| self.allow(mode));
        self.note(Trace(trace.into_inner()), took_part);
    }
}
