//! Sums one block of a log.

use super::{By, Group, STANDARD, Summary, Tally};
use crate::record::{Call, Event};

/// The caller comes last, since only its text is free.
const ORIGIN: [By; 5] = [By::Thread, By::Rank, By::Device, By::Line, By::Caller];

/// A call is added to just two groupings, by shape and by origin. The other standard ones follow
/// from those at the end of the block, where there are far fewer groups than calls.
pub(crate) struct Block(Summary);

impl Block {
    /// One that can be merged into `summary`.
    pub fn for_summary(summary: &Summary) -> Self {
        let chosen = summary.groupings[STANDARD.len()..].iter().map(|(by, _)| by.clone());
        let standard = [STANDARD[By::Shape as usize].to_vec(), ORIGIN.to_vec()];
        Self(Summary::with_groupings(standard.into_iter().chain(chosen)))
    }

    /// An empty one of the same kind.
    pub fn blank(&self) -> Self {
        Self(Summary::with_groupings(self.0.groupings.iter().map(|(by, _)| by.clone())))
    }

    #[inline]
    pub fn add(&mut self, event: &Event) {
        self.0.add(event);
    }

    pub fn add_group(&mut self, call: &Call, these: &Group) {
        self.0.add_calls(call, these);
    }

    pub fn finish(self) -> Summary {
        let mut summary = self.0;
        let mut standard = STANDARD.map(|by| (by.to_vec(), Tally::default()));
        for (key, group) in summary.groupings[0].1.iter() {
            let routine = key.rsplit_once('\n').map_or(key, |(routine, _)| routine);
            standard[By::Routine as usize].1.group(routine).merge_figures(group);
        }
        for (key, group) in summary.groupings[1].1.iter() {
            for (by, field) in ORIGIN.into_iter().zip(key.splitn(ORIGIN.len(), '\n')) {
                standard[by as usize].1.group(field).merge_figures(group);
            }
        }
        standard[By::Shape as usize].1 = std::mem::take(&mut summary.groupings[0].1);
        summary.groupings.splice(..2, standard);
        summary
    }
}
