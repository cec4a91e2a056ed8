//! What is recorded before and after a call.

mod frames;
mod from_vitrum;
mod plans;
mod thread;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use frames::Frame;
use plans::Plan;
use thread::Thread;
use vitrum_abi::fftw::Role;
use vitrum_abi::nonfinite::Stage;
use vitrum_abi::{MAX_WORDS, Passed, Signature, Value, Words};
use vitrum_collector::{Kind, Message, Timing, Writer};
use vitrum_service::linux::monotonic_ns as now;
use vitrum_service::log::{self, tap};
use vitrum_service::process;

use crate::binding::Site;
use crate::run;
use crate::thunk::{Registers, Results};

/// One call, on the stack of the thread that makes it.
pub struct Call {
    site: &'static Site,
    signature: &'static Signature,
    /// Tells it from every other call of its thread.
    ticket: u64,
    timing: Timing,
    words: Words,
}

pub fn innermost_target() -> Option<usize> {
    thread::with(|thread| Some(thread.frames.last()?.site.binding.target.address))
}

/// Under `run` the verbose output is libvitrum.so's alone, so it has one header.
#[inline]
fn is_verbose() -> bool {
    run::RUN.library.is_none() && tap::prints_forwarded()
}

impl Call {
    #[inline]
    pub fn new(site: &'static Site, signature: &'static Signature) -> Self {
        Self { site, signature, ticket: 0, timing: Timing::default(), words: [0; MAX_WORDS] }
    }

    /// Gives nothing if the call is not to be logged. Otherwise `self` must not move until its end.
    ///
    /// # Safety
    /// The registers must be those of a valid call from the site.
    #[inline]
    pub unsafe fn begin(&mut self, registers: &Registers) -> Option<()> {
        let (binding, hub) = (self.site.binding, run::hub());
        if hub.is_none() {
            thread::explain_silence();
            is_verbose().then_some(())?;
        }
        let (wishes, passed) =
            (hub.map(|hub| hub.wishes()).unwrap_or_default(), registers.passed(binding.convention));
        if binding.fftw_role == Some(Role::Destroy) {
            // SAFETY: passed on.
            plans::set(unsafe { self.signature.plan(&passed) }, None);
            return None;
        }
        thread::with(|thread| {
            thread.drop_dead_frames(registers.stack.addr(), Some(binding));
            if let Some(outer) = thread.frames.last() {
                // The reference CBLAS is a wrapper, whose call of Fortran is the same call again.
                let wrapped = outer.signature.cblas && !self.signature.cblas;
                (wishes.nested && !wrapped && thread.frames.len() < Writer::MOST_FLIGHTS)
                    .then_some(())?;
            }
            self.timing.depth = thread.frames.len() as u32;
            // SAFETY: passed on.
            unsafe { self.capture(thread, &passed) };
            thread.tickets += 1;
            self.ticket = thread.tickets;
            let lane = thread.lane_for(self.site);
            self.timing.start = now();
            let flying = lane
                .map(|(writer, site)| writer.take_off(&self.message(Kind::Unfinished, site, &[])));
            thread.frames.push(Frame::new(self, registers, flying.is_some()));
            if wishes.check_nan {
                // SAFETY: passed on.
                unsafe { self.check(thread, &passed, Stage::Input, &[]) };
                self.timing.start = now();
            }
            Some(())
        })
    }

    #[inline]
    unsafe fn capture(&mut self, thread: &mut Thread, passed: &Passed) {
        let (binding, signature) = (self.site.binding, self.signature);
        // SAFETY: passed on.
        unsafe {
            match binding.fftw_role {
                None => {
                    signature.capture(passed, &mut self.words);
                    self.timing.threads = binding.thread_limit.map_or(1, |limit| limit.get());
                }
                Some(Role::Plan) => {
                    signature.planned(passed).store(&mut self.words);
                    self.timing.threads = 1;
                }
                Some(_) => {
                    let plan = thread.plans.get(signature.plan(passed));
                    plan.transform.store(&mut self.words);
                    self.timing.threads = plan.threads.max(1);
                }
            }
            if let Some(grid) =
                binding.blacs.and_then(|blacs| blacs.grid(signature.context(passed)?))
            {
                grid.store(&mut self.words);
            }
        }
    }

