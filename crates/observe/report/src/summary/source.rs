//! What became of one file's lines.

use crate::record::Event;
use crate::{Machine, Run};

/// How many lines there are of some kind, and the numbers of the first.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    pub count: u64,
    pub first: Vec<u64>,
}

impl Lines {
    const KEPT: usize = 1000;

    pub fn push(&mut self, number: u64) {
        self.count += 1;
        if self.first.len() < Self::KEPT && self.first.last() != Some(&number) {
            self.first.push(number);
        }
    }

    fn append(&mut self, later: Self, offset: u64) {
        self.count += later.count;
        let room = Self::KEPT - self.first.len();
        self.first.extend(later.first.iter().take(room).map(|number| number + offset));
    }
}

#[derive(Debug, Default)]
pub(crate) struct Source {
    pub name: String,
    /// How many line ends it has.
    pub lines: u64,
    pub calls: u64,
    pub records: u64,
    pub damaged: Lines,
    /// Those that hold no record, such as the program's output.
    pub other: Lines,
    /// The distinct machines, as far as the second.
    pub machines: Vec<Machine>,
    /// Likewise the runs.
    pub runs: Vec<Run>,
    pub has_nul: bool,
    pub is_cut_short: bool,
    /// Its last line counted as a call, but may have lost digits.
    pub has_doubtful_end: bool,
}

impl Source {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    #[inline]
    pub fn note(&mut self, event: &Event) {
        self.records += 1;
        match event {
            Event::Call(_) => self.calls += 1,
            Event::Machine(machine) => self.add_machine(machine),
            Event::Run(run) if self.runs.len() < 2 => self.runs.push(*run),
            _ => {}
        }
    }

    /// Two measurements of one machine differ a little, and the higher is nearer the truth.
    pub fn add_machine(&mut self, machine: &Machine) {
        let is_same = |it: &&mut Machine| (&it.cpu, it.cores) == (&machine.cpu, machine.cores);
        if let Some(known) = self.machines.iter_mut().find(is_same) {
            known.f64_gflops = known.f64_gflops.max(machine.f64_gflops);
            known.memory_gbs =
                known.memory_gbs.into_iter().chain(machine.memory_gbs).reduce(f64::max);
        } else if self.machines.len() < 2 {
            self.machines.push(machine.clone());
        }
    }

    /// Adds the lines that follow these.
    pub fn append(&mut self, later: Self) {
        self.damaged.append(later.damaged, self.lines);
        self.other.append(later.other, self.lines);
        self.lines += later.lines;
        self.calls += later.calls;
        self.records += later.records;
        later.machines.iter().for_each(|machine| self.add_machine(machine));
        self.runs.extend(later.runs);
        self.runs.truncate(2);
        self.has_nul |= later.has_nul;
        self.has_doubtful_end |= later.has_doubtful_end;
    }
}
