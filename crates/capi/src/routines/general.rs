//! LAPACK's drivers for the eigenvalues of a general matrix, and Sylvester's equation.
//!
//! A complex routine has one array of eigenvalues where a real one has two.

use std::ffi::c_int;
use std::ptr::null_mut;

use num_traits::{One, Zero};
use vitrum_base::{RawMat, Scalar, Triangle};
use vitrum_lapack::{
    self as lapack, Balance, Cluster, Eigensystem, Failure, Lapack, Quasi, Values, Work,
};

use super::vector;
use super::workspace::{Arrays, BLOCK, FACTOR, array, failed, require_arrays};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked, Fault, Rule};

routines! {
    Geev(jobvl: EigenJob, jobvr: EigenJob, n: Size, a: Array<T>, lda: Int, wr: Array<Part<T>>,
         wi: Array<Part<T>>, vl: Array<T>, ldvl: Int, vr: Array<T>, ldvr: Int, work: Array<T>, lwork: Int) {
        geev::<T> [lapack] {"sgeev": f32, "dgeev": f64} -> Info;
    }
    ComplexGeev(jobvl: EigenJob, jobvr: EigenJob, n: Size, a: Array<T>, lda: Int, w: Array<Part<T>>,
                vl: Array<T>, ldvl: Int, vr: Array<T>, ldvr: Int, work: Array<T>, lwork: Int,
                rwork: Array<Part<T>>) {
        complex_geev::<T> [lapack] {"cgeev": C32, "zgeev": C64} -> Info;
    }
    Geevx(balanc: Balancing, jobvl: EigenJob, jobvr: EigenJob, sense: Sense, n: Size, a: Array<T>, lda: Int,
          wr: Array<Part<T>>, wi: Array<Part<T>>, vl: Array<T>, ldvl: Int, vr: Array<T>, ldvr: Int,
          ilo: Array<()>, ihi: Array<()>, scale: Array<Part<T>>, abnrm: Array<Part<T>>,
          rconde: Array<Part<T>>, rcondv: Array<Part<T>>, work: Array<T>, lwork: Int, iwork: Array<()>) {
        geevx::<T> [lapack] {"sgeevx": f32, "dgeevx": f64} -> Info;
    }
    ComplexGeevx(balanc: Balancing, jobvl: EigenJob, jobvr: EigenJob, sense: Sense, n: Size, a: Array<T>,
                 lda: Int, w: Array<Part<T>>, vl: Array<T>, ldvl: Int, vr: Array<T>, ldvr: Int, ilo: Array<()>,
                 ihi: Array<()>, scale: Array<Part<T>>, abnrm: Array<Part<T>>, rconde: Array<Part<T>>,
                 rcondv: Array<Part<T>>, work: Array<T>, lwork: Int, rwork: Array<Part<T>>) {
        complex_geevx::<T> [lapack] {"cgeevx": C32, "zgeevx": C64} -> Info;
    }
    Gees(jobvs: EigenJob, sort: Sort, select: Array<()>, n: Size, a: Array<T>, lda: Int, sdim: Array<()>,
         wr: Array<Part<T>>, wi: Array<Part<T>>, vs: Array<T>, ldvs: Int, work: Array<T>, lwork: Int,
         bwork: Unused) {
        gees::<T> [lapack] {"sgees": f32, "dgees": f64} -> Info;
    }
    ComplexGees(jobvs: EigenJob, sort: Sort, select: Array<()>, n: Size, a: Array<T>, lda: Int, sdim: Array<()>,
                w: Array<Part<T>>, vs: Array<T>, ldvs: Int, work: Array<T>, lwork: Int, rwork: Array<Part<T>>,
                bwork: Unused) {
        complex_gees::<T> [lapack] {"cgees": C32, "zgees": C64} -> Info;
    }
    Geesx(jobvs: EigenJob, sort: Sort, select: Array<()>, sense: Sense, n: Size, a: Array<T>, lda: Int,
          sdim: Array<()>, wr: Array<Part<T>>, wi: Array<Part<T>>, vs: Array<T>, ldvs: Int,
          rconde: Array<Part<T>>, rcondv: Array<Part<T>>, work: Array<T>, lwork: Int, iwork: Array<()>,
          liwork: Int, bwork: Unused) {
        geesx::<T> [lapack] {"sgeesx": f32, "dgeesx": f64} -> Info;
    }
    ComplexGeesx(jobvs: EigenJob, sort: Sort, select: Array<()>, sense: Sense, n: Size, a: Array<T>, lda: Int,
                 sdim: Array<()>, w: Array<Part<T>>, vs: Array<T>, ldvs: Int, rconde: Array<Part<T>>,
                 rcondv: Array<Part<T>>, work: Array<T>, lwork: Int, rwork: Array<Part<T>>, bwork: Unused) {
        complex_geesx::<T> [lapack] {"cgeesx": C32, "zgeesx": C64} -> Info;
    }
    Trsyl(trana: TransSchur<T>, tranb: TransSchur<T>, isgn: Int, m: Size, n: Size, a: Array<T>, lda: Int,
          b: Array<T>, ldb: Int, c: Array<T>, ldc: Int, scale: Array<Part<T>>) {
        trsyl::<T> [lapack] {"strsyl": f32, "dtrsyl": f64, "ctrsyl": C32, "ztrsyl": C64} -> Info;
    }
}

