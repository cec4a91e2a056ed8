//! A worker thread and its mailbox.

use std::cell::Cell;
use std::ptr::{self, null_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use vitrum_service::process;

use super::{Job, float_state};
use crate::tuning::threads::{SPIN, YIELD};

/// The mailbox of a worker that has taken its job.
const WORKING: *mut () = ptr::without_provenance_mut(1);
const RETIRED: *mut () = ptr::without_provenance_mut(2);
/// A worker ends after this long with no job. Otherwise a process whose own threads have all ended
/// would live for ever.
const IDLE: Duration = Duration::from_secs(2);
const STACK_BYTES: usize = 512 << 10;

/// Null, a job on offer, [`WORKING`] or [`RETIRED`]. Aligned so that no two mailboxes share a
/// pair of cache lines.
#[repr(align(128))]
struct Mailbox(AtomicPtr<()>);

pub(super) struct Worker {
    mailbox: Arc<Mailbox>,
    thread: Thread,
    /// Whether it had retired when the latest job was offered.
    has_declined: Cell<bool>,
}

/// Waits for `done`: at full attention for about what a wake-up costs, then giving way to other
/// threads, then in `sleep`. So back-to-back calls find the workers awake, and idle ones cost
/// nothing.
fn wait_until(done: impl Fn() -> bool, sleep: impl Fn()) {
    let mut began = None;
    loop {
        for _ in 0..32 {
            if done() {
                return;
            }
            std::hint::spin_loop();
        }
        match began.get_or_insert_with(Instant::now).elapsed() {
            waited if waited < SPIN => {}
            waited if waited < YIELD => thread::yield_now(),
            _ => {
                sleep();
                // A wake-up that came too late for its job still says that more are coming.
                began = None;
            }
        }
    }
}

impl Mailbox {
    fn sleep(&self) {
        let began = Instant::now();
        thread::park_timeout(IDLE);
        if began.elapsed() >= IDLE {
            _ = self.0.compare_exchange(null_mut(), RETIRED, Relaxed, Relaxed);
        }
    }

    fn serve(&self, first_task: usize) {
        loop {
            wait_until(|| !self.0.load(Relaxed).is_null(), || self.sleep());
            let take = |offer: *mut ()| (!offer.is_null() && offer != RETIRED).then_some(WORKING);
            let job = match self.0.fetch_update(Acquire, Relaxed, take) {
                Err(RETIRED) => return,
                // SAFETY: an offer that was taken stays alive until the mailbox is cleared.
                Ok(offer) => unsafe { &*offer.cast::<Job>() },
                Err(_) => continue,
            };
            float_state::adopt(job.float_control);
            job.work_from(first_task);
            job.float_flags.fetch_or(float_state::flags(), Relaxed);
            self.0.store(null_mut(), Release);
        }
    }
}

impl Worker {
    /// Starts the worker whose first task is always `first_task`.
    pub fn start(first_task: usize) -> Option<Self> {
        if !process::memory_is_ample() {
            return None;
        }
        process::exclusive(|| {
            let builder = thread::Builder::new().name(format!("vitrum-{first_task}"));
            let mailbox = Arc::new(Mailbox(AtomicPtr::new(null_mut())));
            let own = Arc::clone(&mailbox);
            let serve = move || own.serve(first_task);
            let thread =
                process::with_signals_blocked(|| builder.stack_size(STACK_BYTES).spawn(serve));
            Some(Self {
                mailbox,
                thread: thread.ok()?.thread().clone(),
                has_declined: Cell::new(false),
            })
        })
    }

    pub fn has_retired(&self) -> bool {
        self.mailbox.0.load(Relaxed) == RETIRED
    }

    /// # Safety
    /// `job` must live until [`Self::withdraw`] succeeds or [`Self::wait`] returns.
    pub unsafe fn offer(&self, job: &Job) {
        let posted = self.mailbox.0.compare_exchange(null_mut(), address(job), Release, Relaxed);
        self.has_declined.set(posted.is_err());
        self.thread.unpark();
    }

    /// Takes the offer back, unless the worker has begun.
    pub fn withdraw(&self, job: &Job) -> bool {
        self.has_declined.get()
            || self.mailbox.0.compare_exchange(address(job), null_mut(), Relaxed, Relaxed).is_ok()
    }

    pub fn wait(&self) {
        wait_until(|| [null_mut(), RETIRED].contains(&self.mailbox.0.load(Acquire)), process::nap);
    }
}

fn address(job: &Job) -> *mut () {
    ptr::from_ref(job).cast_mut().cast()
}
