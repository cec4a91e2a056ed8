//! LAPACK's norms, copy and row exchanges. The reference checks none of their arguments, and its own routines
//! rely on that, so a negative size means no work and a leading dimension is taken as it is.

use vitrum_base::{Matrix, RawMat, Scalar, Triangle, Vector};
use vitrum_blas::level1;
use vitrum_lapack::{self as lapack, Half, Lapack, Norm, Shape};

use super::indefinite::half;
use super::workspace::integers;
use crate::abi::kinds::*;
use crate::abi::{Call, Checked, Fault, Rule};

routines! {
    Lange(norm: AnyNorm, m: Count, n: Count, a: Array<T>, lda: Int, work: Unused) {
        lange::<T> [fortran lapacke] {"slange": f32, "dlange": f64, "clange": C32, "zlange": C64} -> Measured<Part<T>>;
    }
    Lansy(norm: AnyNorm, uplo: UploOrOther, n: Count, a: Array<T>, lda: Int, work: Unused) {
        lansy::<T, false> [fortran lapacke]
            {"slansy": f32, "dlansy": f64, "clansy": C32, "zlansy": C64} -> Measured<Part<T>>;
        lansy::<T, true> [fortran lapacke] {"clanhe": C32, "zlanhe": C64} -> Measured<Part<T>>;
    }
    Lantr(norm: AnyNorm, uplo: UploOrOther, diag: Diag, m: Count, n: Count, a: Array<T>, lda: Int, work: Unused) {
        lantr::<T> [fortran lapacke] {"slantr": f32, "dlantr": f64, "clantr": C32, "zlantr": C64} -> Measured<Part<T>>;
    }
    Lacpy(uplo: UploOrOther, m: Count, n: Count, a: Array<T>, lda: Int, b: Array<T>, ldb: Int) {
        lacpy::<T> [fortran lapacke] {"slacpy": f32, "dlacpy": f64, "clacpy": C32, "zlacpy": C64} -> Unreported;
    }
    Laswp(n: Count, a: Array<T>, lda: Int, k1: Int, k2: Int, ipiv: Array<()>, incx: Int) {
        laswp::<T> [fortran lapacke] {"slaswp": f32, "dlaswp": f64, "claswp": C32, "zlaswp": C64} -> Unreported;
    }
}

pub(super) fn norm_of(letter: u8) -> Norm {
    match letter {
        b'M' => Norm::Max,
        b'I' => Norm::Infinity,
        b'F' | b'E' => Norm::Frobenius,
        _ => Norm::One,
    }
}

