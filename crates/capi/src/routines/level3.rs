//! BLAS level 3. A matrix on the right is the transposed problem's matrix on the left.

use std::ffi::c_int;

use vitrum_base::tuning::matmul::is_worth_narrowing;
use vitrum_base::{Run, Triangular};
use vitrum_blas::{self as blas, Blas, Gemm, Product, Symmetry, try_exact};
use vitrum_matmul::narrow::relaxed_gemm;
use vitrum_service::FpmathMode::Strict;
use vitrum_service::get_default_fpmath_mode;
use vitrum_service::log::tap;

use super::{operations, triangle};
use crate::abi::kinds::{Choice, Trans, transposes};
use crate::abi::{Abi, Call, Checked, report_panic, shielded};

fn symmetry(hermitian: bool) -> Symmetry {
    if hermitian { Symmetry::Hermitian } else { Symmetry::Symmetric }
}

pub unsafe fn gemm<T: Blas>(
    call: &mut Call,
    transa: u8,
    transb: u8,
    m: usize,
    n: usize,
    k: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
    beta: T,
    c: *mut T,
    ldc: i64,
) -> Checked {
    call.is_product = true;
    let a = call.input(a, ("lda", lda), [m, k], transa)?;
    let b = call.input(b, ("ldb", ldb), [k, n], transb)?;
    let c = call.output(("c", c), ("ldc", ldc), [m, n])?;
    let run = call.begin::<T>(operations(alpha, [2, m, n, k]), (m + n) * k + m * n)?;
    // SAFETY: the module's rule.
    unsafe { relaxed_gemm(run, alpha, a.as_ref(), b.as_ref(), beta, c.as_mut()) };
    Ok(())
}

/// The usual call of a real `gemm`: valid, and with no record to write. A tiny product takes less time than the
/// general path spends preparing for messages and records.
#[inline(always)]
pub unsafe fn quiet_gemm<T: Gemm>(
    abi: Abi,
    transa: c_int,
    transb: c_int,
    m: i64,
    n: i64,
    k: i64,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
    beta: T,
    c: *mut T,
    ldc: i64,
) -> Option<()> {
    let watch = tap::watch();
    if watch.needs_record || a.is_null() || b.is_null() || c.is_null() {
        return None;
    }
    // A record has the math mode, which only the general path looks at.
    if size_of::<T>() == 4 && watch.receipt.is_some() && get_default_fpmath_mode() != Strict {
        return None;
    }
    let call = Call::new(abi).ok()?;
    let transa = Trans::letter(abi.cblas, transa)? != b'N';
    let transb = Trans::letter(abi.cblas, transb)? != b'N';
    let (left, right) = ((a, lda, transa, m), (b, ldb, transb, n));
    let sides = if call.row_major { [right, left] } else { [left, right] };
    // SAFETY: the module's rule.
    if unsafe { repeated_gemm(&call.run, sides, k, [alpha, beta], (c, ldc)) } {
        call.sign(watch);
        return Some(());
    }

    if (m | n | k) < 0 {
        return None;
    }
    let (m, n, k) = (m as usize, n as usize, k as usize);
    if size_of::<T>() == 4 && is_worth_narrowing(m, n, k) {
        return None;
    }
    let a = call.matrix(a, ("lda", lda), [m, k], transa).ok()?;
    let b = call.matrix(b, ("ldb", ldb), [k, n], transb).ok()?;
    let c = call.matrix(c, ("ldc", ldc), [m, n], false).ok()?;
    let (target, product) = (call.run.target, Product::new([m, n, k], [alpha, beta], [a, b, c]));
    // SAFETY: the module's rule.
    match shielded(|| unsafe { T::gemm(target, &product) }) {
        Some(execution) => call.run.include(execution),
        None => report_panic(if size_of::<T>() == 4 { "sgemm" } else { "dgemm" }),
    }
    call.sign(watch);
    Some(())
}

/// A column-major product, if it has an exact kernel. Each side is a matrix, its leading dimension,
/// whether it is transposed, and its size in C.
#[inline(always)]
unsafe fn repeated_gemm<T: Gemm>(
    run: &Run,
    [(a, lda, transa, m), (b, ldb, transb, n)]: [(*mut T, i64, bool, i64); 2],
    k: i64,
    scalars: [T; 2],
    (c, ldc): (*mut T, i64),
) -> bool {
    let valid = lda >= m && ldc >= m && ldb >= if transb { n } else { k };
    // Negative numbers become too large for any kernel.
    let (sizes, strides) = ([m, n, k].map(|it| it as usize), [lda, ldb, ldc].map(|it| it as usize));
    // SAFETY: the module's rule.
    valid && !transa && unsafe { try_exact(run, sizes, scalars, [a, b, c], strides, transb) }
}

