//! Counts calls where they happen.
//!
//! Most calls take the quick path here: a fingerprint finds the entry of their site and shape, and
//! three stores count them. `watched` has the others: the first of a shape, the long ones, a sample of
//! the short ones, and all of them for a log or `--check-nan`.

mod batch;
mod evidence;
mod expense;
mod frames;
mod from_vitrum;
mod lane;
mod matrix;
pub mod plans;
mod sampling;
mod thread;
mod verbose;
mod watched;

use std::sync::atomic::Ordering::Relaxed;

pub use evidence::Interest;
pub use expense::charge;
use frames::Frame;
pub use frames::is_hidden;
pub use from_vitrum::{Encoded, count_operation, mention};
pub use thread::Thread;
use vitrum_channel::Wishes;
use vitrum_routines::{LOWEST_ADDRESS, factor, mix};
pub use watched::watch;

use crate::binding::{Binding, Shape};
use crate::python::{self, Stamp};
use crate::redirect::EPOCH;
use crate::thunk::Registers;

/// The part of a fingerprint that stands for the site and the depth.
#[inline(always)]
fn origin(binding: &Binding, return_address: usize, depth: usize, stamp: Stamp) -> u64 {
    let routine = (std::ptr::from_ref(binding).addr() as u64) ^ EPOCH.load(Relaxed) << 48;
    let site = (return_address ^ depth << 56) as u64;
    routine
        .wrapping_mul(factor(100))
        .wrapping_add(site.wrapping_mul(factor(101)))
        .wrapping_add(stamp)
}

/// The rest of the fingerprint, if it can be had without capturing the call.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
#[inline(always)]
unsafe fn shape(binding: &Binding, registers: &Registers) -> Option<u64> {
    // SAFETY: passed on.
    let plan = unsafe {
        match (&binding.shape, registers.integers[0]) {
            (Shape::Arguments(key), _) => return key.fingerprint(registers.words()),
            (Shape::Plan { by_address: false }, plan) => plan,
            (Shape::Plan { .. }, at @ LOWEST_ADDRESS..) => (at as *const u64).read_unaligned(),
            _ => return None,
        }
    };
    Some(mix(mix(plans::changes(), 0), plan))
}

/// What can differ between calls of one shape, and then needs an entry of its own.
#[inline(always)]
unsafe fn outcome(binding: &Binding, registers: &Registers, code: u64) -> u64 {
    let Shape::Arguments(key) = &binding.shape else { return code };
    // SAFETY: passed on.
    code ^ unsafe { key.info(registers.words(), registers.results.integers[0]) }.rotate_right(28)
}

/// Begins a call that needs no more than counting, if it is one. Gives its slot's place.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
#[inline(always)]
pub unsafe fn take_off(
    thread: &Thread,
    binding: &'static Binding,
    registers: &mut Registers,
) -> Option<usize> {
    const MORE: Wishes = Wishes::CLOSED.with(Wishes::LOG, true).with(Wishes::CHECK_NAN, true);
    let state = &mut *thread.state.try_borrow_mut().ok()?;
    (state.frames.is_empty() && binding.is_quick.load(Relaxed)).then_some(())?;
    // SAFETY: passed on.
    let shape = unsafe { shape(binding, registers) }?;
    let lane = state.lane.as_mut().filter(|lane| !lane.hub.wishes().has(MORE))?;
    let origin = origin(binding, registers.return_address, 0, python::known_stamp(&state.owners)?);
    let place = lane.index.find(shape.wrapping_add(origin))?;
    let slot = &mut lane.index[place];
    let entry = slot.entry;
    (lane.writer.is_open(entry) && slot.pace.skips()).then_some(())?;
    state.frames.push(Frame::new(binding, registers, &mut state.tickets, entry, place));
    lane.writer.take_off(entry);
    Some(place)
}

/// Ends a call that [`take_off`] has begun. `code` is that on vitrum's receipt.
///
/// # Safety
/// The registers must be the same, and the call must have returned.
#[inline(always)]
pub unsafe fn land(
    thread: &Thread,
    binding: &Binding,
    registers: &Registers,
    place: usize,
    code: u64,
) {
    // SAFETY: passed on.
    let outcome = unsafe { outcome(binding, registers, code) };
    if let Some(mut state) = thread.is_ours().then(|| thread.state.try_borrow_mut().ok()).flatten()
        && let thread::State { frames, lane: Some(lane), .. } = &mut *state
        && let ([frame], slot) = (&frames[..], &lane.index[place])
        && (frame.ticket, frame.entry, slot.outcome) == (registers.ticket, slot.entry, outcome)
    {
        lane.writer.land(frame.entry, slot.pace.estimate_ps());
        return frames.clear();
    }
    // SAFETY: passed on.
    unsafe { watched::land_untimed(thread, binding, registers, code) };
}
