//! Small products that have been repeated enough to have a kernel of their own.

use vitrum_base::{Real, Run, Target, Trace};
use vitrum_jit::Precision;
use vitrum_jit::{BLayout, Shape};

use super::Product;

#[inline(always)]
fn shape<T: Real>(
    target: &Target,
    [m, n, k]: [usize; 3],
    [alpha, beta]: [T; 2],
    strides: [usize; 3],
    b_by_rows: bool,
) -> Option<Shape> {
    let b = if b_by_rows { BLayout::Rows } else { BLayout::Columns };
    let (scales, reads_c) = (alpha != T::one(), !beta.is_zero());
    let (unit, precision) = (target.unit()?, Precision::of::<T>());
    Some(Shape { unit, precision, m, n, k, b, strides, scales, reads_c })
}

/// Multiplies, if there is a kernel. It is what [`Gemm::gemm`](crate::Gemm::gemm) would do, for a
/// caller that cannot afford to describe the product. A and C have contiguous columns, and B
/// columns or rows; `strides` are the other ones.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm), unless a size or a stride is too large for a [`Shape`].
#[inline(always)]
pub unsafe fn try_exact<T: Real>(
    run: &Run,
    sizes: [usize; 3],
    [alpha, beta]: [T; 2],
    [a, b, c]: [*mut T; 3],
    strides: [usize; 3],
    b_by_rows: bool,
) -> bool {
    // A single row or column may take another path, with other bits.
    let shape = shape(run.target, sizes, [alpha, beta], strides, b_by_rows)
        .filter(|shape| shape.m > 1 && shape.n > 1 && !alpha.is_zero());
    let Some(kernel) = shape.and_then(|it| vitrum_jit::exact_kernel(&it)) else { return false };
    // SAFETY: the caller vouches for the product, and a target has a unit only if the CPU does.
    unsafe { kernel(a, b, c, alpha, beta) };
    run.mark(Trace::EXACT);
    true
}

/// The same for an A with contiguous columns, and contiguous vectors as B and C.
///
/// # Safety
/// As [`try_exact`].
#[inline(always)]
pub unsafe fn try_exact_gemv<T: Real>(
    run: &Run,
    [m, k]: [usize; 2],
    [alpha, beta]: [T; 2],
    [a, x, y]: [*mut T; 3],
    lda: usize,
) -> bool {
    let shape = shape(run.target, [m, 1, k], [alpha, beta], [lda, 1, 1], false)
        .filter(|_| m > 1 && !alpha.is_zero());
    let Some(kernel) = shape.and_then(|it| vitrum_jit::exact_kernel(&it)) else { return false };
    // SAFETY: as in `try_exact`.
    unsafe { kernel(a, x, y, alpha, beta) };
    run.mark(Trace::EXACT.as_gemv());
    true
}

/// Multiplies if there is a kernel, and otherwise counts the call towards one.
///
/// # Safety
/// As [`Gemm::gemm`](crate::Gemm::gemm). Alpha must not be zero, A and C must have contiguous
/// columns, and B contiguous columns or rows.
#[inline(always)]
pub(super) unsafe fn run_or_count<T: Real>(target: &Target, p: &Product<T>) -> bool {
    let b_by_rows = !p.b.has_contiguous_columns();
    let b_stride = if b_by_rows { p.b.row_stride } else { p.b.col_stride };
    // Negative strides become too large.
    let strides = [p.a.col_stride, b_stride, p.c.col_stride].map(|stride| stride as usize);
    let Some(shape) = shape(target, [p.m, p.n, p.k], [p.alpha, p.beta], strides, b_by_rows) else {
        return false;
    };
    let kernel = vitrum_jit::exact_kernel(&shape);
    match kernel {
        // SAFETY: as in `try_exact`.
        Some(kernel) => unsafe { kernel(p.a.start, p.b.start, p.c.start, p.alpha, p.beta) },
        None => vitrum_jit::count_call(&shape),
    }
    kernel.is_some()
}
