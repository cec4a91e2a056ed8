//! What every routine does around its work: checks sizes, and logs the call once.

use std::marker::PhantomData;

use vitrum_base::{RawMat, Run, Target};
use vitrum_routines::{Cost, Element};
use vitrum_service::log::{self, Timer, Value};

use crate::{Error, ErrorKind, Execution, Result, Scalar};

pub(crate) type Arg = (&'static str, Value<'static>);

#[cold]
pub(crate) fn wrong_size(name: &str, [m, n]: [usize; 2], [rows, cols]: [usize; 2]) -> Error {
    Error::of_kind(
        ErrorKind::ShapeMismatch,
        format!("{name} is {m}x{n}, but must be {rows}x{cols}"),
    )
}

/// A routine's standard name for real and for complex types, less the type's letter.
#[derive(Clone, Copy)]
pub(crate) struct Routine<T>([&'static str; 2], PhantomData<T>);

impl<T: Scalar> Routine<T> {
    pub fn new(name: &'static str) -> Self {
        Self::by_type(name, name)
    }

    pub fn by_type(real: &'static str, complex: &'static str) -> Self {
        Self([real, complex], PhantomData)
    }

    fn stem(self) -> &'static str {
        self.0[usize::from(T::IS_COMPLEX)]
    }

    fn name(self) -> String {
        let stem = self.stem();
        // A complex vector's norm is named for the real result too.
        let real = <T::Real as vitrum_base::Scalar>::PREFIX;
        [if T::IS_COMPLEX && stem == "nrm2" { real } else { "" }, T::PREFIX, stem].concat()
    }

    /// Logs the error, and gives it back.
    #[cold]
    pub fn refuse(self, error: Error) -> Error {
        log::error(&self.name(), &error);
        error
    }

    #[inline]
    pub fn expect_size<U>(
        self,
        name: &str,
        view: RawMat<U>,
        rows: usize,
        cols: usize,
    ) -> Result<()> {
        if (view.rows, view.cols) == (rows, cols) {
            return Ok(());
        }
        Err(self.refuse(wrong_size(name, [view.rows, view.cols], [rows, cols])))
    }

    #[inline]
    pub fn expect_length(self, name: &str, length: usize, wanted: usize) -> Result<()> {
        if length == wanted {
            return Ok(());
        }
        let message = format!("{name} has {length} elements, but must have {wanted}");
        Err(self.refuse(Error::of_kind(ErrorKind::ShapeMismatch, message)))
    }

    /// `describe` is called only if the call is logged.
    #[inline(always)]
    pub fn run<R, const ARGS: usize>(
        self,
        work: impl FnOnce(&Run) -> R,
        describe: impl FnOnce(&R) -> [Arg; ARGS],
    ) -> (R, Execution) {
        let run = Run::new(Target::current());
        let timer = log::start();
        let result = work(&run);
        if let Some(clock) = timer.map(Timer::stop) {
            let args = describe(&result);
            let cost = Cost::of_record(self.stem(), Element::of(T::PREFIX.as_bytes()[0]), &args);
            clock.finish(cost.added_to(run.record(&self.name(), &args)));
        }
        (result, Execution { ran: run.execution(), is_transform: false })
    }
}
