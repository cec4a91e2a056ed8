//! Libraries that are set up or fed in a way that slows them.

use serde::Serialize;

use super::Finding;
use crate::routines::Standard;
use crate::script::Language;
use crate::summary::{By, Group, Site, TINY_FLOPS};
use crate::view::headline::Whole;
use crate::view::sheet::fields;
use crate::view::spans;
use crate::view::words::{counted, phrase, time};
use crate::{Machine, Summary};

/// A cost below this part of the whole is not worth a finding.
const NOTABLE: f64 = 0.05;

pub(super) fn findings(
    summary: &Summary,
    sites: &[Site],
    machine: Option<&Machine>,
    whole: Whole,
) -> Vec<Finding> {
    let mut all = tiny_calls(summary, sites, whole);
    all.extend(caps(summary, whole));
    let single = [repeated_creation, reorders, reference_code, slow_first_calls, imbalance];
    all.extend(single.into_iter().filter_map(|find| find(summary, whole)));
    all.extend(machine.and_then(|machine| too_many_threads(summary, sites, machine, whole)));
    all
}

/// The line of the site that has most of some amount.
fn line_with_most<'a>(sites: &[Site<'a>], amount: impl Fn(&Site) -> f64) -> &'a str {
    let most =
        sites.iter().filter(|it| amount(it) > 0.0).max_by(|x, y| amount(x).total_cmp(&amount(y)));
    most.map_or("", |site| site.line)
}

fn too_many_threads(
    summary: &Summary,
    sites: &[Site],
    machine: &Machine,
    whole: Whole,
) -> Option<Finding> {
    // Several logs may be from several machines.
    (summary.sources.len() == 1).then_some(())?;
    let callers: Vec<_> =
        summary.by(By::Thread).iter().map(|it| it.1).filter(|it| it.threaded_ns > 0.0).collect();
    let spans: Vec<_> = callers.iter().filter_map(|it| it.span()).collect();
    let (cores, total) = (f64::from(machine.cores), summary.total());
    let side_by_side = total.threaded_ns / spans::covered(&spans);
    let is_crowd = spans::overlap(&spans) && side_by_side >= 1.5 * cores;
    let shapes = summary.by(By::Shape).iter().map(|it| it.1);
    let guilty: Group = shapes
        .filter(|it| it.threaded_ns > if is_crowd { 0.0 } else { cores * it.ns * 1.001 })
        .sum();
    (guilty.calls > 0 && whole.share(guilty.ns) >= NOTABLE).then_some(())?;
    let (cause, limit) = match is_crowd {
        true => {
            let cause = format!(
                "{} callers ran side by side, with up to {} threads each",
                spans.len(),
                guilty.threads[1]
            );
            (cause, (machine.cores as usize / spans.len()).max(1))
        }
        false => {
            (format!("Calls ran with up to {} threads", guilty.threads[1]), machine.cores as usize)
        }
    };
    let in_python = match sites.iter().any(|it| it.language == Language::Python) {
        true => format!(", or use `threadpoolctl.threadpool_limits({limit})`"),
        false => String::new(),
    };
    let message = format!(
        "{cause}, on {}, and took {}. Set OMP_NUM_THREADS={limit}, and the library's own variable if it is set{in_python}.",
        counted(machine.cores.into(), "core"),
        whole.cost(guilty.ns)
    );
    let line = line_with_most(sites, |it| it.group.threaded_ns);
    Some(Finding::new("too_many_threads", guilty.calls, guilty.ns, message).at(line))
}

fn tiny_calls(summary: &Summary, sites: &[Site], whole: Whole) -> Vec<Finding> {
    const MANY: u64 = 100;
    let is_notable = |it: &Group| it.tiny_calls >= MANY && it.tiny_ns >= NOTABLE * whole.ns;
    let routines = summary.by(By::Routine).iter().filter(|(_, group)| is_notable(group));
    let findings = routines.map(|(routine, &Group { tiny_calls, tiny_ns, .. })| {
        let advice = match Standard::find(routine).map_or(routine, |it| it.routine.stem) {
            "gemm" => "Batch them with gemm_batch_strided, or stack them into one larger product",
            "matmul" => "Batch them along a leading dimension",
            "gemv" | "dot" | "axpy" | "ger" => {
                "Batch the vectors into a matrix, and make one call on that"
            }
            "fft" | "FFT" => "Batch them in one plan",
            _ => "Batch them into fewer, larger calls",
        };
        let message = format!(
            "{tiny_calls} tiny {routine} calls, of at most {TINY_FLOPS} operations and {} each on \
             average, took {}. {advice}.",
            time(tiny_ns / tiny_calls as f64),
            whole.cost(tiny_ns)
        );
        let line =
            line_with_most(sites, |it| if it.routine == routine { it.group.tiny_ns } else { 0.0 });
        Finding::new("tiny_calls", tiny_calls, tiny_ns, message).at(line)
    });
    findings.collect()
}

