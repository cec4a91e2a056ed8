//! A call that is read in full and timed.

use std::hint::black_box;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_channel::{BATCH_SIZES, Entry, Kind, Message, Tally, Traits, Wishes};
use vitrum_routines::fftw::Role;
use vitrum_routines::nonfinite::Stage;
use vitrum_routines::{MAX_WORDS, Words, mix};
use vitrum_service::linux::monotonic_ns as now;
use vitrum_service::log::tap::Receipt;
use vitrum_service::process;

use super::evidence::{Interest, Live};
use super::frames::Frame;
use super::plans::{self, Plan};
use super::thread::{State, Thread};
use crate::binding::Binding;
use crate::discreet::unnoticed;
use crate::python;
use crate::route::dispatch;
use crate::run;
use crate::thunk::{self, Registers};

const _: () = assert!(MAX_WORDS + 10 <= Message::ROOM);

/// One call, on the stack of the thread that makes it.
struct Call {
    binding: &'static Binding,
    wishes: Wishes,
    site: u32,
    /// Has the depth, and the library's threads.
    tally: Tally,
    words: Words,
    /// How many of the words are in use.
    length: usize,
    shape: u64,
}

/// When a timed call began, in nanoseconds, and how long it took in picoseconds.
#[derive(Clone, Copy)]
struct Timing {
    start: u64,
    ps: u64,
}

/// Makes the call, unless it is not to be recorded.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
#[inline(never)]
pub unsafe fn watch(
    thread: &Thread,
    binding: &'static Binding,
    registers: &mut Registers,
    on_vitrum: bool,
) -> Option<()> {
    let hub = run::hub();
    (hub.is_some() || run::is_verbose()).then_some(())?;
    let wishes = hub.map(|hub| hub.wishes()).unwrap_or_default();
    let (tally, length) =
        (Tally { first: now(), ..Tally::default() }, binding.signature.record_words);
    let mut call =
        Call { binding, wishes, site: 0, tally, words: [0; MAX_WORDS], length, shape: 0 };
    // SAFETY: passed on.
    unsafe {
        let is_due = thread
            .with(|state| call.begin(thread, state, registers).map(|()| state.overhead.is_due()))?;
        let overhead = is_due.then(|| {
            let start = now();
            forward_nowhere(binding.stack_words, registers);
            now().saturating_sub(start)
        });
        let start = now();
        let code = dispatch(thread, binding, registers, on_vitrum);
        let ns = now().saturating_sub(start);
        let ps = thread.with(|state| {
            overhead.inspect(|&ns| state.overhead.learn(ns));
            let timing = Timing { start, ps: state.overhead.net_ps(ns) };
            call.end(thread, state, registers, code, timing);
            // The quick path would not notice the null pointer that kept this call from vitrum.
            // Nor would it look at a large matrix.
            if binding.is_rerouted() && !on_vitrum || call.live(registers).is_inspected() {
                call.distrust(state);
            }
            call.charge(state, registers, timing.ps);
            Some(timing.ps)
        });
        if let Some(ps) = ps.filter(|_| !on_vitrum && call.tally.depth == 0 && run::is_verbose()) {
            unnoticed(|| super::verbose::print(binding, &call.words, call.tally.threads, ps));
        }
    }
    Some(())
}

/// Does all that forwarding a call does, but for the call.
unsafe fn forward_nowhere(stack_words: usize, registers: &mut Registers) {
    extern "C" fn nothing() {}
    let (words, nothing) = (registers.words().cast_mut().cast(), (nothing as *const ()).addr());
    // SAFETY: passed on.
    unsafe { thunk::forward(words, nothing, stack_words) };
}

/// Ends a call from the quick path that has not gone as the last of its shape did.
///
/// # Safety
/// The registers must be those of that call, which must have returned.
#[cold]
pub unsafe fn land_untimed(thread: &Thread, binding: &Binding, registers: &Registers, code: u64) {
    thread.with(|state| {
        let frame = state.unwind_to(registers.ticket)?;
        let threads = binding.attach.map(|_| binding.threads());
        // SAFETY: passed on.
        unsafe { land(thread, state, &frame, registers, (code, threads), None, None) }
    });
}

