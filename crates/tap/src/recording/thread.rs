//! Each thread's state and lane, through thread exit and `fork`.

use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{SystemTime, UNIX_EPOCH};

use vitrum_collector::{Kind, Message, Writer};
use vitrum_service::log;
use vitrum_service::process::{self, Lazy};

use super::frames::Frame;
use super::plans::RecentPlans;
use crate::binding::Site;
use crate::run::{self, RUN};

#[derive(Default)]
pub struct Thread {
    pub frames: Vec<Frame>,
    pub tickets: u64,
    pub plans: RecentPlans,
    /// How vitrum did the latest call that it has described.
    pub method: Vec<u8>,
    incarnation: Incarnation,
    lane: Option<Lane>,
}

struct Lane {
    writer: Writer<'static>,
    /// For each site's id, one more than its number in this lane, or zero.
    sites: Vec<u32>,
    site_count: u32,
}

/// Differs between a process and its children, even if they were made without `fork`'s handlers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Incarnation(u32, u32);

impl Incarnation {
    #[inline]
    fn current() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        static MARK: Lazy<&AtomicU32> = Lazy::new(|| {
            let (access, flags) =
                (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            // SAFETY: a new page of zeros, which is never unmapped.
            unsafe {
                match libc::mmap(std::ptr::null_mut(), 1, access, flags, -1, 0) {
                    libc::MAP_FAILED => &COUNT,
                    page => {
                        libc::madvise(page, 1, libc::MADV_WIPEONFORK);
                        &*page.cast()
                    }
                }
            }
        });
        if MARK.load(Relaxed) == 0 {
            let _ = MARK.compare_exchange(0, COUNT.fetch_add(1, Relaxed), Relaxed, Relaxed);
        }
        Self(MARK.load(Relaxed), process::id())
    }
}

thread_local! {
    /// Rust's destructors would make it unusable for calls from later ones, and from `atexit`.
    static THREAD: RefCell<ManuallyDrop<Option<Box<Thread>>>> = const { RefCell::new(ManuallyDrop::new(None)) };
}

/// The lanes of threads that have ended. Locked only within `exclusive`.
static SPARE: Mutex<Vec<(Incarnation, ManuallyDrop<Lane>)>> = Mutex::new(Vec::new());

static AT_THREAD_EXIT: Lazy<Option<libc::pthread_key_t>> = Lazy::new(|| {
    extern "C" fn retire(_: *mut c_void) {
        crate::route::unnoticed(|| {
            let mut thread =
                THREAD.with(|it| it.try_borrow_mut().ok()?.take()).map(ManuallyDrop::new)?;
            (thread.incarnation == Incarnation::current()).then_some(())?;
            while !thread.frames.is_empty() {
                thread.abandon_innermost();
            }
            let Thread { incarnation, lane, .. } = *ManuallyDrop::into_inner(thread);
            let spare = (incarnation, ManuallyDrop::new(lane?));
            process::exclusive(|| SPARE.lock().ok().map(|mut all| all.push(spare)))
        });
    }
    let mut key = 0;
    // SAFETY: this fills in a local, and the library is never unloaded.
    (unsafe { libc::pthread_key_create(&mut key, Some(retire)) } == 0).then_some(key)
});

/// Gives nothing to a signal handler that has interrupted the tap.
#[inline]
pub fn with<R>(work: impl FnOnce(&mut Thread) -> Option<R>) -> Option<R> {
    THREAD.with(|cell| {
        let Ok(mut slot) = cell.try_borrow_mut() else {
            run::hub()?.count_lost();
            return None;
        };
        let incarnation = Incarnation::current();
        if slot.as_ref().is_none_or(|thread| thread.incarnation != incarnation) {
            // A parent's lane is not mapped here, so its state is leaked and not dropped.
            *slot = ManuallyDrop::new(Some(Thread::new(incarnation)));
        }
        work(slot.as_mut()?)
    })
}

fn warn_once(message: std::fmt::Arguments) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if !WARNED.swap(true, Relaxed) {
        log::warn(message);
    }
}

/// Says why a process that was meant to be logged is not, as when it is on another machine.
#[inline]
pub fn explain_silence() {
    if let Some(Err(error)) = &RUN.hub {
        warn_once(format_args!(
            "process {} cannot reach the command, so its calls are not logged: {error}",
            process::id()
        ));
    }
}

impl Thread {
    #[cold]
    fn new(incarnation: Incarnation) -> Box<Self> {
        if let Some(key) = *AT_THREAD_EXIT {
            // SAFETY: the key exists. Any value but null makes its destructor run.
            unsafe { libc::pthread_setspecific(key, std::ptr::dangling()) };
        }
        // A call that was begun before a fork must not find its ticket again.
        Box::new(Self { incarnation, tickets: super::now(), ..Self::default() })
    }

    /// The way to the command, for as long as it takes records.
    #[inline]
    pub fn writer(&mut self) -> Option<&mut Writer<'static>> {
        run::hub()?;
        if self.lane.is_none() {
            self.lane = self.open_lane();
        }
        Some(&mut self.lane.as_mut()?.writer)
    }

    /// The writer, and the number by which its reader knows the site.
    #[inline]
    pub fn lane_for(&mut self, site: &Site) -> Option<(&mut Writer<'static>, u32)> {
        self.writer()?;
        let lane = self.lane.as_mut()?;
        let known = lane.sites.get(site.id).and_then(|number| number.checked_sub(1));
        let number = known.unwrap_or_else(|| lane.define(site));
        Some((&mut lane.writer, number))
    }

    /// A failure may pass, so each record tries again.
    #[cold]
    fn open_lane(&self) -> Option<Lane> {
        let spare = process::exclusive(|| SPARE.lock().ok()?.pop());
        let mut lane = match spare.filter(|(incarnation, _)| *incarnation == self.incarnation) {
            Some((_, lane)) => ManuallyDrop::into_inner(lane),
            // SAFETY: a lane is used and dropped only in the incarnation that made it.
            None => match unsafe { Writer::new(run::hub()?) } {
                Ok(writer) => Lane { writer, sites: Vec::new(), site_count: 0 },
                Err(error) => {
                    warn_once(format_args!(
                        "cannot share memory with the command, so records are being lost: {error}"
                    ));
                    return None;
                }
            },
        };
        let tid = vitrum_service::linux::thread_id().into();
        let since_1970 =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        let rank = RUN.rank.map_or(0, |rank| u64::from(rank) + 1);
        let words = [std::process::id().into(), tid, rank, since_1970.wrapping_sub(super::now())];
        lane.writer.send(&Message { words: &words, ..Message::new(Kind::Thread) });
        Some(lane)
    }
}

impl Lane {
    #[cold]
    fn define(&mut self, site: &Site) -> u32 {
        let (binding, number) = (site.binding, self.site_count);
        let (module, bias) = &binding.caller;
        let words = [binding.symbol.into(), site.return_address.wrapping_sub(*bias) as u64];
        let text = [binding.library(), module].join(&0);
        self.writer.send(&Message {
            site: number,
            words: &words,
            text: &text,
            ..Message::new(Kind::Site)
        });
        self.sites.resize(self.sites.len().max(site.id + 1), 0);
        self.site_count += 1;
        self.sites[site.id] = self.site_count;
        number
    }
}
