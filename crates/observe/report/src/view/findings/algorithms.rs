//! Lines that ask for more arithmetic than their result needs.

use std::collections::BTreeMap;

use super::Finding;
use crate::routines::plain;
use crate::script::Language;
use crate::summary::{Group, Site};
use crate::view::headline::Whole;
use crate::view::lines::Labels;
use crate::view::words::counted;

/// A line that takes less than this part of the run is not worth changing.
const NOTABLE: f64 = 0.02;
/// In a shorter factorization, what another routine saves is lost in the cost of calling it.
const MIN_MEAN_NS: f64 = 100_000.0;
/// Libraries have kernels for the small primes. One above this makes a transform several times slower.
const LARGE_PRIME: u64 = 100;

/// The calls of one line, function and routine that have passed a test.
struct Suspect<'a> {
    /// The one with the longest time.
    site: Site<'a>,
    sum: Group,
}

impl Suspect<'_> {
    /// Such as `3 calls of np.linalg.svd`.
    fn calls(&self) -> String {
        let Site { line, function, library_function, routine, .. } = self.site;
        let name = if library_function.is_empty() { routine } else { library_function };
        let from = if line.is_empty() && !function.is_empty() && library_function.is_empty() {
            format!(" from {function}")
        } else {
            String::new()
        };
        format!("{} of {name}{from}", counted(self.sum.calls, "call"))
    }

    fn finding(&self, kind: &'static str, message: String) -> Finding {
        Finding::new(kind, self.sum.calls, self.sum.ns, message).at(self.site.line)
    }

    /// Its routine's name with another stem, in the same type and letter case.
    fn sibling(&self, stem: &str) -> String {
        let name = format!("{}{stem}", self.site.routine.get(..1).unwrap_or_default());
        if self.site.routine.starts_with(char::is_uppercase) { name.to_uppercase() } else { name }
    }
}

/// What the user has called: the last name of a function of `linalg` or `fft`, or empty for a routine by its
/// own name. What happens inside other functions is not the user's to change.
fn called<'a>(site: &Site<'a>) -> Option<&'a str> {
    match (site.language, site.library_function) {
        (Language::Native, _) => Some(""),
        (Language::Python, "") => (!site.line.is_empty()).then_some(""),
        (Language::Python, name) => {
            let modules =
                ["np.linalg.", "scipy.linalg.", "np.fft.", "scipy.fft.", "scipy.fftpack."];
            modules.into_iter().find_map(|module| name.strip_prefix(module))
        }
    }
}

fn suspects<'a>(
    sites: &[Site<'a>],
    whole: Whole,
    test: impl Fn(&Site) -> bool,
) -> Vec<Suspect<'a>> {
    let mut all = BTreeMap::new();
    for site in sites.iter().filter(|site| called(site).is_some() && test(site)) {
        let key = (site.line, site.function, site.library_function, site.routine);
        let suspect = all.entry(key).or_insert(Suspect { site: *site, sum: Group::default() });
        suspect.sum.merge_figures(site.group);
    }
    all.into_values().filter(|it| whole.share(it.sum.ns) >= NOTABLE).collect()
}

/// A line gets only the first of the findings on its factorizations, whose advice covers the others.
pub(super) fn findings(sites: &[Site], labels: &Labels, whole: Whole) -> Vec<Finding> {
    let mut all = Vec::<Finding>::new();
    let kinds = [inverses(sites, labels, whole), repeats(sites, whole), symmetric(sites, whole)];
    for finding in kinds.into_iter().flatten() {
        if finding.line.is_none() || all.iter().all(|known| known.line != finding.line) {
            all.push(finding);
        }
    }
    all.extend(full_svds(sites, whole).into_iter().chain(awkward_lengths(sites, whole)));
    all
}

fn is_long(site: &Site) -> bool {
    site.group.mean_ns() >= MIN_MEAN_NS
}

