use serde_json::{Value, json};
use vitrum_gpu::{DataType, Grid, Matrix, Queue, QueueOptions};
use vitrum_testkit::{CHILD_IS_DONE, records};

use crate::{FILL, ONE, compile, on_pocl};

const JSON: [(&str, &str); 2] = [("VITRUM_VERBOSE", "1"), ("VITRUM_VERBOSE_FORMAT", "json")];
/// The default, but on Windows.
const EVENTS: (&str, &str) = ("VITRUM_GPU_TIMING", "events");
const JSON_BY_EVENTS: [(&str, &str); 3] = [JSON[0], JSON[1], EVENTS];

/// An upload and a product on the second device, on a queue with profiling and then on one without.
fn products(variables: &[(&str, &str)]) -> Option<String> {
    let child = on_pocl(variables, |_, plain| {
        let profiling = QueueOptions::default().profiling(true);
        for queue in [Queue::with_options(plain.device(), profiling).unwrap(), plain] {
            let x = queue.upload(&[1.0f32; 16]).unwrap();
            let (a, b) = (Matrix::row_major(&x, 2, 3), Matrix::col_major(&x, 3, 1));
            queue.gemm(2.0, a, b, 0.0, Matrix::row_major(&x, 2, 1).offset(8)).unwrap();
        }
    });
    child.map(|child| child.stdout)
}

fn lines<'a>(text: &'a str, marker: &str) -> Vec<&'a str> {
    text.lines().filter(|line| line.starts_with(marker)).collect()
}

fn gpu_count(lines: &[&str], words: &str) -> usize {
    let count = lines.iter().filter(|line| line.contains(words)).count();
    assert!(count >= 2, "{lines:#?}");
    count
}

#[test]
fn json_has_the_header_then_each_gpu_then_calls_that_name_their_device() {
    let Some(text) = products(&JSON_BY_EVENTS) else { return };
    let all: Vec<Value> =
        lines(&text, "{").iter().map(|it| serde_json::from_str(it).unwrap()).collect();
    let mut events: Vec<_> = all.iter().map(|it| it["event"].as_str().unwrap()).collect();
    events.dedup();
    assert_eq!(events, ["header", "device", "call"]);
    let (devices, calls) = (records(&text, "device"), records(&text, "call"));
    let own = devices.iter().find(|it| it["device"] == calls[1]["device"]).unwrap();
    assert!(own["device_id"].as_u64() >= Some(1) && own["attributes"]["memory_bytes"].is_u64());
    let args = json!({
        "layout": "row", "transa": "N", "transb": "T", "m": 2, "n": 1, "k": 3,
        "alpha": 2.0, "lda": 3, "ldb": 3, "beta": 0.0, "ldc": 1,
    });
    let facts =
        ["routine", "args", "impl", "isa", "flops", "timing"].map(|key| calls[1][key].clone());
    assert_eq!(json!(facts), json!(["sgemm", args, "jit:opencl", "opencl", 12, "events"]));
    assert!(calls.len() == 4 && calls.iter().all(|it| it["device_ns"].is_u64()));
}

#[test]
fn mkl_verbose_1_has_no_times_and_2_has_device_time_only_with_profiling() {
    let [untimed, timed] = ["1", "2"].map(|mode| products(&[("MKL_VERBOSE", mode)]));
    let Some((untimed, timed)) = untimed.zip(timed) else { return };
    let [untimed, timed] = [&untimed, &timed].map(|text| lines(text, "MKL_VERBOSE "));
    let gpus = gpu_count(&timed, "MKL_VERBOSE Detected GPU");
    assert!(timed[0].starts_with("MKL_VERBOSE vitrum ") && timed[gpus].contains("Detected"));
    let [profiled, plain] = [timed[gpus + 2], timed[gpus + 4]];
    assert!(profiled.starts_with("MKL_VERBOSE SGEMM(T,N,1,2,3,2.0,0x"), "{profiled}");
    assert!(profiled.contains(") host:") && profiled.contains("s GPU"), "{profiled}");
    assert!(plain.contains(") host:") && plain.contains(" device:N/A GPU"), "{plain}");
    assert!(untimed[gpus + 1..].iter().all(|line| line.contains(") 0.00s GPU")), "{untimed:#?}");
}