impl Call {
    unsafe fn begin(
        &mut self,
        thread: &Thread,
        state: &mut State,
        registers: &mut Registers,
    ) -> Option<()> {
        let (binding, depth) = (self.binding, state.frames.len());
        // SAFETY: passed on.
        unsafe { self.capture(state, registers) }?;
        let from = match state.frames.last() {
            // The routine that the tap called has ended with a jump here, so it is the caller.
            Some(outer) if thunk::is_in_forward(registers.return_address) => outer.binding.own + 1,
            _ => registers.return_address,
        };
        let of_all_words = || self.message().words.iter().copied().fold(0, mix);
        // SAFETY: passed on.
        let shape = unsafe { super::shape(binding, registers) }.unwrap_or_else(of_all_words);
        let python = python::stamp(&mut state.owners);
        self.tally.fingerprint = shape.wrapping_add(super::origin(binding, from, depth, python));
        (self.shape, self.tally.depth) = (shape, depth as u8);
        if depth == 0 && run::hub().is_some() {
            // SAFETY: passed on.
            self.tally.traits =
                unsafe { state.evidence.before(&self.live(registers), state.tickets, python != 0) };
        }

        let (mut entry, mut place) = (Entry::default(), 0);
        if let Some(lane) = state.open_lane(thread).and(state.lane.as_mut()) {
            let is_logged = self.wishes.has(Wishes::LOG);
            self.site = lane.site(Some((binding, from)), python);
            self.tally.start = if is_logged { self.tally.first } else { 0 };
            (entry, place) = lane.take_off(&self.message(), !is_logged);
        }
        state.frames.push(Frame::new(binding, registers, &mut state.tickets, entry, place));
        // SAFETY: passed on.
        unsafe { self.check(state, registers, Stage::Input) };
        Some(())
    }

    /// Gives nothing for a call that is only the tap's business.
    unsafe fn capture(&mut self, state: &mut State, registers: &Registers) -> Option<()> {
        let (binding, signature) = (self.binding, &self.binding.signature);
        let passed = &registers.passed(binding.convention);
        self.tally.threads = 1;
        // SAFETY: passed on.
        unsafe {
            match binding.fftw_role {
                None => {
                    signature.capture(passed, &mut self.words);
                    if signature.routine.stem == "gemm_batch"
                        && let Some(sizes) = super::batch::sizes(&self.live(registers))
                    {
                        self.words[self.length..][..sizes.len()].copy_from_slice(&sizes);
                        self.length += BATCH_SIZES.len();
                    }
                    if binding.attach.is_none() {
                        self.tally.threads = binding.threads();
                    }
                }
                Some(Role::Plan) => signature.planned(passed).store(&mut self.words),
                Some(Role::Execute) => {
                    let plan = state.plans.get(signature.plan(passed));
                    plan.transform.store(&mut self.words);
                    self.tally.threads = plan.threads.max(1);
                }
                Some(Role::Configure) => return None,
                Some(Role::Destroy) => {
                    plans::set(signature.plan(passed), None);
                    return None;
                }
            }
            if let Some(grid) = binding.blacs.and_then(|it| it.grid(signature.context(passed)?)) {
                grid.store(&mut self.words);
            }
        }
        Some(())
    }

