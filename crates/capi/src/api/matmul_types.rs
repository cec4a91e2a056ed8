//! The matmul's types, as C spells them, and their Rust forms.
#![allow(non_camel_case_types, dead_code, reason = "they are for C")]

use std::ffi::{CString, c_int, c_void};
use std::mem::MaybeUninit;

use vitrum_matmul::{DataType, Description, Matmul, PackedWeights, PostOp, Tensor, raw};
use vitrum_service::Result;

use super::types::number;
use super::{at_least, bad, member};

pub const VITRUM_MAX_RANK: usize = 6;
const _: () = assert!(VITRUM_MAX_RANK == raw::MAX_DIMS);

#[repr(C)]
pub enum vitrum_data_type_t {
    vitrum_f16 = 1,
    vitrum_bf16 = 2,
    vitrum_f32 = 3,
    vitrum_s32 = 4,
    vitrum_s8 = 5,
    vitrum_u8 = 6,
}

/// An operand's type and layout. Its last two dimensions are a matrix, and any before them a batch.
#[repr(C)]
pub struct vitrum_tensor_t {
    pub data_type: MaybeUninit<vitrum_data_type_t>,
    /// From 2 to VITRUM_MAX_RANK.
    pub rank: c_int,
    pub dims: [i64; VITRUM_MAX_RANK],
    /// In elements. If all are 0, the tensor is row-major with no gaps.
    pub strides: [i64; VITRUM_MAX_RANK],
}

/// An operation on each element x of the result, with the numbers alpha and beta.
#[repr(C)]
pub enum vitrum_post_op_t {
    /// x plus alpha times what the destination held.
    vitrum_post_op_sum = 1,
    /// x if it is positive, and otherwise alpha times x.
    vitrum_post_op_relu = 2,
    vitrum_post_op_gelu = 3,
    /// GELU as it is approximated with tanh.
    vitrum_post_op_gelu_tanh = 4,
    vitrum_post_op_silu = 5,
    /// x limited to the range from alpha to beta.
    vitrum_post_op_clamp = 6,
}

/// What can be asked of a matmul, and the type of the answer. Strings last as long as the matmul.
#[repr(C)]
pub enum vitrum_query_t {
    /// const char *, such as "jit:bf16".
    vitrum_query_implementation = 1,
    /// vitrum_cpu_isa_t: the instructions that do the arithmetic.
    vitrum_query_isa = 2,
    /// const char *: the type in which products are formed, "f32", "bf16", "int8" or "int16".
    vitrum_query_precision = 3,
    /// const char *: the kernel for most tiles. not_required if no code is generated.
    vitrum_query_kernel = 4,
    /// size_t: each thread's working memory, with packed weights. not_required if there is none.
    vitrum_query_scratch_bytes = 5,
    /// size_t
    vitrum_query_packed_weights_bytes = 6,
}

/// A description, which is checked when a matmul is created from it.
pub struct vitrum_matmul_desc_t(pub(super) Description);

/// It never changes, so any number of threads may use it at once.
pub struct vitrum_matmul_t {
    pub(super) matmul: Matmul,
    /// The implementation, the precision and the kernel.
    pub(super) names: [CString; 3],
}

/// It serves every matmul that has weights of the same type and sizes, and the same implementation.
pub struct vitrum_packed_weights_t(pub(super) PackedWeights);

/// What one execution works on. Start from all zeros, which means no bias, scale or zero point.
///
/// sum = the sum of (src - src_zero_point) * (weights - weights_zero_point)
/// dst = post_ops(sum * src_scale * weights_scale + bias) / dst_scale + dst_zero_point
#[repr(C)]
pub struct vitrum_matmul_args_t {
    pub src: *const c_void,
    /// Not read if packed_weights is given.
    pub weights: *const c_void,
    pub packed_weights: *const vitrum_packed_weights_t,
    /// It must overlap no other array.
    pub dst: *mut c_void,
    /// One element for each column.
    pub bias: *const c_void,
    /// 0 means vitrum_f32.
    pub bias_type: MaybeUninit<vitrum_data_type_t>,
    /// Whether there is a weights' scale for each column, and not one for all.
    pub weights_scales_per_column: c_int,
    pub src_scale: *const f32,
    pub weights_scales: *const f32,
    pub dst_scale: *const f32,
    /// Those of the inputs must be 0 unless the inputs are bytes.
    pub src_zero_point: i32,
    pub weights_zero_point: i32,
    pub dst_zero_point: i32,
}

pub(super) fn data_type(name: impl std::fmt::Display, number: u32) -> Result<DataType> {
    use DataType::*;
    member(&[F16, Bf16, F32, S32, S8, U8], name, "vitrum_data_type_t", number)
}

pub(super) fn post_op(number: u32, alpha: f32, beta: f32) -> Result<PostOp> {
    use PostOp::*;
    let all = [Sum(alpha), Relu(alpha), Gelu, GeluTanh, Silu, Clamp(alpha, beta)];
    member(&all, "kind", "vitrum_post_op_t", number)
}

pub(super) fn tensor(name: &str, given: Option<&vitrum_tensor_t>) -> Result<Tensor> {
    let given = super::not_null(name, given)?;
    let kind = data_type(format_args!("{name}->data_type"), number(&given.data_type))?;
    let rank @ 2..=VITRUM_MAX_RANK = given.rank as usize else {
        return Err(bad(format_args!("{name}->rank"), given.rank, "from 2 to 6"));
    };
    let sizes = |field: &str, values: &[i64]| -> Result<Vec<usize>> {
        (0..rank).map(|at| at_least(0, format_args!("{name}->{field}[{at}]"), values[at])).collect()
    };
    let (dims, strides) = (sizes("dims", &given.dims)?, sizes("strides", &given.strides)?);
    Ok(match strides.iter().all(|&stride| stride == 0) {
        true => Tensor::new(kind, &dims),
        false => Tensor::strided(kind, &dims, &strides),
    })
}