fn repeated_creation(summary: &Summary, whole: Whole) -> Option<Finding> {
    /// Fewer than this are a finding only if their time is notable.
    const OFTEN: u64 = 10;
    // Each process has to create its own. Where lines name none, each header stands for one.
    let processes = summary.libraries.iter().map(|(_, it)| it.calls).max().unwrap_or(1);
    let misses = summary.created.iter().map(|(key, group)| {
        let needed = if key.ends_with('\n') { processes } else { 1 };
        (key, group.calls.saturating_sub(needed), group.mean_ns(), false)
    });
    let hits = summary.reused.iter().map(|(key, group)| (key, group.calls, group.mean_ns(), true));
    let repeats: Vec<_> = misses.chain(hits).filter(|it| it.1 > 0).collect();
    let ns_of = |&(_, count, mean_ns, _): &(&str, u64, f64, bool)| count as f64 * mean_ns;
    let count: u64 = repeats.iter().map(|it| it.1).sum();
    let hits: u64 = repeats.iter().filter(|it| it.3).map(|it| it.1).sum();
    let ns = repeats.iter().map(ns_of).sum();
    let worst = repeats.iter().max_by(|x, y| ns_of(x).total_cmp(&ns_of(y)))?;
    (count >= OFTEN || (ns > 0.0 && ns >= NOTABLE * whole.ns)).then(|| {
        let message = format!(
            "{} repeated an earlier one ({hits} from a cache), and took {} beside {} in calls. Most \
             went to {}, made again {}. Create each primitive or plan once, and keep it.",
            counted(count, "creation"),
            time(ns),
            time(summary.ns()),
            fields(worst.0, 2).next().unwrap_or_default(),
            counted(worst.1, "time"),
        );
        Finding::new("repeated_creation", count, ns, message)
    })
}

/// The sum of the shapes that pass a test, and the costliest of them.
fn shapes_where(summary: &Summary, test: impl Fn(&str, &Group) -> bool) -> Option<(Group, String)> {
    let chosen: Vec<_> = summary.by(By::Shape).iter().filter(|&(key, it)| test(key, it)).collect();
    let (worst, _) = chosen.iter().max_by(|x, y| x.1.ns.total_cmp(&y.1.ns))?;
    Some((chosen.iter().map(|it| it.1).sum(), phrase(worst)))
}

fn caps(summary: &Summary, whole: Whole) -> Vec<Finding> {
    let mut all = Vec::new();
    for (key, _) in summary.caps.iter().take(4) {
        let (isa, best) = key.split_once('\n').unwrap_or((key, ""));
        // A forwarded call has no ISA, and vitrum's cap does not bind it.
        let Some((sum, _)) = shapes_where(summary, |_, it| !it.isas.0.is_empty()) else { continue };
        let machine =
            if best.is_empty() { String::new() } else { format!(" on a CPU with {best}") };
        let message = format!(
            "The ISA was capped at {isa}{machine}, and vitrum's {} took {}. Unless that is meant, \
             unset VITRUM_MAX_CPU_ISA and its ONEDNN_ and DNNL_ forms.",
            counted(sum.calls, "call"),
            whole.cost(sum.ns)
        );
        all.push(Finding::new("capped_isa", sum.calls, sum.ns, message));
    }
    if let Some((sum, _)) = shapes_where(summary, |_, it| it.isas.0.starts_with("CNR:")) {
        let message = format!(
            "oneMKL's ISA was capped for reproducible results ({}) in {}, which took {}. Unless \
             that is meant, unset MKL_CBWR.",
            sum.isas.0,
            counted(sum.calls, "call"),
            whole.cost(sum.ns)
        );
        all.push(Finding::new("capped_isa", sum.calls, sum.ns, message));
    }
    all
}

fn reorders(summary: &Summary, whole: Whole) -> Option<Finding> {
    let is_copy = |name: &str| name == "reorder" || name.to_ascii_lowercase().ends_with("matcopy");
    let routines = summary.by(By::Routine).iter().filter(|(name, _)| is_copy(name));
    let sum: Group = routines.map(|(_, group)| group).sum();
    let (_, worst) = shapes_where(summary, |key, _| fields(key, 2).next().is_some_and(is_copy))?;
    (sum.ns > 0.0 && sum.ns >= NOTABLE * whole.ns).then(|| {
        let message = format!(
            "{} only changed a layout or type, and took {}; most of all {worst}. Keep data in the \
             layout that its next user wants, and convert constant weights once.",
            counted(sum.calls, "reorder"),
            whole.cost(sum.ns)
        );
        Finding::new("reorders", sum.calls, sum.ns, message)
    })
}

