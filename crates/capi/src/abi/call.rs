//! One call, from its entry to its record.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use vitrum_base::{Matrix, RawMat, Run, Scalar, Target};
use vitrum_routines::Cost;
use vitrum_service::log::tap::{self, Watch};
use vitrum_service::log::{self, Stopped, Value};
use vitrum_service::process;

use super::kinds::{Choice, Layout, Returned, at_least, conjugates, transposes};
use super::{Abi, Checked, Fault, Rule, fault, leniency, nan_check};

pub(super) type Arg = (&'static str, Value<'static>);

pub struct Routine {
    /// The standard name.
    pub name: &'static str,
    /// Without CBLAS's layout and LAPACK's `info`.
    pub args: &'static [&'static str],
    /// Its line of the table, which is looked up when a call is first logged.
    line: OnceLock<Option<vitrum_routines::Routine>>,
}

impl Routine {
    /// Fills the places before and after a call's arguments, where the layout and `info` may go.
    pub const SPARE: Arg = ("", Value::Int(0));

    pub const fn new(name: &'static str, args: &'static [&'static str]) -> Self {
        Self { name, args, line: OnceLock::new() }
    }

    pub(super) fn line(&self) -> Option<vitrum_routines::Routine> {
        // Under this lock, no `fork` can find the cell half filled.
        let find = || {
            process::exclusive(|| {
                self.line.get_or_init(|| vitrum_routines::Routine::find(self.name))
            })
        };
        *self.line.get().unwrap_or_else(find)
    }

    fn cost(&self, args: &[Arg]) -> Cost {
        self.line()
            .map_or_else(Cost::default, |line| Cost::of_record(line.stem, line.element(), args))
    }
}

#[derive(Clone)]
pub struct Call<'a> {
    /// It is kept apart, so that the rest can live in registers when only this is passed on.
    pub run: &'a Run<'static>,
    pub abi: Abi,
    pub row_major: bool,
    pub(super) first_null: Option<&'static str>,
    /// Null arrays, less those that have turned out to be empty.
    pub(super) nulls: Cell<u8>,
    /// Whether the routine is one of OpenBLAS's products, which are lenient about empty operands.
    pub is_product: bool,
    pub is_logged: bool,
    /// Set by a routine whose sizes are in arrays, where the table cannot see them.
    pub cost: Option<Cost>,
}

/// Runs `work` to its end, whoever cancels the thread. `None` if it panicked.
#[inline(always)]
fn shielded<R>(work: impl FnOnce() -> R) -> Option<R> {
    process::deferring_cancellation(|| catch_unwind(AssertUnwindSafe(work)).ok())
}

/// What the usual call needs to know, which has no record to write and no cancellation to put off.
#[derive(Clone, Copy)]
pub struct Quiet(&'static Target, Watch);

impl Quiet {
    /// `None` if the call has to go through [`enter`], as the first one does.
    #[inline(always)]
    pub fn new(abi: Abi) -> Option<Self> {
        let target = Target::if_chosen().filter(|_| !abi.is_high_level)?;
        process::is_cancellation_deferred().then_some(())?;
        Some(Self(target, tap::watch_without_record()?))
    }

    /// As [`enter`]. With a body inlined here, all that prepares for records and null arrays folds away.
    #[inline(always)]
    pub fn enter<Output: Returned>(
        self,
        routine: &Routine,
        abi: Abi,
        body: impl FnOnce(&mut Call) -> Checked<Output>,
    ) -> Output {
        let (run, Self(_, watch)) = (Run::new(self.0), self);
        let outcome = catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || body(&mut Call::new(&run, abi)?),
        ));
        if let Ok(Ok(output)) = outcome {
            sign(&run, watch);
            return output;
        }
        conclude(routine, abi, outcome.ok())
    }
}

/// Runs a routine's body. No panic gets out, a fault is reported, and the call is logged once.
#[inline(always)]
pub fn enter<Output: Returned, const ARGS: usize>(
    routine: &Routine,
    abi: Abi,
    body: impl FnOnce(&mut Call) -> Checked<Output>,
    args: impl Fn() -> [Arg; ARGS],
) -> Output {
    let outcome = shielded(|| {
        let run = Run::new(Target::current());
        let mut call = Call::new(&run, abi)?;
        if Output::IS_LAPACK && abi.is_high_level {
            // SAFETY: the caller follows the standard.
            if let Some(position) = unsafe { nan_check::find(routine, call.row_major, &args()) } {
                // The program's own library may have been told not to look.
                tap::refuse();
                return Ok(Output::refused(position));
            }
        }
        let watch = tap::watch();
        let timer = watch.needs_record.then(log::start).flatten();
        call.is_logged = timer.is_some();
        let output = body(&mut call)?;
        if let Some(timer) = timer {
            call.record(timer.stop(), routine, &mut args(), output.info());
        }
        sign(&run, watch);
        Ok(output)
    });
    conclude(routine, abi, outcome)
}

/// A program's `xerbla` may throw, jump or end the thread, so nothing must be left to clean up.
#[inline(always)]
fn conclude<Output: Returned>(
    routine: &Routine,
    abi: Abi,
    outcome: Option<Checked<Output>>,
) -> Output {
    match outcome {
        Some(Ok(output)) => output,
        Some(Err(fault)) => Output::refused(fault::report(routine, abi, fault)),
        None => {
            fault::report_panic(routine.name);
            Output::refused(routine.args.len() + 1)
        }
    }
}

