//! Queues and buffers.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::MaybeUninit;

use vitrum_gpu::{Buffer, DataType, Queue, QueueOptions};
use vitrum_service::{Result, Status};

use super::devices::device;
use super::{array, create, destroy, guard};
use crate::api::service::fpmath_mode;
use crate::api::types::{number, vitrum_fpmath_mode_t};
use crate::api::{member, not_null};

/// Does work on one device, in order. Any number of threads may share it.
pub struct vitrum_gpu_queue_t(pub(super) Queue);

/// An array on one device. Any queue of that device may use it, and work on it happens in the order
/// of the calls. It may be destroyed while in use.
pub struct vitrum_gpu_buffer_t(pub(super) Buffer);

/// A buffer's elements. The first six have the numbers of vitrum_data_type_t.
#[repr(C)]
#[allow(dead_code, reason = "they are for C")]
pub enum vitrum_gpu_type_t {
    vitrum_gpu_f16 = 1,
    vitrum_gpu_bf16 = 2,
    vitrum_gpu_f32 = 3,
    vitrum_gpu_s32 = 4,
    vitrum_gpu_s8 = 5,
    vitrum_gpu_u8 = 6,
    vitrum_gpu_f64 = 7,
    /// A pair of floats.
    vitrum_gpu_c32 = 8,
    /// A pair of doubles.
    vitrum_gpu_c64 = 9,
    vitrum_gpu_s16 = 10,
    vitrum_gpu_u16 = 11,
    vitrum_gpu_u32 = 12,
    vitrum_gpu_s64 = 13,
    vitrum_gpu_u64 = 14,
}

pub(super) fn element_type(code: c_uint) -> Result<DataType> {
    use DataType::*;
    let all = [F16, Bf16, F32, I32, I8, U8, F64, C32, C64, I16, U16, U32, I64, U64];
    member(&all, "type", "vitrum_gpu_type_t", code)
}

fn bytes(values: *const c_void, data_type: DataType, count: usize) -> Result<*mut [u8]> {
    array("values", values.cast(), count.saturating_mul(data_type.bytes()))
}

/// With `profiling`, synchronous timing also reports the device's time. With a null `fpmath`,
/// products take the default math mode at each call. A queue on the CPU only moves data.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_queue_create(
    queue: Option<&mut MaybeUninit<*mut vitrum_gpu_queue_t>>,
    client_id: c_int,
    profiling: c_int,
    fpmath: Option<&MaybeUninit<vitrum_fpmath_mode_t>>,
) -> Status {
    guard("gpu_queue_create", || {
        let mut options = QueueOptions::default().profiling(profiling != 0);
        if let Some(mode) = fpmath {
            options = options.fpmath_mode(fpmath_mode("*fpmath", number(mode))?);
        }
        create("queue", queue, || {
            Queue::with_options(device(client_id)?, options).map(vitrum_gpu_queue_t)
        })
    })
}

/// Waits for all its work.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_queue_finish(queue: Option<&vitrum_gpu_queue_t>) -> Status {
    guard("gpu_queue_finish", || not_null("queue", queue)?.0.finish())
}

/// Waits for all its work first. Each destroy function takes null, and does nothing with it.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_queue_destroy(queue: Option<Box<vitrum_gpu_queue_t>>) -> Status {
    destroy("gpu_queue_destroy", queue)
}

/// Makes a buffer of `count` elements: zeros if `values` is null, and otherwise a copy, which waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_buffer_create(
    buffer: Option<&mut MaybeUninit<*mut vitrum_gpu_buffer_t>>,
    queue: Option<&vitrum_gpu_queue_t>,
    data_type: MaybeUninit<vitrum_gpu_type_t>,
    count: usize,
    values: *const c_void,
) -> Status {
    guard("gpu_buffer_create", || {
        let (queue, data_type) = (&not_null("queue", queue)?.0, element_type(number(&data_type))?);
        let make = || match values.is_null() {
            true => queue.zeros(data_type, count),
            // SAFETY: there are `count` elements.
            false => queue.upload_bytes(data_type, unsafe { &*bytes(values, data_type, count)? }),
        };
        create("buffer", buffer, || make().map(vitrum_gpu_buffer_t))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_buffer_destroy(buffer: Option<Box<vitrum_gpu_buffer_t>>) -> Status {
    destroy("gpu_buffer_destroy", buffer)
}

/// Copies `count` elements into a buffer, from its element `offset` on. This waits for the queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_write(
    queue: Option<&vitrum_gpu_queue_t>,
    buffer: Option<&vitrum_gpu_buffer_t>,
    offset: usize,
    count: usize,
    values: *const c_void,
) -> Status {
    guard("gpu_write", || {
        let (queue, buffer) = (&not_null("queue", queue)?.0, &not_null("buffer", buffer)?.0);
        // SAFETY: there are `count` elements.
        queue.write_bytes(buffer, offset, unsafe { &*bytes(values, buffer.data_type(), count)? })
    })
}

/// Copies `count` elements out of a buffer, from its element `offset` on. This waits for the queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_read(
    queue: Option<&vitrum_gpu_queue_t>,
    buffer: Option<&vitrum_gpu_buffer_t>,
    offset: usize,
    count: usize,
    values: *mut c_void,
) -> Status {
    guard("gpu_read", || {
        let (queue, buffer) = (&not_null("queue", queue)?.0, &not_null("buffer", buffer)?.0);
        // SAFETY: there is room for `count` elements, which are only written.
        queue.read_bytes(buffer, offset, unsafe { &mut *bytes(values, buffer.data_type(), count)? })
    })
}

/// Copies one buffer to another of the same type and length. One of them may be on any other
/// device: that copy goes through the host, and waits.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_copy(
    queue: Option<&vitrum_gpu_queue_t>,
    from: Option<&vitrum_gpu_buffer_t>,
    to: Option<&vitrum_gpu_buffer_t>,
) -> Status {
    guard("gpu_copy", || {
        not_null("queue", queue)?.0.copy(&not_null("from", from)?.0, &not_null("to", to)?.0)
    })
}
