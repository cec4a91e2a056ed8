//! Queues on CUDA and OpenCL devices, with every call logged, and dumps from inside kernels.
//!
//! Drivers are loaded at the first call to [`devices`], so a program builds and runs with none.
//! **The CUDA path has been compiled but never run on a GPU**; `vitrum info --check` verifies it.
//!
//! ```no_run
//! use vitrum_gpu::{DataType, Matrix, Queue};
//!
//! let queue = Queue::new(vitrum_gpu::device("opencl:0")?)?;
//! let a = queue.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
//! let c = queue.zeros(DataType::F32, 4)?;
//! let a = Matrix::row_major(&a, 2, 3);
//! queue.gemm(1.0, a, a.t(), 0.0, Matrix::row_major(&c, 2, 2))?;
//! assert_eq!(queue.download::<f32>(&c)?, [14.0, 32.0, 32.0, 77.0]);
//! # Ok::<(), vitrum_gpu::Error>(())
//! ```
//!
//! # Errors
//! | Status | When |
//! |---|---|
//! | `InvalidArguments` | Sizes or types disagree, an operand passes its buffer's end or is on another device, or a kernel does not compile. Nothing has been written. |
//! | `OutOfMemory` | The device or the host is short of memory. |
//! | `Unimplemented` | The device lacks the type or the operation, or a library that it needs is missing. |
//! | `RuntimeError` | The driver failed, or this process was forked after the drivers were loaded. |
//!
//! The queue stays usable after all but the last.

mod backend;
mod buffer;
mod device;
pub mod dump;
mod element;
mod failure;
mod kernel;
mod matrix;
mod order;
mod queue;

pub use buffer::Buffer;
pub use device::{Device, device, devices, why_absent};
pub use element::{DataType, Element};
pub use half::{bf16, f16};
pub use kernel::{Arg, Grid, Kernel, Source};
pub use matrix::Matrix;
pub use num_complex::Complex;
pub use queue::{Direction, Queue, QueueOptions, Triangle};
pub use vitrum_service::device::{Attribute, Description, Platform};
use vitrum_service::process::locked as lock;
pub use vitrum_service::{Error, FpmathMode, Result, Status};
