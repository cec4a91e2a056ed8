//! A plan for both directions of a Fourier transform, in up to three dimensions.

use std::fmt;

use vitrum_base::Execution;
use vitrum_routines::Element;
use vitrum_service::{Error, Result, Status, log, require};

use crate::problem::Problem;
use crate::route::{Route, Scaling};
use crate::{Direction, Layout, buffer, record};

/// A checked transform with its tables. It never changes, so threads may share it.
pub struct Plan {
    problem: Problem,
    forward: Route,
    inverse: Route,
}

impl Plan {
    /// Checks `layout` and plans both directions.
    pub fn new(signal: Element, layout: &Layout<'_>) -> Result<Self> {
        let problem = Problem::new(signal, layout)?;
        let route = |direction| Route::new(signal, &problem.axes(direction), Scaling::NONE);
        let (forward, inverse) = (route(Direction::Forward)?, route(Direction::Inverse)?);
        Ok(Self { problem, forward, inverse })
    }

    /// The type of the signal.
    #[inline]
    pub fn element(&self) -> Element {
        self.problem.element
    }

    /// The elements that the signals and the spectra span, gaps included.
    #[inline]
    pub fn spans(&self) -> [usize; 2] {
        [self.problem.signal.span, self.problem.spectrum.span]
    }

    /// The same in bytes.
    #[inline]
    pub fn byte_spans(&self) -> [usize; 2] {
        [&self.problem.signal, &self.problem.spectrum].map(|grid| grid.span * grid.element_bytes)
    }

    /// Fails unless one array can be both input and output.
    pub fn check_in_place(&self) -> Result<()> {
        let Problem { element, signal, spectrum, .. } = &self.problem;
        if !element.is_complex {
            let message = "signal and spectrum are one array, but a real transform needs two";
            return Err(Error::new(Status::Unimplemented, message));
        }
        require!(
            signal.coincides_with(spectrum),
            "signal and spectrum have different strides, but must have the same to be one array"
        );
        Ok(())
    }

    /// Transforms one short line, in less time than [`Self::execute`] and its checks take to begin.
    /// Returns `None`, with nothing done, for any other plan, for a call that is to be logged, and
    /// for arrays that are null, misaligned or partly overlapping. Never panics.
    ///
    /// # Safety
    /// Arrays that are not null have the plan's types and spans, and are not written by others.
    #[inline(always)]
    pub unsafe fn execute_if_short(
        &self,
        direction: Direction,
        input: *const u8,
        output: *mut u8,
    ) -> Option<Execution> {
        let route = self.route(direction);
        let (short, line) = (route.short.as_ref()?, &self.problem.signal);
        let (from, to) = (input.addr(), output.addr());
        let aligned = (from | to) & (line.element_bytes / 2 - 1) == 0;
        let equal_or_apart = from == to || from.abs_diff(to) >= line.span * line.element_bytes;
        if from == 0 || to == 0 || !aligned || !equal_or_apart || log::calls_enabled() {
            return None;
        }
        // SAFETY: the route's pass owns the tables, and the rest was just checked.
        buffer::on_stack(|work| unsafe { short.run(input, work, output) });
        Some(route.execution(1))
    }

    #[inline(always)]
    fn route(&self, direction: Direction) -> &Route {
        if direction == Direction::Forward { &self.forward } else { &self.inverse }
    }

    /// Transforms the batch and logs the call. Errors are left for the caller to log.
    ///
    /// # Safety
    /// The arrays are aligned, have the plan's types and spans, and are not written by others. They
    /// are apart, or else equal and allowed by [`Self::check_in_place`].
    #[inline]
    pub unsafe fn execute(
        &self,
        direction: Direction,
        input: *const u8,
        output: *mut u8,
    ) -> Result<Execution> {
        // SAFETY: passed on.
        if let Some(execution) = unsafe { self.execute_if_short(direction, input, output) } {
            return Ok(execution);
        }
        let (route, timer) = (self.route(direction), log::start());
        // SAFETY: passed on.
        let execution = unsafe { route.run(input, output) }?;
        if let Some(timer) = timer {
            record::log(timer, &self.problem, direction, input == output, execution);
        }
        Ok(execution)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(f)
    }
}
