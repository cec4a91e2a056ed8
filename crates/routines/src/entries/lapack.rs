//! The entries of LAPACK. Counts of operations are the leading terms that its users quote.

use super::{Call, Check, Entry};
use crate::operand::ALL;
use crate::{Form, Needs, Operand, Structure};

pub fn entry(call: &Call) -> Option<Entry> {
    // A variant, such as `sytrf_rook`, has the operands and the count of the plain routine.
    let stem = call.stem.split('_').next()?;
    let (n, k) = (call.n?, call.k);
    let m = if call.arguments.integer("m").is_some() { call.m? } else { n };
    let (short, long, nrhs) = (m.min(n), m.max(n), call.size("nrhs"));

    let (a, half) = (call.dense("a", [m, n]), |name| call.half(name, n));
    let sides = |rows| Some(call.dense("b", [rows, nrhs?]));
    let (b, solve) = (sides(n).map(Operand::updated), nrhs.map(|nrhs| 2 * n * n * nrhs));
    let cholesky = third(n * n * n);
    let values = |name, count| call.vector(name, count).real().output().uncounted();
    let tau = |count| call.vector("tau", count).uncounted();
    // Householder vectors lie below the diagonal.
    let reflectors = |size| Operand {
        reach: [ALL, 0],
        structure: Structure::UnitDiagonal,
        ..call.dense("a", size)
    };
    let band = || {
        let band = call.band("ab", [m, n], [call.size("kl")?, call.size("ku")?]);
        Some(Operand { form: Form::BandedWithFill, ..band }.updated())
    };
    let times_q = |v: Operand| {
        let order = call.order()?;
        let operands = [v, call.dense("c", [m, n]).updated()];
        (k? <= order).then_some(call.entry(apply_q(order, m + n - order, k?), operands))
    };
    let least_squares = || {
        let [given, found] = if call.trans("trans")? == b'N' { [m, n] } else { [n, m] };
        Some([a.spoiled(), sides(given)?, sides(found)?.output()])
    };

    let indefinite = || half("a").map(Operand::invertible);
    let factoring = if stem.starts_with("he") { "hetrf" } else { "sytrf" };
    // An estimate usually takes five solves.
    let estimate = |triangles: i128, a: Operand| call.entry(5 * triangles * n * n, [a]);
    let trapezoid = || {
        let reach = match call.arguments.letter("uplo") {
            Some(b'U') => [0, ALL],
            Some(b'L') => [ALL, 0],
            _ => [ALL; 2],
        };
        Operand {
            reach,
            counted: m * n - if reach == [ALL; 2] { 0 } else { short * (short - 1) / 2 },
            ..a
        }
    };

    let entry = match stem {
        // LU
        "getrf" => call.entry(lu(m, n), [a.updated()]).checked(Check::Lu),
        "getrf2" | "getf2" => call.entry(lu(m, n), [a.updated()]),
        "getrs" => call
            .entry(solve?, [a.invertible().applied(call.trans("trans")?), b?])
            .after("getrf")
            .satisfies("a B = b"),
        "gesv" => {
            call.entry(lu(n, n) + solve?, [a.invertible().updated(), b?]).satisfies("a B = b")
        }
        "getri" => {
            call.entry(2 * lu(n, n), [a.invertible().updated()]).after("getrf").satisfies("A a = I")
        }
        "gbtrf" => Entry::uncounted([band()?]),
        "gbsv" => Entry::uncounted([band()?, b?]),
        "gtsv" => {
            let [dl, du] = ["dl", "du"].map(|name| call.vector(name, (n - 1).max(0)).spoiled());
            Entry::uncounted([dl, call.vector("d", n).spoiled(), du, b?])
        }

        // Cholesky, and other work on one triangle
        "potrf" => call.entry(cholesky, [half("a")?.updated()]).satisfies(
            match call.option("uplo", "UL")? {
                b'L' => "tri(A) tri(A)^H = a",
                _ => "tri(A)^H tri(A) = a",
            },
        ),
        "potrs" => call.entry(solve?, [half("a")?, b?]).after("potrf").satisfies("a B = b"),
        "posv" => call.entry(cholesky + solve?, [half("a")?.updated(), b?]).satisfies("a B = b"),
        "potri" => {
            call.entry(2 * cholesky, [half("a")?.updated()]).after("potrf").satisfies("a A = I")
        }
        "trtri" => call.entry(cholesky, [half("a")?.updated()]).satisfies("A a = I"),
        "lauum" => {
            let a =
                Operand { structure: Structure::Hermitian, needs: Needs::Definite, ..half("a")? };
            call.entry(cholesky, [a.updated()]).satisfies(match call.option("uplo", "UL")? {
                b'L' => "tri(a)^H tri(a) = A",
                _ => "tri(a) tri(a)^H = A",
            })
        }
        "sytrf" | "hetrf" => call.entry(cholesky, [indefinite()?.updated()]).checked(Check::Ldl),
        "sytrs" | "hetrs" => {
            call.entry(solve?, [indefinite()?, b?]).after(factoring).satisfies("a B = b")
        }
        "sysv" | "hesv" => {
            call.entry(cholesky + solve?, [indefinite()?.updated(), b?]).satisfies("a B = b")
        }
        "sytri" | "hetri" => call
            .entry(2 * cholesky, [indefinite()?.updated()])
            .after(factoring)
            .satisfies("a A = I"),
        "potrf2" | "potf2" | "pptrf" | "pftrf" | "pstrf" | "sptrf" | "hptrf" | "tptri"
        | "tftri" => call.entry(cholesky, [half("a")?.updated()]),
        "pptri" | "pftri" => call.entry(2 * cholesky, [half("a")?.updated()]),
        "pptrs" | "pftrs" | "sptrs" | "hptrs" => call.entry(solve?, [half("a")?, b?]),
        "ppsv" | "spsv" | "hpsv" => call.entry(cholesky + solve?, [half("a")?.updated(), b?]),
        "trtrs" => {
            let a = half("a")?.applied(call.trans("trans")?);
            call.entry(solve? / 2, [a, b?]).satisfies("a B = b")
        }
        "tptrs" => call.entry(solve? / 2, [half("a")?, b?]),
        "pbtrf" => Entry::uncounted([half("a")?.updated()]),
        "pbtrs" => Entry::uncounted([half("a")?, b?]),
        "pbsv" => Entry::uncounted([half("a")?.updated(), b?]),
        "ptsv" => {
            let (d, e) = (call.vector("d", n).real(), call.vector("e", (n - 1).max(0)));
            Entry::uncounted([d.spoiled(), e.spoiled(), b?])
        }

        // Orthogonal factorizations
        "geqrf" => call.entry(2 * lu(m, n), [a.updated(), tau(short).output()]).checked(Check::Qr),
        "geqp3" | "gelqf" => {
            call.entry(2 * lu(m, n), [a.updated(), tau(short).output()]).checked(Check::Qr)
        }
        "geqrfp" | "geqr2" | "geqr" | "geqrt" | "geqlf" | "gelq2" | "gelq" | "gerqf" => {
            call.entry(2 * lu(m, n), [a.updated()])
        }
        "orgqr" | "ungqr" if k? <= n && n <= m => {
            call.entry(form_q(m, n, k?), [reflectors([m, k?]), a.output(), tau(k?)])
        }
        "orgql" | "ungql" => call.entry(form_q(m, n, k?), [a.output()]),
        "orglq" | "unglq" | "orgrq" | "ungrq" => call.entry(form_q(n, m, k?), [a.output()]),
        "ormqr" | "unmqr" => times_q(reflectors([call.order()?, k?]))?,
        "ormql" | "unmql" => times_q(call.dense("a", [call.order()?, k?]).opaque())?,
        "ormlq" | "unmlq" | "ormrq" | "unmrq" => {
            times_q(call.dense("a", [k?, call.order()?]).opaque())?
        }
        "gels" => {
            let solve = apply_q(long, nrhs?, short) + short * short * nrhs?;
            call.entry(2 * lu(m, n) + solve, least_squares()?)
        }
        "gelsd" | "gelss" => {
            let [a, given, found] = least_squares()?;
            let solve = apply_q(long, nrhs?, short) + short * short * nrhs?;
            let operands = [a, given.spoiled(), found, values("s", short)];
            call.entry(bidiagonal(long, short) + solve, operands).checked(Check::LeastSquares)
        }
        "gelsy" => {
            let ([a, given, found], solve) =
                (least_squares()?, apply_q(m, nrhs?, short) + short * short * nrhs?);
            call.entry(2 * lu(m, n) + solve, [a, given.spoiled(), found]).checked(Check::Residual)
        }

        // Eigenvalues and singular values
        "sytrd" | "hetrd" => call.entry(4 * cholesky, [half("a")?.updated()]),
        "gehrd" => call.entry(10 * cholesky, [a.updated()]),
        "gebrd" => call.entry(4 * lu(m, n), [a.updated()]),
        "syev" | "syevd" | "syevr" | "syevx" | "sygv" | "sygvd" | "sygvx" | "heev" | "heevd"
        | "heevr" | "heevx" | "hegv" | "hegvd" | "hegvx" => eigen(call, stem, n)?,
        "geev" | "geevx" | "gees" | "geesx" => general(call, stem, n)?,
        "trsyl" => {
            // Only in a real type is the subdiagonal read.
            let form = |name, side| Operand {
                reach: [usize::from(!call.element.is_complex), ALL],
                counted: side * (side + 1) / 2,
                ..call.dense(name, [side; 2])
            };
            call.entry(
                m * n * (m + n),
                [form("a", m), form("b", n), call.dense("c", [m, n]).updated()],
            )
        }
        "ggev" | "ggev3" | "gges" | "gges3" => {
            Entry::uncounted([a.spoiled(), call.dense("b", [n, n]).spoiled()])
        }
        "gesvd" | "gesdd" => svd(call, stem, [m, n])?,
        "gesvdx" | "gesvj" | "gejsv" => Entry::uncounted([a.opaque().spoiled()]),

        // Norms, condition numbers and copies
        "gecon" => estimate(2, a),
        "pocon" | "sycon" | "hecon" => estimate(2, half("a")?),
        "trcon" => estimate(1, half("a")?),
        "lange" => call.entry(m * n, [a]),
        "lansy" | "lanhe" => {
            let structure =
                if stem == "lanhe" { Structure::Hermitian } else { Structure::Symmetric };
            call.entry(n * n, [Operand { structure, ..trapezoid() }])
        }
        "lantr" => {
            let structure = if call.option("diag", "NU")? == b'U' {
                Structure::UnitDiagonal
            } else {
                Structure::General
            };
            call.entry(trapezoid().counted, [Operand { structure, ..trapezoid() }])
        }
        // The rows that are exchanged with these are not known.
        "laswp" => call.entry(
            0,
            [call.dense("a", [2 * (call.size("k2")? - call.size("k1")? + 1).max(0), n]).opaque()],
        ),
        "lacpy" | "gemr2d" => call.entry(0, [a.opaque(), call.dense("b", [m, n]).opaque()]),
        _ => return None,
    };
    Some(entry.replayed_if(call.stem == stem))
}

