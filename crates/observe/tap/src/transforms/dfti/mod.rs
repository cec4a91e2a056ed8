//! oneMKL's DFTI. Once a descriptor has been committed, it is treated as a plan.

mod descriptor;
mod spectrum;

use std::collections::BTreeMap;
use std::sync::Mutex;

use descriptor::{Descriptor, GetValue};
pub use spectrum::Spectrum;
use vitrum_routines::fftw::Role;
use vitrum_service::log::tap::Receipt;
use vitrum_service::process;

use super::execute_for_c;
use crate::binding::Binding;
use crate::discreet::unnoticed;
use crate::recording::{Thread, plans};
use crate::thunk::{Registers, forward};

/// By address. Locked only within `exclusive`.
static NOTED: Mutex<BTreeMap<u64, Descriptor>> = Mutex::new(BTreeMap::new());

fn with_noted<R>(work: impl FnOnce(&mut BTreeMap<u64, Descriptor>) -> Option<R>) -> Option<R> {
    process::exclusive(|| work(&mut *NOTED.lock().ok()?))
}

/// Makes the call. Gives the code on vitrum's receipt, or none if oneMKL did the work.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
#[inline(never)]
pub unsafe fn dispatch(thread: &Thread, binding: &Binding, registers: &mut Registers) -> u64 {
    let (signature, is_computing) = (&binding.signature, binding.fftw_role == Some(Role::Execute));
    // SAFETY: passed on.
    unsafe {
        let handle = signature.plan(&registers.passed(binding.convention));
        if is_computing && let Some(code) = compute(thread, binding, registers, handle) {
            registers.results.integers[0] = 0;
            return code;
        }
        // Once it is freed, another thread may be given its address.
        if signature.routine.stem == "DftiFreeDescriptor" {
            plans::set(handle, None);
            with_noted(|all| all.remove(&handle));
        }
        forward(registers.words().cast_mut().cast(), binding.own, binding.stack_words);
        if !is_computing {
            unnoticed(|| note(binding, registers));
        }
    }
    Receipt::NONE
}

/// Takes in a call that has made or changed a descriptor.
unsafe fn note(binding: &Binding, registers: &Registers) -> Option<()> {
    let (stem, words) = (binding.signature.routine.stem, &registers.integers);
    let has_worked = registers.results.integers[0] == 0;
    // SAFETY: passed on. What oneMKL has accepted can be read.
    unsafe {
        let handle = binding.signature.plan(&registers.passed(binding.convention));
        if let Some(form) = stem.strip_prefix("DftiCreateDescriptor_") {
            let lengths = match form.ends_with("1d") {
                _ if !has_worked => return None,
                true => &[words[2] as i64],
                false => std::slice::from_raw_parts(words[3] as *const i64, words[2] as usize),
            };
            let created = Descriptor::created(form.starts_with('s'), words[1] as i32, lengths)?;
            return with_noted(|all| all.insert(handle, created)).map(drop);
        }
        plans::set(handle, None);
        let mut noted = with_noted(|all| all.remove(&handle));
        if has_worked && stem == "DftiSetValue" {
            noted.as_mut()?.set(
                words[1] as i32,
                words[2],
                f64::from_bits(registers.floats[0][0]),
            )?;
        } else if has_worked && stem == "DftiCommitDescriptor" {
            let get_value = binding.library.object.find(c"DftiGetValue");
            let asked = get_value
                .map(|it| Descriptor::Asked(handle, std::mem::transmute::<usize, GetValue>(it)));
            plans::set(handle, asked.as_ref().or(noted.as_ref())?.plan(binding));
        }
        with_noted(|all| all.insert(handle, noted?)).map(drop)
    }
}

unsafe fn compute(
    thread: &Thread,
    binding: &Binding,
    registers: &Registers,
    handle: u64,
) -> Option<u64> {
    let plan = thread.with(|state| Some(state.plans.get(handle)))?;
    let at = usize::from(binding.signature.is_backward());
    let given =
        [1, if plan.in_place { 1 } else { 2 }].map(|word| registers.integers[word] as usize);
    (!given.contains(&0)).then_some(())?;
    let arrays = [0, 1].map(|side| given[side].wrapping_add_signed(plan.offsets[at][side]));
    let (shadow, spectrum) = (plan.shadows[at]?, plan.spectrum.as_ref().filter(|_| at == 1));
    // SAFETY: the caller's arrays are as the descriptor says.
    unsafe {
        spectrum.is_none_or(|it| it.is_symmetric(arrays[0] as *const u8)).then_some(())?;
        execute_for_c(shadow, thread, arrays, plan.threads, given[0] == given[1])
    }
}
