//! BLAS level 2. Routines differ in how they describe their matrix, and then share one body.

use vitrum_base::{Mat, Scalar, VecMut, VecRef};
use vitrum_blas::level2::{self, Stored, StoredRef};
use vitrum_blas::{Blas, try_exact_gemv};

use super::{triangle, vector};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked};

routines! {
    Gemv(trans: Trans, m: Size, n: Size, alpha: Number<T>, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step, beta: Number<T>, y: Array<T>, incy: Step) {
        gemv::<T> [fortran cblas_layout] {"sgemv": f32, "dgemv": f64, "cgemv": C32, "zgemv": C64};
    }
    Gbmv(trans: Trans, m: Size, n: Size, kl: Size, ku: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, x: Array<T>, incx: Step, beta: Number<T>, y: Array<T>, incy: Step) {
        gbmv::<T> [fortran cblas_layout] {"sgbmv": f32, "dgbmv": f64, "cgbmv": C32, "zgbmv": C64};
    }
    Hemv(uplo: Uplo, n: Size, alpha: Number<T>, a: Array<T>, lda: Int, x: Array<T>, incx: Step,
         beta: Number<T>, y: Array<T>, incy: Step) {
        hemv::<T> [fortran cblas_layout] {"ssymv": f32, "dsymv": f64, "chemv": C32, "zhemv": C64};
    }
    Hbmv(uplo: Uplo, n: Size, k: Size, alpha: Number<T>, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step, beta: Number<T>, y: Array<T>, incy: Step) {
        hbmv::<T> [fortran cblas_layout] {"ssbmv": f32, "dsbmv": f64, "chbmv": C32, "zhbmv": C64};
    }
    Hpmv(uplo: Uplo, n: Size, alpha: Number<T>, ap: Array<T>, x: Array<T>, incx: Step,
         beta: Number<T>, y: Array<T>, incy: Step) {
        hpmv::<T> [fortran cblas_layout] {"sspmv": f32, "dspmv": f64, "chpmv": C32, "zhpmv": C64};
    }
    Trmv(uplo: Uplo, trans: Trans, diag: Diag, n: Size, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step) {
        tr::<T, false> [fortran cblas_layout]
            {"strmv": f32, "dtrmv": f64, "ctrmv": C32, "ztrmv": C64};
        tr::<T, true> [fortran cblas_layout]
            {"strsv": f32, "dtrsv": f64, "ctrsv": C32, "ztrsv": C64};
    }
    Tbmv(uplo: Uplo, trans: Trans, diag: Diag, n: Size, k: Size, a: Array<T>, lda: Int, x: Array<T>,
         incx: Step) {
        tb::<T, false> [fortran cblas_layout]
            {"stbmv": f32, "dtbmv": f64, "ctbmv": C32, "ztbmv": C64};
        tb::<T, true> [fortran cblas_layout]
            {"stbsv": f32, "dtbsv": f64, "ctbsv": C32, "ztbsv": C64};
    }
    Tpmv(uplo: Uplo, trans: Trans, diag: Diag, n: Size, ap: Array<T>, x: Array<T>, incx: Step) {
        tp::<T, false> [fortran cblas_layout]
            {"stpmv": f32, "dtpmv": f64, "ctpmv": C32, "ztpmv": C64};
        tp::<T, true> [fortran cblas_layout]
            {"stpsv": f32, "dtpsv": f64, "ctpsv": C32, "ztpsv": C64};
    }
    Ger(m: Size, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
        a: Array<T>, lda: Int) {
        ger::<T, false> [fortran cblas_layout]
            {"sger": f32, "dger": f64, "cgeru": C32, "zgeru": C64};
        ger::<T, true> [fortran cblas_layout] {"cgerc": C32, "zgerc": C64};
    }
    Her(uplo: Uplo, n: Size, alpha: Number<Part<T>>, x: Array<T>, incx: Step, a: Array<T>,
        lda: Int) {
        her::<T> [fortran cblas_layout] {"ssyr": f32, "dsyr": f64, "cher": C32, "zher": C64};
    }
    Hpr(uplo: Uplo, n: Size, alpha: Number<Part<T>>, x: Array<T>, incx: Step, ap: Array<T>) {
        hpr::<T> [fortran cblas_layout] {"sspr": f32, "dspr": f64, "chpr": C32, "zhpr": C64};
    }
    Her2(uplo: Uplo, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
         a: Array<T>, lda: Int) {
        her2::<T> [fortran cblas_layout] {"ssyr2": f32, "dsyr2": f64, "cher2": C32, "zher2": C64};
    }
    Hpr2(uplo: Uplo, n: Size, alpha: Number<T>, x: Array<T>, incx: Step, y: Array<T>, incy: Step,
         ap: Array<T>) {
        hpr2::<T> [fortran cblas_layout] {"sspr2": f32, "dspr2": f64, "chpr2": C32, "zhpr2": C64};
    }
}

