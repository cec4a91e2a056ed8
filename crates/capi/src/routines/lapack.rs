//! LAPACK's LU and Cholesky factorizations, and the solvers and inverses that go with triangles.

use vitrum_base::Triangular;
use vitrum_lapack::{self as lapack, BadPivot, Lapack, Pivots, Work};

use super::triangle;
use super::workspace::{BLOCK, between, integers, integers_mut, with_workspace};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked};

routines! {
    Getrf(m: Size, n: Size, a: Array<T>, lda: Int, ipiv: Array<()>) {
        getrf::<T> [lapack] {"sgetrf": f32, "dgetrf": f64, "cgetrf": C32, "zgetrf": C64} -> Info;
    }
    Getrs(trans: Trans, n: Size, nrhs: Size, a: Array<T>, lda: Int, ipiv: Array<()>, b: Array<T>,
          ldb: Int) {
        getrs::<T> [lapack] {"sgetrs": f32, "dgetrs": f64, "cgetrs": C32, "zgetrs": C64} -> Info;
    }
    Gesv(n: Size, nrhs: Size, a: Array<T>, lda: Int, ipiv: Array<()>, b: Array<T>, ldb: Int) {
        gesv::<T> [lapack] {"sgesv": f32, "dgesv": f64, "cgesv": C32, "zgesv": C64} -> Info;
    }
    Potrf(uplo: Uplo, n: Size, a: Array<T>, lda: Int) {
        potrf::<T> [lapack] {"spotrf": f32, "dpotrf": f64, "cpotrf": C32, "zpotrf": C64} -> Info;
        potri::<T> [lapack] {"spotri": f32, "dpotri": f64, "cpotri": C32, "zpotri": C64} -> Info;
        lauum::<T> [lapack] {"slauum": f32, "dlauum": f64, "clauum": C32, "zlauum": C64} -> Info;
    }
    Potrs(uplo: Uplo, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int) {
        po::<T, false> [lapack]
            {"spotrs": f32, "dpotrs": f64, "cpotrs": C32, "zpotrs": C64} -> Info;
        po::<T, true> [lapack] {"sposv": f32, "dposv": f64, "cposv": C32, "zposv": C64} -> Info;
    }
    Getri(n: Size, a: Array<T>, lda: Int, ipiv: Array<()>, work: Array<T>, lwork: Int) {
        getri::<T> [lapack] {"sgetri": f32, "dgetri": f64, "cgetri": C32, "zgetri": C64} -> Info;
    }
    Trtri(uplo: Uplo, diag: Diag, n: Size, a: Array<T>, lda: Int) {
        trtri::<T> [lapack] {"strtri": f32, "dtrtri": f64, "ctrtri": C32, "ztrtri": C64} -> Info;
    }
    Trtrs(uplo: Uplo, trans: Trans, diag: Diag, n: Size, nrhs: Size, a: Array<T>, lda: Int,
          b: Array<T>, ldb: Int) {
        trtrs::<T> [lapack] {"strtrs": f32, "dtrtrs": f64, "ctrtrs": C32, "ztrtrs": C64} -> Info;
    }
}

pub(super) fn info(outcome: Result<(), BadPivot>) -> Checked<Info> {
    Ok(Info(outcome.map_or_else(|BadPivot(index)| index as i64 + 1, |()| 0)))
}

/// The pivots of an LU factorization, each of which must be a row.
#[inline(always)]
pub(super) unsafe fn pivots<'a>(call: &Call, ipiv: *mut (), n: usize) -> Checked<Pivots<'a>> {
    // SAFETY: passed on.
    let pivots = unsafe { integers(call, ipiv, n) };
    (0..n)
        .try_for_each(|step| between("ipiv", pivots.stored(step), 1, n).map(drop))
        .map(|()| pivots)
}

#[inline(always)]
unsafe fn getrf<T: Lapack>(call: &mut Call, args: Getrf<T>) -> Checked<Info> {
    let Getrf { m, n, a, lda, ipiv } = args;
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    call.begin([m, n])?;
    // SAFETY: the module's rule.
    info(unsafe { lapack::lu(call.run, a.as_mut(), integers_mut(call, ipiv, m.min(n))) })
}

