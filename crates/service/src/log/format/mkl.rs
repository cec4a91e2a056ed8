//! oneMKL's verbose format, for the tools that read it.

use std::io::{Result, Write};
use std::time::Duration;

use super::{joined, text};
use crate::device::Description;
use crate::log::gpu::{self, OnGpu};
use crate::log::record::{Call, Event, Origin, Value};
use crate::settings::isa_cap;
use crate::{GpuTiming, cpu, version};

pub(super) fn write(line: &mut Vec<u8>, event: &Event, origin: &Origin) -> Result<()> {
    write!(line, "MKL_VERBOSE ")?;
    match *event {
        Event::Header => header(line),
        Event::Device(gpu) => device(line, gpu),
        Event::Call(ref executed, time) if !executed.nested => call(line, executed, time, origin),
        // oneMKL has no line for the rest, and they must not be taken for calls.
        _ => {
            write!(line, "NOTE: ")?;
            let start = line.len();
            text::describe(line, event)?;
            line[start..].iter_mut().for_each(|byte| match byte {
                b'(' => *byte = b'[',
                b')' => *byte = b']',
                _ => {}
            });
            Ok(())
        }
    }
}

fn header(line: &mut Vec<u8>) -> Result<()> {
    use std::env::consts::{ARCH, OS};
    let (version, cpu, isa) = (version(), &cpu::host().name, isa_cap::peek_effective());
    let os = [("linux", "Lnx"), ("windows", "Win"), ("macos", "OSX")].into_iter();
    let os = os.filter(|(name, _)| *name == OS).map(|(_, short)| short).next().unwrap_or(OS);
    write!(line, "vitrum {version} build {} for {ARCH} architecture ", version.hash)?;
    write!(line, "{cpu} with {isa}, {os} vitrum_thread")
}

fn device(line: &mut Vec<u8>, gpu: &Description) -> Result<()> {
    let name = gpu.kind.replace(' ', "_");
    write!(line, "Detected GPU{} {name} Backend:{}", gpu::number(gpu), gpu.platform.name())?;
    for (key, name) in [("VE", "compute_units"), ("maxWGsize", "max_block_threads")] {
        gpu.attribute(name).map_or(Ok(()), |value| write!(line, " {key}:{value}"))?;
    }
    Ok(())
}

/// Without timing oneMKL prints a time of zero.
fn gpu_tail(line: &mut Vec<u8>, gpu: OnGpu, host_time: Duration) -> Result<()> {
    if gpu.timing == GpuTiming::None {
        write!(line, "0.00s")?;
    } else {
        write!(line, "host:")?;
        duration(line, host_time)?;
        write!(line, " device:")?;
        match gpu.device_time {
            Some(time) => duration(line, time)?,
            None => write!(line, "N/A")?,
        }
    }
    write!(line, " GPU{}", gpu::number(gpu.device))
}

fn call(line: &mut Vec<u8>, call: &Call, time: Duration, origin: &Origin) -> Result<()> {
    if let (Some(direction), Some(placement)) = (call.text("direction"), call.text("placement")) {
        transform(line, call, direction, placement)?;
    } else {
        line.extend(call.routine.bytes().map(|byte| byte.to_ascii_uppercase()));
        line.push(b'(');
        let by_rows = call.text("layout") == Some("row") && call.arg("order").is_none();
        let is_block = |name: &str| {
            call.grid.is_some() && (name.starts_with("mb_") || name.starts_with("nb_"))
        };
        let names = call.args.iter().filter(|(name, _)| *name != "layout" && !is_block(name));
        joined(line, ",", names, |line, &(name, value)| {
            write!(line, "{}", if by_rows { by_columns(call, name, value) } else { value })
        })?;
        if let Some([rows, cols, row, col]) = call.grid {
            if let [(_, mb), (_, nb), ..] =
                call.args.iter().filter(|it| is_block(it.0)).collect::<Vec<_>>()[..]
            {
                write!(line, ",nb={{{mb},{nb}}}")?;
            }
            write!(line, ",myid={{{row},{col}}},process_grid={{{rows},{cols}}}")?;
        }
    }
    write!(line, ") ")?;
    if let Some(gpu) = call.gpu {
        return gpu_tail(line, gpu, time);
    }
    duration(line, time)?;
    write!(line, " CNR:OFF Dyn:1 FastMM:1 TID:{}  NThr:{}", origin.tid, call.threads)
}

/// What an argument of a row-major call is in the column-major call that does the same.
fn by_columns<'a>(call: &Call<'a>, name: &str, value: Value<'a>) -> Value<'a> {
    let has = |name| call.arg(name).is_some();
    let operands = [["transa", "transb"], ["a", "b"], ["lda", "ldb"], ["stridea", "strideb"]];
    let pairs = ([["m", "n"], ["kl", "ku"]].into_iter())
        .chain(operands.into_iter().filter(|_| has("transb")))
        .chain([["x", "y"], ["incx", "incy"]].into_iter().filter(|_| has("m") && !has("trans")));
    let mut partners = pairs.flat_map(|[one, other]| [(one, other), (other, one)]);
    if let Some(partner) = partners.find(|it| it.0 == name).and_then(|it| call.arg(it.1)) {
        return partner;
    }
    let Value::Text(letter) = value else { return value };
    Value::Text(match (name, letter) {
        ("side", "L") => "R",
        ("side", "R") | ("uplo", "U") => "L",
        ("uplo", "L") => "U",
        ("trans", "N") if call.routine.contains("her") => "C",
        ("trans", "N") => "T",
        ("trans", _) => "N",
        _ => letter,
    })
}

fn transform(line: &mut Vec<u8>, call: &Call, direction: &str, placement: &str) -> Result<()> {
    let types = match call.routine.as_bytes().first() {
        Some(b's') => "sr",
        Some(b'd') => "dr",
        Some(b'c') => "sc",
        _ => "dc",
    };
    let direction = if direction == "forward" { 'f' } else { 'b' };
    write!(line, "FFT({types}{direction}{}", if placement == "in" { 'i' } else { 'o' })?;
    let lengths = ["k", "m", "n"].into_iter().filter_map(|name| call.arg(name));
    joined(line, "x", lengths, |line, length| write!(line, "{length}"))?;
    if let Some(Value::Int(batch @ 2..)) = call.arg("batch") {
        write!(line, "*{batch}")?;
    }
    write!(line, ",tLim:{}", call.threads)
}

fn duration(line: &mut Vec<u8>, time: Duration) -> Result<()> {
    let (unit, hundredth) = match time.as_nanos() {
        ..1_000_000 => ("us", 10),
        1_000_000..1_000_000_000 => ("ms", 10_000),
        _ => ("s", 10_000_000),
    };
    let hundredths = (time.as_nanos() + hundredth / 2) / hundredth;
    write!(line, "{}.{:02}{unit}", hundredths / 100, hundredths % 100)
}
