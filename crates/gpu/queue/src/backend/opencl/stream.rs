//! An in-order command queue.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::{from_ref, null, with_exposed_provenance_mut};
use std::task::Poll;
use std::time::Duration;

use opencl3::command_queue::{self as cl, CommandQueue};
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::types::{CL_BLOCKING, cl_event};

use super::program::Custom;
use super::routines::Routines;
use super::{Gpu, failed};
use crate::Result;
use crate::backend::{Op, Place, Span, Started, Stream, own};

pub(super) struct Commands {
    gpu: &'static Gpu,
    queue: CommandQueue,
}

impl Commands {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        // Logging can be switched on at any time, and profiling cannot.
        let properties = cl::CL_QUEUE_PROFILING_ENABLE;
        // OpenCL 1.2 has only this form.
        #[allow(deprecated)]
        let queue = CommandQueue::create_default(&gpu.context, properties);
        Ok(Self { gpu, queue: queue.map_err(failed("clCreateCommandQueue"))? })
    }

    fn flush(&self) -> Result<()> {
        self.queue.flush().map_err(failed("clFlush"))
    }
}

impl Stream for Commands {
    unsafe fn run(&self, op: Op<'_>, timed: bool) -> Result<Started> {
        let _admitted = self.gpu.admit();
        let queue = self.queue.get();
        let mut sequence = Sequence { queue: &self.queue, events: Events::default() };
        let memory = |place: Place| with_exposed_provenance_mut(place.handle);
        let mut started = Started::untimed("driver");
        // SAFETY: the caller vouches for the places. Calls that name host memory block, but for the
        // fill's pattern, which the driver copies.
        unsafe {
            match op {
                Op::Zero { to, bytes } => {
                    let (zero, at) = (from_ref(&0u8).cast(), to.offset);
                    let event =
                        cl::enqueue_fill_buffer(queue, memory(to), zero, 1, at, bytes, 0, null());
                    sequence.note(event, "clEnqueueFillBuffer")
                }
                Op::Write { from, to } => {
                    let (at, bytes, from) = (to.offset, from.len(), from.as_ptr().cast());
                    let to = memory(to);
                    let event = cl::enqueue_write_buffer(
                        queue,
                        to,
                        CL_BLOCKING,
                        at,
                        bytes,
                        from,
                        0,
                        null(),
                    );
                    sequence.note(event, "clEnqueueWriteBuffer")
                }
                Op::Read { from, to } => {
                    let (at, bytes, to) = (from.offset, to.len(), to.as_mut_ptr().cast());
                    let from = memory(from);
                    let event =
                        cl::enqueue_read_buffer(queue, from, CL_BLOCKING, at, bytes, to, 0, null());
                    sequence.note(event, "clEnqueueReadBuffer")
                }
                Op::Copy { from, to, bytes } => {
                    let (start, at, from, to) = (from.offset, to.offset, memory(from), memory(to));
                    let event =
                        cl::enqueue_copy_buffer(queue, from, to, start, at, bytes, 0, null());
                    sequence.note(event, "clEnqueueCopyBuffer")
                }
                Op::Launch(launch) => {
                    started.implementation = "jit:opencl";
                    own::<Custom>(launch.program).launch(&mut sequence, &launch)
                }
                computation => {
                    started.implementation = "jit:opencl";
                    Routines::new(self.gpu, &mut sequence).run(computation)
                }
            }?;
        }
        // A driver may otherwise hold the work back until someone waits.
        self.flush()?;
        started.span = timed.then(|| Box::new(sequence.events) as _);
        Ok(started)
    }

    fn wait_for(&self, other: &dyn Any) -> Result<()> {
        let _admitted = self.gpu.admit();
        let other = own::<Self>(other);
        // SAFETY: the list is empty.
        let marker = unsafe { other.queue.enqueue_marker_with_wait_list(&[]) };
        let marker = marker.map_err(failed("clEnqueueMarkerWithWaitList"))?;
        other.flush()?;
        // SAFETY: the event is live, and of this context.
        let barrier = unsafe { self.queue.enqueue_barrier_with_wait_list(&[marker.get()]) };
        barrier.map(drop).map_err(failed("clEnqueueBarrierWithWaitList"))
    }

    fn finish(&self) -> Result<()> {
        let _admitted = self.gpu.admit();
        self.queue.finish().map_err(failed("clFinish"))
    }
}

pub(super) enum Argument<'a> {
    Memory(usize),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Bytes(&'a [u8]),
    Local(usize),
}

/// The commands of one operation.
pub(super) struct Sequence<'a> {
    queue: &'a CommandQueue,
    events: Events,
}

impl Sequence<'_> {
    fn note(&mut self, event: std::result::Result<cl_event, i32>, call: &str) -> Result<()> {
        let Events { first, last } = &mut self.events;
        *(if first.is_none() { first } else { last }) =
            Some(Event::new(event.map_err(failed(call))?));
        Ok(())
    }

    /// # Safety
    /// The arguments must suit the kernel, which must stay within them.
    pub unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        blocks: [usize; 3],
        threads: [usize; 3],
        arguments: &[Argument],
    ) -> Result<()> {
        fn raw<T: ?Sized>(value: &T) -> (usize, *const c_void) {
            (size_of_val(value), from_ref(value).cast())
        }
        for (index, argument) in (0..).zip(arguments) {
            let (size, value) = match argument {
                Argument::Memory(handle) => raw(handle),
                Argument::Int(value) => raw(value),
                Argument::Long(value) => raw(value),
                Argument::Float(value) => raw(value),
                Argument::Double(value) => raw(value),
                Argument::Bytes(bytes) => raw(*bytes),
                Argument::Local(bytes) => (*bytes, null()),
            };
            // SAFETY: `value` is null or points to `size` bytes, which the driver copies.
            unsafe { set_kernel_arg(kernel.get(), index, size, value) }.map_err(|code| {
                failed(&format!("clSetKernelArg for the {size} bytes of argument {index}"))(code)
            })?;
        }
        let all = [0, 1, 2].map(|axis| blocks[axis] * threads[axis]);
        let (queue, all, group) = (self.queue.get(), all.as_ptr(), threads.as_ptr());
        // SAFETY: both arrays have three sizes, and the caller vouches for the kernel.
        let event = unsafe {
            cl::enqueue_nd_range_kernel(queue, kernel.get(), 3, null(), all, group, 0, null())
        };
        self.note(event, "clEnqueueNDRangeKernel")
    }
}

/// An operation's first command, and its last if that is another.
#[derive(Default)]
struct Events {
    first: Option<Event>,
    last: Option<Event>,
}

impl Span for Events {
    fn poll(&self) -> Poll<Option<Duration>> {
        let Some(first) = &self.first else { return Poll::Ready(None) };
        let last = self.last.as_ref().unwrap_or(first);
        // Failures are negative.
        if last.command_execution_status().is_ok_and(|status| status.0 > CL_COMPLETE) {
            return Poll::Pending;
        }
        let times = first.profiling_command_start().ok().zip(last.profiling_command_end().ok());
        Poll::Ready(times.map(|(start, end)| Duration::from_nanos(end.saturating_sub(start))))
    }
}
