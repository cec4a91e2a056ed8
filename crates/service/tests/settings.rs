//! Settings are global and some freeze, so each case runs in a process of its own.

use vitrum_service::settings::{self, Source};
use vitrum_service::*;
use vitrum_testkit::in_child;

fn setting(name: &str) -> (String, Source) {
    let found = settings::all().into_iter().find(|setting| setting.name == name).unwrap();
    (found.value, found.source)
}

fn from(value: &str, variable: &str) -> (String, Source) {
    (value.into(), Source::Variable(variable.into()))
}

#[test]
fn the_cap_is_set_once_and_only_before_use() {
    in_child(&[], || {
        assert_eq!(setting("max_cpu_isa"), ("default".into(), Source::Default));
        set_max_cpu_isa(Some(Isa::Baseline)).unwrap();
        let again = set_max_cpu_isa(Some(Isa::Baseline)).unwrap_err();
        assert_eq!(again.status(), Status::InvalidArguments);
        assert_eq!(get_effective_cpu_isa(), Isa::Baseline);
        assert_eq!(setting("max_cpu_isa"), ("baseline".into(), Source::Call));
    });
    in_child(&[], || {
        let before = get_effective_cpu_isa();
        let late = set_max_cpu_isa(Some(Isa::Sse41)).unwrap_err();
        assert!(late.message().contains("sse41") && late.message().contains("fixed at default"));
        assert_eq!(get_effective_cpu_isa(), before);
    });
}

#[test]
fn the_effective_isa_is_the_highest_that_machine_and_cap_allow() {
    let machine = &cpu::host().isas;
    for cap in Isa::all().filter(|&cap| cap != Isa::Baseline) {
        in_child(&[("VITRUM_MAX_CPU_ISA", cap.name())], || {
            let foreign = (cap == Isa::Neon) != machine.contains(&Isa::Neon);
            let highest = machine.iter().rfind(|&&isa| foreign || cap.includes(isa));
            assert_eq!(Some(&get_effective_cpu_isa()), highest);
        });
    }
    in_child(&[("VITRUM_MAX_CPU_ISA", "baseline")], || {
        set_max_cpu_isa(None).unwrap();
        assert_eq!(Some(&get_effective_cpu_isa()), machine.last());
    });
}

#[test]
fn prefixes_have_an_order_and_spelling_is_forgiven() {
    let all = [("VITRUM_VERBOSE", " Dispatch "), ("ONEDNN_VERBOSE", "1"), ("DNNL_VERBOSE", "2")];
    in_child(&all, || assert_eq!(setting("verbose"), from("dispatch", "VITRUM_VERBOSE")));
    in_child(&all[1..], || assert_eq!(setting("verbose"), from("1", "ONEDNN_VERBOSE")));
    in_child(&[("VITRUM_VERBOSE", " "), all[2]], || {
        assert_eq!(setting("verbose"), from("2", "DNNL_VERBOSE"));
    });
    in_child(&[("vitrum_max_cpu_isa", "AVX512_CORE_AMX")], || {
        // Windows itself ignores the case of a variable's name.
        let name = if cfg!(windows) { "VITRUM_MAX_CPU_ISA" } else { "vitrum_max_cpu_isa" };
        assert_eq!(setting("max_cpu_isa"), from("avx10_1_512_amx", name));
    });
}

#[test]
fn a_bad_value_warns_once_and_only_under_our_prefix() {
    let variables = [("VITRUM_MAX_CPU_ISA", "avx9"), ("ONEDNN_VERBOSE", "yes")];
    let child = in_child(&variables, || {
        for _ in 0..2 {
            assert_eq!(setting("max_cpu_isa").1, Source::Default);
            assert_eq!(setting("verbose").1, Source::Default);
        }
    });
    let stderr = child.unwrap().stderr;
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    assert!(stderr.contains("VITRUM_MAX_CPU_ISA=\"avx9\"") && stderr.contains("avx2, avx2_vnni"));
}

#[test]
fn the_thread_count_follows_call_then_variables_then_machine() {
    let both = [("VITRUM_NUM_THREADS", "5"), ("OMP_NUM_THREADS", "3,1")];
    in_child(&both, || {
        assert_eq!(get_num_threads(), 5);
        set_num_threads(7).unwrap();
        assert!(set_num_threads(0).unwrap_err().message().contains("is 0, but must be from 1"));
        assert_eq!(get_num_threads(), 7);
    });
    in_child(&both[1..], || assert_eq!(setting("num_threads"), from("3", "OMP_NUM_THREADS")));
    in_child(&[], || {
        assert_eq!(get_num_threads(), std::thread::available_parallelism().unwrap().get());
    });
}

#[test]
fn set_verbose_beats_the_environment_and_checks_its_level() {
    in_child(&[("VITRUM_VERBOSE", "1")], || {
        set_verbose(0).unwrap();
        for level in [-1, 3] {
            assert_eq!(set_verbose(level).unwrap_err().status(), Status::InvalidArguments);
        }
        assert!(!log::calls_enabled());
        set_verbose(2).unwrap();
        assert!(log::calls_enabled());
    });
}