    unsafe fn end(
        &mut self,
        thread: &Thread,
        state: &mut State,
        registers: &Registers,
        code: u64,
        timing: Timing,
    ) -> Option<()> {
        let (binding, made) = (self.binding, registers.results.integers[0]);
        let passed = registers.passed(binding.convention);
        let threads = match binding.is_rerouted() && code == Receipt::NONE {
            true => binding.threads(),
            false => self.tally.threads,
        };
        // SAFETY: passed on.
        unsafe {
            binding.signature.capture_result(&passed, made, &mut self.words);
            if binding.fftw_role == Some(Role::Plan) && made != 0 && !binding.is_shadowed {
                let transform = binding.signature.planned(&passed);
                plans::set(
                    made,
                    Some(Plan { transform, threads: binding.threads(), ..Plan::default() }),
                );
            }
            let frame = state.unwind_to(registers.ticket)?;
            if code != Receipt::REFUSED {
                self.check(state, registers, Stage::Output);
            }
            let live = self.live(registers);
            let inverts = self.tally.traits.has(Traits::INVERTS)
                || binding.interest == Interest::Inversion
                    && self.tally.depth == 0
                    && live.is_inspected();
            let inverted = inverts && state.evidence.after_inversion(&live).is_some();
            let traits = self.tally.traits.with(Traits::INVERTS, inverted);
            land(
                thread,
                state,
                &frame,
                registers,
                (code, Some(threads)),
                Some(timing),
                Some(traits),
            )
        }
    }

    fn live<'a>(&'a self, registers: &'a Registers) -> Live<'a> {
        let (binding, words, shape) = (self.binding, &self.words, self.shape);
        Live { binding, registers, words, shape, fingerprint: self.tally.fingerprint }
    }

    /// Counts what watching has added to this call, which itself took `ps`, and what it will add to
    /// those that are only counted before the next sample.
    unsafe fn charge(&self, state: &mut State, registers: &Registers, ps: u64) -> Option<()> {
        const ROUNDS: u64 = 8;
        let index = &state.lane.as_ref()?.index;
        let skips = index.find(self.tally.fingerprint).map_or(0, |at| index[at].pace.skips_left());
        let skips = if self.wishes.has(Wishes::CHECK_NAN) { 0 } else { skips };
        if skips > 0 && state.expense.is_due() {
            // The call's own results must stay in its registers, so these are those of no call.
            // SAFETY: zeros are valid, and are read as no address.
            let mut blank: Registers = unsafe { std::mem::zeroed() };
            let mut rehearse = || {
                let start = now();
                for _ in 0..ROUNDS {
                    // SAFETY: the arguments have been read before, and no word of the stack is copied.
                    unsafe {
                        black_box((
                            super::shape(self.binding, registers),
                            python::known_stamp(&state.owners),
                        ));
                        forward_nowhere(0, &mut blank);
                    }
                }
                now().saturating_sub(start)
            };
            state.expense.quick_ps = state.overhead.net_ps(rehearse().min(rehearse())) / ROUNDS;
        }
        let all_ps = now().saturating_sub(self.tally.first).saturating_mul(1000);
        state.expense.add(all_ps.saturating_sub(ps) + skips * state.expense.quick_ps);
        Some(())
    }

    fn distrust(&self, state: &mut State) -> Option<()> {
        let index = &mut state.lane.as_mut()?.index;
        index.find(self.tally.fingerprint).map(|place| index[place].pace.time_the_next())
    }

    fn message(&self) -> Message<'_> {
        let words = &self.words[..self.length];
        Message { kind: Kind::Calls, site: self.site, tally: self.tally, words, text: &[] }
    }

    /// Names the process's first NaN or infinity. Inner calls work on memory that may not be set.
    unsafe fn check(&self, state: &mut State, registers: &Registers, stage: Stage) -> Option<()> {
        static FOUND_IN_PROCESS: AtomicU32 = AtomicU32::new(0);
        let binding = self.binding;
        (self.wishes.has(Wishes::CHECK_NAN)
            && self.tally.depth == 0
            && binding.is_standard
            && binding.fftw_role.is_none()
            && FOUND_IN_PROCESS.load(Relaxed) != process::id())
        .then_some(())?;
        let (args, passed) =
            (binding.signature.args(&self.words)?, registers.passed(binding.convention));
        let returned = if stage == Stage::Input { &[][..] } else { &registers.results.floats };
        // SAFETY: passed on.
        let found = unsafe { args.find_nonfinite(&passed, stage, returned) }?;
        let lane = state.lane.as_mut()?;
        (FOUND_IN_PROCESS.swap(process::id(), Relaxed) != process::id()).then_some(())?;
        let stage = if stage == Stage::Input { "input" } else { "output" };
        let text = [found.operand, stage, if found.is_nan { "nan" } else { "inf" }].join("\0");
        let (kind, tally) = (Kind::Nonfinite, Tally { start: now(), ..self.tally });
        lane.writer
            .append(&Message { kind, tally, text: text.as_bytes(), ..self.message() })
            .map(drop)
    }
}

