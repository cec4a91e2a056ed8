//! GEMM against cuBLAS called directly, through cudarc's own wrappers and none of vitrum's.

use std::time::Instant;

use anyhow::{Result, ensure};
use cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N;
use cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use cudarc::driver::{CudaContext, DeviceRepr};
use vitrum_gpu::{Element, Matrix};

use super::timing::{judge, ratio};
use crate::reference::{self, random};
use crate::stored::tolerance;
use crate::subject::Subject;

const CALLS: u32 = 4;

fn race<T>(subject: &Subject, from: fn(f64) -> T) -> Result<String>
where
    T: Element + DeviceRepr + Into<f64>,
    CudaBlas: Gemm<T>,
{
    // Enough tiles for every multiprocessor, several times over.
    let n = (subject.compute_units() * 32).next_power_of_two().min(4096);
    let (queue, values) =
        (&subject.queue, || (0..n * n).map(|_| from(random())).collect::<Vec<_>>());
    let (a, b) = (values(), values());
    let own = [queue.upload(&a)?, queue.upload(&b)?, queue.zeros(T::TYPE, n * n)?];
    let [own_a, own_b, own_c] = own.each_ref().map(|it| Matrix::col_major(it, n, n));
    let ours =
        || subject.time(|| (0..CALLS).try_for_each(|_| queue.gemm(1.0, own_a, own_b, 0.0, own_c)));
    // This also loads cuBLAS from wherever it is, so that cudarc finds it.
    ours()?;

    let context = CudaContext::new(subject.device.description().device_id)?;
    // SAFETY: these slices are used on one stream. Tracking would add events to the direct calls.
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream()?;
    let (blas, mut c) = (CudaBlas::new(stream.clone())?, stream.clone_htod(&a)?);
    let (a, b, size) = (stream.clone_htod(&a)?, stream.clone_htod(&b)?, n as i32);
    #[rustfmt::skip]
    let config = GemmConfig {
        transa: CUBLAS_OP_N, transb: CUBLAS_OP_N, m: size, n: size, k: size,
        alpha: from(1.0), beta: from(0.0), lda: size, ldb: size, ldc: size,
    };
    let mut direct = || {
        let began = Instant::now();
        // SAFETY: all three are square matrices of that size.
        (0..CALLS).try_for_each(|_| unsafe { blas.gemm(config, &a, &b, &mut c) })?;
        stream.synchronize()?;
        Ok(began.elapsed())
    };
    direct()?;
    let ratio = ratio(ours, direct)?;

    let [got, expected] = [queue.download::<T>(&own[2])?, stream.clone_dtoh(&c)?]
        .map(|values| values.into_iter().map(Into::into).collect::<Vec<f64>>());
    let error = reference::error(&got, &expected);
    ensure!(error <= tolerance(T::TYPE), "the results differ by {error:.1e}");
    let gflops = 2.0 * (n as f64).powi(3) * f64::from(CALLS) / ours()?.as_secs_f64() / 1e9;
    judge(
        ratio <= 1.02,
        format!("{ratio:.3} of its time for {n}x{n}x{n}, {gflops:.0} GFLOP/s (target: 1.02)"),
    )
}

pub fn check(subject: &Subject) {
    subject.check("gemm f32 against cuBLAS", || race(subject, |value| value as f32));
    subject.check("gemm f64 against cuBLAS", || race(subject, |value| value));
}
