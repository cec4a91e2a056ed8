//! Compiles `c/gpu.c` and runs it on libvitrum.so.
#![cfg(target_os = "linux")]

use std::path::Path;

use vitrum_testkit::{Finished, clean_command, compile_c, library, records, run, skip_for_want_of};

fn client(case: &str) -> Finished {
    let (folder, root) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let (executable, include) = (folder.path().join("gpu"), root.join("../../include"));
    let flags = ["-I", include.to_str().unwrap(), library().to_str().unwrap()];
    compile_c(&root.join("tests/c/gpu.c"), &executable, &flags);
    let mut command = clean_command(executable);
    command.envs([("VITRUM_VERBOSE", "1"), ("VITRUM_VERBOSE_FORMAT", "json")]);
    command
        .env("POCL_DEVICES", "pthread pthread")
        .env("LD_LIBRARY_PATH", library().parent().unwrap());
    run(command.arg(library()).arg(case))
}

#[test]
fn loading_the_library_loads_no_driver_and_starts_no_thread() {
    client("loading").ok();
}

#[test]
fn every_function_works_and_each_error_is_logged_once() {
    let finished = client("work");
    if finished.status.code() == Some(77) {
        return skip_for_want_of("two OpenCL devices");
    }
    let stdout = finished.ok().stdout;
    assert!(stdout.contains("TB0 W0 T0: 13.5 \n"), "{stdout}");
    assert_eq!(records(&stdout, "error").len(), 8);
    let calls = records(&stdout, "call");
    let call = |routine| calls.iter().find(|it| it["routine"] == routine).unwrap();
    assert_eq!([&call("sgemm")["fpmath"], &call("sgemm")["precision"]], ["tf32", "f32"]);
    assert_eq!(
        [&call("transfer")["args"]["from"], &call("transfer")["device"]],
        ["opencl:0", "opencl:1"]
    );
    assert_eq!(call("transfer")["timing"], "sync");
    assert_eq!(call("k")["args"]["by"], 0.5);
}
