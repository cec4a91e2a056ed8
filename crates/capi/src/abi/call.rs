//! One call, from its entry to its record.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vitrum_base::{Matrix, RawMat, Run, Scalar, Target};
use vitrum_service::log::tap::{self, Watch};
use vitrum_service::log::{self, Timer, Value};

use super::kinds::{Choice, Layout, Returned, at_least, conjugates, transposes};
use super::{Abi, Checked, Fault, Rule, fault, leniency};

pub struct Routine {
    /// The standard name.
    pub name: &'static str,
    /// Without CBLAS's layout and LAPACK's `info`.
    pub args: &'static [&'static str],
}

pub struct Call {
    pub run: Run<'static>,
    pub abi: Abi,
    pub row_major: bool,
    pub(super) first_null: Option<&'static str>,
    /// Null arrays, less those that have turned out to be empty.
    pub(super) nulls: Cell<u8>,
    /// Whether the routine is one of OpenBLAS's products, which are lenient about empty operands.
    pub is_product: bool,
    flops: u64,
    bytes: u64,
}

/// Runs `work` to its end, whoever cancels the thread. `None` if it panicked.
#[inline(always)]
pub fn shielded<R>(work: impl FnOnce() -> R) -> Option<R> {
    vitrum_service::process::deferring_cancellation(|| catch_unwind(AssertUnwindSafe(work)).ok())
}

/// Runs a routine's body. No panic gets out, a fault is reported, and the call is logged once.
#[inline(always)]
pub fn enter<Output: Returned, const ARGS: usize>(
    routine: &Routine,
    abi: Abi,
    body: impl FnOnce(&mut Call) -> Checked<Output>,
    values: impl FnOnce() -> [Option<Value<'static>>; ARGS],
) -> Output {
    let outcome = shielded(|| {
        let mut call = Call::new(abi)?;
        let watch = tap::watch();
        let timer = watch.needs_record.then(log::start).flatten();
        let output = body(&mut call)?;
        if let Some(timer) = timer {
            call.record(timer, routine, &values(), output.info());
        }
        call.sign(watch);
        Ok(output)
    });
    // A program's `xerbla` may throw, jump or end the thread, so nothing is left to clean up.
    match outcome {
        Some(Ok(output)) => output,
        Some(Err(fault)) => Output::refused(fault::report(routine, abi, &fault)),
        None => {
            fault::report_panic(routine.name);
            Output::refused(routine.args.len() + 1)
        }
    }
}

impl Call {
    #[inline(always)]
    pub fn new(abi: Abi) -> Checked<Self> {
        let row_major = match abi.layout() {
            Some(raw) => Layout::decode(true, "layout", raw)? == b'R',
            None => false,
        };
        let run = Run::new(Target::current());
        let (first_null, nulls, is_product) = (None, Cell::new(0), false);
        Ok(Self { run, abi, row_major, first_null, nulls, is_product, flops: 0, bytes: 0 })
    }

    /// Ends the checks, and says how much work follows: operations as if the type were real, and
    /// elements of operands. An array may be null only if it is empty or there is no work.
    #[inline(always)]
    pub fn begin<T: Scalar>(
        &mut self,
        operations: usize,
        elements: usize,
    ) -> Checked<&Run<'static>> {
        if let Some(name) = self.first_null.filter(|_| operations > 0 && self.nulls.get() > 0) {
            return Err(Fault { name, value: 0, rule: Rule::NotNull });
        }
        self.flops = (operations as u64).wrapping_mul((T::PARTS * T::PARTS) as u64);
        self.bytes = (elements as u64).wrapping_mul(size_of::<T>() as u64);
        Ok(&self.run)
    }

    /// As [`Self::begin`], for work that only moves or compares `elements`.
    pub fn begin_moving<T: Scalar>(&mut self, elements: usize) -> Checked<&Run<'static>> {
        self.begin::<T>(elements, elements)?;
        self.flops = 0;
        Ok(&self.run)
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

    /// Tells the tap how the call was done, if it asked.
    #[inline(always)]
    pub fn sign(&self, watch: Watch) {
        if let Some(receipt) = watch.receipt {
            self.run.sign(receipt);
        }
    }

    #[cold]
    fn record(
        &self,
        timer: Timer,
        routine: &Routine,
        values: &[Option<Value<'static>>],
        info: Option<i64>,
    ) {
        let has_matrix = routine.args.iter().any(|name| name.starts_with("ld") || *name == "uplo");
        let layout = has_matrix.then_some(Value::Text(if self.row_major { "row" } else { "col" }));
        let named = routine.args.iter().copied().zip(values.iter().copied());
        let all =
            [("layout", layout)].into_iter().chain(named).chain([("info", info.map(Value::Int))]);
        // On the stack, since logging has to work when memory is short.
        let (mut args, mut count) = ([("", Value::Int(0)); 20], 0);
        for (slot, arg) in args.iter_mut().zip(all.filter_map(|(name, value)| Some((name, value?))))
        {
            (*slot, count) = (arg, count + 1);
        }
        let call = self.run.record(routine.name, &args[..count]);
        timer.finish(call.flops(self.flops).bytes(self.bytes));
    }
}