    /// # Safety
    /// The registers must be those that [`Self::begin`] got, and the call must have returned.
    #[inline]
    pub unsafe fn end(&mut self, registers: &Registers, results: &Results) -> Option<()> {
        self.timing.ns = now().saturating_sub(self.timing.start);
        let binding = self.site.binding;
        let passed = registers.passed(binding.convention);
        // SAFETY: passed on.
        unsafe { self.signature.capture_result(&passed, &mut self.words) };
        if binding.fftw_role == Some(Role::Plan) && results.integers[0] != 0 {
            let threads = binding.thread_limit.map_or(1, |limit| limit.get());
            // SAFETY: passed on.
            let transform = unsafe { self.signature.planned(&passed) };
            plans::set(results.integers[0], Some(Plan { transform, threads }));
        }
        thread::with(|thread| {
            let frame = thread.unwind_to(self.ticket);
            let (flying, refused) =
                frame.as_ref().map_or((false, false), |it| (it.flying, it.refused));
            let method = std::mem::take(&mut thread.method);
            let claimed =
                frame.and_then(|it| it.threads).inspect(|&threads| self.timing.threads = threads);
            if !refused && run::hub().is_some_and(|hub| hub.wishes().check_nan) {
                // SAFETY: passed on.
                unsafe { self.check(thread, &passed, Stage::Output, &results.floats) };
            }
            if let Some((writer, site)) = thread.lane_for(self.site) {
                // vitrum has logged an error in place of a call that it refused.
                let message =
                    self.message(Kind::Call, site, if claimed.is_some() { &method } else { &[] });
                match Some(&message).filter(|_| !refused) {
                    outcome if flying => writer.land(outcome),
                    outcome => outcome.into_iter().for_each(|message| writer.send(message)),
                }
            } else if let Some(hub) = run::hub() {
                hub.count_lost();
            }
            thread.method = method;
            Some(())
        });
        (!binding.on_vitrum && self.timing.depth == 0 && is_verbose()).then(|| self.print())?
    }

    /// Ends a call that will not return.
    pub fn abandon(&self) -> Option<()> {
        thread::with(|thread| {
            thread.unwind_to(self.ticket).filter(|frame| frame.flying)?;
            thread.writer().map(Writer::abandon)
        })
    }

    #[inline]
    fn message<'a>(&'a self, kind: Kind, site: u32, text: &'a [u8]) -> Message<'a> {
        Message {
            kind,
            site,
            timing: self.timing,
            words: &self.words[..self.signature.record_words],
            text,
        }
    }

    /// Names the process's first NaN or infinity. Inner calls work on memory that may not be set.
    #[cold]
    unsafe fn check(
        &self,
        thread: &mut Thread,
        passed: &Passed,
        stage: Stage,
        returned: &[[u64; 2]],
    ) -> Option<()> {
        static FOUND_IN_PROCESS: AtomicU32 = AtomicU32::new(0);
        (self.timing.depth == 0
            && self.site.binding.fftw_role.is_none()
            && FOUND_IN_PROCESS.load(Relaxed) != process::id())
        .then_some(())?;
        // SAFETY: passed on.
        let found =
            unsafe { self.signature.args(&self.words)?.find_nonfinite(passed, stage, returned) }?;
        let (writer, site) = thread.lane_for(self.site)?;
        let stage = if stage == Stage::Input { "input" } else { "output" };
        let text = [found.operand, stage, if found.is_nan { "nan" } else { "inf" }].join("\0");
        (FOUND_IN_PROCESS.swap(process::id(), Relaxed) != process::id())
            .then(|| writer.send(&self.message(Kind::Nonfinite, site, text.as_bytes())))
    }

    /// Writes the call to the user's verbose output. vitrum writes its own.
    #[cold]
    fn print(&self) -> Option<()> {
        let (args, mut list) = (self.signature.args(&self.words)?, Vec::new());
        args.for_each(|name, value| {
            list.push((
                name,
                match value {
                    Value::Int(value) => log::Value::Int(value),
                    Value::F32(value) => log::Value::F32(value),
                    Value::F64(value) => log::Value::F64(value),
                    Value::C32(re, im) => log::Value::C32(re, im),
                    Value::C64(re, im) => log::Value::C64(re, im),
                    Value::Text(value) => log::Value::Text(value),
                },
            ));
        });
        let (library, cost) = (
            String::from_utf8_lossy(self.site.binding.library()),
            without_float_flags(|| args.cost()),
        );
        let call = tap::forwarded(&self.signature.name, &list, &library)
            .threads(self.timing.threads as usize);
        let call = cost.flops.map_or(call, |flops| call.flops(flops));
        tap::print(
            cost.bytes.map_or(call, |bytes| call.bytes(bytes)),
            Duration::from_nanos(self.timing.ns),
        );
        Some(())
    }
}

/// The count for a transform takes a logarithm, which is inexact.
fn without_float_flags<R>(work: impl FnOnce() -> R) -> R {
    #[link(name = "m")]
    unsafe extern "C" {
        fn feholdexcept(environment: *mut [u64; 8]) -> i32;
        fn fesetenv(environment: *const [u64; 8]) -> i32;
    }
    let mut environment = [0; 8];
    // SAFETY: the environment fits in the local, and is put back as it was.
    unsafe {
        feholdexcept(&mut environment);
        let result = std::hint::black_box(work());
        fesetenv(&environment);
        result
    }
}
