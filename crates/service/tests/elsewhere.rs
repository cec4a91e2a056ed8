//! What `jit.rs` checks on Linux, as far as other systems have it.
#![cfg(not(target_os = "linux"))]

use std::time::Duration;

use vitrum_service::*;
use vitrum_testkit::in_child;

#[test]
fn a_kernel_is_dumped_and_perf_gets_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let variables = [("ONEDNN_JIT_DUMP", "1"), ("FOLDER", folder.path().to_str().unwrap())];
    in_child(&variables, || {
        // The child made a folder of its own, and ends without dropping it.
        std::fs::remove_dir(folder.path()).unwrap();
        std::env::set_current_dir(std::env::var("FOLDER").unwrap()).unwrap();
        set_jit_profiling_flags(JitProfiling::LINUX_PERF);
        jit::register("tile: 1", &[1, 2, 3], Duration::ZERO);
    });
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert_eq!(std::fs::read(folder.path().join("vitrum_dump_tile__1.bin")).unwrap(), [1, 2, 3]);
}

#[test]
fn the_jitdumps_folder_is_unimplemented() {
    assert_eq!(set_jit_profiling_jitdumpdir(None).unwrap_err().status(), Status::Unimplemented);
}
