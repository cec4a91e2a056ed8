//! The text format, for people.

use std::io::{Result, Write};
use std::time::Duration;

use super::joined;
use crate::log::record::{Call, Event, Origin};
use crate::settings::{self, Source, isa_cap};
use crate::{GpuTiming, cpu, version};

pub(super) fn write(line: &mut Vec<u8>, event: &Event, origin: &Origin) -> Result<()> {
    write!(line, "vitrum[{}:{}] ", origin.pid, origin.tid)?;
    if let Some(time) = origin.since_epoch {
        write!(line, "{}.{:06} ", time.as_secs(), time.subsec_micros())?;
    }
    describe(line, event)
}

/// The event, without its origin.
pub(super) fn describe(line: &mut Vec<u8>, event: &Event) -> Result<()> {
    match *event {
        Event::Header => header(line),
        Event::Device(gpu) => write!(line, "device {}", gpu.debug_string()),
        Event::Call(ref executed, time) => call(line, executed, time),
        Event::Kernel { kernel, bytes, time } => {
            write!(line, "created {kernel} ({bytes} bytes) {time:.2?}")
        }
        Event::Created { ref call, cache, time } => {
            write!(line, "created {} (", call.routine)?;
            args(line, call)?;
            write!(line, ") {time:.2?} cache={} ", cache.name())?;
            method(line, call)
        }
        Event::Dispatch { routine, implementation, reason } => {
            write!(line, "passed over {implementation} for {routine}: {reason}")
        }
        Event::Error { routine, error } => write!(line, "error in {routine}: {error}"),
    }
}

fn header(line: &mut Vec<u8>) -> Result<()> {
    let (version, cpu, isa) = (version(), &cpu::host().name, isa_cap::peek_effective());
    write!(line, "version {version} ({}) on {cpu}, isa={isa}", version.hash)?;
    let telling = |it: &settings::Setting| match it.name {
        "num_threads" => true,
        "jitdumpdir" => it.value != "~" && it.source != Source::Default,
        _ => it.source != Source::Default,
    };
    let mut settings = settings::all().into_iter().filter(telling);
    settings.try_for_each(|it| write!(line, " {}={}", it.name, it.value))
}

fn args(line: &mut Vec<u8>, call: &Call) -> Result<()> {
    joined(line, " ", call.scalars(), |line, (name, value)| write!(line, "{name}={value}"))
}

fn call(line: &mut Vec<u8>, call: &Call, time: Duration) -> Result<()> {
    write!(line, "{}{}(", if call.nested { "  within: " } else { "" }, call.routine)?;
    args(line, call)?;
    write!(line, ") ")?;
    if call.gpu.is_none() {
        write!(line, "{time:.2?} ")?;
    } else if call.gpu.is_some_and(|gpu| gpu.timing == GpuTiming::Sync) {
        write!(line, "overall={time:.2?} ")?;
    }
    if let Some(time) = call.gpu.and_then(|gpu| gpu.device_time) {
        write!(line, "device={time:.2?} ")?;
    }
    if let Some((flops, time)) = call.flops.zip(call.work_time(time)) {
        let hundredths = u128::from(flops) * 100 / time.as_nanos().max(1);
        write!(line, "{}.{:02} GFLOP/s ", hundredths / 100, hundredths % 100)?;
    }
    method(line, call)?;
    match call.gpu {
        Some(gpu) => write!(line, " on {} timing={}", gpu.device.name, gpu.timing.name()),
        None => write!(line, " threads={}", call.threads),
    }
}

fn method(line: &mut Vec<u8>, call: &Call) -> Result<()> {
    write!(line, "{} {}", call.implementation, call.isa_name())?;
    if let Some((mode, precision)) = call.math {
        write!(line, " fpmath={} precision={precision}", mode.name())?;
    }
    call.kernel.map_or(Ok(()), |kernel| write!(line, " kernel={kernel}"))
}
