//! Runs one column of tiles: on a generated kernel if there can be one, else on a precompiled one.

mod precompiled;

use vitrum_base::{Matrix, Real, Target, Trace};
use vitrum_jit::Precision;
use vitrum_jit::{ALayout, Args, Descriptor, Form};

use crate::pack::{self, Panel};

/// # Safety
/// The tile must fit the target's registers, and `args` must describe valid operands in the
/// layouts of `form`.
#[inline(always)]
pub(crate) unsafe fn run<T: Real>(
    target: &Target,
    form: Form,
    cols: usize,
    args: &mut Args<T>,
) -> Trace {
    let (precision, rows) = (Precision::of::<T>(), args.rows);
    let generated = match target.unit() {
        Some(unit) => vitrum_jit::kernel(Descriptor { unit, precision, form, rows, cols }),
        None => None,
    };
    // SAFETY: a target has a unit only if the CPU does, and the caller answers for the operands.
    unsafe {
        match generated {
            Some(kernel) => {
                kernel(args);
                Trace::default()
            }
            None => run_precompiled(target, form, cols, args),
        }
    }
}

/// Runs a column of f32 tiles for another crate, which so needs no copy of the precompiled kernels.
///
/// # Safety
/// The tile must fit the target's registers, and `args` must be valid in the layouts of `form`.
pub unsafe fn run_f32(target: &Target, form: Form, cols: usize, args: &mut Args<f32>) {
    // SAFETY: passed on.
    unsafe { run(target, form, cols, args) };
}

#[cold]
#[inline(never)]
unsafe fn run_precompiled<T: Real>(
    target: &Target,
    form: Form,
    cols: usize,
    args: &Args<T>,
) -> Trace {
    // SAFETY: as `run`.
    unsafe {
        if let Form::Outer(ALayout::Packing, _) = form {
            pack_tiles(target, args);
        }
        target.level().run(precompiled::Tiles { form, cols, args });
    }
    Trace::PRECOMPILED
}

/// Does on its own what a generated kernel does in passing.
unsafe fn pack_tiles<T: Real>(target: &Target, args: &Args<T>) {
    let a = Matrix::column_major(args.a, (args.a_stride / size_of::<T>() as isize) as usize);
    let panel = |tile| {
        let rows = tile * args.rows..(tile + 1) * args.rows;
        Panel::packed(args.packed, args.depth, rows, target.lanes::<T>())
    };
    // SAFETY: the arguments describe A and the buffer for it.
    unsafe { pack::pack(target, a, args.depth, (0..args.tiles).map(panel)) };
}
