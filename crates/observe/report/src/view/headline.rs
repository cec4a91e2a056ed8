//! Where a run's time went, in a few sentences.

use serde::{Serialize, Serializer};

use super::words::{listed, time};
use crate::script::Language;
use crate::summary::{By, ON_GPU, ON_VITRUM};
use crate::{Run, Summary};

/// With less than this part of the run in math, no kernel can make the program much faster.
pub(super) const SMALL_PART: f64 = 0.1;
/// Other programs count as a disturbance from this part of the cores' time.
const BUSY: f64 = 0.35;

/// What shares are parts of: the run, if that is known and the calls fit in it, or else the calls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whole {
    pub ns: f64,
    pub is_run: bool,
}

impl Whole {
    pub fn of(summary: &Summary) -> Self {
        let run = summary.known_run().map(|run| run.ns as f64).filter(|&ns| ns >= summary.ns());
        Self { ns: run.unwrap_or_else(|| summary.ns()), is_run: run.is_some() }
    }

    pub fn share(self, ns: f64) -> f64 {
        if self.ns > 0.0 { ns / self.ns } else { 0.0 }
    }

    /// The title of a column of shares.
    pub fn title(self) -> &'static str {
        if self.is_run { "of run" } else { "share" }
    }

    /// `1.2ms (40% of the run)`.
    pub fn cost(self, ns: f64) -> String {
        let whole = if self.is_run { "run" } else { "time" };
        format!("{} ({} of the {whole})", time(ns), percent(self.share(ns)))
    }
}

fn percent(share: f64) -> String {
    match 100.0 * share {
        ..0.05 => "<0.1%".into(),
        percent => format!("{percent:.*}%", usize::from(percent < 9.95)),
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Headline {
    pub vitrum_ms: f64,
    /// By name, longest time first.
    #[serde(serialize_with = "as_object")]
    pub libraries_ms: Vec<(String, f64)>,
    /// There is none if the threads' calls add up to more than the run.
    pub elsewhere_ms: Option<f64>,
    pub watching_ms: f64,
    pub others_share: Option<f64>,
    pub was_busy: bool,
    pub sentences: Vec<String>,
}

fn as_object<S: Serializer>(pairs: &[(String, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, ms)| (name, ms)))
}

impl Headline {
    pub fn of(summary: &Summary) -> Option<Self> {
        let run = summary.known_run()?;
        let (mut vitrum_ns, mut libraries) = (0.0, Vec::<(String, f64)>::new());
        for (file, group) in summary.ran_on.iter().filter(|&(file, _)| file != ON_GPU) {
            let name = summary.library_name(file);
            match libraries.iter_mut().find(|(known, _)| known == name) {
                _ if name == ON_VITRUM => vitrum_ns += group.ns,
                Some((_, ns)) => *ns += group.ns,
                None => libraries.push((name.to_owned(), group.ns)),
            }
        }
        libraries.sort_by(|x, y| y.1.total_cmp(&x.1));
        let math_ns = vitrum_ns + libraries.iter().map(|it| it.1).sum::<f64>();
        let mut headline = Self {
            vitrum_ms: vitrum_ns / 1e6,
            libraries_ms: libraries.into_iter().map(|(name, ns)| (name, ns / 1e6)).collect(),
            elsewhere_ms: Some((run.ns as f64 - math_ns) / 1e6).filter(|&ms| ms >= 0.0),
            watching_ms: run.watching_ns as f64 / 1e6,
            others_share: run.others_share,
            was_busy: busy_share(&run).is_some(),
            sentences: Vec::new(),
        };
        headline.sentences =
            [headline.split(&run)].into_iter().chain(caveats(summary, &run, math_ns)).collect();
        Some(headline)
    }

    /// Each part's words and milliseconds.
    pub fn parts(&self) -> Vec<(String, f64)> {
        let vitrum = (self.vitrum_ms > 0.0).then(|| ("in vitrum".to_owned(), self.vitrum_ms));
        let others = self.libraries_ms.iter().map(|(name, ms)| (format!("in {name}"), *ms));
        let elsewhere = self.elsewhere_ms.map(|ms| ("elsewhere".to_owned(), ms));
        vitrum.into_iter().chain(others).chain(elsewhere).collect()
    }

    fn split(&self, run: &Run) -> String {
        let parts = self.parts().into_iter().map(|(words, ms)| match self.elsewhere_ms {
            Some(_) => {
                format!("{} ({}) {words}", time(ms * 1e6), percent(ms * 1e6 / run.ns.max(1) as f64))
            }
            None => format!("{} {words}", time(ms * 1e6)),
        });
        let link = if self.elsewhere_ms.is_some() { ":" } else { ", and its threads spent" };
        let (what, whole) = (if run.cell { "cell" } else { "program" }, time(run.ns as f64));
        let watching = match run.watching_ns {
            0 => String::new(),
            ns => format!(" Watching it cost about {}.", time(ns as f64)),
        };
        format!("The {what} ran for {whole}{link} {}.{watching}", listed(parts))
    }
}

fn busy_share(run: &Run) -> Option<f64> {
    run.others_share.filter(|&share| share >= BUSY)
}

fn caveats(summary: &Summary, run: &Run, math_ns: f64) -> Vec<String> {
    let mut all = Vec::new();
    let has_gpu = summary.ran_on.iter().any(|(file, _)| file == ON_GPU);
    if math_ns < SMALL_PART * run.ns as f64 && !has_gpu {
        let is_python = summary.sites().iter().any(|it| it.language == Language::Python);
        let unseen = match is_python {
            true => {
                " Imports, Python's own work, and NumPy's and SciPy's elementwise and sparse code all count as elsewhere."
            }
            false => "",
        };
        all.push(format!("The math that vitrum sees is a small part of this run, so faster kernels would change little.{unseen}"));
    }
    let threads = summary.by(By::Thread).iter().filter(|(_, it)| it.ns >= 0.02 * math_ns);
    let spans: Vec<_> = threads.filter_map(|(_, group)| group.span()).collect();
    if super::spans::overlap(&spans) {
        all.push(format!(
            "{} threads made calls side by side, and their times are added up.",
            spans.len()
        ));
    }
    if let Some(share) = busy_share(run) {
        all.push(format!(
            "The machine was busy: other programs took {} of these cores' time, so the times here may be too long.",
            percent(share)
        ));
    }
    all
}