fn inverses(sites: &[Site], labels: &Labels, whole: Whole) -> Vec<Finding> {
    let is_inversion =
        |it: &Site| it.has("inverts") && is_long(it) && matches!(called(it), Some("" | "inv"));
    let findings = suspects(sites, whole, is_inversion).into_iter().filter_map(|inversion| {
        let order = *inversion.site.sizes().first()?;
        let is_product = |it: &&Site| it.has("uses_inverse") && it.sizes().contains(&order);
        let products: Vec<_> = sites.iter().filter(is_product).collect();
        let product = products.first().filter(|it| called(it).is_some())?;
        // With many right-hand sides, a product is so much quicker than a solve that the inverse pays.
        products.iter().all(|it| it.sizes().iter().all(|&size| size <= order)).then_some(())?;
        // An inverse that is used again and again has earned its cost, and one that is not
        // multiplied has some other use.
        let alike = sites.iter().filter(|it| it.has("inverts") && it.sizes().first() == Some(&order));
        let made: u64 = alike.map(|it| it.group.calls).sum();
        let uses: u64 = products.iter().map(|it| it.group.calls).sum();
        (made..=2 * made).contains(&uses).then_some(())?;
        let place = match product.line {
            line if line == inversion.site.line || line.is_empty() => String::new(),
            line => format!(" at {}", labels.label(line)),
        };
        let advice = match called(&inversion.site)? {
            "inv" => "`np.linalg.solve(a, b)` gives `inv(a) @ b`, and `solve(a.T, b.T).T` gives `b @ inv(a)`,".to_owned(),
            _ => format!("{} gives the same product", inversion.sibling("gesv")),
        };
        let message = format!(
            "{} took {}, and the {order}x{order} inverse then went into a product{place}. Unless it has another \
             use, {advice} with less work and less rounding.",
            inversion.calls(),
            whole.cost(inversion.sum.ns)
        );
        Some(inversion.finding("inverse_then_product", message))
    });
    findings.collect()
}

fn repeats(sites: &[Site], whole: Whole) -> Vec<Finding> {
    let suspects = suspects(sites, whole, |it| it.has("repeated") && is_long(it));
    let findings = suspects.into_iter().map(|it| {
        let is_definite = it.site.has("positive_diagonal") || it.site.stem().starts_with("po");
        let advice = match (called(&it.site).unwrap_or_default(), it.site.stem()) {
            ("solve", _) if is_definite => "Factorize it once, with `scipy.linalg.cho_factor` if it is positive definite or else `lu_factor`, and then call `cho_solve` or `lu_solve`".into(),
            ("solve", _) => "Factorize it once with `scipy.linalg.lu_factor`, and then call `lu_solve`".into(),
            ("lstsq", _) => "If the right-hand sides are known beforehand, pass them in one call as the columns of `b`. If not, keep `pinv(a)`".into(),
            ("", "gesv") => format!("Call {} once, and then {}", it.sibling("getrf"), it.sibling("getrs")),
            ("", "posv") => format!("Call {} once, and then {}", it.sibling("potrf"), it.sibling("potrs")),
            ("", "gels" | "gelsd" | "gelss" | "gelsy") => "If the right-hand sides are known beforehand, pass them in one call. If not, keep a QR of the matrix".into(),
            _ => "Compute it once, and keep the result".to_owned(),
        };
        let message = format!(
            "At least {} factorized a matrix that had been factorized before, and took {}. {advice}.",
            it.calls(),
            whole.cost(it.sum.ns)
        );
        it.finding("repeated_factorization", message)
    });
    findings.collect()
}

