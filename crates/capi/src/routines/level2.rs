//! BLAS level 2. Routines differ in how they describe their matrix, and then share one body.

use vitrum_base::{Mat, Scalar, VecMut, VecRef};
use vitrum_blas::Blas;
use vitrum_blas::level2::{self, Stored, StoredRef};

use super::{operations, triangle, vector};
use crate::abi::kinds::{at_least, conjugates, transposes};
use crate::abi::{Call, Checked};

/// A matrix as it is stored, and about how many elements that is.
type Storage<T, B> = (Stored<T, B>, usize);

unsafe fn band<'a, T: Scalar>(
    call: &Call,
    a: *mut T,
    lda: i64,
    mut size: [usize; 2],
    mut diagonals: [usize; 2],
) -> Checked<Storage<T, &'a [T]>> {
    let width = diagonals[0] + diagonals[1] + 1;
    let lda = at_least("lda", lda, width)?;
    let elements = width.min(size[0].max(size[1])) * size[0].min(size[1]);
    // Row-major storage is the column-major storage of the transpose.
    if call.row_major {
        size.reverse();
        diagonals.reverse();
    }
    // SAFETY: the module's rule.
    Ok((unsafe { Stored::band(a, lda, size, diagonals) }.transposed_if(call.row_major), elements))
}

unsafe fn band_triangle<'a, T: Scalar>(
    call: &Call,
    uplo: u8,
    n: usize,
    k: usize,
    a: *mut T,
    lda: i64,
) -> Checked<Storage<T, &'a [T]>> {
    // SAFETY: passed on.
    unsafe { band(call, a, lda, [n, n], triangle(uplo).diagonals(k)) }
}

unsafe fn dense_triangle<T: Scalar, B>(
    call: &Call,
    uplo: u8,
    n: usize,
    a: *mut T,
    lda: i64,
) -> Checked<Storage<T, B>> {
    let view = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    Ok((Stored::triangle(unsafe { Mat::from_raw(view) }, triangle(uplo)), n * (n + 1) / 2))
}

unsafe fn packed_triangle<T: Scalar, B>(
    call: &Call,
    uplo: u8,
    n: usize,
    ap: *mut T,
) -> Storage<T, B> {
    let triangle = if call.row_major { triangle(uplo).flipped() } else { triangle(uplo) };
    // SAFETY: the module's rule.
    (unsafe { Stored::packed(ap, n, triangle) }.transposed_if(call.row_major), n * (n + 1) / 2)
}

fn applied<T: Scalar>(a: StoredRef<T>, trans: u8) -> StoredRef<T> {
    a.transposed_if(transposes(trans)).conj_if(conjugates(trans))
}

#[inline(always)]
pub unsafe fn gemv<T: Blas>(
    call: &mut Call,
    trans: u8,
    m: usize,
    n: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    x: *mut T,
    incx: i64,
    beta: T,
    y: *mut T,
    incy: i64,
) -> Checked {
    let a = call.input(a, ("lda", lda), if transposes(trans) { [n, m] } else { [m, n] }, trans)?;
    let run = call.begin::<T>(operations(alpha, [2, m, n]), m * n + m + n)?;
    // Unlike `gemm`, an empty matrix leaves `y` unscaled.
    if !a.is_empty() {
        // SAFETY: the module's rule.
        let (a, x, y) = unsafe { (a.as_ref(), vector(x, a.cols, incx), vector(y, a.rows, incy)) };
        vitrum_blas::gemm(run, alpha, a, x.into_column(), beta, y.into_column());
    }
    Ok(())
}

pub unsafe fn gbmv<T: Scalar>(
    call: &mut Call,
    trans: u8,
    m: usize,
    n: usize,
    kl: usize,
    ku: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    x: *mut T,
    incx: i64,
    beta: T,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: the module's rule.
    let (a, elements) = unsafe { band(call, a, lda, [m, n], [kl, ku]) }?;
    let [rows, cols] = if transposes(trans) { [n, m] } else { [m, n] };
    let run = call.begin::<T>(operations(alpha, [2, elements]), elements + m + n)?;
    if m > 0 && n > 0 {
        // SAFETY: the module's rule.
        let (x, y) = unsafe { (vector(x, cols, incx), vector(y, rows, incy)) };
        level2::general(run, alpha, applied(a, trans), x, beta, y);
    }
    Ok(())
}

fn hermitian<T: Scalar>(
    call: &mut Call,
    alpha: T,
    (a, elements): Storage<T, &[T]>,
    x: VecRef<T>,
    beta: T,
    y: VecMut<T>,
) -> Checked {
    let run = call.begin::<T>(operations(alpha, [4, elements]), elements + 2 * x.len())?;
    level2::hermitian(run, alpha, a, x, beta, y);
    Ok(())
}

pub unsafe fn hemv<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    x: *mut T,
    incx: i64,
    beta: T,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        hermitian(
            call,
            alpha,
            dense_triangle(call, uplo, n, a, lda)?,
            vector(x, n, incx),
            beta,
            vector(y, n, incy),
        )
    }
}

