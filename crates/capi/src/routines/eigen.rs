//! LAPACK's drivers for Hermitian eigenvalues. One algorithm serves them all.

use vitrum_base::Scalar;
use vitrum_lapack::{self as lapack, BadPivot, Failure, Lapack, Output, Pencil, Spectrum, Subset};

use super::triangle;
use super::workspace::{Arrays, BLOCK, array, between, failed, require_arrays};
use crate::abi::kinds::*;
use crate::abi::{Call, Checked, Fault, Rule};

routines! {
    Syev(jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, w: Array<Part<T>>,
         work: Array<T>, lwork: Int) {
        syev::<T> [lapack] {"ssyev": f32, "dsyev": f64} -> Info;
    }
    Heev(jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, w: Array<Part<T>>,
         work: Array<T>, lwork: Int, rwork: Array<Part<T>>) {
        heev::<T> [lapack] {"cheev": C32, "zheev": C64} -> Info;
    }
    Syevd(jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, w: Array<Part<T>>,
          work: Array<T>, lwork: Int, iwork: Array<()>, liwork: Int) {
        syevd::<T> [lapack] {"ssyevd": f32, "dsyevd": f64} -> Info;
    }
    Heevd(jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, w: Array<Part<T>>,
          work: Array<T>, lwork: Int, rwork: Array<Part<T>>, lrwork: Int, iwork: Array<()>,
          liwork: Int) {
        heevd::<T> [lapack] {"cheevd": C32, "zheevd": C64} -> Info;
    }
    Syevx(jobz: EigenJob, range: Range, uplo: Uplo, n: Size, a: Array<T>, lda: Int,
          vl: Optional<Number<Part<T>>>, vu: Optional<Number<Part<T>>>, il: Optional<Int>,
          iu: Optional<Int>, abstol: Optional<Number<Part<T>>>, m: Array<()>, w: Array<Part<T>>,
          z: Array<T>, ldz: Int, work: Array<T>, lwork: Int, iwork: Array<()>, ifail: Array<()>) {
        syevx::<T> [lapack] {"ssyevx": f32, "dsyevx": f64} -> Info;
    }
    Heevx(jobz: EigenJob, range: Range, uplo: Uplo, n: Size, a: Array<T>, lda: Int,
          vl: Optional<Number<Part<T>>>, vu: Optional<Number<Part<T>>>, il: Optional<Int>,
          iu: Optional<Int>, abstol: Optional<Number<Part<T>>>, m: Array<()>, w: Array<Part<T>>,
          z: Array<T>, ldz: Int, work: Array<T>, lwork: Int, rwork: Array<Part<T>>,
          iwork: Array<()>, ifail: Array<()>) {
        heevx::<T> [lapack] {"cheevx": C32, "zheevx": C64} -> Info;
    }
    Syevr(jobz: EigenJob, range: Range, uplo: Uplo, n: Size, a: Array<T>, lda: Int,
          vl: Optional<Number<Part<T>>>, vu: Optional<Number<Part<T>>>, il: Optional<Int>,
          iu: Optional<Int>, abstol: Optional<Number<Part<T>>>, m: Array<()>, w: Array<Part<T>>,
          z: Array<T>, ldz: Int, isuppz: Array<()>, work: Array<T>, lwork: Int, iwork: Array<()>,
          liwork: Int) {
        syevr::<T> [lapack] {"ssyevr": f32, "dsyevr": f64} -> Info;
    }
    Heevr(jobz: EigenJob, range: Range, uplo: Uplo, n: Size, a: Array<T>, lda: Int,
          vl: Optional<Number<Part<T>>>, vu: Optional<Number<Part<T>>>, il: Optional<Int>,
          iu: Optional<Int>, abstol: Optional<Number<Part<T>>>, m: Array<()>, w: Array<Part<T>>,
          z: Array<T>, ldz: Int, isuppz: Array<()>, work: Array<T>, lwork: Int,
          rwork: Array<Part<T>>, lrwork: Int, iwork: Array<()>, liwork: Int) {
        heevr::<T> [lapack] {"cheevr": C32, "zheevr": C64} -> Info;
    }
    Sygv(itype: Int, jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, b: Array<T>,
         ldb: Int, w: Array<Part<T>>, work: Array<T>, lwork: Int) {
        sygv::<T> [lapack] {"ssygv": f32, "dsygv": f64} -> Info;
    }
    Hegv(itype: Int, jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, b: Array<T>,
         ldb: Int, w: Array<Part<T>>, work: Array<T>, lwork: Int, rwork: Array<Part<T>>) {
        hegv::<T> [lapack] {"chegv": C32, "zhegv": C64} -> Info;
    }
    Sygvd(itype: Int, jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, b: Array<T>,
          ldb: Int, w: Array<Part<T>>, work: Array<T>, lwork: Int, iwork: Array<()>, liwork: Int) {
        sygvd::<T> [lapack] {"ssygvd": f32, "dsygvd": f64} -> Info;
    }
    Hegvd(itype: Int, jobz: EigenJob, uplo: Uplo, n: Size, a: Array<T>, lda: Int, b: Array<T>,
          ldb: Int, w: Array<Part<T>>, work: Array<T>, lwork: Int, rwork: Array<Part<T>>,
          lrwork: Int, iwork: Array<()>, liwork: Int) {
        hegvd::<T> [lapack] {"chegvd": C32, "zhegvd": C64} -> Info;
    }
    Sygvx(itype: Int, jobz: EigenJob, range: Range, uplo: Uplo, n: Size, a: Array<T>, lda: Int,
          b: Array<T>, ldb: Int, vl: Optional<Number<Part<T>>>, vu: Optional<Number<Part<T>>>,
          il: Optional<Int>, iu: Optional<Int>, abstol: Optional<Number<Part<T>>>, m: Array<()>,
          w: Array<Part<T>>, z: Array<T>, ldz: Int, work: Array<T>, lwork: Int, iwork: Array<()>,
          ifail: Array<()>) {
        sygvx::<T> [lapack] {"ssygvx": f32, "dsygvx": f64} -> Info;
    }
    Hegvx(itype: Int, jobz: EigenJob, range: Range, uplo: Uplo, n: Size, a: Array<T>, lda: Int,
          b: Array<T>, ldb: Int, vl: Optional<Number<Part<T>>>, vu: Optional<Number<Part<T>>>,
          il: Optional<Int>, iu: Optional<Int>, abstol: Optional<Number<Part<T>>>, m: Array<()>,
          w: Array<Part<T>>, z: Array<T>, ldz: Int, work: Array<T>, lwork: Int,
          rwork: Array<Part<T>>, iwork: Array<()>, ifail: Array<()>) {
        hegvx::<T> [lapack] {"chegvx": C32, "zhegvx": C64} -> Info;
    }
}