/// What every driver has. `parts` are the starts of the eigenvalues' real and imaginary parts.
struct Problem<T: Scalar> {
    n: usize,
    a: (*mut T, i64),
    parts: [*mut T::Real; 2],
    arrays: Arrays<T>,
    sense: u8,
    /// `rconde` and `rcondv`.
    conditions: [*mut T::Real; 2],
}

/// A job, the name of a leading dimension, and that set of vectors.
type Side<T> = (u8, &'static str, *mut T, i64);

/// `balanc`, `ilo` and `ihi`, `scale` and `abnrm`.
type Record<R> = (u8, [*mut (); 2], [*mut R; 2]);

// These only pick fields by name, which the signatures' structs have in common.
macro_rules! problem {
    ($it:ident, real, $($rest:tt)*) => { problem!($it, [$it.wr, $it.wi], Arrays::new($it.work, $it.lwork), $($rest)*) };
    ($it:ident, complex, $($rest:tt)*) => {
        problem!($it, [$it.w, $it.w.wrapping_add(1)], Arrays::new($it.work, $it.lwork).reals($it.rwork, None), $($rest)*)
    };
    ($it:ident, $parts:expr, $arrays:expr, plain) => { problem!($it, $parts, $arrays, b'N', [null_mut(); 2]) };
    ($it:ident, $parts:expr, $arrays:expr, expert) => { problem!($it, $parts, $arrays, $it.sense, [$it.rconde, $it.rcondv]) };
    ($it:ident, $parts:expr, $arrays:expr, $sense:expr, $conditions:expr) => {
        Problem { n: $it.n, a: ($it.a, $it.lda), parts: $parts, arrays: $arrays, sense: $sense, conditions: $conditions }
    };
}
macro_rules! sides {
    ($it:ident) => {
        [($it.jobvl, "ldvl", $it.vl, $it.ldvl), ($it.jobvr, "ldvr", $it.vr, $it.ldvr)]
    };
}
macro_rules! balancing {
    ($it:ident) => {
        Some(($it.balanc, [$it.ilo, $it.ihi], [$it.scale, $it.abnrm]))
    };
}
macro_rules! sorting {
    ($it:ident) => {{
        let () = $it.bwork;
        (($it.jobvs, "ldvs", $it.vs, $it.ldvs), ($it.sort == b'S').then_some($it.select), $it.sdim)
    }};
}

unsafe fn geev<T: Lapack>(call: &mut Call, args: Geev<T>) -> Checked<Info> {
    // SAFETY: passed on.
    unsafe { eigen(call, problem!(args, real, plain), sides!(args), None) }
}

unsafe fn complex_geev<T: Lapack>(call: &mut Call, args: ComplexGeev<T>) -> Checked<Info> {
    // SAFETY: passed on.
    unsafe { eigen(call, problem!(args, complex, plain), sides!(args), None) }
}

unsafe fn geevx<T: Lapack>(call: &mut Call, args: Geevx<T>) -> Checked<Info> {
    let problem = problem!(args, real, expert);
    let problem = Problem { arrays: problem.arrays.integers(args.iwork, None), ..problem };
    // SAFETY: passed on.
    unsafe { eigen(call, problem, sides!(args), balancing!(args)) }
}

unsafe fn complex_geevx<T: Lapack>(call: &mut Call, args: ComplexGeevx<T>) -> Checked<Info> {
    // SAFETY: passed on.
    unsafe { eigen(call, problem!(args, complex, expert), sides!(args), balancing!(args)) }
}

unsafe fn gees<T: Lapack>(call: &mut Call, args: Gees<T>) -> Checked<Info> {
    // SAFETY: passed on.
    unsafe { schur(call, problem!(args, real, plain), sorting!(args)) }
}

unsafe fn complex_gees<T: Lapack>(call: &mut Call, args: ComplexGees<T>) -> Checked<Info> {
    // SAFETY: passed on.
    unsafe { schur(call, problem!(args, complex, plain), sorting!(args)) }
}

unsafe fn geesx<T: Lapack>(call: &mut Call, args: Geesx<T>) -> Checked<Info> {
    let problem = problem!(args, real, expert);
    let problem = Problem { arrays: problem.arrays.integers(args.iwork, args.liwork), ..problem };
    // SAFETY: passed on.
    let info = unsafe { schur(call, problem, sorting!(args)) }?;
    if args.sense != b'N' && !call.abi.is_high_level && !args.iwork.is_null() {
        // SAFETY: the module's rule. The reference asks for this many.
        unsafe { call.set_integer(args.iwork, 0, (args.n * args.n / 4).max(1)) };
    }
    Ok(info)
}

unsafe fn complex_geesx<T: Lapack>(call: &mut Call, args: ComplexGeesx<T>) -> Checked<Info> {
    // SAFETY: passed on.
    unsafe { schur(call, problem!(args, complex, expert), sorting!(args)) }
}

impl<T: Scalar> Problem<T> {
    /// Whether the condition of the values is wanted, and that of the vectors.
    fn wanted(&self) -> [bool; 2] {
        [b'E', b'V'].map(|letter| self.sense == letter || self.sense == b'B')
    }

    fn side(
        &self,
        call: &Call,
        (job, name, start, leading): Side<T>,
    ) -> Checked<Option<RawMat<T>>> {
        match job {
            b'V' => call.input(start, (name, leading), [self.n; 2], b'N').map(Some),
            _ => at_least(name, leading, 1).map(|_| None),
        }
    }

    /// Refuses a null among the arrays of every driver, and among the named vectors.
    fn require<const SIDES: usize>(
        &self,
        sides: [(&'static str, Option<RawMat<T>>); SIDES],
    ) -> Checked {
        let names = if T::IS_COMPLEX { ["w", "w"] } else { ["wr", "wi"] };
        let lists = names.into_iter().zip(self.parts.map(Some));
        let conditions = [("rconde", 0), ("rcondv", 1)]
            .map(|(name, at)| (name, self.wanted()[at].then_some(self.conditions[at])));
        let lists = lists.chain(conditions).map(|(name, it)| (name, it.map(<*mut T::Real>::cast)));
        let matrices = sides.map(|(name, it)| (name, it.map(|it| it.matrix.start.cast())));
        require_arrays(self.n, lists.chain(matrices).chain([("a", Some(self.a.0.cast()))]))
    }

    unsafe fn values<'a>(&self) -> Values<'a, T> {
        // SAFETY: the module's rule.
        self.parts.map(|start| unsafe { vector(start, self.n, T::PARTS as i64) })
    }

    /// As much `work` as the reference asks for, with this many halves of the matrix's size.
    fn best(&self, halves: usize) -> usize {
        (self.n * (4 * BLOCK + 8) + 2 * FACTOR)
            .saturating_add(self.n.saturating_mul(self.n * halves) / 2)
    }
}

unsafe fn eigen<T: Lapack>(
    call: &Call,
    problem: Problem<T>,
    sides: [Side<T>; 2],
    balancing: Option<Record<T::Real>>,
) -> Checked<Info> {
    let (n, wanted) = (problem.n, problem.wanted());
    if wanted[0] && sides.iter().any(|side| side.0 != b'V') {
        return Err(Fault {
            name: "sense",
            value: 0,
            rule: Rule::Other("'N' or 'V' without both sets of vectors"),
        });
    }
    let a = call.input(problem.a.0, ("lda", problem.a.1), [n, n], b'N')?;
    let vectors = [problem.side(call, sides[0])?, problem.side(call, sides[1])?];
    let has_vectors = vectors.iter().any(Option::is_some);
    let columns = match (T::IS_COMPLEX, wanted[1]) {
        (true, false) => 2,
        (true, true) => n + 2,
        (false, true) => n + 6,
        (false, false) => 2 + usize::from(has_vectors) + usize::from(balancing.is_none()),
    };
    let least = [n.saturating_mul(columns), if T::IS_COMPLEX { 2 * n } else { 0 }, 0];
    // SAFETY: the module's rule.
    unsafe {
        problem.arrays.lend(
            call,
            least,
            problem.best(if problem.sense == b'N' { 0 } else { 2 }),
            |work| {
                problem.require([("vl", vectors[0]), ("vr", vectors[1])])?;
                let (job, ends, [scale, abnrm]) =
                    balancing.unwrap_or((b'B', [null_mut(); 2], [null_mut(); 2]));
                let count = usize::from(balancing.is_some());
                require_arrays(
                    count,
                    [("ilo", ends[0]), ("ihi", ends[1]), ("abnrm", abnrm.cast())]
                        .map(|(name, it)| (name, Some(it))),
                )?;
                require_arrays(count * n, [("scale", Some(scale.cast()))])?;
                let system = Eigensystem {
                    values: problem.values(),
                    vectors: vectors.map(|it| it.map(|it| it.as_mut())),
                    keeps_form: balancing.is_some() && (has_vectors || problem.sense != b'N'),
                    balance: Balance {
                        permutes: matches!(job, b'P' | b'B'),
                        scales: matches!(job, b'S' | b'B'),
                    },
                    scales: array(scale, count * n),
                    conditions: [0, 1]
                        .map(|at| array(problem.conditions[at], if wanted[at] { n } else { 0 })),
                };
                let found = lapack::general_eigen(call.run, a.as_mut(), system, work);
                if balancing.is_some() {
                    let active = found.as_ref().map_or(0..n, |it| it.active.clone());
                    call.set_integer(ends[0], 0, active.start + 1);
                    call.set_integer(ends[1], 0, active.end);
                    abnrm.write(found.as_ref().map_or(num_traits::Float::nan(), |it| it.norm));
                }
                // That says that no eigenvalue has converged.
                Ok(found.map_or_else(|failure| failed(call, failure, n), |_| Info(0)))
            },
        )
    }
}

/// Asks the caller's `select` about one eigenvalue. It gets copies, which it may change.
unsafe fn is_selected<T: Scalar>(problem: &Problem<T>, select: *mut (), row: usize) -> bool {
    // A complex routine's takes only the first address, and a logical of either size has these low bits.
    type Select<R> = unsafe extern "C-unwind" fn(*mut R, *mut R) -> c_int;
    // SAFETY: the module's rule.
    unsafe {
        let mut value = problem.parts.map(|start| start.add(row * T::PARTS).read());
        let start = value.as_mut_ptr();
        std::mem::transmute::<*mut (), Select<T::Real>>(select)(start, start.add(1)) != 0
    }
}

unsafe fn schur<T: Lapack>(
    call: &Call,
    problem: Problem<T>,
    (side, select, sdim): (Side<T>, Option<*mut ()>, *mut ()),
) -> Checked<Info> {
    let (n, wanted) = (problem.n, problem.wanted());
    if select.is_none() && problem.sense != b'N' {
        return Err(Fault {
            name: "sense",
            value: 0,
            rule: Rule::Other("'N' when nothing is sorted"),
        });
    }
    let (a, z) =
        (call.input(problem.a.0, ("lda", problem.a.1), [n, n], b'N')?, problem.side(call, side)?);
    let least = if T::IS_COMPLEX { [2 * n, n, 0] } else { [3 * n, 0, 0] };
    // SAFETY: the module's rule. No view of the eigenvalues is written while `select` is asked about them.
    unsafe {
        problem.arrays.lend(
            call,
            least,
            problem.best(usize::from(problem.sense != b'N')),
            |Work { scalars, reals }| {
                problem.require([("vs", z)])?;
                require_arrays(1, [("sdim", Some(sdim)), ("select", select.filter(|_| n > 0))])?;
                call.set_integer(sdim, 0, 0);
                let (run, z) = (call.run, || z.map(|it| it.as_mut()));
                if let Err(failure) =
                    lapack::schur(run, a.as_mut(), problem.values(), z(), Work { scalars, reals })
                {
                    return Ok(failed(call, failure, n));
                }
                let Some(select) = select.filter(|_| n > 0) else { return Ok(Info(0)) };
                let is_chosen = &mut |row| is_selected(&problem, select, row);
                let conditions =
                    [0, 1].map(|at| wanted[at].then(|| problem.conditions[at].as_mut()).flatten());
                let sorted = lapack::reorder_schur(
                    run,
                    a.as_mut(),
                    problem.values(),
                    z(),
                    Cluster { is_chosen, conditions },
                    Work { scalars, reals },
                );
                let count = match sorted {
                    Ok(count) if T::IS_COMPLEX => count,
                    Ok(_) => return Ok(recount(call, &problem, select, sdim)),
                    Err(Failure::NoMemory) if call.abi.layout().is_none() => {
                        return Ok(Info(-15 - i64::from(!T::IS_COMPLEX)));
                    }
                    Err(failure) => return Ok(failed(call, failure, n + 1)),
                };
                call.set_integer(sdim, 0, count);
                Ok(Info(0))
            },
        )
    }
}

/// Moving a real block changes its eigenvalues by a rounding, and perhaps with them the caller's choice.
unsafe fn recount<T: Scalar>(
    call: &Call,
    problem: &Problem<T>,
    select: *mut (),
    sdim: *mut (),
) -> Info {
    let (mut row, mut count, mut is_sorted) = (0, 0, true);
    // SAFETY: the module's rule.
    unsafe {
        while row < problem.n {
            let end =
                problem.n.min(row + 1 + usize::from(!problem.parts[1].add(row).read().is_zero()));
            if (row..end).fold(false, |any, row| any | is_selected(problem, select, row)) {
                (is_sorted, count) = (is_sorted && count == row, count + end - row);
            }
            row = end;
        }
        call.set_integer(sdim, 0, count);
    }
    Info(if is_sorted { 0 } else { problem.n as i64 + 2 })
}

unsafe fn trsyl<T: Lapack>(call: &mut Call, args: Trsyl<T>) -> Checked<Info> {
    let Trsyl { trana, tranb, isgn, m, n, a, lda, b, ldb, c, ldc, scale } = args;
    if isgn.unsigned_abs() != 1 {
        return Err(Fault { name: "isgn", value: isgn, rule: Rule::Other("1 or -1") });
    }
    let (a, b) =
        (call.input(a, ("lda", lda), [m, m], trana)?, call.input(b, ("ldb", ldb), [n, n], tranb)?);
    let (c, run) = (call.input(c, ("ldc", ldc), [m, n], b'N')?, call.begin([m, n])?);
    require_arrays(1, [("scale", Some(scale.cast()))])?;
    let triangle = |trans| if transposes(trans) { Triangle::Lower } else { Triangle::Upper };
    let sign = if isgn < 0 { -T::Real::one() } else { T::Real::one() };
    // SAFETY: the module's rule.
    unsafe {
        scale.write(T::Real::one());
        if c.is_empty() {
            return Ok(Info(0));
        }
        let (a, b) = (Quasi(a.as_ref(), triangle(trana)), Quasi(b.as_ref(), triangle(tranb)));
        let departure = lapack::sylvester(run, a, b, sign, c.as_mut());
        scale.write(departure.scale);
        Ok(Info(departure.is_perturbed.into()))
    }
}
