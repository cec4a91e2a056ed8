//! LAPACK's QR and LQ factorizations, and the least squares that rest on them.
//!
//! With `LQ`, a body serves the LQ routine. That is the QR of the transpose, but for conjugates.

use vitrum_base::{RawMat, VecMut, VecRef, Workspace};
use vitrum_blas::level1::conjugate;
use vitrum_lapack::{self as lapack, Lapack};

use super::lapack::info;
use super::vector;
use super::workspace::{
    Arrays, BLOCK, FACTOR, array, between, failed, integers_mut, require_arrays, with_workspace,
    workspace_size,
};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked};

routines! {
    Geqrf(m: Size, n: Size, a: Array<T>, lda: Int, tau: Array<T>, work: Array<T>, lwork: Int) {
        geqrf::<T, false> [lapack] {"sgeqrf": f32, "dgeqrf": f64, "cgeqrf": C32, "zgeqrf": C64} -> Info;
        geqrf::<T, true> [lapack] {"sgelqf": f32, "dgelqf": f64, "cgelqf": C32, "zgelqf": C64} -> Info;
    }
    Orgqr(m: Size, n: Int, k: Int, a: Array<T>, lda: Int, tau: Array<T>, work: Array<T>,
          lwork: Int) {
        orgqr::<T, false> [lapack] {"sorgqr": f32, "dorgqr": f64, "cungqr": C32, "zungqr": C64} -> Info;
        orgqr::<T, true> [lapack] {"sorglq": f32, "dorglq": f64, "cunglq": C32, "zunglq": C64} -> Info;
    }
    Ormqr(side: Side, trans: TransAdjoint<T>, m: Size, n: Size, k: Int, a: Array<T>, lda: Int,
          tau: Array<T>, c: Array<T>, ldc: Int, work: Array<T>, lwork: Int) {
        ormqr::<T, false> [lapack] {"sormqr": f32, "dormqr": f64, "cunmqr": C32, "zunmqr": C64} -> Info;
        ormqr::<T, true> [lapack] {"sormlq": f32, "dormlq": f64, "cunmlq": C32, "zunmlq": C64} -> Info;
    }
    Gels(trans: TransAdjoint<T>, m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>,
         ldb: Int, work: Array<T>, lwork: Int) {
        gels::<T> [lapack] {"sgels": f32, "dgels": f64, "cgels": C32, "zgels": C64} -> Info;
    }
    Geqp3(m: Size, n: Size, a: Array<T>, lda: Int, jpvt: Array<()>, tau: Array<T>, work: Array<T>, lwork: Int) {
        geqp3::<T> [lapack] {"sgeqp3": f32, "dgeqp3": f64} -> Info;
    }
    ComplexGeqp3(m: Size, n: Size, a: Array<T>, lda: Int, jpvt: Array<()>, tau: Array<T>, work: Array<T>,
                 lwork: Int, rwork: Unused) {
        complex_geqp3::<T> [lapack] {"cgeqp3": C32, "zgeqp3": C64} -> Info;
    }
    Gelsy(m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int, jpvt: Array<()>,
          rcond: Number<Part<T>>, rank: Array<()>, work: Array<T>, lwork: Int) {
        gelsy::<T> [lapack] {"sgelsy": f32, "dgelsy": f64} -> Info;
    }
    ComplexGelsy(m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int, jpvt: Array<()>,
                 rcond: Number<Part<T>>, rank: Array<()>, work: Array<T>, lwork: Int, rwork: Unused) {
        complex_gelsy::<T> [lapack] {"cgelsy": C32, "zgelsy": C64} -> Info;
    }
}

fn transposed_if<T>(a: RawMat<T>, wanted: bool) -> RawMat<T> {
    if wanted { a.transposed() } else { a }
}

unsafe fn geqrf<T: Lapack, const LQ: bool>(call: &mut Call, args: Geqrf<T>) -> Checked<Info> {
    let Geqrf { m, n, a, lda, tau, work, lwork } = args;
    let a = transposed_if(call.input(a, ("lda", lda), [m, n], b'N')?, LQ);
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(
            call,
            work,
            lwork,
            [if a.rows > 0 { a.cols } else { 0 }, a.cols * BLOCK],
            |work| {
                let run = call.begin([m, n])?;
                lapack::qr(run, a.as_mut(), vector(tau, m.min(n), 1), Workspace::new(work));
                if LQ && T::IS_COMPLEX {
                    conjugate(run, vector(tau, m.min(n), 1));
                }
                info(Ok(()))
            },
        )
    }
}

/// `orgqr` and `ungqr`
unsafe fn orgqr<T: Lapack, const LQ: bool>(call: &mut Call, args: Orgqr<T>) -> Checked<Info> {
    let Orgqr { m, n, k, a, lda, tau, work, lwork } = args;
    let n = if LQ { at_least("n", n, m) } else { between("n", n, 0, m) }?;
    let (short, k) = (m.min(n), between("k", k, 0, m.min(n))?);
    let a = transposed_if(call.input(a, ("lda", lda), [m, n], b'N')?, LQ);
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(call, work, lwork, [short, short.max(1) * BLOCK], |work| {
            call.output(("a", a.matrix.start), ("lda", lda), [m, n])?;
            let (run, tau): (_, VecRef<T>) = (call.begin([k])?, vector(tau, k, 1));
            lapack::form_q(run, a.as_mut(), tau.conj_if(LQ), Workspace::new(work));
            info(Ok(()))
        })
    }
}