#[test]
fn the_version_is_the_packages() {
    assert_eq!(version().to_string(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn hints_are_set_once_and_freeze_with_the_isa() {
    let too_late = || set_cpu_isa_hints(IsaHints::PreferYmm).unwrap_err().status();
    in_child(&[("VITRUM_CPU_ISA_HINTS", "no_hints")], || {
        set_cpu_isa_hints(IsaHints::PreferYmm).unwrap();
        assert_eq!(too_late(), Status::RuntimeError);
        assert_eq!(get_cpu_isa_hints(), IsaHints::PreferYmm);
    });
    in_child(&[("DNNL_CPU_ISA_HINTS", " Prefer_Ymm")], || {
        assert_eq!(get_cpu_isa_hints(), IsaHints::PreferYmm);
        assert_eq!(too_late(), Status::RuntimeError);
        set_max_cpu_isa(None).expect("reading the hints leaves the cap open");
    });
    in_child(&[], || {
        get_effective_cpu_isa();
        assert_eq!(too_late(), Status::RuntimeError);
    });
}

#[test]
fn the_math_mode_follows_the_latest_call() {
    use FpmathMode::*;
    in_child(&[], || assert_eq!(get_default_fpmath_mode(), Strict));
    in_child(&[("ONEDNN_DEFAULT_FPMATH_MODE", "BF16")], || {
        assert_eq!(get_default_fpmath_mode(), Bf16);
        for mode in [Tf32, Any, F16, Bf16, Strict] {
            set_default_fpmath_mode(mode);
            assert_eq!(get_default_fpmath_mode(), mode);
            assert_eq!(setting("default_fpmath_mode"), (mode.name().into(), Source::Call));
        }
    });
    let allowing = |narrow| [Strict, Bf16, F16, Any, Tf32].map(|mode| mode.includes(narrow));
    assert_eq!(allowing(Bf16), [false, true, false, true, false]);
    assert_eq!(allowing(Tf32), [false, true, true, true, true]);
}

#[test]
fn mkl_verbose_gives_the_new_mode_and_chooses_gpu_timing() {
    let default = if cfg!(windows) { GpuTiming::Sync } else { GpuTiming::Events };
    in_child(&[], || assert_eq!(get_gpu_timing(), default));
    in_child(&[("MKL_VERBOSE", "01")], || {
        assert_eq!((log::calls_enabled(), get_gpu_timing()), (true, GpuTiming::None));
        assert_eq!((mkl_verbose(2), get_gpu_timing()), (Ok(2), GpuTiming::Sync));
        assert!(mkl_verbose(3).is_err() && mkl_verbose(-1).is_err() && log::calls_enabled());
        assert_eq!((mkl_verbose(0), log::calls_enabled()), (Ok(0), false));
    });
    in_child(&[("MKL_VERBOSE", "2"), ("VITRUM_GPU_TIMING", "events")], || {
        assert_eq!(get_gpu_timing(), GpuTiming::Events);
    });
    for off in [("MKL_VERBOSE", "3"), ("MKL_VERBOSE", "true")] {
        in_child(&[off], || assert!(!log::calls_enabled()));
    }
    in_child(&[("MKL_VERBOSE", "1"), ("VITRUM_VERBOSE", "0")], || assert!(!log::calls_enabled()));
    in_child(&[("MKL_VERBOSE", "1"), ("ONEDNN_VERBOSE", "0")], || assert!(log::calls_enabled()));
}

#[test]
fn every_setting_warns_of_a_bad_value_and_lists_the_good_ones() {
    let cases = [
        ("VITRUM_CPU_ISA_HINTS", "1", "prefer_ymm"),
        ("VITRUM_DEFAULT_FPMATH_MODE", "1", "strict, bf16"),
        ("VITRUM_GPU_TIMING", "on", "events, sync"),
        ("VITRUM_JIT_DUMP", "2", "0, 1"),
        ("VITRUM_JIT_DEBUG", "yes", "0, 1"),
        ("VITRUM_JIT_PROFILE", "16", "2 (perf map)"),
        ("VITRUM_NUM_THREADS", "0", "1 to 1024"),
        ("VITRUM_VERBOSE", "filter=(", "valid filter"),
        ("VITRUM_VERBOSE_FORMAT", "xml", "onednn, mkl"),
        ("VITRUM_VERBOSE_TIMESTAMP", "on", "0, 1"),
    ];
    let child = in_child(&cases.map(|(name, value, _)| (name, value)), || {
        let changed = settings::all().into_iter().filter(|it| it.source != Source::Default);
        assert!(changed.into_iter().all(|it| it.name == "jitdumpdir"));
    });
    let stderr = child.unwrap().stderr;
    assert_eq!(stderr.lines().count(), cases.len(), "{stderr}");
    for (name, _, good) in cases {
        let told = |line: &str| line.contains(&format!("{name}=")) && line.contains(good);
        assert!(stderr.lines().any(told), "{name}: {stderr}");
    }
}
