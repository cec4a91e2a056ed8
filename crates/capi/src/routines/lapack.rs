//! LAPACK's factorizations and solvers.
//!
//! The caller's workspace is used if it is large enough, and otherwise the thread's own, so only the least
//! that LAPACK allows is needed. But programs reuse a query's answer for other routines, so that is as
//! large as the reference's.

use std::slice;

use num_traits::NumCast;
use vitrum_base::{Scalar, VecMut, VecRef, Workspace};
use vitrum_lapack::{self as lapack, BadPivot, Lapack, Pivots, PivotsMut};
use vitrum_service::log::tap;

use super::{triangle, vector};
use crate::abi::kinds::{Info, at_least, conjugates, transposes};
use crate::abi::{Call, Checked, Fault, Rule};

fn info(outcome: Result<(), BadPivot>) -> Checked<Info> {
    Ok(Info(outcome.map_or_else(|BadPivot(index)| index as i64 + 1, |()| 0)))
}

/// An array, which may be null if it is empty.
unsafe fn array<'a, T>(start: *mut T, len: usize) -> &'a mut [T] {
    // SAFETY: the module's rule.
    if len == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(start, len) } }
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

fn between(name: &'static str, value: i64, least: usize, most: usize) -> Checked<usize> {
    let within = usize::try_from(value).ok().filter(|value| (least..=most).contains(value));
    within.ok_or(Fault { name, value, rule: Rule::Between(least, most) })
}

/// The reference LAPACK's block size for QR, which its workspaces are multiples of.
const BLOCK: usize = 32;
/// What its `ormqr` asks for besides, for a triangular factor.
const FACTOR: usize = 65 * 64;

/// The answer to a query: `best`, if that fits any caller's integers, and at least `needed`.
fn workspace_size<T: Scalar>(needed: usize, best: usize) -> T {
    let size = best.min(2_000_000_000).max(needed).max(1);
    // Rounded up beyond 2^24, so that single precision cannot make it too small.
    T::from_real(<T::Real as NumCast>::from(size + (size >> 23)).unwrap_or(num_traits::one()))
}

/// Runs `compute` on `work` unless this is a query, and leaves the best size in `work`.
unsafe fn with_workspace<T: Scalar>(
    work: *mut T,
    lwork: i64,
    [needed, best]: [usize; 2],
    compute: impl FnOnce(&mut [T]) -> Checked<Info>,
) -> Checked<Info> {
    let needed = needed.max(1);
    if work.is_null() {
        return Err(Fault { name: "work", value: 0, rule: Rule::NotNull });
    }
    let info = match lwork {
        // The program may use the answer for another routine, so it gets its own library's. That is
        // never too little for vitrum.
        -1 if !tap::is_rerouted() => Info(0),
        _ => {
            // A program that passes a huge length only means that there is plenty.
            let len = at_least("lwork", lwork, needed)?.min(isize::MAX as usize / size_of::<T>());
            // SAFETY: the module's rule.
            compute(unsafe { array(work, len) })?
        }
    };
    // SAFETY: the module's rule.
    unsafe { work.write(workspace_size(needed, best)) };
    Ok(info)
}

pub unsafe fn getrf<T: Lapack>(
    call: &mut Call,
    m: usize,
    n: usize,
    a: *mut T,
    lda: i64,
    ipiv: *mut (),
) -> Checked<Info> {
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    call.begin::<T>(lapack::lu_operations(m, n), m * n)?;
    // SAFETY: the module's rule.
    info(unsafe { lapack::lu(&call.run, a.as_mut(), pivots_mut(call, ipiv, m.min(n))) })
}

pub unsafe fn getrs<T: Lapack>(
    call: &mut Call,
    trans: u8,
    n: usize,
    nrhs: usize,
    a: *mut T,
    lda: i64,
    ipiv: *mut (),
    b: *mut T,
    ldb: i64,
) -> Checked<Info> {
    let a = call.input(a, ("lda", lda), [n, n], b'N')?.conj_if(conjugates(trans));
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    call.begin::<T>(2 * n * n * nrhs, n * (n + nrhs))?;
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

pub unsafe fn gesv<T: Lapack>(
    call: &mut Call,
    n: usize,
    nrhs: usize,
    a: *mut T,
    lda: i64,
    ipiv: *mut (),
    b: *mut T,
    ldb: i64,
) -> Checked<Info> {
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    call.begin::<T>(lapack::lu_operations(n, n) + 2 * n * n * nrhs, n * (n + nrhs))?;
    // SAFETY: the module's rule.
    let (mut a, b, mut pivots) = unsafe { (a.as_mut(), b.as_mut(), pivots_mut(call, ipiv, n)) };
    let factored = lapack::lu(&call.run, a.rb_mut(), pivots.rb_mut());
    info(factored.map(|()| lapack::lu_solve(&call.run, a.rb(), pivots.rb(), false, b)))
}

pub unsafe fn potrf<T: Lapack>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    a: *mut T,
    lda: i64,
) -> Checked<Info> {
    let a = call.input(a, ("lda", lda), [n, n], b'N')?;
    let run = call.begin::<T>(lapack::cholesky_operations(n), n * (n + 1) / 2)?;
    // SAFETY: the module's rule.
    info(unsafe { lapack::cholesky(run, a.as_mut(), triangle(uplo)) })
}

