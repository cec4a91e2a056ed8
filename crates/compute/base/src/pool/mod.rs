//! A small fork-join pool.
//!
//! The caller works too, and never waits for a worker that has not begun: it takes that worker's
//! task back. So a slow wake-up, an overloaded machine or a missing thread costs only parallelism.
//! One call at a time has the pool, and the others run on their own threads alone.

mod float_state;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock};

use vitrum_service::process;
use worker::Worker;

/// The most items that [`Run::share`](crate::Run::share) takes.
pub const MAX_SHARES: usize = 16;

/// One call's tasks. Thread `i` starts with task `i`, so that a repeated call finds its data in
/// the same core's cache; the rest go to whoever is free.
struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: usize,
    next: AtomicUsize,
    float_control: u64,
    float_flags: AtomicU64,
    panicked: AtomicBool,
}

impl Job<'_> {
    fn work_from(&self, first: usize) {
        let tasks = || {
            let mut index = first;
            while index < self.count {
                (self.task)(index);
                index = self.next.fetch_add(1, Relaxed);
            }
        };
        // Unwinding at once would free the job under the other threads.
        if catch_unwind(AssertUnwindSafe(tasks)).is_err() {
            self.panicked.store(true, Relaxed);
        }
    }
}

struct Pool {
    pid: u32,
    team: Mutex<Team>,
}

#[derive(Default)]
struct Team {
    workers: Vec<Worker>,
    /// The most threads that a call has asked for, and how many could then run at once.
    most_asked: usize,
    cpus: usize,
}

impl Team {
    /// More threads than processors would only take turns, and each call would wait for the last of them.
    fn limit(&mut self, threads: usize) -> usize {
        if threads > self.most_asked && process::memory_is_ample() {
            (self.most_asked, self.cpus) =
                (threads, process::uncancellable(process::available_cpus));
        }
        threads.min(self.cpus).max(1)
    }
}

impl Pool {
    /// A forked child has none of its parent's threads, so it starts a pool of its own.
    fn of_this_process() -> &'static Self {
        static CURRENT: AtomicPtr<Pool> = AtomicPtr::new(std::ptr::null_mut());
        loop {
            let (current, pid) = (CURRENT.load(Acquire), process::id());
            // SAFETY: the pointer is null or comes from `Box::leak`.
            if let Some(pool) = unsafe { current.as_ref() }.filter(|pool| pool.pid == pid) {
                return pool;
            }
            let new = Box::new(Self { pid, team: Mutex::default() });
            let _ = CURRENT.compare_exchange(current, Box::leak(new), AcqRel, Acquire);
        }
    }

    /// The workers, unless another call has them. This never waits.
    fn take(&self) -> Option<MutexGuard<'_, Team>> {
        self.team.try_lock().ok()
    }
}

/// Starts workers until there are `wanted` that have not retired, or the system refuses.
#[cold]
fn hire(workers: &mut Vec<Worker>, wanted: usize) {
    let start_all = || {
        for index in 0..wanted {
            match workers.get_mut(index) {
                Some(worker) if !worker.has_retired() => {}
                Some(worker) => *worker = Worker::start(index + 1)?,
                None => workers.push(Worker::start(index + 1)?),
            }
        }
        Some(())
    };
    // The caller may be bound to one core, and its workers would all inherit that.
    if process::memory_is_ample() {
        process::uncancellable(|| process::on_all_cpus(start_all));
    }
}

/// A function that does what [`run`] does.
pub type Scheduler = fn(usize, usize, &(dyn Fn(usize) + Sync)) -> usize;

/// Takes the pool's place once it is set, so that a benchmark can model more cores than it has.
pub static SCHEDULER: OnceLock<Scheduler> = OnceLock::new();

/// Runs `task(0..count)` on up to `threads` threads, and returns how many took part.
pub fn run(threads: usize, count: usize, task: &(dyn Fn(usize) + Sync)) -> usize {
    let threads = threads.min(count);
    if let Some(scheduler) = SCHEDULER.get().filter(|_| threads > 1) {
        return scheduler(threads, count, task);
    }
    let pool = (threads > 1).then(Pool::of_this_process);
    let Some(mut held) = pool.and_then(Pool::take) else {
        (0..count).for_each(task);
        return 1;
    };
    let (threads, workers) = (held.limit(threads), &mut held.workers);
    if workers.get(..threads - 1).is_none_or(|team| team.iter().any(Worker::has_retired)) {
        hire(workers, threads - 1);
    }
    let helpers = workers.len().min(threads - 1);
    let job = Job {
        task,
        count,
        next: AtomicUsize::new(helpers + 1),
        float_control: float_state::control(),
        float_flags: AtomicU64::new(0),
        panicked: AtomicBool::new(false),
    };
    let team = || workers[..helpers].iter();
    // SAFETY: each offer is withdrawn or waited for below, and nothing in between unwinds.
    team().for_each(|worker| unsafe { worker.offer(&job) });
    job.work_from(0);
    let mut took_part = 1 + helpers;
    for (index, worker) in team().enumerate() {
        if worker.withdraw(&job) {
            job.work_from(index + 1);
            took_part -= 1;
        }
    }
    team().for_each(Worker::wait);
    drop(held);

    float_state::raise(job.float_flags.into_inner());
    assert!(!job.panicked.into_inner(), "a task panicked");
    took_part
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_task_runs_once_under_competing_callers() {
        let caller = || {
            for count in (0..40).cycle().take(400) {
                let runs: Vec<_> = (0..count).map(|_| AtomicUsize::new(0)).collect();
                let threads = run(4, count, &|index| _ = runs[index].fetch_add(1, Relaxed));
                assert!((1..=4).contains(&threads));
                assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1));
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(caller)));
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
        assert!(catch_unwind(|| run(2, 2, &|index| assert_eq!(index, 0))).is_err());
        let runs = AtomicUsize::new(0);
        run(2, 8, &|_| _ = runs.fetch_add(1, Relaxed));
        assert_eq!(runs.into_inner(), 8);
    }
}
