//! Each event's members in the JSON Lines format.

use std::time::Duration;

use crate::device::{Attribute, Description};
use crate::log::json::Object;
use crate::log::record::{Call, Event, Origin};
use crate::settings::{self, isa_cap};
use crate::{Isa, cpu, version};

fn ns(time: Duration) -> u64 {
    time.as_nanos() as u64
}

fn is_unfinished(call: &Call) -> bool {
    call.stopped.is_some_and(|it| it.is_unfinished)
}

pub(super) fn write(line: &mut Vec<u8>, event: &Event, origin: &Origin) {
    let name = match event {
        Event::Header => "header",
        Event::Device(_) => "device",
        Event::Call(call, _) if is_unfinished(call) => "unfinished",
        Event::Call(..) => "call",
        Event::Kernel { .. } | Event::Created { .. } => "create",
        Event::Dispatch { .. } => "dispatch",
        Event::Error { .. } => "error",
    };
    let record = &mut Object::record(line, name);
    match *event {
        Event::Header => header(record),
        Event::Device(gpu) => device(record, gpu),
        Event::Call(ref executed, time) => call(record, executed, time),
        Event::Kernel { kernel, bytes, time } => {
            record.put("kernel", kernel).put("cache", "miss").put("bytes", bytes);
            record.count("ns", ns(time));
        }
        Event::Created { ref call, cache, time } => {
            let operation = &call.operation();
            record.problem(operation).method(operation);
            record.put("cache", cache.name()).count("ns", ns(time));
        }
        Event::Dispatch { routine, implementation, reason } => {
            record.put("routine", routine).put("impl", implementation).put("reason", reason);
        }
        Event::Error { routine, error } => {
            record.put("routine", routine).put("status", error.status().name());
            record.put("message", error.message());
        }
    }
    if let Some(time) = origin.since_epoch {
        record.count("timestamp_ns", ns(time));
    }
    record.end(origin.pid, origin.tid);
}

fn header(record: &mut Object) {
    record.put("library", "vitrum").put("version", &*version().to_string());
    record.put("hash", version().hash).put("cpu", &*cpu::host().name);
    record.put("isa", isa_cap::peek_effective().name());
    record.put("best_isa", cpu::host().isas.last().unwrap_or(&Isa::Baseline).name());
    record.nest("settings", |object| {
        settings::all().iter().for_each(|setting| _ = object.put(setting.name, &*setting.value));
    });
}

fn device(record: &mut Object, gpu: &Description) {
    record.put("device", &*gpu.name).put("kind", &*gpu.kind).put("isa", &*gpu.isa);
    record.put("device_id", gpu.device_id).put("client_id", gpu.client_id);
    record.put("process_index", gpu.process_index).nest("attributes", |object| {
        for (name, value) in &gpu.attributes {
            match value {
                Attribute::Int(count) => object.put(name, *count),
                Attribute::Text(text) => object.put(name, &**text),
            };
        }
    });
}

fn call(record: &mut Object, call: &Call, time: Duration) {
    let operation = &call.operation();
    record.problem(operation).method(operation);
    record.put("device", call.gpu.map_or("cpu", |gpu| &gpu.device.name));
    record.put("threads", call.threads);
    if !is_unfinished(call) {
        record.count("ns", ns(time));
    }
    if let Some(gpu) = call.gpu {
        record.put("timing", gpu.timing.name());
        gpu.device_time.map(|time| record.count("device_ns", ns(time)));
    }
    record.cost(operation);
    if call.nested {
        record.count("depth", 1);
    }
}
