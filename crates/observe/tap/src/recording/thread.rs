//! Each thread's state, through thread exit and `fork`.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use arrayvec::ArrayVec;
use vitrum_channel::Hub;
use vitrum_service::log::{self, tap::Receipt};
use vitrum_service::process::{self, Lazy};

use super::evidence::Evidence;
use super::expense::Expense;
use super::frames::{Frame, MOST_FRAMES, Modules};
use super::lane::Lane;
use super::plans::RecentPlans;
use super::sampling::Overhead;
use crate::binding::{Attach, Binding};
use crate::discreet::{contained, keep, unnoticed};
use crate::python::Owners;
use crate::run::{self, RUN};
use crate::thunk::thread_word;

pub struct Thread {
    pub receipt: Receipt,
    /// The routine whose receipt was last awaited.
    pub asker: Cell<Option<&'static Binding>>,
    /// With no such routine, the most threads for the transform that is awaited.
    pub shadow_threads: Cell<u32>,
    /// A signal handler that interrupts the tap finds it borrowed.
    pub state: RefCell<State>,
    /// Differs between a process and its children, even if they were made without `fork`'s handlers.
    incarnation: u32,
    mark: &'static AtomicU32,
}

#[derive(Default)]
pub struct State {
    pub frames: ArrayVec<Frame, MOST_FRAMES>,
    pub tickets: u64,
    pub lane: Option<Lane>,
    pub overhead: Overhead,
    pub modules: Modules,
    pub plans: RecentPlans,
    pub owners: Owners,
    pub evidence: Evidence,
    pub expense: Expense,
}

/// Holds the process's incarnation, and is zero in a new child.
static MARK: Lazy<&AtomicU32> = Lazy::new(|| {
    static FALLBACK: AtomicU32 = AtomicU32::new(0);
    extern "C" fn wipe() {
        MARK.store(0, Relaxed);
    }
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new page of zeros, which is never unmapped. No fork comes before this is finished.
    unsafe {
        libc::pthread_atfork(None, None, Some(wipe));
        match libc::mmap(std::ptr::null_mut(), 1, access, flags, -1, 0) {
            libc::MAP_FAILED => &FALLBACK,
            page => {
                libc::madvise(page, 1, libc::MADV_WIPEONFORK);
                &*page.cast()
            }
        }
    }
});

/// The lanes of threads that have ended, with their incarnations. Locked only within `exclusive`.
static SPARE: Mutex<Vec<(u32, Lane)>> = Mutex::new(Vec::new());

/// Rust's destructors would leave the state unusable for calls from later ones, and from `atexit`.
static AT_THREAD_EXIT: Lazy<Option<libc::pthread_key_t>> = Lazy::new(|| {
    extern "C" fn retire(_: *mut c_void) {
        unnoticed(|| {
            Thread::known()?.state.try_borrow_mut().ok()?;
            // SAFETY: the word came from a box, and its thread is outside every call.
            let thread = unsafe { Box::from_raw(thread_word().replace(0) as *mut Thread) };
            let mut lane = thread.state.into_inner().lane?;
            lane.writer.seal([]);
            process::exclusive(|| {
                SPARE.lock().ok().map(|mut it| it.push((thread.incarnation, lane)))
            })
        });
    }
    let mut key = 0;
    // SAFETY: this fills in a local, and the library is never unloaded.
    (unsafe { libc::pthread_key_create(&mut key, Some(retire)) } == 0).then_some(key)
});

fn warn_once(message: std::fmt::Arguments) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if !WARNED.swap(true, Relaxed) {
        log::warn(message);
    }
}

