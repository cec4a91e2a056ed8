//! The calls that a thread is inside, which give the depth.
//!
//! A call may be left by an exception, or by `longjmp` as R's error handler does, and nothing tells
//! the tap. So before a frame is believed, there has to be evidence on the stack that its call is still
//! going on.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_channel::{Entry, Wishes};

use super::thread::{State, Thread};
use crate::binding::Binding;
use crate::discreet::unnoticed;
use crate::loader::objects;
use crate::redirect::{EPOCH, Stub};
use crate::run;
use crate::thunk::{self, Registers};

/// The calls in flight have to fit in a lane's spare room.
pub const MOST_FRAMES: usize = 64;

pub struct Frame {
    pub binding: &'static Binding,
    /// Where the call is in flight, and its slot in the index.
    pub entry: Entry,
    pub place: usize,
    pub ticket: u64,
    ticket_address: usize,
    return_address: usize,
}

impl Frame {
    #[inline(always)]
    pub fn new(
        binding: &'static Binding,
        registers: &mut Registers,
        tickets: &mut u64,
        entry: Entry,
        place: usize,
    ) -> Self {
        *tickets += 1;
        registers.ticket = *tickets;
        let ticket_address = (&raw const registers.ticket).expose_provenance();
        let return_address = registers.return_address;
        Self { binding, entry, place, ticket: *tickets, ticket_address, return_address }
    }

    /// Whether its call may be around code that has a local at `stack`.
    #[inline]
    fn is_on_stack(&self, stack: usize) -> bool {
        // SAFETY: the address is in this thread's stack, above the part that is in use.
        let ticket = || unsafe { (self.ticket_address as *const u64).read_volatile() };
        stack < self.ticket_address && ticket() == self.ticket
    }

    /// Whether the call's own library makes a call that returns to this address.
    #[inline]
    fn is_caller(&self, return_address: usize) -> bool {
        self.binding.library.object.contains(return_address) || thunk::is_in_forward(return_address)
    }
}

/// The segments of code that this thread's calls have come from.
#[derive(Default)]
pub struct Modules {
    epoch: u64,
    spans: Vec<Range<usize>>,
}

impl Modules {
    fn around(&mut self, address: usize) -> Range<usize> {
        let epoch = EPOCH.load(Relaxed);
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.spans.clear();
        }
        self.spans.iter().find(|span| span.contains(&address)).cloned().unwrap_or_else(|| {
            let found =
                unnoticed(|| objects::containing(address)?.segment_around(address).cloned());
            // Generated code is in no object.
            let span = found.unwrap_or(address & !0xffff..(address | 0xffff) + 1);
            self.spans.push(span.clone());
            span
        })
    }
}

#[cold]
fn is_inside_forward() -> bool {
    unsafe extern "C" {
        fn _Unwind_Backtrace(
            each: unsafe extern "C" fn(*mut c_void, &mut bool) -> c_int,
            found: &mut bool,
        ) -> c_int;
        fn _Unwind_GetIP(context: *mut c_void) -> usize;
    }
    unsafe extern "C" fn each(context: *mut c_void, found: &mut bool) -> c_int {
        // SAFETY: the unwinder's own context.
        *found = thunk::is_in_forward(unsafe { _Unwind_GetIP(context) });
        (*found).into()
    }
    let mut found = false;
    // SAFETY: the walk only reads, and stops when `each` returns anything but zero.
    unsafe { _Unwind_Backtrace(each, &mut found) };
    found
}

/// Whether a call goes uncounted, because it is part of another or no one would hear of it.
#[inline]
pub fn is_hidden(thread: &Thread, stub: &Stub, binding: &Binding, registers: &Registers) -> bool {
    let Ok(mut state) = thread.state.try_borrow_mut() else {
        // A signal handler has interrupted the tap.
        run::hub().inspect(|hub| hub.count_lost());
        return true;
    };
    state.drop_dead_frames((&raw const registers.ticket).addr(), Some(registers.return_address));
    let Some(frame) = state.frames.last() else {
        return run::RUN.hub.is_none() && !run::is_verbose();
    };
    // The reference CBLAS wraps Fortran, and oneMKL's or Julia's front library wraps another.
    let (outer, inner) = (&frame.binding.signature, &binding.signature);
    let is_same_routine = outer.routine.is(&inner.routine);
    let is_wrapped = outer.spelling.is_cblas() && !inner.spelling.is_cblas()
        || is_same_routine && outer.spelling.is_lapacke()
        || is_same_routine && !std::ptr::eq(frame.binding.library, binding.library);
    let is_in_wrapper = frame.binding.library.object.contains(registers.return_address);
    if is_wrapped && is_same_routine && is_in_wrapper && binding.attach.is_none() {
        stub.let_through(registers.return_address);
    }
    let is_wanted = || run::hub().is_some_and(|hub| hub.wishes().has(Wishes::NESTED));
    is_wrapped || state.frames.is_full() || !is_wanted()
}

impl State {
    /// Ends the frames that cannot be around code that has a local at `stack`, and that is called
    /// from `return_address`.
    #[inline]
    pub fn drop_dead_frames(&mut self, stack: usize, return_address: Option<usize>) {
        while let Some(frame) = self.frames.last() {
            // The ticket may lie untouched in a newer frame. A library seldom calls its caller back,
            // so a new call from there is worth a walk up the stack.
            let is_suspect = |address| {
                !frame.is_caller(address)
                    && self.modules.around(frame.return_address).contains(&address)
            };
            if frame.is_on_stack(stack)
                && (!return_address.is_some_and(is_suspect) || is_inside_forward())
            {
                break;
            }
            self.abandon_innermost();
        }
    }

    /// Removes the frame with this ticket, and ends those inside it.
    pub fn unwind_to(&mut self, ticket: u64) -> Option<Frame> {
        let at = self.frames.iter().rposition(|frame| frame.ticket == ticket)?;
        while self.frames.len() > at + 1 {
            self.abandon_innermost();
        }
        self.frames.pop()
    }

    /// Its entry keeps the call in flight, and takes no more.
    #[cold]
    pub fn abandon_innermost(&mut self) {
        if let (Some(frame), Some(lane)) = (self.frames.pop(), &mut self.lane) {
            lane.index[frame.place].entry = Entry::default();
        }
    }
}
