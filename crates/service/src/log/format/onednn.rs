//! oneDNN's verbose format, for the tools that read it.
//!
//! Products are written as its matmul. Whatever it has no field for goes into `auxiliary`.

use std::io::{Result, Write};
use std::time::Duration;

use super::joined;
use crate::device::Description;
use crate::log::gpu;
use crate::log::record::{Call, Event, Origin, Value};
use crate::settings::{isa_cap, output};
use crate::{FpmathMode, cpu, get_num_threads, version};

const MARKER: &str = "onednn_verbose,v1";

pub(super) fn write(line: &mut Vec<u8>, event: &Event, origin: &Origin) -> Result<()> {
    match event {
        Event::Header => return header(line),
        Event::Device(gpu) => return device(line, gpu),
        _ => {}
    }
    write!(line, "{MARKER},")?;
    if let Some(time) = origin.since_epoch {
        milliseconds(line, time)?;
        line.push(b',');
    }
    match *event {
        Event::Header | Event::Device(_) => Ok(()),
        Event::Call(ref call, time) => {
            operation(line, if call.nested { "exec_nested" } else { "exec" }, call, time)
        }
        Event::Created { ref call, cache, time } => {
            operation(line, format_args!("create:cache_{}", cache.name()), call, time)
        }
        Event::Kernel { kernel, bytes, time } => {
            write!(line, "cpu,debuginfo,jit,{kernel},bytes:{bytes},")?;
            milliseconds(line, time)
        }
        Event::Dispatch { routine, implementation, reason } => {
            write!(line, "primitive,create:dispatch,{routine},{implementation},{reason}")
        }
        Event::Error { routine, error } => write!(line, "primitive,error,{routine},{error}"),
    }
}

fn header(line: &mut Vec<u8>) -> Result<()> {
    let (version, isa) = (version(), isa_cap::peek_effective());
    let timestamp = if output::TIMESTAMP.value { "timestamp," } else { "" };
    writeln!(line, "{MARKER},info,vitrum v{version} (commit {})", version.hash)?;
    writeln!(line, "{MARKER},info,cpu,runtime:vitrum,nthr:{}", get_num_threads())?;
    writeln!(line, "{MARKER},info,cpu,isa:{isa} on {}", cpu::host().name.replace(',', ""))?;
    write!(
        line,
        "{MARKER},primitive,info,template:{timestamp}operation,engine,primitive,implementation,\
         prop_kind,memory_descriptors,attributes,auxiliary,problem_desc,exec_time"
    )
}

fn device(line: &mut Vec<u8>, gpu: &Description) -> Result<()> {
    write!(line, "{MARKER},info,gpu,engine,{},backend:{},", gpu::number(gpu), gpu.platform.name())?;
    field(line, |line| write!(line, "name:{}", gpu.kind))?;
    let version = gpu.attribute("driver_version").map(ToString::to_string).unwrap_or_default();
    write!(line, "driver_version:{}", version.replace(',', ";"))
}

fn milliseconds(line: &mut Vec<u8>, time: Duration) -> Result<()> {
    write!(line, "{}.{:06}", time.as_millis(), time.subsec_nanos() % 1_000_000)
}

/// Writes a field, which cannot hold a comma.
fn field(line: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
    let start = line.len();
    write(line)?;
    line[start..].iter_mut().filter(|byte| **byte == b',').for_each(|byte| *byte = b';');
    line.write_all(b",")
}

fn operation(
    line: &mut Vec<u8>,
    operation: impl std::fmt::Display,
    call: &Call,
    time: Duration,
) -> Result<()> {
    let product = Product::of(call);
    match call.gpu {
        Some(gpu) => write!(line, "primitive,{operation},gpu:{},", gpu::number(gpu.device))?,
        None => write!(line, "primitive,{operation},cpu,")?,
    }
    field(line, |line| write!(line, "{}", product.map_or(call.routine, |_| "matmul")))?;
    field(line, |line| write!(line, "{}:{}", call.implementation, call.isa_name()))?;
    write!(line, "undef,")?;
    field(line, |line| product.map_or(Ok(()), |it| it.descriptors(line, call)))?;
    field(line, |line| attributes(line, call))?;
    field(line, |line| auxiliary(line, call, product))?;
    field(line, |line| product.map_or(Ok(()), |it| it.problem(line, call)))?;
    milliseconds(line, call.work_time(time).unwrap_or_default())
}

