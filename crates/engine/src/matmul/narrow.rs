//! BLAS's products on the bf16 kernels: those of bf16 matrices, and f32 ones if the math mode allows.

use std::time::{Duration, Instant};

use vitrum_jit::Precision;
use vitrum_service::process::Lazy;
use vitrum_service::{FpmathMode, get_default_fpmath_mode, isa_allowed, log};

use super::{DataType, Finish, Inputs, Method, Operand, Plan, Problem, Weights};
use crate::{Matrix, Run, Scalar, Target, View, level3};

/// The first of `Method::FLOAT` that the cap and the hints allow, if it multiplies bf16.
pub(crate) fn best_for_bf16(target: &Target) -> Option<Method> {
    let wide = target.unit == Some(super::Unit::Avx512);
    let method = Method::FLOAT[usize::from(!wide)];
    (target.unit.is_some() && isa_allowed(method.isa(target))).then_some(method)
}

/// Whether rounding both operands to bf16 is repaid by the products, if they run twice as fast.
#[inline(always)]
pub fn is_worth_narrowing(m: usize, n: usize, k: usize) -> bool {
    m.min(n) >= 96 && k >= 32
}

/// Whether the bf16 kernels are allowed, and clearly faster than the f32 ones.
///
/// That is measured once, as no feature tells: the instruction does twice the work of a
/// multiply-add, and takes as long on some processors but twice as long or more on others.
pub fn bf16_is_faster() -> bool {
    static FASTER: Lazy<bool> = Lazy::new(|| {
        let target = Target::current().with_threads(1);
        let compare = |narrow: Method| {
            let methods = [narrow, Method { precision: Precision::F32, unit: target.unit }];
            // SAFETY: both methods are allowed, so the CPU has them.
            let [narrow, wide] = unsafe { best_times(&target, methods) }?;
            Some(7 * narrow < 5 * wide)
        };
        best_for_bf16(&target).and_then(compare).unwrap_or(false)
    });
    *FASTER
}

/// The least of many short times for each method, on a product that fits the L1 cache.
unsafe fn best_times(target: &Target, methods: [Method; 2]) -> Option<[Duration; 2]> {
    const SIZES: [usize; 3] = [24, 48, 96];
    let [m, n, k] = SIZES;
    let mut memory = Vec::<u32>::new();
    memory.try_reserve_exact((m + n) * k + m * n + 16).ok()?;
    memory.resize(memory.capacity(), 0);
    let weights = memory.as_mut_ptr().wrapping_add(memory.as_ptr().align_offset(64).min(16));
    let (src, dst) = (weights.wrapping_add(n * k).cast(), weights.wrapping_add((m + n) * k).cast());
    let inputs = Inputs {
        src,
        weights: Weights::Packed(weights),
        dst,
        scalars: [1.0, 0.0],
        finish: Finish::NOTHING,
    };
    let plans = methods.map(|method| {
        let data_type =
            if method.precision == Precision::Bf16 { DataType::Bf16 } else { DataType::F32 };
        let rows = |data_type, cols: usize| Operand {
            data_type,
            row_stride: cols as isize,
            col_stride: 1,
        };
        let (src, weights, dst) = (rows(data_type, k), rows(data_type, n), rows(DataType::F32, n));
        let problem =
            Problem { m, n, k, src, weights, dst, batch: Problem::SINGLE, reads_dst: false };
        // SAFETY: the caller vouches for the ISA, and the types are the method's own.
        unsafe { Plan::new(target, method, problem) }
    });
    let mut best = [Duration::MAX; 2];
    for _ in 0..64 {
        for (plan, best) in plans.iter().zip(&mut best) {
            let start = Instant::now();
            // SAFETY: the memory holds all three operands, and zeros are valid packed weights.
            unsafe { plan.as_ref()?.execute(&inputs) }?;
            *best = start.elapsed().min(*best);
        }
    }
    Some(best)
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
    // SAFETY: passed on.
    let execution = unsafe { Plan::new(run.target, method, problem)?.execute(&inputs) }?;
    run.note(execution.trace, execution.threads());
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
    let refusal = match best_for_bf16(run.target) {
        _ if !mode.includes(FpmathMode::Bf16) || scalars[0] == 0.0 => return None,
        _ if !is_worth_narrowing(c.rows, c.cols, a.cols) => {
            "the product is too small to repay rounding"
        }
        None => "the processor or the ISA cap lacks avx512_core_bf16",
        Some(_) if !bf16_is_faster() => "bf16 is no faster than f32 on this processor",
        Some(method) => {
            // SAFETY: the method is allowed, and the rest is passed on.
            return unsafe {
                gemm_on(run, method, (DataType::F32, a.cols), scalars, [a.matrix, b.matrix], c)
            };
        }
    };
    log::passed_over("sgemm", Method::FLOAT[0].name(), refusal);
    None
}
