//! Matrix-matrix operations. All are reduced to the real product, mostly by recursive halving.

mod bf16;
mod complex;
pub(crate) mod leaf;
pub(crate) mod substitution;
mod symmetric;
mod triangular;

pub use bf16::gemm_bf16;
pub use symmetric::{Symmetry, symmetric_multiply, triangle_update};
pub use triangular::{triangular_multiply, triangular_solve};
use vitrum_service::log;

use crate::{Element, Matrix, Product, Run, Scalar, View, level1, pack};

/// `C = alpha A B + beta C`. With alpha = 0, A and B are not read. With beta = 0, C is not read.
#[inline(always)]
pub unsafe fn gemm<T: Scalar>(run: &Run, alpha: T, a: View<T>, b: View<T>, beta: T, c: View<T>) {
    if T::IS_COMPLEX {
        // SAFETY: passed on.
        return unsafe { complex::gemm(run, alpha, a, b, beta, c) };
    }
    // SAFETY: passed on.
    unsafe { real_gemm::<T>(run, &real_product(alpha, a, b, beta, c)) }
}

/// `C -= A B`, with the same bits however C has been cut into parts of several columns.
pub(crate) unsafe fn subtract_part<T: Scalar>(run: &Run, a: View<T>, b: View<T>, c: View<T>) {
    let one = T::one();
    // SAFETY: passed on.
    nested(run, "gemm", [c.rows, c.cols, a.cols], [-one, one], |run| unsafe {
        match T::IS_COMPLEX {
            true => complex::gemm(run, -one, a, b, one, c),
            false => {
                real_gemm::<T>(run, &Product { is_part: true, ..real_product(-one, a, b, one, c) })
            }
        }
    });
}

/// For a `T` that is its own real type.
#[inline(always)]
fn real_product<T: Scalar>(
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    c: View<T>,
) -> Product<T::Real> {
    let real = |view: View<T>| {
        let Matrix { start, row_stride, col_stride } = view.matrix;
        Matrix { start: start.cast::<T::Real>(), row_stride, col_stride }
    };
    Product::new([c.rows, c.cols, a.cols], [alpha.re(), beta.re()], [real(a), real(b), real(c)])
}

#[inline(always)]
unsafe fn real_gemm<T: Scalar>(run: &Run, product: &Product<T::Real>) {
    // SAFETY: passed on.
    let execution = unsafe { T::Real::gemm(run.target, product) };
    run.note(execution.trace, execution.threads());
}

/// A product that is part of some other routine. It is logged if nested calls were asked for.
pub(crate) unsafe fn inner_gemm<T: Scalar>(
    run: &Run,
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    c: View<T>,
) {
    // SAFETY: passed on.
    nested(run, "gemm", [c.rows, c.cols, a.cols], [alpha, beta], |run| unsafe {
        gemm(run, alpha, a, b, beta, c)
    });
}

/// Does a `gemm` or a `gemmt`, and logs it if nested calls were asked for.
#[inline(always)]
fn nested<T: Scalar>(
    run: &Run,
    name: &str,
    [m, n, k]: [usize; 3],
    [alpha, beta]: [T; 2],
    multiply: impl FnOnce(&Run),
) {
    let (inner, timer) = (Run::new(run.target), log::start_nested());
    multiply(&inner);
    let execution = inner.execution();
    run.note(execution.trace, execution.threads());
    if let Some(timer) = timer {
        let args = [
            ("m", m.into()),
            ("n", n.into()),
            ("k", k.into()),
            ("alpha", alpha.value()),
            ("beta", beta.value()),
        ];
        let elements = if name == "gemm" { m * n } else { m * (m + 1) / 2 };
        let (routine, flops) = ([T::PREFIX, name].concat(), 2 * T::PARTS * T::PARTS * elements * k);
        timer.finish(execution.record(&routine, &args).flops(flops as u64));
    }
}

/// `C = beta C`. With beta = 0, C is not read.
pub unsafe fn scale<T: Scalar>(run: &Run, beta: T, c: View<T>) {
    let c = if c.prefers_rows() { c.transposed() } else { c };
    if !beta.is_one() && !c.is_empty() {
        for column in (0..c.cols).map(|col| c.col(col)) {
            // SAFETY: passed on.
            unsafe { level1::axpby(run, T::zero(), column, beta, column) };
        }
    }
}

/// `B = alpha A`. With alpha = 0, A is not read.
pub unsafe fn copy<T: Scalar>(run: &Run, alpha: T, a: View<T>, b: View<T>) {
    // SAFETY: passed on.
    unsafe {
        if !alpha.is_zero() && !b.is_empty() {
            pack::copy(run.target, a.matrix, b.matrix, b.rows, b.cols);
            run.note(crate::execution::Trace::VECTOR, 1);
            if a.conj {
                conjugate(run, b);
            }
        }
        scale(run, alpha, b);
    }
}

pub(crate) unsafe fn conjugate<T: Scalar>(run: &Run, a: View<T>) {
    let a = if a.prefers_rows() { a.transposed() } else { a };
    for column in (0..a.cols).filter(|_| T::IS_COMPLEX).map(|col| a.col(col)) {
        // SAFETY: passed on.
        unsafe { level1::copy(run, column.conj_if(true), column) };
    }
}
