//! `vitrum_fft_*`. Each function has the safety rules that include/vitrum_fft.h gives it.

use std::ffi::{c_int, c_void};
use std::fmt::Display;
use std::mem::MaybeUninit;

use vitrum_fft::{Direction, GeneralPlan, Layout, Plan, Scaling, Strides, routine};
use vitrum_routines::Element;
use vitrum_routines::transform::Axis;
use vitrum_service::{Error, Result, Status};

use super::{at_least, bad, destroy};
use crate::status::guard;

/// The routine in the log for an error that comes before the type is known.
const UNTYPED: &str = "fft";

/// `vitrum_fft_layout_t`.
#[repr(C)]
struct CLayout {
    strides: [i64; 3],
    distance: i64,
}

fn element(signal_type: c_int) -> Option<Element> {
    b"sdcz".get((signal_type as usize).wrapping_sub(1)).copied().map(Element::of)
}

fn bad_type(signal_type: c_int) -> Error {
    bad("type", signal_type, "a vitrum_fft_type_t, 1 to 4")
}

fn all_at_least(least: usize, name: impl Display, values: &[i64]) -> Result<[usize; 3]> {
    let mut sizes = [0; 3];
    for (index, &value) in values.iter().enumerate() {
        sizes[index] = at_least(least, format_args!("{name}[{index}]"), value)?;
    }
    Ok(sizes)
}

