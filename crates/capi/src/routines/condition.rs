//! LAPACK's estimates of a condition number. None needs its second working array.

use num_traits::{Float, Zero};
use vitrum_base::{Scalar, Triangular};
use vitrum_lapack::{self as lapack, Factors, Lapack};

use super::auxiliary::norm_of;
use super::indefinite::{half, pivots};
use super::triangle;
use super::workspace::{require_arrays, with_array};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked, Fault, Rule};

// A complex routine has `rwork` in place of `iwork`, which makes no difference here.
routines! {
    Gecon(norm: ConditionNorm, n: Size, a: Array<T>, lda: Int, anorm: Number<Part<T>>, rcond: Array<Part<T>>,
          work: Array<T>, iwork: Unused) {
        gecon::<T> [lapack] {"sgecon": f32, "dgecon": f64, "cgecon": C32, "zgecon": C64} -> Info;
    }
    Pocon(uplo: Uplo, n: Size, a: Array<T>, lda: Int, anorm: Number<Part<T>>, rcond: Array<Part<T>>,
          work: Array<T>, iwork: Unused) {
        pocon::<T> [lapack] {"spocon": f32, "dpocon": f64, "cpocon": C32, "zpocon": C64} -> Info;
    }
    Trcon(norm: ConditionNorm, uplo: Uplo, diag: Diag, n: Size, a: Array<T>, lda: Int, rcond: Array<Part<T>>,
          work: Array<T>, iwork: Unused) {
        trcon::<T> [lapack] {"strcon": f32, "dtrcon": f64, "ctrcon": C32, "ztrcon": C64} -> Info;
    }
    Sycon(uplo: Uplo, n: Size, a: Array<T>, lda: Int, ipiv: Array<()>, anorm: Number<Part<T>>,
          rcond: Array<Part<T>>, work: Array<T>, iwork: Unused) {
        sycon::<T> [lapack] {"ssycon": f32, "dsycon": f64} -> Info;
    }
    Hecon(uplo: Uplo, n: Size, a: Array<T>, lda: Int, ipiv: Array<()>, anorm: Number<Part<T>>,
          rcond: Array<Part<T>>, work: Array<T>) {
        hecon::<T, false> [lapack] {"csycon": C32, "zsycon": C64} -> Info;
        hecon::<T, true> [lapack] {"checon": C32, "zhecon": C64} -> Info;
    }
}

unsafe fn gecon<T: Lapack>(call: &mut Call, args: Gecon<T>) -> Checked<Info> {
    let Gecon { norm, n, a, lda, anorm, rcond, work, iwork: () } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // Versions of the reference differ here, and the later ones refuse.
    if !anorm.is_finite() {
        return Err(Fault { name: "anorm", value: 0, rule: Rule::Other("finite") });
    }
    // The reference's `latdf`, which is inside `tgsyl`, takes a nearly null vector from the second column of `work`.
    let work = (work, 2 * n);
    // SAFETY: the module's rule.
    unsafe { estimate(call, || Ok(Factors::Lu(a.as_ref())), (norm, Some(anorm)), rcond, work) }
}

unsafe fn pocon<T: Lapack>(call: &mut Call, args: Pocon<T>) -> Checked<Info> {
    let Pocon { uplo, n, a, lda, anorm, rcond, work, iwork: () } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    unsafe {
        estimate(
            call,
            || Ok(Factors::Cholesky(a.as_ref(), triangle(uplo))),
            (b'1', Some(anorm)),
            rcond,
            (work, n),
        )
    }
}

unsafe fn trcon<T: Lapack>(call: &mut Call, args: Trcon<T>) -> Checked<Info> {
    let Trcon { norm, uplo, diag, n, a, lda, rcond, work, iwork: () } = args;
    let (a, triangle, unit) =
        (call.input(a, ("lda", lda), [n, n], b'N')?, triangle(uplo), diag == b'U');
    // SAFETY: the module's rule.
    unsafe {
        let factors = || Ok(Factors::Triangular(Triangular { matrix: a.as_ref(), triangle, unit }));
        estimate(call, factors, (norm, None), rcond, (work, n))
    }
}

unsafe fn sycon<T: Lapack>(call: &mut Call, args: Sycon<T>) -> Checked<Info> {
    let Sycon { uplo, n, a, lda, ipiv, anorm, rcond, work, iwork: () } = args;
    // SAFETY: passed on.
    unsafe { hecon::<T, false>(call, Hecon { uplo, n, a, lda, ipiv, anorm, rcond, work }) }
}

unsafe fn hecon<T: Lapack, const HERMITIAN: bool>(
    call: &mut Call,
    args: Hecon<T>,
) -> Checked<Info> {
    let Hecon { uplo, n, a, lda, ipiv, anorm, rcond, work } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    unsafe {
        let factors =
            || Ok(Factors::Indefinite(a.as_ref(), half(uplo, HERMITIAN), pivots(call, ipiv, n)?));
        estimate(call, factors, (b'1', Some(anorm)), rcond, (work, n))
    }
}

unsafe fn estimate<'a, T: Lapack>(
    call: &Call,
    factors: impl FnOnce() -> Checked<Factors<'a, T>>,
    (norm, size): (u8, Option<<T as Scalar>::Real>),
    rcond: *mut T::Real,
    (work, n): (*mut T, usize),
) -> Checked<Info> {
    if size.is_some_and(|size| size < T::Real::zero()) {
        return Err(Fault { name: "anorm", value: 0, rule: Rule::Other("at least 0") });
    }
    require_arrays(1, [("rcond", Some(rcond.cast()))])?;
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    unsafe {
        // Callers pass a norm of zero with factors that were never made.
        if n > 0 && size.is_some_and(|size| size.is_zero()) {
            rcond.write(T::Real::zero());
            return Ok(Info(0));
        }
        with_array(call, work, n, |column| {
            rcond.write(lapack::reciprocal_condition(run, factors()?, norm_of(norm), size, column));
            Ok(Info(0))
        })
    }
}
