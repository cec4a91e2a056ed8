//! Internal to vitrum: what a library and libvitrum_tap.so tell each other, under `run` and `trace`.
//!
//! Each library has its own copy of this crate, and the tap is the one recorder of a process. A
//! call that came through the tap is its to count, and the library only signs a [`Receipt`] that
//! says how the work was done. Other calls go to the tap as an encoded [`Operation`], and the rarer
//! events as lines of JSON.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::record::{Call, Event};
use super::{Operation, sink};
use crate::Isa;
use crate::settings::verbose::{self, CALLS, COLLECTED, LIKE_MKL, LIKE_ONEDNN};

/// Borrowed bytes, laid out alike by every compiler.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes<'a>(*const u8, usize, PhantomData<&'a [u8]>);

impl<'a> Bytes<'a> {
    fn new(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(bytes.as_ref().as_ptr(), bytes.as_ref().len(), PhantomData)
    }

    /// The bytes.
    pub fn get(self) -> &'a [u8] {
        // SAFETY: these are the parts of a slice that lives as long.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

/// How a call was done.
#[repr(C)]
pub struct Execution {
    /// The parts of a [`Method`](super::Method).
    pub method: [Bytes<'static>; 5],
    /// How many threads took part.
    pub threads: usize,
}

impl Execution {
    /// That of a call with this record.
    pub fn of(call: Call<'static>) -> Self {
        Self { method: call.operation().method.map(Bytes::new), threads: call.threads }
    }
}

/// Spells out the code on a [`Receipt`]. The tap asks once for each code, so a call pays for a word.
pub type Describe = extern "C" fn(code: u64) -> Execution;

/// What becomes of the call that a thread has just made through the tap.
#[repr(C)]
#[derive(Default)]
pub struct Receipt {
    /// One of the constants here, or else the library's code for how it did the call.
    pub code: Cell<u64>,
    /// Set with the library's code.
    pub describe: Cell<Option<Describe>>,
    /// Whether the program has a library of its own, which gets the call if vitrum refuses it.
    pub is_rerouted: Cell<bool>,
}

impl Receipt {
    /// No call is waiting for an answer.
    pub const NONE: u64 = 0;
    /// The tap has passed a call on.
    pub const AWAITED: u64 = 1;
    /// The library has refused the call, and left its operands alone.
    pub const REFUSED: u64 = 2;

    /// Says how the call was done, by a code that is none of the constants.
    #[inline(always)]
    pub fn sign(&self, code: u64, describe: Describe) {
        self.code.set(code);
        self.describe.set(Some(describe));
    }
}

/// What the tap exports as `VITRUM_INTERNAL_TAP_2`. Another layout would need another name.
#[repr(C)]
pub struct Hooks {
    /// Whether a command takes this process's records.
    pub is_collecting: extern "C" fn() -> bool,
    /// This thread's receipt, if it is awaited.
    pub receipt: extern "C" fn() -> Option<&'static Receipt>,
    /// The thread limit of the library that this thread's call was meant for, or zero.
    pub thread_limit: extern "C" fn() -> usize,
    /// Takes a call that did not come through the tap, as an encoded [`Operation`].
    pub count: extern "C" fn(operation: Bytes, threads: usize, ns: u64),
    /// Takes a line of JSON.
    pub record: extern "C" fn(Bytes),
}

static HOOKS: AtomicPtr<Hooks> = AtomicPtr::new(std::ptr::null_mut());

/// Looks for a tap that is collecting. The user's verbose settings have no bearing on it.
pub(crate) fn connect() -> bool {
    #[cfg(target_os = "linux")]
    if hooks().is_none() && std::env::var_os("VITRUM_INTERNAL_COLLECTOR").is_some() {
        // SAFETY: the name is a C string.
        let hooks = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"VITRUM_INTERNAL_TAP_2".as_ptr()) };
        HOOKS.store(hooks.cast(), Relaxed);
    }
    hooks().is_some_and(|hooks| (hooks.is_collecting)())
}

