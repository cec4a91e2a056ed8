//! The path of a call through the tap.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_routines::LOWEST_ADDRESS;
use vitrum_service::linux::monotonic_ns;
use vitrum_service::log::tap::Receipt;

use crate::binding::{Binding, child};
use crate::discreet::{keep, unnoticed};
use crate::python;
use crate::recording::{self, Thread};
use crate::redirect::Stub;
use crate::run::{self, RUN};
use crate::thunk::{Registers, forward};

/// Gives the function to jump to, or makes and counts the call itself and gives zero.
///
/// Nothing here has to be undone if the call never returns, so exceptions and `longjmp` may pass.
///
/// # Safety
/// The registers must be those of a valid call of the stub's function.
pub unsafe extern "C-unwind" fn route(registers: &mut Registers, stub: u32) -> usize {
    let stub = Stub::numbered(stub as usize);
    // SAFETY: passed on.
    unsafe {
        if let (Some(binding), Some(thread)) = (stub.binding(), Thread::known())
            && let Some(place) = recording::take_off(thread, binding, registers)
        {
            let code = dispatch(thread, binding, registers, binding.attach.is_some());
            recording::land(thread, binding, registers, place, code);
            return 0;
        }
        route_slowly(registers, stub)
    }
}

#[inline(never)]
unsafe fn route_slowly(registers: &mut Registers, stub: &'static Stub) -> usize {
    if child::is_here() {
        return stub.target();
    }
    let Some(binding) = stub.binding().or_else(|| bind(stub)) else { return stub.target() };
    let Some(thread) = Thread::known().or_else(|| unnoticed(Thread::start)) else {
        return binding.own;
    };
    // SAFETY: passed on.
    unsafe {
        let is_hidden = recording::is_hidden(thread, stub, binding, registers);
        if is_hidden && binding.attach.is_none() && !binding.is_shadowed
            || !passes_probation(binding, registers)
        {
            return binding.own;
        }
        // vitrum reads every scalar, where the library may pass over one that it has no use for.
        let passed = registers.passed(binding.convention);
        let has_null = || binding.signature.addresses(&passed).any(|it| it < LOWEST_ADDRESS);
        let on_vitrum = binding.attach.is_some() && !(binding.is_rerouted() && has_null());
        thread.introduce(binding);
        if is_hidden || recording::watch(thread, binding, registers, on_vitrum).is_none() {
            if !on_vitrum && !binding.is_shadowed {
                return binding.own;
            }
            dispatch(thread, binding, registers, on_vitrum);
        }
    }
    0
}

/// Makes the call. Gives the code on vitrum's receipt, or none if the program's library did the work.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
#[inline(always)]
pub unsafe fn dispatch(
    thread: &Thread,
    binding: &'static Binding,
    registers: &mut Registers,
    on_vitrum: bool,
) -> u64 {
    if binding.is_shadowed {
        // SAFETY: passed on.
        return unsafe { crate::transforms::dispatch(thread, binding, registers) };
    }
    let registers = registers.words().cast_mut().cast();
    // SAFETY: passed on. Lengths that a C caller left out are words of its own frame.
    unsafe {
        if on_vitrum {
            thread.await_receipt(binding);
            forward(registers, binding.target, binding.stack_words);
            match thread.receipt.code.replace(Receipt::NONE) {
                Receipt::REFUSED if binding.is_rerouted() => {}
                code => return code,
            }
        }
        forward(registers, binding.own, binding.stack_words);
    }
    Receipt::NONE
}

#[cold]
fn bind(stub: &'static Stub) -> Option<&'static Binding> {
    thread_local!(static IS_BINDING: Cell<bool> = const { Cell::new(false) });
    let has_work = || RUN.hub.is_some() || RUN.library.is_some() || run::is_verbose();
    if IS_BINDING.replace(true) {
        return None;
    }
    let binding = unnoticed(|| {
        has_work().then_some(())?;
        let began = monotonic_ns();
        run::hub().inspect(|_| python::look_for_interpreter());
        let binding = Binding::new(stub);
        recording::charge(monotonic_ns().saturating_sub(began));
        stub.bind(keep(binding?))
    });
    IS_BINDING.set(false);
    binding
}

/// Whether the arguments can be read, as far as that is still in doubt.
#[inline]
unsafe fn passes_probation(binding: &Binding, registers: &Registers) -> bool {
    let Some(left) = binding.probation.load(Relaxed).checked_sub(1) else { return true };
    let passed = registers.passed(binding.convention);
    // SAFETY: the words of so few arguments are on the caller's stack.
    let mut addresses = unsafe { binding.signature.addresses(&passed) };
    let is_sound = || Some(addresses.all(|it| it < LOWEST_ADDRESS || is_readable(it)));
    if binding.is_unrelated.load(Relaxed) || unnoticed(is_sound) != Some(true) {
        binding.is_unrelated.store(true, Relaxed);
        return false;
    }
    binding.probation.store(left, Relaxed);
    binding.is_quick.store(left == 0 && !run::is_verbose(), Relaxed);
    true
}

fn is_readable(address: u64) -> bool {
    // The kernel copies the signal set before it finds that the request is invalid.
    // SAFETY: it is invalid, so it changes nothing.
    unsafe {
        libc::syscall(libc::SYS_rt_sigprocmask, -1, address & !7, 0, 8);
        *libc::__errno_location() != libc::EFAULT
    }
}