fn symmetric(sites: &[Site], whole: Whole) -> Vec<Finding> {
    // LDL is seldom quicker than LU, so a solve is worth changing only if Cholesky may work.
    let could_gain =
        |it: &Site| it.stem() == "geev" || it.has("positive_diagonal") && !it.has("inverts");
    let suspects =
        suspects(sites, whole, |it| it.has("symmetric") && is_long(it) && could_gain(it));
    let findings = suspects.into_iter().filter_map(|it| {
        let definite = |way: &str| format!("If it is positive definite, as its diagonal suggests, {way} needs half the arithmetic");
        let quicker = |way: &str| format!("{way} is several times as fast, and gives real eigenvalues in order");
        let advice = match (called(&it.site)?, it.site.stem()) {
            ("solve", _) => definite("`scipy.linalg.cho_solve(scipy.linalg.cho_factor(a), b)`"),
            ("lu_factor", _) => definite("`scipy.linalg.cho_factor`"),
            ("eig", _) => quicker("`np.linalg.eigh`"),
            ("eigvals", _) => quicker("`np.linalg.eigvalsh`"),
            ("", "gesv") => definite(&it.sibling("posv")),
            ("", "getrf") => definite(&it.sibling("potrf")),
            ("", _) => quicker(&it.sibling("syevd")),
            _ => None?,
        };
        let message = format!(
            "{} took a symmetric matrix for a general one, in {}. {advice}.",
            it.calls(),
            whole.cost(it.sum.ns)
        );
        Some(it.finding("symmetric_matrix", message))
    });
    findings.collect()
}

fn full_svds(sites: &[Site], whole: Whole) -> Vec<Finding> {
    let is_wasteful = |site: &Site| {
        matches!(site.stem(), "gesdd" | "gesvd")
            && matches!(called(site), Some("" | "svd"))
            && {
                // `gesvd` has a job for each side, and `gesdd` one for both.
                let jobs = site.shape.split(' ').nth(1).unwrap_or_default();
                matches!(site.sizes()[..], [m, n] if m / 3 >= n && jobs.starts_with('A') || n / 3 >= m && jobs.ends_with('A'))
            }
    };
    let findings = suspects(sites, whole, is_wasteful).into_iter().map(|it| {
        let sizes = it.site.sizes();
        let (long, short) = (sizes[0].max(sizes[1]), sizes[0].min(sizes[1]));
        let way = if called(&it.site) == Some("svd") { "`full_matrices=False`" } else { "the job S in place of A" };
        let message = format!(
            "{} took {} to form all {long} singular vectors of a {}x{} matrix. Unless you need the null space, \
             pass {way} for the {short} that matter.",
            it.calls(),
            whole.cost(it.sum.ns),
            sizes[0],
            sizes[1]
        );
        it.finding("full_svd", message)
    });
    findings.collect()
}

fn largest_prime_factor(mut number: u64) -> u64 {
    let mut divisor = 2;
    while divisor * divisor <= number {
        if number.is_multiple_of(divisor) { number /= divisor } else { divisor += 1 }
    }
    number
}

/// The next length with no prime factor above 7.
fn next_smooth(length: u64) -> u64 {
    let mut candidates = vec![1];
    for prime in [2, 3, 5, 7] {
        let powers = |&start: &u64| {
            std::iter::successors(Some(start), move |&it| (it < length).then(|| it * prime))
        };
        candidates = candidates.iter().flat_map(powers).collect();
    }
    candidates.into_iter().filter(|&it| it >= length).min().unwrap_or(length)
}

fn awkward_lengths(sites: &[Site], whole: Whole) -> Vec<Finding> {
    let awkward = |site: &Site| {
        (plain::phrase(site.routine) == Some("FFT")).then_some(())?;
        let lengths = site.sizes().into_iter().filter(|&length| length <= u32::MAX.into());
        lengths.map(|it| (largest_prime_factor(it), it)).max().filter(|it| it.0 > LARGE_PRIME)
    };
    let findings = suspects(sites, whole, |it| awkward(it).is_some()).into_iter().filter_map(|it| {
        let (prime, length) = awkward(&it.site)?;
        let why = if prime == length { "is a prime".to_owned() } else { format!("has the prime factor {prime}") };
        let message = format!(
            "{} took {} on a length of {length}, which {why}. If the signal may be padded, a length of {} is \
             several times as fast.",
            it.calls(),
            whole.cost(it.sum.ns),
            next_smooth(length)
        );
        Some(it.finding("fft_length", message))
    });
    findings.collect()
}
