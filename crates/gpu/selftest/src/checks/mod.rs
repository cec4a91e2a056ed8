//! The checks, in the order in which they run.

mod cublas;
mod dumps;
mod factors;
mod kernels;
mod products;
mod timing;
mod transfers;
mod transforms;

use vitrum_gpu::{Platform, Source};

use crate::subject::Subject;

pub(crate) fn all(subject: &Subject) {
    fastrand::seed(1);
    transfers::check(subject);
    if subject.platform() == Platform::Cpu {
        return;
    }
    products::check(subject);
    factors::check(subject);
    transforms::check(subject);
    kernels::check(subject);
    dumps::check(subject);
    timing::check(subject);
    if subject.platform() == Platform::Cuda {
        cublas::check(subject);
    }
}

fn portable(name: &str) -> Source {
    Source::new(name, include_str!("../kernels/portable.cl"))
}

fn dumping(name: &str, has_doubles: bool) -> Source {
    let real = if has_doubles { "-Ddouble_if_any=double" } else { "-Ddouble_if_any=float" };
    portable(name).option("-DDUMPING").option(real)
}

fn tensor_core() -> Source {
    Source::new("tensor_core", include_str!("../kernels/tensor_core.cu"))
}

/// Every kernel that the checks compile on CUDA.
pub fn sources() -> Vec<Source> {
    let dumping = ["dumping", "dumping_types"].map(|name| dumping(name, true));
    ["reverse", "spin"].map(portable).into_iter().chain(dumping).chain([tensor_core()]).collect()
}
