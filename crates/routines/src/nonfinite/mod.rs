//! Finds NaN and infinity in what a call reads and writes.
//!
//! Only elements that the standard says are referenced are looked at, and only as bits, so no
//! floating-point flag is raised. A call with an invalid argument is not looked into.

mod storage;

use storage::Storage;

use crate::{Args, Interface, Passed, Returns, Value};

/// Which side of a call is looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stage {
    Input,
    Output,
}

/// An operand that is not finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    /// The argument's name, or `result` for a function's value.
    pub operand: &'a str,
    /// Whether the first such number in it is NaN, and not an infinity.
    pub is_nan: bool,
}

/// Whether a real number of this many bytes is NaN or an infinity, if it is either.
fn classify(bits: u64, bytes: usize) -> Option<bool> {
    let exponent: u64 = if bytes == 8 { 0x7ff << 53 } else { 0xff << 56 };
    let magnitude = bits << (65 - 8 * bytes);
    (magnitude >= exponent).then_some(magnitude > exponent)
}

impl<'a> Args<'a> {
    /// The first operand with NaN or an infinity, before or after the call. `returned` has the
    /// floating-point result registers.
    ///
    /// # Safety
    /// These must be the arguments of the live call `passed`.
    pub unsafe fn find_nonfinite(
        &self,
        passed: &Passed,
        stage: Stage,
        returned: &[[u64; 2]],
    ) -> Option<Found<'a>> {
        let failed = self.integer("", "info").is_some_and(|info| info != 0);
        if failed || self.is_query() || self.size("m") == Some(0) || self.size("n")? == 0 {
            return None;
        }
        // Each process has only its own part of ScaLAPACK's `tau`, and no descriptor says which.
        let is_distributed = self.signature.routine.interface == Interface::Scalapack;
        let mut operands = self.entry()?.operands;
        operands.retain(|it| !(is_distributed && it.name == "tau"));
        // ScaLAPACK leaves eigenvectors in `z` even where LAPACK leaves them in `a`.
        operands.retain(|it| it.is_read || it.name != "a" || !self.signature.routine.has("z"));
        let mut arrays = Vec::new();
        for operand in operands {
            // SAFETY: passed on.
            let storage = unsafe { Storage::new(self, passed, &operand) }?;
            if if stage == Stage::Input { operand.is_read } else { operand.is_written } {
                arrays.push((operand.name, storage));
            }
        }
        let in_arrays = || {
            arrays.iter().find_map(|(operand, storage)| {
                // SAFETY: passed on, and every array has turned out to be validly described.
                Some(Found { operand, is_nan: unsafe { storage.scan() }? })
            })
        };
        match stage {
            Stage::Input => self.in_scalars().or_else(in_arrays),
            // SAFETY: passed on.
            Stage::Output => in_arrays().or_else(|| unsafe { self.in_result(passed, returned) }),
        }
    }

    /// Other scalars, such as the bounds of eigenvalues, may be unset or rightly infinite.
    fn in_scalars(&self) -> Option<Found<'a>> {
        let mut found = None;
        self.for_each(|operand, value| {
            let (parts, bytes) = match value {
                Value::F32(re) => ([re.to_bits().into(), 0], 4),
                Value::F64(re) => ([re.to_bits(), 0], 8),
                Value::C32(re, im) => ([re, im].map(|it| it.to_bits().into()), 4),
                Value::C64(re, im) => ([re, im].map(f64::to_bits), 8),
                _ => return,
            };
            if found.is_none() && matches!(operand, "alpha" | "beta" | "c" | "s" | "sb") {
                found = parts
                    .iter()
                    .find_map(|&it| classify(it, bytes))
                    .map(|is_nan| Found { operand, is_nan });
            }
        });
        found
    }

    unsafe fn in_result(&self, passed: &Passed, returned: &[[u64; 2]]) -> Option<Found<'a>> {
        let signature = self.signature;
        let returns = signature.routine.returns();
        let bytes =
            if returns == Returns::Double { 8 } else { signature.routine.element().real_bytes };
        let address = match signature.word_of("", "result") {
            // SAFETY: passed on.
            Some(at) => unsafe { passed.word(at) },
            None if passed.convention.result_first => passed.registers[0],
            None => 0,
        };
        let parts = match returns {
            Returns::Single | Returns::Double => [returned[0][0], 0],
            Returns::Complex if address != 0 => {
                // SAFETY: the routine has stored its result there.
                [0, 1].map(|part| unsafe { crate::capture::real(address, part, bytes) })
            }
            Returns::Complex if bytes == 4 && cfg!(target_arch = "x86_64") => {
                [returned[0][0], returned[0][0] >> 32]
            }
            Returns::Complex => [returned[0][0], returned[1][0]],
            Returns::Nothing | Returns::Index => return None,
        };
        let is_nan = parts.iter().find_map(|&bits| classify(bits, bytes))?;
        Some(Found { operand: "result", is_nan })
    }
}
