//! BLAS's products on the bf16 kernels: those of bf16 matrices, and f32 ones if the math mode allows.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_service::{FpmathMode, get_default_fpmath_mode, log};

use super::{
    DataType, Finish, Gain, Inputs, Method, Operand, Plan, Problem, Weights, best_for_bf16,
    bf16_gain, driver,
};
use crate::{Matrix, Run, Scalar, View, level3};

/// Whether rounding both operands to bf16 is repaid by the products, if they run twice as fast.
#[inline(always)]
pub fn is_worth_narrowing(m: usize, n: usize, k: usize) -> bool {
    m.min(n) >= 96 && k >= 32
}

/// `C = alpha A B + beta C` by `method`, where alpha is not 0. `None`, with C untouched, if memory
/// is short or C is contiguous neither way.
///
/// # Safety
/// As [`Plan::new`], and the rule of [`View`]. A and B hold `data_type`.
pub unsafe fn gemm_on<T>(
    run: &Run,
    method: Method,
    (data_type, k): (DataType, usize),
    scalars: [f32; 2],
    [a, b]: [Matrix<T>; 2],
    c: View<f32>,
) -> Option<()> {
    let (a, b, c) = match c.matrix {
        matrix if matrix.has_contiguous_rows() => (a, b, c),
        matrix if matrix.has_contiguous_columns() => {
            (b.transposed(), a.transposed(), c.transposed())
        }
        _ => return None,
    };
    let [src, weights] = [a, b].map(|it| Operand::of(data_type, it));
    let (m, n, dst) = (c.rows, c.cols, Operand::of(DataType::F32, c.matrix));
    let problem = Problem { m, n, k, src, weights, dst, batch: Problem::SINGLE, reads_dst: false };
    let (src, weights, dst) =
        (a.start.cast(), Weights::Plain(b.start.cast()), c.matrix.start.cast());
    let inputs = Inputs { src, weights, dst, scalars, finish: Finish::NOTHING };
    if m > 0 && n > 0 {
        // SAFETY: passed on.
        unsafe { driver::run(run, &Plan::new(run.target, method, problem)?, &inputs) }?;
        run.note(method.trace(), 1);
    }
    Some(())
}

/// [`level3::gemm`] under the default math mode, for a product that a user asked for.
#[inline(always)]
pub unsafe fn relaxed_gemm<T: Scalar>(
    run: &Run,
    alpha: T,
    a: View<T>,
    b: View<T>,
    beta: T,
    c: View<T>,
) {
    // SAFETY: passed on. Only f32 has four bytes.
    unsafe {
        if size_of::<T>() == 4 && get_default_fpmath_mode() != FpmathMode::Strict {
            let scalars = [alpha, beta].map(|it| std::mem::transmute_copy(&it));
            let [a, b, c] = [a, b, c].map(|it| {
                let Matrix { start, row_stride, col_stride } = it.matrix;
                View::new(Matrix { start: start.cast(), row_stride, col_stride }, it.rows, it.cols)
            });
            if narrowed(run, scalars, [a, b, c]).is_some() {
                return;
            }
        }
        level3::gemm(run, alpha, a, b, beta, c);
    }
}

unsafe fn narrowed(run: &Run, scalars: [f32; 2], [a, b, c]: [View<f32>; 3]) -> Option<()> {
    let mode = get_default_fpmath_mode();
    run.allow(mode);
    let (which, refusal) = match best_for_bf16(run.target) {
        _ if !mode.includes(FpmathMode::Bf16) || scalars[0] == 0.0 => return None,
        None => (0, "the processor or the ISA cap lacks avx512_core_bf16"),
        _ if !is_worth_narrowing(c.rows, c.cols, a.cols) => {
            (1, "the product is too small to repay rounding")
        }
        _ if bf16_gain() != Gain::Clear => (2, "bf16 is no faster than f32 on this processor"),
        Some(method) => {
            // SAFETY: the method is allowed, and the rest is passed on.
            return unsafe {
                gemm_on(run, method, (DataType::F32, a.cols), scalars, [a.matrix, b.matrix], c)
            };
        }
    };
    // Once for each reason, since a program may make millions of such calls.
    static TOLD: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];
    if !TOLD[which].load(Relaxed) && !TOLD[which].swap(true, Relaxed) {
        log::passed_over("sgemm", Method::FLOAT[0].name(), refusal);
    }
    None
}
