//! Counts of operations and bytes. They agree with those that libvitrum.so logs itself.
//!
//! Operations are counted as if the type were real, to leading order for factorizations. Elements
//! are those of the operands, each once. Both are reckoned in `i128`, which sizes below 2^40 cannot
//! overflow.

use crate::capture::real;
use crate::{Args, Interface, Passed, Signature, Words};

/// The work in a call, where that is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Real floating-point operations. An iteration, as for eigenvalues, has no such count.
    pub flops: Option<u64>,
    /// The size of the operands.
    pub bytes: Option<u64>,
}

/// Operations and elements.
type Work = (Option<i128>, i128);

impl Args<'_> {
    /// The call's work. That of a distributed call is this process's even share.
    pub fn cost(&self) -> Cost {
        let routine = &self.signature.routine;
        let sharers = match (routine.interface, self.grid()) {
            (Interface::Fftw, _) => return crate::fftw::cost(self),
            (Interface::Scalapack, Some(grid)) => i128::from(grid.rows) * i128::from(grid.cols),
            (Interface::Scalapack, None) => return Cost::default(),
            _ => 1,
        };
        let (operations, elements) = match self.integer("", "info") {
            Some(..0) => return Cost::default(),
            _ if routine.interface != Interface::Blas && self.is_query() => (Some(0), 0),
            _ => match self.level1().or_else(|| self.products()).or_else(|| self.lapack()) {
                Some(work) => work,
                None => return Cost::default(),
            },
        };
        let parts = 1 + i128::from(routine.is_complex());
        // These treat a complex vector as a real one of twice the length.
        let by_parts =
            matches!(self.signature.family, "sscal" | "dscal" | "nrm2" | "asum" | "srot" | "drot");
        let share =
            |count: i128, each: i128| u64::try_from(count.checked_mul(each)? / sharers).ok();
        Cost {
            flops: operations
                .and_then(|it| share(it, if by_parts { parts } else { parts * parts })),
            bytes: share(elements, parts * routine.real_bytes() as i128),
        }
    }

    fn dimension(&self, name: &str) -> Option<i128> {
        self.size(name).filter(|&size| size < 1 << 40).map(|size| size as i128)
    }

    /// Work that is skipped when alpha is zero.
    fn scaled(&self, operations: i128, elements: i128) -> Option<Work> {
        Some((Some(if self.equals("alpha", 0) { 0 } else { operations }), elements))
    }

    fn level1(&self) -> Option<Work> {
        let n = || Some(i128::from(self.integer("", "n")?.max(0)));
        let forwards = || Some(if self.integer("inc", "x")? > 0 { n()? } else { 0 });
        let (operations, elements) = match self.signature.family {
            "swap" | "copy" => (0, 2 * n()?),
            "scal" | "sscal" | "dscal" | "asum" => (forwards()?, forwards()?),
            "axpy" => return self.scaled(2 * n()?, 2 * n()?),
            "axpby" => {
                return self.scaled(if self.equals("beta", 1) { 2 } else { 3 } * n()?, 2 * n()?);
            }
            "dot" | "dotu" | "dotc" => (2 * n()?, 2 * n()?),
            "nrm2" => (2 * n()?, n()?),
            "amax" => (0, forwards()?),
            "rot" | "srot" | "drot" | "rotm" => (6 * n()?, 2 * n()?),
            "rotg" => (0, 4),
            "rotmg" => (0, 9),
            _ => return None,
        };
        Some((Some(operations), elements))
    }

    /// Levels 2 and 3.
    fn products(&self) -> Option<Work> {
        let size = |name| self.dimension(name);
        let (m, n, k) = (|| size("m"), || size("n"), || size("k"));
        let order = || size(if self.option("side", "LR")? == b'L' { "m" } else { "n" });
        let family = self.signature.family;
        let stored = || match family {
            "sbmv" | "hbmv" | "tbmv" | "tbsv" => Some((k()? + 1).min(n()?) * n()?),
            _ => n().map(triangle),
        };
        match family {
            "gemm" | "gemm3m" | "bgemm" | "gemm_bf16bf16f32" | "gemm_batch_strided" => {
                let (m, n, k) = (m()?, n()?, k()?);
                let narrowing = if family.contains("bg") || family.contains("bf") { 2 } else { 1 };
                let batch = if family == "gemm_batch_strided" { size("batch")? } else { 1 };
                let elements = (m + n) * k / narrowing + m * n;
                self.scaled((2 * m * n * k).checked_mul(batch)?, elements * batch)
            }
            "gemm_batch" => {
                let &[operations, elements] = self.words.last_chunk::<BATCH_WORDS>()?;
                Some((Some(operations.into()), elements.into()))
            }
            "gemv" | "ger" | "geru" | "gerc" => {
                self.scaled(2 * m()? * n()?, m()? * n()? + m()? + n()?)
            }
            "gbmv" => {
                let (m, n) = (m()?, n()?);
                let stored = (size("kl")? + size("ku")? + 1).min(m.max(n)) * m.min(n);
                self.scaled(2 * stored, stored + m + n)
            }
            "symv" | "hemv" | "sbmv" | "hbmv" | "spmv" | "hpmv" | "syr2" | "her2" | "spr2"
            | "hpr2" => self.scaled(4 * stored()?, stored()? + 2 * n()?),
            "trmv" | "trsv" | "tbmv" | "tbsv" | "tpmv" | "tpsv" | "syr" | "her" | "spr" | "hpr" => {
                self.scaled(2 * stored()?, stored()? + n()?)
            }
            "symm" | "hemm" => {
                self.scaled(2 * m()? * n()? * order()?, triangle(order()?) + 2 * m()? * n()?)
            }
            "trmm" | "trsm" => {
                self.scaled(m()? * n()? * order()?, triangle(order()?) + m()? * n()?)
            }
            "syrk" | "herk" => self.scaled(2 * stored()? * k()?, n()? * k()? + stored()?),
            "syr2k" | "her2k" => self.scaled(4 * stored()? * k()?, 2 * n()? * k()? + stored()?),
            "gemmt" | "gemmtr" => self.scaled(2 * stored()? * k()?, 2 * n()? * k()? + stored()?),
            "omatcopy" => self.scaled(m()? * n()?, 2 * m()? * n()?),
            "geadd" | "tran" | "tranu" | "tranc" => self.scaled(3 * m()? * n()?, 2 * m()? * n()?),
            _ => None,
        }
    }

    fn lapack(&self) -> Option<Work> {
        let size = |name| self.dimension(name);
        let n = size("n")?;
        let (m, nrhs, k) = (size("m").unwrap_or(n), size("nrhs").unwrap_or(0), || size("k"));
        let (short, long) = (m.min(n), m.max(n));
        let (cholesky, solve) = (third(n * n * n), 2 * n * n * nrhs);
        let family = self.signature.family;
        let (operations, elements) = match family.split('_').next()? {
            "getrf" | "getrf2" | "getf2" => (lu(m, n), m * n),
            "getrs" => (solve, n * (n + nrhs)),
            "gesv" => (lu(n, n) + solve, n * (n + nrhs)),
            "getri" => (2 * lu(n, n), n * n),
            "potrf" | "potrf2" | "potf2" | "pptrf" | "pftrf" | "pstrf" | "sytrf" | "hetrf"
            | "sptrf" | "hptrf" | "trtri" | "tptri" | "tftri" | "lauum" => (cholesky, triangle(n)),
            "potri" | "pptri" | "pftri" | "sytri" | "hetri" => (2 * cholesky, triangle(n)),
            "potrs" | "pptrs" | "pftrs" | "sytrs" | "hetrs" | "sptrs" | "hptrs" => {
                (solve, triangle(n) + n * nrhs)
            }
            "posv" | "ppsv" | "sysv" | "hesv" | "spsv" | "hpsv" => {
                (cholesky + solve, triangle(n) + n * nrhs)
            }
            "trtrs" | "tptrs" => (solve / 2, triangle(n) + n * nrhs),
            "geqrf" | "geqrfp" | "geqr2" | "geqr" | "geqrt" | "geqp3" | "geqlf" | "gelqf"
            | "gelq2" | "gelq" | "gerqf" => (2 * lu(m, n), m * n),
            "orgqr" | "ungqr" | "orgql" | "ungql" => (form_q(m, n, k()?), m * n),
            "orglq" | "unglq" | "orgrq" | "ungrq" => (form_q(n, m, k()?), m * n),
            "ormqr" | "unmqr" | "ormql" | "unmql" | "ormlq" | "unmlq" | "ormrq" | "unmrq" => {
                let order = if self.option("side", "LR")? == b'L' { m } else { n };
                (apply_q(order, m + n - order, k()?), order * k()? + m * n)
            }
            "gels" => {
                let solve = apply_q(long, nrhs, short) + short * short * nrhs;
                (2 * lu(m, n) + solve, m * n + long * nrhs)
            }
            "sytrd" | "hetrd" => (4 * cholesky, triangle(n)),
            "gehrd" => (10 * cholesky, n * n),
            "gebrd" => (4 * lu(m, n), m * n),
            "lacpy" | "gemr2d" => (0, 2 * m * n),
            "syev" | "syevd" | "syevr" | "syevx" | "heev" | "heevd" | "heevr" | "heevx" => {
                return Some((None, triangle(n)));
            }
            "geev" | "geevx" | "gees" | "geesx" | "gesvd" | "gesdd" | "gesvdx" | "gesvj"
            | "gejsv" | "gelsd" | "gelss" | "gelsy" => return Some((None, m * n + long * nrhs)),
            _ => return None,
        };
        Some((Some(operations), elements))
    }
}