/// The arguments that every driver has, and the two groups that some have.
struct Problem<T: Scalar> {
    has_vectors: bool,
    uplo: u8,
    n: usize,
    a: (*mut T, i64),
    w: *mut T::Real,
    /// `itype`, `b` and `ldb`.
    pencil: Option<(i64, *mut T, i64)>,
    chosen: Option<Chosen<T>>,
}

struct Chosen<T: Scalar> {
    range: u8,
    bounds: [T::Real; 2],
    places: [i64; 2],
    m: *mut (),
    z: (*mut T, i64),
    /// `isuppz` or `ifail`.
    notes: *mut (),
}

// These only pick fields by name, which the signatures' structs have in common.
macro_rules! problem {
    ($args:ident, $pencil:expr, $chosen:expr) => {
        Problem {
            has_vectors: $args.jobz == b'V',
            uplo: $args.uplo,
            n: $args.n,
            a: ($args.a, $args.lda),
            w: $args.w,
            pencil: $pencil,
            chosen: $chosen,
        }
    };
}
macro_rules! pencil {
    ($args:ident) => {
        Some(($args.itype, $args.b, $args.ldb))
    };
}
macro_rules! chosen {
    ($args:ident, $notes:ident) => {{
        // Values are always found as accurately as any tolerance could ask.
        let _ = $args.abstol;
        let (bounds, places) = ([$args.vl, $args.vu], [$args.il, $args.iu]);
        Some(Chosen {
            range: $args.range,
            bounds,
            places,
            m: $args.m,
            z: ($args.z, $args.ldz),
            notes: $args.$notes,
        })
    }};
}

unsafe fn syev<T: Lapack>(call: &mut Call, args: Syev<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Iteration, problem!(args, None, None), arrays) }
}

unsafe fn heev<T: Lapack>(call: &mut Call, args: Heev<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).reals(args.rwork, None);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Iteration, problem!(args, None, None), arrays) }
}