impl CLayout {
    fn unsigned(&self, name: &str, rank: usize) -> Result<([usize; 3], usize)> {
        let strides = all_at_least(0, format_args!("{name}->strides"), &self.strides[..rank])?;
        Ok((strides, at_least(0, format_args!("{name}->distance"), self.distance)?))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vitrum_fft_create(
    plan: Option<&mut MaybeUninit<*mut Plan>>,
    signal_type: c_int,
    rank: c_int,
    lengths: *const i64,
    batch: i64,
    signal: Option<&CLayout>,
    spectrum: Option<&CLayout>,
) -> Status {
    guard(element(signal_type).map_or(UNTYPED, routine), || {
        let place = plan.ok_or_else(|| bad("plan", "null", "a place for the plan"))?;
        let element = element(signal_type).ok_or_else(|| bad_type(signal_type))?;
        let rank @ 1..=3 = rank as usize else { return Err(bad("rank", rank, "1, 2 or 3")) };
        if lengths.is_null() {
            return Err(bad("lengths", "null", "an array"));
        }
        // SAFETY: the caller gives `rank` lengths.
        let lengths = unsafe { std::slice::from_raw_parts(lengths, rank) };
        let lengths = all_at_least(1, "lengths", lengths)?;
        let batch = at_least(1, "batch", batch)?;
        let signal = signal.map(|it| it.unsigned("signal", rank)).transpose()?;
        let spectrum = spectrum.map(|it| it.unsigned("spectrum", rank)).transpose()?;
        let [signal, spectrum] = [&signal, &spectrum].map(|side| {
            side.as_ref().map(|&(ref all, distance)| Strides { strides: &all[..rank], distance })
        });
        let layout = Layout { lengths: &lengths[..rank], batch, signal, spectrum };
        place.write(Box::into_raw(Box::new(Plan::new(element, &layout)?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn vitrum_fft_forward(
    plan: Option<&Plan>,
    signal: *const c_void,
    spectrum: *mut c_void,
) -> Status {
    // SAFETY: passed on.
    unsafe { execute(plan, Direction::Forward, signal.cast(), spectrum.cast()) }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn vitrum_fft_inverse(
    plan: Option<&Plan>,
    spectrum: *const c_void,
    signal: *mut c_void,
) -> Status {
    // SAFETY: passed on.
    unsafe { execute(plan, Direction::Inverse, spectrum.cast(), signal.cast()) }
}

#[unsafe(no_mangle)]
extern "C" fn vitrum_fft_destroy(plan: Option<Box<Plan>>) -> Status {
    destroy(UNTYPED, plan)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vitrum_fft_general_create(
    plan: Option<&mut MaybeUninit<*mut GeneralPlan>>,
    signal_type: c_int,
    count: c_int,
    axes: *const Axis,
    scale: f64,
    orthogonal: c_int,
) -> Status {
    // SAFETY: the caller gives `count` axes.
    let axes = (count > 0 && !axes.is_null())
        .then(|| unsafe { std::slice::from_raw_parts(axes, count as usize) });
    let name = element(signal_type).map(|it| GeneralPlan::routine_of(it, axes.unwrap_or_default()));
    guard(name.unwrap_or(UNTYPED), || {
        let place = plan.ok_or_else(|| bad("plan", "null", "a place for the plan"))?;
        let element = element(signal_type).ok_or_else(|| bad_type(signal_type))?;
        at_least(1, "count", count.into())?;
        let axes = axes.ok_or_else(|| bad("axes", "null", "an array"))?;
        let scaling = Scaling { factor: scale, is_orthogonal: orthogonal != 0 };
        place.write(Box::into_raw(Box::new(GeneralPlan::new(element, axes, scaling)?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn vitrum_fft_general_execute(
    plan: Option<&GeneralPlan>,
    input: *const c_void,
    output: *mut c_void,
) -> Status {
    guard(plan.map_or(UNTYPED, GeneralPlan::routine), || {
        let plan = plan.ok_or_else(|| bad("plan", "null", "from vitrum_fft_general_create"))?;
        // SAFETY: the caller vouches for the layouts.
        unsafe { plan.execute(input.cast(), output.cast()) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn vitrum_fft_general_destroy(plan: Option<Box<GeneralPlan>>) -> Status {
    destroy(UNTYPED, plan)
}

/// # Safety
/// Arrays that are not null have the plan's types and spans.
#[inline(always)]
unsafe fn execute(
    plan: Option<&Plan>,
    direction: Direction,
    input: *const u8,
    output: *mut u8,
) -> Status {
    // SAFETY: passed on.
    unsafe {
        match plan.and_then(|plan| plan.execute_if_short(direction, input, output)) {
            Some(_) => Status::Success,
            None => check_and_execute(plan, direction, input, output),
        }
    }
}

/// # Safety
/// As for [`execute`].
#[inline(never)]
unsafe fn check_and_execute(
    plan: Option<&Plan>,
    direction: Direction,
    input: *const u8,
    output: *mut u8,
) -> Status {
    guard(plan.map_or(UNTYPED, |plan| routine(plan.element())), || {
        let plan = plan.ok_or_else(|| bad("plan", "null", "from vitrum_fft_create"))?;
        match direction {
            Direction::Forward => check_arrays(plan, input.addr(), output.addr())?,
            Direction::Inverse => check_arrays(plan, output.addr(), input.addr())?,
        }
        // SAFETY: the caller vouches for the sizes, and the rest was just checked.
        unsafe { plan.execute(direction, input, output) }.map(drop)
    })
}

#[inline(always)]
fn check_arrays(plan: &Plan, signal: usize, spectrum: usize) -> Result<()> {
    let align = plan.element().real_bytes;
    for (name, address) in [("signal", signal), ("spectrum", spectrum)] {
        if address == 0 {
            return Err(bad(name, "null", "an array"));
        }
        if address & (align - 1) != 0 {
            return Err(bad(name, format!("at {address:#x}"), format!("aligned to {align} bytes")));
        }
    }
    if signal == spectrum {
        return plan.check_in_place();
    }
    let [signal_bytes, spectrum_bytes] = plan.byte_spans();
    let (gap, needed) =
        (signal.abs_diff(spectrum), if signal < spectrum { signal_bytes } else { spectrum_bytes });
    if gap < needed {
        let rule = format!("at least {needed} bytes away, so that they do not overlap");
        return Err(bad("spectrum", format!("{gap} bytes from signal"), rule));
    }
    Ok(())
}