fn attributes(line: &mut Vec<u8>, call: &Call) -> Result<()> {
    let mode = call.math.map(|(mode, _)| mode).filter(|&mode| mode != FpmathMode::Strict);
    let all = [
        ("fpmath", mode.map(FpmathMode::name)),
        ("scales", call.text("scales")),
        ("zero-points", call.text("zero_points")),
        ("post-ops", call.text("post_ops")),
    ];
    let present = all.into_iter().filter_map(|(name, value)| Some((name, value?)));
    joined(line, " ", present, |line, (name, value)| write!(line, "attr-{name}:{value}"))
}

fn auxiliary(line: &mut Vec<u8>, call: &Call, product: Option<Product>) -> Result<()> {
    if let Some(Product::Blas(_)) = product {
        write!(line, "routine:{} ", call.routine)?;
    }
    if product != Some(Product::Primitive) {
        call.scalars().try_for_each(|(name, value)| write!(line, "{name}:{value} "))?;
    }
    if let Some((_, precision)) = call.math {
        write!(line, "precision:{precision} ")?;
    }
    if let Some(kernel) = call.kernel {
        write!(line, "kernel:{kernel} ")?;
    }
    match call.gpu {
        Some(gpu) => write!(line, "timing:{}", gpu.timing.name()),
        None => write!(line, "threads:{}", call.threads),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    /// Its arguments spell out each operand's type, tag and sizes.
    Primitive,
    /// A GEMM of this type. A complex type is named for the size of its parts, as on a GPU.
    Blas(&'static str),
}

impl Product {
    fn of(call: &Call) -> Option<Self> {
        call.arg("m").and(call.arg("n")).and(call.arg("k"))?;
        Some(match call.routine {
            "matmul" => call.arg("src_dims").map(|_| Self::Primitive)?,
            "sgemm" => Self::Blas("f32"),
            "dgemm" => Self::Blas("f64"),
            "cgemm" => Self::Blas("c32"),
            "zgemm" => Self::Blas("c64"),
            _ => return None,
        })
    }

    fn descriptors(self, line: &mut Vec<u8>, call: &Call) -> Result<()> {
        let text = |name| call.text(name).unwrap_or_default();
        let by_rows = |trans, col_stride| match text("layout") {
            "strided" => call.arg(col_stride) == Some(Value::Int(1)),
            layout => (layout == "row") != matches!(text(trans), "T" | "C"),
        };
        let operands = [
            ("src", "src", "src_tag", by_rows("transa", "csa")),
            ("wei", "weights", "weights_tag", by_rows("transb", "csb")),
            ("bia", "bias", "bias_tag", true),
            ("dst", "dst", "dst_tag", by_rows("", "csc")),
        ];
        let present = operands.into_iter().filter(|it| it.0 != "bia" || call.arg("bias").is_some());
        joined(line, " ", present, |line, (role, name, tag, by_rows)| {
            let (kind, tag) = match self {
                Self::Primitive => (text(name), text(tag)),
                Self::Blas(kind) => (kind, if by_rows { "ab" } else { "ba" }),
            };
            // An operand that the library packed has a capital in its tag.
            let chosen = if tag.contains(char::is_uppercase) { "a" } else { "" };
            write!(line, "{role}:{kind}:{chosen}:blocked:{tag}::f0")?;
            match role {
                "bia" => write!(line, "_mask{}", 1 << tag.len().saturating_sub(1).min(16)),
                _ => Ok(()),
            }
        })
    }

    fn problem(self, line: &mut Vec<u8>, call: &Call) -> Result<()> {
        let arg = |name| call.arg(name).unwrap_or(Value::Int(0));
        match self {
            Self::Primitive => write!(line, "{}:{}", arg("src_dims"), arg("weights_dims")),
            Self::Blas(_) => write!(line, "{}x{k}:{k}x{}", arg("m"), arg("n"), k = arg("k")),
        }
    }
}
