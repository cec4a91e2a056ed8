//! The matrix product.
//!
//! The bits of a result depend only on the [`plan`], which depends only on sizes, strides and the
//! target. Threads, tiles and packing then divide the work without changing the order of any sum.

mod dot;
mod outer;
mod parallel;
mod plain;
mod plan;
mod product;
mod small;
mod tiling;

use plan::{Method, Plan};
pub use product::Product;
pub(crate) use tiling::{blocks, even_block};

use crate::execution::Trace;
use crate::{Element, Execution, Target};

/// # Safety
/// As [`Element::gemm`].
#[inline(always)]
pub(crate) unsafe fn run<T: Element>(target: &Target, p: &Product<T>) -> Execution {
    // SAFETY: passed on.
    unsafe {
        match small::try_run(target, p) {
            Some(trace) => Execution { trace, isa: target.isa(), threads: 1 },
            None => planned(target, p),
        }
    }
}

/// Runs on this thread, with the outer form and each sum in one piece. So a caller that divides a
/// product itself gets the same bits however it does that.
///
/// # Safety
/// As [`Element::gemm`], for a product that is not empty and has contiguous columns throughout.
pub(crate) unsafe fn run_block<T: Element>(target: &Target, p: &Product<T>) -> Trace {
    let plan = Plan { method: Method::Outer, depth_block: p.k, depth_piece: p.k, cycles: 0 };
    // SAFETY: passed on.
    unsafe { small::try_run(target, p).unwrap_or_else(|| outer::run(target, &plan, p)) }
}

#[inline(never)]
unsafe fn planned<T: Element>(target: &Target, p: &Product<T>) -> Execution {
    if p.m == 0 || p.n == 0 {
        return Execution::TRIVIAL;
    }
    if p.k == 0 || p.alpha.is_zero() {
        // SAFETY: as `run`.
        unsafe { plain::scale(p) };
        return Execution::TRIVIAL;
    }
    let (p, plan) = plan::choose(target, *p);
    // SAFETY: as `run`; the planned product has the same elements.
    let (mut trace, threads) = unsafe { parallel::run(target, &plan, &p) };
    if p.m == 1 || p.n == 1 {
        trace = trace.as_gemv();
    }
    Execution { trace, isa: target.isa(), threads: threads as u16 }
}
