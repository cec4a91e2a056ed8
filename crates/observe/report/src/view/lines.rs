//! The user's lines, with what each has called.

use foldhash::HashMap;

use crate::Summary;
use crate::routines::plain;
use crate::script;
use crate::summary::{By, Group, Site};

/// One line of the user's, or all the calls that have none.
#[derive(Debug)]
pub(crate) struct Line<'a> {
    /// `FILE:LINE`, or empty.
    pub place: &'a str,
    /// The same, with no more of the path than tells the files apart.
    pub label: String,
    pub source: &'a str,
    pub function: &'a str,
    /// The packages' functions that it has called, longest time first.
    pub library_functions: Vec<&'a str>,
    /// All its calls, with workspace queries and helpers' copies.
    pub group: &'a Group,
    /// The calls other than those.
    pub calls: u64,
    /// Each kind of work in plain words and its time, longest first.
    pub work: Vec<(String, f64)>,
}

/// Gives each `FILE:LINE` of a summary its label.
pub(super) struct Labels<'a>(HashMap<&'a str, Vec<&'a str>>);

fn ending(file: &str, parts: usize) -> &str {
    file.rmatch_indices('/').nth(parts - 1).map_or(file, |(at, _)| &file[at + 1..])
}

impl<'a> Labels<'a> {
    pub fn of(summary: &'a Summary) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (file, _) in summary.by(By::Line).iter().filter_map(|(place, _)| script::split(place)) {
            let namesakes = by_name.entry(ending(file, 1)).or_default();
            if namesakes.len() < 100 && !namesakes.contains(&file) {
                namesakes.push(file);
            }
        }
        Self(by_name)
    }

    pub fn label(&self, place: &str) -> String {
        let Some((file, line)) = script::split(place) else { return place.to_owned() };
        let namesakes = self.0.get(ending(file, 1)).map_or(&[][..], Vec::as_slice);
        let is_enough = |&parts: &usize| {
            namesakes
                .iter()
                .all(|&other| other == file || ending(other, parts) != ending(file, parts))
        };
        format!("{}:{line}", (1..8).find(is_enough).map_or(file, |parts| ending(file, parts)))
    }
}

/// Longest time first. There are none unless some call has a line.
pub(super) fn lines(summary: &Summary) -> Vec<Line<'_>> {
    if summary.by(By::Line).iter().all(|(place, _)| place.is_empty()) {
        return Vec::new();
    }
    let (labels, mut sites) = (Labels::of(summary), HashMap::<_, Vec<Site>>::default());
    summary.sites().into_iter().for_each(|site| sites.entry(site.line).or_default().push(site));
    let lines = summary.by(By::Line).sorted().into_iter().map(|(place, group)| {
        let sites = sites.remove(place).unwrap_or_default();
        let asked_for = || sites.iter().filter(|site| !site.is_helper());
        let mut library_functions = Vec::new();
        for name in sites.iter().map(|site| site.library_function).filter(|name| !name.is_empty()) {
            library_functions.extend((!library_functions.contains(&name)).then_some(name));
        }
        let is_whole = !place.is_empty() && !sites.is_empty();
        Line {
            place,
            label: if place.is_empty() { "(no line)".into() } else { labels.label(place) },
            source: summary.source_text(place).unwrap_or_default().trim_start(),
            function: sites.first().filter(|_| is_whole).map_or("", |site| site.function),
            library_functions,
            group,
            calls: if is_whole {
                asked_for().map(|site| site.group.calls).sum()
            } else {
                group.calls
            },
            work: work(asked_for()),
        }
    });
    lines.collect()
}

/// Shapes of one kind of work count as one, under the sizes of the longest if that has most of the time.
fn work<'a>(sites: impl Iterator<Item = &'a Site<'a>>) -> Vec<(String, f64)> {
    let mut kinds = Vec::<(&str, &Site, f64, f64)>::new();
    for site in sites {
        let kind = plain::phrase(site.routine).unwrap_or(site.routine);
        match kinds.iter_mut().find(|known| known.0 == kind) {
            Some((_, longest, its_ns, ns)) => {
                *ns += site.group.ns;
                *its_ns += if longest.shape == site.shape { site.group.ns } else { 0.0 };
            }
            None => kinds.push((kind, site, site.group.ns, site.group.ns)),
        }
    }
    kinds.sort_by(|x, y| y.3.total_cmp(&x.3));
    let named = kinds.into_iter().map(|(kind, longest, its_ns, ns)| {
        let words = match plain::phrase(longest.routine) {
            Some(_) => plain::describe(longest.routine, longest.shape)[0].clone(),
            None => format!("{kind} {}", longest.shape),
        };
        (if its_ns >= 0.9 * ns { words } else { format!("{words} etc.") }, ns)
    });
    named.collect()
}

impl Line<'_> {
    /// Such as `np.linalg.svd: SVD, 3000x300`.
    pub fn explanation(&self) -> String {
        let notable = self
            .work
            .iter()
            .enumerate()
            .filter(|(at, (_, ns))| *at == 0 || *ns >= 0.1 * self.group.ns);
        let work = notable.map(|(_, (words, _))| &**words).collect::<Vec<_>>().join("; ");
        match self.library_functions.join(", ") {
            functions if functions.is_empty() || work.is_empty() => functions + &work,
            functions => format!("{functions}: {work}"),
        }
    }
}
