//! Keeps the work on a buffer in the order of the calls, whichever streams it is on.

use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use crate::backend::{Lane, Stream};
use crate::{Result, lock};

/// What has been done with a buffer since it was last written. A stream that is gone has finished.
#[derive(Default)]
pub(crate) struct History {
    writer: Option<Weak<dyn Stream>>,
    readers: Vec<Weak<dyn Stream>>,
    /// The order of the matrix for which its elements are known to be valid pivots.
    pub pivots_for: Option<usize>,
}

impl History {
    /// Makes `lane` wait, on the device, for other streams' work that conflicts with its next use.
    fn claim(&mut self, lane: &Lane, writes: bool) -> Result<()> {
        let own = Arc::downgrade(lane);
        let follow = |other: &Weak<dyn Stream>| match other.upgrade() {
            Some(other) if !Arc::ptr_eq(&other, lane) => lane.wait_for(&*other),
            _ => Ok(()),
        };
        if writes {
            self.writer.iter().chain(&self.readers).try_for_each(follow)?;
            *self = Self { writer: Some(own), ..Self::default() };
        } else if !self.readers.iter().any(|it| it.ptr_eq(&own)) {
            self.writer.iter().try_for_each(follow)?;
            self.readers.retain(|it| it.strong_count() > 0);
            self.readers.push(own);
        }
        Ok(())
    }
}

/// One buffer's part in an operation.
pub(crate) struct Use<'a> {
    pub history: &'a Mutex<History>,
    pub lane: &'a Lane,
    pub writes: bool,
}

/// The sole right to queue work on some buffers. It must be held until the work is queued: a stream
/// that waited for ours before then would miss that work, and would never wait again.
#[must_use]
pub(crate) struct Turn<'a>(Vec<(&'a Mutex<History>, MutexGuard<'a, History>)>);

impl<'a> Turn<'a> {
    pub fn take(uses: impl IntoIterator<Item = Use<'a>>) -> Result<Self> {
        // All threads lock in one order. A buffer that is named twice counts once, as written.
        let mut uses: Vec<_> = uses.into_iter().collect();
        uses.sort_by_key(|it| (ptr::from_ref(it.history), !it.writes));
        uses.dedup_by_key(|it| ptr::from_ref(it.history));
        let claim = |Use { history, lane, writes }| {
            let mut held = lock(history);
            held.claim(lane, writes).map(|()| (history, held))
        };
        uses.into_iter().map(claim).collect::<Result<_>>().map(Self)
    }

    pub fn history(&mut self, of: &Mutex<History>) -> Option<&mut History> {
        self.0.iter_mut().find(|(it, _)| ptr::eq(*it, of)).map(|(_, held)| &mut **held)
    }
}

/// PoCL orders the commands on a buffer by itself, so no test on it can see a missing wait.
#[cfg(test)]
mod tests {
    use std::any::Any;

    use super::*;
    use crate::backend::{Op, Started};

    /// Notes each wait as two letters: who waits, and for whom.
    struct Noting(char, Arc<Mutex<Vec<String>>>);

    impl Stream for Noting {
        unsafe fn run(&self, _: Op<'_>, _: bool) -> Result<Started> {
            unreachable!("these tests only claim")
        }

        fn wait_for(&self, other: &dyn Any) -> Result<()> {
            lock(&self.1).push(format!("{}{}", self.0, other.downcast_ref::<Self>().unwrap().0));
            Ok(())
        }

        fn finish(&self) -> Result<()> {
            unreachable!("the host must not wait")
        }
    }

    fn lanes() -> ([Lane; 3], impl Fn() -> String) {
        let waits = Arc::<Mutex<Vec<String>>>::default();
        let lanes = ['a', 'b', 'c'].map(|name| Arc::new(Noting(name, waits.clone())) as Lane);
        (lanes, move || std::mem::take(&mut *lock(&waits)).join(" "))
    }

    fn take<'a>(history: &'a Mutex<History>, lane: &'a Lane, writes: &[bool]) -> Turn<'a> {
        Turn::take(writes.iter().map(|&writes| Use { history, lane, writes })).unwrap()
    }

    #[test]
    fn a_stream_waits_for_just_the_work_that_conflicts() {
        let (([a, b, c], waits), history) = (lanes(), Mutex::default());
        let (read, write, both) = (&[false][..], &[true][..], &[false, true, false][..]);
        let steps = [
            (&a, write, ""),
            (&a, write, ""),
            (&b, read, "ba"),
            (&b, read, ""),
            (&c, read, "ca"),
            (&a, both, "ab ac"),
            (&b, read, "ba"),
            (&c, write, "ca cb"),
            (&a, write, "ac"),
        ];
        for (step, (lane, writes, expected)) in steps.into_iter().enumerate() {
            drop(take(&history, lane, writes));
            assert_eq!(waits(), expected, "step {step}");
        }
    }

    #[test]
    fn a_buffer_is_held_for_the_whole_turn_and_keeps_no_stream_alive() {
        let (([a, b, _], waits), history) = (lanes(), Mutex::default());
        let turn = take(&history, &a, &[true]);
        assert!(history.try_lock().is_err());
        drop(turn);
        drop(a);
        drop(take(&history, &b, &[true]));
        assert_eq!(waits(), "");
    }
}