unsafe fn syevd<T: Lapack>(call: &mut Call, args: Syevd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, args.liwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Divide, problem!(args, None, None), arrays) }
}

unsafe fn heevd<T: Lapack>(call: &mut Call, args: Heevd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork)
        .reals(args.rwork, args.lrwork)
        .integers(args.iwork, args.liwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Divide, problem!(args, None, None), arrays) }
}

unsafe fn syevx<T: Lapack>(call: &mut Call, args: Syevx<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Bisection, problem!(args, None, chosen!(args, ifail)), arrays) }
}

unsafe fn heevx<T: Lapack>(call: &mut Call, args: Heevx<T>) -> Checked<Info> {
    let arrays =
        Arrays::new(args.work, args.lwork).reals(args.rwork, None).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Bisection, problem!(args, None, chosen!(args, ifail)), arrays) }
}

unsafe fn syevr<T: Lapack>(call: &mut Call, args: Syevr<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, args.liwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Robust, problem!(args, None, chosen!(args, isuppz)), arrays) }
}

unsafe fn heevr<T: Lapack>(call: &mut Call, args: Heevr<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork)
        .reals(args.rwork, args.lrwork)
        .integers(args.iwork, args.liwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Robust, problem!(args, None, chosen!(args, isuppz)), arrays) }
}

unsafe fn sygv<T: Lapack>(call: &mut Call, args: Sygv<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Iteration, problem!(args, pencil!(args), None), arrays) }
}

unsafe fn hegv<T: Lapack>(call: &mut Call, args: Hegv<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).reals(args.rwork, None);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Iteration, problem!(args, pencil!(args), None), arrays) }
}

unsafe fn sygvd<T: Lapack>(call: &mut Call, args: Sygvd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, args.liwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Divide, problem!(args, pencil!(args), None), arrays) }
}

unsafe fn hegvd<T: Lapack>(call: &mut Call, args: Hegvd<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork)
        .reals(args.rwork, args.lrwork)
        .integers(args.iwork, args.liwork);
    // SAFETY: passed on.
    unsafe { solve(call, Method::Divide, problem!(args, pencil!(args), None), arrays) }
}

unsafe fn sygvx<T: Lapack>(call: &mut Call, args: Sygvx<T>) -> Checked<Info> {
    let arrays = Arrays::new(args.work, args.lwork).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe {
        solve(call, Method::Bisection, problem!(args, pencil!(args), chosen!(args, ifail)), arrays)
    }
}

unsafe fn hegvx<T: Lapack>(call: &mut Call, args: Hegvx<T>) -> Checked<Info> {
    let arrays =
        Arrays::new(args.work, args.lwork).reals(args.rwork, None).integers(args.iwork, None);
    // SAFETY: passed on.
    unsafe {
        solve(call, Method::Bisection, problem!(args, pencil!(args), chosen!(args, ifail)), arrays)
    }
}

/// The reference's method for a driver, which decides how much workspace callers must give.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Iteration,
    Divide,
    Bisection,
    /// Relatively robust representations.
    Robust,
}

impl Method {
    /// The least lengths of `work`, `rwork` and `iwork`.
    fn least<T: Scalar>(self, n: usize, has_vectors: bool) -> [usize; 3] {
        let square = n.saturating_mul(n).min(usize::MAX / 4);
        match (self, T::IS_COMPLEX, has_vectors) {
            (Self::Robust, false, _) => [26 * n, 0, 10 * n],
            (Self::Robust, true, _) => [2 * n, 24 * n, 10 * n],
            (Self::Bisection, true, _) => [if n > 1 { 2 * n } else { 1 }, 7 * n, 0],
            (Self::Iteration, false, _) if n > 0 => [3 * n - 1, 0, 0],
            _ if n <= 1 => [1; 3],
            (Self::Bisection, false, _) => [8 * n, 0, 0],
            (Self::Iteration, ..) => [2 * n - 1, 3 * n - 2, 0],
            (Self::Divide, false, false) => [2 * n + 1, 0, 1],
            (Self::Divide, true, false) => [n + 1, n, 1],
            (Self::Divide, false, true) => [1 + 6 * n + 2 * square, 0, 3 + 5 * n],
            (Self::Divide, true, true) => [2 * n + square, 1 + 5 * n + 2 * square, 3 + 5 * n],
        }
    }
}

