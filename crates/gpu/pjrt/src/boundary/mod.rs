//! How a call crosses from C: its size is checked, its panics are caught, and its error is boxed.

pub mod failure;
mod pointers;
mod value;

use std::ffi::c_void;
use std::mem::{MaybeUninit, offset_of};
use std::panic::{AssertUnwindSafe, catch_unwind};

use failure::Failure;
pub use pointers::{Given, Handle, Lent, hand_over};
pub use value::{NamedValue, Value};
use vitrum_service::{Error, Result, Status, log, require};

/// How nearly every PJRT struct begins.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Header {
    struct_size: usize,
    /// A pointer, which is never followed: the plugin knows no extension.
    extension_start: usize,
}

impl Header {
    /// For a struct whose last field ends `struct_size` bytes in.
    pub const fn new(struct_size: usize) -> Self {
        Self { struct_size, extension_start: 0 }
    }
}

/// The start of a `PJRT_*_Args`. Each has its inputs and then its outputs, and a caller may know
/// of further fields after those.
#[repr(C)]
struct Args<I, O> {
    header: Header,
    input: I,
    output: MaybeUninit<O>,
}

/// Runs the slot `name`, and writes its outputs only if it succeeds.
///
/// # Safety
/// `args` is null, or a struct as long as it says that is laid out like `Args<I, O>`. Its pointers
/// are null or keep the rules of `pjrt_c_api.h`.
pub unsafe fn enter<I, O>(
    name: &str,
    args: *mut c_void,
    body: fn(&mut I) -> Result<O>,
) -> *mut Failure {
    let run = || {
        let args = args.cast::<Args<I, O>>();
        require!(!args.is_null(), "its arguments are null");
        let needed = offset_of!(Args<I, O>, output) + size_of::<O>();
        // SAFETY: the size comes first, and no field is touched unless the size covers it.
        unsafe {
            let size = args.cast::<usize>().read();
            // Up to JAX 0.6, the header left this struct's last field out of its size by mistake.
            let is_understated = (name, size) == ("PJRT_Plugin_Attributes", 24);
            require!(
                size >= needed || is_understated,
                "struct_size is {size}, but must be at least {needed}"
            );
            let output = body(&mut (*args).input)?;
            (&raw mut (*args).output).write(MaybeUninit::new(output));
        }
        Ok(())
    };
    match catch_unwind(AssertUnwindSafe(|| log::logged(name, run))) {
        Ok(Ok(())) => std::ptr::null_mut(),
        Ok(Err(error)) => Failure::new(name, &error),
        Err(_) => Failure::new(name, &Error::new(Status::RuntimeError, "a bug in vitrum")),
    }
}

/// Answers for a slot that the plugin lacks. Callers probe for several, so this is not logged.
pub fn refuse(name: &str) -> *mut Failure {
    let why = "vitrum's plugin lists devices and moves arrays, but compiles and runs no programs. \
               To compute on an array, first move it with numpy.asarray(x) or \
               jax.device_put(x, jax.devices()[0])";
    Failure::new(name, &Error::new(Status::Unimplemented, why))
}
