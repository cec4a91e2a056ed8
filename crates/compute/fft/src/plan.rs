//! A plan: one pass for each dimension, in each direction.

use std::fmt;

use vitrum_base::scratch::Slot;
use vitrum_base::{Execution, Target, Trace};
use vitrum_routines::Element;
use vitrum_service::{Error, Isa, Result, Status, log, require};

use crate::buffer;
use crate::layout::{Grid, LAST};
use crate::pass::{self, Pass};
use crate::problem::Problem;
use crate::real::{RealForward, RealInverse, RealLine};
use crate::transform::{Short, Transform};
use crate::units::Precision;
use crate::{Direction, Layout, record};

/// A checked transform with its tables. It never changes, so threads may share it.
pub struct Plan {
    problem: Problem,
    forward: Route,
    inverse: Route,
}

struct Route {
    passes: Vec<Box<dyn Pass>>,
    /// The size of the array between passes; 0 if the output serves.
    middle_bytes: usize,
    /// The same as the passes, where they are one short complex line.
    short: Option<Short>,
    isa: Isa,
}

impl Plan {
    /// Checks `layout` and plans both directions.
    pub fn new(signal: Element, layout: &Layout<'_>) -> Result<Self> {
        let problem = Problem::new(signal, layout)?;
        let route = if signal.is_double() { Route::new::<f64> } else { Route::new::<f32> };
        let forward = route(&problem, Direction::Forward)?;
        let inverse = route(&problem, Direction::Inverse)?;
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
        // SAFETY: passed on. A lone pass goes from input to output.
        let threads = unsafe {
            match &route.passes[..] {
                [only] => only.run(input, output),
                _ => route.run(input, output),
            }
        };
        let Some(threads) = threads else {
            return Err(Error::new(Status::OutOfMemory, "there is no memory to work in"));
        };
        let execution = route.execution(threads);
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

impl Route {
    fn new<T: Precision>(problem: &Problem, direction: Direction) -> Result<Self> {
        let Problem { element, rank, signal, spectrum, .. } = problem;
        let target = Target::current();
        let complex = |axis: usize, from: &Grid, to: &Grid| {
            let kernel = Transform::<T>::new(from.lengths[axis], direction, target)?;
            Ok::<_, Error>(pass::along(axis, kernel, from, to))
        };
        let real = || RealLine::<T>::new(signal.lengths[LAST], direction, target);
        let outer_axes = (1..LAST).rev().filter(|&axis| signal.lengths[axis] > 1);
        let (mut passes, mut middle_bytes) = (Vec::new(), 0);

        if !element.is_complex && direction == Direction::Inverse {
            // The outer passes come first, and fit in neither the output nor the read-only input.
            let middle =
                Grid::new("spectrum", spectrum.lengths, *rank, None, spectrum.element_bytes)?;
            let mut from = spectrum;
            for axis in outer_axes {
                passes.push(complex(axis, from, &middle)?);
                (from, middle_bytes) = (&middle, middle.span * middle.element_bytes);
            }
            passes.push(pass::along(LAST, RealInverse(real()?), from, signal));
        } else {
            let (from, to) = if direction == Direction::Forward {
                (signal, spectrum)
            } else {
                (spectrum, signal)
            };
            passes.push(if !element.is_complex {
                pass::along(LAST, RealForward(real()?), from, to)
            } else {
                complex(LAST, from, to)?
            });
            for axis in outer_axes {
                passes.push(complex(axis, to, to)?);
            }
        }
        let highest = Isa::all().rfind(|&isa| passes.iter().any(|pass| pass.needs().isa == isa));
        let short = if let [only] = &passes[..] { only.needs().short } else { None };
        Ok(Self { passes, middle_bytes, short, isa: highest.unwrap_or(Isa::Baseline) })
    }

    /// With the highest ISA of any pass, and the most threads that took part in any.
    #[inline(always)]
    fn execution(&self, threads: usize) -> Execution {
        Execution { trace: Trace::VECTOR, isa: self.isa, threads: threads as u16 }
    }

    /// Returns the most threads that took part in a pass, or `None` if memory ran short.
    ///
    /// # Safety
    /// As for [`Plan::execute`].
    unsafe fn run(&self, input: *const u8, output: *mut u8) -> Option<usize> {
        buffer::with(Slot::Spectrum, self.middle_bytes, |buffer| {
            let middle = if self.middle_bytes == 0 { output } else { buffer };
            let (mut source, mut threads) = (input, 1);
            for (index, pass) in self.passes.iter().enumerate() {
                let target = if index + 1 == self.passes.len() { output } else { middle };
                // SAFETY: `new` gave each pass the grids of these arrays.
                threads = threads.max(unsafe { pass.run(source, target) }?);
                source = target;
            }
            Some(threads)
        })?
    }
}
