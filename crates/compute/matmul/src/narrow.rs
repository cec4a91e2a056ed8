//! BLAS's products on the bf16 kernels: those of bf16 matrices, and f32 ones if the math mode allows.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_base::tuning::matmul::is_worth_narrowing;
use vitrum_base::{MatMut, MatRef, Matrix, RawMat, Run, Trace};
use vitrum_blas::Blas;
use vitrum_service::{FpmathMode, get_default_fpmath_mode, log};

use crate::engine::{
    DataType, Finish, Gain, Inputs, Method, Operand, Plan, Precision, Problem, Weights,
    best_for_bf16, bf16_gain, driver, widen_bf16,
};

/// `C = alpha A B + beta C` by `method`, where alpha is not 0. `None`, with C untouched, if memory
/// is short or C is contiguous neither way.
///
/// # Safety
/// The rule of [`RawMat`]. A and B hold `data_type`, which the method must suit, and the CPU has its ISA.
pub unsafe fn gemm_on<T>(
    run: &Run,
    method: Method,
    (data_type, k): (DataType, usize),
    scalars: [f32; 2],
    [a, b]: [Matrix<T>; 2],
    c: RawMat<f32>,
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

/// [`vitrum_blas::gemm()`] under the default math mode, for a product that a user asked for.
#[inline(always)]
pub fn relaxed_gemm<T: Blas>(
    run: &Run,
    alpha: T,
    a: MatRef<T>,
    b: MatRef<T>,
    beta: T,
    c: MatMut<T>,
) {
    if size_of::<T>() == 4 && get_default_fpmath_mode() != FpmathMode::Strict {
        assert!(
            [a.rows(), a.cols(), b.cols()] == [c.rows(), b.rows(), c.cols()],
            "the sizes do not match"
        );
        let views =
            [a.raw(), b.raw(), c.raw()].map(|it| RawMat::new(it.matrix.cast(), it.rows, it.cols));
        // SAFETY: only f32 has four bytes. The sizes match, and the borrows keep C apart.
        if unsafe { narrowed(run, [alpha, beta].map(bytemuck::cast), views) }.is_some() {
            return;
        }
    }
    vitrum_blas::gemm(run, alpha, a, b, beta, c);
}

unsafe fn narrowed(run: &Run, scalars: [f32; 2], [a, b, c]: [RawMat<f32>; 3]) -> Option<()> {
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

/// `C = alpha A B + beta C` for bf16 matrices, with `k` terms in each sum, which is formed in f32.
///
/// # Safety
/// The rule of [`RawMat`].
pub unsafe fn gemm_bf16(
    run: &Run,
    k: usize,
    alpha: f32,
    [a, b]: [Matrix<u16>; 2],
    beta: f32,
    c: RawMat<f32>,
) {
    // Widening is exact, so the f32 kernels can do the work too.
    let widened = [run.target.unit(), None].map(|unit| Method { precision: Precision::F32, unit });
    let mut methods =
        best_for_bf16(run.target).filter(|_| bf16_gain() != Gain::Loss).into_iter().chain(widened);
    let multiplies = alpha != 0.0 && k > 0;
    // SAFETY: the rule of `RawMat`, and the target has each of these methods.
    unsafe {
        let done =
            |method| gemm_on(run, method, (DataType::Bf16, k), [alpha, beta], [a, b], c).is_some();
        if multiplies && methods.any(done) {
            return;
        }
        vitrum_blas::scale(run, beta, c.as_mut());
        for col in (0..c.cols).filter(|_| multiplies) {
            run.note(Trace::PLAIN, 1);
            for row in 0..c.rows {
                let term = |step| widen_bf16(*a.at(row, step)) * widen_bf16(*b.at(step, col));
                c.set(row, col, c.get(row, col) + alpha * (0..k).map(term).sum::<f32>());
            }
        }
    }
}
