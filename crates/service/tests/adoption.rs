//! The example of another library that adopts the service.

#[path = "../examples/adopt.rs"]
mod adopt;

use vitrum_service::{Isa, cpu};
use vitrum_testkit::{in_child, records};

#[test]
fn the_example_gets_the_log_the_cap_and_the_perf_map() {
    assert!(include_str!("../examples/adopt.rs").lines().count() < 60);
    for cap in ["default", "sse41"] {
        let settings = [
            ("VITRUM_VERBOSE", "all"),
            ("VITRUM_VERBOSE_FORMAT", "json"),
            ("VITRUM_JIT_PROFILE", "2"),
            ("VITRUM_MAX_CPU_ISA", cap),
        ];
        let Some(child) = in_child(&settings, adopt::main) else { continue };
        let call = &records(&child.stdout, "call")[0];
        let map = format!("/tmp/perf-{}.map", call["pid"]);
        assert!(child.stdout.contains("[1.0, 4.0, 9.0, 16.0, 25.0, 36.0, 49.0, 64.0]"));
        if cap == "default" && cpu::host().isas.contains(&Isa::Avx) {
            assert_eq!(call["impl"], "jit");
            if cfg!(target_os = "linux") {
                assert!(std::fs::read_to_string(&map).unwrap().ends_with(" square_f32_avx\n"));
                std::fs::remove_file(map).unwrap();
            }
        } else {
            assert_eq!(call["impl"], "loop");
            assert_eq!(records(&child.stdout, "dispatch")[0]["reason"], "AVX is not allowed");
        }
    }
}
