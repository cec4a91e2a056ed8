//! FFTW's calls under `run`.
//!
//! FFTW makes every plan, and the program holds FFTW's own. So wisdom, printing, copying and whatever else takes
//! a plan go on working, and only execution moves.

use vitrum_routines::fftw::Role;
use vitrum_service::log::tap::Receipt;

use super::{cache, execute_for_c};
use crate::binding::Binding;
use crate::discreet::contained;
use crate::recording::Thread;
use crate::recording::plans::{self, Plan};
use crate::thunk::{Registers, forward};

/// Makes the call. Gives the code on vitrum's receipt, or none if FFTW did the work.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
#[inline(never)]
pub unsafe fn dispatch(thread: &Thread, binding: &Binding, registers: &mut Registers) -> u64 {
    let signature = &binding.signature;
    // SAFETY: passed on.
    unsafe {
        match binding.fftw_role {
            Some(Role::Execute) => {
                if let Some(code) = execute(thread, binding, registers) {
                    return code;
                }
            }
            Some(Role::Destroy) => {
                plans::set(signature.plan(&registers.passed(binding.convention)), None)
            }
            _ => {}
        }
        forward(registers.words().cast_mut().cast(), binding.own, binding.stack_words);
        let (made, passed) = (registers.results.integers[0], registers.passed(binding.convention));
        if binding.fftw_role == Some(Role::Plan) && made != 0 {
            let shadow = contained(|| {
                let (letter, axes) = signature.planned_axes(&passed)?;
                cache::acquire(letter, &axes, 1.0)
            });
            let (transform, arrays) =
                (signature.planned(&passed), signature.arrays(&passed).unwrap_or_default());
            plans::set(
                made,
                Some(Plan {
                    transform,
                    threads: binding.threads(),
                    shadows: [shadow, None],
                    arrays,
                    ..Plan::default()
                }),
            );
        }
    }
    Receipt::NONE
}

unsafe fn execute(thread: &Thread, binding: &Binding, registers: &Registers) -> Option<u64> {
    let (signature, passed) = (&binding.signature, registers.passed(binding.convention));
    // SAFETY: passed on. FFTW asks that new arrays have the plan's layouts.
    unsafe {
        let plan = thread.with(|state| Some(state.plans.get(signature.plan(&passed))))?;
        let arrays = signature.arrays(&passed).unwrap_or(plan.arrays);
        execute_for_c(plan.shadows[0]?, thread, arrays, plan.threads, arrays[0] == arrays[1])
    }
}
