//! Cold work that must not harm the host process: by deadlock after `fork`, or by abort.
//!
//! A child that is forked while another thread holds a lock inherits the lock but not its owner.
//! So all cold work (probing, reading settings, generating code) runs under one lock, which
//! `fork` waits for. Warm paths never take it.

mod affinity;
mod cancellation;
mod signals;

use std::cell::Cell;
use std::ops::Deref;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

#[doc(hidden)]
pub use affinity::{available_cpus, on_all_cpus};
#[doc(hidden)]
pub use cancellation::{deferring_cancellation, is_cancellation_deferred, nap, uncancellable};
#[doc(hidden)]
pub use signals::with_signals_blocked;
pub(crate) use signals::without_signals;

#[cfg(target_os = "linux")]
use crate::linux::thread_id as new_thread_id;
use crate::{Error, Result, Status};

static LOCKED: AtomicBool = AtomicBool::new(false);
static PID: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static LOCK_DEPTH: Cell<u32> = const { Cell::new(0) };
    /// The thread's id, and the process in which it was read.
    static TID: Cell<(u32, u32)> = const { Cell::new((0, 0)) };
}

extern "C" fn lock() {
    if LOCK_DEPTH.replace(LOCK_DEPTH.get() + 1) == 0 {
        // Polling keeps no waiter state, which a forked child could not clear.
        while LOCKED.swap(true, Acquire) {
            nap();
        }
    }
}

extern "C" fn unlock() {
    if LOCK_DEPTH.replace(LOCK_DEPTH.get() - 1) == 1 {
        LOCKED.store(false, Release);
    }
}

fn watch_forks() {
    #[cfg(unix)]
    {
        static WATCHING: AtomicBool = AtomicBool::new(false);
        extern "C" fn in_child() {
            PID.store(0, Relaxed);
            unlock();
        }
        // Racing threads may each register; that is harmless, since the lock is reentrant.
        if !WATCHING.load(Acquire) {
            // SAFETY: the handlers touch only atomics and thread-locals without destructors.
            unsafe { libc::pthread_atfork(Some(lock), Some(unlock), Some(in_child)) };
            WATCHING.store(true, Release);
        }
    }
}

/// Runs `work` while no other thread is in `exclusive` or in `fork`. Calls may nest.
pub fn exclusive<R>(work: impl FnOnce() -> R) -> R {
    struct Held;
    impl Drop for Held {
        fn drop(&mut self) {
            unlock();
        }
    }
    watch_forks();
    lock();
    let _held = Held;
    uncancellable(work)
}

/// Internal to vitrum: locks a mutex whose contents are sound wherever a panic left them.
#[doc(hidden)]
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value computed at first use, like [`std::sync::LazyLock`] but safe beside `fork`.
#[derive(Debug)]
pub struct Lazy<T> {
    cell: OnceLock<T>,
    init: fn() -> T,
}

impl<T> Lazy<T> {
    /// Makes a value that `init` will compute, inside [`exclusive`].
    pub const fn new(init: fn() -> T) -> Self {
        Self { cell: OnceLock::new(), init }
    }

    /// The value, if it has been computed.
    #[inline(always)]
    pub fn get(this: &Self) -> Option<&T> {
        this.cell.get()
    }

    #[cold]
    fn initialize(&self) -> &T {
        exclusive(|| self.cell.get_or_init(self.init))
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.cell.get().unwrap_or_else(|| self.initialize())
    }
}

/// Whether a few megabytes can be allocated now. Ask before work that would abort the process on a
/// failed allocation, such as running an assembler or starting a thread.
pub fn memory_is_ample() -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = probe.try_reserve_exact(4 << 20).is_ok();
    std::hint::black_box(&probe);
    reserved
}

/// Internal to vitrum: how much memory the machine has, and how much is free.
#[cfg(windows)]
#[doc(hidden)]
pub fn memory_status() -> Option<windows_sys::Win32::System::SystemInformation::MEMORYSTATUSEX> {
    use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
    let length = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: length, ..Default::default() };
    // SAFETY: this fills in a local, which says how large it is.
    (unsafe { GlobalMemoryStatusEx(&mut status) } != 0).then_some(status)
}

/// Internal to vitrum: a vector of default values, or `OutOfMemory`.
#[doc(hidden)]
pub fn host_vector<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(len).map_err(|_| {
        let bytes = len.saturating_mul(size_of::<T>());
        Error::new(Status::OutOfMemory, format!("the host cannot allocate {bytes} bytes"))
    })?;
    vector.resize(len, T::default());
    Ok(vector)
}

/// This process's id, without a system call after the first. It changes in a forked child.
pub fn id() -> u32 {
    match PID.load(Relaxed) {
        0 => {
            watch_forks();
            let pid = std::process::id();
            PID.store(pid, Relaxed);
            pid
        }
        pid => pid,
    }
}

/// The calling thread's id: the system's on Linux and Windows, so that it matches a debugger's.
pub(crate) fn thread_id() -> u32 {
    let pid = id();
    if TID.get().1 != pid {
        TID.set((new_thread_id(), pid));
    }
    TID.get().0
}

#[cfg(windows)]
fn new_thread_id() -> u32 {
    // SAFETY: it takes no argument and cannot fail.
    unsafe { windows_sys::Win32::System::Threading::GetCurrentThreadId() }
}

#[cfg(not(any(target_os = "linux", windows)))]
fn new_thread_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Relaxed)
}
