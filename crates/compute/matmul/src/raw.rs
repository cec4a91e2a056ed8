//! What the C boundary and the tests need, and Rust programs do not. It is not stable.

use vitrum_base::Target;
use vitrum_service::{FpmathMode, Result, require};

use crate::args::{Data, Stored};
pub use crate::engine::{Gain, Method, Precision, bf16_gain};
pub use crate::tensor::MAX_DIMS;
use crate::{Args, DataType, Description, Matmul, PackedWeights, Tensor};

/// Creates one implementation for one target, whatever dispatch would say.
///
/// # Safety
/// The method must suit the types, and its instructions must be able to run.
pub unsafe fn create_on(
    description: &Description,
    target: &Target,
    method: Method,
) -> Option<Matmul> {
    description.check().ok()?;
    // SAFETY: passed on.
    unsafe { Matmul::build(description, target, method, FpmathMode::Strict) }
}

/// The destination's columns.
pub fn columns(matmul: &Matmul) -> usize {
    matmul.description.dst.axis(0).0
}

fn data(name: &str, data_type: DataType, start: *const u8, len: usize) -> Result<Data> {
    let (address, bytes) = (start.addr(), data_type.bytes());
    require!(address != 0 || len == 0, "{name} is null, but must be an array");
    require!(
        address % bytes == 0,
        "{name} is at {address:#x}, but must be aligned to {bytes} bytes"
    );
    Ok(Data { data_type, start, len })
}

fn described(name: &str, tensor: &Tensor, start: *const u8) -> Result<Data> {
    data(name, tensor.data_type, start, tensor.span())
}

/// [`Matmul::pack_weights`]
///
/// # Safety
/// An address that is not null must hold the weights as described.
pub unsafe fn pack(matmul: &Matmul, weights: *const u8) -> Result<PackedWeights> {
    matmul.pack(described("weights", &matmul.description.weights, weights)?)
}

/// The arguments of an execution, from the addresses of the source, weights and destination.
/// `packed` stands in for the weights.
///
/// # Safety
/// An address that is not null must hold its operand as described, for as long as the result is
/// used. The destination must overlap no other.
pub unsafe fn args<'a>(
    matmul: &Matmul,
    [src, weights, dst]: [*const u8; 3],
    packed: Option<&'a PackedWeights>,
    bias: Option<(DataType, *const u8)>,
) -> Result<Args<'a>> {
    let description = &matmul.description;
    let weights = match packed {
        Some(packed) => Stored::Packed(packed),
        None => Stored::Plain(described("weights", &description.weights, weights)?),
    };
    let (src, dst) =
        (described("src", &description.src, src)?, described("dst", &description.dst, dst)?);
    let is_apart = src.start != dst.start || src.len.min(dst.len) == 0;
    require!(is_apart, "dst is src, but must not overlap it");
    let mut args = Args::of(src, weights, dst);
    args.bias = bias.map(|(kind, start)| data("bias", kind, start, columns(matmul))).transpose()?;
    Ok(args)
}
