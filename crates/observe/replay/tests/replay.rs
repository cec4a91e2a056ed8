//! Replay on libvitrum.so, and on a library whose every answer is wrong.

use std::collections::HashSet;
use std::time::Duration;

use libloading::Library;
use serde_json::Value;
use vitrum_replay::{Job, Plan, gain, replay};
use vitrum_report::routines::Standard;
use vitrum_report::{Page, Summary};
use vitrum_testkit::{compile_c, in_child, library};

fn job(name: &str, words: &str) -> Result<(Job, u64), String> {
    Job::new(Standard::find(name).unwrap(), words)
}

/// Some jobs for every routine that replay covers, with options chosen at random.
fn jobs(each: usize) -> Vec<Job> {
    let mut random = fastrand::Rng::with_seed(1);
    let routines =
        Standard::all().iter().filter(|it| job(&it.name, "m=2 n=2 k=2 nrhs=2 kl=1 ku=1").is_ok());
    let routines = routines.filter(|it| !it.routine.stem.contains("batch"));
    let all = routines.flat_map(|it| vec![it; each]).map(|Standard { name, routine, .. }| {
        let stem = routine.stem;
        let words = routine.parameters().filter_map(|(name, _)| {
            let values: &[&str] = match name {
                "m" | "n" | "k" | "nrhs" => &["3", "6", "17"],
                "kl" | "ku" | "batch" => &["1", "2"],
                "lda" | "ldb" | "ldc" => &["18", "40"],
                "incx" if routine.parameters().count() <= 4 => &["1", "2"],
                "incx" | "incy" => &["1", "2", "-1"],
                "alpha" if stem.ends_with("scal") => &["other"],
                "alpha" => &["1", "other"],
                "beta" => &["0", "1", "other"],
                "trans" if stem.starts_with("syr") => &["N", "T"],
                "trans" if stem.starts_with("her") => &["N", "C"],
                "trans" | "transa" | "transb" => &["N", "T", "C"],
                "side" => &["L", "R"],
                "uplo" => &["U", "L"],
                "jobz" if stem == "gesdd" => &["N", "S", "A"],
                "jobu" | "jobvt" => &["N", "S", "A"],
                "jobz" | "jobvl" | "jobvr" | "jobvs" => &["N", "V"],
                "diag" => &["U", "N"],
                "direction" => &["forward", "inverse"],
                "placement" if routine.element().is_complex => &["in", "out"],
                _ => return None,
            };
            Some(format!("{name}={} ", random.choice(values)?))
        });
        job(name, &words.collect::<String>()).unwrap().0
    });
    all.collect()
}

fn run(job: &Job, library: &Library) -> anyhow::Result<Option<f64>> {
    // SAFETY: the libraries here have the standard signatures, or touch nothing.
    unsafe { replay(job, library, Duration::ZERO) }
}

fn open(path: &std::path::Path) -> Library {
    // SAFETY: it is this project's, or was just compiled.
    unsafe { Library::new(path) }.unwrap()
}

#[test]
fn vitrums_results_pass_every_check() {
    let (library, jobs) = (open(library()), jobs(12));
    assert!(jobs.len() > 12 * 160 && jobs.iter().any(|it| it.to_string().starts_with("ztrtrs")));
    assert!(
        ["zhegvx", "sgesdd", "cgelss", "dgeev", "zgees", "chetrf", "sgeqp3", "dgelsy", "dgetri"]
            .iter()
            .all(|name| jobs.iter().any(|it| it.to_string().starts_with(name)))
    );
    for job in jobs {
        assert!(
            run(&job, &library).unwrap_or_else(|error| panic!("{job:?}: {error}")).unwrap() > 0.0
        );
    }
}

#[test]
fn a_library_that_does_nothing_fails_every_check() {
    let folder = tempfile::tempdir().unwrap();
    let names = Standard::all()
        .iter()
        .flat_map(|it| [format!("{}_", it.name), format!("cblas_{}_sub", it.name)]);
    let others = ["create", "forward", "inverse", "destroy"].map(|it| format!("vitrum_fft_{it}"));
    let source = names.chain(others).map(|name| match &name {
        name if ["dot_", "nrm2_", "asum_"].iter().any(|it| name.ends_with(it)) => {
            format!("double {name}(void) {{ return 0; }}\n")
        }
        name => format!("int {name}(void) {{ return 0; }}\n"),
    });
    let (path, output) = (folder.path().join("idle.c"), folder.path().join("idle.so"));
    std::fs::write(&path, source.collect::<String>()).unwrap();
    compile_c(&path, &output, &["-shared", "-fPIC"]);
    let library = open(&output);
    for job in jobs(2) {
        let outcome = run(&job, &library);
        assert!(
            outcome.as_ref().is_err_and(|it| it.to_string().starts_with("wrong result")),
            "{job:?}: {outcome:?}"
        );
    }
}

