//! What only the tap and the Python package call. No header has it.

use vitrum_fft::{GeneralPlan, Scaling};
use vitrum_routines::Element;
use vitrum_routines::transform::Axis;
use vitrum_service::log::tap::{self, Hooks};

/// The tap passes calls only to a library that has this name, which changes with the hooks' layout.
#[unsafe(no_mangle)]
extern "C" fn vitrum_internal_attach_2(hooks: &'static Hooks) {
    _ = std::panic::catch_unwind(|| tap::attach(hooks));
}

#[unsafe(no_mangle)]
extern "C" fn vitrum_internal_unset_num_threads() {
    vitrum_service::unset_num_threads();
}

/// Plans a transform that another library can do as well, so a failure is no error to log.
#[unsafe(no_mangle)]
unsafe extern "C" fn vitrum_internal_fft_plan(
    letter: u8,
    count: usize,
    axes: *const Axis,
    factor: f64,
    is_orthogonal: bool,
    table_bytes: &mut usize,
) -> Option<Box<GeneralPlan>> {
    // SAFETY: the tap gives `count` axes.
    let axes = unsafe { std::slice::from_raw_parts(axes, count) };
    let plan = || GeneralPlan::new(Element::of(letter), axes, Scaling { factor, is_orthogonal });
    let plan = std::panic::catch_unwind(plan).ok()?.ok()?;
    *table_bytes = plan.table_bytes();
    Some(Box::new(plan))
}
