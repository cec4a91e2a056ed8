//! Each finding comes with the log's numbers, and stays away without them.

use crate::*;

fn finding(log: impl AsRef<[u8]>, kind: &str) -> Option<String> {
    let all = report(log)["findings"].take();
    let found = all.as_array().unwrap().iter().find(|finding| finding["kind"] == kind);
    found.map(|finding| finding["message"].as_str().unwrap().to_owned())
}

#[track_caller]
fn assert_finds(log: impl AsRef<[u8]>, kind: &str, words: &str) {
    assert_has(&Vec::from_iter(finding(log, kind)), words);
}

#[test]
fn tiny_calls_matter_when_they_are_many_and_take_time() {
    let tiny = call(json!({"flops": 54, "ns": 200}));
    let log = tiny.repeat(100) + &call(json!({"ns": 60_000}));
    assert_finds(
        &log,
        "tiny_calls",
        "100 tiny dgemm calls, of at most 65536 operations and 200ns each on average, took 20.0µs (25% of the time)",
    );
    assert_eq!(finding(tiny.repeat(99), "tiny_calls"), None);
    assert_eq!(finding(log + &call(json!({"ns": 1e6})), "tiny_calls"), None);
}

#[test]
fn each_process_may_create_a_thing_once() {
    let create = |pid: u32, cache| {
        call(json!({"event": "create", "routine": "matmul", "pid": pid, "cache": cache}))
    };
    let once_each: String = (0..20).map(|pid| create(pid, "miss")).collect();
    assert_eq!(finding(call(json!({})) + &once_each, "repeated_creation"), None);
    let again = create(1, "miss").repeat(3) + &create(1, "hit") + &call(json!({}));
    assert_finds(
        again,
        "repeated_creation",
        "3 creations repeated an earlier one (1 from a cache), and took 12.0µs",
    );

    let args =
        json!({"kind": "c2c", "n": 8, "batch": 1, "direction": "forward", "placement": "in"});
    let plans = call(json!({"routine": "fftw_plan_dft_1d", "args": args})).repeat(3);
    assert_finds(plans, "repeated_creation", "fftw_plan_dft_1d 8 c2c forward, made again 2 times");

    let process = "onednn_verbose,info,oneDNN v2.6.3 (commit N/A)\nonednn_verbose,create:cache_miss,cpu,sum,jit,undef,,,,8,1\n";
    assert_eq!(finding(process.repeat(12), "repeated_creation"), None);
}

#[test]
fn a_cap_is_found_where_it_bound_a_call() {
    let header = |best| {
        call(json!({"event": "header", "best_isa": best, "settings": {"max_cpu_isa": "avx2"}}))
    };
    let words = "capped at avx2 on a CPU with avx512_core, and vitrum's 1 call took 4.0µs";
    assert_finds(header("avx512_core") + &call(json!({})), "capped_isa", words);
    assert_eq!(finding(header("avx2") + &call(json!({})), "capped_isa"), None);
    assert_eq!(
        finding(header("avx512_core") + &call(json!({"isa": "unknown"})), "capped_isa"),
        None
    );
    let text = "vitrum[1:1] version 0.1.0 (a) on CPU, isa=avx2 max_cpu_isa=avx2\n".to_owned();
    assert_finds(text + &call(json!({})), "capped_isa", "capped at avx2, and");
    assert_finds(
        "MKL_VERBOSE DASUM(1,0x1,1) 1.00us CNR:SSE4_2 Dyn:1\n",
        "capped_isa",
        "(CNR:SSE4_2) in 1 call",
    );
    assert_eq!(finding(sample("mkl-2026-c-mixed.log"), "capped_isa"), None);
}

#[test]
fn reorders_fallbacks_and_outliers_are_priced() {
    let log = sample("onednn-3.13-verbose-2.log");
    assert_finds(
        &log,
        "reorders",
        "12 reorders only changed a layout or type, and took 75.2ms (20% of the time)",
    );
    assert_eq!(finding(&log, "fallback"), None);
    assert_finds(
        "dnnl_verbose,exec,cpu,lrn,ref:any,undef,,,,8,2\n",
        "fallback",
        "(ref:any), and took 2.0ms",
    );
    assert_eq!(finding(sample("mkl-2026-c-threads.log"), "reorders"), None);

    let steady = call(json!({})).repeat(3);
    assert_eq!(finding(&steady, "outliers"), None);
    assert_finds(
        steady + &call(json!({"ns": 1e6})),
        "outliers",
        "took 1.0ms, and the rest 4.0µs each",
    );
}

