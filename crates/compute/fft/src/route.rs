//! A transform in one direction: a pass for each axis that is no loop.

use vitrum_base::scratch::Slot;
use vitrum_base::{Execution, Target, Trace};
use vitrum_routines::Element;
use vitrum_routines::transform::{Axis, Step};
use vitrum_service::{Error, Isa, Result, Status, process};

use crate::array::Array;
use crate::line::Kernel;
use crate::pass::{self, Pass};
use crate::real::{RealForward, RealInverse, RealLine};
use crate::table::no_memory;
use crate::transform::{Short, Transform};
use crate::trigonometric::{ByMatrix, Trigonometric};
use crate::units::Precision;
use crate::{Direction, buffer};

/// How a result is scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// Multiplies every element.
    pub factor: f64,
    /// Whether cosine and sine transforms weigh their ends so as to be orthogonal.
    pub is_orthogonal: bool,
}

impl Scaling {
    /// As the definitions have it.
    pub const NONE: Self = Self { factor: 1.0, is_orthogonal: false };
}

pub(crate) struct Route {
    passes: Vec<Box<dyn Pass>>,
    /// The size of the array between passes; 0 if the output serves.
    pub middle_bytes: usize,
    /// The same as the passes, where they are one short complex line.
    pub short: Option<Short>,
    isa: Isa,
}

/// The last axis that is no loop, which a real signal's spectrum has about half of.
pub(crate) fn innermost(axes: &[Axis]) -> usize {
    axes.iter().rposition(|it| !it.is_loop()).expect("some axis is transformed")
}

/// The input and the output.
pub(crate) fn arrays(signal: Element, axes: &[Axis]) -> [Array; 2] {
    let last = innermost(axes);
    [(0, Step::Inverse), (1, Step::Forward)].map(|(side, when_spectrum)| {
        let mut array = Array {
            lengths: axes.iter().map(|it| it.length as usize).collect(),
            strides: axes.iter().map(|it| it.strides[side] as isize).collect(),
            element_bytes: signal.bytes(),
        };
        if !signal.is_complex && axes[last].step() == Some(when_spectrum) {
            array.lengths[last] = array.lengths[last] / 2 + 1;
            array.element_bytes *= 2;
        }
        array
    })
}

/// What one pass does. Each kind has a function of its own, since planning goes deep into a small stack.
struct Line<'a> {
    axis: usize,
    len: usize,
    step: Step,
    scaling: Scaling,
    arrays: [&'a Array; 2],
}

impl Line<'_> {
    fn direction(&self) -> Direction {
        if self.step == Step::Inverse { Direction::Inverse } else { Direction::Forward }
    }

    fn pass<K: Kernel>(&self, kernel: K, factor: f64) -> Box<dyn Pass> {
        pass::along(self.axis, kernel, factor, self.arrays[0], self.arrays[1])
    }

    fn complex<T: Precision>(&self) -> Result<Box<dyn Pass>> {
        let kernel = Transform::<T>::new(self.len, self.direction(), Target::current());
        kernel.map(|it| self.pass(it, self.scaling.factor))
    }

    fn real<T: Precision>(&self) -> Result<Box<dyn Pass>> {
        let line =
            RealLine::<T>::new(self.len, self.direction(), self.scaling.factor, Target::current());
        line.map(|it| match self.direction() {
            Direction::Forward => self.pass(RealForward(it), 1.0),
            Direction::Inverse => self.pass(RealInverse(it), 1.0),
        })
    }

    fn trigonometric<T: Precision>(&self) -> Result<Box<dyn Pass>> {
        let (&Self { len, step, scaling, .. }, target) = (self, Target::current());
        if len > 16 {
            return Trigonometric::<T>::new(len, step, scaling, target)
                .map(|it| self.pass(it, 1.0));
        }
        Trigonometric::new(len, step, scaling, target).and_then(|fast| {
            Ok(match len {
                ..=8 => self.pass(ByMatrix::<T, 8>::new(&fast)?, 1.0),
                _ => self.pass(ByMatrix::<T, 16>::new(&fast)?, 1.0),
            })
        })
    }
}

