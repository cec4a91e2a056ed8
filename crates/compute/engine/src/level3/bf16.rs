//! The product of bf16 matrices, summed in f32.

use super::scale;
use crate::execution::Trace;
use crate::matmul::{
    DataType, Gain, Method, Precision, best_for_bf16, bf16_gain, gemm_on, widen_bf16,
};
use crate::{Matrix, Run, View};

/// `C = alpha A B + beta C` with `k` terms in each sum.
pub unsafe fn gemm_bf16(
    run: &Run,
    k: usize,
    alpha: f32,
    [a, b]: [Matrix<u16>; 2],
    beta: f32,
    c: View<f32>,
) {
    // Widening is exact, so the f32 kernels can do the work too.
    let widened = [run.target.unit, None].map(|unit| Method { precision: Precision::F32, unit });
    let mut methods =
        best_for_bf16(run.target).filter(|_| bf16_gain() != Gain::Loss).into_iter().chain(widened);
    let multiplies = alpha != 0.0 && k > 0;
    // SAFETY: the rule of `View`, and the target has each of these methods.
    unsafe {
        let done =
            |method| gemm_on(run, method, (DataType::Bf16, k), [alpha, beta], [a, b], c).is_some();
        if multiplies && methods.any(done) {
            return;
        }
        scale(run, beta, c);
        for col in (0..c.cols).filter(|_| multiplies) {
            run.note(Trace::PLAIN, 1);
            for row in 0..c.rows {
                let term = |step| widen_bf16(*a.at(row, step)) * widen_bf16(*b.at(step, col));
                c.set(row, col, c.get(row, col) + alpha * (0..k).map(term).sum::<f32>());
            }
        }
    }
}
