//! oneDNN's verbose lines, of versions 1 to 3, after their marker.

use super::onednn_problem::{convolution, matmul, operands, type_bytes};
use super::repeats::Timed;
use super::{NoRecord, Parsed, amount, cut, timestamp};
use crate::record::{Call, Create, Event, Header, Origin, Precision, Text};
use crate::routines::Routine;

pub(super) fn parse(record: &str) -> Parsed<'_> {
    event(record).ok_or(NoRecord::Damaged)
}

/// Sets a line's timestamp and its last field apart.
pub(super) fn timed(record: &str) -> Option<Timed<'_>> {
    let mut rest = record.strip_prefix("v1,").unwrap_or(record);
    let mut start_ns = None;
    if rest.starts_with(|it: char| it.is_ascii_digit()) {
        let (since_1970, after) = cut(rest, b',')?;
        (start_ns, rest) = (timestamp(since_1970, 1_000_000), after);
    }
    let (call, time) = rest.rsplit_once([','])?;
    Some(Timed { rest: [call, "", "onednn"], ns: milliseconds(time)?, start_ns })
}

fn event(record: &str) -> Option<Event<'_>> {
    // The version, the timestamp and the component are each optional.
    let mut rest = record.strip_prefix("v1,").unwrap_or(record);
    let mut origin = Origin::default();
    if rest.starts_with(|it: char| it.is_ascii_digit()) {
        let (since_1970, after) = cut(rest, b',')?;
        (origin.start_ns, rest) = (timestamp(since_1970, 1_000_000), after);
    }
    let (mut operation, mut rest) = cut(rest, b',')?;
    let is_graph = operation == "graph";
    if matches!(operation, "primitive" | "graph" | "common" | "ukernel" | "cpu" | "gpu") {
        (operation, rest) = cut(rest, b',')?;
    }
    let (stage, detail) = cut(operation, b':').unwrap_or((operation, ""));
    Some(match (stage, detail) {
        ("info", _) if rest.starts_with("oneDNN v") || rest.starts_with("vitrum") => {
            let library = rest.split(" (").next().unwrap_or(rest).to_owned();
            Event::Header(Header { library, cap: None })
        }
        ("error" | "warn" | "warning", _) | (_, "check") => {
            Event::Remark(format!("{operation}: {rest}"))
        }
        // vitrum's `jit,KERNEL,bytes:N,TIME`.
        ("debuginfo", _) if rest.starts_with("jit,") && rest.contains(",bytes:") => {
            let (kernel, time) = (rest.split(',').nth(1)?, rest.rsplit(',').next()?);
            Event::Create(Create::kernel(kernel.into(), milliseconds(time)?, origin))
        }
        ("info" | "debuginfo", _) | (_, "dispatch" | "debuginfo") => Event::Ignored,
        ("exec", _) if is_graph => Event::Remark(
            "oneDNN graph partitions are left out, as the primitives in them are counted".into(),
        ),
        _ if is_graph => Event::Ignored,
        ("exec", "") => Event::Call(call(rest, origin)?),
        ("exec" | "exec_nested", _) => Event::Nested(call(rest, origin)?),
        // Its time is part of another creation's.
        ("create_nested", _) => Event::Ignored,
        ("create", _) => {
            let (all_but_time, _) = rest.rsplit_once(',')?;
            Event::Create(Create::primitive(
                call(rest, origin)?,
                all_but_time,
                detail.ends_with("hit"),
            ))
        }
        _ => None?,
    })
}

fn milliseconds(text: &str) -> Option<f64> {
    amount(text.parse::<f64>().ok()? * 1e6)
}

/// The engine, kind, implementation, propagation, descriptors, attributes, auxiliary, problem and time.
fn fields(text: &str) -> Option<[&str; 9]> {
    let (mut fields, mut rest) = ([""; 9], text);
    for field in &mut fields[..8] {
        (*field, rest) = cut(rest, b',')?;
    }
    fields[8] = rest;
    Some(fields)
}

fn call<'a>(text: &'a str, origin: Origin<'a>) -> Option<Call<'a>> {
    let [engine, kind, implementation, prop, descriptors, _, auxiliary, problem, time] =
        fields(text)?;
    if kind.is_empty() {
        return None;
    }
    let mut call = Call {
        routine: kind.into(),
        ns: milliseconds(time)?,
        device: if engine == "cpu" { "" } else { engine }.into(),
        implementation: implementation.into(),
        origin,
        ..Call::default()
    };
    if read_vitrums_words(&mut call, auxiliary, problem) {
        return Some(call);
    }
    let operands = operands(descriptors);
    let (source_type, source_tag) = operands[0].unwrap_or_default();
    call.precision = Precision::named(source_type);
    if matches!(kind, "matmul" | "gemm_api") && matmul(&mut call, operands, problem).is_some() {
        return Some(call);
    }
    call.shape = String::with_capacity(problem.len() + 48) + problem;
    let mut word = |separator, word: &str| {
        if !word.is_empty() {
            call.shape.extend([separator, word]);
        }
    };
    word(" ", source_type);
    if kind == "reorder" {
        let (target_type, target_tag) = operands[2].unwrap_or_default();
        word(":", source_tag);
        word(" to ", target_type);
        word(":", target_tag);
    }
    if kind == "eltwise" {
        word(" ", auxiliary.split(' ').next().unwrap_or("").trim_start_matches("alg:eltwise_"));
    }
    word(" ", if prop.starts_with("backward") { prop } else { "" });
    if matches!(kind, "convolution" | "deconvolution" | "inner_product") {
        let (flops, elements) = convolution(kind, problem).unwrap_or_default();
        (call.flops, call.bytes) = (flops, elements * type_bytes(source_type));
    }
    Some(call)
}

/// vitrum ends the auxiliary field with `threads:N` or a GPU's `timing:`, and gives a BLAS call's
/// arguments there. Returns whether those describe the call.
fn read_vitrums_words<'a>(call: &mut Call<'a>, auxiliary: &'a str, problem: &str) -> bool {
    match auxiliary.rsplit([' ']).next().and_then(|word| cut(word, b':')) {
        Some(("threads", count)) => call.threads = count.parse().unwrap_or(0),
        Some(("timing", _)) => {}
        _ => return false,
    }
    if let Text::Borrowed(both) = call.implementation
        && let Some((implementation, isa)) = both.rsplit_once(':')
    {
        (call.implementation, call.isa) = (implementation.into(), isa.into());
    }
    let gemm = auxiliary.strip_prefix("routine:").and_then(|rest| cut(rest, b' ')).map(|it| it.0);
    if gemm.is_none() && !problem.is_empty() {
        return false;
    }
    call.args.read_words(auxiliary, b':');
    call.standard = gemm.and_then(Routine::find);
    call.complete();
    if let Some(gemm) = gemm {
        call.shape = format!("{gemm} {}", call.shape);
    }
    true
}
