//! oneDNN's verbose lines, of versions 0 to 3, after their marker.

use vitrum_service::log::{Operation, Value};

use super::onednn_problem::{convolution, matmul, operands, type_bytes};
use super::repeats::Timed;
use super::{NoRecord, Parsed, amount, cut, timestamp};
use crate::record::{Call, Create, Event, Header, Origin, Precision, Text};
use crate::routines::Standard;

/// How a header names the library.
const LIBRARIES: [&str; 5] =
    ["oneDNN v", "DNNL v", "Intel MKL-DNN v", "Intel(R) MKL-DNN v", "vitrum"];

/// `is_early` says that the marker is one from before version 2.6.
pub(super) fn parse(record: &str, is_early: bool) -> Parsed<'_> {
    event(record, is_early).ok_or(NoRecord::Damaged)
}

/// Lends `look` the typed record of a primitive, from the fields of its line between `exec` and the time.
pub fn with_primitive<R>(fields: &str, look: impl FnOnce(&Operation) -> R) -> Option<R> {
    let timed = format!("{fields},0");
    let mut call = call(&timed, Origin::default(), false)?;
    call.complete();
    let implementation = format!("{}:{}", crate::library::ONEDNN, call.implementation);
    let precision = if call.precision == Precision::F32 { "f32" } else { "" };
    let [flops, bytes] =
        [call.flops, call.bytes].map(|count| (count > 0.0).then_some(count as u64));
    let (args, method) =
        (&[("problem", Value::Text(&call.shape))], [&implementation, "unknown", "", precision, ""]);
    Some(look(&Operation { routine: &call.routine, args, method, flops, bytes }))
}

/// What oneDNN's latest line was.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Latest {
    Attention,
    Primitive,
    #[default]
    Other,
}

impl Latest {
    /// Takes the next line in. A partition's comes just after those of its primitives, and counts only
    /// if it had none.
    pub fn follow(&mut self, event: &mut Event) {
        let latest = match event {
            Event::Call(call) if call.routine == "sdpa" => Self::Attention,
            Event::Call(_) | Event::Nested(_) => Self::Primitive,
            _ => Self::Other,
        };
        let before = std::mem::replace(self, latest);
        let Event::Partition(call) = event else { return };
        // This kernel is a single primitive, which only later versions log.
        let had_primitives = match call.implementation.starts_with("sdp_primitive") {
            true => before == Self::Attention,
            false => before != Self::Other,
        };
        *event = match had_primitives {
            true => Event::Remark(
                "oneDNN graph partitions are left out, as the primitives in them are counted"
                    .into(),
            ),
            false => Event::Call(std::mem::take(call)),
        };
    }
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

fn event(record: &str, is_early: bool) -> Option<Event<'_>> {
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
        ("info", _) if LIBRARIES.iter().any(|name| rest.starts_with(name)) => {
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
        ("exec", _) if is_graph => Event::Partition(partition(rest, origin)?),
        _ if is_graph => Event::Ignored,
        ("exec", "") => Event::Call(call(rest, origin, is_early)?),
        ("exec" | "exec_nested", _) => Event::Nested(call(rest, origin, is_early)?),
        // Its time is part of another creation's.
        ("create_nested", _) => Event::Ignored,
        ("create", _) => {
            let (all_but_time, _) = rest.rsplit_once(',')?;
            Event::Create(Create::primitive(
                call(rest, origin, is_early)?,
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
/// Version 0 has no engine. It has no attributes either, and nor have 1.0 and version 2's `gemm_api`.
fn fields(text: &str, is_early: bool) -> Option<[&str; 9]> {
    let has_engine = !is_early || text.starts_with("cpu") || text.starts_with("gpu");
    let (mut fields, mut rest) = (["cpu"; 9], text);
    for field in &mut fields[usize::from(!has_engine)..7] {
        (*field, rest) = cut(rest, b',')?;
    }
    match cut(rest, b',') {
        Some((problem, time)) => (fields[7], fields[8]) = (problem, time),
        None if is_early || fields[1] == "gemm_api" => {
            [fields[6], fields[7], fields[8]] = [fields[5], fields[6], rest];
        }
        None => return None,
    }
    Some(fields)
}

/// The engine, id, kind, operations, formats and tensors, and at the end the time. Its shape is that of
/// its inputs.
fn partition<'a>(text: &'a str, origin: Origin<'a>) -> Option<Call<'a>> {
    let fields: Vec<_> = text.split(',').collect();
    let &[engine, _, kind, _, _, tensors, _, ref rest @ .., _, time] = &fields[..] else {
        return None;
    };
    let inputs = tensors.split(' ').filter(|it| it.starts_with("in"));
    let sizes: Vec<_> = inputs.clone().filter_map(|it| it.split(':').nth(4)).collect();
    let data_type =
        inputs.filter_map(|it| cut(cut(it, b':')?.0, b'_')).next().unwrap_or_default().1;
    Some(Call {
        routine: kind.into(),
        shape: format!("{} {data_type}", sizes.join(":")),
        ns: milliseconds(time)?,
        device: if engine == "cpu" { "" } else { engine }.into(),
        implementation: rest.first().copied().unwrap_or_default().into(),
        origin,
        ..Call::default()
    })
}

fn call<'a>(text: &'a str, origin: Origin<'a>, is_early: bool) -> Option<Call<'a>> {
    let [engine, kind, implementation, prop, descriptors, _, auxiliary, problem, time] =
        fields(text, is_early)?;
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
    // Version 0 names a type only in an implementation that is not for f32.
    let is_narrow = || ["int8", "s8", "s16", "bf16"].iter().any(|it| implementation.contains(it));
    let unnamed = if descriptors.starts_with('f') && !is_narrow() { "f32" } else { "" };
    let (source_type, source_tag) = operands[0].unwrap_or((unnamed, ""));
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
    call.standard = gemm.and_then(Standard::find);
    call.complete();
    if let Some(gemm) = gemm {
        call.shape = format!("{gemm} {}", call.shape);
    }
    true
}
