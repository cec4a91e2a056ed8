//! Which elements each routine reads and writes.

use crate::Args;

/// How the elements of a matrix lie in its array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One column, whose increment is the argument `inc` + name if there is one.
    Vector,
    Dense,
    /// Diagonals are rows of the array, after this many rows that are not yet in use.
    Banded(usize),
    Packed,
}

/// The diagonal of a matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Diagonal {
    Whole,
    /// The imaginary parts need not be set.
    Real,
    /// It is taken to be ones, or holds something else.
    Unused,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub name: &'static str,
    pub form: Form,
    pub size: [usize; 2],
    /// How many diagonals below and above the main one are referenced.
    pub reach: [usize; 2],
    pub diagonal: Diagonal,
    /// Whether it is real even in a complex routine.
    pub real: bool,
    pub read: bool,
    pub written: bool,
}

const ALL: usize = usize::MAX / 2;

fn dense(name: &'static str, size: [usize; 2]) -> Operand {
    let (form, diagonal) = (Form::Dense, Diagonal::Whole);
    Operand { name, form, size, reach: [ALL; 2], diagonal, real: false, read: true, written: false }
}

fn vector(name: &'static str, length: usize) -> Operand {
    Operand { form: Form::Vector, ..dense(name, [length, 1]) }
}

/// Householder vectors, below the diagonal.
fn reflectors(size: [usize; 2]) -> Operand {
    Operand { reach: [ALL, 0], diagonal: Diagonal::Unused, ..dense("a", size) }
}

impl Operand {
    fn updated(self) -> Self {
        Self { written: true, ..self }
    }

    fn output(self) -> Self {
        Self { read: false, written: true, ..self }
    }

    fn read_if(self, read: bool) -> Self {
        Self { read, ..self }
    }

    fn real(self) -> Self {
        Self { real: true, ..self }
    }
}

/// The operands, if the routine is described here and its options and sizes are valid.
pub fn of(args: &Args) -> Option<Vec<Operand>> {
    blas(args).or_else(|| lapack(args))
}

/// The half of a square matrix that `uplo` names. The family's first letters tell how it is stored.
fn half(args: &Args, name: &'static str, n: usize) -> Option<Operand> {
    let family = args.signature.family;
    let (form, name, width) = match family.get(..2)? {
        "sb" | "hb" | "tb" => (Form::Banded(0), name, args.size("k")?),
        "pb" => (Form::Banded(0), "ab", args.size("kd")?),
        "sp" | "hp" | "tp" | "pp" => (Form::Packed, "ap", ALL),
        _ => (Form::Dense, name, ALL),
    };
    let diagonal = match family.as_bytes()[0] {
        b't' if args.option("diag", "NU")? == b'U' => Diagonal::Unused,
        b'h' | b'p' => Diagonal::Real,
        _ => Diagonal::Whole,
    };
    let reach = if args.option("uplo", "UL")? == b'U' { [0, width] } else { [width, 0] };
    Some(Operand { form, reach, diagonal, ..dense(name, [n, n]) })
}

fn blas(args: &Args) -> Option<Vec<Operand>> {
    let n = args.size("n")?;
    let (m, k) = (|| args.size("m"), || args.size("k"));
    let oriented = |trans, [rows, cols]: [usize; 2]| {
        Some(if matches!(args.option(trans, "NTCR")?, b'N' | b'R') {
            [rows, cols]
        } else {
            [cols, rows]
        })
    };
    let factor = |operand: Operand| operand.read_if(!args.equals("alpha", 0));
    let sum = |operand: Operand| operand.updated().read_if(!args.equals("beta", 0));
    let (x, y) = (vector("x", n), vector("y", n));
    let forwards = || args.integer("inc", "x").filter(|&step| step > 0).map(|_| x);
    let product = |m| {
        let (a, b) = (oriented("transa", [m, k()?])?, oriented("transb", [k()?, n])?);
        Some([factor(dense("a", a)), factor(dense("b", b))])
    };
    let panel = |name| Some(factor(dense(name, oriented("trans", [n, k()?])?)));
    Some(match args.signature.family {
        "swap" => vec![x, y],
        "copy" => vec![x],
        // Callers scale by zero to clear memory that was never set.
        "scal" | "sscal" | "dscal" => vec![factor(forwards()?.updated())],
        "axpy" | "axpby" => vec![factor(x), sum(y)],
        "dot" | "dotu" | "dotc" => vec![x, y],
        "nrm2" | "asum" | "amax" => vec![forwards()?],
        "rot" | "srot" | "drot" | "rotm" => vec![x.updated(), y.updated()],
        family @ ("gemv" | "gbmv") => {
            let mut a = dense("a", [m()?, n]);
            if family == "gbmv" {
                (a.form, a.reach) = (Form::Banded(0), [args.size("kl")?, args.size("ku")?]);
            }
            let [rows, cols] = oriented("trans", a.size)?;
            vec![factor(a), factor(vector("x", cols)), sum(vector("y", rows))]
        }
        "symv" | "hemv" | "sbmv" | "hbmv" | "spmv" | "hpmv" => {
            vec![factor(half(args, "a", n)?), factor(x), sum(y)]
        }
        "trmv" | "trsv" | "tbmv" | "tbsv" | "tpmv" | "tpsv" => {
            vec![half(args, "a", n)?, x.updated()]
        }
        "ger" | "geru" | "gerc" => {
            vec![factor(vector("x", m()?)), factor(y), sum(dense("a", [m()?, n]))]
        }
        "syr" | "her" | "spr" | "hpr" => vec![factor(x), sum(half(args, "a", n)?)],
        "syr2" | "her2" | "spr2" | "hpr2" => vec![factor(x), factor(y), sum(half(args, "a", n)?)],
        "gemm" | "gemm3m" | "bgemm" | "gemm_bf16bf16f32" | "gemm_batch_strided" => {
            [&product(m()?)?[..], &[sum(dense("c", [m()?, n]))]].concat()
        }
        "gemmt" | "gemmtr" => [&product(n)?[..], &[sum(half(args, "c", n)?)]].concat(),
        "symm" | "hemm" => {
            let a = half(args, "a", args.order()?)?;
            vec![factor(a), factor(dense("b", [m()?, n])), sum(dense("c", [m()?, n]))]
        }
        "syrk" | "herk" => vec![panel("a")?, sum(half(args, "c", n)?)],
        "syr2k" | "her2k" => vec![panel("a")?, panel("b")?, sum(half(args, "c", n)?)],
        "trmm" | "trsm" => {
            vec![factor(half(args, "a", args.order()?)?), factor(dense("b", [m()?, n]).updated())]
        }
        "omatcopy" => {
            vec![factor(dense("a", [m()?, n])), dense("b", oriented("trans", [m()?, n])?).output()]
        }
        _ => return None,
    })
}

