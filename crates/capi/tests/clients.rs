//! Compiles the C programs in `c/` and runs them on libvitrum.so.

use std::path::Path;

use serde_json::{Value, json};
use vitrum_testkit::{
    Finished, clean_command, compile_c, library, records, run, skipped_if_emulated,
};

const LOGGED: [(&str, &str); 2] = [("VITRUM_VERBOSE", "all"), ("VITRUM_VERBOSE_FORMAT", "json")];
const HOSTS: &str = if cfg!(windows) { "hosts_windows" } else { "hosts" };

fn client(program: &str, case: &str, variables: &[(&str, &str)]) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/c/{program}.c"));
    let executable = folder.path().join(program);
    compile_c(&source, &executable, &[]);
    let mut command = clean_command(executable);
    command.arg(library()).arg(case).env("VITRUM_NUM_THREADS", "2");
    run(command.envs(variables.iter().copied()))
}

fn calls(finished: &Finished) -> Vec<Value> {
    records(&finished.stdout, "call")
}

#[test]
fn every_name_computes_and_is_logged_once_under_the_standard_one() {
    let finished = client("calls", "names", &LOGGED).ok();
    assert_eq!(finished.stderr, "");
    let routines: Vec<_> = calls(&finished).iter().map(|call| call["routine"].clone()).collect();
    assert_eq!(routines, [["sgemm"; 13], ["dgemm"; 13]].concat());
}

#[test]
fn arguments_are_logged_as_the_caller_passed_them() {
    let calls = calls(&client("calls", "layouts", &LOGGED).ok());
    let expected = json!({
        "layout": "row", "transa": "T", "transb": "C", "m": 5, "n": 4, "k": 3,
        "alpha": 1.0, "lda": 7, "ldb": 7, "beta": 0.0, "ldc": 7,
    });
    assert_eq!((calls.len(), &calls[5]["args"], &calls[5]["flops"]), (18, &expected, &json!(120)));
}

#[test]
fn repeated_products_are_right_in_every_layout() {
    let calls = calls(&client("calls", "repeated", &[("VITRUM_VERBOSE_FORMAT", "json")]).ok());
    assert_eq!(calls.len(), 18);
    let generates = vitrum_service::isa_allowed(vitrum_service::Isa::Avx2);
    assert_eq!(calls[0]["impl"], if generates { "jit:exact" } else { "precompiled:direct" });
}

#[test]
fn a_bad_argument_is_named_with_its_value_and_rule() {
    let expected = [
        "layout (argument 1) is 7, but must be 101 (R) or 102 (C)",
        "transb (argument 3) is 78, but must be 111 (N) or 112 (T) or 113 (C)",
        "n (argument 5) is -2, but must be at least 0",
        "lda (argument 9) is 2, but must be at least 3",
        "a (argument 8) is null, but must be an array",
        "transa (argument 1) is 'X', but must be 'N' or 'T' or 'C'",
        "ldb (argument 10) is 2, but must be at least 3",
    ];
    let quiet = client("calls", "bad_arguments", &[]).ok();
    assert_eq!(quiet.stderr, expected.map(|line| format!("vitrum: dgemm: {line}\n")).concat());
    assert_eq!(quiet.stdout, "");
    let errors = records(&client("calls", "bad_arguments", &LOGGED).ok().stdout, "error");
    assert_eq!(errors.iter().map(|error| &error["message"]).collect::<Vec<_>>(), expected);
}

#[test]
fn the_extensions_compute_and_are_logged_once() {
    let calls = calls(&client("extensions", "results", &LOGGED).ok());
    let routines: Vec<_> = calls.iter().map(|call| call["routine"].as_str().unwrap()).collect();
    let expected = "dgemm_batch_strided dgemm_batch dgemm_batch dgemmt dgemmtr zaxpby zomatcopy \
                    zgemv domatcopy sbgemm gemm_bf16bf16f32";
    assert_eq!(routines.join(" "), expected);
    assert_eq!(calls[0]["flops"], 2 * 6 * 6 * 6 * 400);
    assert_eq!(calls[5]["args"]["alpha"], json!([0.0, 1.0]));
}

#[test]
fn a_bad_group_leaves_the_whole_batch_untouched() {
    let stderr = client("extensions", "bad_group", &[]).ok().stderr;
    assert_eq!(stderr, "vitrum: dgemm_batch: ldb (argument 11) is 1, but must be at least 6\n");
}

#[test]
fn lapack_returns_info_in_the_callers_integers() {
    let finished = client("calls", "lapack_info", &LOGGED).ok();
    let infos: Vec<_> = calls(&finished).iter().map(|call| call["args"]["info"].clone()).collect();
    assert_eq!(infos, [0, 2, 2, 0]);
    assert_eq!(
        finished.stderr,
        "vitrum: dgetrs: ipiv (argument 6) is 9, but must be from 1 to 2\n"
    );
}