#[inline(always)]
unsafe fn getrs<T: Lapack>(call: &mut Call, args: Getrs<T>) -> Checked<Info> {
    let Getrs { trans, n, nrhs, a, lda, ipiv, b, ldb } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?.conj_if(conjugates(trans));
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    call.begin([n, nrhs])?;
    // SAFETY: the module's rule, and the pivots are rows of B.
    unsafe {
        if !b.is_empty() {
            let pivots = pivots(call, ipiv, n)?;
            lapack::lu_solve(call.run, a.as_ref(), pivots, transposes(trans), b.as_mut());
        }
    }
    info(Ok(()))
}

#[inline(always)]
unsafe fn gesv<T: Lapack>(call: &mut Call, args: Gesv<T>) -> Checked<Info> {
    let Gesv { n, nrhs, a, lda, ipiv, b, ldb } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    call.begin([n])?;
    // SAFETY: the module's rule.
    let (mut a, b, mut pivots) = unsafe { (a.as_mut(), b.as_mut(), integers_mut(call, ipiv, n)) };
    let factored = lapack::lu(call.run, a.rb_mut(), pivots.rb_mut());
    info(factored.map(|()| lapack::lu_solve(call.run, a.rb(), pivots.rb(), false, b)))
}

#[inline(always)]
unsafe fn potrf<T: Lapack>(call: &mut Call, args: Potrf<T>) -> Checked<Info> {
    let Potrf { uplo, n, a, lda } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    let run = call.begin([n])?;
    // SAFETY: the module's rule.
    info(unsafe { lapack::cholesky(run, a.as_mut(), triangle(uplo)) })
}

/// `potrs`, and with `FACTOR` `posv`.
unsafe fn po<T: Lapack, const FACTOR: bool>(call: &mut Call, args: Potrs<T>) -> Checked<Info> {
    let Potrs { uplo, n, nrhs, a, lda, b, ldb } = args;
    let (a, triangle) = (call.input(a, ("lda", lda), [n, n], b'N')?, triangle(uplo));
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    let run = call.begin([n, if FACTOR { 1 } else { nrhs }])?;
    // SAFETY: the module's rule.
    unsafe {
        let factored = if FACTOR { lapack::cholesky(run, a.as_mut(), triangle) } else { Ok(()) };
        info(factored.map(|()| lapack::cholesky_solve(run, a.as_ref(), triangle, b.as_mut())))
    }
}

unsafe fn trtrs<T: Lapack>(call: &mut Call, args: Trtrs<T>) -> Checked<Info> {
    let Trtrs { uplo, trans, diag, n, nrhs, a, lda, b, ldb } = args;
    let a = call.input(a, ("lda", lda), [n, n], trans)?;
    let (b, unit) = (call.input(b, ("ldb", ldb), [n, nrhs], b'N')?, diag == b'U');
    // The diagonal is searched for a zero even if there is nothing to solve.
    let run = call.begin([n, if unit { nrhs } else { 1 }])?;
    let triangle = if transposes(trans) { triangle(uplo).flipped() } else { triangle(uplo) };
    // SAFETY: the module's rule.
    let (matrix, b) = unsafe { (a.as_ref(), b.as_mut()) };
    info(lapack::solve_triangular(run, Triangular { matrix, triangle, unit }, b))
}

#[inline(always)]
unsafe fn getri<T: Lapack>(call: &mut Call, args: Getri<T>) -> Checked<Info> {
    let Getri { n, a, lda, ipiv, work, lwork } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(call, work, lwork, [n, 2 * BLOCK * n], |scalars| {
            let (run, work) = (call.begin([n])?, Work { scalars, reals: &mut [] });
            info(lapack::lu_invert(run, a.as_mut(), pivots(call, ipiv, n)?, work))
        })
    }
}

unsafe fn trtri<T: Lapack>(call: &mut Call, args: Trtri<T>) -> Checked<Info> {
    let Trtri { uplo, diag, n, a, lda } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    info(unsafe {
        lapack::invert_triangular(call.begin([n])?, a.as_mut(), triangle(uplo), diag == b'U')
    })
}

unsafe fn potri<T: Lapack>(call: &mut Call, args: Potrf<T>) -> Checked<Info> {
    let Potrf { uplo, n, a, lda } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    info(unsafe { lapack::cholesky_invert(call.begin([n])?, a.as_mut(), triangle(uplo)) })
}

unsafe fn lauum<T: Lapack>(call: &mut Call, args: Potrf<T>) -> Checked<Info> {
    let Potrf { uplo, n, a, lda } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    // SAFETY: the module's rule.
    unsafe { lapack::triangle_gram(call.begin([n])?, a.as_mut(), triangle(uplo)) };
    info(Ok(()))
}
