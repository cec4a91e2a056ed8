use vitrum_testkit::{library, run, skipped_if_emulated};

use crate::{LIBRARY, vitrum, wrong_blas};

#[test]
fn the_built_in_workload_gives_a_report() {
    if skipped_if_emulated("the built-in workload, for time") {
        return;
    }
    let report = run(&mut vitrum(&["bench"])).ok().stdout;
    assert_eq!(report.lines().filter(|line| line.contains("gemm ")).count(), 12, "{report}");
    assert!(report.contains("3072x128x768 TN col") && report.contains("401 calls in "), "{report}");
}

#[test]
fn other_libraries_and_caps_get_a_column_each() {
    let library = library().to_str().unwrap();
    let arguments = ["bench", "9", "DGEMM:tn:5x6x7", "--isa", "baseline", "--against", library];
    let report = run(&mut vitrum(&arguments)).ok().stdout;
    assert!(report.lines().any(|line| line.contains("9x9x9 NN col") && line.ends_with("baseline")));
    let titles = ["shape", "vitrum:baseline", LIBRARY];
    assert!(report.lines().any(|line| line.split_whitespace().eq(titles)), "{report}");
    assert!(report.lines().any(|line| line.starts_with("dgemm:TN:5x6x7") && line.ends_with("x)")));
}

#[test]
fn bad_input_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let blas = wrong_blas(folder.path());
    let cases: [(&[&str], &str); 9] = [
        (&["dgemm:8", "--against", &blas], "dgemm:NN:8x8x8: wrong result"),
        (&["8", "--against", &blas], "it has no sgemm"),
        (&["8", "--against", "/no/such.so"], "/no/such.so: cannot load it"),
        (&["4x0x4"], "\"0\" is not a size from 1"),
        (&["4x4"], "there are 2 sizes"),
        (&["hgemm:4"], "\"hgemm\" is neither a routine nor"),
        (&["2000000000"], "MiB, but this machine has"),
        (&["8", "--isa", "avx9"], "unknown ISA \"avx9\""),
        (&["8", "--threads", "0"], "thread count is 0"),
    ];
    for (arguments, message) in cases {
        let finished = run(vitrum(&["bench"]).args(arguments));
        assert!(!finished.status.success() && finished.stdout.is_empty(), "{arguments:?}");
        assert!(finished.stderr.contains(message), "{arguments:?}: {}", finished.stderr);
    }
}
