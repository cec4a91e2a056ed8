//! Users' own kernels.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;

use vitrum_gpu::{Arg, Grid, Kernel, Source};
use vitrum_service::{Result, Status};

use super::devices::device;
use super::queues::{element_type, vitrum_gpu_buffer_t, vitrum_gpu_queue_t, vitrum_gpu_type_t};
use super::{array, create, destroy, guard, text};
use crate::api::not_null;
use crate::api::types::number;

/// A kernel, compiled for one device.
pub struct vitrum_gpu_kernel_t(Kernel);

/// CUDA C++ for a CUDA device, or OpenCL C for an OpenCL one.
#[repr(C)]
pub struct vitrum_gpu_source_t {
    /// The kernel to take from the text. On CUDA it is a C++ expression, such as "scale<float>".
    pub name: *const c_char,
    /// It may include "vitrum_dump.h" with no include path.
    pub text: *const c_char,
    /// For the compiler, such as "-DTILE=16".
    pub options: *const *const c_char,
    pub option_count: usize,
    /// The room for one launch's dumps. 0 means 4 MiB.
    pub dump_bytes: usize,
}

/// An argument of a kernel. Leave the fields that do not apply at 0:
///   `buffer`             a buffer
///   `value`, `data_type` one number, which is logged
///   `value`, `size`      a struct or a vector
///   `size`               shared memory: a local pointer on OpenCL, extern __shared__ on CUDA
#[repr(C)]
pub struct vitrum_gpu_arg_t {
    pub buffer: *const vitrum_gpu_buffer_t,
    pub value: *const c_void,
    pub data_type: MaybeUninit<vitrum_gpu_type_t>,
    pub size: usize,
}

/// # Safety
/// Each pointer must be null or what its field says.
unsafe fn source(given: &vitrum_gpu_source_t) -> Result<Source> {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let mut source =
            Source::new(text("source->name", given.name)?, text("source->text", given.text)?);
        for &option in &*array("source->options", given.options, given.option_count)? {
            source = source.option(text("an option", option)?);
        }
        Ok(if given.dump_bytes == 0 { source } else { source.dump_bytes(given.dump_bytes) })
    }
}

/// # Safety
/// Each pointer must be null or what its field says.
unsafe fn argument(given: &vitrum_gpu_arg_t) -> Result<Arg<'_>> {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let bytes =
            |size| array("an argument's value", given.value.cast::<u8>(), size).map(|it| &*it);
        match (given.buffer.as_ref(), number(&given.data_type)) {
            (Some(buffer), _) => Ok((&buffer.0).into()),
            (None, 0) if given.value.is_null() && given.size > 0 => Ok(Arg::shared(given.size)),
            // With nothing set, a buffer was probably meant.
            (None, 0) => Ok(Arg::bytes(bytes(given.size.max(1))?)),
            (None, code) => {
                let data_type = element_type(code)?;
                Arg::number(data_type, bytes(data_type.bytes())?)
            }
        }
    }
}

/// If it does not compile, the status is vitrum_invalid_arguments. vitrum_last_error() may cut the
/// compiler's log short, so any error's message is also written to `log`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_kernel_create(
    kernel: Option<&mut MaybeUninit<*mut vitrum_gpu_kernel_t>>,
    client_id: c_int,
    source: Option<&vitrum_gpu_source_t>,
    log: *mut c_char,
    log_size: usize,
) -> Status {
    guard("gpu_kernel_create", || {
        let created = create("kernel", kernel, || {
            // SAFETY: its pointers are what its fields say.
            let source = unsafe { self::source(not_null("source", source)?) }?;
            Kernel::compile(device(client_id)?, &source).map(vitrum_gpu_kernel_t)
        });
        if !log.is_null() && log_size > 0 {
            let message = created.as_ref().err().map_or("", |error| error.message());
            let len = message.floor_char_boundary(log_size - 1);
            // SAFETY: `log` has room for `log_size` bytes.
            unsafe {
                log.copy_from_nonoverlapping(message.as_ptr().cast(), len);
                log.add(len).write(0);
            }
        }
        created
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_kernel_destroy(kernel: Option<Box<vitrum_gpu_kernel_t>>) -> Status {
    destroy("gpu_kernel_destroy", kernel)
}

/// Starts a kernel. `blocks` and `threads` each have three sizes: x, y and z. If the kernel can
/// dump, this waits for it and prints its dumps on standard output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_launch(
    queue: Option<&vitrum_gpu_queue_t>,
    kernel: Option<&vitrum_gpu_kernel_t>,
    blocks: *const u32,
    threads: *const u32,
    args: *const vitrum_gpu_arg_t,
    arg_count: usize,
) -> Status {
    guard("gpu_launch", || {
        let (queue, kernel) = (&not_null("queue", queue)?.0, &not_null("kernel", kernel)?.0);
        // SAFETY: the arrays have those lengths, and the caller vouches for the kernel.
        unsafe {
            let sizes = |name, sizes: *const u32| {
                not_null(name, sizes.cast::<[u32; 3]>().as_ref()).copied()
            };
            let grid = Grid::new(sizes("blocks", blocks)?, sizes("threads", threads)?);
            let args = (*array("args", args, arg_count)?).iter().map(|it| argument(it));
            let dumps =
                queue.capture(kernel, grid, &args.collect::<Result<Vec<_>>>()?)?.to_string();
            if !dumps.is_empty() {
                // Through C's own stream, so as to stay in order with the program's output.
                let dumps = std::ffi::CString::new(dumps).unwrap_or_default();
                libc::printf(c"%s".as_ptr(), dumps.as_ptr());
            }
        }
        Ok(())
    })
}