/// vitrum's JSON has its own count of operations. For the other formats the readers work it out.
#[test]
fn each_of_vitrums_formats_reads_back_as_the_calls_that_were_made() {
    const PATH: &str = "REPLAY_TEST_LIBRARY";
    let path = std::env::var(PATH).unwrap_or_else(|_| library().to_str().unwrap().into());
    let (jobs, mut counts) = (jobs(1), Vec::<(Job, f64)>::new());
    for format in ["json", "text", "mkl", "onednn"] {
        let variables =
            [("VITRUM_VERBOSE", "all"), ("VITRUM_VERBOSE_FORMAT", format), (PATH, &path)];
        let replay_all = || {
            let library = open(path.as_ref());
            jobs.iter().for_each(|job| assert!(run(job, &library).unwrap().is_some()));
        };
        let Some(child) = in_child(&variables, replay_all) else { continue };
        let mut summary = Summary::for_replay();
        summary.read(format, child.stdout.as_bytes()).unwrap();
        assert_eq!(summary.warnings(), [""; 0]);
        let read_back: HashSet<_> = Plan::of(&summary, usize::MAX).jobs.into_iter().collect();
        jobs.iter().for_each(|job| assert!(read_back.contains(job), "{format}: {job:?}"));

        let mut bytes = Vec::new();
        Page::of(&summary).write_json(&mut bytes).unwrap();
        let report: Value = serde_json::from_slice(&bytes).unwrap();
        for row in report["groups"].as_array().unwrap() {
            let (Some(flops), call) = (row["flops"].as_f64(), row["arguments"].as_str().unwrap())
            else {
                continue;
            };
            let (name, words) = call.split_once(' ').unwrap();
            let (job, flops) =
                (job(name, words).unwrap().0, flops / row["calls"].as_f64().unwrap());
            match counts.iter().find(|(known, _)| *known == job) {
                Some((_, own)) => assert_eq!(flops, *own, "{format}: {call}"),
                None if format == "json" => counts.push((job, flops)),
                None => panic!("{format}: {call} has operations, but none in JSON"),
            }
        }
    }
}

#[test]
fn a_row_major_call_is_the_column_major_one_that_does_the_same() {
    for (name, by_rows, by_columns) in [
        (
            "dgemm",
            "transa=N transb=T m=1 n=2 k=3 lda=4 ldb=5 ldc=6",
            "transa=T transb=N m=2 n=1 k=3 lda=5 ldb=4 ldc=6",
        ),
        ("sgbmv", "trans=N m=5 n=6 kl=1 ku=2 incx=2", "trans=T m=6 n=5 kl=2 ku=1 incx=2"),
        ("zherk", "uplo=U trans=N n=2 k=3 lda=3", "uplo=L trans=C n=2 k=3 lda=3"),
        ("dtrsm", "side=L uplo=L transa=T m=2 n=3", "side=R uplo=U transa=T m=3 n=2"),
        ("dger", "m=2 n=3 incx=4 incy=5", "m=3 n=2 incx=5 incy=4"),
    ] {
        assert_eq!(
            job(name, &format!("layout=row {by_rows}")).unwrap(),
            job(name, by_columns).unwrap()
        );
    }
    let strided = job("dgemm", "layout=strided m=2 n=3 k=4 rsa=4 rsb=1 rsc=3");
    assert_eq!(strided.unwrap(), job("dgemm", "transa=T m=3 n=2 k=4").unwrap());
}

