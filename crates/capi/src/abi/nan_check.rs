//! LAPACKE's plain names refuse an input that holds NaN. The table of routines says which elements those are.

use std::ffi::c_int;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_routines::{Form, Operand, Structure};
use vitrum_service::log::Value;

use super::Routine;
use super::call::Arg;

/// -1 until it is set or first read.
static IS_ON: AtomicI32 = AtomicI32::new(-1);

#[unsafe(export_name = "LAPACKE_set_nancheck")]
extern "C" fn set(flag: c_int) {
    IS_ON.store((flag != 0).into(), Relaxed);
}

#[unsafe(export_name = "LAPACKE_get_nancheck")]
extern "C" fn get() -> c_int {
    if IS_ON.load(Relaxed) < 0 {
        // SAFETY: the name is a C string, and so is any value.
        set(unsafe {
            libc::getenv(c"LAPACKE_NANCHECK".as_ptr()).as_ref().map_or(1, |it| libc::atoi(it))
        });
    }
    IS_ON.load(Relaxed)
}

/// The position of the first such argument, counting the layout. One that is not validly described is left
/// for the routine to refuse.
///
/// # Safety
/// The arguments must be those of a live call, after one spare.
#[inline(never)]
pub(super) unsafe fn find(routine: &Routine, row_major: bool, args: &[Arg]) -> Option<usize> {
    let value = |name: &str| Some(args.iter().find(|it| it.0 == name)?.1);
    let entry = routine.line().filter(|_| get() != 0)?.entry(&value)?;
    let position = |name: &str| args.iter().position(|it| it.0 == name).map(|at| at + 1);
    let has_nan = |operand: &&Operand| {
        let leading = args.iter().find(|it| it.0.strip_prefix("ld") == Some(operand.name));
        let least = operand.size[usize::from(row_major)] as i64;
        let strides = match (operand.form, leading) {
            (Form::Vector, _) => [1, 0],
            (Form::Dense, Some(&(_, Value::Int(leading)))) if leading >= least => {
                if row_major {
                    [leading as usize, 1]
                } else {
                    [1, leading as usize]
                }
            }
            _ => return false,
        };
        let Some(Value::Address(start @ 1..)) = value(operand.name) else { return false };
        // SAFETY: passed on.
        unsafe { scan(operand, start, strides) }
    };
    let in_scalar = |name| match value(name)? {
        Value::F32(it) if it.is_nan() => position(name),
        Value::F64(it) if it.is_nan() => position(name),
        _ => None,
    };
    let in_array = entry.operands.iter().filter(|it| it.is_read).find(has_nan);
    in_array
        .and_then(|it| position(it.name))
        .or_else(|| ["anorm", "rcond"].into_iter().find_map(in_scalar))
}

/// It goes along whichever axis is contiguous.
unsafe fn scan(operand: &Operand, start: usize, strides: [usize; 2]) -> bool {
    let (mut operand, parts) = (*operand, operand.element.parts());
    if strides[0] != 1 {
        operand.size.reverse();
        operand.reach.reverse();
    }
    let (stride, bytes) = (strides[usize::from(strides[0] == 1)], operand.element.bytes());
    let has_nan = |col: usize, rows: std::ops::Range<usize>| {
        let first =
            std::ptr::with_exposed_provenance::<u8>(start + (col * stride + rows.start) * bytes);
        // SAFETY: these elements are the operand's.
        unsafe {
            match operand.element.real_bytes {
                4 => std::slice::from_raw_parts(first.cast::<f32>(), rows.len() * parts)
                    .iter()
                    .fold(false, |any, it| any | it.is_nan()),
                _ => std::slice::from_raw_parts(first.cast::<f64>(), rows.len() * parts)
                    .iter()
                    .fold(false, |any, it| any | it.is_nan()),
            }
        }
    };
    (0..operand.size[1]).any(|col| match operand.rows_of(col) {
        rows if operand.structure != Structure::UnitDiagonal => has_nan(col, rows),
        rows => {
            has_nan(col, rows.start..rows.end.min(col))
                || has_nan(col, rows.start.max(col + 1)..rows.end)
        }
    })
}
