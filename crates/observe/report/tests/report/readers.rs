//! What each reader makes of its lines.

use serde_json::{Value, json};

use crate::*;

#[test]
fn every_sample_gives_its_expected_totals() {
    let expected: Value = serde_json::from_slice(&sample("expected.json")).unwrap();
    let expected = expected.as_object().unwrap();
    assert_eq!(expected.len(), samples().len() + 1, "all but the UTF-16 one are in UTF-8");
    for (name, wanted) in expected {
        let found = report(sample(name));
        assert_eq!(
            (&found["calls"], &found["damaged_lines"]),
            (&wanted["calls"], &json!(0)),
            "{name}"
        );
        assert_near(&found["total_ms"], wanted["total_ms"].as_f64().unwrap());
        let routines = wanted["by_routine"].as_object().unwrap();
        assert!(routines.keys().eq(found["by_routine"].as_object().unwrap().keys()), "{name}");
        for (routine, wanted) in routines {
            assert_eq!(found["by_routine"][routine]["calls"], wanted["calls"], "{name} {routine}");
            assert_near(
                &found["by_routine"][routine]["total_ms"],
                wanted["total_ms"].as_f64().unwrap(),
            );
        }
    }
}

/// A line's routine, shape, operations and nanoseconds.
#[track_caller]
fn assert_call(line: &str, routine: &str, shape: &str, flops: Option<u64>, ns: f64) {
    let found = report(format!("{line}\n"));
    let row = &found["by_shape"][0];
    assert_eq!(
        (&found["calls"], &row["routine"], &row["shape"]),
        (&json!(1), &json!(routine), &json!(shape))
    );
    assert_eq!(row["flops"], json!(flops), "{line}");
    assert_near(&row["total_ms"], ns / 1e6);
}

#[test]
fn onemkls_arguments_are_named_by_position() {
    let check = |call: &str, shape, flops| {
        let line = format!(
            "MKL_VERBOSE {call} 1.50us CNR:AUTO,STRICT Dyn:1 FastMM:1 TID:0  NThr:2,BLAS:4"
        );
        assert_call(&line, call.split('(').next().unwrap(), shape, flops, 1500.0);
    };
    check(
        "DGEMM(n,t,100,60,30,0x1,0x1,256,0x1,256,0x1,0x1,256)",
        "100x60x30 NT col",
        Some(360_000),
    );
    check("ZDOTC(0x1,10,0x1,1,0x1,1)", "10", Some(80));
    check("DTRSM(R,U,N,U,16,32,0x1,0x1,32,0x1,16)", "16x32 RUN col", Some(16_384));
    check("SGEMM_BATCH(T,N,4,5,6,0x1,0x1,32,0x1,32,0x1,0x1,64,1,8)", "4x5x6*8 TN col", Some(1920));
    check(
        "DGEMM_BATCH({N,N},{N,T},{2,3},{2,3},{2,3},0x1,0x1,{8,12},0x1,{8,12},0x1,0x1,{8,12},2,{2,1})",
        "{2,3}x{2,3}x{2,3}*{2,1} {N,N}{N,T} col",
        Some(86),
    );
    check("DGEQRF(30,3,0x1,200,0x1,0x1,99,0)", "30x3 col", Some(522));
    let query = report("MKL_VERBOSE DGEQRF(30,3,0x1,200,0x1,0x1,-1,0) 1.00us\n");
    assert_eq!((&query["queries"]["calls"], &query["by_shape"]), (&json!(1), &json!([])));
    check("DGETRF(100,100,0x1,5,0x1,-4)", "100x100 col", None);
    check(
        "DGESDD(N,120,50,0x1,120,0x1,(nil),1,(nil),1,0x1,1750,0x1,0)",
        "120x50 N col",
        Some(850_004),
    );
    check("ILAENV(9,D, ,0,0,0,0)", "9,D,,0,0,0,0", None);
    check("DDOT(8,000000B5A12FF6C0,1,000000B5A12FF700,1)", "8", Some(16));
    check(
        "FFT(dcbi64:-48:10x16:-47:9*3,input_strides:{2,-48},tLim:2,desc:0x1)",
        "zfft 64x16*3 inverse",
        Some(153_600),
    );
    check("FFT(srfo8v2,tLim:1,desc:0x1)", "sfft 8*2 forward", Some(120));
}

#[test]
fn a_call_that_onemkl_refused_did_no_work() {
    let found = report(sample("mkl-2026-c-mixed.log"));
    let is_it = |row: &&Value| row["shape"] == "100x60x30 NN col";
    assert_eq!(
        found["by_shape"].as_array().unwrap().iter().find(is_it).unwrap()["flops"],
        Value::Null
    );
    assert_has(
        &text(sample("mkl-2026-c-mixed.log")),
        "Parameter 8 was incorrect on entry to DGEMM",
    );
    assert_has(&text(sample("mkl-2026-c-mixed.log")), "DPOTRF returned info=2 (1 time)");
}