#[test]
fn the_text_and_onednn_formats_name_the_device() {
    let text = products(&[("VITRUM_VERBOSE", "1"), ("VITRUM_GPU_TIMING", "sync")]);
    let Some((text, onednn)) = text.zip(products(&[("ONEDNN_VERBOSE", "1"), EVENTS])) else {
        return;
    };
    let (text, onednn) = (lines(&text, "vitrum["), lines(&onednn, "onednn_verbose,v1,"));
    let gemm = text[gpu_count(&text, " client_id=") + 2];
    let words =
        ["sgemm(layout=row ", ") overall=", " device=", "GFLOP/s", " on opencl:", " timing=sync"];
    assert!(words.iter().all(|it| gemm.contains(it)), "{gemm}");
    gpu_count(&onednn, ",info,gpu,engine,");
    let gemm = onednn[onednn.len() - 1];
    let words = [",primitive,exec,gpu:", ",matmul,jit:opencl:opencl,", " timing:events,2x3:3x1,"];
    assert!(words.iter().all(|it| gemm.contains(it)) && !gemm.ends_with(",0.000000"), "{gemm}");
}

/// With a flag of 0 it never ends, so a call that returns has not waited for it.
const SPIN: &str = "kernel void spin(volatile global int *flag) { while (!*flag) {} }";

#[test]
fn events_add_no_wait_and_calls_still_running_at_exit_are_logged() {
    let child = on_pocl(&JSON_BY_EVENTS, |queue, _| {
        let (kernel, flag) = (compile(&queue, "spin", SPIN), queue.upload(&[1]).unwrap());
        #[cfg(unix)]
        // SAFETY: this only ends a test that does wait.
        unsafe {
            libc::alarm(100)
        };
        // The first launch leaves PoCL nothing to be compiling when the process ends.
        for value in [1, 0] {
            queue.write(&flag, 0, &[value]).unwrap();
            // SAFETY: it reads one integer.
            unsafe { queue.launch(&kernel, ONE, &[(&flag).into()]) }.unwrap();
        }
        std::mem::forget((queue, kernel, flag));
    });
    let Some(child) = child else { return };
    let spins = records(&child.stdout, "call").into_iter().filter(|it| it["routine"] == "spin");
    assert_eq!(spins.map(|it| it["device_ns"].is_u64()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn by_default_no_call_is_lost_to_an_exit_right_after_it() {
    let child = on_pocl(&JSON, |queue, _| {
        let (kernel, x) =
            (compile(&queue, "fill", FILL), queue.zeros(DataType::I32, 1 << 22).unwrap());
        // The first launch leaves PoCL nothing to be compiling when the process ends.
        for _ in 0..2 {
            queue.finish().unwrap();
            // SAFETY: each thread writes one integer.
            unsafe { queue.launch(&kernel, Grid::linear(1 << 22, 1), &[(&x).into(), 7.into()]) }
                .unwrap();
        }
        std::process::exit(CHILD_IS_DONE);
    });
    child.inspect(|child| assert_eq!(records(&child.stdout, "call").len(), 3));
}

#[test]
fn a_call_is_logged_even_if_logging_is_switched_off_before_its_work_ends() {
    let child = on_pocl(&JSON_BY_EVENTS, |queue, _| {
        let (kernel, x) =
            (compile(&queue, "fill", FILL), queue.zeros(DataType::I32, 1 << 22).unwrap());
        // SAFETY: each thread writes one integer.
        unsafe { queue.launch(&kernel, Grid::linear(1 << 22, 1), &[(&x).into(), 7.into()]) }
            .unwrap();
        vitrum_service::set_verbose(0).unwrap();
    });
    child.inspect(|child| assert_eq!(records(&child.stdout, "call").len(), 2));
}

#[test]
fn a_kernel_is_logged_with_its_own_thread_and_arguments_and_is_jit_dumped() {
    let settings = [("VITRUM_VERBOSE", "2"), JSON[1], ("VITRUM_JIT_DUMP", "1")];
    let child = on_pocl(&settings, |queue, _| {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        let (kernel, x) = (compile(&queue, "fill", FILL), queue.zeros(DataType::I32, 1).unwrap());
        std::thread::scope(|scope| {
            // SAFETY: one thread writes one integer.
            scope
                .spawn(|| unsafe { queue.launch(&kernel, ONE, &[(&x).into(), 7.into()]) }.unwrap());
        });
        queue.finish().unwrap();
        assert!(std::fs::read_to_string("vitrum_dump_opencl_fill.cl").unwrap().contains(FILL));
        assert!(std::fs::metadata("vitrum_dump_opencl_fill.bin").unwrap().len() > 0);
    });
    let Some(child) = child else { return };
    assert_eq!(records(&child.stdout, "create")[0]["kernel"], "opencl_fill");
    let [zeros, fill] = &records(&child.stdout, "call")[..] else { panic!("{}", child.stdout) };
    assert_eq!(
        json!([fill["routine"], fill["args"]["value"], fill["args"]["block_x"]]),
        json!(["fill", 7, 1])
    );
    assert_ne!(zeros["tid"], fill["tid"]);
}