#[test]
fn only_uneven_ranks_are_a_finding() {
    let ranks = |ns: u32| call(json!({"rank": 0})) + &call(json!({"rank": 1, "ns": ns}));
    assert_finds(
        ranks(12_000),
        "imbalance",
        "would take 4.0µs off rank 1, which spent 1.50 times the mean",
    );
    assert_eq!(finding(ranks(4200), "imbalance"), None);
}

fn on_line(routine: &str, args: Value, noticed: &str, caller: (&str, &str)) -> String {
    let caller = json!({"file": caller.0, "line": 4, "library_function": caller.1});
    call(json!({"routine": routine, "args": args, "noticed": noticed, "caller": caller, "ns": 1e6}))
}

#[test]
fn advice_is_in_the_callers_language_and_only_for_what_the_user_called() {
    let solve = |noticed, caller| on_line("sgesv", json!({"n": 500, "nrhs": 1}), noticed, caller);
    let svd =
        |jobz, caller| on_line("dgesdd", json!({"jobz": jobz, "m": 900, "n": 30}), "", caller);
    let (fortran, package) = (("/a/main.f90", ""), ("/a/fit.py", "PCA.fit"));
    let definite = "symmetric positive_diagonal";
    assert_finds(
        solve("repeated", fortran),
        "repeated_factorization",
        "Call sgetrf once, and then sgetrs",
    );
    assert_finds(solve(definite, fortran), "symmetric_matrix", "suggests, sposv needs half");
    assert_finds(svd("A", fortran), "full_svd", "main.f90:4: 1 call of dgesdd took 1.0ms");
    assert_finds(
        "MKL_VERBOSE DGESDD(A,900,30,0x1,900,0x1,0x1,900,0x1,30,0x1,9,0x1,0) 1.00ms\n",
        "full_svd",
        "the job S",
    );
    for log in [
        solve("repeated", package),
        solve(definite, package),
        svd("A", package),
        solve("symmetric", fortran),
        svd("S", fortran),
    ] {
        assert_eq!(report(log)["findings"], json!([]));
    }
    let dwarfed = solve("repeated", fortran) + &call(json!({"ns": 1e9}));
    assert_eq!(finding(dwarfed, "repeated_factorization"), None);

    let tiny = |file| call(json!({"flops": 54, "caller": {"file": file, "line": 4}})).repeat(100);
    assert_finds(tiny("/a/main.c"), "tiny_calls", "main.c:4: 100 tiny dgemm calls");
    assert_eq!(finding(tiny("/a/fit.py"), "tiny_calls"), None);
}

#[test]
fn only_a_large_prime_in_a_transforms_length_is_a_finding() {
    let of = |routine, n: u32| {
        on_line(routine, json!({"n": n, "kind": "c2c", "placement": "in"}), "", ("/a.c", ""))
    };
    assert_finds(
        of("fftw_execute", 10_007),
        "fft_length",
        "10007, which is a prime. If the signal may be padded, a length of 10080",
    );
    assert_finds(of("zfft", 2 * 1009), "fft_length", "2018, which has the prime factor 1009");
    for log in [
        of("fftw_execute", 1 << 14),
        of("zfft", 7 * 11 * 13),
        of("fftw_plan_dft_1d", 10_007),
        of("ddot", 10_007),
        of("zfft", 0),
    ] {
        assert_eq!(finding(log, "fft_length"), None);
    }
}

#[test]
fn threads_are_too_many_only_beyond_the_cores() {
    let on = |tid: u32, start: u32, threads: u32| {
        call(json!({"tid": tid, "timestamp_ns": start, "threads": threads, "ns": 1e6}))
    };
    assert_finds(on(1, 1, 8) + MACHINE, "too_many_threads", "up to 8 threads, on 4 cores");
    assert_finds(on(1, 1, 4) + &on(2, 2, 4) + MACHINE, "too_many_threads", "OMP_NUM_THREADS=2");
    for log in [
        on(1, 1, 4),
        on(1, 1, 2) + &on(2, 2, 2),
        on(1, 1, 4) + &on(2, 2_000_000, 4),
        call(json!({"threads": 8})),
    ] {
        assert_eq!(finding(log + MACHINE, "too_many_threads"), None);
    }
}
