//! The sums over some calls.

use compact_str::CompactString;

use super::tally::shortened;
use crate::Machine;
use crate::record::{Call, Grid, Precision};

/// A call is tiny up to the work of a 32x32x32 product, where its overhead matters.
pub(crate) const TINY_FLOPS: f64 = 65536.0;

/// A shorter call seldom wakes the threads that its library may use.
const THREADED_NS: f64 = 100_000.0;
/// Smaller operands stay in a core's own caches, so the memory is not their limit.
const CACHED_BYTES: f64 = (1 << 20) as f64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub calls: u64,
    pub ns: f64,
    pub min_ns: f64,
    pub max_ns: f64,
    pub flops: f64,
    /// Those of calls that were not timed, which have no part in a rate.
    pub untimed_flops: f64,
    /// The time and the operands of those calls whose operations are known.
    pub flop_ns: f64,
    pub bytes: f64,
    /// Those from Python are left out, since there a loop and a stack of matrices look alike.
    pub tiny_calls: u64,
    pub tiny_ns: f64,
    /// The time of the longer calls that had several threads, multiplied by those.
    pub threaded_ns: f64,
    /// Since 1970, the start of the first call and the end of the last, or zeros.
    pub span_ns: [u64; 2],
    pub load: Load,
    /// The fewest and most threads, or zero.
    pub threads: [u32; 2],
    pub implementations: Names,
    pub isas: Names,
    pub grid: Option<Grid>,
}

/// What the calls that have a limit, those on the CPU in f32 or f64, asked of the machine.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    f32_flops: f64,
    f64_flops: f64,
    /// Time multiplied by threads.
    thread_ns: f64,
    /// The time of calls that may have had any number of threads.
    unknown_ns: f64,
}

impl Load {
    /// GFLOP/s for each thread. A call that does not tell its threads is held to every core.
    pub fn rate(&self, machine: &Machine) -> Option<f64> {
        let thread_ns = self.thread_ns + self.unknown_ns * f64::from(machine.cores);
        (thread_ns > 0.0).then(|| (self.f32_flops + self.f64_flops) / thread_ns)
    }

    /// The rate over the multiply-add limit.
    pub fn of_limit(&self, machine: &Machine) -> Option<f64> {
        let weight = (self.f32_flops / 2.0 + self.f64_flops) / (self.f32_flops + self.f64_flops);
        Some(self.rate(machine)? * weight / machine.f64_gflops)
    }

    pub fn is_mostly_double(&self) -> bool {
        self.f64_flops > self.f32_flops
    }
}

/// The first few distinct names, separated by commas.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names(pub CompactString);

impl Names {
    #[inline]
    pub fn insert(&mut self, name: &str) {
        const LONGEST: usize = 120;
        if name.is_empty() || self.0 == name || self.0.ends_with('…') || self.contains(name) {
            return;
        }
        if !self.0.is_empty() {
            self.0.push(',');
        }
        self.0.extend(shortened(name, LONGEST.saturating_sub(self.0.len())));
    }

    fn contains(&self, name: &str) -> bool {
        name.split(',').all(|part| self.0.split(',').any(|known| known == part))
    }

    fn merge(&mut self, other: &Self) {
        if self.0 != other.0 {
            other.0.split(',').for_each(|name| self.insert(name));
        }
    }
}

impl Group {
    /// Something that took this long, and of which no more is known.
    pub fn once(ns: f64) -> Self {
        Self { calls: 1, ns, min_ns: ns, max_ns: ns, ..Self::default() }
    }

    /// `count` calls like this one, without their names.
    pub fn of(call: &Call, count: u64) -> Self {
        let (ns, flops) = (call.ns * count as f64, call.flops * count as f64);
        let (threads, grid) = ([call.threads; 2], call.origin.grid);
        let mut group = Self { calls: count, ns, threads, grid, ..Self::once(call.ns) };
        group.span_ns =
            call.origin.start_ns.map_or([0; 2], |it| [it, it.saturating_add(call.ns as u64)]);
        if call.threads > 1 && call.ns >= THREADED_NS && call.device.is_empty() {
            group.threaded_ns = ns * f64::from(call.threads);
        }
        if flops == 0.0 || ns == 0.0 {
            return Self { untimed_flops: flops, ..group };
        }
        (group.flops, group.flop_ns, group.bytes) = (flops, ns, call.bytes * count as f64);
        if call.flops <= TINY_FLOPS && !call.origin.is_python() {
            (group.tiny_calls, group.tiny_ns) = (count, ns);
        }
        let load = &mut group.load;
        match call.precision {
            Precision::F32 if call.device.is_empty() => load.f32_flops = flops,
            Precision::F64 if call.device.is_empty() => load.f64_flops = flops,
            _ => return group,
        }
        match call.threads {
            0 => load.unknown_ns = ns,
            threads => load.thread_ns = ns * f64::from(threads),
        }
        group
    }

    /// Adds all but the names.
    #[inline]
    pub fn merge_figures(&mut self, other: &Self) {
        if other.calls == 0 {
            return;
        }
        self.min_ns = if self.calls == 0 { other.min_ns } else { self.min_ns.min(other.min_ns) };
        self.max_ns = self.max_ns.max(other.max_ns);
        self.calls += other.calls;
        self.ns += other.ns;
        self.flops += other.flops;
        self.untimed_flops += other.untimed_flops;
        self.flop_ns += other.flop_ns;
        self.bytes += other.bytes;
        self.tiny_calls += other.tiny_calls;
        self.tiny_ns += other.tiny_ns;
        self.threaded_ns += other.threaded_ns;
        self.span_ns = match (self.span_ns, other.span_ns) {
            ([0, _], known) | (known, [0, _]) => known,
            (ours, theirs) => [ours[0].min(theirs[0]), ours[1].max(theirs[1])],
        };
        self.load.f32_flops += other.load.f32_flops;
        self.load.f64_flops += other.load.f64_flops;
        self.load.thread_ns += other.load.thread_ns;
        self.load.unknown_ns += other.load.unknown_ns;
        self.threads = match (self.threads, other.threads) {
            ([0, _], known) | (known, [0, _]) => known,
            (ours, theirs) => [ours[0].min(theirs[0]), ours[1].max(theirs[1])],
        };
        self.grid = self.grid.or(other.grid);
    }

    pub fn merge(&mut self, other: &Self) {
        self.merge_figures(other);
        self.implementations.merge(&other.implementations);
        self.isas.merge(&other.isas);
    }

    pub fn mean_ns(&self) -> f64 {
        self.ns / self.calls.max(1) as f64
    }

    pub fn span(&self) -> Option<[u64; 2]> {
        Some(self.span_ns).filter(|&[first, last]| 0 < first && first <= last)
    }

    /// For work whose limit is the memory and not the arithmetic, its rate over that limit.
    pub fn of_bandwidth(&self, machine: &Machine) -> Option<f64> {
        let bytes_per_thread_ns = self.load.rate(machine)? * self.bytes / self.flops;
        let share = bytes_per_thread_ns / machine.memory_gbs?;
        (self.bytes >= CACHED_BYTES * self.calls as f64 && share > self.load.of_limit(machine)?)
            .then_some(share)
    }

    pub fn gflops(&self) -> Option<f64> {
        (self.flop_ns > 0.0).then(|| self.flops / self.flop_ns)
    }
}

impl<'a> std::iter::Sum<&'a Group> for Group {
    fn sum<I: Iterator<Item = &'a Group>>(groups: I) -> Self {
        let mut sum = Self::default();
        groups.for_each(|group| sum.merge(group));
        sum
    }
}
