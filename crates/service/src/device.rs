//! One description for every kind of device. Finding GPUs is the `vitrum-gpu` crate's job.

use std::fmt::{self, Write};

use crate::cpu;
use crate::named::named;

named! {
    /// The interface through which a device is reached.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Platform {
        /// The host's own processor.
        Cpu => "cpu",
        /// NVIDIA's driver.
        Cuda => "cuda",
        /// Any OpenCL implementation.
        OpenCl => "opencl",
    }
}

/// The value of a device's attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute {
    /// A size or a count.
    Int(i64),
    /// A name or a version.
    Text(String),
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// What a device is, and the numbers and names by which it goes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// How it is reached.
    pub platform: Platform,
    /// The driver's number for it: CUDA's ordinal, or its place among all OpenCL devices.
    pub device_id: usize,
    /// Its place in this process's list of devices, where the CPU is 0.
    pub client_id: usize,
    /// The process of a distributed job that owns it: 0, but for [`Self::in_process`].
    pub process_index: usize,
    /// Its name in logs: `cpu`, `cuda:0`, `opencl:1`.
    pub name: String,
    /// The product's name, which devices of one model share.
    pub kind: String,
    /// What its kernels are compiled for, such as `sm_90`.
    pub isa: String,
    /// Further facts, such as `memory_bytes` and `compute_units`.
    pub attributes: Vec<(&'static str, Attribute)>,
}

impl Description {
    /// How many global ids each process has.
    pub const IDS_PER_PROCESS: usize = 2048;

    /// Describes the driver's device `device_id`, with no attributes and 0 for the other ids.
    pub fn new(platform: Platform, device_id: usize, kind: &str, isa: &str) -> Self {
        let name = match platform {
            Platform::Cpu => platform.name().to_owned(),
            _ => format!("{}:{device_id}", platform.name()),
        };
        let (kind, isa, attributes) = (kind.trim().to_owned(), isa.to_owned(), Vec::new());
        Self { platform, device_id, client_id: 0, process_index: 0, name, kind, isa, attributes }
    }

    /// Describes the CPU, with the best ISA that it has. This does not freeze the ISA cap.
    pub fn host() -> Self {
        let cpu = cpu::host();
        let isa = cpu.isas.last().map_or("baseline", |isa| isa.name());
        Self::new(Platform::Cpu, 0, &cpu.name, isa)
            .with_count("memory_bytes", physical_memory())
            .with_count("compute_units", Some(crate::process::available_cpus()))
    }

    /// Adds a numeric attribute, if it is known.
    #[must_use]
    pub fn with_count(mut self, name: &'static str, count: Option<impl TryInto<i64>>) -> Self {
        let count = count.and_then(|count| count.try_into().ok());
        self.attributes.extend(count.map(|count| (name, Attribute::Int(count))));
        self
    }

    /// Adds a textual attribute, if it is known.
    #[must_use]
    pub fn with_text(mut self, name: &'static str, text: Option<String>) -> Self {
        self.attributes.extend(text.map(|text| (name, Attribute::Text(text.trim().to_owned()))));
        self
    }

    /// The same device, as process `process_index` of a distributed job owns it.
    #[must_use]
    pub fn in_process(&self, process_index: usize) -> Self {
        Self { process_index, ..self.clone() }
    }

    /// An id that is unique across a job's processes. In process 0 it is the client id.
    pub fn global_id(&self) -> usize {
        self.process_index.saturating_mul(Self::IDS_PER_PROCESS).saturating_add(self.client_id)
    }

    /// The attribute of this name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// A short string for people: `cuda:0 (NVIDIA H100)`.
    pub fn user_string(&self) -> String {
        format!("{} ({})", self.name, self.kind)
    }

    /// Everything on one line, for a bug report.
    pub fn debug_string(&self) -> String {
        let Self { device_id, client_id, process_index, isa, .. } = self;
        let mut text = format!(
            "{} device_id={device_id} client_id={client_id} process_index={process_index} isa={isa}",
            self.user_string()
        );
        for (name, value) in &self.attributes {
            let _ = match value {
                Attribute::Int(count) => write!(text, " {name}={count}"),
                Attribute::Text(words) => write!(text, " {name}={words:?}"),
            };
        }
        text
    }
}

#[cfg(unix)]
fn physical_memory() -> Option<i64> {
    // SAFETY: sysconf takes no pointer.
    let [pages, bytes] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    (pages > 0).then(|| (pages as u64 * bytes as u64) as i64)
}

#[cfg(windows)]
fn physical_memory() -> Option<i64> {
    crate::process::memory_status().map(|status| status.ullTotalPhys as i64)
}

#[cfg(not(any(unix, windows)))]
fn physical_memory() -> Option<i64> {
    None
}
