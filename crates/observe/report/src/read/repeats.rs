//! Most lines of a large log differ from an earlier one only in their times, and need not be parsed.

use foldhash::HashMap;

use crate::record::Event;

/// A call's line, taken apart.
pub(super) struct Timed<'a> {
    /// All that is not a time.
    pub rest: [&'a str; 3],
    pub ns: f64,
    pub start_ns: Option<u64>,
}

/// The calls of one block.
#[derive(Default)]
pub(super) struct Repeats<'a> {
    calls: HashMap<[&'a str; 3], Event<'a>>,
    hits: usize,
}

impl<'a> Repeats<'a> {
    /// Where lines seldom repeat, looking for them only costs time.
    pub fn is_paying(&self) -> bool {
        self.calls.len() < 400 + 2 * self.hits
    }

    /// The earlier call, with this line's times.
    pub fn find(&mut self, timed: &Timed<'a>) -> Option<&mut Event<'a>> {
        let event = self.calls.get_mut(&timed.rest)?;
        if let Event::Call(call) = event {
            // These formats have a rank only in a line's prefix.
            (call.ns, call.origin.start_ns, call.origin.rank) = (timed.ns, timed.start_ns, None);
        }
        self.hits += 1;
        Some(event)
    }

    pub fn keep(&mut self, timed: Timed<'a>, event: Event<'a>) {
        if matches!(&event, Event::Call(call) if call.ns == timed.ns && !call.has_flops_from_rate) {
            self.calls.insert(timed.rest, event);
        }
    }
}
