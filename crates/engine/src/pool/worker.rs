//! A worker thread and its mailbox.

use std::ptr::{self, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use vitrum_service::process;

use super::{Job, float_state};

/// Set only by the call that has the pool.
pub(super) type Link = OnceLock<&'static Worker>;

/// The mailbox of a worker that has taken its job.
const WORKING: *mut () = ptr::dangling_mut();
const STACK_BYTES: usize = 512 << 10;

/// Aligned so that no two mailboxes share a pair of cache lines.
#[repr(align(128))]
pub(super) struct Worker {
    /// Null, a job on offer, or [`WORKING`].
    mailbox: AtomicPtr<()>,
    thread: Thread,
    pub next: Link,
}

/// Waits for `done`: at full attention for about what a wake-up costs, then giving way to other
/// threads, then in `sleep`. So back-to-back calls find the workers awake, and idle ones cost
/// nothing.
fn wait_until(done: impl Fn() -> bool, sleep: impl Fn()) {
    const SPIN: Duration = Duration::from_micros(30);
    const YIELD: Duration = Duration::from_micros(500);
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

impl Worker {
    /// Starts the worker whose first task is always `first_task`, and stores it in `link`.
    #[cold]
    pub fn start(first_task: usize, link: &'static Link) -> Option<&'static Self> {
        if !process::memory_is_ample() {
            return None;
        }
        process::exclusive(|| {
            let builder = thread::Builder::new().name(format!("vitrum-{first_task}"));
            let serve = move || link.wait().serve(first_task);
            let handle = with_signals_blocked(|| builder.stack_size(STACK_BYTES).spawn(serve));
            let thread = handle.ok()?.thread().clone();
            let worker = Self { mailbox: AtomicPtr::new(null_mut()), thread, next: Link::new() };
            Some(*link.get_or_init(|| Box::leak(Box::new(worker))))
        })
    }

    fn serve(&self, first_task: usize) {
        loop {
            wait_until(|| !self.mailbox.load(Relaxed).is_null(), thread::park);
            let take = |offer: *mut ()| (!offer.is_null()).then_some(WORKING);
            let Ok(offer) = self.mailbox.fetch_update(Acquire, Relaxed, take) else { continue };
            // SAFETY: an offer that was taken stays alive until the mailbox is cleared.
            let job = unsafe { &*offer.cast::<Job>() };
            float_state::adopt(job.float_control);
            job.work_from(first_task);
            job.float_flags.fetch_or(float_state::flags(), Relaxed);
            self.mailbox.store(null_mut(), Release);
        }
    }

    /// # Safety
    /// `job` must live until [`Self::withdraw`] succeeds or [`Self::wait`] returns.
    pub unsafe fn offer(&self, job: &Job) {
        self.mailbox.store(address(job), Release);
        self.thread.unpark();
    }

    /// Takes the offer back, unless the worker has begun.
    pub fn withdraw(&self, job: &Job) -> bool {
        self.mailbox.compare_exchange(address(job), null_mut(), Relaxed, Relaxed).is_ok()
    }

    pub fn wait(&self) {
        let nap = || thread::sleep(Duration::from_micros(50));
        wait_until(|| self.mailbox.load(Acquire).is_null(), nap);
    }
}

fn address(job: &Job) -> *mut () {
    ptr::from_ref(job).cast_mut().cast()
}

/// A new thread inherits the mask, and so never takes a signal that is meant for the program.
/// Faults and the profiling timer stay open, for the program's crash handler and profiler.
#[cfg(unix)]
fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    // SAFETY: both sets are valid locals, and the caller's mask is put back.
    unsafe {
        let [mut blocked, mut before]: [libc::sigset_t; 2] = std::mem::zeroed();
        libc::sigfillset(&mut blocked);
        for open in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGPROF] {
            libc::sigdelset(&mut blocked, open);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
        let result = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
        result
    }
}

#[cfg(not(unix))]
fn with_signals_blocked<R>(spawn: impl FnOnce() -> R) -> R {
    spawn()
}
