//! Adds events up, in memory that does not grow with the log.

mod block;
mod group;
mod incident;
mod key;
mod source;
mod tally;

pub(crate) use block::Block;
pub(crate) use group::{Group, TINY_FLOPS};
pub(crate) use incident::{Incident, Incidents};
pub use key::By;
use key::{push, push_number};
pub(crate) use source::{Lines, Source};
pub(crate) use tally::{MOST_GROUPS, Tally};

use crate::Machine;
use crate::record::{Call, Create, Event, Origin, Precision};
use crate::routines::{Arg, Standard};

/// The groupings that every summary has.
const STANDARD: [&[By]; 6] = [
    &[By::Routine],
    &[By::Routine, By::Shape],
    &[By::Caller],
    &[By::Thread],
    &[By::Rank],
    &[By::Device],
];
const REPLAY: &[By] = &[By::Routine, By::Shape, By::Replay];

/// All that a report shows.
#[derive(Debug)]
pub struct Summary {
    /// Where the calls ran, whatever the logs say.
    pub machine: Option<Machine>,
    /// How long the program ran, if the command has run it.
    pub program_ns: Option<f64>,
    pub(crate) groupings: Vec<(Vec<By>, Tally)>,
    /// The one that was asked for.
    pub(crate) chosen: Option<usize>,
    /// By name, identity and process.
    pub(crate) created: Tally,
    /// The same, of those that came from a cache.
    pub(crate) reused: Tally,
    /// Header lines, by library.
    pub(crate) libraries: Tally,
    /// Header lines, by the ISA in effect and the best one.
    pub(crate) caps: Tally,
    pub(crate) remarks: Tally,
    pub(crate) unfinished: Incidents,
    pub(crate) nonfinite: Incidents,
    pub(crate) sources: Vec<Source>,
    key: String,
}

/// Calls that were timed, and not read from a log.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Measured<'a> {
    pub routine: &'a str,
    pub shape: &'a str,
    pub count: u64,
    /// Of each call, as is `flops`.
    pub ns: f64,
    pub flops: f64,
    pub threads: u32,
    pub implementation: &'a str,
    pub isa: &'a str,
}

/// Calls that are alike in all that replay depends on.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    /// As the log spells it.
    pub routine: &'a str,
    /// As a report shows it.
    pub shape: &'a str,
    /// The standard routine and its `name=value` words, or the reason that there is none, if any.
    pub call: Result<(&'static Standard, &'a str), Option<&'a str>>,
    /// How many there were.
    pub calls: u64,
    /// Their total time in the log.
    pub ns: f64,
}

impl Default for Summary {
    fn default() -> Self {
        Self::with_groupings(STANDARD.map(Vec::from))
    }
}

impl Summary {
    /// A summary whose report is grouped by these. Shapes are told apart by routine as well.
    pub fn grouped_by(by: &[By]) -> Self {
        let mut wanted = Vec::new();
        for &field in by {
            let needed = if field == By::Shape { &[By::Routine, field][..] } else { &[field] };
            needed.iter().for_each(|it| wanted.extend((!wanted.contains(it)).then_some(*it)));
        }
        let mut summary = Self::default();
        if !wanted.is_empty() {
            if !STANDARD.contains(&&wanted[..]) {
                summary.groupings.push((wanted.clone(), Tally::default()));
            }
            summary.chosen = summary.groupings.iter().position(|(by, _)| *by == wanted);
        }
        summary
    }

    /// A summary that has [`Self::problems`].
    pub fn for_replay() -> Self {
        Self::grouped_by(REPLAY)
    }

    fn with_groupings(groupings: impl IntoIterator<Item = Vec<By>>) -> Self {
        Self {
            machine: None,
            program_ns: None,
            groupings: groupings.into_iter().map(|by| (by, Tally::default())).collect(),
            chosen: None,
            created: Tally::default(),
            reused: Tally::default(),
            libraries: Tally::default(),
            caps: Tally::default(),
            remarks: Tally::default(),
            unfinished: Incidents::default(),
            nonfinite: Incidents::default(),
            sources: Vec::new(),
            key: String::new(),
        }
    }

    pub(crate) fn add(&mut self, event: &Event) {
        if let Event::Call(call) = event {
            return self.add_calls(call, &Group::of(call, 1));
        }
        let once = &Group::once(0.0);
        let short = |text: &str| tally::shortened(text, 300).concat();
        match event {
            Event::Unfinished(call) => self.unfinished.add(call, None),
            Event::Nonfinite(call, found) => self.nonfinite.add(call, Some(found)),
            Event::Create(create) => self.add_creations(create, &Group::once(create.ns)),
            Event::Header(header) => {
                self.libraries.group(&short(&header.library)).merge(once);
                if let Some((isa, best)) = &header.cap {
                    self.caps.group(&short(&format!("{isa}\n{best}"))).merge(once);
                }
            }
            Event::Remark(text) => self.remarks.group(&short(text)).merge(once),
            Event::Call(_) | Event::Nested(_) | Event::Partition(_) => {}
            Event::Machine(_) | Event::Ignored => {}
        }
    }

