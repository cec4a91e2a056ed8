//! Internal to vitrum: how records reach libvitrum_tap.so, under `vitrum run` and `vitrum trace`.
//!
//! Each library has its own copy of this crate, and the tap is the one recorder of a process. A
//! call that came through the tap is its to log, and all that it lacks is how the work was done.
//! Every other event goes to it as a line of JSON.

use std::marker::PhantomData;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::record::{Call, Event, Value};
use super::sink;
use crate::Isa;
use crate::settings::verbose::{self, CALLS, LIKE_MKL, LIKE_ONEDNN};

/// Borrowed bytes, laid out alike by every compiler.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const u8, usize, PhantomData<&'a [u8]>);

impl<'a> Text<'a> {
    fn new(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self(bytes.as_ref().as_ptr(), bytes.as_ref().len(), PhantomData)
    }

    /// The bytes.
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: these are the parts of a slice that lives as long.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

/// How a call was done.
#[repr(C)]
pub struct Execution<'a> {
    /// The routine's name.
    pub routine: Text<'a>,
    /// The implementation, ISA, math mode, precision and kernel. The last three may be empty.
    pub method: [Text<'a>; 5],
    /// How many threads took part.
    pub threads: usize,
}

/// What the tap exports as `VITRUM_INTERNAL_TAP_1`. Another layout would need another name.
#[repr(C)]
pub struct Hooks {
    /// Says whether the tap has seen to this call, so that it needs no line.
    pub claim: extern "C" fn(&Execution) -> bool,
    /// Takes a line.
    pub record: extern "C" fn(Text),
}

static HOOKS: AtomicPtr<Hooks> = AtomicPtr::new(std::ptr::null_mut());

/// Looks for a tap that is collecting. The user's verbose settings have no bearing on it.
pub(crate) fn connect() -> bool {
    #[cfg(target_os = "linux")]
    if std::env::var_os("VITRUM_INTERNAL_COLLECTOR").is_some() {
        // SAFETY: the name is a C string.
        let hooks = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"VITRUM_INTERNAL_TAP_1".as_ptr()) };
        HOOKS.store(hooks.cast(), Relaxed);
    }
    hooks().is_some()
}

fn hooks() -> Option<&'static Hooks> {
    // SAFETY: it is null or the tap's static, and the tap is never unloaded.
    unsafe { HOOKS.load(Relaxed).as_ref() }
}

pub(super) fn claims(event: &Event) -> bool {
    let (Event::Call(call @ Call { nested: false, gpu: None, .. }, _), Some(hooks)) =
        (event, hooks())
    else {
        return false;
    };
    let (mode, precision) = call.math.map_or(("", ""), |(mode, used)| (mode.name(), used));
    let method = [call.implementation, call.isa.name(), mode, precision, call.kernel.unwrap_or("")];
    let (routine, method) = (Text::new(call.routine), method.map(Text::new));
    (hooks.claim)(&Execution { routine, method, threads: call.threads })
}

/// Tells the tap how a call was done. If that is all the log needs, the answer is true, and the
/// caller need not gather the arguments.
pub fn suffices(call: Call<'_>) -> bool {
    sink::leave_to_tap(&Event::Call(call, Duration::ZERO))
}

pub(super) fn record(line: &[u8]) {
    hooks().into_iter().for_each(|hooks| (hooks.record)(Text::new(line)));
}

/// Whether the user wants to see the calls that the tap forwards. Another library's variable does
/// not count, since that library may be answering it too.
#[inline]
pub fn prints_forwarded() -> bool {
    verbose::asked_for(CALLS) && verbose::flags() & (LIKE_MKL | LIKE_ONEDNN) == 0
}

/// Describes a call that `library` did.
pub fn forwarded<'a>(
    routine: &'a str,
    args: &'a [(&'a str, Value<'a>)],
    library: &'a str,
) -> Call<'a> {
    Call { forwarded: true, ..Call::new(routine, args, library, Isa::Baseline) }
}

/// Writes a call to the user's verbose output alone.
pub fn print(call: Call<'_>, time: Duration) {
    sink::print(verbose::flags(), &Event::Call(call, time));
}
