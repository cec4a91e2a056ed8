//! Calls, added up by routine and shape.

use std::collections::{BTreeMap, BTreeSet};

/// What makes calls one group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The standard name, such as `dgemm`.
    pub routine: String,
    /// The sizes and options, such as `64x32x16 NT row`.
    pub shape: String,
}

/// Some calls that ran alike.
#[derive(Clone, Debug)]
pub struct Calls {
    /// How many.
    pub count: u64,
    /// Their total time.
    pub ns: f64,
    /// Their total floating-point operations.
    pub flops: f64,
    /// The threads that each ran on.
    pub threads: u32,
    /// The implementation's name.
    pub implementation: String,
    /// The ISA's name.
    pub isa: String,
}

#[derive(Debug, Default)]
pub(crate) struct Group {
    pub count: u64,
    pub ns: f64,
    /// Time multiplied by threads: how much of the machine the calls had.
    pub thread_ns: f64,
    pub flops: f64,
    pub threads: BTreeSet<u32>,
    pub implementations: BTreeSet<String>,
    pub isas: BTreeSet<String>,
}

/// All that a report shows.
#[derive(Debug, Default)]
pub struct Summary {
    /// Where the calls ran, if the log says.
    pub machine: Option<crate::Machine>,
    pub(crate) groups: BTreeMap<Key, Group>,
    pub(crate) kernels: u64,
    pub(crate) kernel_ns: f64,
    /// Errors and refusals, each with how often it came.
    pub(crate) remarks: BTreeMap<String, u64>,
    pub(crate) damaged_lines: u64,
    pub(crate) first_damaged_line: Option<u64>,
}

impl Summary {
    /// Counts some calls in.
    pub fn add(&mut self, key: Key, calls: Calls) {
        let group = self.groups.entry(key).or_default();
        group.count += calls.count;
        group.ns += calls.ns;
        group.thread_ns += calls.ns * f64::from(calls.threads);
        group.flops += calls.flops;
        group.threads.insert(calls.threads);
        group.implementations.insert(calls.implementation);
        group.isas.insert(calls.isa);
    }

    /// How many calls there are.
    pub fn calls(&self) -> u64 {
        self.groups.values().map(|group| group.count).sum()
    }
}