/// The count is that of reduction, divide and conquer with nothing deflated, and going back.
fn eigen(call: &Call, stem: &str, n: i128) -> Option<Entry> {
    let (has_vectors, is_generalized) = (call.option("jobz", "NV")? == b'V', stem.contains("gv"));
    // The number of values in an interval is a result, so their vectors cannot be counted.
    let known = match call.option("range", "AVI")? {
        b'A' => n,
        b'I' => call
            .size("iu")
            .zip(call.size("il"))
            .map_or(0, |(last, first)| (last - first + 1).clamp(0, n)),
        _ => 0,
    };
    let (cube, columns) = (third(4 * n * n * n), if has_vectors { known } else { 0 });
    let count = (cube + columns * n * n) * (1 + i128::from(is_generalized)) + columns * n * n;
    let values = call.vector("w", known).real().output().uncounted();
    let mut entry = call.entry(count, [call.half("a", n)?.spoiled()]);
    // Divide and conquer is in real arithmetic, whatever the type.
    entry.flops = entry.flops.map(|flops| flops + if columns == n { cube } else { 0 });
    let is_apart = stem.ends_with(['r', 'x']);
    let vectors = call.dense(if is_apart { "z" } else { "a" }, [n, columns]).output();
    let b =
        Operand { structure: Structure::Hermitian, needs: Needs::Definite, ..call.half("b", n)? };
    entry.operands.extend((columns > 0).then_some(vectors));
    entry.operands.extend(is_generalized.then_some(b.spoiled()).into_iter().chain([values]));
    let check = match (has_vectors, is_generalized, is_apart) {
        (false, false, _) => Check::Squares,
        (false, true, _) => Check::Quotients,
        (true, false, false) => Check::Equations("a A = A diag(W); A^H A = I"),
        (true, false, true) => Check::Equations("a Z = Z diag(W); Z^H Z = I"),
        (true, true, false) => Check::Equations("a A = b A diag(W); A^H b A = I"),
        (true, true, true) => Check::Equations("a Z = b Z diag(W); Z^H b Z = I"),
    };
    Some(
        entry.checked(check).replayed_if(known == n && call.size("itype").is_none_or(|it| it == 1)),
    )
}

