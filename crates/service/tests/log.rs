//! The sinks and their formats.

use std::time::Duration;

use serde_json::json;
use vitrum_service::log::{self, Call};
use vitrum_service::{Error, Isa, jit};
use vitrum_testkit::{in_child, records};

const JSON: (&str, &str) = ("VITRUM_VERBOSE_FORMAT", "json");

fn call(n: usize) {
    let args =
        [("n", n.into()), ("x", 0.1f32.into()), ("y", f64::NAN.into()), ("z", "a\"\n".into())];
    if let Some(timer) = log::start() {
        timer.finish(Call::new("demo", &args, "jit", Isa::Avx2).threads(2).flops(64));
    }
}

fn one_of_each() {
    call(4);
    jit::register("tile", &[0; 100], Duration::from_micros(5));
    log::passed_over("demo", "amx", "no tiles");
    log::error("demo", &Error::invalid_arguments("n is -1"));
}

#[test]
fn json_records_have_the_promised_keys() {
    let settings = [("VITRUM_VERBOSE", "all"), JSON, ("VITRUM_VERBOSE_TIMESTAMP", "1")];
    let stdout = in_child(&settings, one_of_each).unwrap().stdout;
    let header = &records(&stdout, "header")[0];
    assert!(stdout.find("header") < stdout.find("demo"));
    assert_eq!(
        (&header["library"], &header["settings"]["verbose"]),
        (&json!("vitrum"), &json!("all"))
    );

    let mut call = records(&stdout, "call").remove(0);
    for varying in ["ns", "pid", "tid", "timestamp_ns"] {
        assert!(call.as_object_mut().unwrap().remove(varying).unwrap().is_u64());
    }
    let expected = json!({
        "v": 1, "event": "call", "routine": "demo",
        "args": {"n": 4, "x": 0.1, "y": "NaN", "z": "a\"\n"},
        "impl": "jit", "isa": "avx2", "device": "cpu", "threads": 2, "flops": 64,
    });
    assert_eq!(call, expected);
    assert_eq!(records(&stdout, "create")[0]["ns"], 5000);
    assert_eq!(records(&stdout, "dispatch")[0]["reason"], "no tiles");
    assert_eq!(records(&stdout, "error")[0]["status"], "invalid_arguments");
}

#[test]
fn text_has_one_line_for_each_event_of_the_level() {
    for (level, lines) in [("0", 0), ("1", 3), ("2", 4), ("all", 5)] {
        let settings = [("VITRUM_VERBOSE", level), ("VITRUM_VERBOSE_OUTPUT", "STDERR")];
        let Some(child) = in_child(&settings, one_of_each) else { continue };
        assert_eq!(child.stderr.lines().count(), lines, "{}", child.stderr);
        assert!(child.stderr.lines().all(|line| line.starts_with("vitrum[")));
        if let Some(line) = child.stderr.lines().nth(1) {
            assert!(line.contains("] demo(n=4 x=0.1 y=NaN z=a\" ) "), "{line}");
            assert!(line.ends_with(" GFLOP/s jit avx2 threads=2"), "{line}");
        }
    }
}

#[test]
fn records_of_many_threads_stay_whole_in_a_file_named_by_pid() {
    let folder = tempfile::tempdir().unwrap();
    let output = format!("{}/log-%p.jsonl", folder.path().display());
    in_child(&[("VITRUM_VERBOSE", "1"), JSON, ("VITRUM_VERBOSE_OUTPUT", &output)], || {
        std::thread::scope(|scope| {
            (0..8).for_each(|_| _ = scope.spawn(|| (0..500).for_each(call)))
        });
        // The child made a folder of its own, and ends without dropping it.
        std::fs::remove_dir(folder.path()).unwrap();
    });
    let file = folder.path().read_dir().unwrap().next().unwrap().unwrap();
    let text = std::fs::read_to_string(file.path()).unwrap();
    let (headers, calls) = (records(&text, "header"), records(&text, "call"));
    assert_eq!((headers.len(), calls.len(), text.lines().count()), (1, 4000, 4001));
    assert_eq!(file.file_name(), *format!("log-{}.jsonl", calls[0]["pid"]));
}

#[test]
fn a_failing_sink_warns_once_and_fails_nothing() {
    for output in ["/no/such/folder/log", "/dev/full"] {
        let settings = [("VITRUM_VERBOSE", "1"), ("VITRUM_VERBOSE_OUTPUT", output)];
        let Some(child) = in_child(&settings, || (0..3).for_each(call)) else { continue };
        assert_eq!(child.stderr.matches("cannot write the log").count(), 1, "{}", child.stderr);
    }
}

#[test]
fn an_error_is_logged_once_by_the_outermost_function() {
    let fail = || {
        let inner = || log::logged("inner", || Err::<(), _>(Error::invalid_arguments("n is -1")));
        assert!(log::logged("outer", inner).is_err() && inner().is_err());
        let end = Error::new(vitrum_service::Status::IteratorEnds, "there are no more");
        assert!(log::logged("next", || Err::<(), _>(end)).is_err());
    };
    let variables = [("VITRUM_VERBOSE", "1"), ("VITRUM_VERBOSE_FORMAT", "json")];
    let Some(child) = vitrum_testkit::in_child(&variables, fail) else { return };
    let errors = vitrum_testkit::records(&child.stdout, "error");
    assert_eq!(errors.iter().map(|it| &it["routine"]).collect::<Vec<_>>(), ["outer", "inner"]);
}

/// A worker logs the kernels that it generates, while its caller may be holding the lock.
#[test]
fn a_record_does_not_wait_for_rusts_lock_on_standard_output() {
    let child = in_child(&[("VITRUM_VERBOSE", "1"), JSON], || {
        let _held = std::io::stdout().lock();
        std::thread::spawn(|| call(1)).join().unwrap();
    });
    assert_eq!(records(&child.unwrap().stdout, "call").len(), 1);
}
