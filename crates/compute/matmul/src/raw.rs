//! What the C boundary and the tests need, and Rust programs do not. It is not stable, and it logs
//! no errors.

use vitrum_base::Target;
use vitrum_service::{FpmathMode, Result};

use crate::args::{Data, Stored};
use crate::engine::Method;
use crate::{Args, DataType, Description, Matmul, PackedWeights, Tensor, invalid};

/// The most dimensions of a tensor.
pub const MAX_DIMS: usize = crate::tensor::MAX_DIMS;

/// [`Matmul::new`], or with an index [`Matmul::nth`].
pub fn create(description: &Description, index: Option<usize>) -> Result<Matmul> {
    Matmul::create(description, index)
}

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
    match (start.addr(), data_type.bytes()) {
        (0, _) if len > 0 => invalid(format!("{name} is null, but must be an array")),
        (address, bytes) if address % bytes != 0 => {
            invalid(format!("{name} is at {address:#x}, but must be aligned to {bytes} bytes"))
        }
        _ => Ok(Data { data_type, start, len }),
    }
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
    if src.start == dst.start && src.len.min(dst.len) > 0 {
        return invalid("dst is src, but must not overlap it".to_owned());
    }
    let mut args = Args::of(src, weights, dst);
    args.bias = bias.map(|(kind, start)| data("bias", kind, start, columns(matmul))).transpose()?;
    Ok(args)
}

/// [`Matmul::execute`]
pub fn execute(matmul: &Matmul, args: &Args) -> Result<()> {
    matmul.run(args)
}