fn triangle(n: i128) -> i128 {
    n * (n + 1) / 2
}

fn third(count: i128) -> i128 {
    (count + 2) / 3
}

fn lu(m: i128, n: i128) -> i128 {
    third(m.min(n).pow(2) * (3 * m.max(n) - m.min(n)))
}

/// For `k` reflectors on an `m` by `n` matrix.
fn apply_q(m: i128, n: i128, k: i128) -> i128 {
    2 * n * k * (2 * m - k)
}

fn form_q(m: i128, n: i128, k: i128) -> i128 {
    2 * lu(m, k) + apply_q(m, n - k, k)
}

/// A grouped batch's sizes are in arrays, so its work is summed at once and ends its record.
pub(crate) const BATCH_WORDS: usize = 2;

/// # Safety
/// The call must have this signature.
pub(crate) unsafe fn capture_batch(signature: &Signature, passed: &Passed, words: &mut Words) {
    let groups = signature.args(words).and_then(|args| args.size("groups")).unwrap_or(0);
    let (parts, bytes) =
        (1 + usize::from(signature.routine.is_complex()), signature.routine.real_bytes());
    let mut work = [0u64; BATCH_WORDS];
    // SAFETY: passed on. Each of these arrays has an element for each group.
    unsafe {
        let [alpha, sizes @ ..] = ["alpha", "m", "n", "k", "group_size"]
            .map(|name| signature.word_of("", name).map_or(0, |at| passed.word(at)));
        for group in (0..groups).take_while(|_| alpha != 0 && !sizes.contains(&0)) {
            let [m, n, k, count] = sizes.map(|array| passed.integer(array, group).max(0) as u64);
            let magnitude = |part| real(alpha, group * parts + part, bytes) << (65 - 8 * bytes);
            let scaled = u64::from((0..parts).any(|part| magnitude(part) != 0));
            let product =
                |factors: &[u64]| factors.iter().fold(count, |all, &it| all.saturating_mul(it));
            work[0] = work[0].saturating_add(product(&[2 * scaled, m, n, k]));
            work[1] = [[m, k], [k, n], [m, n]]
                .iter()
                .fold(work[1], |all, it| all.saturating_add(product(it)));
        }
    }
    words[signature.record_words - BATCH_WORDS..signature.record_words].copy_from_slice(&work);
}
