//! LAPACK's drivers for the SVD, and for least squares by it.

use num_traits::{Float, One, Zero};
use vitrum_base::{Scalar, real};
use vitrum_lapack::{self as lapack, Failure, Lapack, Output, Signs, Singular, Truncation};

use super::workspace::{Arrays, BLOCK, FACTOR, array, failed, require_arrays, workspace_size};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked, Fault, Rule};

routines! {
    Gesdd(jobz: SvdJob, m: Size, n: Size, a: Array<T>, lda: Int, s: Array<Part<T>>, u: Array<T>,
          ldu: Int, vt: Array<T>, ldvt: Int, work: Array<T>, lwork: Int, iwork: Array<()>) {
        gesdd::<T> [lapack] {"sgesdd": f32, "dgesdd": f64} -> Info;
    }
    ComplexGesdd(jobz: SvdJob, m: Size, n: Size, a: Array<T>, lda: Int, s: Array<Part<T>>,
          u: Array<T>, ldu: Int, vt: Array<T>, ldvt: Int, work: Array<T>, lwork: Int,
          rwork: Array<Part<T>>, iwork: Array<()>) {
        complex_gesdd::<T> [lapack] {"cgesdd": C32, "zgesdd": C64} -> Info;
    }
    Gesvd(jobu: SvdJob, jobvt: SvdJob, m: Size, n: Size, a: Array<T>, lda: Int, s: Array<Part<T>>,
          u: Array<T>, ldu: Int, vt: Array<T>, ldvt: Int, work: Array<T>, lwork: Int) {
        gesvd::<T> [lapack] {"sgesvd": f32, "dgesvd": f64} -> Info;
    }
    ComplexGesvd(jobu: SvdJob, jobvt: SvdJob, m: Size, n: Size, a: Array<T>, lda: Int,
          s: Array<Part<T>>, u: Array<T>, ldu: Int, vt: Array<T>, ldvt: Int, work: Array<T>,
          lwork: Int, rwork: Array<Part<T>>) {
        complex_gesvd::<T> [lapack] {"cgesvd": C32, "zgesvd": C64} -> Info;
    }
    Gelsd(m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int,
          s: Array<Part<T>>, rcond: Number<Part<T>>, rank: Array<()>, work: Array<T>, lwork: Int,
          iwork: Array<()>) {
        gelsd::<T> [lapack] {"sgelsd": f32, "dgelsd": f64} -> Info;
    }
    ComplexGelsd(m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int,
          s: Array<Part<T>>, rcond: Number<Part<T>>, rank: Array<()>, work: Array<T>, lwork: Int,
          rwork: Array<Part<T>>, iwork: Array<()>) {
        complex_gelsd::<T> [lapack] {"cgelsd": C32, "zgelsd": C64} -> Info;
    }
    Gelss(m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int,
          s: Array<Part<T>>, rcond: Number<Part<T>>, rank: Array<()>, work: Array<T>, lwork: Int) {
        gelss::<T> [lapack] {"sgelss": f32, "dgelss": f64} -> Info;
    }
    ComplexGelss(m: Size, n: Size, nrhs: Size, a: Array<T>, lda: Int, b: Array<T>, ldb: Int,
          s: Array<Part<T>>, rcond: Number<Part<T>>, rank: Array<()>, work: Array<T>, lwork: Int,
          rwork: Array<Part<T>>) {
        complex_gelss::<T> [lapack] {"cgelss": C32, "zgelss": C64} -> Info;
    }
}

struct Factors<T: Scalar> {
    size: [usize; 2],
    a: (*mut T, i64),
    s: *mut T::Real,
    u: (*mut T, i64),
    vt: (*mut T, i64),
}

struct System<T: Scalar> {
    /// `m`, `n` and `nrhs`.
    size: [usize; 3],
    a: (*mut T, i64),
    b: (*mut T, i64),
    s: *mut T::Real,
    rcond: T::Real,
    rank: *mut (),
}

