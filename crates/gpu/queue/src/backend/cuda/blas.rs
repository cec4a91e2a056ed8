//! cuBLAS. Each function has the safety rules of `Stream::run`.

use std::ffi::c_void;
use std::ptr::from_ref;

use super::api::cublas::{
    self as blas, cublasComputeType_t as Compute, cublasOperation_t as Operation,
    cudaDataType_t as Type,
};
use super::api::{Checked, Owned, get};
use super::stream::Work;
use crate::backend::{Gemm, Operand, Started};
use crate::{DataType, FpmathMode, Result};

pub(super) type Handle = Owned<blas::cublasHandle_t, blas::cublasStatus_t>;

fn handle(work: &mut Work) -> Result<blas::cublasHandle_t> {
    if let Some(handle) = &work.kept.blas {
        return Ok(handle.0);
    }
    blas::load()?;
    // SAFETY: the handle is new, and the stream outlives it.
    unsafe {
        let handle = get("cublasCreate", |it| blas::cublasCreate_v2(it))?;
        let handle = Owned::new(handle, blas::cublasDestroy_v2);
        blas::cublasSetStream_v2(handle.0, work.stream.cast()).check("cublasSetStream")?;
        // cuBLAS may otherwise add the partial sums of a long product in a 16-bit output's type.
        let mode = blas::cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
        blas::cublasSetMathMode(handle.0, mode).check("cublasSetMathMode")?;
        Ok(work.kept.blas.insert(handle).0)
    }
}

fn operation(operand: &Operand) -> Operation {
    if operand.row_major { Operation::CUBLAS_OP_T } else { Operation::CUBLAS_OP_N }
}

fn cuda_type(data_type: DataType) -> Type {
    match data_type {
        DataType::F16 => Type::CUDA_R_16F,
        DataType::Bf16 => Type::CUDA_R_16BF,
        DataType::F64 => Type::CUDA_R_64F,
        _ => Type::CUDA_R_32F,
    }
}

/// Sums are never narrower than f32. Tensor cores take f16 from capability 7, the others from 8.
fn compute_type(
    input: DataType,
    mode: FpmathMode,
    capability: i32,
) -> (Compute, Option<&'static str>) {
    let may_use = |narrow, since| mode.includes(narrow) && capability >= since;
    match input {
        DataType::F64 => (Compute::CUBLAS_COMPUTE_64F, None),
        DataType::F32 if may_use(FpmathMode::Bf16, 80) => {
            (Compute::CUBLAS_COMPUTE_32F_FAST_16BF, Some("bf16"))
        }
        DataType::F32 if may_use(FpmathMode::F16, 70) => {
            (Compute::CUBLAS_COMPUTE_32F_FAST_16F, Some("f16"))
        }
        DataType::F32 if may_use(FpmathMode::Tf32, 80) => {
            (Compute::CUBLAS_COMPUTE_32F_FAST_TF32, Some("tf32"))
        }
        _ => (Compute::CUBLAS_COMPUTE_32F, None),
    }
}

#[rustfmt::skip]
pub(super) unsafe fn gemm(work: &mut Work, gemm: &Gemm) -> Result<Started> {
    let (Gemm { a, b, c, .. }, handle) = (gemm, handle(work)?);
    let (compute, precision) = compute_type(a.data_type, gemm.math_mode, work.gpu.capability);
    // Scalars have the type of the sums.
    let (doubles, singles) = ([gemm.alpha, gemm.beta], [gemm.alpha as f32, gemm.beta as f32]);
    let [alpha, beta]: [*const c_void; 2] = [0, 1].map(|it| {
        if c.data_type.is_double() { from_ref(&doubles[it]).cast() } else { from_ref(&singles[it]).cast() }
    });
    let [m, n, k, lda, ldb, ldc, batch] =
        [c.rows, c.cols, a.cols, a.leading, b.leading, c.leading, c.batch].map(|it| it as i32);
    let [input, output] = [a.data_type, c.data_type].map(cuda_type);
    let algorithm = blas::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT;
    work.begin()?;
    // SAFETY: the caller vouches for the operands, and the scalars are read before the call returns.
    unsafe {
        if batch == 1 {
            blas::cublasGemmEx(
                handle, operation(a), operation(b), m, n, k,
                alpha, a.place.pointer(), input, lda, b.place.pointer(), input, ldb,
                beta, c.place.pointer(), output, ldc, compute, algorithm,
            ).check("cublasGemmEx")
        } else {
            blas::cublasGemmStridedBatchedEx(
                handle, operation(a), operation(b), m, n, k,
                alpha, a.place.pointer(), input, lda, a.batch_stride as i64,
                b.place.pointer(), input, ldb, b.batch_stride as i64,
                beta, c.place.pointer(), output, ldc, c.batch_stride as i64,
                batch, compute, algorithm,
            ).check("cublasGemmStridedBatchedEx")
        }?;
    }
    Ok(Started { precision, ..Started::untimed("cublas") })
}

#[rustfmt::skip]
pub(super) unsafe fn gemv(work: &mut Work, gemv: &Gemm) -> Result<()> {
    let (Gemm { alpha, a, b: x, beta, c: y, .. }, handle) = (gemv, handle(work)?);
    // cuBLAS takes the sizes of the matrix as it is stored.
    let stored = if a.row_major { a.t() } else { *a };
    let [m, n, lda, incx, incy] =
        [stored.rows, stored.cols, a.leading, x.strides()[0], y.strides()[0]].map(|it| it as i32);
    work.begin()?;
    // SAFETY: the caller vouches for the operands, and the scalars are read before the call returns.
    let status = unsafe {
        if a.data_type.is_double() {
            blas::cublasDgemv_v2(
                handle, operation(a), m, n, alpha, a.place.pointer(), lda,
                x.place.pointer(), incx, beta, y.place.pointer(), incy,
            )
        } else {
            blas::cublasSgemv_v2(
                handle, operation(a), m, n, &(*alpha as f32), a.place.pointer(), lda,
                x.place.pointer(), incx, &(*beta as f32), y.place.pointer(), incy,
            )
        }
    };
    status.check("cublas<t>gemv")
}
