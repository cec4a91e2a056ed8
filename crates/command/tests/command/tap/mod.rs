//! `trace`, and what `run` shares with it, on a small BLAS of the tests' own.

mod binding;
mod counting;
mod records;
mod rerouting;
mod survival;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use vitrum_testkit::{Finished, compile_c, run};

/// A folder for one test's programs and log.
struct Bench(TempDir);

struct Traced {
    finished: Finished,
    log: String,
}

impl Bench {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn build(&self, source: &str, output: &str, flags: &[&str]) -> String {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/tap").join(source);
        compile_c(&source, &self.0.path().join(output), flags);
        self.path(output)
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn library(&self, source: &str, output: &str, flags: &[&str]) -> String {
        self.build(
            source,
            output,
            &[&["-O2", "-shared", "-fPIC", "-Wl,--no-as-needed"], flags].concat(),
        )
    }

    /// calls.c, on a BLAS that is built with the same flags.
    fn calls(&self, flags: &[&str]) -> String {
        let blas = self.library("blas.c", "libown.so", flags);
        self.build("calls.c", "calls", &[flags, &[&blas]].concat())
    }

    fn command(&self, options: &str, program: &[&str]) -> Command {
        let options: Vec<_> = options.split(' ').collect();
        let mut command = crate::vitrum(&[&options[..], &["--log", "log", "--"], program].concat());
        command.current_dir(&self.0);
        command
    }

    fn finish(&self, command: &mut Command) -> Traced {
        let finished = run(command);
        Traced { finished, log: std::fs::read_to_string(self.0.path().join("log")).unwrap() }
    }

    /// Runs a program with no log. Gives its output, and the report.
    #[track_caller]
    fn count(&self, options: &str, program: &[&str]) -> (String, Value) {
        let (options, report): (Vec<_>, _) =
            (options.split(' ').collect(), self.path("report.json"));
        let finished =
            run(&mut crate::vitrum(&[&options[..], &["-o", &report, "--"], program].concat()));
        assert!(!finished.stderr.contains("lost"), "{}", finished.stderr);
        (finished.ok().stdout, serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap())
    }

    /// Runs a program that has to succeed.
    #[track_caller]
    fn vitrum(&self, options: &str, program: &[&str]) -> Traced {
        let Traced { finished, log } = self.finish(&mut self.command(options, program));
        Traced { finished: finished.ok(), log }
    }
}

impl Traced {
    fn records(&self, event: &str) -> Vec<Value> {
        vitrum_testkit::records(&self.log, event)
    }

    /// For each such record, the values at these places, without quotes and with - for none.
    fn outline(&self, event: &str, places: &str) -> Vec<String> {
        let show = |record: &Value, place: &str| match record.pointer(&format!("/{place}")) {
            Some(value) => value.to_string().replace('"', ""),
            None => "-".to_owned(),
        };
        let line = |record| {
            places.split(' ').map(|place| show(record, place)).collect::<Vec<_>>().join(" ")
        };
        self.records(event).iter().map(line).collect()
    }
}
