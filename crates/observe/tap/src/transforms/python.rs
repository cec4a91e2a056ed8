//! What the command's `vitrum_fft.py` calls, for the transforms that are compiled into NumPy and SciPy.

use std::ffi::c_int;

use vitrum_routines::Element;
use vitrum_routines::transform::{Axis, Description};
use vitrum_service::linux::monotonic_ns;
use vitrum_service::log::Operation;

use super::Shadow;
use crate::discreet::{contained, unnoticed};
use crate::recording::{self, Encoded, Thread};
use crate::run;

/// The name in the log of the program's own transforms.
const LIBRARY: &str = "pocketfft";

struct Transform {
    shadow: Option<Shadow>,
    operation: Encoded,
}

/// What has become of a call.
#[repr(C)]
enum Outcome {
    Done,
    /// The program's library has to do it, and the input is as it was.
    Declined,
    /// Memory ran short, and the input may be gone.
    Failed,
}

/// Describes a transform. If `bytes` is given this also plans it, and sets that to the plan's size.
#[unsafe(no_mangle)]
unsafe extern "C" fn vitrum_internal_transform_new(
    letter: c_int,
    count: usize,
    axes: *const Axis,
    scale: f64,
    is_orthogonal: bool,
    in_place: bool,
    bytes: Option<&mut usize>,
) -> Option<Box<Transform>> {
    contained(|| {
        // SAFETY: the caller gives so many axes.
        let (axes, signal) =
            (unsafe { std::slice::from_raw_parts(axes, count) }, Element::of(letter as u8));
        let Description { routine, args, cost } = Description::new(signal, axes, in_place)?;
        let method = [LIBRARY, "unknown", "", "", ""];
        let operation =
            Operation { routine, args: &args, method, flops: cost.flops, bytes: cost.bytes };
        let mut shadow = None;
        if let Some(bytes) = bytes {
            *bytes = shadow.insert(Shadow::new(letter as u8, axes, scale, is_orthogonal)?).bytes;
        }
        Some(Box::new(Transform { shadow, operation: Encoded::new(&operation) }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn vitrum_internal_transform_free(transform: Box<Transform>) {
    // SAFETY: it had the only copy.
    transform.shadow.inspect(|shadow| unsafe { shadow.destroy() });
}

/// Counts a call that the program's library has done.
#[unsafe(no_mangle)]
extern "C" fn vitrum_internal_transform_count(transform: &Transform, threads: c_int, ns: u64) {
    recording::count_operation(&transform.operation, None, threads as u32, ns);
}

/// Takes the places in NumPy's arrays that have their data's addresses, which Python can work out faster.
#[unsafe(no_mangle)]
unsafe extern "C" fn vitrum_internal_transform_run(
    transform: &Transform,
    &input: &usize,
    &output: &usize,
    threads: c_int,
) -> Outcome {
    let thread = Thread::known().or_else(|| unnoticed(Thread::start));
    let shadow = transform.shadow.filter(|it| it.suits([input, output]));
    let (Some(shadow), Some(thread)) = (shadow, thread) else { return Outcome::Declined };
    take_alarms();
    let start = run::hub().map(|_| monotonic_ns());
    // SAFETY: the caller planned for these arrays.
    let code = unsafe { shadow.execute(thread, [input, output], threads as u32) };
    match (code, input == output) {
        (None, true) => Outcome::Failed,
        (None, false) => Outcome::Declined,
        // Where infinities and NaN end up depends on the algorithm, and NumPy warns of them.
        (_, false) if take_alarms() => Outcome::Declined,
        (Some(code), _) => {
            if let Some(start) = start {
                recording::count_operation(
                    &transform.operation,
                    Some(code),
                    0,
                    monotonic_ns() - start,
                );
            }
            Outcome::Done
        }
    }
}

/// Whether the flag of an overflow or an invalid operation is raised. It lowers them, as NumPy does.
fn take_alarms() -> bool {
    unsafe extern "C" {
        safe fn fetestexcept(flags: c_int) -> c_int;
        safe fn feclearexcept(flags: c_int) -> c_int;
    }
    const ALARMS: c_int = if cfg!(target_arch = "x86_64") { 1 | 8 } else { 1 | 4 };
    fetestexcept(ALARMS) != 0 && feclearexcept(ALARMS) == 0
}
