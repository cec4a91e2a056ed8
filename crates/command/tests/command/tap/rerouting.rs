//! A program does what it did alone, however unusual its library.

use std::process::Command;

use serde_json::Value;
use vitrum_testkit::{run, skipped_if_emulated};

use super::{Bench, Traced};

/// Runs a case of odd_calls.c alone and under both commands, and gives the run on vitrum.
#[track_caller]
fn same_as_alone(bench: &Bench, flags: &[&str], case: &str, expected: &str) -> Traced {
    let library = bench.library("odd_blas.c", "libodd.so", flags);
    let program = bench.build("odd_calls.c", "odd_calls", &[flags, &[&library]].concat());
    assert_eq!(run(Command::new(&program).arg(case).current_dir(&bench.0)).ok().stdout, expected);
    let [_, ran] = ["trace", "run"].map(|options| {
        let traced = bench.vitrum(options, &[&program, case]);
        assert_eq!(traced.finished.stdout, expected, "{options} {flags:?}");
        traced
    });
    ran
}

/// Each routine that stayed on the program's library, once for each stretch of calls.
fn stayed(traced: &Traced) -> Vec<String> {
    let calls = traced.outline("call", "routine impl");
    let mut stayed: Vec<_> = calls.iter().filter_map(|it| it.strip_suffix(" libodd.so")).collect();
    stayed.dedup();
    stayed.into_iter().map(str::to_owned).collect()
}

#[test]
fn a_routine_with_another_convention_or_size_of_number_stays() {
    for (flags, expected) in
        [(&[][..], &[][..]), (&["-DF2C"], &["sdot"]), (&["-DINT=long"], &["dscal"])]
    {
        let ran = same_as_alone(&Bench::new(), flags, "numbers", "14 2 6\n");
        assert_eq!(stayed(&ran), expected, "{flags:?}");
    }
    let bench = Bench::new();
    let ran = bench.vitrum("run", &[&bench.calls(&[]), "factor"]);
    assert_eq!(ran.outline("call", "impl"), ["libown.so"; 2], "its results are not BLAS's");
}

#[test]
fn a_call_that_vitrum_would_refuse_goes_to_the_programs_library() {
    let bench = Bench::new();
    let ran = same_as_alone(&bench, &[], "lenient", "601 601\n");
    let own = ran.outline("call", "impl").iter().map(|it| it == "libodd.so").collect::<Vec<_>>();
    assert_eq!(own, [[false; 300], [true; 300], [true; 300]].concat());
    assert!(ran.records("error").is_empty() && !ran.finished.stderr.contains("vitrum:"));

    let program = [&*bench.path("odd_calls"), "lenient"];
    let (stdout, report) = bench.count("run", &program);
    assert_eq!((&*stdout, &report["calls"]), ("601 601\n", &900.into()));
    let quiet = run(&mut crate::vitrum(&[&["run", "--no-report"], &program[..]].concat())).ok();
    assert_eq!((&*quiet.stdout, &*quiet.stderr), ("601 601\n", ""));
}

#[test]
fn names_mean_what_they_did_alone() {
    for flags in [
        &[][..],
        &["-fno-plt"],
        &["-Wl,-z,now"],
        &["-Wl,--hash-style=sysv"],
        &["-Wl,-z,noseparate-code"],
    ] {
        let bench = Bench::new();
        let ran = same_as_alone(&bench, flags, "names", "1 1 42 3000 /libodd.so dscal_\n");
        assert!(ran.records("call").is_empty());
        let ran = same_as_alone(&bench, flags, "numbers", "14 2 6\n");
        assert_eq!(ran.outline("call", "routine"), ["dscal", "sdot"], "{flags:?}");
    }
}

#[test]
fn asking_a_library_about_itself_has_no_visible_effect() {
    if skipped_if_emulated("a child without SIGCHLD, which qemu cannot make") {
        return;
    }
    let bench = Bench::new();
    let ran = same_as_alone(&bench, &["-DTOUCHY"], "touchy", "5 14 2 6\n0 -1\nfarewell\n");
    assert!(!ran.finished.stderr.contains("strange") && !bench.0.path().join("complaint").exists());
    assert_eq!(stayed(&ran), ["zdotc"]);
}

#[test]
fn a_program_with_a_sanitizer_starts_and_leaks_nothing() {
    if !skipped_if_emulated("sanitizers, whose shadow memory qemu cannot hold") {
        let ran = same_as_alone(&Bench::new(), &["-fsanitize=address"], "numbers", "14 2 6\n");
        assert!(ran.records("call").len() == 2 && stayed(&ran).is_empty());
    }
}

#[test]
fn the_limit_on_the_librarys_threads_holds_for_vitrums() {
    let (bench, cores) = (Bench::new(), std::thread::available_parallelism().unwrap().get() as u64);
    let library = bench.library("odd_blas.c", "libodd.so", &[]);
    let program = bench.build("odd_calls.c", "odd_calls", &[&library]);
    let most = |variables: &[(&str, &str)]| -> Vec<_> {
        let ran =
            bench.finish(bench.command("run", &[&program, "limits"]).envs(variables.to_vec()));
        assert!(stayed(&ran).is_empty());
        let most = |calls: &[Value]| calls.iter().filter_map(|it| it["threads"].as_u64()).max();
        ran.records("call").chunks(30).filter_map(most).collect()
    };
    assert_eq!(most(&[]), [1, cores.min(2), 1]);
    assert_eq!(most(&[("VITRUM_NUM_THREADS", "1")]), [1; 3]);
}
