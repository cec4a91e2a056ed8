//! The primitive: created once, executed many times.

use vitrum_base::Target;
use vitrum_service::log::{self, Cache, logged};
use vitrum_service::{Error, FpmathMode, Isa, Result, Status, get_default_fpmath_mode};

use crate::args::{Data, Stored};
use crate::engine::{self, Inputs, Method, Plan};
use crate::record::Facts;
use crate::{Args, Description, Element, PackedWeights, ROUTINE, dispatch, out_of_memory, packed};

/// A matmul with its kernels made. It never changes, so any number of threads may use it at once.
#[derive(Clone, Debug)]
pub struct Matmul {
    pub(crate) description: Description,
    plan: Plan,
    facts: Facts,
}

impl Matmul {
    /// Creates the best implementation. The verbose word `dispatch` shows those passed over.
    ///
    /// # Errors
    /// `InvalidArguments` if the description breaks a rule, and `Unimplemented` for a pair of
    /// input types that is not supported.
    pub fn new(description: &Description) -> Result<Self> {
        logged(ROUTINE, || Self::create(description, None))
    }

    /// Creates the implementation that is `index` places behind the best that vitrum has.
    ///
    /// # Errors
    /// As [`Self::new`]; `Unimplemented`, with the reason, if that implementation is refused; and
    /// `IteratorEnds` past the last.
    pub fn nth(description: &Description, index: usize) -> Result<Self> {
        Self::create(description, Some(index))
    }

    /// Every implementation, best first: created, or refused with the reason.
    ///
    /// # Errors
    /// As [`Self::new`].
    pub fn implementations(
        description: &Description,
    ) -> Result<impl Iterator<Item = Result<Self>>> {
        logged(ROUTINE, || description.check())?;
        Ok((0..dispatch::candidates(description).len()).map(|index| Self::nth(description, index)))
    }

    fn create(description: &Description, index: Option<usize>) -> Result<Self> {
        let timer = log::start_creation();
        description.check()?;
        let (all, problem) = (dispatch::candidates(description), description.problem());
        let mode = description.fpmath_mode.unwrap_or_else(get_default_fpmath_mode);
        let attempt = |&method: &Method| {
            let refusal = dispatch::refusal(method, &problem, mode);
            // SAFETY: a method that is not refused suits the processor and the types.
            let build = || unsafe { Self::build(description, Target::current(), method, mode) };
            if let Some(made) = refusal.is_none().then(build).flatten() {
                return Ok(made);
            }
            let reason = refusal.unwrap_or_else(|| "executable memory is refused or short".into());
            let name = dispatch::full_name(method);
            log::passed_over(ROUTINE, &name, &reason);
            Err(Error::new(Status::Unimplemented, format!("{name}: {reason}")))
        };
        let ended = || {
            Error::new(
                Status::IteratorEnds,
                format!("there are only {} implementations", all.len()),
            )
        };
        let made = match index {
            Some(index) => attempt(all.get(index).ok_or_else(ended)?)?,
            None => {
                dispatch::tell_of_unused_units(description);
                all.iter().find_map(|method| attempt(method).ok()).ok_or_else(ended)?
            }
        };
        if let Some(timer) = timer {
            let cache = if made.plan.generated { Cache::Miss } else { Cache::Hit };
            made.facts
                .with_call(None, made.plan.execution(), true, |call| timer.finish(call, cache));
        }
        Ok(made)
    }

    /// # Safety
    /// As [`Plan::new`], for a description that has been checked.
    pub(crate) unsafe fn build(
        description: &Description,
        target: &Target,
        method: Method,
        mode: FpmathMode,
    ) -> Option<Self> {
        // SAFETY: passed on.
        let plan = unsafe { Plan::new(target, method, description.problem()) }?;
        let facts = Facts::new(description, &plan, mode);
        Some(Self { description: description.clone(), plan, facts })
    }

    /// The implementation's name, such as `jit:bf16`. It starts with `jit` for generated code.
    pub fn implementation(&self) -> &'static str {
        self.plan.method.name()
    }

    /// The instructions that do the arithmetic.
    pub fn isa(&self) -> Isa {
        self.plan.execution().isa()
    }

    /// The type in which products are formed: `f32`, `bf16`, `int8` or `int16`.
    pub fn precision(&self) -> &'static str {
        self.plan.method.precision.name()
    }

    /// The name of the kernel for most tiles, as the log, the dumps and the profilers have it.
    ///
    /// # Errors
    /// `NotRequired` if the implementation needs no generated code.
    pub fn kernel(&self) -> Result<&str> {
        let none = || Error::new(Status::NotRequired, "this matmul needs no generated kernel");
        self.facts.kernel.as_deref().ok_or_else(none)
    }

    /// The working memory that an execution with packed weights needs for each thread. The calling
    /// thread allocates it, and keeps it for the next.
    ///
    /// # Errors
    /// `NotRequired` if it needs none.
    pub fn scratch_bytes(&self) -> Result<usize> {
        match self.plan.scratch_bytes() {
            0 => Err(Error::new(Status::NotRequired, "this matmul needs no working memory")),
            bytes => Ok(bytes),
        }
    }

    /// The size of the weights once they are packed, or `usize::MAX` if it is beyond that.
    pub fn packed_weights_bytes(&self) -> usize {
        packed::bytes(&self.plan, &self.description.weights).unwrap_or(usize::MAX)
    }

    /// Copies the weights into the order that the kernels read, which each execution would
    /// otherwise have to do.
    ///
    /// # Errors
    /// `InvalidArguments` if the slice is not as described, and `OutOfMemory`.
    pub fn pack_weights<T: Element>(&self, weights: &[T]) -> Result<PackedWeights> {
        logged(ROUTINE, || self.pack(Data::of(weights)))
    }

    pub(crate) fn pack(&self, data: Data) -> Result<PackedWeights> {
        let (timer, tensor) = (log::start(), &self.description.weights);
        data.check("weights", tensor)?;
        // SAFETY: the data was just checked against the tensor.
        let packed = unsafe { PackedWeights::new(&self.plan, tensor, data) }?;
        if let Some(timer) = timer {
            self.facts.log_packing(timer, Target::current().isa(), self.packed_weights_bytes());
        }
        Ok(packed)
    }

    /// Computes. The result has the same bits at any thread count.
    ///
    /// # Errors
    /// With the destination untouched: `InvalidArguments` if an argument is not as described, and
    /// `OutOfMemory` if there is no room to work in.
    pub fn execute(&self, args: Args<'_>) -> Result<()> {
        logged(ROUTINE, || self.run(&args))
    }

    fn run(&self, args: &Args) -> Result<()> {
        let finish = args.check(&self.description)?;
        let weights = match args.weights {
            Stored::Plain(data) => engine::Weights::Plain(data.start),
            Stored::Packed(packed) => {
                engine::Weights::Packed(packed.words_for(&self.plan, &self.description.weights)?)
            }
        };
        let (src, dst) = (args.src.start, args.dst.start.cast_mut());
        let timer = log::start();
        // SAFETY: every operand was checked against the description, and `Args` borrows the
        // destination exclusively.
        let execution = unsafe {
            self.plan.execute(&Inputs { src, weights, dst, scalars: [1.0, 0.0], finish })
        };
        let execution = execution.ok_or_else(out_of_memory)?;
        if let Some(timer) = timer {
            let own_kernels = !self.plan.defers(weights);
            self.facts.with_call(Some(args), execution, own_kernels, |call| timer.finish(call));
        }
        Ok(())
    }
}