#[test]
fn gpu_lines_have_a_device() {
    let log = "MKL_VERBOSE Detected GPU0 Some_GPU Backend:Level_Zero VE:448 Stack:1 maxWGsize:1024\n\
        MKL_VERBOSE oneapi::mkl::blas::dgemm(0x1,ColumnMajor,NonTranspose,NonTranspose,4,5,6,1,0x1,4) 2.00ms GPU0\n\
        MKL_VERBOSE oneapi::mkl::blas::row_major::gemm[float](0x1,4,5) mode:standard host:nan device:N/A GPU1\n\
        dnnl_verbose,exec,gpu:1,softmax,ocl:gen9,forward_inference,data_f32::blocked:ab:f0,,axis:1,2x8,1e-02\n";
    let log = log.to_owned() + &call(json!({"device": "cuda:0", "device_ns": 3e6})) + MACHINE;
    let found = report(log);
    for (device, ms) in [("GPU0", 2.0), ("GPU1", 0.0), ("gpu:1", 0.01), ("cuda:0", 3.0)] {
        assert_near(&found["by_device"][device]["total_ms"], ms);
    }
    assert_eq!(found["by_device"]["cuda:0"]["of_limit"], Value::Null);
    assert_eq!(
        (&found["by_routine"]["gemm[float]"]["calls"], &found["damaged_lines"]),
        (&json!(1), &json!(0))
    );
}

#[test]
fn vitrums_gpu_calls_have_the_devices_time_in_every_format() {
    let log = "vitrum[1:1] device cuda:0 (Some GPU)\n\
        vitrum[1:1] sgemm(m=2 n=2 k=2) overall=9.00ms device=2.00ms 0.00 GFLOP/s jit sm_90 on cuda:0 timing=sync\n\
        vitrum[1:1] scale(n=2) kernel sm_90 on cuda:0 timing=none\n\
        MKL_VERBOSE SCALE(2) host:9.00ms device:3.00ms GPU0\n\
        onednn_verbose,v1,primitive,exec,gpu:0,scale,kernel:sm_90,undef,,,n:2 timing:events,,4.000000\n";
    let found = report(log);
    assert_eq!((&found["calls"], &found["damaged_lines"]), (&json!(4), &json!(0)));
    for (device, ms) in [("cuda:0", 2.0), ("GPU0", 3.0), ("gpu:0", 4.0)] {
        assert_near(&found["by_device"][device]["total_ms"], ms);
    }
    assert_eq!(found["by_shape"][0]["shape"], "2");
}

#[test]
fn onednns_problems_give_their_work() {
    let check = |kind, descriptors, problem, shape: &str, flops| {
        let line = format!(
            "onednn_verbose,v1,1700000000000.250000,primitive,exec,cpu,{kind},jit,undef,{descriptors},,,{problem},0.5"
        );
        assert_call(&line, kind, shape, flops, 5e5);
    };
    let plain = "src:f32::blocked:abcd::f0 wei:f32::blocked:abdc::f0 dst:f32::blocked:abcd::f0";
    check("matmul", plain, "4x8x32x16:1x8x16x48", "32x48x16*32 NT row f32", Some(1_572_864));
    let old = "src_u8::blocked:ab:f0 wei_s8::blocked:BA16a64b4a:f0 dst_s8::blocked:ab:f0";
    check("matmul", old, "2x3:3x4:2x4", "2x4x3 NN row u8:s8:s8", Some(48));
    check("matmul", old, "*x3:3x4:*x4", "*x4x3 NN row u8:s8:s8", None);
    let problem = "g4mb2_ic32oc64_ih28oh14kh3sh2dh0ph1_iw28ow14kw3sw2dw0pw1";
    check(
        "convolution",
        plain,
        problem,
        &format!("{problem} f32"),
        Some(2 * 2 * 8 * 64 * 14 * 14 * 9),
    );
    check(
        "inner_product",
        plain,
        "mb8ic16ih2iw3oc10",
        "mb8ic16ih2iw3oc10 f32",
        Some(2 * 8 * 96 * 10),
    );
    check(
        "reorder",
        "src:f32::blocked:ab::f0 dst:bf16::blocked:ba::f0",
        "2x3",
        "2x3 f32:ab to bf16:ba",
        None,
    );
}