/// `symm` and `hemm`
pub unsafe fn symm<T: Blas, const HERMITIAN: bool>(
    call: &mut Call,
    side: u8,
    uplo: u8,
    m: usize,
    n: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
    beta: T,
    c: *mut T,
    ldc: i64,
) -> Checked {
    let (size, triangle) = (if side == b'L' { m } else { n }, triangle(uplo));
    let a = call.input(a, ("lda", lda), [size, size], b'N')?;
    let b = call.input(b, ("ldb", ldb), [m, n], b'N')?;
    let c = call.output(("c", c), ("ldc", ldc), [m, n])?;
    let run =
        call.begin::<T>(operations(alpha, [2, m, n, size]), size * (size + 1) / 2 + 2 * m * n)?;
    let (a, triangle, b, c) = match side {
        b'L' => (a, triangle, b, c),
        _ => (a.transposed(), triangle.flipped(), b.transposed(), c.transposed()),
    };
    // SAFETY: the module's rule.
    let (a, b, c) = unsafe { (a.as_ref(), b.as_ref(), c.as_mut()) };
    blas::symmetric_multiply(run, alpha, (a, triangle, symmetry(HERMITIAN)), b, beta, c);
    Ok(())
}

/// `syrk`, and `herk` with real scalars.
pub unsafe fn syrk<T: Blas, const HERMITIAN: bool>(
    call: &mut Call,
    uplo: u8,
    trans: u8,
    n: usize,
    k: usize,
    alpha: impl Into<T>,
    a: *mut T,
    lda: i64,
    beta: impl Into<T>,
    c: *mut T,
    ldc: i64,
) -> Checked {
    let (alpha, a) = (alpha.into(), call.input(a, ("lda", lda), [n, k], trans)?);
    let c = call.output(("c", c), ("ldc", ldc), [n, n])?;
    let run = call.begin::<T>(operations(alpha, [n, n + 1, k]), n * k + n * (n + 1) / 2)?;
    // SAFETY: the module's rule.
    let (a, c) = unsafe { (a.as_ref(), (c.as_mut(), triangle(uplo), symmetry(HERMITIAN))) };
    blas::triangle_update(run, alpha, a, a.transposed().conj_if(HERMITIAN), beta.into(), c);
    Ok(())
}

/// `syr2k`, and `her2k` with a real beta.
pub unsafe fn syr2k<T: Blas, const HERMITIAN: bool>(
    call: &mut Call,
    uplo: u8,
    trans: u8,
    n: usize,
    k: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
    beta: impl Into<T>,
    c: *mut T,
    ldc: i64,
) -> Checked {
    let a = call.input(a, ("lda", lda), [n, k], trans)?;
    let b = call.input(b, ("ldb", ldb), [n, k], trans)?;
    let c = call.output(("c", c), ("ldc", ldc), [n, n])?;
    let run = call.begin::<T>(operations(alpha, [2, n, n + 1, k]), 2 * n * k + n * (n + 1) / 2)?;
    // SAFETY: the module's rule.
    let (a, b, mut c) = unsafe { (a.as_ref(), b.as_ref(), c.as_mut()) };
    for (alpha, left, right, beta) in
        [(alpha, a, b, beta.into()), (alpha.conj_if(HERMITIAN), b, a, T::one())]
    {
        let c = (c.rb_mut(), triangle(uplo), symmetry(HERMITIAN));
        blas::triangle_update(run, alpha, left, right.transposed().conj_if(HERMITIAN), beta, c);
    }
    Ok(())
}

/// `trmm` and `trsm`
pub unsafe fn tr<T: Blas, const SOLVE: bool>(
    call: &mut Call,
    side: u8,
    uplo: u8,
    transa: u8,
    diag: u8,
    m: usize,
    n: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
) -> Checked {
    let size = if side == b'L' { m } else { n };
    let view = call.input(a, ("lda", lda), [size, size], transa)?;
    let b = call.output(("b", b), ("ldb", ldb), [m, n])?;
    let run = call.begin::<T>(operations(alpha, [m, n, size]), size * (size + 1) / 2 + m * n)?;
    let triangle = if transposes(transa) { triangle(uplo).flipped() } else { triangle(uplo) };
    // SAFETY: the module's rule.
    let (matrix, b) = unsafe { (view.as_ref(), b.as_mut()) };
    let a = Triangular { matrix, triangle, unit: diag == b'U' };
    let (a, b) = if side == b'L' { (a, b) } else { (a.transposed(), b.transposed()) };
    let apply = if SOLVE { blas::triangular_solve } else { blas::triangular_multiply };
    apply(run, alpha, a, b);
    Ok(())
}