/// The iteration is counted as one shift for each eigenvalue.
fn general(call: &Call, stem: &str, n: i128) -> Option<Entry> {
    let names: &[_] = if stem.starts_with("geev") {
        &[("jobvl", "vl"), ("jobvr", "vr")]
    } else {
        &[("jobvs", "vs")]
    };
    let mut sides = arrayvec::ArrayVec::<_, 2>::new();
    for &(job, name) in names {
        sides.extend((call.option(job, "NV")? == b'V').then(|| call.dense(name, [n, n]).output()));
    }
    let thirds = match (stem.starts_with("geev"), sides.len() as i128) {
        (true, 0) => 15,
        (true, count) => 29 + 4 * count,
        (false, count) => 18 + 11 * count,
    };
    let mut entry = call.entry(third(thirds * n.pow(3)), [call.dense("a", [n, n]).spoiled()]);
    let lists: &[_] = if call.element.is_complex { &["w"] } else { &["wr", "wi"] };
    entry
        .operands
        .extend(lists.iter().map(|name| call.vector(name, n).output().uncounted()).chain(sides));
    Some(
        entry
            .checked(Check::Traces)
            .replayed_if(!stem.ends_with('x') && call.option("sort", "NS")? == b'N'),
    )
}

/// Counted as [`eigen`] is. Vectors that replace the matrix are not described.
fn svd(call: &Call, stem: &str, [m, n]: [i128; 2]) -> Option<Entry> {
    let (short, long) = (m.min(n), m.max(n));
    // `V` is ScaLAPACK's `S`.
    let job = |name| call.option(if stem == "gesdd" { "jobz" } else { name }, "NASOV");
    let (jobs, mut count) = ([job("jobu")?, job("jobvt")?], bidiagonal(long, short));
    let mut sides = [None; 2];
    for (at, (name, length)) in
        [("u", m), ("vt", n)].into_iter().enumerate().filter(|it| jobs[it.0] != b'N')
    {
        let vectors = if jobs[at] == b'A' { length } else { short };
        count += apply_q(length, vectors, short);
        let size = if at == 0 { [m, vectors] } else { [vectors, n] };
        sides[at] = (jobs[at] != b'O').then(|| call.dense(name, size).output());
    }
    let values = call.vector("s", short).real().output().uncounted();
    let mut entry = call.entry(count, [call.dense("a", [m, n]).spoiled(), values]);
    entry.flops =
        entry.flops.map(|flops| flops + if jobs == *b"NN" { 0 } else { third(8 * short.pow(3)) });
    entry.operands.extend(sides.into_iter().flatten());
    let check = match sides {
        [Some(_), Some(_)] => Check::Equations("a VT^H = U diag(S); VT VT^H = I"),
        _ => Check::Squares,
    };
    Some(entry.checked(check).replayed_if(!jobs.contains(&b'O')))
}

/// The operations of a reduction to bidiagonal form, with QR first if that takes fewer.
fn bidiagonal(m: i128, n: i128) -> i128 {
    (4 * lu(m, n)).min(2 * lu(m, n) + 4 * lu(n, n))
}

/// Rounds up, so that no work counts as none.
fn third(count: i128) -> i128 {
    (count + 2) / 3
}

/// The operations of an LU factorization. Householder's QR takes twice as many.
fn lu(m: i128, n: i128) -> i128 {
    third(m.min(n).pow(2) * (3 * m.max(n) - m.min(n)))
}

/// For `k` reflectors on an `m` by `n` matrix.
fn apply_q(m: i128, n: i128, k: i128) -> i128 {
    2 * n * k * (2 * m - k)
}

/// For the `m` by `n` Q of `k` reflectors.
fn form_q(m: i128, n: i128, k: i128) -> i128 {
    2 * lu(m, k) + apply_q(m, n - k, k)
}