impl<T: Scalar> Chosen<T> {
    fn subset(&self, n: usize) -> Checked<Subset<T::Real>> {
        let ([low, high], [il, iu]) = (self.bounds, self.places);
        Ok(match self.range {
            b'V' if n > 0 && high <= low => {
                return Err(Fault { name: "vu", value: 0, rule: Rule::Other("above vl") });
            }
            b'V' => Subset::Between(low, high),
            b'I' => {
                let first = between("il", il, 1, n.max(1))?;
                let places = first - 1..between("iu", iu, n.min(first), n)?;
                if places.len() == n { Subset::All } else { Subset::Places(places) }
            }
            _ => Subset::All,
        })
    }
}

unsafe fn solve<T: Lapack>(
    call: &Call,
    method: Method,
    problem: Problem<T>,
    arrays: Arrays<T>,
) -> Checked<Info> {
    let Problem { has_vectors, uplo, n, a, w, pencil, chosen } = problem;
    let forms = [Pencil::Quotient, Pencil::Product, Pencil::ReversedProduct];
    let form = pencil
        .map(|(itype, ..)| between("itype", itype, 1, 3).map(|it| forms[it - 1]))
        .transpose()?;
    let square = |name, (start, leading)| call.input(start, (name, leading), [n, n], b'N');
    let (a, b) =
        (square("lda", a)?, pencil.map(|(_, b, ldb)| square("ldb", (b, ldb))).transpose()?);
    let subset = chosen.as_ref().map_or(Ok(Subset::All), |it| it.subset(n))?;
    let z = match &chosen {
        // A row of `z` need only be as long as the vectors are many.
        Some(chosen) if has_vectors => {
            let cols = if let Subset::Places(places) = &subset { places.len() } else { n };
            Some(call.input(chosen.z.0, ("ldz", chosen.z.1), [n, cols], b'N')?)
        }
        Some(chosen) => at_least("ldz", chosen.z.1, 1).map(|_| None)?,
        None => None,
    };
    let (is_all, known_count) = (matches!(subset, Subset::All), subset.count_without_values(n));
    // SAFETY: the module's rule. Of `z`, only the columns that are found are touched.
    unsafe {
        arrays.lend(call, method.least::<T>(n, has_vectors), (BLOCK + 3) * n, |work| {
            let matrices = [("a", Some(a)), ("b", b), ("z", z)]
                .map(|(name, it)| (name, it.map(|it| it.matrix.start.cast())));
            require_arrays(n, matrices.into_iter().chain([("w", Some(w.cast()))]))?;
            require_arrays(1, [("m", chosen.as_ref().map(|it| it.m))])?;
            let vectors = match z {
                Some(z) => Output::To(z.as_mut()),
                None if has_vectors => Output::InPlace,
                None => Output::None,
            };
            let (spectrum, triangle) =
                (Spectrum { subset, values: array(w, n), vectors }, triangle(uplo));
            let found = match form.zip(b) {
                Some((form, b)) => lapack::generalized_eigen(
                    call.run,
                    form,
                    [a.as_mut(), b.as_mut()],
                    triangle,
                    spectrum,
                    work,
                ),
                None => lapack::eigen(call.run, a.as_mut(), triangle, spectrum, work),
            };
            chosen.iter().for_each(|it| call.set_integer(it.m, 0, 0));
            let (count, info) = match found {
                Ok(count) => (count, 0),
                Err(Failure::Indefinite(BadPivot(at))) => (0, n + at + 1),
                // The reference has nothing to iterate on at these sizes, and returns NaN with no complaint.
                Err(Failure::Nan | Failure::Infinite) => (known_count, usize::from(n > 2)),
                Err(failure) => return Ok(failed(call, failure, 1)),
            };
            if let Some(Chosen { m, notes, .. }) = chosen {
                call.set_integer(m, 0, count);
                // Callers give `isuppz` no length unless they ask for every vector.
                let (has_notes, is_robust) =
                    (has_vectors && !notes.is_null(), method == Method::Robust);
                for at in (0..count).filter(|_| has_notes && (is_all || !is_robust)) {
                    match is_robust {
                        true => (0..2)
                            .for_each(|end| call.set_integer(notes, 2 * at + end, [1, n][end])),
                        false => call.set_integer(notes, at, 0),
                    }
                }
            }
            Ok(Info(info as i64))
        })
    }
}
