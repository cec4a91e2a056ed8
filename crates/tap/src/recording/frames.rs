//! The calls that a thread is inside, which give the depth.
//!
//! An error handler, as R's, may leave a call by `longjmp`, and nothing tells the tap. So before a
//! frame is believed, there has to be evidence on the stack that its call is still going on.

use std::ffi::{c_int, c_void};

use vitrum_abi::Signature;

use super::Call;
use super::thread::Thread;
use crate::binding::{Binding, Site};
use crate::thunk::{self, Registers};

pub struct Frame {
    pub site: &'static Site,
    pub signature: &'static Signature,
    /// Whether the lane has it as a call in flight.
    pub flying: bool,
    /// What vitrum has said of the call, if it is doing the work.
    pub threads: Option<u32>,
    pub refused: bool,
    ticket: u64,
    /// Where the call keeps its ticket, and its caller's stack pointer.
    ticket_address: usize,
    stack: usize,
}

impl Frame {
    #[inline]
    pub fn new(call: &Call, registers: &Registers, flying: bool) -> Self {
        let Call { site, signature, ticket, .. } = *call;
        let (ticket_address, stack) = ((&raw const call.ticket) as usize, registers.stack.addr());
        Self {
            site,
            signature,
            flying,
            threads: None,
            refused: false,
            ticket,
            ticket_address,
            stack,
        }
    }

    #[inline]
    fn is_alive(&self, stack: usize, new: Option<&Binding>) -> bool {
        // SAFETY: the address is in this thread's stack, above the part that is in use.
        let ticket = || unsafe { (self.ticket_address as *const u64).read_volatile() };
        if stack >= self.stack || ticket() != self.ticket {
            return false;
        }
        // The ticket may lie untouched in a newer frame. A library seldom calls its caller back, so
        // a new call from there is worth a walk up the stack.
        let own = self.site.binding;
        let from_its_caller = new.is_some_and(|new| new.caller.1 == own.caller.1);
        !from_its_caller || own.target.object.bias == own.caller.1 || is_inside_forward()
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

impl Thread {
    /// Ends the frames that cannot be around code whose stack pointer is `stack`.
    #[inline]
    pub fn drop_dead_frames(&mut self, stack: usize, new: Option<&Binding>) {
        while self.frames.last().is_some_and(|frame| !frame.is_alive(stack, new)) {
            self.abandon_innermost();
        }
    }

    /// Removes the frame with this ticket, and ends those inside it.
    #[inline]
    pub fn unwind_to(&mut self, ticket: u64) -> Option<Frame> {
        let at = self.frames.iter().rposition(|frame| frame.ticket == ticket)?;
        while self.frames.len() > at + 1 {
            self.abandon_innermost();
        }
        self.frames.pop()
    }

    #[cold]
    pub fn abandon_innermost(&mut self) {
        if let (Some(Frame { flying: true, .. }), Some(writer)) = (self.frames.pop(), self.writer())
        {
            writer.abandon();
        }
    }
}