unsafe fn band<'a, T: Scalar>(
    call: &Call,
    a: *mut T,
    lda: i64,
    mut size: [usize; 2],
    mut diagonals: [usize; 2],
) -> Checked<StoredRef<'a, T>> {
    let width = diagonals[0] + diagonals[1] + 1;
    let lda = at_least("lda", lda, width)?;
    // Row-major storage is the column-major storage of the transpose.
    if call.row_major {
        size.reverse();
        diagonals.reverse();
    }
    // SAFETY: the module's rule.
    Ok(unsafe { Stored::band(a, lda, size, diagonals) }.transposed_if(call.row_major))
}

unsafe fn band_triangle<'a, T: Scalar>(
    call: &Call,
    uplo: u8,
    n: usize,
    k: usize,
    a: *mut T,
    lda: i64,
) -> Checked<StoredRef<'a, T>> {
    // SAFETY: passed on.
    unsafe { band(call, a, lda, [n, n], triangle(uplo).diagonals(k)) }
}

#[inline(always)]
unsafe fn dense_triangle<T: Scalar, B>(
    call: &Call,
    uplo: u8,
    n: usize,
    a: *mut T,
    lda: i64,
) -> Checked<Stored<T, B>> {
    let view = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    Ok(Stored::triangle(unsafe { Mat::from_raw(view) }, triangle(uplo)))
}

unsafe fn packed_triangle<T: Scalar, B>(
    call: &Call,
    uplo: u8,
    n: usize,
    ap: *mut T,
) -> Stored<T, B> {
    let triangle = if call.row_major { triangle(uplo).flipped() } else { triangle(uplo) };
    // SAFETY: the module's rule.
    unsafe { Stored::packed(ap, n, triangle) }.transposed_if(call.row_major)
}

#[inline(always)]
fn applied<T: Scalar>(a: StoredRef<T>, trans: u8) -> StoredRef<T> {
    a.transposed_if(transposes(trans)).conj_if(conjugates(trans))
}

#[inline(always)]
unsafe fn gemv<T: Blas>(call: &mut Call, args: Gemv<T>) -> Checked {
    let Gemv { trans, m, n, alpha, a, lda, x, incx, beta, y, incy } = args;
    let a = call.input(a, ("lda", lda), if transposes(trans) { [n, m] } else { [m, n] }, trans)?;
    let run = call.begin_scaled(alpha, [m, n])?;
    let is_plain = !T::IS_COMPLEX && call.row_major == transposes(trans) && (incx, incy) == (1, 1);
    let starts = [a.matrix.start, x, y].map(<*mut T>::cast);
    let (sizes, scalars) = ([a.rows, a.cols], [alpha.re(), beta.re()]);
    // SAFETY: the module's rule.
    if is_plain && unsafe { try_exact_gemv(run, sizes, scalars, starts, lda as usize) } {
        return Ok(());
    }
    // Unlike `gemm`, an empty matrix leaves `y` unscaled.
    if !a.is_empty() {
        // SAFETY: the module's rule.
        let (a, x, y) = unsafe { (a.as_ref(), vector(x, a.cols, incx), vector(y, a.rows, incy)) };
        vitrum_blas::gemm(run, alpha, a, x.into_column(), beta, y.into_column());
    }
    Ok(())
}

unsafe fn gbmv<T: Blas>(call: &mut Call, args: Gbmv<T>) -> Checked {
    let Gbmv { trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy } = args;
    // SAFETY: the module's rule.
    let a = unsafe { band(call, a, lda, [m, n], [kl, ku]) }?;
    let [rows, cols] = if transposes(trans) { [n, m] } else { [m, n] };
    let run = call.begin_scaled(alpha, [m, n])?;
    if m > 0 && n > 0 {
        // SAFETY: the module's rule.
        let (x, y) = unsafe { (vector(x, cols, incx), vector(y, rows, incy)) };
        level2::general(run, alpha, applied(a, trans), x, beta, y);
    }
    Ok(())
}

#[inline(always)]
fn hermitian<T: Blas>(
    call: &mut Call,
    alpha: T,
    a: StoredRef<T>,
    x: VecRef<T>,
    beta: T,
    y: VecMut<T>,
) -> Checked {
    let run = call.begin_scaled(alpha, [x.len()])?;
    level2::hermitian(run, alpha, a, x, beta, y);
    Ok(())
}

#[inline(always)]
unsafe fn hemv<T: Blas>(call: &mut Call, args: Hemv<T>) -> Checked {
    let Hemv { uplo, n, alpha, a, lda, x, incx, beta, y, incy } = args;
    // SAFETY: passed on.
    unsafe {
        let a = dense_triangle(call, uplo, n, a, lda)?;
        hermitian(call, alpha, a, vector(x, n, incx), beta, vector(y, n, incy))
    }
}

unsafe fn hbmv<T: Blas>(call: &mut Call, args: Hbmv<T>) -> Checked {
    let Hbmv { uplo, n, k, alpha, a, lda, x, incx, beta, y, incy } = args;
    // SAFETY: passed on.
    unsafe {
        let a = band_triangle(call, uplo, n, k, a, lda)?;
        hermitian(call, alpha, a, vector(x, n, incx), beta, vector(y, n, incy))
    }
}

