//! A stream, its events, and the libraries' handles that are bound to it.

use std::any::Any;
use std::sync::{Mutex, OnceLock};
use std::task::Poll;
use std::time::Duration;

use super::api::driver::{self as cu, CUevent_flags, CUresult, CUstream_flags};
use super::api::{self, Checked, Owned, get};
use super::program::Module;
use super::{Gpu, blas, fft, solver};
use crate::backend::{Driver, Op, Place, Span, Started, Stream, own};
use crate::{Result, lock};

pub(super) struct CudaStream {
    gpu: &'static Gpu,
    stream: cu::CUstream,
    kept: Mutex<Kept>,
}

// SAFETY: a stream may be used from any thread, and the libraries' handles are behind the lock.
unsafe impl Send for CudaStream {}
// SAFETY: as above.
unsafe impl Sync for CudaStream {}

/// What is made at first use and then kept. It must be dropped within the context.
#[derive(Default)]
pub(super) struct Kept {
    pub blas: Option<blas::Handle>,
    pub solver: Option<solver::Handle>,
    pub plans: Vec<fft::Plan>,
    /// The workspace's address and size.
    workspace: Option<(usize, usize)>,
}

/// One operation under way, within the context.
pub(super) struct Work<'a> {
    pub gpu: &'static Gpu,
    pub stream: cu::CUstream,
    pub kept: &'a mut Kept,
    timed: bool,
    start: Option<Event>,
}

impl Work<'_> {
    /// Starts the device's clock. Handles and plans are made first, so that they do not count.
    pub fn begin(&mut self) -> Result<()> {
        if self.timed {
            self.start = Some(record(self.stream, CUevent_flags::CU_EVENT_DEFAULT)?);
        }
        Ok(())
    }

    pub fn workspace(&mut self, bytes: usize) -> Result<Place> {
        let handle = match self.kept.workspace {
            Some((handle, size)) if size >= bytes => handle,
            _ => {
                self.kept.free_workspace(self.gpu);
                let size = bytes.max(1);
                self.kept.workspace.insert((self.gpu.allocate(size)?, size)).0
            }
        };
        Ok(Place { handle, offset: 0 })
    }

    /// # Safety
    /// Both places must have `bytes` bytes.
    pub unsafe fn copy(&self, from: Place, to: Place, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the places.
        unsafe { cu::cuMemcpyDtoDAsync_v2(address(to), address(from), bytes, self.stream) }
            .check("cuMemcpyDtoDAsync")
    }

    /// # Safety
    /// As for `Stream::run`.
    unsafe fn transfer(&mut self, op: Op) -> Result<()> {
        self.begin()?;
        // SAFETY: the caller vouches for the places, and waits before host memory goes away.
        unsafe {
            match op {
                Op::Zero { to, bytes } => {
                    cu::cuMemsetD8Async(address(to), 0, bytes, self.stream).check("cuMemsetD8Async")
                }
                Op::Write { from, to } => cu::cuMemcpyHtoDAsync_v2(
                    address(to),
                    from.as_ptr().cast(),
                    from.len(),
                    self.stream,
                )
                .check("cuMemcpyHtoDAsync"),
                Op::Read { from, to } => cu::cuMemcpyDtoHAsync_v2(
                    to.as_mut_ptr().cast(),
                    address(from),
                    to.len(),
                    self.stream,
                )
                .check("cuMemcpyDtoHAsync"),
                Op::Copy { from, to, bytes } => self.copy(from, to, bytes),
                _ => unreachable!("only transfers are sent here"),
            }
        }
    }

    /// # Safety
    /// As for `Stream::run`.
    unsafe fn start(&mut self, op: Op) -> Result<Started> {
        let by = |library| move |()| Started::untimed(library);
        // SAFETY: the caller vouches for the operation.
        unsafe {
            match op {
                Op::Gemm(gemm) => blas::gemm(self, &gemm),
                Op::Gemv(gemv) => blas::gemv(self, &gemv).map(by("cublas")),
                Op::Factor { a, pivots, info } => {
                    solver::factor(self, &a, pivots, info).map(by("cusolver"))
                }
                Op::Solve { a, pivots, b } => {
                    solver::solve(self, &a, pivots, &b).map(by("cusolver"))
                }
                Op::Fft { shape, from, to } => {
                    fft::transform(self, shape, from, to).map(by("cufft"))
                }
                Op::Launch(it) => own::<Module>(it.program).launch(self, &it).map(by("jit:nvrtc")),
                transfer => self.transfer(transfer).map(by("driver")),
            }
        }
    }
}

