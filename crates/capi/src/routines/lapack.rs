//! LAPACK's factorizations and solvers.

use std::slice;

use vitrum_base::{Triangular, VecMut, VecRef, Workspace};
use vitrum_lapack::{self as lapack, BadPivot, Lapack, Pivots, PivotsMut};

use super::workspace::{BLOCK, FACTOR, array, between, with_workspace, workspace_size};
use super::{triangle, vector};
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
    }
    Potrs(uplo: Uplo, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int) {
        po::<T, false> [lapack]
            {"spotrs": f32, "dpotrs": f64, "cpotrs": C32, "zpotrs": C64} -> Info;
        po::<T, true> [lapack] {"sposv": f32, "dposv": f64, "cposv": C32, "zposv": C64} -> Info;
    }
    Trtrs(uplo: Uplo, trans: Trans, diag: Diag, n: Size, nrhs: Size, a: Array<T>, lda: Int,
          b: Array<T>, ldb: Int) {
        trtrs::<T> [lapack] {"strtrs": f32, "dtrtrs": f64, "ctrtrs": C32, "ztrtrs": C64} -> Info;
    }
    Geqrf(m: Size, n: Size, a: Array<T>, lda: Int, tau: Array<T>, work: Array<T>, lwork: Int) {
        geqrf::<T> [lapack] {"sgeqrf": f32, "dgeqrf": f64, "cgeqrf": C32, "zgeqrf": C64} -> Info;
    }
    Orgqr(m: Size, n: Int, k: Int, a: Array<T>, lda: Int, tau: Array<T>, work: Array<T>,
          lwork: Int) {
        orgqr::<T> [lapack] {"sorgqr": f32, "dorgqr": f64, "cungqr": C32, "zungqr": C64} -> Info;
    }
    Ormqr(side: Side, trans: TransAdjoint<T>, m: Size, n: Size, k: Int, a: Array<T>, lda: Int,
          tau: Array<T>, c: Array<T>, ldc: Int, work: Array<T>, lwork: Int) {
        ormqr::<T> [lapack] {"sormqr": f32, "dormqr": f64, "cunmqr": C32, "zunmqr": C64} -> Info;
    }
    Gels(trans: TransAdjoint<T>, m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>,
         ldb: Int, work: Array<T>, lwork: Int) {
        gels::<T> [lapack] {"sgels": f32, "dgels": f64, "cgels": C32, "zgels": C64} -> Info;
    }
}

fn info(outcome: Result<(), BadPivot>) -> Checked<Info> {
    Ok(Info(outcome.map_or_else(|BadPivot(index)| index as i64 + 1, |()| 0)))
}

unsafe fn pivots_mut<'a>(call: &Call, ipiv: *mut (), len: usize) -> PivotsMut<'a> {
    // SAFETY: passed on.
    unsafe {
        if call.abi.wide {
            array::<i64>(ipiv.cast(), len).into()
        } else {
            array::<i32>(ipiv.cast(), len).into()
        }
    }
}

/// Pivots that other threads may be reading too. There must be at least one.
unsafe fn pivots<'a>(call: &Call, ipiv: *mut (), len: usize) -> Pivots<'a> {
    // SAFETY: the module's rule.
    unsafe {
        match call.abi.wide {
            true => slice::from_raw_parts(ipiv.cast::<i64>(), len).into(),
            false => slice::from_raw_parts(ipiv.cast::<i32>(), len).into(),
        }
    }
}

unsafe fn getrf<T: Lapack>(call: &mut Call, args: Getrf<T>) -> Checked<Info> {
    let Getrf { m, n, a, lda, ipiv } = args;
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    call.begin([m, n])?;
    // SAFETY: the module's rule.
    info(unsafe { lapack::lu(&call.run, a.as_mut(), pivots_mut(call, ipiv, m.min(n))) })
}

unsafe fn getrs<T: Lapack>(call: &mut Call, args: Getrs<T>) -> Checked<Info> {
    let Getrs { trans, n, nrhs, a, lda, ipiv, b, ldb } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?.conj_if(conjugates(trans));
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    call.begin([n, nrhs])?;
    // SAFETY: the module's rule, and the pivots are rows of B.
    unsafe {
        if !b.is_empty() {
            (0..n)
                .try_for_each(|step| between("ipiv", call.integer(ipiv, step), 1, n).map(drop))?;
            let pivots = pivots(call, ipiv, n);
            lapack::lu_solve(&call.run, a.as_ref(), pivots, transposes(trans), b.as_mut());
        }
    }
    info(Ok(()))
}