unsafe fn hpmv<T: Blas>(call: &mut Call, args: Hpmv<T>) -> Checked {
    let Hpmv { uplo, n, alpha, ap, x, incx, beta, y, incy } = args;
    // SAFETY: passed on.
    unsafe {
        let a = packed_triangle(call, uplo, n, ap);
        hermitian(call, alpha, a, vector(x, n, incx), beta, vector(y, n, incy))
    }
}

#[inline(always)]
fn triangular<T: Blas, const SOLVE: bool>(
    call: &mut Call,
    a: StoredRef<T>,
    trans: u8,
    diag: u8,
    x: VecMut<T>,
) -> Checked {
    let apply = if SOLVE { level2::triangular_solve } else { level2::triangular_multiply };
    apply(call.begin([x.len()])?, applied(a, trans), diag == b'U', x);
    Ok(())
}

/// `trmv` and `trsv`
#[inline(always)]
unsafe fn tr<T: Blas, const SOLVE: bool>(call: &mut Call, args: Trmv<T>) -> Checked {
    let Trmv { uplo, trans, diag, n, a, lda, x, incx } = args;
    // SAFETY: passed on.
    unsafe {
        let a = dense_triangle(call, uplo, n, a, lda)?;
        triangular::<T, SOLVE>(call, a, trans, diag, vector(x, n, incx))
    }
}

/// `tbmv` and `tbsv`
unsafe fn tb<T: Blas, const SOLVE: bool>(call: &mut Call, args: Tbmv<T>) -> Checked {
    let Tbmv { uplo, trans, diag, n, k, a, lda, x, incx } = args;
    // SAFETY: passed on.
    unsafe {
        let a = band_triangle(call, uplo, n, k, a, lda)?;
        triangular::<T, SOLVE>(call, a, trans, diag, vector(x, n, incx))
    }
}

/// `tpmv` and `tpsv`
unsafe fn tp<T: Blas, const SOLVE: bool>(call: &mut Call, args: Tpmv<T>) -> Checked {
    let Tpmv { uplo, trans, diag, n, ap, x, incx } = args;
    // SAFETY: passed on.
    unsafe {
        let a = packed_triangle(call, uplo, n, ap);
        triangular::<T, SOLVE>(call, a, trans, diag, vector(x, n, incx))
    }
}

unsafe fn ger<T: Blas, const CONJ: bool>(call: &mut Call, args: Ger<T>) -> Checked {
    let Ger { m, n, alpha, x, incx, y, incy, a, lda } = args;
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    let run = call.begin_scaled(alpha, [m, n])?;
    if !a.is_empty() {
        // SAFETY: the module's rule.
        let (a, x, y): (_, _, VecRef<T>) =
            unsafe { (a.as_mut(), vector(x, m, incx), vector(y, n, incy)) };
        level2::rank_update(run, &[(alpha, x, y.conj_if(CONJ))], Stored::dense(a), false);
    }
    Ok(())
}

/// Adds `alpha x y^H` to a Hermitian matrix, and its mirror image if there is a `y`.
fn update<T: Blas>(
    call: &mut Call,
    alpha: T,
    x: VecRef<T>,
    y: Option<VecRef<T>>,
    a: Stored<T, &mut [T]>,
) -> Checked {
    let (rank, y) = y.map_or((1, x), |y| (2, y));
    let terms = [(alpha, x, y.conj_if(true)), (alpha.conj_if(true), y, x.conj_if(true))];
    let run = call.begin_scaled(alpha, [x.len()])?;
    level2::rank_update(run, &terms[..rank], a, T::IS_COMPLEX);
    Ok(())
}

unsafe fn her<T: Blas>(call: &mut Call, args: Her<T>) -> Checked {
    let Her { uplo, n, alpha, x, incx, a, lda } = args;
    // SAFETY: passed on.
    unsafe {
        let a = dense_triangle(call, uplo, n, a, lda)?;
        update(call, T::from_real(alpha), vector(x, n, incx), None, a)
    }
}

unsafe fn hpr<T: Blas>(call: &mut Call, args: Hpr<T>) -> Checked {
    let Hpr { uplo, n, alpha, x, incx, ap } = args;
    // SAFETY: passed on.
    unsafe {
        let a = packed_triangle(call, uplo, n, ap);
        update(call, T::from_real(alpha), vector(x, n, incx), None, a)
    }
}

unsafe fn her2<T: Blas>(call: &mut Call, args: Her2<T>) -> Checked {
    let Her2 { uplo, n, alpha, x, incx, y, incy, a, lda } = args;
    // SAFETY: passed on.
    unsafe {
        let a = dense_triangle(call, uplo, n, a, lda)?;
        update(call, alpha, vector(x, n, incx), Some(vector(y, n, incy)), a)
    }
}

unsafe fn hpr2<T: Blas>(call: &mut Call, args: Hpr2<T>) -> Checked {
    let Hpr2 { uplo, n, alpha, x, incx, y, incy, ap } = args;
    // SAFETY: passed on.
    unsafe {
        let a = packed_triangle(call, uplo, n, ap);
        update(call, alpha, vector(x, n, incx), Some(vector(y, n, incy)), a)
    }
}
