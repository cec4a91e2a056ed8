//! A call reaches the library that its caller would have bound, as it was made.

use std::process::Command;

use vitrum_testkit::{clean_command, run};

use super::Bench;

#[test]
fn registers_stack_and_errno_pass_through_in_every_convention() {
    for flags in [&[][..], &["-DINT=long"], &["-DRESULT_FIRST"]] {
        let bench = Bench::new();
        let program = [&*bench.calls(flags), "registers"];
        let traced = bench.vitrum("trace", &program);
        assert_eq!(traced.finished.stdout, "11 1 -3 4 123456 7\n");
        assert_eq!(
            traced.outline("call", "routine args"),
            [
                "sgemv {alpha:0.5,beta:0.25,incx:1,incy:7,layout:row,lda:1,m:1,n:1,trans:T}",
                "zdotu {incx:1,incy:1,n:1}",
                "zuncsd {info:123456,layout:col}",
            ]
        );
        assert!(bench.vitrum("run", &program).finished.stdout.ends_with(" -3 4 123456 7\n"));
    }
}

#[test]
fn run_serves_the_plain_names_in_the_width_of_the_programs_library() {
    for flags in [&["-DMARK=0"][..], &["-DMARK=0", "-DINT=long"]] {
        let bench = Bench::new();
        let traced = bench.vitrum("run", &[&bench.calls(flags), "factor"]);
        assert!(!traced.outline("call", "impl").contains(&"libown.so".to_owned()));
        assert_eq!(traced.finished.stdout, "2 2 0 16.0625\n", "{flags:?}");
        assert_eq!(traced.outline("call", "routine args/n args/info"), ["dgetrf 2 0", "ddot 2 -"]);
    }
}

#[test]
fn plugins_keep_their_own_libraries() {
    let bench = Bench::new();
    let host = bench.build("host.c", "host", &[]);
    let [one, two] = [1, 2].map(|it| {
        bench.library(
            "blas.c",
            &format!("libblas{it}.so"),
            &[&format!("-DMARK={it}0"), &format!("-Wl,-soname,libblas{it}.so")],
        )
    });
    let search = format!("-Wl,-rpath,{}", bench.path(""));
    let first = bench.library("plugin.c", "first.so", &[&one, &search]);
    let second = bench.library("plugin.c", "second.so", &[&two, &search]);
    // These take the BLAS that comes first in the scope of whatever loads them.
    let underlinked = bench.library("plugin.c", "underlinked.so", &[]);
    let owner = bench.library("host.c", "owner.so", &[&underlinked, &two, &search]);
    let overruling = bench.library("host.c", "overruling.so", &[&first, &two, &search]);
    let (global, deep) = (format!("+{two}"), format!("!{first}"));
    for (steps, expected) in [
        (&[&first, &second, "compute", "compute"][..], "11 21 11 21 "),
        (&[&first, "compute", "-", &second, "compute", "-", &first, "compute"], "11 21 11 "),
        (&[&global, &first, "compute"], "21 "),
        (&[&first, &global, "compute"], "11 "),
        (&[&one, &owner, "compute"], "21 "),
        (&[&overruling, "compute"], "21 "),
        (&[&two, &first, "jump"], "10 "),
        (&[&first, &second, "jump"], "10 20 "),
        (&[&global, &deep, "compute"], "11 "),
        (&[&one, &second, "by_name"], "10 "),
    ] {
        assert_eq!(run(Command::new(&host).args(steps)).stdout, expected);
        let traced = bench.vitrum("trace", &[&[&*host], steps].concat());
        assert_eq!(traced.finished.stdout, expected, "{steps:?}");
        let libraries: Vec<_> =
            expected.split_terminator(' ').map(|it| format!("libblas{}.so", &it[..1])).collect();
        assert_eq!(traced.outline("call", "impl"), libraries);
    }
    let eager = bench.library("plugin.c", "eager.so", &["-DEAGER", &one, &search]);
    assert_eq!(bench.vitrum("trace", &[&host, &eager]).outline("call", "impl"), ["libblas1.so"]);
}

/// The loader has such a gap on AArch64 and with an older glibc, and small libraries land there by chance.
#[test]
fn a_library_between_the_segments_of_another_object_is_not_taken_for_it() {
    let bench = Bench::new();
    let blas = bench.build("blas.c", "blas.o", &["-c", "-fPIC", "-DMARK=0"]);
    let plugin = bench.library("plugin.c", "libown.so", &[&blas, "-Wl,-Ttext-segment=0x10000000"]);
    let flags = ["-no-pie", "-DPLUGIN=0x10000000", "-Wl,-Tdata=0x20000000"];
    let traced = bench.vitrum("trace", &[&bench.build("gap.c", "gap", &flags), &plugin]);
    assert_eq!(traced.finished.stdout, "1 between\n");
    assert_eq!(traced.outline("call", "impl"), ["libown.so"]);
}

#[test]
fn a_library_that_the_user_preloads_is_traced() {
    let bench = Bench::new();
    let preferred = bench.library("blas.c", "libpreferred.so", &["-DMARK=7"]);
    let mut command = bench.command("trace", &[&bench.calls(&[]), "factor"]);
    let traced = bench.finish(command.env("LD_PRELOAD", preferred));
    assert_eq!(
        traced.outline("call", "impl args/info"),
        ["libpreferred.so 7", "libpreferred.so -"]
    );
}

#[test]
fn preloaded_without_the_command_the_tap_follows_the_verbose_setting() {
    let bench = Bench::new();
    let tap = run(&mut crate::vitrum(&["path", "tap"])).ok().stdout;
    let mut command = clean_command(bench.calls(&[]));
    command.arg("nest").env("LD_PRELOAD", tap.trim_end());
    assert_eq!(run(command.env("MKL_VERBOSE", "1")).ok().stdout, "");
    let stdout = run(command.env("VITRUM_VERBOSE", "1")).ok().stdout;
    assert_eq!(stdout.matches(" libown.so unknown threads=1\n").count(), 3, "{stdout}");
    assert!(stdout.contains("] ddot(n=1 incx=1 incy=1) "), "{stdout}");
}
