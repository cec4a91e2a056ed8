//! Lines in the rarer forms of oneMKL's and oneDNN's logs.

use serde_json::{Value, json};
use vitrum_report::Timeline;

use crate::{call, report};

/// Each row's routine, shape and operations, of a log that must be whole.
#[track_caller]
fn rows(lines: &[&str]) -> Vec<String> {
    let report = report(lines.join("\n") + "\n");
    assert_eq!(report["damaged_lines"], 0);
    let row = |it: &Value| {
        let [routine, shape] = ["routine", "shape"].map(|key| it[key].as_str().unwrap_or("-"));
        format!("{routine}, {shape}, {:.0}", it["flops"].as_f64().unwrap_or(0.0))
    };
    report["by_shape"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn onemkls_variants_of_the_product() {
    let lines = [
        "MKL_VERBOSE DGEMM_64(N,T,2,3,4,0x1,0x1,2,0x1,3,0x1,0x1,2) 6.00us CNR:OFF",
        "MKL_VERBOSE SGEMM_COMPUTE(P,N,2,3,5,0x1,2,0x1,5,0x1,0x1,2) 5.00us CNR:OFF",
        "MKL_VERBOSE ZGEMM3M(N,N,2,3,6,0x1,0x1,2,0x1,6,0x1,0x1,2) 4.00us CNR:OFF",
        "MKL_VERBOSE DGEMM_BATCH({N,N},{N,N},{2,3},{4,5},{6,7},0x1,0x1,{9,9},0x1,{9,9},0x1,0x1,{9,9},2,{1,10}) 3.00us CNR:OFF",
        "MKL_VERBOSE oneapi::mkl::blas::dgemm(0x1,RowMajor,Transpose,NonTranspose,2,3,7,1,0x1,2,0x1,3,0,0x1,3,0,0,0) 2.00us GPU0",
        "MKL_VERBOSE oneapi::mkl::blas::column_major::gemv[float](0x1,NonTranspose,2,3,1,0x1,2,0x1,1,0,0x1,1) 1.00us GPU0",
    ];
    let expected = [
        "DGEMM_64, 2x3x4 NT col, 48",
        "SGEMM_COMPUTE, 2x3x5 PN col, 60",
        "ZGEMM3M, 2x3x6 NN col, 288",
        "DGEMM_BATCH, {2,3}x{4,5}x{6,7}*{1,10} {N,N}{N,N} col, 2196",
        "dgemm, 2x3x7 TN row, 84",
        "gemv[float], 2x3 N col, 12",
    ];
    assert_eq!(rows(&lines), expected);
}

#[test]
fn scalapacks_ranks_share_a_shape_and_its_work() {
    let line = |place| {
        format!(
            "MKL_VERBOSE PDGEMM(N,N,60,20,10,0x1,0x1,1,1,0x1,nb={{8,8}},myid={{{place}}},process_grid={{2,3}}) 1.00ms CNR:OFF"
        )
    };
    let lines = ["0,0", "1,2", "1,2"].map(line);
    assert_eq!(rows(&lines.each_ref().map(String::as_str)), ["PDGEMM, 60x20x10 NN, 12000"]);
    let ranks = &report(lines.join("\n") + "\n[4] " + &line("0,1") + "\n")["by_rank"];
    assert_eq!(["0", "5", "4"].map(|rank| ranks[rank]["calls"].as_u64()), [1, 2, 1].map(Some));
    assert_eq!(ranks["5"]["grid"], "(1,2) of 2x3");
}

#[test]
fn onednns_earlier_lines() {
    let lines = [
        "mkldnn_verbose,info,Intel(R) MKL-DNN v0.21.0 (Git Hash N/A),Intel(R) AVX2",
        "mkldnn_verbose,exec,inner_product,gemm:blas,forward_inference,fsrc:nc fwei:oi fdst:nc,,mb2ic3oc4,3",
        "mkldnn_verbose,exec,cpu,inner_product,gemm:jit,forward_inference,src_f32::blocked:ab:f0,,mb2ic3oc5,2",
        "onednn_verbose,exec,cpu,gemm_api,,undef,src_f32::blocked:ab:f0 wei_f32::blocked:ab:f0 dst_f32::blocked:ab:f0,,2x3:3x6,1",
    ];
    let expected = [
        "inner_product, mb2ic3oc4 f32, 48",
        "inner_product, mb2ic3oc5 f32, 60",
        "gemm_api, 2x6x3 NN row f32, 72",
    ];
    assert_eq!(rows(&lines), expected);
}

#[test]
fn a_partition_counts_unless_its_primitives_do() {
    let partition = |kernel| {
        format!(
            "onednn_verbose,v1,graph,exec,cpu,1,sdp,qk;av,,in0_f16:0:strided:undef:8x64:64s1 out0_f16:9:strided:undef:8x8:8s1,fpm:strict,{kernel},dnnl_backend,2\n"
        )
    };
    let primitive =
        |kind| format!("onednn_verbose,v1,primitive,exec,cpu,{kind},ref,undef,,,,8,1\n");
    let (fused, split) = (partition("sdp_primitive_kernel_t"), partition("sdp_decomp_kernel_t"));
    assert_eq!(rows(&[fused.trim_end()]), ["sdp, 8x64 f16, 0"]);
    for (log, ms) in [
        (split.repeat(2), 4.0),
        (primitive("softmax") + &split, 1.0),
        (primitive("softmax") + &fused, 3.0),
        (primitive("sdpa") + &fused, 1.0),
    ] {
        // Enough for many blocks, which may be cut between any two lines.
        assert_eq!(report(log.repeat(20_000))["total_ms"], ms * 20_000.0, "{log}");
    }
}

#[test]
fn a_gpus_slices_follow_one_another() {
    let queued = |at: u64| {
        call(serde_json::json!({"device": "cuda:0", "device_ns": 5000, "timestamp_ns": at}))
    };
    let mut trace = Vec::new();
    let mut timeline = Timeline::new(&mut trace);
    timeline.add("log", [1000, 2000, 50_000].map(queued).concat().as_bytes()).unwrap();
    timeline.finish().unwrap();
    let trace: Value = serde_json::from_slice(&trace).unwrap();
    let slices = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X");
    let starts: Vec<_> = slices.map(|it| it["ts"].as_f64().unwrap()).collect();
    assert_eq!(starts.iter().map(|it| it - starts[0]).collect::<Vec<_>>(), [0.0, 5.0, 49.0]);
}

#[test]
fn the_order_of_a_records_keys_does_not_matter() {
    let header = r#"{"v":1,"event":"header","version":"0.1.0","isa":"avx2","best_isa":"avx512_core","pid":7,"tid":8}"#;
    let created = r#"{"v":1,"event":"create","routine":"matmul","args":{"m":2,"n":3,"k":4},"cache":"miss","ns":9,"pid":7,"tid":8}"#;
    let changes = [
        json!({"caller": {"module": "a.out", "symbol": "main"}, "rank": 1}),
        json!({"depth": 1}),
        json!({"event": "unfinished"}),
        json!({"event": "nonfinite", "operand": "a", "stage": "input", "value": "nan"}),
        json!({"routine": "dgels", "args": {"m": 9, "n": 3, "nrhs": 2}, "flops": null, "bytes": null}),
    ];
    let log = [header, created, created].map(|it| format!("{it}\n")).concat()
        + &changes.map(call).concat();

    fn shuffled(value: &Value, random: &mut fastrand::Rng) -> String {
        let Some(object) = value.as_object() else { return value.to_string() };
        let mut members: Vec<_> =
            object.iter().map(|(key, it)| format!("{key:?}:{}", shuffled(it, random))).collect();
        random.shuffle(&mut members);
        format!("{{{}}}", members.join(","))
    }
    let (wanted, mut random) = (report(&log), fastrand::Rng::with_seed(1));
    assert_eq!((&wanted["calls"], &wanted["damaged_lines"]), (&json!(2), &json!(0)));
    for _ in 0..20 {
        let lines =
            log.lines().map(|line| shuffled(&serde_json::from_str(line).unwrap(), &mut random));
        assert_eq!(report(lines.collect::<Vec<_>>().join("\n") + "\n"), wanted);
    }
}

#[test]
fn every_routine_with_an_entry_is_read_by_position() {
    let lines = [
        "MKL_VERBOSE DGELS(N,9,3,2,0x1,9,0x1,9,0x1,99,0) 3.00us CNR:OFF",
        "MKL_VERBOSE DSYEVR(V,A,L,9,0x1,9,0x1,0x1,0,0,0x1,9,0x1,0x1,9,0x1,0x1,297,0x1,90,0) 2.00us CNR:OFF",
        "MKL_VERBOSE ZDOTC(0x1,5,0x1,1,0x1,1) 1.00us CNR:OFF",
    ];
    assert_eq!(rows(&lines), ["DGELS, 9x3x2 N col, 342", "DSYEVR, 9 VL col, 3402", "ZDOTC, 5, 40"]);
}
