//! The plugin through its C ABI. `checks/test_jax.py` has the real caller.

mod boundary;
mod buffers;
mod caller;
mod devices;
mod transfers;

use vitrum_testkit::{Finished, in_child, skip_for_want_of};

/// Runs `body` in a new process, on the CPU and two PoCL devices, or else on the CPU alone.
#[track_caller]
fn on_all_devices(
    variables: &[(&str, &str)],
    body: impl FnOnce(caller::Client),
) -> Option<Finished> {
    if vitrum_gpu::devices().len() == 1 {
        skip_for_want_of("PoCL, so this runs on the CPU alone");
    }
    let variables = [&[("POCL_DEVICES", "pthread basic")], variables].concat();
    in_child(&variables, || body(caller::Client::new()))
}