fn lapack(args: &Args) -> Option<Vec<Operand>> {
    let n = args.size("n")?;
    let m = if args.integer("", "m").is_some() { args.size("m")? } else { n };
    let (a, k) = (dense("a", [m, n]), || args.size("k"));
    let sides = |rows| Some(dense("b", [rows, args.size("nrhs")?]));
    let (solved, half) = (|| sides(n).map(Operand::updated), |name| half(args, name, n));
    let band = || {
        let reach = [args.size("kl")?, args.size("ku")?];
        Some(Operand { name: "ab", form: Form::Banded(reach[0]), reach, ..a }.updated())
    };
    let values = |name, count| vector(name, count).real().output();
    Some(match args.signature.family {
        "getrf" | "getrf2" | "getf2" | "getri" | "geqrf" | "geqrfp" | "geqr2" | "geqr"
        | "geqrt" | "geqp3" | "geqlf" | "gelqf" | "gelq2" | "gelq" | "gerqf" | "gehrd"
        | "gebrd" => vec![a.updated()],
        "getrs" => vec![a, solved()?],
        "gesv" => vec![a.updated(), solved()?],
        "gbtrf" => vec![band()?],
        "gbsv" => vec![band()?, solved()?],
        "gtsv" => vec![vector("dl", n - 1), vector("d", n), vector("du", n - 1), solved()?],
        "ptsv" => vec![vector("d", n).real(), vector("e", n - 1), solved()?],
        "potrf" | "potrf2" | "potf2" | "pptrf" | "pbtrf" | "pstrf" | "potri" | "sytrf"
        | "hetrf" | "sptrf" | "hptrf" | "sytri" | "hetri" | "trtri" | "sytrd" | "hetrd" => {
            vec![half("a")?.updated()]
        }
        "potrs" | "pptrs" | "pbtrs" | "sytrs" | "hetrs" | "trtrs" | "tptrs" => {
            vec![half("a")?, solved()?]
        }
        "posv" | "ppsv" | "pbsv" | "sysv" | "hesv" | "spsv" | "hpsv" => {
            vec![half("a")?.updated(), solved()?]
        }
        "orgqr" | "ungqr" if k()? <= n && n <= m => {
            vec![reflectors([m, k()?]), vector("tau", k()?), a.output()]
        }
        "ormqr" | "unmqr" if k()? <= args.order()? => {
            vec![reflectors([args.order()?, k()?]), dense("c", [m, n]).updated()]
        }
        "gels" | "gelsd" | "gelss" | "gelsy" => {
            let [given, found] = if args.option("trans", "TC").is_some() { [n, m] } else { [m, n] };
            vec![a, sides(given)?, sides(found)?.output()]
        }
        "syev" | "syevd" | "heev" | "heevd" => vec![half("a")?, values("w", n)],
        "syevr" | "syevx" | "heevr" | "heevx" => {
            let known = if args.option("range", "A").is_some() { n } else { 0 };
            vec![half("a")?, values("w", known)]
        }
        "sygv" | "sygvd" | "hegv" | "hegvd" => vec![half("a")?, half("b")?, values("w", n)],
        "sygvx" | "hegvx" => vec![half("a")?, half("b")?],
        "geev" | "geevx" | "gees" | "geesx" if args.signature.routine.is_complex() => {
            vec![a, vector("w", n).output()]
        }
        "geev" | "geevx" | "gees" | "geesx" => vec![a, values("wr", n), values("wi", n)],
        "ggev" | "ggev3" | "gges" | "gges3" => vec![a, dense("b", [n, n])],
        "gesvd" | "gesdd" => vec![a, values("s", m.min(n))],
        _ => return None,
    })
}
