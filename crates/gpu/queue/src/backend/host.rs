//! The CPU as a device: it holds buffers, and computes nothing.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr;

use vitrum_service::process;

use super::{Driver, Found, Op, Program, Started, Stream};
use crate::failure::unimplemented;
use crate::{Description, Error, Result, Source, Status};

struct Host;

pub(crate) fn find() -> Found {
    Found { description: Description::host(), open: Box::new(|| Ok(&Host)) }
}

fn layout(bytes: usize) -> Layout {
    Layout::array::<u8>(bytes).expect("a buffer's size fits an isize")
}

fn computes_nothing() -> Error {
    unimplemented("a queue on the cpu only moves data; the vitrum library computes there".into())
}

impl Driver for Host {
    fn allocate(&self, bytes: usize) -> Result<usize> {
        // SAFETY: the size is not 0.
        match unsafe { alloc::alloc(layout(bytes)) }.expose_provenance() {
            0 => Err(Error::new(Status::OutOfMemory, "the allocator refused")),
            address => Ok(address),
        }
    }

    unsafe fn free(&self, handle: usize, bytes: usize) {
        // SAFETY: the caller vouches for the handle and its size.
        unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(handle), layout(bytes)) };
    }

    fn stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(Host))
    }

    fn compile(&'static self, _: &Source) -> Result<Box<dyn Program>> {
        Err(computes_nothing())
    }
}

impl Stream for Host {
    unsafe fn run(&self, op: Op<'_>, _: bool) -> Result<Started> {
        // Threads share buffers, so two copies at once could be a data race.
        // SAFETY: the caller vouches for the places, and the lock keeps other threads off them.
        process::exclusive(|| unsafe {
            match op {
                Op::Zero { to, bytes } => ptr::write_bytes(to.pointer::<u8>(), 0, bytes),
                Op::Write { from, to } => ptr::copy(from.as_ptr(), to.pointer(), from.len()),
                Op::Read { from, to } => ptr::copy(from.pointer(), to.as_mut_ptr(), to.len()),
                Op::Copy { from, to, bytes } => {
                    ptr::copy(from.pointer::<u8>(), to.pointer(), bytes)
                }
                _ => return Err(computes_nothing()),
            }
            Ok(Started::untimed("memcpy"))
        })
    }

    fn wait_for(&self, _: &dyn Any) -> Result<()> {
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }
}
