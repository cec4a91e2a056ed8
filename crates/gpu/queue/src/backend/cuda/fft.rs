//! cuFFT.

use std::ptr::null_mut;

use super::api::cufft::{self, cufftType as Type};
use super::api::{Checked, Owned, get};
use super::stream::Work;
use crate::backend::{Fft, Place};
use crate::{DataType, Direction, Result};

/// Each plan holds a work area on the device.
const PLANS_KEPT: usize = 8;

pub(super) struct Plan {
    shape: Fft,
    /// It must be idle when it is dropped.
    handle: Owned<cufft::cufftHandle, cufft::cufftResult>,
}

fn kind(shape: &Fft) -> Type {
    match (shape.signal, shape.direction) {
        (DataType::F32, Direction::Forward) => Type::CUFFT_R2C,
        (DataType::F32, Direction::Inverse) => Type::CUFFT_C2R,
        (DataType::F64, Direction::Forward) => Type::CUFFT_D2Z,
        (DataType::F64, Direction::Inverse) => Type::CUFFT_Z2D,
        (DataType::C64, _) => Type::CUFFT_Z2Z,
        _ => Type::CUFFT_C2C,
    }
}

/// Keeps the plans in the order of their last use.
fn plan(work: &mut Work, shape: &Fft) -> Result<cufft::cufftHandle> {
    let plans = &mut work.kept.plans;
    if let Some(index) = plans.iter().position(|it| it.shape == *shape) {
        plans[..=index].rotate_right(1);
        return Ok(plans[0].handle.0);
    }
    cufft::load()?;
    if plans.len() == PLANS_KEPT {
        work.gpu.when_idle(|| plans.truncate(PLANS_KEPT - 1));
    }
    let mut lengths: Vec<_> = shape.lengths.iter().map(|&it| it as i32).collect();
    let (rank, lengths, batch) = (lengths.len() as i32, lengths.as_mut_ptr(), shape.batch as i32);
    // SAFETY: there are `rank` lengths. With no embedding, arrays are packed and strides ignored.
    unsafe {
        let handle = get("cufftPlanMany", |it| {
            cufft::cufftPlanMany(
                it,
                rank,
                lengths,
                null_mut(),
                1,
                0,
                null_mut(),
                1,
                0,
                kind(shape),
                batch,
            )
        })?;
        let plan = Plan { shape: shape.clone(), handle: Owned::new(handle, cufft::cufftDestroy) };
        cufft::cufftSetStream(handle, work.stream.cast()).check("cufftSetStream")?;
        plans.insert(0, plan);
        Ok(handle)
    }
}

/// # Safety
/// As for `Stream::run`.
pub(super) unsafe fn transform(work: &mut Work, shape: &Fft, from: Place, to: Place) -> Result<()> {
    let plan = plan(work, shape)?;
    let sign = if shape.direction == Direction::Forward { -1 } else { 1 };
    // cuFFT overwrites the input of an inverse real transform, so that gets a copy.
    let bytes = shape.spectrum_len() * shape.spectrum().bytes();
    let input = if shape.is_real() && sign == 1 { work.workspace(bytes)? } else { from };
    work.begin()?;
    // SAFETY: the caller vouches for the arrays, and the workspace holds a spectrum.
    let status = unsafe {
        if input != from {
            work.copy(from, input, bytes)?;
        }
        match kind(shape) {
            Type::CUFFT_C2C => cufft::cufftExecC2C(plan, input.pointer(), to.pointer(), sign),
            Type::CUFFT_Z2Z => cufft::cufftExecZ2Z(plan, input.pointer(), to.pointer(), sign),
            Type::CUFFT_R2C => cufft::cufftExecR2C(plan, input.pointer(), to.pointer()),
            Type::CUFFT_D2Z => cufft::cufftExecD2Z(plan, input.pointer(), to.pointer()),
            Type::CUFFT_C2R => cufft::cufftExecC2R(plan, input.pointer(), to.pointer()),
            Type::CUFFT_Z2D => cufft::cufftExecZ2D(plan, input.pointer(), to.pointer()),
        }
    };
    status.check("cufftExec")
}
