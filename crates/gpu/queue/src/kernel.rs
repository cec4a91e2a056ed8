//! Users' own kernels: their source, their arguments and the shape of a launch.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::time::Instant;

use vitrum_service::log::Value;

use crate::backend::{Program, cuda};
use crate::element::bytes_of;
use crate::failure::{logged, require};
use crate::{Buffer, DataType, Device, Element, Result, backend, dump};

/// The text of a kernel: CUDA C++ for a CUDA device, OpenCL C for an OpenCL one.
///
/// It may `#include "vitrum_dump.h"` with no include path.
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) options: Vec<String>,
    dump_bytes: usize,
}

impl Source {
    /// The kernel `name` in `text`. On CUDA the name is a C++ expression, such as `scale<float>`.
    pub fn new(name: &str, text: &str) -> Self {
        let text = dump::with_header(name, text);
        Self { name: name.to_owned(), text, options: Vec::new(), dump_bytes: 4 << 20 }
    }

    /// Adds one option for the compiler, such as `-DTILE=16`.
    pub fn option(mut self, option: &str) -> Self {
        self.options.push(option.to_owned());
        self
    }

    /// Sets the room for one launch's dumps, which is otherwise 4 MiB. A record takes 32 bytes,
    /// and 8 more for each value.
    pub fn dump_bytes(self, dump_bytes: usize) -> Self {
        Self { dump_bytes, ..self }
    }

    /// Compiles it as CUDA C++ for an architecture such as `sm_90`, and returns the cubin, or PTX
    /// for one such as `compute_90`. This needs NVRTC, but no GPU and no driver.
    ///
    /// # Errors
    /// `InvalidArguments` with the compiler's log, or `Unimplemented` if NVRTC is not found.
    pub fn to_cubin(&self, architecture: &str) -> Result<Vec<u8>> {
        logged("compile", || {
            self.check()?;
            Ok(cuda::nvrtc::compile(self, architecture)?.image)
        })
    }

    fn check(&self) -> Result<()> {
        let mut strings = [&self.name, &self.text].into_iter().chain(&self.options);
        require!(strings.all(|it| !it.contains('\0')), "a kernel's strings must hold no NUL");
        let bytes = self.dump_bytes;
        require!(bytes <= 1 << 32, "dump_bytes is {bytes}, but must be at most 2^32");
        Ok(())
    }
}

/// A kernel, compiled for one device.
pub struct Kernel {
    pub(crate) name: String,
    pub(crate) device: &'static Device,
    pub(crate) program: ManuallyDrop<Box<dyn Program>>,
    /// Where its dumps go, if it can dump. One launch has it at a time.
    pub(crate) sink: Option<Mutex<Buffer>>,
}

impl Kernel {
    /// Compiles `source` for `device`. This is logged as a creation, and obeys the JIT dump setting.
    ///
    /// # Errors
    /// `InvalidArguments` if it does not compile, with the compiler's log in the message.
    pub fn compile(device: &'static Device, source: &Source) -> Result<Self> {
        logged("compile", || {
            source.check()?;
            let began = Instant::now();
            let program = device.driver()?.compile(source)?;
            let platform = device.description().platform;
            backend::announce(platform, &source.name, &source.text, began, || program.binary());
            let words = dump::SINK_HEADER_WORDS + source.dump_bytes / size_of::<u32>();
            let sink = program.dumps().then(|| Buffer::unfilled(device, DataType::U32, words));
            let (name, sink) = (source.name.clone(), sink.transpose()?.map(Mutex::new));
            Ok(Self { name, device, program: ManuallyDrop::new(program), sink })
        })
    }

    /// Whether it can dump, so that its launches wait.
    pub fn dumps(&self) -> bool {
        self.sink.is_some()
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        if self.device.is_reachable() {
            // SAFETY: the field is not used again.
            unsafe { ManuallyDrop::drop(&mut self.program) };
        }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} on {})", self.name, self.device)
    }
}

/// The shape of a launch, in CUDA's terms. To OpenCL a block is a work-group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// How many blocks there are along x, y and z.
    pub blocks: [u32; 3],
    /// How many threads a block has along x, y and z.
    pub threads: [u32; 3],
}

impl Grid {
    /// A grid along x, y and z.
    pub const fn new(blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self { blocks, threads }
    }

    /// A grid along x alone.
    pub const fn linear(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }
}

/// An argument of a kernel. A `&Buffer` or any [`Element`] converts into one.
#[derive(Clone, Debug)]
pub struct Arg<'a>(pub(crate) Given<'a>);

#[derive(Clone, Debug)]
pub(crate) enum Given<'a> {
    Buffer(&'a Buffer),
    /// The bytes, and how the log shows them.
    Value(Vec<u8>, Option<Value<'static>>),
    Shared(usize),
}

impl Arg<'_> {
    /// A struct or a vector, by value.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self(Given::Value(bytes.to_vec(), None))
    }

    /// One number of a type that is known only at run time. Unlike [`Self::bytes`], it is logged.
    ///
    /// # Errors
    /// `InvalidArguments` unless there are as many bytes as the type has.
    pub fn number(data_type: DataType, bytes: &[u8]) -> Result<Self> {
        let (len, size) = (bytes.len(), data_type.bytes());
        require!(len == size, "there are {len} bytes, but {data_type} has {size}");
        Ok(Self(Given::Value(bytes.to_vec(), Some(data_type.logged(bytes)))))
    }

    /// Shared memory of a size chosen at the launch. On OpenCL it stands for a `local` pointer
    /// parameter. On CUDA it stands for no parameter, and sizes the `extern __shared__` array.
    pub fn shared(bytes: usize) -> Self {
        Self(Given::Shared(bytes))
    }
}

impl<'a> From<&'a Buffer> for Arg<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self(Given::Buffer(buffer))
    }
}

impl<T: Element> From<T> for Arg<'_> {
    fn from(value: T) -> Self {
        let bytes = bytes_of(std::slice::from_ref(&value));
        Self(Given::Value(bytes.to_vec(), Some(T::TYPE.logged(bytes))))
    }
}