/// Only LAPACKE looks at a leading dimension, and only at a row's.
fn unchecked<T: Scalar>(
    call: &Call,
    start: *mut T,
    leading: (&'static str, i64),
    size: [usize; 2],
) -> Checked<RawMat<T>> {
    match call.row_major {
        true => call.input(start, leading, size, b'N'),
        false => Ok(RawMat::new(
            Matrix { start, row_stride: 1, col_stride: leading.1 as isize },
            size[0],
            size[1],
        )),
    }
}

/// Any letter but `U` means the lower triangle.
fn upper_or_lower(uplo: u8) -> u8 {
    if uplo == b'U' { uplo } else { b'L' }
}

unsafe fn measure<T: Lapack>(
    call: &Call,
    norm: u8,
    a: RawMat<T>,
    shape: Shape,
) -> Checked<Measured<T::Real>> {
    // SAFETY: the module's rule.
    Ok(Measured(lapack::norm(
        call.begin([a.rows, a.cols])?,
        norm_of(norm),
        unsafe { a.as_ref() },
        shape,
    )))
}

unsafe fn lange<T: Lapack>(call: &mut Call, args: Lange<T>) -> Checked<Measured<T::Real>> {
    let Lange { norm, m, n, a, lda, work: () } = args;
    // SAFETY: passed on.
    unsafe { measure(call, norm, unchecked(call, a, ("lda", lda), [m, n])?, Shape::General) }
}

unsafe fn lansy<T: Lapack, const HERMITIAN: bool>(
    call: &mut Call,
    args: Lansy<T>,
) -> Checked<Measured<T::Real>> {
    let Lansy { norm, uplo, n, a, lda, work: () } = args;
    let Half(triangle, symmetry) = half(upper_or_lower(uplo), HERMITIAN);
    // SAFETY: passed on.
    unsafe {
        measure(
            call,
            norm,
            unchecked(call, a, ("lda", lda), [n, n])?,
            Shape::Half(triangle, symmetry),
        )
    }
}

unsafe fn lantr<T: Lapack>(call: &mut Call, args: Lantr<T>) -> Checked<Measured<T::Real>> {
    let Lantr { norm, uplo, diag, m, n, a, lda, work: () } = args;
    let shape = Shape::Triangular(super::triangle(upper_or_lower(uplo)), diag == b'U');
    // SAFETY: passed on.
    unsafe { measure(call, norm, unchecked(call, a, ("lda", lda), [m, n])?, shape) }
}

unsafe fn lacpy<T: Lapack>(call: &mut Call, args: Lacpy<T>) -> Checked<Unreported> {
    let Lacpy { uplo, m, n, a, lda, b, ldb } = args;
    let [a, b] =
        [unchecked(call, a, ("lda", lda), [m, n])?, unchecked(call, b, ("ldb", ldb), [m, n])?];
    let (run, triangle) = (call.begin([m, n])?, (uplo != b'A').then(|| super::triangle(uplo)));
    let (a, b, triangle) = match call.row_major {
        true => (a.transposed(), b.transposed(), triangle.map(Triangle::flipped)),
        false => (a, b, triangle),
    };
    for col in (0..a.cols).filter(|_| a.rows > 0) {
        let rows = match triangle {
            None => 0..a.rows,
            Some(Triangle::Upper) => 0..a.rows.min(col + 1),
            Some(Triangle::Lower) => a.rows.min(col)..a.rows,
        };
        // SAFETY: the module's rule. Level 1 lets the two overlap.
        unsafe {
            level1::copy(
                run,
                Vector::from_raw(a.col(col).part(rows.clone())),
                Vector::from_raw(b.col(col).part(rows)),
            )
        };
    }
    Ok(Unreported(Info(0)))
}

unsafe fn laswp<T: Lapack>(call: &mut Call, args: Laswp<T>) -> Checked<Unreported> {
    let Laswp { n, a, lda, k1, k2, ipiv, incx } = args;
    let steps = if incx == 0 { 0 } else { k2.saturating_sub(k1).saturating_add(1).max(0) as usize };
    let run = call.begin([n, steps])?;
    if n.min(steps) > 0 {
        let (first, stride) = (at_least("k1", k1, 1)? - 1, incx.unsigned_abs() as usize);
        // SAFETY: the module's rule.
        let pivots = unsafe { integers(call, ipiv, first + (steps - 1) * stride + 1) };
        let pivot = |step: usize| pivots.stored(first + step * stride);
        let (least, most) =
            (0..steps).map(pivot).fold((k1, k2), |(least, most), it| (least.min(it), most.max(it)));
        if least < 1 {
            return Err(Fault { name: "ipiv", value: least, rule: Rule::AtLeast(1) });
        }
        // SAFETY: the module's rule. The matrix has every row that is named.
        let mut a = unsafe { unchecked(call, a, ("lda", lda), [most as usize, n])?.as_mut() };
        if stride == 1 && least == k1 {
            pivots.skip(first).exchange(run, a.part(first.., ..), incx < 0);
            return Ok(Unreported(Info(0)));
        }
        for step in (0..steps).map(|step| if incx < 0 { steps - 1 - step } else { step }) {
            if first + step != pivot(step) as usize - 1 {
                let [x, y] = a.two_rows(first + step, pivot(step) as usize - 1);
                level1::swap(run, x, y);
            }
        }
    }
    Ok(Unreported(Info(0)))
}
