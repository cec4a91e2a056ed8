//! What the routines do, in plain words.

use std::sync::LazyLock;

use foldhash::HashMap;
use vitrum_routines::Routine;

/// Each phrase, and the stems that it stands for.
const PHRASES: &[(&str, &str)] = &[
    ("product", "gemm gemm3m gemmt gemmtr bgemm hgemm symm hemm matmul"),
    ("Gram product", "syrk herk"),
    ("rank-2k update", "syr2k her2k"),
    ("triangular product", "trmm trmv tbmv tpmv lauum"),
    ("matrix-vector", "gemv gbmv symv hemv sbmv hbmv spmv hpmv"),
    ("outer product", "ger geru gerc syr her spr hpr syr2 her2 spr2 hpr2"),
    ("dot product", "dot dotu dotc dsdot sdsdot"),
    ("vector update", "axpy axpby"),
    ("scaling", "scal sscal dscal lascl"),
    ("norm", "nrm2 asum lange lansy lanhe lantr"),
    ("largest element", "amax"),
    ("copy", "copy lacpy omatcopy omatcopy2 imatcopy gemr2d"),
    ("swap", "swap laswp"),
    ("rotation", "rot srot drot rotm rotg rotmg lartg"),
    ("triangular solve", "trsm trsv tbsv tpsv trtrs tptrs tbtrs"),
    ("LU", "getrf getrf2 getf2 gbtrf gttrf"),
    ("solve", "gesv gesvx gbsv gbsvx gtsv gtsvx"),
    ("solve with LU", "getrs gbtrs gttrs"),
    ("Cholesky", "potrf potrf2 potf2 pptrf pbtrf pftrf pstrf pttrf"),
    ("definite solve", "posv posvx ppsv pbsv ptsv"),
    ("solve with Cholesky", "potrs pptrs pbtrs pftrs pttrs"),
    ("LDL", "sytrf hetrf sptrf hptrf"),
    ("symmetric solve", "sysv hesv sysvx hesvx spsv hpsv"),
    ("solve with LDL", "sytrs hetrs sptrs hptrs"),
    ("inverse", "getri potri sytri hetri trtri pptri tptri"),
    ("condition number", "gecon pocon sycon hecon trcon gbcon gtcon"),
    ("QR", "geqrf geqrfp geqr2 geqr geqrt"),
    ("pivoted QR", "geqp3"),
    ("LQ", "gelqf gelq2 gelq"),
    ("RQ", "gerqf"),
    ("forming Q", "orgqr ungqr orglq unglq orgrq ungrq orghr unghr orgbr ungbr orgtr ungtr"),
    ("applying Q", "ormqr unmqr ormlq unmlq ormrq unmrq ormtr unmtr ormbr unmbr"),
    ("reflection", "larf larfg larfb larft"),
    ("least squares", "gels gelsd gelss gelsy getsls"),
    ("SVD", "gesdd gesvd gesvdx gesvj gejsv bdsqr bdsdc"),
    (
        "symmetric eigen",
        "syev syevd syevr syevx heev heevd heevr heevx spev hpev sbev sbevd hbev hbevd",
    ),
    ("tridiagonal eigen", "stev stevd stevr stemr steqr sterf stedc stebz stein"),
    ("generalized eigen", "sygv sygvd sygvx hegv hegvd hegvx ggev ggev3"),
    ("eigenvalues", "geev geevx hseqr"),
    ("Schur form", "gees geesx gges gges3"),
    ("Sylvester equation", "trsyl tgsyl"),
    ("reduction", "sytrd hetrd gehrd gebrd"),
    ("balancing", "gebal gebak"),
    ("FFT", "fft"),
    ("DCT", "sdct ddct"),
    ("DST", "sdst ddst"),
];

/// The phrase for a routine as a log spells it, if there is one.
pub(crate) fn phrase(routine: &str) -> Option<&'static str> {
    static BY_STEM: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let pairs =
            |&(phrase, stems): &(_, &'static str)| stems.split(' ').map(move |it| (it, phrase));
        PHRASES.iter().flat_map(pairs).collect()
    });
    static STEMS: LazyLock<HashMap<String, &str>> =
        LazyLock::new(|| Routine::all().map(|it| (it.name(), it.stem)).collect());
    let routine = routine.to_ascii_lowercase();
    let stem = STEMS.get(&routine).copied().unwrap_or(&routine);
    match stem {
        _ if routine.contains("fftw") && routine.contains("_plan_") => Some("FFT plan"),
        _ if routine.contains("fftw") || routine.starts_with("dfti") => Some("FFT"),
        _ if stem.contains("_pack") => Some("packing"),
        _ if stem.starts_with("gemm_batch") => Some("product"),
        // A variant, such as `sytrf_rook`, does what the plain routine does.
        _ => BY_STEM.get(stem.split('_').next()?).copied(),
    }
}

/// A routine and a shape as people would say them, such as `SVD, 3000x300`, and then the routine
/// with its options, such as `dgesdd S`.
pub(crate) fn describe(routine: &str, shape: &str) -> [String; 2] {
    let Some(phrase) = phrase(routine) else {
        return [shape.to_owned(), routine.to_owned()];
    };
    let has_sizes = shape.starts_with(|it: char| it.is_ascii_digit() || matches!(it, '{' | '*'));
    let (sizes, options) =
        if has_sizes { shape.split_once(' ').unwrap_or((shape, "")) } else { ("", shape) };
    let (sizes, batch) = sizes.split_once('*').unwrap_or((sizes, ""));
    // The last size of these is the count of right-hand sides.
    let is_square = phrase.contains("solve") && phrase != "triangular solve";
    let is_of_one_order =
        phrase.contains("eigen") || matches!(phrase, "Cholesky" | "LDL" | "inverse" | "Schur form");
    let sizes = match sizes.split_once('x') {
        Some((order, "1")) if is_square => format!("{order}x{order}"),
        Some((order, sides)) if is_square => format!("{order}x{order} for {sides}"),
        _ if phrase == "least squares" => {
            sizes.strip_suffix("x1").filter(|it| it.contains('x')).unwrap_or(sizes).to_owned()
        }
        None if is_of_one_order && !sizes.is_empty() => format!("{sizes}x{sizes}"),
        _ => sizes.to_owned(),
    };
    let batch = if batch.is_empty() { String::new() } else { format!("batch of {batch}") };
    let work: Vec<_> = [phrase, &sizes, &batch].into_iter().filter(|it| !it.is_empty()).collect();
    let options = options.split(' ').filter(|word| !matches!(*word, "" | "row" | "col"));
    [work.join(", "), [routine].into_iter().chain(options).collect::<Vec<_>>().join(" ")]
}