impl Route {
    /// The axes have been checked.
    pub fn new(signal: Element, axes: &[Axis], scaling: Scaling) -> Result<Self> {
        // Planning makes small allocations, which cannot fail gracefully.
        if !process::memory_is_ample() {
            return Err(no_memory());
        }
        let plan = if signal.is_double() { Self::plan::<f64> } else { Self::plan::<f32> };
        plan(signal, axes, scaling)
    }

    fn plan<T: Precision>(signal: Element, axes: &[Axis], scaling: Scaling) -> Result<Self> {
        let (last, [input, output]) = (innermost(axes), arrays(signal, axes));
        let along = |axis: usize, factor: f64, arrays: [&Array; 2]| {
            let step = axes[axis].step().expect("it was checked");
            let (len, scaling) = (axes[axis].length as usize, Scaling { factor, ..scaling });
            let make = match step {
                Step::Cosine(_) | Step::Sine(_) => Line::trigonometric::<T>,
                _ if signal.is_complex || axis != last => Line::complex::<T>,
                _ => Line::real::<T>,
            };
            make(&Line { axis, len, step, scaling, arrays })
        };
        let is_idle = |it: &Axis| {
            it.is_loop()
                || it.length == 1 && matches!(it.step(), Some(Step::Forward | Step::Inverse))
        };
        let outer_axes = (0..last).rev().filter(|&axis| !is_idle(&axes[axis]));
        let (mut passes, mut middle_bytes) = (Vec::new(), 0);

        if input.element_bytes > output.element_bytes {
            // The outer passes come first, and fit in neither the output nor the read-only input.
            let (middle, mut from) = (input.packed(), &input);
            for axis in outer_axes {
                passes.push(along(axis, 1.0, [from, &middle])?);
                (from, middle_bytes) = (&middle, middle.count() * middle.element_bytes);
            }
            passes.push(along(last, scaling.factor, [from, &output])?);
        } else {
            passes.push(along(last, scaling.factor, [&input, &output])?);
            for axis in outer_axes {
                passes.push(along(axis, 1.0, [&output, &output])?);
            }
        }
        let highest = Isa::all().rfind(|&isa| passes.iter().any(|pass| pass.needs().isa == isa));
        let short = if let [only] = &passes[..] { only.needs().short } else { None };
        Ok(Self { passes, middle_bytes, short, isa: highest.unwrap_or(Isa::Baseline) })
    }

    /// With the highest ISA of any pass, and the most threads that took part in any.
    #[inline(always)]
    pub fn execution(&self, threads: usize) -> Execution {
        Execution { trace: Trace::VECTOR, isa: self.isa, threads: threads as u16 }
    }

    /// # Safety
    /// The arrays are aligned, have the route's layouts, and are not written by others. They are
    /// apart, or else each line of the first pass shares memory with its own result alone.
    #[inline]
    pub unsafe fn run(&self, input: *const u8, output: *mut u8) -> Result<Execution> {
        // SAFETY: passed on. A lone pass goes from input to output.
        let threads = unsafe {
            match &self.passes[..] {
                [only] => only.run(input, output),
                _ => self.run_passes(input, output),
            }
        };
        threads.map(|threads| self.execution(threads)).ok_or_else(no_room)
    }

    /// Returns the most threads that took part in a pass, or `None` if memory ran short.
    unsafe fn run_passes(&self, input: *const u8, output: *mut u8) -> Option<usize> {
        buffer::with(Slot::Spectrum, self.middle_bytes, |buffer| {
            let middle = if self.middle_bytes == 0 { output } else { buffer };
            let (mut source, mut threads) = (input, 1);
            for (index, pass) in self.passes.iter().enumerate() {
                let target = if index + 1 == self.passes.len() { output } else { middle };
                // SAFETY: `plan` gave each pass the layouts of these arrays.
                threads = threads.max(unsafe { pass.run(source, target) }?);
                source = target;
            }
            Some(threads)
        })?
    }
}

#[cold]
pub(crate) fn no_room() -> Error {
    Error::new(Status::OutOfMemory, "there is no memory to work in")
}
