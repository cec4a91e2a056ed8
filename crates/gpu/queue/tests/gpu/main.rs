//! The API's edges, on two PoCL devices. The self-test compares results with the CPU's.

mod devices;
mod dumps;
mod errors;
mod log;
mod threads;

use vitrum_gpu::{Attribute, Device, Grid, Kernel, Queue, Source, Status};
use vitrum_testkit::{Finished, in_child, skip_for_want_of};

fn pocl_devices() -> Vec<&'static Device> {
    let pocl = Attribute::Text("Portable Computing Language".into());
    let all = vitrum_gpu::devices().iter();
    all.filter(|it| it.description().attribute("driver") == Some(&pocl)).collect()
}

/// Runs `body` in a new process, with a queue on each of two devices.
#[track_caller]
fn on_pocl(variables: &[(&str, &str)], body: impl FnOnce(Queue, Queue)) -> Option<Finished> {
    if pocl_devices().is_empty() {
        skip_for_want_of("PoCL");
        return None;
    }
    // Devices of one kind share PoCL's cache of compiled kernels.
    let variables = [&[("POCL_DEVICES", "pthread pthread")], variables].concat();
    in_child(&variables, || {
        let [first, second] = [0, 1].map(|index| Queue::new(pocl_devices()[index]).unwrap());
        body(first, second);
    })
}

fn compile(queue: &Queue, name: &str, text: &str) -> Kernel {
    Kernel::compile(queue.device(), &Source::new(name, text)).unwrap()
}

const FILL: &str = "kernel void fill(global int *x, int value) { x[get_global_id(0)] = value; }";
const ONE: Grid = Grid::new([1; 3], [1; 3]);

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: vitrum_gpu::Result<T>, status: Status, words: &str) {
    let error = result.unwrap_err();
    assert!(error.status() == status && error.message().contains(words), "{error}");
}