fn address(place: Place) -> u64 {
    (place.handle + place.offset) as u64
}

impl Kept {
    fn free_workspace(&mut self, gpu: &Gpu) {
        if let Some((handle, size)) = self.workspace.take() {
            // SAFETY: it is ours, and has just been forgotten.
            unsafe { gpu.free(handle, size) };
        }
    }
}

impl CudaStream {
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        // It must not wait for the rest of the program's work on the default stream.
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: this fills in a local.
        let stream =
            gpu.within(|| unsafe { get("cuStreamCreate", |it| cu::cuStreamCreate(it, flags)) })?;
        Ok(Self { gpu, stream, kept: Mutex::default() })
    }
}

impl Stream for CudaStream {
    unsafe fn run(&self, op: Op<'_>, timed: bool) -> Result<Started> {
        let (gpu, stream) = (self.gpu, self.stream);
        let names_host_memory = matches!(op, Op::Write { .. } | Op::Read { .. });
        let started = gpu.within(|| {
            let mut work = Work { gpu, stream, kept: &mut lock(&self.kept), timed, start: None };
            // SAFETY: the caller vouches for the operation.
            let mut started = unsafe { work.start(op) }?;
            if let Some(start) = work.start {
                let end = record(stream, CUevent_flags::CU_EVENT_DEFAULT)?;
                started.span = Some(Box::new(Events { gpu, pair: Some([start, end]) }));
            }
            Ok(started)
        });
        if names_host_memory { self.finish().and(started) } else { started }
    }

    fn wait_for(&self, other: &dyn Any) -> Result<()> {
        self.gpu.within(|| {
            let event = record(own::<Self>(other).stream, CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
            // SAFETY: both are live. The event may be destroyed while the stream still waits.
            unsafe { cu::cuStreamWaitEvent(self.stream, event.0, 0) }.check("cuStreamWaitEvent")
        })
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: the stream is live.
        self.gpu
            .within(|| unsafe { cu::cuStreamSynchronize(self.stream) }.check("cuStreamSynchronize"))
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        let _ = self.finish();
        let _ = self.gpu.within(|| {
            std::mem::take(&mut *lock(&self.kept)).free_workspace(self.gpu);
            // SAFETY: the stream is live, and is not used again.
            unsafe { cu::cuStreamDestroy_v2(self.stream) }.check("cuStreamDestroy")
        });
    }
}

/// It must be made and dropped within the context.
type Event = Owned<cu::CUevent, CUresult>;

fn record(stream: cu::CUstream, flags: CUevent_flags) -> Result<Event> {
    // SAFETY: the stream is live, and the event is new.
    unsafe {
        let event = get("cuEventCreate", |it| cu::cuEventCreate(it, flags as u32))?;
        let event = Owned::new(event, cu::cuEventDestroy_v2);
        cu::cuEventRecord(event.0, stream).check("cuEventRecord").map(|()| event)
    }
}

struct Events {
    gpu: &'static Gpu,
    pair: Option<[Event; 2]>,
}

// SAFETY: an event may be used from any thread.
unsafe impl Send for Events {}

impl Span for Events {
    fn poll(&self) -> Poll<Option<Duration>> {
        type Elapsed = unsafe extern "C" fn(*mut f32, cu::CUevent, cu::CUevent) -> CUresult;
        static ELAPSED: OnceLock<Option<Elapsed>> = OnceLock::new();
        let Some([start, end]) = &self.pair else { return Poll::Ready(None) };
        // SAFETY: the events are live, and cuda.h gives both names that type. The first came with
        // CUDA 12.8.
        let polled = self.gpu.within(|| unsafe {
            if cu::cuEventQuery(end.0) == CUresult::CUDA_ERROR_NOT_READY {
                return Ok(Poll::Pending);
            }
            let names = ["cuEventElapsedTime_v2", "cuEventElapsedTime"];
            let elapsed = ELAPSED.get_or_init(|| api::optional(&names));
            let ms = elapsed.and_then(|call| get(names[1], |it| call(it, start.0, end.0)).ok());
            Ok(Poll::Ready(ms.map(|ms| Duration::from_nanos((f64::from(ms) * 1e6) as u64))))
        });
        polled.unwrap_or(Poll::Ready(None))
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        let _ = self.gpu.within(|| {
            self.pair = None;
            Ok(())
        });
    }
}