#[test]
fn fftws_executions_are_replayed_as_transforms() {
    let call = |routine, kind| {
        let args = format!(r#"{{"kind":"{kind}","n":8,"m":4,"batch":2,"direction":"inverse"}}"#);
        format!(
            "{{\"v\":1,\"event\":\"call\",\"routine\":\"{routine}\",\"args\":{args},\"ns\":1}}\n"
        )
    };
    let log =
        [call("fftwf_execute", "c2r"), call("fftw_plan_dft", "c2c"), call("fftw_execute", "r2r")];
    let mut summary = Summary::for_replay();
    summary.read("log", log.concat().as_bytes()).unwrap();
    assert_eq!(
        Plan::of(&summary, 9).jobs,
        [job("sfft", "n=8 m=4 batch=2 direction=inverse").unwrap().0]
    );
}

#[test]
fn the_gain_is_weighted_by_count_and_the_rest_is_listed() {
    let mkl = |call: &str, ms: u32| format!("MKL_VERBOSE {call} {ms}.00ms CNR:OFF\n");
    let matmul = "onednn_verbose,v1,primitive,exec,cpu,matmul,jit,undef,src:f32::blocked:abc::f0 \
                  wei:f32::blocked:abc::f0 dst:f32::blocked:abc::f0,,,5x2x3:1x3x4,20\n";
    let log = [
        mkl("DDOT(8,0x1,1,0x1,1)", 10).repeat(3),
        matmul.into(),
        matmul.replace("f32", "bf16"),
        mkl("DDOT(9,0x1,1,0x1,1)", 1),
        mkl("DDOT(0,0x1,1,0x1,1)", 2),
        mkl("DPOTRF(L,9,0x1,8,0)", 3),
        mkl("DGEQRF(9,9,0x1,9,0x1,0x1,-1,0)", 4),
        mkl("DSYTRD(U,9,0x1,9,0x1,0x1,0x1,0x1,99,0)", 5),
        mkl("ZPOTRF(L,2000000000,0x1,2000000000,0)", 6),
        mkl("FFT(dcfo2000000000x2000000000x2000000000*2000000000,tLim:1)", 7),
    ];
    let mut summary = Summary::for_replay();
    summary.read("log", log.concat().as_bytes()).unwrap();
    let plan = Plan::of(&summary, 2);
    assert_eq!(plan.jobs[1], job("sgemm", "m=4 n=2 k=3").unwrap().0);
    let times =
        [("ours".into(), vec![Some(1e6), Some(2e6)]), ("theirs".into(), vec![Some(0.5e6), None])];
    let text = gain(&plan, &times, 2).split_whitespace().collect::<Vec<_>>().join(" ");
    for words in [
        "DDOT 8 3 30.0ms 3.0ms 1.5ms (0.50x) matmul 2x4x3*5 NN row f32 1 20.0ms 10.0ms -",
        "Replayed 4 of 12 calls on up to 2 threads, with every result checked. They took 50.0ms of the log's 98.0ms.",
        "ours takes 13.0ms in place of 50.0ms, so the program would gain 37.0ms (3.85x).",
        "on the 3 calls that it has: ours takes 3.0ms in place of 1.5ms, so the program would lose 1.5ms (0.50x).",
        "matmul 1 20.0ms it is not in f32 or f64",
        "FFT 1 7.0ms it needs",
        "ZPOTRF 1 6.0ms it needs",
        "DSYTRD 1 5.0ms replay covers BLAS",
        "DGEQRF 1 4.0ms it was a workspace query",
        "DPOTRF 1 3.0ms a leading dimension",
        "DDOT 1 2.0ms it has nothing to compute",
        "DDOT 1 1.0ms it is not among the 2 longest",
    ] {
        assert!(text.contains(words), "{words}\nis not in\n{text}");
    }
}

#[test]
fn a_library_with_only_cblas_names_is_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, output) = (folder.path().join("cblas.c"), folder.path().join("cblas.so"));
    let source = "
        void cblas_sgemv(int layout, int trans, int m, int n, float alpha, const float *a, int lda,
                         const float *x, int incx, float beta, float *y, int incy) {
            if (layout != 102 || trans != 112) return;
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int i = 0; i < m; i++) sum += a[i + j * lda] * x[i * incx];
                y[j * incy] = alpha * sum + beta * y[j * incy];
            }
        }";
    std::fs::write(&path, source).unwrap();
    compile_c(&path, &output, &["-shared", "-fPIC"]);
    let (job, _) = job("sgemv", "trans=T m=5 n=3 alpha=other beta=1 incx=2").unwrap();
    assert!(run(&job, &open(&output)).unwrap().is_some());
}
