//! The transform of one contiguous line.

use num_complex::Complex;
use vitrum_service::Isa;

use crate::transform::{Short, Transform};
use crate::units::Precision;

pub(crate) trait Kernel: Send + Sync + 'static {
    type In: Copy;
    type Out: Copy;

    fn isa(&self) -> Isa;

    fn scratch_bytes(&self) -> usize;

    /// What `apply` comes down to, if it is as simple as that.
    fn short(&self) -> Option<Short> {
        None
    }

    /// Returns how many threads took part.
    ///
    /// # Safety
    /// The lines have the kernel's lengths. They are apart, or else equal and complex. `scratch` is
    /// from [`crate::buffer`].
    unsafe fn apply(
        &self,
        input: *const Self::In,
        output: *mut Self::Out,
        scratch: *mut u8,
    ) -> usize;
}

impl<T: Precision> Kernel for Transform<T> {
    type In = Complex<T>;
    type Out = Complex<T>;

    fn isa(&self) -> Isa {
        self.isa()
    }

    fn scratch_bytes(&self) -> usize {
        self.scratch_bytes()
    }

    fn short(&self) -> Option<Short> {
        self.short
    }

    #[inline(always)]
    unsafe fn apply(
        &self,
        input: *const Self::In,
        output: *mut Self::Out,
        scratch: *mut u8,
    ) -> usize {
        // SAFETY: passed on.
        unsafe { self.run(input, output, scratch) }
    }
}
