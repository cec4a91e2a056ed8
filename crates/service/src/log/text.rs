//! The text format, for people.
//!
//! Figures are worked out in integers, so that logging raises no floating-point flag.

use std::io::{Result, Write};
use std::time::Duration;

use super::record::{Call, Event, Origin, Value};
use crate::settings::{self, isa_cap};
use crate::{cpu, version};

pub(super) fn write(line: &mut Vec<u8>, event: &Event, origin: &Origin) -> Result<()> {
    write!(line, "vitrum[{}:{}] ", origin.pid, origin.tid)?;
    if let Some(time) = origin.since_epoch {
        write!(line, "{}.{:06} ", time.as_secs(), time.subsec_micros())?;
    }
    match *event {
        Event::Header => header(line)?,
        Event::Call(ref executed, time) => call(line, executed, time)?,
        Event::Create { kernel, bytes, time } => {
            write!(line, "created {kernel} ({bytes} bytes) {time:.2?}")?;
        }
        Event::Dispatch { implementation, reason } => {
            write!(line, "passed over {implementation}: {reason}")?;
        }
        Event::Error { routine, error } => write!(line, "error in {routine}: {error}")?,
    }
    // A record is one line, whatever its strings hold.
    line.iter_mut().filter(|byte| byte.is_ascii_control()).for_each(|byte| *byte = b' ');
    Ok(())
}

fn header(line: &mut Vec<u8>) -> Result<()> {
    let (version, cpu, isa) = (version(), &cpu::host().name, isa_cap::peek_effective());
    write!(line, "version {version} ({}) on {cpu}, isa={isa}", version.hash)?;
    settings::all().iter().try_for_each(|it| write!(line, " {}={}", it.name, it.value))
}

fn call(line: &mut Vec<u8>, call: &Call, time: Duration) -> Result<()> {
    write!(line, "{}{}(", if call.nested { "  within: " } else { "" }, call.routine)?;
    for (index, (name, value)) in call.args.iter().enumerate() {
        write!(line, "{}{name}=", if index == 0 { "" } else { " " })?;
        match value {
            Value::Int(value) => write!(line, "{value}"),
            Value::F32(value) => write!(line, "{value:?}"),
            Value::F64(value) => write!(line, "{value:?}"),
            Value::C32(re, im) => write!(line, "{re:?}{im:+?}i"),
            Value::C64(re, im) => write!(line, "{re:?}{im:+?}i"),
            Value::Text(value) => write!(line, "{value}"),
        }?;
    }
    write!(line, ") {time:.2?}")?;
    if let Some(flops) = call.flops {
        let hundredths = u128::from(flops) * 100 / time.as_nanos().max(1);
        write!(line, " {}.{:02} GFLOP/s", hundredths / 100, hundredths % 100)?;
    }
    write!(line, " {} {} threads={}", call.implementation, call.isa, call.threads)
}