#[test]
fn trtrs_finds_a_zero_on_the_diagonal_and_each_bad_argument() {
    let finished = client("calls", "triangular_solve", &LOGGED).ok();
    let infos: Vec<_> = calls(&finished).iter().map(|call| call["args"]["info"].clone()).collect();
    assert_eq!(
        (infos, records(&finished.stdout, "error").len()),
        ([2, 2, 0, 0].map(Value::from).into(), 8)
    );
}

macro_rules! host_cases {
    ($($case:ident $(: $why_not_emulated:literal)?,)*) => {$(
        #[test]
        fn $case() {
            $(if skipped_if_emulated($why_not_emulated) {
                return;
            })?
            client(HOSTS, stringify!($case), &[]).ok();
        }
    )*};
}
host_cases! {
    threads_start_late_and_sleep,
    mappings_are_few_and_never_writable_code,
    offsets_beyond_32_bits,
    rounding_mode,
}
#[cfg(windows)]
host_cases! {
    registers_are_kept,
}
#[cfg(unix)]
host_cases! {
    short_of_memory: "qemu ignores a limit on memory",
    working_memory_does_not_grow: "the memory in use is qemu's too",
}

#[test]
fn many_small_stacks() {
    let callers =
        if skipped_if_emulated("all but 4 of 200 callers, for time") { "4" } else { "200" };
    client(HOSTS, "many_small_stacks", &[("CALLERS", callers)]).ok();
}

#[test]
#[cfg(unix)]
fn forked_children_compute_and_log_under_their_own_pid() {
    let is_alone = skipped_if_emulated("workers in a forked child, which abort qemu 7.2");
    let threads = ("VITRUM_NUM_THREADS", if is_alone { "1" } else { "2" });
    client(HOSTS, "forks", &[threads]).ok();
    let finished = client(HOSTS, "forks", &[LOGGED[0], LOGGED[1], threads]).ok();
    let pids = |event| {
        let records = records(&finished.stdout, event);
        records.iter().map(|it| it["pid"].as_u64()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!((pids("call").len(), pids("call")), (21, pids("header")));
}

#[test]
#[cfg(unix)]
fn precompiled_kernels_take_over_where_code_cannot_be_executed() {
    let finished = client(HOSTS, "no_executable_memory", &LOGGED);
    if finished.status.code() == Some(77) {
        use std::io::Write;
        writeln!(std::io::stderr(), "skipped: this kernel has no PR_SET_MDWE").unwrap();
        return;
    }
    let calls = calls(&finished.ok());
    let precompiled = |call: &Value| call["impl"].as_str().unwrap().starts_with("precompiled:");
    assert!(!calls.is_empty() && calls.iter().all(precompiled));
}

#[test]
fn a_reader_that_went_away_does_not_kill_the_program() {
    let stderr = client(HOSTS, "closed_pipe", &LOGGED).ok().stderr;
    assert_eq!(stderr.matches("cannot write the log").count(), 1, "{stderr}");
}

#[test]
#[cfg(unix)]
fn records_never_go_to_a_file_of_the_programs() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let output = ("VITRUM_VERBOSE_OUTPUT", log.path().to_str().unwrap());
    client(HOSTS, "closed_descriptors", &[LOGGED[0], LOGGED[1], output]).ok();
    assert_eq!(records(&std::fs::read_to_string(log.path()).unwrap(), "call").len(), 2);
}

#[test]
#[cfg(unix)]
fn a_log_at_the_size_limit_does_not_kill_the_program() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let output = ("VITRUM_VERBOSE_OUTPUT", log.path().to_str().unwrap());
    let stderr = client(HOSTS, "full_file", &[LOGGED[0], output]).ok().stderr;
    assert_eq!(stderr.matches("cannot write the log").count(), 1, "{stderr}");
}

#[test]
#[cfg(unix)]
fn a_handler_in_one_of_the_programs_libraries_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let handler = folder.path().join("handler.so");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c/handler.c");
    compile_c(&source, &handler, &["-shared", "-fPIC"]);
    let preload = format!("{}:{}", library().display(), handler.display());
    let finished = client("calls", "handled", &[("LD_PRELOAD", &preload)]).ok();
    assert_eq!((&*finished.stdout, &*finished.stderr), ("[DPOTRF] 2\n[DGESVD] 7\n", ""));
}

#[test]
#[cfg(windows)]
fn a_handler_that_the_program_exports_is_called() {
    let finished = client(HOSTS, "handled", &[]).ok();
    assert_eq!((&*finished.stdout, &*finished.stderr), ("[DPOTRF] 2\n", ""));
}

#[test]
#[cfg(windows)]
fn onemkls_switch_logs_in_order_with_what_the_program_prints() {
    let stdout = client(HOSTS, "printing", &[("MKL_VERBOSE", "1")]).ok().stdout;
    let starts = ["before", "MKL_VERBOSE ", "MKL_VERBOSE DGEMM(N,N,4,4,4,", "after"];
    let is_in_order = stdout.lines().zip(starts).all(|(line, start)| line.starts_with(start));
    assert!(is_in_order && stdout.lines().count() == 4, "{stdout}");
}