fn reference_code(summary: &Summary, whole: Whole) -> Option<Finding> {
    let is_reference =
        |name: &str| name.starts_with("ref:") || name.starts_with("ref_") || name == "plain";
    let (sum, worst) =
        shapes_where(summary, |_, it| it.implementations.0.split(',').all(is_reference))?;
    (sum.ns > 0.0 && sum.ns >= NOTABLE * whole.ns).then(|| {
        let message = format!(
            "{} fell back to unoptimised code ({}), and took {}; most of all {worst}. The verbose \
             word `dispatch` tells why.",
            counted(sum.calls, "call"),
            sum.implementations.0,
            whole.cost(sum.ns)
        );
        Finding::new("fallback", sum.calls, sum.ns, message)
    })
}

fn slow_first_calls(summary: &Summary, whole: Whole) -> Option<Finding> {
    let others_mean = |it: &Group| (it.ns - it.max_ns) / (it.calls - 1) as f64;
    let shapes = summary.by(By::Shape).iter();
    let slow: Vec<_> =
        shapes.filter(|(_, it)| it.calls >= 3 && it.max_ns > 10.0 * others_mean(it)).collect();
    let ns: f64 = slow.iter().map(|(_, group)| group.max_ns).sum();
    let (key, worst) = slow.iter().max_by(|x, y| x.1.max_ns.total_cmp(&y.1.max_ns))?;
    (ns >= 4.0 * NOTABLE * whole.ns).then(|| {
        let message = format!(
            "{} ran over ten times as long as others of the same shape, and took {}. The slowest {} \
             took {}, and the rest {} each. That is usually start-up or a busy machine, and lowers \
             the rates shown.",
            counted(slow.len() as u64, "call"),
            whole.cost(ns),
            phrase(key),
            time(worst.max_ns),
            time(others_mean(worst))
        );
        Finding::new("outliers", slow.len() as u64, ns, message)
    })
}

/// How unevenly the time in calls falls on the ranks.
#[derive(Debug, Serialize)]
pub(crate) struct Imbalance {
    pub ranks: u64,
    pub slowest_rank: String,
    pub slowest_ms: f64,
    pub fastest_rank: String,
    pub fastest_ms: f64,
    pub mean_ms: f64,
    /// The slowest over the mean.
    pub ratio: f64,
}

impl Imbalance {
    pub fn of(summary: &Summary) -> Option<Self> {
        let mut ranks = summary.by(By::Rank).sorted();
        ranks.retain(|(rank, _)| !rank.is_empty());
        let [(slowest_rank, slowest), .., (fastest_rank, fastest)] = ranks[..] else { return None };
        let mean_ns = ranks.iter().map(|(_, group)| group.ns).sum::<f64>() / ranks.len() as f64;
        (mean_ns > 0.0).then(|| Self {
            ranks: ranks.len() as u64,
            slowest_rank: slowest_rank.into(),
            slowest_ms: slowest.ns / 1e6,
            fastest_rank: fastest_rank.into(),
            fastest_ms: fastest.ns / 1e6,
            mean_ms: mean_ns / 1e6,
            ratio: slowest.ns / mean_ns,
        })
    }

    pub fn sentence(&self) -> String {
        let [slowest, fastest, mean] =
            [self.slowest_ms, self.fastest_ms, self.mean_ms].map(|ms| time(ms * 1e6));
        format!(
            "Imbalance over {} ranks: rank {} spent {slowest} in calls, {:.2} times the mean of \
             {mean}, and rank {} spent {fastest}.",
            self.ranks, self.slowest_rank, self.ratio, self.fastest_rank
        )
    }
}

fn imbalance(summary: &Summary, _: Whole) -> Option<Finding> {
    let uneven = Imbalance::of(summary).filter(|it| it.ratio >= 1.1)?;
    let ns = (uneven.slowest_ms - uneven.mean_ms) * 1e6;
    let message = format!(
        "The ranks are uneven: an equal share would take {} off rank {}, which spent {:.2} times \
         the mean. Try another block size or process grid.",
        time(ns),
        uneven.slowest_rank,
        uneven.ratio
    );
    Some(Finding::new("imbalance", uneven.ranks, ns, message))
}