/// Tells the tap how the call was done, if it asked.
#[inline(always)]
fn sign(run: &Run, watch: Watch) {
    if let Some(receipt) = watch.receipt {
        run.sign(receipt);
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    fn new(run: &'a Run<'static>, abi: Abi) -> Checked<Self> {
        let row_major = match abi.layout() {
            Some(raw) => Layout::decode(true, "layout", raw)? == b'R',
            None => false,
        };
        let (first_null, nulls, is_product) = (None, Cell::new(0), false);
        Ok(Self {
            run,
            abi,
            row_major,
            first_null,
            nulls,
            is_product,
            is_logged: false,
            cost: None,
        })
    }

    /// Ends the checks. An array may be null only if it is empty, or if there is no work because one
    /// of these sizes is zero.
    #[inline(always)]
    pub fn begin<const COUNT: usize>(&self, sizes: [usize; COUNT]) -> Checked<&'a Run<'static>> {
        match self.first_null.filter(|_| self.nulls.get() > 0 && !sizes.contains(&0)) {
            Some(name) => Err(Fault { name, value: 0, rule: Rule::NotNull }),
            None => Ok(self.run),
        }
    }

    /// As [`Self::begin`], for work that is also skipped if `alpha` is zero.
    #[inline(always)]
    pub fn begin_scaled<T: Scalar, const COUNT: usize>(
        &self,
        alpha: T,
        sizes: [usize; COUNT],
    ) -> Checked<&'a Run<'static>> {
        if self.first_null.is_some() && alpha.is_zero() { Ok(self.run) } else { self.begin(sizes) }
    }

    /// A matrix in the call's layout. `leading` is that argument's name and value.
    #[inline(always)]
    pub fn matrix<T>(
        &self,
        start: *mut T,
        leading: (&'static str, i64),
        [rows, cols]: [usize; 2],
        transposed: bool,
    ) -> Checked<Matrix<T>> {
        let by_rows = self.row_major != transposed;
        let length = if by_rows { cols } else { rows };
        let leading = match at_least(leading.0, leading.1, length.max(1)) {
            Err(_) if self.is_product && leniency::is_empty_line(leading.1, length) => 1,
            checked => checked?,
        };
        let matrix = Matrix::column_major(start, leading);
        Ok(if by_rows { matrix.transposed() } else { matrix })
    }

    /// An operand that has `size` once the transposition `trans` has been applied.
    #[inline(always)]
    pub fn input<T: Scalar>(
        &self,
        start: *mut T,
        leading: (&'static str, i64),
        size: [usize; 2],
        trans: u8,
    ) -> Checked<RawMat<T>> {
        if start.is_null() && size.contains(&0) {
            self.nulls.set(self.nulls.get().saturating_sub(1));
        }
        let matrix = self.matrix(start, leading, size, transposes(trans))?;
        Ok(RawMat::new(matrix, size[0], size[1]).conj_if(T::IS_COMPLEX && conjugates(trans)))
    }

    /// An operand that is written even when there is nothing to multiply.
    #[inline(always)]
    pub fn output<T: Scalar>(
        &self,
        (name, start): (&'static str, *mut T),
        leading: (&'static str, i64),
        size: [usize; 2],
    ) -> Checked<RawMat<T>> {
        let view = self.input(start, leading, size, b'N')?;
        if start.is_null() && !view.is_empty() {
            return Err(Fault { name, value: 0, rule: Rule::NotNull });
        }
        Ok(view)
    }

    /// An element of an array of the caller's integers.
    ///
    /// # Safety
    /// The array must have that element.
    pub unsafe fn integer(&self, array: *mut (), index: usize) -> i64 {
        // SAFETY: passed on.
        unsafe {
            if self.abi.wide {
                *array.cast::<i64>().add(index)
            } else {
                (*array.cast::<i32>().add(index)).into()
            }
        }
    }

    /// Stores in such an array.
    ///
    /// # Safety
    /// As [`Self::integer`].
    pub unsafe fn set_integer(&self, array: *mut (), index: usize, value: usize) {
        // SAFETY: passed on.
        unsafe {
            match self.abi.wide {
                true => array.cast::<i64>().add(index).write(value as i64),
                false => array.cast::<i32>().add(index).write(value.min(i32::MAX as usize) as i32),
            }
        }
    }

    /// `args` is on the stack, since logging has to work when memory is short.
    #[cold]
    fn record(&self, clock: Stopped, routine: &Routine, args: &mut [Arg], info: Option<i64>) {
        let has_matrix = routine.args.iter().any(|name| name.starts_with("ld") || *name == "uplo");
        let last = args.len() - 1;
        args[0] = ("layout", if self.row_major { "row" } else { "col" }.into());
        args[last] = ("info", info.unwrap_or(0).into());
        let args = &args[usize::from(!has_matrix)..last + usize::from(info.is_some())];
        let cost = self.cost.unwrap_or_else(|| routine.cost(args));
        clock.finish(cost.added_to(self.run.record(routine.name, args)));
    }
}
