//! Replays a BLAS or LAPACK call, by its routine's signature in the table.

use std::time::Duration;

use anyhow::{Result, ensure};
use libloading::Library;
use vitrum_report::routines::Standard;
use vitrum_routines::{Element, Frame, Kind, Needs, Returns, Routine, Signature, Symbol};

use crate::buffer::Buffer;
use crate::{Job, Operands, clock};

/// A library's routine, under one of its names.
pub(crate) struct Function {
    pub address: *const u8,
    pub signature: Signature,
}

impl Function {
    /// Fortran's names come first. A name without decoration may be some other function's.
    pub fn find(library: &Library, routine: Routine) -> Option<Self> {
        let symbols = Symbol::of(routine).filter(|it| it.vouched_by() == it.id);
        // Libraries disagree on how Fortran returns a complex number, but not on CBLAS's way.
        let mut symbols =
            symbols.filter(|it| it.spelling.is_cblas() || it.routine.returns() != Returns::Complex);
        symbols.find_map(|symbol| {
            // SAFETY: only the address is taken.
            let address = *unsafe { library.get::<*const u8>(symbol.name().as_bytes()) }.ok()?;
            Some(Self { address, signature: Signature::new(&symbol) })
        })
    }
}

/// A call that is ready to be made, with the memory that its operands do not include.
struct Call {
    frame: Frame,
    /// Integers are passed as 64 bits, whose low half is what a 32-bit library reads.
    scalars: Vec<(String, Buffer)>,
}

/// Enough for an array that is neither an operand nor `work`. Not every driver answers a query for these,
/// so they are more than any asks for. The pages that it leaves alone cost nothing.
fn spare_length(job: &Job, name: &str) -> usize {
    let (m, n) = (job.value("m").unwrap_or(job.size("n") as i64) as usize, job.size("n"));
    let (short, long) = (m.min(n), m.max(n) + 128);
    match name {
        "rwork" => short * (3 * short + 2 * long) + (256 + job.size("nrhs")) * long,
        // An integer may be twice the size of the routine's numbers.
        "work" => 4 * long,
        "iwork" | "isuppz" | "ifail" => 256 * long,
        _ => 1,
    }
}

impl Call {
    /// A `lwork` of -1 asks how much workspace the routine wants.
    fn new(function: &Function, operands: &mut Operands, lwork: i64) -> Result<Self> {
        let (job, element) = (operands.job, operands.element());
        let mut call = Self { frame: Frame::new(&function.signature), scalars: Vec::new() };
        for argument in function.signature.arguments() {
            let name = &*argument.name;
            if let Some(memory) = operands.memory(name) {
                call.frame.set(argument, memory);
                continue;
            }
            let length = if name == "work" && function.signature.routine.has("lwork") {
                lwork.max(1) as usize
            } else {
                spare_length(job, name)
            };
            let is_real = argument.kind == Kind::Real;
            let element = Element { is_complex: element.is_complex && !is_real, ..element };
            let mut place = Buffer::zeros(element, length)?;
            match argument.kind {
                Kind::Real | Kind::Complex => place.set_real(0, job.scalar(name)),
                Kind::Letter | Kind::Layout => {
                    place.as_mut()[0] = call.frame.option(name, job.option(name));
                }
                Kind::Integer if name == "lwork" => place.as_mut()[0] = lwork,
                Kind::Integer if name.ends_with("work") => {
                    place.as_mut()[0] = spare_length(job, &name[1..]).min(i32::MAX as usize) as i64;
                }
                // A solver has no `m`, but the routine that factors its square matrix may.
                Kind::Integer => {
                    place.as_mut()[0] = job.value(name).unwrap_or(job.size("n") as i64)
                }
                _ => {}
            }
            call.frame.set(argument, place.as_mut());
            call.scalars.push((name.to_owned(), place));
        }
        Ok(call)
    }

    fn scalar(&self, name: &str) -> Option<&Buffer> {
        self.scalars.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// Makes the call once, after a query for its workspace if it has one.
    ///
    /// # Safety
    /// The function's arrays must be among `operands`.
    unsafe fn make(function: &Function, operands: &mut Operands) -> Result<Self> {
        let Function { address, signature } = function;
        let mut call = Self::new(function, operands, -1)?;
        // SAFETY: the frame follows the signature, and `Job::new` has checked the sizes.
        unsafe {
            if let Some(work) = call.scalar("work").filter(|_| signature.routine.has("lwork")) {
                call.frame.call::<()>(*address);
                let lwork = work.get(0).re.min(i32::MAX.into()) as i64;
                call = Self::new(function, operands, lwork.max(operands.job.size("n") as i64))?;
            }
            let value: Option<f64> = match signature.routine.returns() {
                Returns::Double => Some(call.frame.call(*address)),
                Returns::Single => Some(call.frame.call::<f32>(*address).into()),
                Returns::Index => Some(
                    f64::from(call.frame.call::<i32>(*address))
                        + f64::from(signature.spelling.is_cblas()),
                ),
                Returns::Nothing | Returns::Complex => {
                    call.frame.call::<()>(*address);
                    None
                }
            };
            value.inspect(|&value| operands.result.set_real(0, value));
        }
        let info = call.scalar("info").map_or(0, |info| info.as_ref::<i32>()[0]);
        ensure!(info == 0, "wrong result: {} returned info={info}", signature.name);
        Ok(call)
    }
}

/// # Safety
/// As [`crate::replay`].
pub(crate) unsafe fn time(job: &Job, library: &Library, budget: Duration) -> Result<Option<f64>> {
    let routine = &job.standard().routine;
    let Some(function) = Function::find(library, *routine) else { return Ok(None) };
    let mut operands = Operands::new(job)?;
    // A solver is given the factors that the library itself makes.
    if let Some(stem) = operands.entry.factored_by {
        let name = job.standard().name.replace(routine.stem, stem);
        let factoring = Standard::find(&name).and_then(|it| Function::find(library, it.routine));
        let Some(factoring) = factoring else { return Ok(None) };
        // SAFETY: a solver takes every array that its factoring fills.
        unsafe { Call::make(&factoring, &mut operands) }?;
    }
    // SAFETY: `Job::new` has seen to it that every array is an operand.
    let call = unsafe { Call::make(&function, &mut operands) }?;
    operands.check()?;
    // SAFETY: the same call again. Its memory stays where it is.
    let again = || unsafe { call.frame.call::<()>(function.address) };
    // These would overflow or underflow if they were repeated on their own results.
    let spoils = routine.stem.ends_with("scal")
        || routine.has("info")
        || operands.entry.operands.iter().any(|it| it.needs != Needs::Nothing);
    Ok(Some(match spoils {
        true => clock::median_restoring_ns(budget, &mut operands, Operands::restore, |_| again()),
        false => clock::median_ns(budget, again),
    }))
}
