//! The matrix product.
//!
//! The bits of a result depend only on the [`plan`], which depends only on sizes, strides and the
//! target. Threads, tiles and packing then divide the work without changing the order of any sum.
//! As in BLIS, the loops cut n into blocks of `nc`, then k into rank-k updates of `kc`, and then m into
//! blocks of `mc`.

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
pub use exact::{try_exact, try_exact_gemv};
pub use product::Product;
use tiling::Tile;

use vitrum_base::{Execution, Real, Target, Trace};

use crate::pack::Panels;

/// `f32` or `f64`, with its product.
pub trait Gemm: Real {
    /// Computes the product. With alpha = 0, A and B are not read. With beta = 0, C is not read.
    ///
    /// It is not generic, so it is compiled once, with this crate's optimisation level.
    ///
    /// # Safety
    /// Every element of A and B must be readable and every element of C writable. No element of C
    /// may be another element of C, A or B.
    unsafe fn gemm(target: &Target, product: &Product<Self>) -> Execution;
}

impl Gemm for f32 {
    #[inline(never)]
    unsafe fn gemm(target: &Target, product: &Product<Self>) -> Execution {
        // SAFETY: passed on.
        unsafe { run(target, product) }
    }
}

impl Gemm for f64 {
    #[inline(never)]
    unsafe fn gemm(target: &Target, product: &Product<Self>) -> Execution {
        // SAFETY: passed on.
        unsafe { run(target, product) }
    }
}

#[inline(always)]
unsafe fn run<T: Real>(target: &Target, p: &Product<T>) -> Execution {
    // SAFETY: passed on.
    unsafe {
        match small::try_run(target, p) {
            Some(trace) => Execution { trace, isa: target.isa(), threads: 1 },
            None => planned(target, p),
        }
    }
}

/// Runs on this thread, with the outer form and each sum in one piece, so that a caller that divides
/// a product itself gets the same bits however it does that. The A of `p` is only a buffer, for whole
/// vectors of rows: `fill` must put each panel's rows of A in their place.
///
/// # Safety
/// As [`Gemm::gemm`], for a product that is not empty and has contiguous columns throughout.
pub(crate) unsafe fn run_filled<T: Real>(
    target: &Target,
    p: &Product<T>,
    fill: impl FnOnce(Panels<T>),
) -> Trace {
    let is_small = p.m.max(p.n).max(p.k) <= small::MAX_SIZE && p.kept.is_all();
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
unsafe fn planned<T: Real>(target: &Target, p: &Product<T>) -> Execution {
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