unsafe fn gesv<T: Lapack>(call: &mut Call, args: Gesv<T>) -> Checked<Info> {
    let Gesv { n, nrhs, a, lda, ipiv, b, ldb } = args;
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    call.begin([n])?;
    // SAFETY: the module's rule.
    let (mut a, b, mut pivots) = unsafe { (a.as_mut(), b.as_mut(), pivots_mut(call, ipiv, n)) };
    let factored = lapack::lu(&call.run, a.rb_mut(), pivots.rb_mut());
    info(factored.map(|()| lapack::lu_solve(&call.run, a.rb(), pivots.rb(), false, b)))
}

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

unsafe fn geqrf<T: Lapack>(call: &mut Call, args: Geqrf<T>) -> Checked<Info> {
    let Geqrf { m, n, a, lda, tau, work, lwork } = args;
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(work, lwork, [if m > 0 { n } else { 0 }, n * BLOCK], |work| {
            let run = call.begin([m, n])?;
            lapack::qr(run, a.as_mut(), vector(tau, m.min(n), 1), Workspace::new(work));
            info(Ok(()))
        })
    }
}

/// `orgqr` and `ungqr`
unsafe fn orgqr<T: Lapack>(call: &mut Call, args: Orgqr<T>) -> Checked<Info> {
    let Orgqr { m, n, k, a, lda, tau, work, lwork } = args;
    let n = between("n", n, 0, m)?;
    let (k, a) = (between("k", k, 0, n)?, call.input(a, ("lda", lda), [m, n], b'N')?);
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(work, lwork, [n, n.max(1) * BLOCK], |work| {
            call.output(("a", a.matrix.start), ("lda", lda), [m, n])?;
            let run = call.begin([k])?;
            lapack::form_q(run, a.as_mut(), vector(tau, k, 1), Workspace::new(work));
            info(Ok(()))
        })
    }
}

/// `ormqr` and `unmqr`
unsafe fn ormqr<T: Lapack>(call: &mut Call, args: Ormqr<T>) -> Checked<Info> {
    let Ormqr { side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork } = args;
    let right = side == b'R';
    let order = if right { n } else { m };
    let k = between("k", k, 0, order)?;
    let v = call.input(a, ("lda", lda), [order, k], b'N')?.conj_if(right);
    let c = call.input(c, ("ldc", ldc), [m, n], b'N')?;
    // `C Q` is the transpose of `conj(Q)^H C'`.
    let (c, adjoint) = (if right { c.transposed() } else { c }, (trans != b'N') != right);
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(work, lwork, [c.cols, c.cols.max(1) * BLOCK + FACTOR], |work| {
            let run = call.begin([c.cols, k])?;
            let (tau, work): (VecRef<T>, _) = (vector(tau, k, 1), Workspace::new(work));
            lapack::apply_q(run, v.as_ref(), tau.conj_if(right), adjoint, c.as_mut(), work);
            info(Ok(()))
        })
    }
}

unsafe fn gels<T: Lapack>(call: &mut Call, args: Gels<T>) -> Checked<Info> {
    let Gels { trans, m, n, nrhs, a, lda, b, ldb, work, lwork } = args;
    let (short, long) = (m.min(n), m.max(n));
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    let b = call.input(b, ("ldb", ldb), [long, nrhs], b'N')?;
    let [needed, best] = [1, BLOCK].map(|block| short + short.max(nrhs) * block);
    // SAFETY: the module's rule. The workspace has one element at least, and holds `tau`.
    unsafe {
        // This routine gives the size even when it refuses a workspace as too small.
        if !work.is_null() {
            work.write(workspace_size(needed, best));
        }
        with_workspace(work, lwork, [needed, best], |work| {
            call.output(("b", b.matrix.start), ("ldb", ldb), [long, nrhs])?;
            let run = call.begin([m, n])?;
            let (tau, rest) = work.split_at_mut(short);
            let (tau, work) = (VecMut::new(tau), Workspace::new(rest));
            info(lapack::least_squares(run, a.as_mut(), tau, trans != b'N', b.as_mut(), work))
        })
    }
}