/// `potrs`, and with `FACTOR` `posv`.
pub unsafe fn po<T: Lapack, const FACTOR: bool>(
    call: &mut Call,
    uplo: u8,
    n: usize,
    nrhs: usize,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
) -> Checked<Info> {
    let (a, triangle) = (call.input(a, ("lda", lda), [n, n], b'N')?, triangle(uplo));
    let b = call.input(b, ("ldb", ldb), [n, nrhs], b'N')?;
    let factoring = if FACTOR { lapack::cholesky_operations(n) } else { 0 };
    let run = call.begin::<T>(factoring + 2 * n * n * nrhs, n * (n + 1) / 2 + n * nrhs)?;
    // SAFETY: the module's rule.
    unsafe {
        let factored = if FACTOR { lapack::cholesky(run, a.as_mut(), triangle) } else { Ok(()) };
        info(factored.map(|()| lapack::cholesky_solve(run, a.as_ref(), triangle, b.as_mut())))
    }
}

pub unsafe fn geqrf<T: Lapack>(
    call: &mut Call,
    m: usize,
    n: usize,
    a: *mut T,
    lda: i64,
    tau: *mut T,
    work: *mut T,
    lwork: i64,
) -> Checked<Info> {
    let a = call.input(a, ("lda", lda), [m, n], b'N')?;
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(work, lwork, [if m > 0 { n } else { 0 }, n * BLOCK], |work| {
            let run = call.begin::<T>(lapack::qr_operations(m, n), m * n)?;
            lapack::qr(run, a.as_mut(), vector(tau, m.min(n), 1), Workspace::new(work));
            info(Ok(()))
        })
    }
}

/// `orgqr` and `ungqr`
pub unsafe fn orgqr<T: Lapack>(
    call: &mut Call,
    m: usize,
    n: i64,
    k: i64,
    a: *mut T,
    lda: i64,
    tau: *mut T,
    work: *mut T,
    lwork: i64,
) -> Checked<Info> {
    let n = between("n", n, 0, m)?;
    let (k, a) = (between("k", k, 0, n)?, call.input(a, ("lda", lda), [m, n], b'N')?);
    // SAFETY: the module's rule.
    unsafe {
        with_workspace(work, lwork, [n, n.max(1) * BLOCK], |work| {
            call.output(("a", a.matrix.start), ("lda", lda), [m, n])?;
            let run = call.begin::<T>(lapack::form_q_operations(m, n, k), m * n)?;
            lapack::form_q(run, a.as_mut(), vector(tau, k, 1), Workspace::new(work));
            info(Ok(()))
        })
    }
}

/// `ormqr` and `unmqr`
pub unsafe fn ormqr<T: Lapack>(
    call: &mut Call,
    side: u8,
    trans: u8,
    m: usize,
    n: usize,
    k: i64,
    a: *mut T,
    lda: i64,
    tau: *mut T,
    c: *mut T,
    ldc: i64,
    work: *mut T,
    lwork: i64,
) -> Checked<Info> {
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
            let run =
                call.begin::<T>(lapack::apply_q_operations(order, c.cols, k), order * k + m * n)?;
            let (tau, work): (VecRef<T>, _) = (vector(tau, k, 1), Workspace::new(work));
            lapack::apply_q(run, v.as_ref(), tau.conj_if(right), adjoint, c.as_mut(), work);
            info(Ok(()))
        })
    }
}

pub unsafe fn gels<T: Lapack>(
    call: &mut Call,
    trans: u8,
    m: usize,
    n: usize,
    nrhs: usize,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
    work: *mut T,
    lwork: i64,
) -> Checked<Info> {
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
            let run =
                call.begin::<T>(lapack::least_squares_operations(m, n, nrhs), m * n + long * nrhs)?;
            let (tau, rest) = work.split_at_mut(short);
            let (tau, work) = (VecMut::new(tau), Workspace::new(rest));
            info(lapack::least_squares(run, a.as_mut(), tau, trans != b'N', b.as_mut(), work))
        })
    }
}
