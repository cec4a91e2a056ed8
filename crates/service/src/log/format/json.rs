//! The JSON Lines format. Keys are only ever added: stored logs must stay readable.

use std::io::{Result, Write};

use crate::device::{Attribute, Description};
use crate::log::record::{Call, Event, Origin, Value};
use crate::settings::{self, isa_cap};
use crate::{Isa, cpu, version};

const FORMAT_VERSION: i64 = 1;

/// Writes one object's members straight into the line.
struct Object<'a> {
    line: &'a mut Vec<u8>,
    empty: bool,
}

impl Object<'_> {
    fn write(line: &mut Vec<u8>, members: impl FnOnce(&mut Object) -> Result<()>) -> Result<()> {
        line.push(b'{');
        members(&mut Object { line, empty: true })?;
        line.write_all(b"}")
    }

    fn key(&mut self, key: &str) -> Result<&mut Vec<u8>> {
        if !std::mem::take(&mut self.empty) {
            self.line.push(b',');
        }
        serde_json::to_writer(&mut *self.line, key)?;
        self.line.push(b':');
        Ok(self.line)
    }

    fn put<'v>(&mut self, key: &str, value: impl Into<Value<'v>>) -> Result<()> {
        write_value(self.key(key)?, value.into())
    }

    fn count(&mut self, key: &str, count: impl Into<u128>) -> Result<()> {
        Ok(serde_json::to_writer(self.key(key)?, &count.into())?)
    }

    fn nest(&mut self, key: &str, members: impl FnOnce(&mut Object) -> Result<()>) -> Result<()> {
        Object::write(self.key(key)?, members)
    }
}

fn write_value(line: &mut Vec<u8>, value: Value) -> Result<()> {
    match value {
        Value::Int(value) => serde_json::to_writer(line, &value)?,
        Value::Address(value) => serde_json::to_writer(line, &value)?,
        Value::Text(value) => serde_json::to_writer(line, value)?,
        Value::F32(value) if value.is_finite() => serde_json::to_writer(line, &value)?,
        Value::F64(value) if value.is_finite() => serde_json::to_writer(line, &value)?,
        // JSON has no number for these, and null would hide which one it was.
        Value::F32(value) => write!(line, "\"{value}\"")?,
        Value::F64(value) => write!(line, "\"{value}\"")?,
        Value::C32(re, im) => write_pair(line, re.into(), im.into())?,
        Value::C64(re, im) => write_pair(line, re.into(), im.into())?,
    }
    Ok(())
}

fn write_pair(line: &mut Vec<u8>, first: Value, second: Value) -> Result<()> {
    line.push(b'[');
    write_value(line, first)?;
    line.push(b',');
    write_value(line, second)?;
    line.write_all(b"]")
}

pub(super) fn write(line: &mut Vec<u8>, event: &Event, origin: &Origin) -> Result<()> {
    Object::write(line, |record| {
        record.put("v", FORMAT_VERSION)?;
        match *event {
            Event::Header => header(record)?,
            Event::Device(gpu) => device(record, gpu)?,
            Event::Call(ref executed, time) => call(record, executed, time.as_nanos())?,
            Event::Kernel { kernel, bytes, time } => {
                record.put("event", "create")?;
                record.put("kernel", kernel)?;
                record.put("cache", "miss")?;
                record.put("bytes", bytes)?;
                record.count("ns", time.as_nanos())?;
            }
            Event::Created { ref call, cache, time } => {
                record.put("event", "create")?;
                method(record, call)?;
                record.put("cache", cache.name())?;
                record.count("ns", time.as_nanos())?;
            }
            Event::Dispatch { routine, implementation, reason } => {
                record.put("event", "dispatch")?;
                record.put("routine", routine)?;
                record.put("impl", implementation)?;
                record.put("reason", reason)?;
            }
            Event::Error { routine, error } => {
                record.put("event", "error")?;
                record.put("routine", routine)?;
                record.put("status", error.status().name())?;
                record.put("message", error.message())?;
            }
        }
        if let Some(time) = origin.since_epoch {
            record.count("timestamp_ns", time.as_nanos())?;
        }
        record.count("pid", origin.pid)?;
        record.count("tid", origin.tid)
    })
}

fn header(record: &mut Object) -> Result<()> {
    record.put("event", "header")?;
    record.put("library", "vitrum")?;
    record.put("version", &*version().to_string())?;
    record.put("hash", version().hash)?;
    record.put("cpu", &*cpu::host().name)?;
    record.put("isa", isa_cap::peek_effective().name())?;
    record.put("best_isa", cpu::host().isas.last().unwrap_or(&Isa::Baseline).name())?;
    record.nest("settings", |object| {
        settings::all().iter().try_for_each(|setting| object.put(setting.name, &*setting.value))
    })
}

fn device(record: &mut Object, gpu: &Description) -> Result<()> {
    record.put("event", "device")?;
    record.put("device", &*gpu.name)?;
    record.put("kind", &*gpu.kind)?;
    record.put("isa", &*gpu.isa)?;
    record.put("device_id", gpu.device_id)?;
    record.put("client_id", gpu.client_id)?;
    record.put("process_index", gpu.process_index)?;
    record.nest("attributes", |object| {
        gpu.attributes.iter().try_for_each(|(name, value)| match value {
            Attribute::Int(count) => object.put(name, *count),
            Attribute::Text(text) => object.put(name, &**text),
        })
    })
}

/// What was asked for, and how it is done.
fn method(record: &mut Object, call: &Call) -> Result<()> {
    record.put("routine", call.routine)?;
    record.nest("args", |args| call.scalars().try_for_each(|(key, arg)| args.put(key, arg)))?;
    record.put("impl", call.implementation)?;
    record.put("isa", call.isa_name())?;
    if let Some((mode, precision)) = call.math {
        record.put("fpmath", mode.name())?;
        record.put("precision", precision)?;
    }
    call.kernel.map_or(Ok(()), |kernel| record.put("kernel", kernel))
}

fn call(record: &mut Object, call: &Call, ns: u128) -> Result<()> {
    record.put("event", "call")?;
    method(record, call)?;
    record.put("device", call.gpu.map_or("cpu", |gpu| &gpu.device.name))?;
    record.put("threads", call.threads)?;
    record.count("ns", ns)?;
    if let Some(gpu) = call.gpu {
        record.put("timing", gpu.timing.name())?;
        gpu.device_time.map_or(Ok(()), |time| record.count("device_ns", time.as_nanos()))?;
    }
    call.flops.map_or(Ok(()), |flops| record.count("flops", flops))?;
    call.bytes.map_or(Ok(()), |bytes| record.count("bytes", bytes))?;
    if call.nested { record.count("depth", 1u8) } else { Ok(()) }
}
