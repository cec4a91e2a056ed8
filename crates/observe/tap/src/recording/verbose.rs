//! Writes a forwarded call to the user's verbose output. vitrum writes its own.

use std::time::Duration;

use vitrum_routines::Words;
use vitrum_service::log::tap;

use crate::binding::Binding;

#[cold]
pub fn print(binding: &Binding, words: &Words, threads: u32, ps: u64) -> Option<()> {
    let library = String::from_utf8_lossy(binding.library.object.file_name());
    let args = binding.signature.args(words)?;
    without_float_flags(|| {
        args.describe([&library, "", "", "", ""], |operation| {
            let call =
                tap::forwarded(operation, args.grid().map(Into::into)).threads(threads as usize);
            tap::print(call, Duration::from_nanos(ps / 1000));
        });
    });
    Some(())
}

/// The count for a transform takes a logarithm, which is inexact.
fn without_float_flags(work: impl FnOnce()) {
    #[link(name = "m")]
    unsafe extern "C" {
        fn feholdexcept(environment: *mut [u64; 8]) -> i32;
        fn fesetenv(environment: *const [u64; 8]) -> i32;
    }
    let mut environment = [0; 8];
    // SAFETY: the environment fits in the local, and is put back as it was.
    unsafe {
        feholdexcept(&mut environment);
        work();
        fesetenv(&environment);
    }
}