impl Thread {
    /// This thread's state, unless it has none in this process. It lasts as long as the thread.
    #[inline(always)]
    pub fn known() -> Option<&'static Self> {
        // SAFETY: the word is null or came from a box, which only this thread's exit frees.
        unsafe { (*thread_word() as *const Self).as_ref() }.filter(|thread| thread.is_ours())
    }

    /// False in a child, where the lane is not mapped.
    #[inline(always)]
    pub fn is_ours(&self) -> bool {
        self.mark.load(Relaxed) == self.incarnation
    }

    #[cold]
    pub fn start() -> Option<&'static Self> {
        static INCARNATIONS: AtomicU32 = AtomicU32::new(1);
        if MARK.load(Relaxed) == 0 {
            _ = MARK.compare_exchange(0, INCARNATIONS.fetch_add(1, Relaxed), Relaxed, Relaxed);
        }
        // A ticket must not be found on a stack that an earlier thread has left.
        let tickets = vitrum_service::linux::monotonic_ns().rotate_left(32);
        let thread = Box::new(Self {
            receipt: Receipt::default(),
            asker: Cell::new(None),
            shadow_threads: Cell::new(0),
            state: RefCell::new(State { tickets, ..State::default() }),
            incarnation: MARK.load(Relaxed),
            mark: *MARK,
        });
        // SAFETY: the word is this thread's. Any value but null makes the key's destructor run.
        unsafe {
            match thread_word().replace(Box::into_raw(thread).expose_provenance()) {
                0 => {}
                parents => _ = keep(parents),
            }
            AT_THREAD_EXIT.map(|key| libc::pthread_setspecific(key, std::ptr::dangling()));
        }
        if let Some(Err(error)) = &RUN.hub {
            let pid = process::id();
            warn_once(format_args!(
                "process {pid} cannot reach the command, so its calls are not logged: {error}"
            ));
        }
        Self::known()
    }

    /// Runs the tap's own work on the state. It does nothing in a child, or in a signal handler that
    /// has interrupted the tap.
    #[inline]
    pub fn with<R>(&self, work: impl FnOnce(&mut State) -> Option<R>) -> Option<R> {
        contained(|| work(&mut *self.is_ours().then(|| self.state.try_borrow_mut().ok())??))
    }

    #[inline(always)]
    pub fn await_receipt(&self, binding: &'static Binding) {
        self.receipt.code.set(Receipt::AWAITED);
        self.receipt.is_rerouted.set(binding.is_rerouted());
        self.asker.set(Some(binding));
    }

    #[inline]
    pub fn await_shadow(&self, threads: u32) {
        self.receipt.code.set(Receipt::AWAITED);
        self.receipt.is_rerouted.set(true);
        self.asker.set(None);
        self.shadow_threads.set(threads);
    }

    #[inline]
    pub fn introduce(&self, binding: &Binding) {
        binding.attach.inspect(|&attach| self.introduce_to(attach, &binding.attached_in));
    }

    /// Shows vitrum the way to the tap, once in each process.
    #[inline]
    pub fn introduce_to(&self, attach: Attach, attached_in: &AtomicU32) {
        if attached_in.load(Relaxed) != self.incarnation {
            unnoticed(|| Some(&super::from_vitrum::VITRUM_INTERNAL_TAP_2).map(|it| attach(it)));
            attached_in.store(self.incarnation, Relaxed);
        }
    }
}

impl State {
    /// Opens the way to the command, if that still takes records. A failure may pass, so each record
    /// tries again.
    #[inline]
    pub fn open_lane(&mut self, thread: &Thread) -> Option<()> {
        let hub = run::hub()?;
        if self.lane.is_none() {
            self.lane = unnoticed(|| {
                let mut lane = spare_lane(thread.incarnation).or_else(|| new_lane(hub))?;
                lane.begin_thread();
                Some(lane)
            });
        }
        self.lane.as_ref().map(drop)
    }
}

#[cold]
fn new_lane(hub: &'static Hub) -> Option<Lane> {
    let warn = |error| {
        hub.count_lost();
        warn_once(format_args!(
            "cannot share memory with the command, so records are being lost: {error}"
        ));
    };
    // SAFETY: a lane is used and dropped only in the incarnation that made it.
    unsafe { Lane::new(hub) }.map_err(warn).ok()
}

#[cold]
fn spare_lane(wanted: u32) -> Option<Lane> {
    process::exclusive(|| {
        let mut spare = SPARE.lock().ok()?;
        // A parent's lanes are not mapped here, so they stay where they are.
        spare.pop_if(|(incarnation, _)| *incarnation == wanted).map(|(_, lane)| lane)
    })
}
