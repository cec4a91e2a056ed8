//! Operations and bytes, for logs that lack them. They are counted as vitrum's own records do.

use super::Arg::*;
use super::{Args, Routine, scalar_class};

/// Real operations, to leading order, and the size of the operands.
pub(crate) fn work(routine: &Routine, args: &Args) -> Option<(f64, f64)> {
    let size = |arg| args.size(arg).map(|size| size as f64);
    let n = size(N)?;
    let parts = if routine.element.complex { 2.0 } else { 1.0 };
    let triangle = |n: f64| n * (n + 1.0) / 2.0;
    let band = || size(K).map_or(triangle(n), |k| n * n.min(k + 1.0));
    let order = || if args.letter(Side) == Some(b'R') { Some(n) } else { size(M) };
    let solving = || Some((2.0 * n * n * size(Nrhs)?, n * size(Nrhs)?));

    // Operations as if the type were real, and elements.
    let (operations, elements) = match routine.stem {
        stem if stem == "gemm" || stem == "bgemm" || stem.starts_with("gemm_") => {
            let (m, k) = (size(M)?, size(K)?);
            let input_share = match (routine.is_narrow(), stem == "gemm_s8u8s32") {
                (false, _) => 1.0,
                (true, false) => 0.5,
                (true, true) => 0.25,
            };
            (2.0 * m * n * k, (m + n) * k * input_share + m * n)
        }
        "swap" | "copy" => (0.0, 2.0 * n),
        "amax" => (0.0, n),
        "scal" if matches!(&*routine.name, "csscal" | "zdscal") => (n / parts, n),
        "scal" => (n, n),
        "asum" => (n / parts, n),
        "nrm2" => (2.0 * n / parts, n),
        "axpy" | "dot" | "dotu" | "dotc" => (2.0 * n, 2.0 * n),
        "axpby" if args.get(Beta).map(scalar_class) == Some("1") => (2.0 * n, 2.0 * n),
        "axpby" => (3.0 * n, 2.0 * n),
        "rot" => (6.0 * n / parts, 2.0 * n),
        "gemv" | "ger" | "geru" | "gerc" => size(M).map(|m| (2.0 * m * n, m * n + m + n))?,
        "gbmv" => {
            let m = size(M)?;
            let stored = m.min(n) * m.max(n).min(size(Kl)? + size(Ku)? + 1.0);
            (2.0 * stored, stored + m + n)
        }
        "symv" | "hemv" | "sbmv" | "hbmv" | "spmv" | "hpmv" | "syr2" | "her2" | "spr2" | "hpr2" => {
            (4.0 * band(), band() + 2.0 * n)
        }
        "trmv" | "trsv" | "tbmv" | "tbsv" | "tpmv" | "tpsv" | "syr" | "her" | "spr" | "hpr" => {
            (2.0 * band(), band() + n)
        }
        "gemmt" | "gemmtr" => {
            size(K).map(|k| (2.0 * triangle(n) * k, 2.0 * n * k + triangle(n)))?
        }
        "symm" | "hemm" => (2.0 * size(M)? * n * order()?, triangle(order()?) + 2.0 * size(M)? * n),
        "trmm" | "trsm" => (size(M)? * n * order()?, triangle(order()?) + size(M)? * n),
        "syrk" | "herk" => size(K).map(|k| (2.0 * triangle(n) * k, n * k + triangle(n)))?,
        "syr2k" | "her2k" => size(K).map(|k| (4.0 * triangle(n) * k, 2.0 * n * k + triangle(n)))?,
        "omatcopy" => size(M).map(|m| (m * n, 2.0 * m * n))?,
        "getrf" => size(M).map(|m| (elimination(m, n), m * n))?,
        "geqrf" | "gelqf" => size(M).map(|m| (2.0 * elimination(m, n), m * n))?,
        "potrf" => (n * n * n / 3.0, triangle(n)),
        "getrs" => solving().map(|(solve, b)| (solve, n * n + b))?,
        "gesv" => solving().map(|(solve, b)| (solve + elimination(n, n), n * n + b))?,
        "potrs" => solving().map(|(solve, b)| (solve, triangle(n) + b))?,
        "posv" => solving().map(|(solve, b)| (solve + n * n * n / 3.0, triangle(n) + b))?,
        "fft" => {
            let points = n * size(M).unwrap_or(1.0) * size(K).unwrap_or(1.0);
            (2.5 / parts * points * points.max(1.0).log2(), 2.0 * points)
        }
        _ => return None,
    };
    let batch = args.batch()? as f64;
    Some((batch * operations * parts * parts, batch * elements * routine.element.bytes() as f64))
}

/// The operations of an LU factorization. Householder's QR takes twice as many.
fn elimination(m: f64, n: f64) -> f64 {
    let (short, long) = (m.min(n), m.max(n));
    short * short * (long - short / 3.0)
}