// These only pick fields by name, which the signatures' structs have in common.
macro_rules! factors {
    ($it:ident) => {
        Factors {
            size: [$it.m, $it.n],
            a: ($it.a, $it.lda),
            s: $it.s,
            u: ($it.u, $it.ldu),
            vt: ($it.vt, $it.ldvt),
        }
    };
}
macro_rules! system {
    ($it:ident) => {
        System {
            size: [$it.m, $it.n, $it.nrhs],
            a: ($it.a, $it.lda),
            b: ($it.b, $it.ldb),
            s: $it.s,
            rcond: $it.rcond,
            rank: $it.rank,
        }
    };
}

unsafe fn gesdd<T: Lapack>(call: &mut Call, args: Gesdd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe {
        decompose(call, Signs::Gesdd, sides(args.jobz, args.m < args.n), factors!(args), arrays)
    }
}

unsafe fn complex_gesdd<T: Lapack>(call: &mut Call, args: ComplexGesdd<T>) -> Checked<Info> {
    let arrays =
        Arrays::new(args.work, args.lwork).reals(args.rwork, None).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe {
        decompose(call, Signs::Gesdd, sides(args.jobz, args.m < args.n), factors!(args), arrays)
    }
}

unsafe fn gesvd<T: Lapack>(call: &mut Call, args: Gesvd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork);
    // SAFETY: passed on.
    unsafe { decompose(call, Signs::Gesvd, [args.jobu, args.jobvt], factors!(args), arrays) }
}

unsafe fn complex_gesvd<T: Lapack>(call: &mut Call, args: ComplexGesvd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).reals(args.rwork, None);
    // SAFETY: passed on.
    unsafe { decompose(call, Signs::Gesvd, [args.jobu, args.jobvt], factors!(args), arrays) }
}

unsafe fn gelsd<T: Lapack>(call: &mut Call, args: Gelsd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe { fit(call, false, system!(args), arrays) }
}

unsafe fn complex_gelsd<T: Lapack>(call: &mut Call, args: ComplexGelsd<T>) -> Checked<Info> {
    let arrays =
        Arrays::new(args.work, args.lwork).reals(args.rwork, None).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe { fit(call, false, system!(args), arrays) }
}

unsafe fn gelss<T: Lapack>(call: &mut Call, args: Gelss<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork);
    // SAFETY: passed on.
    unsafe { fit(call, true, system!(args), arrays) }
}

unsafe fn complex_gelss<T: Lapack>(call: &mut Call, args: ComplexGelss<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).reals(args.rwork, None);
    // SAFETY: passed on.
    unsafe { fit(call, true, system!(args), arrays) }
}

/// `gesdd`'s one job as `gesvd`'s two. The longer vectors are the ones that replace A.
fn sides(jobz: u8, is_wide: bool) -> [u8; 2] {
    match (jobz, is_wide) {
        (b'O', false) => *b"OS",
        (b'O', true) => *b"SO",
        _ => [jobz; 2],
    }
}

/// What the path with no other memory needs of `work` and `rwork`. Every driver's least is as much or more.
fn least<T: Scalar>(short: usize) -> [usize; 3] {
    if T::IS_COMPLEX { [2 * short, short, 0] } else { [3 * short, 0, 0] }
}

