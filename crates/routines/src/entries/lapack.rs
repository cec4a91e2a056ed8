//! The entries of LAPACK. Counts of operations are the leading terms that its users quote.

use super::{Call, Check, Entry};
use crate::operand::ALL;
use crate::{Form, Operand, Structure};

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

    Some(match stem {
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
        "getri" => call.entry(2 * lu(n, n), [a.updated()]),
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
        "potrf2" | "potf2" | "pptrf" | "pftrf" | "pstrf" | "sytrf" | "hetrf" | "sptrf"
        | "hptrf" | "trtri" | "tptri" | "tftri" | "lauum" => {
            call.entry(cholesky, [half("a")?.updated()])
        }
        "potri" | "pptri" | "pftri" | "sytri" | "hetri" => {
            call.entry(2 * cholesky, [half("a")?.updated()])
        }
        "pptrs" | "pftrs" | "sytrs" | "hetrs" | "sptrs" | "hptrs" => {
            call.entry(solve?, [half("a")?, b?])
        }
        "ppsv" | "sysv" | "hesv" | "spsv" | "hpsv" => {
            call.entry(cholesky + solve?, [half("a")?.updated(), b?])
        }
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
        "geqrfp" | "geqr2" | "geqr" | "geqrt" | "geqp3" | "geqlf" | "gelqf" | "gelq2" | "gelq"
        | "gerqf" => call.entry(2 * lu(m, n), [a.updated()]),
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
        "gelsd" | "gelss" | "gelsy" => Entry::uncounted(least_squares()?),

        // Eigenvalues and singular values
        "sytrd" | "hetrd" => call.entry(4 * cholesky, [half("a")?.updated()]),
        "gehrd" => call.entry(10 * cholesky, [a.updated()]),
        "gebrd" => call.entry(4 * lu(m, n), [a.updated()]),
        "syev" | "syevd" | "heev" | "heevd" => {
            Entry::uncounted([half("a")?.spoiled(), values("w", n)])
        }
        "syevr" | "syevx" | "heevr" | "heevx" => {
            // For any other range, the number of values is a result.
            let known = if call.option("range", "A").is_some() { n } else { 0 };
            Entry::uncounted([half("a")?.spoiled(), values("w", known)])
        }
        "sygv" | "sygvd" | "hegv" | "hegvd" => {
            Entry::uncounted([half("a")?.spoiled(), half("b")?.spoiled(), values("w", n)])
        }
        "sygvx" | "hegvx" => Entry::uncounted([half("a")?.spoiled(), half("b")?.spoiled()]),
        "geev" | "geevx" | "gees" | "geesx" if call.element.is_complex => {
            Entry::uncounted([a.spoiled(), call.vector("w", n).output().uncounted()])
        }
        "geev" | "geevx" | "gees" | "geesx" => {
            Entry::uncounted([a.spoiled(), values("wr", n), values("wi", n)])
        }
        "ggev" | "ggev3" | "gges" | "gges3" => {
            Entry::uncounted([a.spoiled(), call.dense("b", [n, n]).spoiled()])
        }
        "gesvd" | "gesdd" => Entry::uncounted([a.spoiled(), values("s", short)]),
        "gesvdx" | "gesvj" | "gejsv" => Entry::uncounted([a.opaque().spoiled()]),

        "lacpy" | "gemr2d" => call.entry(0, [a.opaque(), call.dense("b", [m, n]).opaque()]),
        _ => return None,
    })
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