pub unsafe fn hbmv<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    k: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    x: *mut T,
    incx: i64,
    beta: T,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        hermitian(
            call,
            alpha,
            band_triangle(call, uplo, n, k, a, lda)?,
            vector(x, n, incx),
            beta,
            vector(y, n, incy),
        )
    }
}

pub unsafe fn hpmv<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    alpha: T,
    ap: *mut T,
    x: *mut T,
    incx: i64,
    beta: T,
    y: *mut T,
    incy: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        hermitian(
            call,
            alpha,
            packed_triangle(call, uplo, n, ap),
            vector(x, n, incx),
            beta,
            vector(y, n, incy),
        )
    }
}

fn triangular<T: Scalar, const SOLVE: bool>(
    call: &mut Call,
    (a, elements): Storage<T, &[T]>,
    trans: u8,
    diag: u8,
    x: VecMut<T>,
) -> Checked {
    let apply = if SOLVE { level2::triangular_solve } else { level2::triangular_multiply };
    apply(call.begin::<T>(2 * elements, elements + x.len())?, applied(a, trans), diag == b'U', x);
    Ok(())
}

/// `trmv` and `trsv`
pub unsafe fn tr<T: Scalar, const SOLVE: bool>(
    call: &mut Call,
    uplo: u8,
    trans: u8,
    diag: u8,
    n: usize,
    a: *mut T,
    lda: i64,
    x: *mut T,
    incx: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        triangular::<T, SOLVE>(
            call,
            dense_triangle(call, uplo, n, a, lda)?,
            trans,
            diag,
            vector(x, n, incx),
        )
    }
}

/// `tbmv` and `tbsv`
pub unsafe fn tb<T: Scalar, const SOLVE: bool>(
    call: &mut Call,
    uplo: u8,
    trans: u8,
    diag: u8,
    n: usize,
    k: usize,
    a: *mut T,
    lda: i64,
    x: *mut T,
    incx: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        triangular::<T, SOLVE>(
            call,
            band_triangle(call, uplo, n, k, a, lda)?,
            trans,
            diag,
            vector(x, n, incx),
        )
    }
}

/// `tpmv` and `tpsv`
pub unsafe fn tp<T: Scalar, const SOLVE: bool>(
    call: &mut Call,
    uplo: u8,
    trans: u8,
    diag: u8,
    n: usize,
    ap: *mut T,
    x: *mut T,
    incx: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        triangular::<T, SOLVE>(
            call,
            packed_triangle(call, uplo, n, ap),
            trans,
            diag,
            vector(x, n, incx),
        )
    }
}

pub unsafe fn ger<T: Scalar, const CONJ: bool>(
    call: &mut Call,
    m: usize,
    n: usize,
    alpha: T,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
    a: *mut T,
    lda: i64,
) -> Checked {
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    let run = call.begin::<T>(operations(alpha, [2, m, n]), m * n + m + n)?;
    if !a.is_empty() {
        // SAFETY: the module's rule.
        let (a, x, y): (_, _, VecRef<T>) =
            unsafe { (a.as_mut(), vector(x, m, incx), vector(y, n, incy)) };
        level2::rank_update(run, &[(alpha, x, y.conj_if(CONJ))], Stored::dense(a), false);
    }
    Ok(())
}

/// Adds `alpha x y^H` to a Hermitian matrix, and its mirror image if there is a `y`.
fn update<T: Scalar>(
    call: &mut Call,
    alpha: T,
    x: VecRef<T>,
    y: Option<VecRef<T>>,
    (a, elements): Storage<T, &mut [T]>,
) -> Checked {
    let (rank, y) = y.map_or((1, x), |y| (2, y));
    let terms = [(alpha, x, y.conj_if(true)), (alpha.conj_if(true), y, x.conj_if(true))];
    let run =
        call.begin::<T>(operations(alpha, [2 * rank, elements]), elements + rank * x.len())?;
    level2::rank_update(run, &terms[..rank], a, T::IS_COMPLEX);
    Ok(())
}

pub unsafe fn her<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    alpha: T::Real,
    x: *mut T,
    incx: i64,
    a: *mut T,
    lda: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        update(
            call,
            T::from_real(alpha),
            vector(x, n, incx),
            None,
            dense_triangle(call, uplo, n, a, lda)?,
        )
    }
}

pub unsafe fn hpr<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    alpha: T::Real,
    x: *mut T,
    incx: i64,
    ap: *mut T,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        update(
            call,
            T::from_real(alpha),
            vector(x, n, incx),
            None,
            packed_triangle(call, uplo, n, ap),
        )
    }
}

pub unsafe fn her2<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    alpha: T,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
    a: *mut T,
    lda: i64,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        update(
            call,
            alpha,
            vector(x, n, incx),
            Some(vector(y, n, incy)),
            dense_triangle(call, uplo, n, a, lda)?,
        )
    }
}

pub unsafe fn hpr2<T: Scalar>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    alpha: T,
    x: *mut T,
    incx: i64,
    y: *mut T,
    incy: i64,
    ap: *mut T,
) -> Checked {
    // SAFETY: passed on.
    unsafe {
        update(
            call,
            alpha,
            vector(x, n, incx),
            Some(vector(y, n, incy)),
            packed_triangle(call, uplo, n, ap),
        )
    }
}
