//! Adds events up, in memory that does not grow with the log.

mod activity;
mod block;
mod group;
mod incident;
mod key;
mod site;
mod source;
mod tally;

use std::collections::BTreeMap;

use activity::Activity;
pub(crate) use activity::Bar;
pub(crate) use block::Block;
pub(crate) use group::{Group, TINY_FLOPS};
pub(crate) use incident::{Incident, Incidents};
pub use key::By;
use key::{push, push_number};
pub(crate) use site::Site;
pub(crate) use source::{Lines, Source};
pub(crate) use tally::{MOST_GROUPS, Tally};

use crate::record::{Call, Create, Event, Origin, Precision};
use crate::routines::{Arg, Standard};
use crate::{Library, Machine, Run, Script, library, script};

/// The groupings that every summary has.
const STANDARD: [&[By]; 7] = [
    &[By::Routine],
    &[By::Routine, By::Shape],
    &[By::Caller],
    &[By::Thread],
    &[By::Rank],
    &[By::Device],
    &[By::Line],
];
const REPLAY: &[By] = &[By::Routine, By::Shape, By::Replay];

/// The keys of `ran_on` that are no library's file.
pub(crate) const ON_VITRUM: &str = "vitrum";
pub(crate) const ON_GPU: &str = "a GPU";
const MAX_QUOTES: usize = 20_000;
const MAX_SCRIPTS: usize = 200;
const MAX_LIBRARIES: usize = 64;

/// All that a report shows.
#[derive(Debug)]
pub struct Summary {
    /// Where the calls ran, whatever the logs say.
    pub machine: Option<Machine>,
    /// The run as a whole, if the command has made it.
    pub run: Option<Run>,
    pub(crate) groupings: Vec<(Vec<By>, Tally)>,
    /// The one that was asked for.
    pub(crate) chosen: Option<usize>,
    pub(crate) sites: Tally,
    pub(crate) activity: Activity,
    /// Workspace queries, which are in no routine's row.
    pub(crate) queries: Group,
    /// By the file of the library that did the work.
    pub(crate) ran_on: Tally,
    /// The libraries that the program's calls were bound to.
    pub own_libraries: Vec<Library>,
    /// By the names that lines have.
    pub(crate) scripts: BTreeMap<String, Script>,
    /// The quotes that are not in `scripts` yet, by file and line, with the file's identity.
    quotes: BTreeMap<(String, u32), [String; 2]>,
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
            run: None,
            sites: Tally::default(),
            activity: Activity::default(),
            queries: Group::default(),
            ran_on: Tally::default(),
            own_libraries: Vec::new(),
            scripts: BTreeMap::new(),
            quotes: BTreeMap::new(),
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
            Event::Library(library) => self.add_library(library),
            Event::Source(quote) => {
                let text = [&quote.text, &quote.identity]
                    .map(|it| tally::shortened(it, 400)[0].to_owned());
                self.quotes.insert((script::name(&quote.file).into(), quote.line), text);
            }
            Event::Machine(_) | Event::Run(_) | Event::Ignored => {}
        }
    }

    /// Adds calls that are like `call`, and whose sums are `these`.
    fn add_calls(&mut self, call: &Call, these: &Group) {
        let ran_on = match (&*call.device, &*call.isa) {
            ("", "") if call.implementation.starts_with(library::ONEDNN) => library::ONEDNN,
            ("", isa) if isa.is_empty() || isa.starts_with("CNR:") => &call.implementation,
            ("", _) => ON_VITRUM,
            _ => ON_GPU,
        };
        self.ran_on.group(tally::shortened(ran_on, 240)[0]).merge_figures(these);
        if call.is_query {
            self.queries.merge_figures(these);
        } else if Site::write_key(&mut self.key, call) {
            self.sites.group(&self.key).merge_figures(these);
        }
        if let Some(span_ns) = these.span().filter(|_| !call.is_query) {
            self.key.clear();
            let by = if call.origin.line == 0 { By::Routine } else { By::Line };
            by.write(&mut self.key, call);
            self.activity.add(&self.key, Bar { span_ns, ns: these.ns });
        }
        for (by, tally) in &mut self.groupings {
            if call.is_query && by.contains(&By::Routine) && by != REPLAY {
                continue;
            }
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

    fn add_library(&mut self, library: &Library) {
        if self.own_libraries.len() < MAX_LIBRARIES && !self.own_libraries.contains(library) {
            self.own_libraries.push(library.clone());
        }
    }

    /// Turns the quotes so far into scripts, with the rest of their files where those can be had.
    pub(crate) fn complete_scripts(&mut self) {
        let mut identities = BTreeMap::new();
        for ((file, line), [text, identity]) in std::mem::take(&mut self.quotes) {
            self.scripts.entry(file.clone()).or_default().insert(line, &text);
            identities.insert(file, identity);
        }
        for (file, identity) in identities.into_iter().take(MAX_SCRIPTS) {
            self.scripts.get_mut(&file).into_iter().for_each(|it| it.complete(&file, &identity));
        }
    }

    /// The text of `FILE:LINE`.
    pub(crate) fn source_text(&self, place: &str) -> Option<&str> {
        let (file, line) = script::split(place)?;
        self.scripts.get(file)?.line(line)
    }

    /// What people call the library with this file. Any other implementation keeps its name.
    pub(crate) fn library_name<'a>(&'a self, file: &'a str) -> &'a str {
        let logged = self.own_libraries.iter().find(|it| it.file == file).map(|it| &*it.name);
        logged
            .or_else(|| library::known_name(file).filter(|_| file.contains(".so")))
            .unwrap_or(file)
    }

    /// The time of the calls that vitrum itself has computed.
    pub fn vitrum_ns(&self) -> f64 {
        // In other libraries' formats, only the header tells.
        let mut headers =
            self.libraries.iter().map(|(name, _)| name.starts_with("vitrum ")).peekable();
        let is_all_ours = headers.peek().is_some() && headers.all(|it| it);
        let is_ours = |file: &str| file == ON_VITRUM || is_all_ours && !library::is_another(file);
        self.ran_on.iter().filter(|(file, _)| is_ours(file)).map(|(_, group)| group.ns).sum()
    }

    /// The run, if the calls are those of just one.
    pub(crate) fn known_run(&self) -> Option<Run> {
        self.run.or(match &self.sources[..] {
            [only] if only.runs.len() == 1 => Some(only.runs[0]),
            _ => None,
        })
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
        self.sites.merge(later.sites);
        self.activity.merge(later.activity);
        self.queries.merge_figures(&later.queries);
        self.ran_on.merge(later.ran_on);
        later.own_libraries.iter().for_each(|library| self.add_library(library));
        let room = MAX_QUOTES.saturating_sub(self.quotes.len());
        self.quotes.extend(later.quotes.into_iter().take(room));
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
