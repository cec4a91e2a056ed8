//! Small products: one pass on one thread, with no plan. Every instruction here shows in the time.

use vitrum_base::scratch::{self, Slot};
use vitrum_base::{Matrix, Real, Target, Trace};
use vitrum_jit::Precision;
use vitrum_jit::{ALayout, Args, Descriptor, Form, Shape, Unit};

use super::outer::b_layout;
use super::tiling::{Band, Tile};
use super::{Product, exact};
use crate::{kernels, pack};

/// No size of a small product is above this, so that its operands are in cache or soon will be.
pub(super) const MAX_SIZE: usize = Shape::MAX_SIZE;

/// Multiplies, if the product is small and its layouts suit.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm).
#[inline(always)]
pub(super) unsafe fn try_run<T: Real>(target: &Target, p: &Product<T>) -> Option<Trace> {
    // Sizes that are too low wrap around, and so fail too. A single row is left to the plan, which
    // chooses its vector axis.
    let small = p.m.wrapping_sub(2) < MAX_SIZE - 1
        && (p.n.wrapping_sub(1) | p.k.wrapping_sub(1)) < MAX_SIZE;
    if !small || p.alpha.is_zero() || !p.kept.is_all() {
        return None;
    }
    if p.n == 1 && !p.a.has_contiguous_columns() && !p.is_part {
        let suits = p.a.has_contiguous_rows() && p.b.has_contiguous_columns();
        // SAFETY: passed on.
        return suits.then(|| unsafe { dots(target, p) }.as_gemv());
    }
    if p.n == 1 {
        let suits = p.a.has_contiguous_columns() && p.c.has_contiguous_columns();
        let p = Product { b: Matrix { col_stride: 1, ..p.b }, ..*p };
        // SAFETY: passed on; the stride of a single column is not used.
        return if suits { unsafe { oriented(target, p) }.map(Trace::as_gemv) } else { None };
    }
    // SAFETY: passed on; a product and its transpose have the same elements.
    unsafe {
        if p.c.has_contiguous_columns() {
            oriented(target, *p)
        } else if p.c.has_contiguous_rows() {
            oriented(target, p.transposed())
        } else {
            None
        }
    }
}

/// A and B must be contiguous along the depth.
#[inline(never)]
unsafe fn dots<T: Real>(target: &Target, p: &Product<T>) -> Trace {
    let band = Band::new(Form::Dot, Tile::dot(target, 1), p.m, |rows| p.a.from(rows.start, 0));
    // SAFETY: passed on.
    unsafe { band.run(target, &mut p.args(0), p.c, 1) }
}

#[inline(always)]
unsafe fn oriented<T: Real>(target: &Target, p: Product<T>) -> Option<Trace> {
    if p.b.is_strided() {
        return None;
    }
    // SAFETY: passed on.
    unsafe {
        if p.a.has_contiguous_columns() {
            return Some(in_place(target, p));
        }
        // Passing `p` itself would keep it in memory, and cost the path above a call of `memcpy`.
        copied(target, Product::new([p.m, p.n, p.k], [p.alpha, p.beta], [p.a, p.b, p.c]))
    }
}

#[inline(never)]
unsafe fn copied<T: Real>(target: &Target, p: Product<T>) -> Option<Trace> {
    let pitch = target.vectors::<T>(p.m) * target.lanes::<T>();
    scratch::with_nearest(Slot::Operands, pitch * p.k, |buffer| {
        let (a, mut trace) = (Matrix::column_major(buffer, pitch), Trace::PACKED);
        // SAFETY: the buffer holds A.
        unsafe {
            pack::copy(target, p.a, a, p.m, p.k);
            trace |= in_place(target, Product { a, ..p });
        }
        trace
    })
}

/// A and C must have contiguous columns, and B contiguous columns or rows.
#[inline(always)]
pub(super) unsafe fn in_place<T: Real>(target: &Target, p: Product<T>) -> Trace {
    // SAFETY: passed on.
    if unsafe { exact::run_or_count(target, &p) } {
        return Trace::EXACT;
    }
    let (b, b_stride) = b_layout(p.b);
    let form = Form::Outer(ALayout::Strided, b);
    let mut args = p.args(b_stride);
    // With the unit a constant, most of finding the kernel folds away.
    let whole = match target.unit() {
        Some(Unit::Avx512) => one_tile(Unit::Avx512, form, p.m, p.n),
        Some(Unit::Avx2) => one_tile(Unit::Avx2, form, p.m, p.n),
        Some(Unit::Avx512Ymm) | None => None,
    };
    // SAFETY: passed on; a target has a unit only if the CPU does.
    unsafe {
        match whole {
            Some(kernel) => {
                kernel(&mut args);
                Trace::DIRECT
            }
            None => tiled(target, form, &mut args, p.n, p.b.col_stride),
        }
    }
}

#[inline(always)]
fn one_tile<T: Real>(
    unit: Unit,
    form: Form,
    rows: usize,
    cols: usize,
) -> Option<vitrum_jit::Kernel<T>> {
    let descriptor = Descriptor { unit, precision: Precision::of::<T>(), form, rows, cols };
    if descriptor.fits() { vitrum_jit::kernel(descriptor) } else { None }
}

/// Covers the product that `args` describes as one tile, in bands that each have their own width.
#[inline(never)]
unsafe fn tiled<T: Real>(
    target: &Target,
    form: Form,
    args: &mut Args<T>,
    n: usize,
    b_col_stride: isize,
) -> Trace {
    let (a, b, c, m) = (args.a, args.b, args.c, args.rows);
    let (mut trace, mut row) = (Trace::DIRECT, 0);
    while row < m {
        let tile = Tile::outer::<T>(target, m - row, n);
        args.rows = tile.rows.min(m - row);
        args.a = a.wrapping_add(row);
        for cols in tile.panels(n) {
            let col = cols.start as isize;
            args.b = b.wrapping_offset(col * b_col_stride);
            args.c = c.wrapping_add(row).wrapping_byte_offset(col * args.c_col_stride);
            args.tiles = 1;
            // SAFETY: passed on.
            trace |= unsafe { kernels::run(target, form, cols.end - cols.start, args) };
        }
        row += tile.rows;
    }
    trace
}
