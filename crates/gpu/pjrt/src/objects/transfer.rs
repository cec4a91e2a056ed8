//! Uploads, downloads and copies. The device's queue does and logs each one.

use std::ffi::c_int;
use std::slice;

use vitrum_service::process::host_vector;
use vitrum_service::{Error, Result, Status, require};

use super::buffer::Buffer;
use super::client::Client;
use super::device::Device;
use super::event::Event;
use crate::boundary::{Given, Handle};
use crate::layout::Layout;
use crate::shape::Shape;
use crate::strided;

#[repr(C)]
pub struct Upload {
    client: Handle<Client>,
    data: *const u8,
    element_type: c_int,
    dims: Given<i64>,
    byte_strides: Given<i64>,
    /// The data is copied during the call, which each of the four allows.
    host_buffer_semantics: c_int,
    device: Handle<Device>,
    memory: Handle<Device>,
    device_layout: Handle<Layout<Given<i64>>>,
}

#[repr(C)]
pub struct Uploaded {
    done_with_host_buffer: *mut Event,
    buffer: *mut Buffer,
}

pub fn upload(args: &mut Upload) -> Result<Uploaded> {
    args.client.get("client")?;
    let device = args.memory.optional().or(args.device.optional());
    let device = device.ok_or_else(|| Error::invalid_arguments("device and memory are null"))?;
    let shape = Shape::new(args.element_type, args.dims.get("dims")?)?;
    if let Some(layout) = args.device_layout.optional()
        && !shape.is_packed(&layout.strides(&shape)?)
    {
        return Err(Error::new(Status::Unimplemented, "device_layout must be row-major"));
    }
    let packed = shape.packed_strides();
    let strides = Some(args.byte_strides.get("byte_strides")?).filter(|it| !it.is_empty());
    let strides = strides.unwrap_or(&packed);
    shape.span(strides)?;
    require!(shape.bytes == 0 || !args.data.is_null(), "data is null, but the array is not empty");

    let mut gathered;
    // SAFETY: the caller vouches for each element at these strides.
    let bytes = unsafe {
        if shape.bytes > 0 && shape.is_packed(strides) {
            slice::from_raw_parts(args.data, shape.bytes)
        } else {
            gathered = host_vector::<u8>(shape.bytes)?;
            strided::copy(&shape, (args.data, strides), (gathered.as_mut_ptr(), &packed));
            &gathered
        }
    };
    let storage = device.queue()?.upload_bytes(shape.stored_as, bytes)?;
    let buffer = Buffer::holding(storage, shape, device);
    Ok(Uploaded { done_with_host_buffer: Event::ready(Ok(())), buffer })
}

#[repr(C)]
pub struct Download {
    src: Handle<Buffer>,
    host_layout: Handle<Layout<Given<i64>>>,
    dst: *mut u8,
    /// An output, if `dst` is null.
    dst_size: usize,
}

pub fn download(args: &mut Download) -> Result<*mut Event> {
    let buffer = args.src.get("src")?;
    let (shape, packed) = (&buffer.shape, buffer.shape.packed_strides());
    let strides = args.host_layout.optional().map_or(Ok(packed.clone()), |it| it.strides(shape))?;
    if strides.iter().any(|&it| it < 0) {
        // It would be unclear which bytes `dst_size` counts.
        return Err(Error::new(
            Status::Unimplemented,
            "host_layout may not have a negative stride",
        ));
    }
    let (size, needed) = (args.dst_size, shape.span(&strides)?);
    if args.dst.is_null() {
        args.dst_size = needed;
        // XLA downloads an empty array to a null pointer, and then waits for the event.
        return Ok(if needed == 0 { Event::ready(Ok(())) } else { std::ptr::null_mut() });
    }
    require!(size >= needed, "dst_size is {size}, but must be at least {needed}");

    let (storage, queue) = (buffer.storage()?, buffer.device.queue()?);
    // SAFETY: the caller vouches for `dst_size` bytes, and every element is among them.
    unsafe {
        if shape.is_packed(&strides) {
            queue.read_bytes(&storage, 0, slice::from_raw_parts_mut(args.dst, shape.bytes))?;
        } else {
            let mut staged = host_vector(shape.bytes)?;
            queue.read_bytes(&storage, 0, &mut staged)?;
            strided::copy(shape, (staged.as_ptr(), &packed), (args.dst, &strides));
        }
    }
    Ok(Event::ready(Ok(())))
}

#[repr(C)]
pub struct CopyTo {
    buffer: Handle<Buffer>,
    /// A device or a memory.
    target: Handle<Device>,
}

pub fn copy(args: &mut CopyTo) -> Result<*mut Buffer> {
    let (buffer, target) = (args.buffer.get("buffer")?, args.target.get("the destination")?);
    let (storage, queue) = (buffer.storage()?, target.queue()?);
    let copy = queue.copy_of(&storage)?;
    // A copy within one device has only been queued.
    queue.finish()?;
    Ok(Buffer::holding(copy, buffer.shape.clone(), target))
}