#[test]
fn only_outermost_executed_calls_count() {
    let text = "vitrum[1:2] 1700000000.000001 dgemm(layout=col transa=N transb=N m=3 n=3 k=3) 1.50µs 0.04 GFLOP/s jit:direct avx2 threads=1";
    assert_call(text, "dgemm", "3x3x3 NN col", Some(54), 1500.0);
    let log = [
        text.replace("dgemm", "  within: dgemm") + "\n",
        "vitrum[1:2] created k (9 bytes) 2.00ms\n".into(),
        "onednn_verbose,v1,primitive,exec_nested,cpu,matmul,jit,undef,,,,2x2:2x2,1\n".into(),
        "onednn_verbose,v1,graph,exec,cpu,100,conv,CONV,,,fpm:strict,kernel,dnnl_backend,1\n"
            .into(),
        "MKL_VERBOSE NOTE: created k [9 bytes] 1.00ms\n".into(),
        call(json!({"depth": 1})),
        call(json!({"event": "unfinished", "ns": null})),
        call(json!({"event": "from_the_future"})),
        call(json!({"later": [1, {"a": "MKL_VERBOSE X(1) 1s"}]})),
    ];
    let found = report(log.concat());
    assert_eq!((&found["calls"], &found["damaged_lines"]), (&json!(1), &json!(0)));
    assert_eq!(found["creations"], json!({"misses": 2, "hits": 0, "total_ms": 3.0}));
}

#[test]
fn json_that_another_tool_has_rewritten_is_read() {
    let line = r#"{ "args": {"alpha": NaN, "n": 8}, "event": "call", "ns": 5.0, "pid": 7.0, "routine": "d\u0064ot", "v": 1.0 }"#;
    assert_call(line, "ddot", "8", Some(16), 5.0);
    assert_has(&text(call(json!({"event": "Call"}))), "unknown event \"Call\" (1 time)");
    assert_eq!(report(call(json!({"event": null})))["damaged_lines"], 1);
}

#[test]
fn vitrums_matmul_has_the_shape_that_onednns_has() {
    let args = json!({
        "src": "f32", "weights": "f32", "dst": "f32", "batch": 5, "m": 2, "n": 3, "k": 4,
        "src_tag": "abc", "weights_tag": "acb",
    });
    let line = call(json!({"routine": "matmul", "args": args, "flops": 240}));
    assert_call(&line, "matmul", "2x3x4*5 NT row f32", Some(240), 4000.0);
}

#[test]
fn a_programs_own_output_is_no_damage() {
    let output = "{\"loss\": 0.5, \"event\": \"call\"}\n{\"a\": 1,\nexport MKL_VERBOSE=1\nset MKL_VERBOSE to 1\nvitrum[x]\n\n";
    let found = report(output.to_owned() + "step {\"i\":1} " + &call(json!({})));
    assert_eq!((&found["calls"], &found["damaged_lines"]), (&json!(1), &json!(0)));
    assert_has(
        &text(output.to_owned() + &call(json!({}))),
        "Passed over 5 other lines of the log: lines 1, 2, 3, 4, 5.",
    );
}

#[test]
fn damaged_lines_are_counted_and_numbered() {
    let (whole, mkl) =
        (call(json!({})), "MKL_VERBOSE DDOT(8,0x1,1,0x1,1) 1.00us CNR:OFF Dyn:1 FastMM:1\n");
    let log = [
        &whole,
        "MKL_VERBOSE DDOT(8,0x1,\n",
        &mkl[30..],
        &mkl.replace("1.00", "-1.00"),
        "onednn_verbose,v1,primitive,exec,cpu,matmul,jit,undef,,,,2x2:2x2,nan\n",
        &call(json!({"ns": "soon"})),
        &call(json!({"ns": 1e300})),
        // One that is cut, and a whole one on the same line.
        &whole[..70],
        &whole,
        "MKL_VERBOSE DGEMM(N,N,",
        mkl,
        "vitrum[1:1] dgemm(m=3) 5.00ns\n",
        "onednn_ver",
    ];
    let found = report(log.concat());
    assert_eq!(found["calls"], 3);
    assert_eq!(found["files"][0]["first_damaged_lines"], json!([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]));
    assert_has(
        &text(log.concat()),
        "Left out 10 damaged lines of the log: lines 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.",
    );
}

#[test]
fn a_file_with_no_call_says_so() {
    assert_eq!(text(""), ["There is no call in the log. It is empty."]);
    assert_has(&text("hello\n"), "There is no call in the log. Logs come from");
    assert_has(&text("h\0i\0\n\0"), "It is not text, or is UTF-16 with no byte-order mark.");
    assert_eq!(text(MACHINE), ["There is no call in the log."]);
}

#[test]
fn what_cannot_be_a_log_is_refused() {
    use std::io::Read;
    let endless = read_log(b"one\ntwo\n".chain(std::io::repeat(b'x'))).unwrap_err();
    assert!(endless.to_string().starts_with("line 3 is longer than 8 MiB"), "{endless}");
    assert!(read_log(&b"\x28\xb5\x2f\xfd...."[..]).unwrap_err().to_string().contains("zstdcat"));
}
