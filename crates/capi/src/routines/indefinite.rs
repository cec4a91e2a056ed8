//! LAPACK's routines for symmetric and Hermitian matrices that need not be definite.
//!
//! With `HERMITIAN`, a body serves the routine whose name has `he` for `sy`.

use vitrum_blas::Symmetry;
use vitrum_lapack::{self as lapack, Half, Lapack, Pivots, Work};

use super::lapack::info;
use super::triangle;
use super::workspace::{BLOCK, between, integers, integers_mut, with_array, with_workspace};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked, Fault, Rule};

routines! {
    Sytrf(uplo: Uplo, n: Size, a: Array<T>, lda: Int, ipiv: Array<()>, work: Array<T>, lwork: Int) {
        sytrf::<T, false> [lapack] {"ssytrf": f32, "dsytrf": f64, "csytrf": C32, "zsytrf": C64} -> Info;
        sytrf::<T, true> [lapack] {"chetrf": C32, "zhetrf": C64} -> Info;
    }
    Sytrs(uplo: Uplo, n: Size, nrhs: Size, a: Array<T>, lda: Int, ipiv: Array<()>, b: Array<T>, ldb: Int) {
        sytrs::<T, false> [lapack] {"ssytrs": f32, "dsytrs": f64, "csytrs": C32, "zsytrs": C64} -> Info;
        sytrs::<T, true> [lapack] {"chetrs": C32, "zhetrs": C64} -> Info;
    }
    Sysv(uplo: Uplo, n: Size, nrhs: Size, a: Array<T>, lda: Int, ipiv: Array<()>, b: Array<T>, ldb: Int,
         work: Array<T>, lwork: Int) {
        sysv::<T, false> [lapack] {"ssysv": f32, "dsysv": f64, "csysv": C32, "zsysv": C64} -> Info;
        sysv::<T, true> [lapack] {"chesv": C32, "zhesv": C64} -> Info;
    }
    Sytri(uplo: Uplo, n: Size, a: Array<T>, lda: Int, ipiv: Array<()>, work: Array<T>) {
        sytri::<T, false> [lapack] {"ssytri": f32, "dsytri": f64, "csytri": C32, "zsytri": C64} -> Info;
        sytri::<T, true> [lapack] {"chetri": C32, "zhetri": C64} -> Info;
    }
}

pub(super) fn half(uplo: u8, is_hermitian: bool) -> Half {
    Half(triangle(uplo), if is_hermitian { Symmetry::Hermitian } else { Symmetry::Symmetric })
}

/// Each must be a row, and the negative ones must come in pairs.
pub(super) unsafe fn pivots<'a>(call: &Call, ipiv: *mut (), n: usize) -> Checked<Pivots<'a>> {
    // SAFETY: passed on.
    let (pivots, mut is_open) = (unsafe { integers(call, ipiv, n) }, false);
    for step in 0..=n {
        let pivot = if step < n { pivots.stored(step) } else { 1 };
        if is_open && pivot > 0 {
            return Err(Fault {
                name: "ipiv",
                value: pivot,
                rule: Rule::Other("negative in pairs"),
            });
        }
        between("ipiv", pivot.saturating_abs(), 1, n.max(1))?;
        is_open ^= pivot < 0;
    }
    Ok(pivots)
}

unsafe fn sytrf<T: Lapack, const HERMITIAN: bool>(
    call: &mut Call,
    args: Sytrf<T>,
) -> Checked<Info> {
    let Sytrf { uplo, n, a, lda, ipiv, work, lwork } = args;
    let (a, half) = (call.input(a, ("lda", lda), [n, n], b'N')?, half(uplo, HERMITIAN));
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(call, work, lwork, [1, 2 * BLOCK * n], |scalars| {
            let (run, work) = (call.begin([n])?, Work { scalars, reals: &mut [] });
            info(lapack::ldl(run, a.as_mut(), half, integers_mut(call, ipiv, n), work))
        })
    }
}

unsafe fn sytrs<T: Lapack, const HERMITIAN: bool>(
    call: &mut Call,
    args: Sytrs<T>,
) -> Checked<Info> {
    let Sytrs { uplo, n, nrhs, a, lda, ipiv, b, ldb } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    let (b, run) = (call.input(b, ("ldb", ldb), [n, nrhs], b'N')?, call.begin([n, nrhs])?);
    if !b.is_empty() {
        // SAFETY: the module's rule.
        unsafe {
            lapack::ldl_solve(
                run,
                a.as_ref(),
                half(uplo, HERMITIAN),
                pivots(call, ipiv, n)?,
                b.as_mut(),
            )
        };
    }
    info(Ok(()))
}

unsafe fn sysv<T: Lapack, const HERMITIAN: bool>(call: &mut Call, args: Sysv<T>) -> Checked<Info> {
    let Sysv { uplo, n, nrhs, a, lda, ipiv, b, ldb, work, lwork } = args;
    let (a, half) = (call.input(a, ("lda", lda), [n, n], b'N')?, half(uplo, HERMITIAN));
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(call, work, lwork, [1, 2 * BLOCK * n], |scalars| {
            let (run, mut pivots) = (call.begin([n])?, integers_mut(call, ipiv, n));
            let factored = lapack::ldl(
                run,
                a.as_mut(),
                half,
                pivots.rb_mut(),
                Work { scalars, reals: &mut [] },
            );
            info(
                factored
                    .map(|()| lapack::ldl_solve(run, a.as_ref(), half, pivots.rb(), b.as_mut())),
            )
        })
    }
}

unsafe fn sytri<T: Lapack, const HERMITIAN: bool>(
    call: &mut Call,
    args: Sytri<T>,
) -> Checked<Info> {
    let Sytri { uplo, n, a, lda, ipiv, work } = args;
    let (a, run) = (call.input(a, ("lda", lda), [n, n], b'N')?, call.begin([n])?);
    // SAFETY: the module's rule.
    unsafe {
        with_array(call, work, n, |scalars| {
            let (pivots, work) = (pivots(call, ipiv, n)?, Work { scalars, reals: &mut [] });
            info(lapack::ldl_invert(run, a.as_mut(), half(uplo, HERMITIAN), pivots, work))
        })
    }
}
