//! Compiles C and C++ programs against the headers, links them to libvitrum.so and runs them.

use std::path::Path;
use std::process::Command;

use vitrum_testkit::{clean_command, library, records, run};

const LOGGED: [(&str, &str); 2] = [("VITRUM_VERBOSE", "all"), ("VITRUM_VERBOSE_FORMAT", "json")];

/// What the program printed. It sees only the headers in `include`.
fn output(file: &str, include: &str, case: &str, variables: &[(&str, &str)]) -> String {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let program = folder.path().join("program");
    let [compiler, standard] =
        if file.ends_with(".c") { ["cc", "-std=c99"] } else { ["c++", "-std=c++11"] };
    let mut compile = Command::new(compiler);
    compile.args([standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-o"]).arg(&program);
    compile.arg("-I").arg(root.join("../..").join(include)).arg(root.join("tests/c").join(file));
    run(compile.arg(library()).arg("-lm")).ok();
    let mut command = clean_command(program);
    command.arg(case).env("LD_LIBRARY_PATH", library().parent().unwrap());
    run(command.envs(variables.iter().copied())).ok().stdout
}

#[test]
fn setters_keep_their_rules() {
    assert!(output("service.c", "include", "setters", &[]).starts_with(env!("CARGO_PKG_VERSION")));
}

#[test]
fn every_implementation_runs_a_quantized_layer() {
    let log = output("service.c", "include", "quantized_layer", &LOGGED);
    let ran = records(&log, "call").iter().filter(|it| it["routine"] == "matmul").count();
    assert_eq!(ran + records(&log, "dispatch").len(), 6, "{log}");
}

#[test]
fn each_failure_has_its_status_and_one_record() {
    assert_eq!(records(&output("service.c", "include", "failures", &LOGGED), "error").len(), 8);
}

#[test]
fn post_ops_raise_no_stray_flag() {
    for cap in ["default", "avx2", "sse41"] {
        output("service.c", "include", "no_stray_flags", &[("VITRUM_MAX_CPU_ISA", cap)]);
    }
}

#[test]
fn sgemm_logs_the_mode_allowed_and_the_precision_that_its_result_shows() {
    for (mode, cap) in [("bf16", "default"), ("any", "avx2"), ("f16", "default")] {
        let settings = [("VITRUM_DEFAULT_FPMATH_MODE", mode), ("VITRUM_MAX_CPU_ISA", cap)];
        let log = output("service.c", "include", "math_mode", &[LOGGED, settings].concat());
        let (call, refusals) = (&records(&log, "call")[0], records(&log, "dispatch"));
        let narrowed = call["precision"] == "bf16";
        assert!(call["fpmath"] == mode && (!narrowed || mode == "bf16"), "{log}");
        assert!(
            log.contains(if narrowed { "element 128\n" } else { "element 128.125\n" }),
            "{log}"
        );
        assert_eq!(refusals.len(), usize::from(!narrowed && mode != "f16"), "{log}");
    }
}

#[test]
fn a_batch_logs_its_math_mode_and_one_refusal() {
    let settings = [LOGGED[0], LOGGED[1], ("VITRUM_DEFAULT_FPMATH_MODE", "any")];
    let log = output("service.c", "include", "batch_on_threads", &settings);
    assert!(records(&log, "call")[0]["fpmath"] == "any" && records(&log, "dispatch").len() == 1);
}

#[test]
fn the_hint_keeps_sgemm_off_512_bit_registers() {
    let settings = [LOGGED[0], LOGGED[1], ("ONEDNN_CPU_ISA_HINTS", "prefer_ymm")];
    let log = output("service.c", "include", "math_mode", &settings);
    assert!(!records(&log, "call")[0]["isa"].to_string().contains("512"), "{log}");
    assert!(records(&log, "create").iter().all(|it| it["kernel"].to_string().contains("avx2")));
}

#[test]
fn the_cpp_classes_run_a_layer_and_throw() {
    let printed = output("layer.cpp", "include", "", &[]);
    for expected in ["21 0 by ", "fpmath=f16 precision=f32", "iterator_ends: there are only"] {
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn programs_for_onednn_and_onemkl_build_unchanged_and_log_in_their_format() {
    let printed = output("for_onednn.cpp", "include/compat", "", &[]);
    assert!(printed.contains(",1x2:2x2,") && printed.contains("success 11 17\n"), "{printed}");
    assert!(
        printed.ends_with("3 cpu_isa_avx2 cpu_isa_prefer_ymm strict threadpool\nrefused\n"),
        "{printed}"
    );
    let log = tempfile::NamedTempFile::new().unwrap();
    let printed = output("for_mkl.c", "include/compat", log.path().to_str().unwrap(), &[]);
    assert!(!printed.contains("DGESV"));
    assert!(printed.contains("\nMKL_VERBOSE DGEMM(T,N,2,1,2,1.0,0x") && !printed.contains("DASUM"));
    assert!(printed.ends_with("sum 28\n"), "{printed}");
}