    /// Adds calls that are like `call`, and whose sums are `these`.
    fn add_calls(&mut self, call: &Call, these: &Group) {
        for (by, tally) in &mut self.groupings {
            self.key.clear();
            for (index, field) in by.iter().enumerate() {
                if index > 0 {
                    self.key.push('\n');
                }
                field.write(&mut self.key, call);
            }
            let group = tally.group(&self.key);
            group.merge_figures(these);
            if by.contains(&By::Shape) {
                group.implementations.insert(&call.implementation);
                group.isas.insert(&call.isa);
            }
        }
        // FFTW's plans are calls, which may be repeated as needlessly as any creation.
        if call.args.get(Arg::Kind).is_some() && call.routine.contains("_plan_") {
            let what = format!("{} {}", call.routine, call.shape);
            let origin = Origin { pid: call.origin.pid, ..Origin::default() };
            self.add_creations(&Create::kernel(what, call.ns, origin), these);
        }
        if let Some(info) = call.args.integer(Arg::Info).filter(|&info| info != 0) {
            let remark = format!("{} returned info={info}", call.routine);
            let times = Group { calls: these.calls, ..Group::default() };
            self.remarks.group(&tally::shortened(&remark, 300).concat()).merge(&times);
        }
    }

    fn add_creations(&mut self, create: &Create, these: &Group) {
        self.key.clear();
        push(&mut self.key, &create.what);
        for number in [Some(create.identity), create.origin.pid.or(create.origin.rank)] {
            self.key.push('\n');
            push_number(&mut self.key, number);
        }
        let tally = if create.cache_hit { &mut self.reused } else { &mut self.created };
        tally.group(&self.key).merge(these);
    }

    /// Counts in calls that were timed here.
    pub fn add_measured(&mut self, measured: &Measured) {
        let &Measured { routine, shape, count, ns, flops, threads, implementation, isa } = measured;
        let is_double = Standard::find(routine).is_some_and(|it| it.precision == Precision::F64);
        let call = Call {
            routine: routine.into(),
            shape: shape.into(),
            ns,
            flops,
            threads,
            precision: if is_double { Precision::F64 } else { Precision::F32 },
            implementation: implementation.into(),
            isa: isa.into(),
            ..Call::default()
        };
        self.add_calls(&call, &Group::of(&call, count));
    }

    pub(crate) fn merge(&mut self, later: Self) {
        for ((_, ours), (_, theirs)) in self.groupings.iter_mut().zip(later.groupings) {
            ours.merge(theirs);
        }
        self.created.merge(later.created);
        self.reused.merge(later.reused);
        self.libraries.merge(later.libraries);
        self.caps.merge(later.caps);
        self.remarks.merge(later.remarks);
        self.unfinished.merge(later.unfinished);
        self.nonfinite.merge(later.nonfinite);
    }

    /// One of the standard groupings. `By::Shape` is by routine and shape.
    pub(crate) fn by(&self, by: By) -> &Tally {
        &self.groupings[by as usize].1
    }

    pub(crate) fn total(&self) -> Group {
        self.by(By::Device).total()
    }

    /// How many calls there are.
    pub fn calls(&self) -> u64 {
        self.total().calls
    }

    /// Their total time.
    pub fn ns(&self) -> f64 {
        self.total().ns
    }

    /// The machine, if every log with a call names the same one.
    pub(crate) fn known_machine(&self) -> Option<Machine> {
        let mut all = Source::default();
        for source in &self.sources {
            if source.machines.is_empty() && source.calls > 0 {
                return self.machine.clone();
            }
            source.machines.iter().for_each(|machine| all.add_machine(machine));
        }
        self.machine.clone().or_else(|| all.machines.pop().filter(|_| all.machines.is_empty()))
    }

    /// The calls to replay, longest time first. Those folded to save memory are left out.
    pub fn problems(&self) -> Vec<Problem<'_>> {
        let tally = self.groupings.iter().find(|(by, _)| by == REPLAY).map(|(_, tally)| tally);
        let groups = tally.map(Tally::sorted).unwrap_or_default();
        let problems = groups.into_iter().filter_map(|(key, group)| {
            let ((routine, rest), (_, replay)) = (key.split_once('\n')?, key.rsplit_once('\n')?);
            let call = match replay.strip_prefix('!') {
                Some(reason) => Err(Some(reason).filter(|it| !it.is_empty())),
                None => {
                    let (name, words) = replay.split_once(' ').unwrap_or((replay, ""));
                    Standard::find(name).map(|routine| (routine, words)).ok_or(None)
                }
            };
            let shape = rest.split('\n').next()?;
            Some(Problem { routine, shape, call, calls: group.calls, ns: group.ns })
        });
        problems.collect()
    }
}
