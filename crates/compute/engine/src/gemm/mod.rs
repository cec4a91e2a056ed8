//! The matrix product.
//!
//! The bits of a result depend only on the [`plan`], which depends only on sizes, strides and the
//! target. Threads, tiles and packing then divide the work without changing the order of any sum.

mod diagonals;
mod dot;
mod exact;
mod outer;
mod parallel;
mod plain;
mod plan;
mod product;
mod small;
mod tiling;

pub(crate) use diagonals::Diagonals;
pub use exact::try_exact;
pub use product::Product;
use tiling::Tile;
pub(crate) use tiling::{blocks, even_block};

use crate::execution::Trace;
use crate::pack::Panels;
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

/// Runs on this thread, with the outer form and each sum in one piece, so that a caller that divides
/// a product itself gets the same bits however it does that. The A of `p` is only room, for whole
/// vectors of rows: `fill` must put each panel's rows of A in their place.
///
/// # Safety
/// As [`Element::gemm`], for a product that is not empty and has contiguous columns throughout.
pub(crate) unsafe fn run_filled<T: Element>(
    target: &Target,
    p: &Product<T>,
    fill: impl FnOnce(Panels<T>),
) -> Trace {
    let is_small = p.m.max(p.n).max(p.k) <= small::MOST;
    let tile = if is_small { Tile { rows: p.m, cols: p.n } } else { Tile::packed(target, p) };
    let (start, height, lanes) = (p.a.start, tile.rows, target.lanes::<T>());
    let panels = Panels { start, rows: p.m, cols: p.k, height, lanes };
    fill(panels);
    // SAFETY: passed on. A single panel is a matrix like any other.
    unsafe {
        match is_small {
            true => small::in_place(target, Product { a: panels.at(0..p.m).to, ..*p }),
            false => outer::run_packed(target, tile, panels, p),
        }
    }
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