/// The tap introduces itself before it passes calls on, since the program may have cleared its
/// environment. The first time in each process, it gets the log's header in return.
pub fn attach(hooks: &'static Hooks) {
    HOOKS.store(std::ptr::from_ref(hooks).cast_mut(), Relaxed);
    if connect() {
        verbose::start_collecting();
        sink::greet_tap();
    }
}

#[inline(always)]
fn hooks() -> Option<&'static Hooks> {
    // SAFETY: it is null or the tap's static, and the tap is never unloaded.
    unsafe { HOOKS.load(Relaxed).as_ref() }
}

#[inline(always)]
fn receipt() -> Option<&'static Receipt> {
    (hooks()?.receipt)()
}

/// What a standard routine owes to those who watch it.
#[derive(Clone, Copy)]
pub struct Watch {
    /// To be signed, if the tap counts the call.
    pub receipt: Option<&'static Receipt>,
    /// Whether the call also has to time and log itself.
    pub needs_record: bool,
}

/// Asks at the start of a call. When no one watches, this is one relaxed load.
#[inline(always)]
pub fn watch() -> Watch {
    match verbose::some_of(CALLS | COLLECTED) {
        0 => Watch { receipt: None, needs_record: false },
        flags => {
            let receipt = receipt();
            Watch { receipt, needs_record: flags != COLLECTED || receipt.is_none() }
        }
    }
}

/// The same, if it is known at once that the call needs no record.
#[inline(always)]
pub fn watch_without_record() -> Option<Watch> {
    let receipt = match verbose::some_of_or_unread(CALLS | COLLECTED) {
        0 => None,
        COLLECTED => Some(receipt()?),
        _ => return None,
    };
    Some(Watch { receipt, needs_record: false })
}

/// Tells the tap that this thread's call is refused. If the answer is true, the program's own library
/// gets the call, and it is not vitrum's to report.
pub fn refuse() -> bool {
    receipt().is_some_and(|receipt| {
        receipt.code.set(Receipt::REFUSED);
        receipt.is_rerouted.get()
    })
}

/// Whether this thread's call was meant for another library.
pub fn is_rerouted() -> bool {
    receipt().is_some_and(|receipt| receipt.is_rerouted.get())
}

/// The thread limit of the library that this thread's call was meant for.
#[inline]
pub(crate) fn thread_limit() -> Option<usize> {
    Some((hooks()?.thread_limit)()).filter(|&limit| limit > 0)
}

/// Hands over an outermost call on the CPU, unless the tap is waiting for its receipt.
pub(super) fn count(call: &Call, time: Duration) {
    if let Some(hooks) = hooks().filter(|_| receipt().is_none()) {
        _ = sink::with_buffer(|bytes| {
            call.operation().encode(bytes);
            (hooks.count)(Bytes::new(bytes), call.threads, time.as_nanos() as u64);
            Ok(())
        });
    }
}

pub(super) fn record(line: &[u8]) {
    hooks().into_iter().for_each(|hooks| (hooks.record)(Bytes::new(line)));
}

/// Whether the user wants to see the calls that the tap forwards. Another library's variable does
/// not count, since that library may be answering it too.
pub fn prints_forwarded() -> bool {
    verbose::asked_for(CALLS) && verbose::flags() & (LIKE_MKL | LIKE_ONEDNN) == 0
}

/// Describes a call that another library did. Its file name is the operation's implementation.
pub fn forwarded<'a>(operation: &Operation<'a>, grid: Option<[u16; 4]>) -> Call<'a> {
    let Operation { routine, args, method: [library, ..], flops, bytes } = *operation;
    Call { forwarded: true, flops, bytes, grid, ..Call::new(routine, args, library, Isa::Baseline) }
}

/// Writes a call to the user's verbose output alone.
pub fn print(call: Call<'_>, time: Duration) {
    sink::print(verbose::flags(), &Event::Call(call, time));
}