unsafe fn decompose<T: Lapack>(
    call: &Call,
    signs: Signs,
    jobs: [u8; 2],
    factors: Factors<T>,
    arrays: Arrays<T>,
) -> Checked<Info> {
    let Factors { size: [m, n], a, s, u, vt } = factors;
    if jobs == *b"OO" {
        return Err(Fault {
            name: "jobvt",
            value: 0,
            rule: Rule::Other("other than 'O' when jobu is"),
        });
    }
    let (a, short, long) = (call.input(a.0, ("lda", a.1), [m, n], b'N')?, m.min(n), m.max(n));
    let side = |job: u8, name, (start, leading), all: [usize; 2], thin| match job {
        b'A' | b'S' => {
            call.input(start, (name, leading), if job == b'A' { all } else { thin }, b'N').map(Some)
        }
        _ => at_least(name, leading, 1).map(|_| None),
    };
    let (u, vt) = (
        side(jobs[0], "ldu", u, [m, m], [m, short])?,
        side(jobs[1], "ldvt", vt, [n, n], [short, n])?,
    );
    let squares = if jobs == *b"NN" {
        0
    } else {
        short.saturating_mul(5 * short + long * usize::from(jobs.contains(&b'O')))
    };
    // SAFETY: the module's rule.
    unsafe {
        arrays.lend(
            call,
            least::<T>(short),
            squares.saturating_add((long + 2 * short) * (BLOCK + 3) + FACTOR),
            |work| {
                let matrices = [("a", Some(a)), ("u", u), ("vt", vt)]
                    .map(|(name, it)| (name, it.map(|it| it.matrix.start.cast())));
                require_arrays(short, matrices.into_iter().chain([("s", Some(s.cast()))]))?;
                if short == 0 {
                    return Ok(Info(0));
                }
                let [left, right] = [(jobs[0], u), (jobs[1], vt)].map(|side| match side {
                    (_, Some(out)) => Output::To(out.as_mut()),
                    (b'O', None) => Output::InPlace,
                    _ => Output::None,
                });
                let parts = Singular { values: array(s, short), left, right };
                Ok(Info(match lapack::svd(call.run, a.as_mut(), parts, signs, work) {
                    // The reference gives NaN with no complaint for an infinity, when it returns at all.
                    Ok(()) | Err(Failure::Infinite) => 0,
                    // It blames the matrix, but calls no `xerbla`.
                    Err(Failure::Nan) if signs == Signs::Gesdd => -4,
                    Err(failure) => failed(call, failure, 1).0,
                }))
            },
        )
    }
}

unsafe fn fit<T: Lapack>(
    call: &Call,
    keeps_vectors: bool,
    system: System<T>,
    arrays: Arrays<T>,
) -> Checked<Info> {
    let System { size: [m, n, nrhs], a, b, s, rcond, rank } = system;
    let (short, long) = (m.min(n), m.max(n));
    let a = call.input(a.0, ("lda", a.1), [m, n], b'N')?;
    let b = call.input(b.0, ("ldb", b.1), [long, nrhs], b'N')?;
    // Each driver has its own idea of a cutoff that is out of range, and of what replaces it.
    let is_valid =
        rcond >= T::Real::zero() && (keeps_vectors || !rcond.is_zero() && rcond < T::Real::one());
    let cutoff = if is_valid {
        rcond
    } else {
        T::Real::epsilon() * real(if keeps_vectors { 1.0 } else { 0.5 })
    };
    // The reference's `gelsd` keeps a tree with leaves of 25, and callers size its other arrays by a query.
    let levels = (short / 13).max(1).ilog2() as usize + 1;
    let tree = short.saturating_mul(62 + 8 * levels + nrhs).saturating_add(676 + 77 * nrhs);
    let best = tree.saturating_add(
        short * short * usize::from(m < n) + (long + 2 * short + nrhs) * (BLOCK + 3) + FACTOR,
    );
    // SAFETY: the module's rule.
    unsafe {
        let info =
            arrays.lend(call, least::<T>(short), best.max(n.saturating_mul(nrhs)), |work| {
                require_arrays(short, [("a", Some(a.matrix.start.cast())), ("s", Some(s.cast()))])?;
                require_arrays(long.min(nrhs), [("b", Some(b.matrix.start.cast()))])?;
                require_arrays(1, [("rank", Some(rank))])?;
                let truncation = Truncation { cutoff, values: array(s, short), keeps_vectors };
                let found = lapack::min_norm(call.run, a.as_mut(), b.as_mut(), truncation, work);
                call.set_integer(rank, 0, found.unwrap_or(0));
                Ok(found.map_or_else(|failure| failed(call, failure, 1), |_| Info(0)))
            })?;
        if call.abi.is_high_level {
            return Ok(info);
        }
        if !keeps_vectors && !arrays.iwork.0.is_null() {
            call.set_integer(arrays.iwork.0, 0, (short * (3 * levels + 11)).max(1));
        }
        if !keeps_vectors && !arrays.rwork.0.is_null() {
            arrays
                .rwork
                .0
                .write(workspace_size(tree.saturating_add(n.saturating_mul(nrhs + 1)), 0));
        }
        Ok(info)
    }
}