/// `ormqr` and `unmqr`
unsafe fn ormqr<T: Lapack, const LQ: bool>(call: &mut Call, args: Ormqr<T>) -> Checked<Info> {
    let Ormqr { side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork } = args;
    let right = side == b'R';
    let order = if right { n } else { m };
    let k = between("k", k, 0, order)?;
    // LQ's Q is the adjoint of that of the adjoint's QR.
    let v = call.input(a, ("lda", lda), [order, k], if LQ { b'C' } else { b'N' })?.conj_if(right);
    let c = transposed_if(call.input(c, ("ldc", ldc), [m, n], b'N')?, right);
    // `C Q` is the transpose of `conj(Q)^H C'`.
    let adjoint = (trans != b'N') ^ right ^ LQ;
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(call, work, lwork, [c.cols, c.cols.max(1) * BLOCK + FACTOR], |work| {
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
        if !work.is_null() && !call.abi.is_high_level {
            work.write(workspace_size(needed, best));
        }
        with_workspace(call, work, lwork, [needed, best], |work| {
            call.output(("b", b.matrix.start), ("ldb", ldb), [long, nrhs])?;
            let run = call.begin([m, n])?;
            let (tau, rest) = work.split_at_mut(short);
            let (tau, work) = (VecMut::new(tau), Workspace::new(rest));
            info(lapack::least_squares(run, a.as_mut(), tau, trans != b'N', b.as_mut(), work))
        })
    }
}

unsafe fn complex_geqp3<T: Lapack>(call: &mut Call, args: ComplexGeqp3<T>) -> Checked<Info> {
    let ComplexGeqp3 { m, n, a, lda, jpvt, tau, work, lwork, rwork: () } = args;
    // SAFETY: passed on.
    unsafe { geqp3(call, Geqp3 { m, n, a, lda, jpvt, tau, work, lwork }) }
}

unsafe fn geqp3<T: Lapack>(call: &mut Call, args: Geqp3<T>) -> Checked<Info> {
    let Geqp3 { m, n, a, lda, jpvt, tau, work, lwork } = args;
    let (a, short) = (call.input(a, ("lda", lda), [m, n], b'N')?, m.min(n));
    let least = if short == 0 {
        1
    } else if T::IS_COMPLEX {
        n + 1
    } else {
        3 * n + 1
    };
    // SAFETY: the module's rule.
    unsafe {
        Arrays::new(work, lwork).lend(call, [least, 0, 0], 2 * n + (n + 1) * BLOCK, |work| {
            require_arrays(short, [("a", Some(a.matrix.start.cast())), ("tau", Some(tau.cast()))])?;
            require_arrays(n, [("jpvt", Some(jpvt))])?;
            let done = lapack::pivoted_qr(
                call.run,
                a.as_mut(),
                integers_mut(call, jpvt, n),
                array(tau, short),
                work,
            );
            Ok(done.map_or_else(|failure| failed(call, failure, 1), |()| Info(0)))
        })
    }
}

unsafe fn complex_gelsy<T: Lapack>(call: &mut Call, args: ComplexGelsy<T>) -> Checked<Info> {
    let ComplexGelsy { m, n, nrhs, a, lda, b, ldb, jpvt, rcond, rank, work, lwork, rwork: () } =
        args;
    // SAFETY: passed on.
    unsafe { gelsy(call, Gelsy { m, n, nrhs, a, lda, b, ldb, jpvt, rcond, rank, work, lwork }) }
}

unsafe fn gelsy<T: Lapack>(call: &mut Call, args: Gelsy<T>) -> Checked<Info> {
    let Gelsy { m, n, nrhs, a, lda, b, ldb, jpvt, rcond, rank, work, lwork } = args;
    let (short, long) = (m.min(n), m.max(n));
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    let b = call.input(b, ("ldb", ldb), [long, nrhs], b'N')?;
    let least = if short.min(nrhs) == 0 && !T::IS_COMPLEX {
        1
    } else {
        short + (2 * short).max(n + 1).max(short + nrhs)
    };
    let best = 2 * short + 2 * n + BLOCK * (n + 1).max(nrhs);
    // SAFETY: the module's rule.
    unsafe {
        Arrays::new(work, lwork).lend(call, [least, 0, 0], best, |work| {
            let arrays =
                [("a", a.matrix.start.cast()), ("b", b.matrix.start.cast()), ("jpvt", jpvt)];
            require_arrays(short.min(nrhs), arrays.map(|(name, it)| (name, Some(it))))?;
            require_arrays(1, [("rank", Some(rank))])?;
            let found = match short.min(nrhs) {
                0 => Ok(0),
                _ => lapack::pivoted_min_norm(
                    call.run,
                    a.as_mut(),
                    b.as_mut(),
                    integers_mut(call, jpvt, n),
                    rcond,
                    work,
                ),
            };
            call.set_integer(rank, 0, found.unwrap_or(0));
            // The routine has no `info` for a matrix that is not finite. The solution is NaN.
            Ok(found.map_or_else(|failure| failed(call, failure, 0), |_| Info(0)))
        })
    }
}
