//! A plan for one direction, along any axes of arrays with any strides.

use std::ops::Range;

use vitrum_base::Execution;
use vitrum_base::scratch::Slot;
use vitrum_routines::Element;
use vitrum_routines::transform::{self, Axis, Description, Step};
use vitrum_service::log::{self, tap};
use vitrum_service::{Result, process, require};

use crate::array::Array;
use crate::route::{self, Route, Scaling, no_room};
use crate::{buffer, record, table};

/// A checked transform with its tables. It never changes, so threads may share it.
pub struct GeneralPlan {
    signal: Element,
    route: Route,
    input: Array,
    /// The bytes that the input and the output range over.
    reaches: [Range<isize>; 2],
    /// Whether, in one array, each line shares memory with its own result alone.
    works_in_place: bool,
    /// For separate arrays, and for one.
    descriptions: [Description; 2],
    table_bytes: usize,
}

fn check(signal: Element, axes: &[Axis]) -> Result<()> {
    for (index, axis @ Axis { length, kind, .. }) in axes.iter().enumerate() {
        require!(axis.step().is_some(), "axes[{index}].kind is {kind}, but must be from 0 to 10");
        let least = if axis.step() == Some(Step::Cosine(1)) { 2 } else { 1 };
        require!(
            *length >= least,
            "axes[{index}].length is {length}, but must be at least {least}"
        );
    }
    let steps = || axes.iter().filter(|it| !it.is_loop()).filter_map(Axis::step);
    require!(steps().next().is_some(), "every axis is a loop, but some must be transformed");
    let are_fourier = [Step::Forward, Step::Inverse].map(|step| steps().all(|it| it == step));
    let are_real = steps().all(|it| matches!(it, Step::Cosine(_) | Step::Sine(_)));
    require!(
        are_fourier.contains(&true) || are_real && !signal.is_complex,
        "the axes' kinds are {:?}, but must be all forward, all inverse, or cosines and sines of a real type",
        steps().collect::<Vec<_>>()
    );
    Ok(())
}

impl GeneralPlan {
    /// Checks the axes, and plans the transform of such signals.
    pub fn new(signal: Element, axes: &[Axis], scaling: Scaling) -> Result<Self> {
        check(signal, axes)?;
        process::memory_is_ample().then_some(()).ok_or_else(table::no_memory)?;
        let ([input, output], last) = (route::arrays(signal, axes), route::innermost(axes));
        let reaches = input.reach().zip(output.reach());
        require!(reaches.is_some(), "the axes are {axes:?}, but must fit in the address space");
        require!(
            output.has_distinct_elements(),
            "the output has lengths {:?} and strides {:?}, but each step must pass all the elements \
             that smaller steps reach",
            output.lengths,
            output.strides
        );
        let is_alike = |axis: usize| {
            let [from, to] =
                [&input, &output].map(|it| it.strides[axis] * it.element_bytes as isize);
            match axis == last && input.element_bytes != output.element_bytes {
                true => axes[axis].strides == [1, 1],
                false => from == to,
            }
        };
        let works_in_place = input.has_distinct_elements()
            && (0..axes.len()).all(|axis| axes[axis].length == 1 || is_alike(axis));
        let (route, table_bytes) = table::counting_bytes(|| Route::new(signal, axes, scaling));
        Ok(Self {
            signal,
            route: route?,
            input,
            reaches: reaches.unwrap_or_default().into(),
            works_in_place,
            descriptions: [false, true]
                .map(|in_place| Description::new(signal, axes, in_place).expect("it was checked")),
            table_bytes,
        })
    }

    /// The name in the log of a transform with these axes, which may not be valid.
    pub fn routine_of(signal: Element, axes: &[Axis]) -> &'static str {
        let last = axes.iter().rfind(|it| !it.is_loop());
        transform::routine(signal, last.and_then(Axis::step).unwrap_or(Step::Forward))
    }

    /// Its name in the log.
    pub fn routine(&self) -> &'static str {
        self.descriptions[0].routine
    }

    /// The memory that its tables take.
    pub fn table_bytes(&self) -> usize {
        self.table_bytes
    }

    /// Transforms and logs the call. The arrays may overlap. Errors are left for the caller to log.
    ///
    /// # Safety
    /// Arrays that are not null have the plan's layouts, and are not written by others.
    #[inline]
    pub unsafe fn execute(&self, input: *const u8, output: *mut u8) -> Result<()> {
        let align = self.signal.real_bytes;
        for (name, address) in [("input", input.addr()), ("output", output.addr())] {
            require!(address != 0, "{name} is null, but must be an array");
            require!(
                address & (align - 1) == 0,
                "{name} is at {address:#x}, but must be aligned to {align} bytes"
            );
        }
        let watch = tap::watch();
        let timer = watch.needs_record.then(log::start).flatten();
        // SAFETY: passed on.
        let execution = unsafe { self.run(input, output) }?;
        if let Some(timer) = timer {
            record::log_general(timer, &self.descriptions[usize::from(input == output)], execution);
        }
        watch.receipt.inspect(|receipt| record::sign(receipt, execution));
        Ok(())
    }

    #[inline(always)]
    unsafe fn run(&self, input: *const u8, output: *mut u8) -> Result<Execution> {
        let ([read, written], gap) =
            (&self.reaches, output.addr().wrapping_sub(input.addr()) as isize);
        let are_apart = gap >= read.end.saturating_sub(written.start)
            || gap <= read.start.saturating_sub(written.end);
        // SAFETY: passed on. With an array between passes, the first pass has read all of the input.
        // The copy has the input's layout, and its buffer is one that the route does not use.
        unsafe {
            if !(are_apart || gap == 0 && self.works_in_place || self.route.middle_bytes > 0) {
                let copied = buffer::with(Slot::Spectrum, read.len(), |buffer| {
                    let copy = buffer.offset(-read.start);
                    self.input.copy(input, copy);
                    self.route.run(copy, output)
                });
                return copied.unwrap_or_else(|| Err(no_room()));
            }
            if let Some(short) = &self.route.short {
                buffer::on_stack(|work| short.run(input, work, output));
                return Ok(self.route.execution(1));
            }
            self.route.run(input, output)
        }
    }
}
