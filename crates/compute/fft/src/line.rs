//! The transform of one contiguous line.

use vitrum_base::Real;
use vitrum_service::Isa;

use crate::transform::Short;

/// What a plan must know of a kernel, or of a whole pass.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    /// The highest ISA of its loops.
    pub isa: Isa,
    pub scratch_bytes: usize,
    /// What it comes down to, if it is as simple as that.
    pub short: Option<Short>,
}

pub(crate) trait Kernel: Send + Sync + 'static {
    type Real: Real;
    type In: Copy;
    type Out: Copy;

    fn needs(&self) -> Needs;

    /// Returns how many threads took part.
    ///
    /// # Safety
    /// The lines have the kernel's lengths. They are apart, or else begin together. `scratch` has
    /// the bytes that it needs, from the start of a cache line.
    unsafe fn run(&self, input: *const Self::In, output: *mut Self::Out, scratch: *mut u8)
    -> usize;
}
