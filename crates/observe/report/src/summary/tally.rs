//! Groups by key, in bounded memory.

use std::cmp::Ordering;

use compact_str::CompactString;
use indexmap::IndexMap;

use super::Group;

/// When there are more groups than this, the lighter half is folded into one.
pub(crate) const MOST_GROUPS: usize = 50_000;

#[derive(Debug, Default)]
pub(crate) struct Tally {
    groups: IndexMap<CompactString, Group, foldhash::fast::RandomState>,
    /// The group that was last added to, which is often the next one too.
    latest: usize,
    /// All that was folded. With `groups`, it always makes the exact total.
    pub rest: Group,
}

/// Longest time first.
fn rank((x_key, x): (&str, &Group), (y_key, y): (&str, &Group)) -> Ordering {
    y.ns.total_cmp(&x.ns).then(y.calls.cmp(&x.calls)).then_with(|| x_key.cmp(y_key))
}

/// The pieces of `text` once it is cut to about `longest` bytes. Keys have to be bounded too.
pub(crate) fn shortened(text: &str, longest: usize) -> [&str; 2] {
    if text.len() <= longest {
        [text, ""]
    } else {
        [&text[..text.floor_char_boundary(longest)], "…"]
    }
}

impl Tally {
    /// The group for `key`. One block of a log is small enough to need no folding.
    #[inline]
    pub fn group(&mut self, key: &str) -> &mut Group {
        if self.groups.get_index(self.latest).is_none_or(|(latest, _)| latest != key) {
            self.latest = match self.groups.get_index_of(key) {
                Some(index) => index,
                None => self.groups.insert_full(key.into(), Group::default()).0,
            };
        }
        &mut self.groups[self.latest]
    }

    pub fn merge(&mut self, other: Self) {
        self.rest.merge(&other.rest);
        for (key, group) in other.groups {
            match self.groups.entry(key) {
                indexmap::map::Entry::Occupied(ours) => ours.into_mut().merge(&group),
                indexmap::map::Entry::Vacant(place) => drop(place.insert(group)),
            }
        }
        if self.groups.len() > MOST_GROUPS {
            self.fold();
        }
    }

    fn fold(&mut self) {
        // Of equal times, the earlier group stays.
        let mut order: Vec<_> = self
            .groups
            .values()
            .enumerate()
            .map(|(index, it)| (-it.ns, u64::MAX - it.calls, index))
            .collect();
        let compare = |x: &(f64, u64, usize), y: &_| x.partial_cmp(y).unwrap_or(Ordering::Equal);
        let first_out = *order.select_nth_unstable_by(MOST_GROUPS / 2, compare).1;
        let mut index = 0;
        self.groups.retain(|_, group| {
            let stays = (-group.ns, u64::MAX - group.calls, index) < first_out;
            index += 1;
            if !stays {
                self.rest.merge(group);
            }
            stays
        });
    }

    /// In the order in which they first came.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Group)> {
        self.groups.iter().map(|(key, group)| (key.as_str(), group))
    }

    /// Longest time first.
    pub fn sorted(&self) -> Vec<(&str, &Group)> {
        let mut all: Vec<_> = self.iter().collect();
        all.sort_unstable_by(|&x, &y| rank(x, y));
        all
    }

    pub fn total(&self) -> Group {
        self.groups.values().chain([&self.rest]).sum()
    }
}
