//! Holds every exported routine to its line and its entry in the table of routines.

use std::collections::BTreeSet;

use libloading::Library;
use object::Object;
use serde_json::{Map, Value, json};
use vitrum_routines::{
    Convention, Interface, MAX_WORDS, Passed, Routine, Sample, Signature, Symbol, Width,
};
use vitrum_testkit::{in_child, library, records};

fn exported_names() -> BTreeSet<String> {
    let bytes = std::fs::read(library()).unwrap();
    let exports = object::File::parse(&*bytes).unwrap().exports().unwrap();
    exports.iter().map(|it| str::from_utf8(it.name()).unwrap().to_owned()).collect()
}

#[test]
fn no_symbol_of_another_library_is_exported() {
    let names = exported_names();
    assert!(names.contains("vitrum_set_verbose"));
    let foreign = ["dnnl_", "mkl_", "MKL_", "__jit_debug", "iJIT", "__itt"];
    assert_eq!(names.iter().find(|name| foreign.iter().any(|it| name.starts_with(it))), None);
}

#[test]
fn every_exported_routine_has_a_line_and_an_entry() {
    let names = exported_names();
    // Each standard routine has SciPy's name among others, and nothing else has such a name.
    let routines = names.iter().filter_map(|it| it.strip_prefix("scipy_")?.strip_suffix("_64_"));
    let mut count = 0;
    for name in routines {
        let routine = Routine::find(name).unwrap_or_else(|| panic!("{name} has no line"));
        let entry = routine.sample_entry().unwrap_or_else(|| panic!("{name} has no entry"));
        assert!(!entry.operands.is_empty(), "{name} has no operands");
        for operand in &entry.operands {
            assert!(routine.has(operand.name), "{name} has no argument {}", operand.name);
        }
        // `vitrum run` reroutes a call to one of these two.
        for symbol in Symbol::of(routine).filter(|it| it.spelling.width != Width::Either) {
            let is_wanted = symbol.name().starts_with("scipy_");
            assert!(!is_wanted || names.contains(&symbol.name()), "{}", symbol.name());
        }
        assert!(routine.interface != Interface::Untraced || name.ends_with("cabs1"), "{name}");
        count += 1;
    }
    assert!(count > 200, "{count}");
}

/// The routine, arguments and counts that the tap would log for a sample that has been called.
fn as_traced(signature: &Signature, sample: &Sample, convention: Convention) -> Value {
    let (registers, floats) = (sample.frame.words(), sample.frame.floats.map(|it| [it, 0]));
    let passed = Passed { registers, floats: &floats, stack: std::ptr::null(), convention };
    let (mut words, mut args) = ([0; MAX_WORDS], Map::new());
    // SAFETY: a sample follows its signature.
    unsafe {
        signature.capture(&passed, &mut words);
        signature.capture_result(&passed, 0, &mut words);
    }
    let captured = signature.args(&words).unwrap();
    captured.for_each(|name, value| {
        use vitrum_service::log::Value::*;
        let value = match value {
            Int(it) => json!(it),
            Text(it) => json!(it),
            F32(it) => json!(it),
            F64(it) => json!(it),
            C32(re, im) => json!([re, im]),
            C64(re, im) => json!([re, im]),
            other => panic!("{other:?}"),
        };
        args.insert(name.into(), value);
    });
    let cost = captured.cost();
    json!([signature.name, args, cost.flops, cost.bytes])
}

/// A kind, a name or a place that differs from the table's shows as another record, or as an error.
#[test]
fn every_exported_name_logs_what_the_tap_would() {
    const PATH: &str = "TABLE_TEST_LIBRARY";
    let path = std::env::var(PATH).unwrap_or_else(|_| library().to_str().unwrap().into());
    let call_all = || {
        // SAFETY: it is this project's library.
        let library = unsafe { Library::new(&path) }.unwrap();
        // vitrum logs the workspace that it gives itself, which the tap cannot see.
        for symbol in
            Symbol::all().filter(|it| !it.spelling.is_lapacke() || it.name().ends_with("_work"))
        {
            // SAFETY: only the address is taken.
            let Ok(function) = (unsafe { library.get::<*const u8>(symbol.name().as_bytes()) })
            else {
                continue;
            };
            let (signature, wide) = (Signature::new(&symbol), symbol.spelling.width == Width::Wide);
            let convention = Convention { wide, result_first: false };
            let sample = Sample::new(&signature, convention).unwrap();
            // SAFETY: a sample is a valid call.
            unsafe { sample.call(*function) };
            let traced = as_traced(&signature, &sample, convention);
            eprintln!("{}", json!({"event": "traced", "symbol": symbol.name(), "record": traced}));
        }
        std::mem::forget(library);
    };
    let variables = [("VITRUM_VERBOSE", "1"), ("VITRUM_VERBOSE_FORMAT", "json"), (PATH, &path)];
    let Some(child) = in_child(&variables, call_all) else { return };
    assert_eq!(records(&child.stdout, "error"), [Value::Null; 0]);
    let traced: Vec<Value> = child.stderr.lines().flat_map(serde_json::from_str).collect();
    let logged = records(&child.stdout, "call");
    assert!(logged.len() == traced.len() && logged.len() > 1500, "{}", child.stderr);
    for (logged, traced) in logged.iter().zip(&traced) {
        let record = ["routine", "args", "flops", "bytes"].map(|key| &logged[key]);
        assert_eq!(json!(record), traced["record"], "{}", traced["symbol"]);
        assert!(logged["bytes"].as_u64() > Some(0), "{logged}");
    }
}
