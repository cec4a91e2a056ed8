//! `vitrum_matmul_*`

use std::ffi::{CString, c_char, c_int, c_uint, c_void};
use std::mem::MaybeUninit;

use vitrum_matmul::{DataType, Description, Matmul, raw};
use vitrum_service::{Result, Status};

use super::matmul_types::*;
use super::service::fpmath_mode;
use super::types::{number, vitrum_fpmath_mode_t};
use super::{at_least, bad, create, destroy, not_null};
use crate::status::guard;

const ROUTINE: &str = "matmul";

fn amend(
    desc: Option<&mut vitrum_matmul_desc_t>,
    change: impl FnOnce(Description) -> Result<Description>,
) -> Status {
    guard(ROUTINE, || {
        let description = &mut not_null("desc", desc)?.0;
        *description = change(description.clone())?;
        Ok(())
    })
}

fn build(desc: Option<&vitrum_matmul_desc_t>, index: Option<usize>) -> Result<vitrum_matmul_t> {
    let desc = &not_null("desc", desc)?.0;
    let matmul = index.map_or_else(|| Matmul::new(desc), |index| Matmul::nth(desc, index))?;
    let names = [matmul.implementation(), matmul.precision(), matmul.kernel().unwrap_or("")];
    Ok(vitrum_matmul_t { names: names.map(|it| CString::new(it).unwrap_or_default()), matmul })
}

/// Describes dst = src * weights, for matrices of m by k, k by n and m by n. An input's batch
/// dimension may be 1, or missing at the front. The inputs are both floating-point or both bytes.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_desc_create(
    desc: Option<&mut MaybeUninit<*mut vitrum_matmul_desc_t>>,
    src: Option<&vitrum_tensor_t>,
    weights: Option<&vitrum_tensor_t>,
    dst: Option<&vitrum_tensor_t>,
) -> Status {
    guard(ROUTINE, || {
        create("desc", desc, || {
            let (src, weights) = (tensor("src", src)?, tensor("weights", weights)?);
            Ok(vitrum_matmul_desc_t(Description::new(src, weights, tensor("dst", dst)?)))
        })
    })
}

/// Adds an operation, which follows the scales, the bias and those added before it.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_desc_append_post_op(
    desc: Option<&mut vitrum_matmul_desc_t>,
    kind: MaybeUninit<vitrum_post_op_t>,
    alpha: f32,
    beta: f32,
) -> Status {
    amend(desc, |it| Ok(it.post_op(post_op(number(&kind), alpha, beta)?)))
}

/// Sets the math mode, in place of the default at the time of creation.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_desc_set_fpmath_mode(
    desc: Option<&mut vitrum_matmul_desc_t>,
    mode: MaybeUninit<vitrum_fpmath_mode_t>,
) -> Status {
    amend(desc, |it| Ok(it.fpmath_mode(fpmath_mode("mode", number(&mode))?)))
}

/// Null is allowed, here and in the other functions that destroy.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_desc_destroy(desc: Option<Box<vitrum_matmul_desc_t>>) -> Status {
    destroy(ROUTINE, desc)
}

/// Creates the best implementation. The description may be destroyed afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_create(
    matmul: Option<&mut MaybeUninit<*mut vitrum_matmul_t>>,
    desc: Option<&vitrum_matmul_desc_t>,
) -> Status {
    guard(ROUTINE, || create("matmul", matmul, || build(desc, None)))
}

/// Creates the implementation that is `index` places behind the best that vitrum has. One that is
/// refused gives unimplemented, with the reason in vitrum_last_error(). Past the last: iterator_ends.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_create_nth(
    matmul: Option<&mut MaybeUninit<*mut vitrum_matmul_t>>,
    desc: Option<&vitrum_matmul_desc_t>,
    index: c_int,
) -> Status {
    guard(ROUTINE, || {
        create("matmul", matmul, || build(desc, Some(at_least(0, "index", index.into())?)))
    })
}

/// `result` points to a variable of the type that `what` names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_matmul_query(
    matmul: Option<&vitrum_matmul_t>,
    what: MaybeUninit<vitrum_query_t>,
    result: *mut c_void,
) -> Status {
    guard(ROUTINE, || {
        let vitrum_matmul_t { matmul, names } = not_null("matmul", matmul)?;
        let result = not_null("result", std::ptr::NonNull::new(result))?;
        // SAFETY: the caller gives a place of the answer's type.
        unsafe {
            let name = |at: usize| result.cast::<*const c_char>().write(names[at].as_ptr());
            match number(&what) {
                1 => name(0),
                2 => result.cast().write(matmul.isa() as c_uint),
                3 => name(1),
                4 => matmul.kernel().map(|_| name(2))?,
                5 => result.cast::<usize>().write(matmul.scratch_bytes()?),
                6 => result.cast::<usize>().write(matmul.packed_weights_bytes()),
                other => return Err(bad("what", other as c_int, "a vitrum_query_t, 1 to 6")),
            }
        }
        Ok(())
    })
}

/// Copies the weights into the order that the kernels read, which each execution would otherwise
/// have to do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_matmul_pack_weights(
    packed: Option<&mut MaybeUninit<*mut vitrum_packed_weights_t>>,
    matmul: Option<&vitrum_matmul_t>,
    weights: *const c_void,
) -> Status {
    guard(ROUTINE, || {
        create("packed", packed, || {
            let matmul = &not_null("matmul", matmul)?.matmul;
            // SAFETY: the caller gives the weights that it described.
            unsafe { raw::pack(matmul, weights.cast()) }.map(vitrum_packed_weights_t)
        })
    })
}

/// The result has the same bits at any thread count. Sums of bytes are exact, and wrap at the
/// limits of int32_t. The result is rounded to nearest, ties to even, and an integer one saturates.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn vitrum_matmul_execute(
    matmul: Option<&vitrum_matmul_t>,
    args: Option<&vitrum_matmul_args_t>,
) -> Status {
    guard(ROUTINE, || {
        let (matmul, given) = (&not_null("matmul", matmul)?.matmul, not_null("args", args)?);
        let bias = match number(&given.bias_type) {
            _ if given.bias.is_null() => None,
            0 => Some((DataType::F32, given.bias.cast())),
            number => Some((data_type("bias_type", number)?, given.bias.cast())),
        };
        // SAFETY: each pointer is null or to what its field says.
        unsafe {
            let packed = given.packed_weights.as_ref().map(|it| &it.0);
            let arrays = [given.src.cast(), given.weights.cast(), given.dst.cast_const().cast()];
            let mut args = raw::args(matmul, arrays, packed, bias)?;
            if let Some(&scale) = given.src_scale.as_ref() {
                args = args.src_scale(scale);
            }
            if !given.weights_scales.is_null() {
                let count =
                    if given.weights_scales_per_column != 0 { raw::columns(matmul) } else { 1 };
                args = args.weights_scales(std::slice::from_raw_parts(given.weights_scales, count));
            }
            if let Some(&scale) = given.dst_scale.as_ref() {
                args = args.dst_scale(scale);
            }
            let (src, weights) = (given.src_zero_point, given.weights_zero_point);
            matmul.execute(args.zero_points(src, weights, given.dst_zero_point))
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_matmul_destroy(matmul: Option<Box<vitrum_matmul_t>>) -> Status {
    destroy(ROUTINE, matmul)
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_packed_weights_destroy(
    packed: Option<Box<vitrum_packed_weights_t>>,
) -> Status {
    destroy(ROUTINE, packed)
}
