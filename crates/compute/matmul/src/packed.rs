//! Weights in the order that the kernels read them.

use std::fmt;
use std::mem::MaybeUninit;

use vitrum_service::{Error, Result, Status, require};

use crate::args::Data;
use crate::dispatch::full_name;
use crate::engine::{Layout, Method, Plan};
use crate::{DataType, Tensor, out_of_memory};

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "kernels read it")] MaybeUninit<[u32; 16]>);

/// A copy of some weights, made by [`Matmul::pack_weights`](crate::Matmul::pack_weights).
///
/// It serves every matmul that has weights of the same type and sizes, and the same
/// implementation. So one copy does for any number of rows in the source.
pub struct PackedWeights {
    memory: Vec<CacheLine>,
    layout: Layout,
    data_type: DataType,
    dims: Vec<usize>,
    method: Method,
}

fn batch(weights: &Tensor) -> &[usize] {
    &weights.dims[..weights.dims.len() - 2]
}

/// The size of all the packed matrices, if it can be counted.
pub(crate) fn bytes(plan: &Plan, weights: &Tensor) -> Option<usize> {
    let matrices = batch(weights).iter().product();
    plan.layout.words()?.checked_mul(matrices)?.checked_mul(4)
}

impl PackedWeights {
    /// # Safety
    /// `data` must be readable as the tensor, for which the plan was made.
    pub(crate) unsafe fn new(plan: &Plan, weights: &Tensor, data: Data) -> Result<Self> {
        let (layout, mut memory) = (plan.layout, Vec::new());
        let lines =
            bytes(plan, weights).map_or(usize::MAX, |it| it.div_ceil(size_of::<CacheLine>()));
        if memory.try_reserve_exact(lines).is_err() {
            let message = format!("there is no room to pack weights of {}", weights.sizes());
            return Err(Error::new(Status::OutOfMemory, message));
        }
        memory.resize(lines, CacheLine(MaybeUninit::uninit()));
        let words = layout.words().unwrap_or(0);
        for matrix in (0..batch(weights).iter().product()).take_while(|_| words > 0) {
            let (mut offset, mut rest) = (0, matrix);
            for (length, stride) in (2..weights.dims.len()).map(|back| weights.axis(back)) {
                (offset, rest) = (offset + rest % length * stride, rest / length);
            }
            let from = data.start.wrapping_add(offset * weights.data_type.bytes());
            // SAFETY: this is one of the tensor's matrices, and its place in the memory.
            unsafe { plan.pack(from, memory.as_mut_ptr().cast::<u32>().add(matrix * words)) }
                .ok_or_else(out_of_memory)?;
        }
        let (data_type, dims) = (weights.data_type, weights.dims.clone());
        Ok(Self { memory, layout, data_type, dims, method: plan.method })
    }

    /// The words, if they suit a plan for these weights.
    pub(crate) fn words_for(&self, plan: &Plan, weights: &Tensor) -> Result<*const u32> {
        let significant = |dims: &'_ [usize]| dims.iter().take_while(|&&it| it == 1).count();
        let same_dims =
            self.dims[significant(&self.dims)..] == weights.dims[significant(&weights.dims)..];
        let (kind, dims) = (weights.data_type.name(), &weights.dims);
        require!(
            same_dims && (self.layout, self.data_type) == (plan.layout, weights.data_type),
            "weights are {self:?}, but must be {kind} {dims:?} packed for {}",
            full_name(plan.method)
        );
        Ok(self.memory.as_ptr().cast())
    }
}

impl fmt::Debug for PackedWeights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} packed for {}", self.data_type.name(), self.dims, full_name(self.method))
    }
}