/// Counts a call whose frame has been removed. `threads` is that of the program's library, if known.
unsafe fn land(
    thread: &Thread,
    state: &mut State,
    frame: &Frame,
    registers: &Registers,
    (code, threads): (u64, Option<u32>),
    timing: Option<Timing>,
    traits: Option<Traits>,
) -> Option<()> {
    let (binding, mut entry) = (frame.binding, frame.entry);
    let lane = state.lane.as_mut().filter(|lane| lane.writer.is_open(entry))?;
    let (mut room, mut words) = ([0; Message::ROOM], [0; MAX_WORDS]);
    let flown = lane.writer.recall(entry, &mut room)?;
    let (method, threads) = match (code, thread.receipt.describe.get()) {
        // vitrum has logged an error in its place.
        (Receipt::REFUSED, _) => {
            lane.writer.ground(entry);
            lane.settle(&mut state.frames);
            return Some(());
        }
        (Receipt::NONE | Receipt::AWAITED, _) | (_, None) => {
            (0, threads.unwrap_or(flown.tally.threads))
        }
        (_, Some(describe)) => lane.method(code, describe),
    };
    words.get_mut(..flown.words.len())?.copy_from_slice(flown.words);
    // SAFETY: passed on.
    let outcome = unsafe {
        let (passed, returned) =
            (registers.passed(binding.convention), registers.results.integers[0]);
        binding.signature.capture_result(&passed, returned, &mut words);
        super::outcome(binding, registers, code)
    };
    let words = &words[..flown.words.len()];

    let place = lane.index.claim(flown.tally.fingerprint, &lane.writer);
    let slot = &mut lane.index[place];
    let mut ps = timing.map_or(slot.pace.estimate_ps(), |timing| timing.ps);
    // A region may have opened during the call.
    let is_logged = flown.tally.start != 0 || lane.hub.wishes().has(Wishes::LOG);
    let start = timing.filter(|_| is_logged).map_or(0, |timing| timing.start);
    if start != 0 {
        ps = (ps + 500) / 1000 * 1000;
    }
    let traits = traits.unwrap_or(flown.tally.traits);
    let [first, last] = match timing {
        Some(timing) => [timing.start, timing.start + ps / 1000],
        None => [now(); 2],
    };
    let is_alike = (method, threads, traits)
        == (flown.tally.method, flown.tally.threads, flown.tally.traits)
        && binding.signature.args(words)?.info() == binding.signature.args(flown.words)?.info();
    if start == 0 && flown.tally.count > 0 && is_alike && ps < Tally::APART_PS {
        lane.writer.note_time(entry, ps, last);
        lane.writer.land(entry, ps);
    } else {
        let once =
            Tally { count: 1, is_flying: false, ps, least_ps: ps, most_ps: ps, ..flown.tally };
        let landed = Message {
            tally: Tally { start, first, last, traits, method, threads, ..once },
            words,
            ..flown
        };
        if flown.tally.count > 0 || !lane.writer.replace_latest(entry, &landed) {
            lane.writer.ground(entry);
            entry = lane.writer.append(&landed).unwrap_or_default();
        }
    }
    (slot.entry, slot.outcome) = (if start == 0 { entry } else { Entry::default() }, outcome);
    match timing {
        Some(timing) if start == 0 => {
            slot.pace.learn(timing.ps, mix(mix(timing.start, frame.ticket), 0))
        }
        _ => slot.pace.time_the_next(),
    }
    lane.settle(&mut state.frames);
    Some(())
}
