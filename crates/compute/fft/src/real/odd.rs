//! Real lines of odd length.
//!
//! A merge combines bins that have the same place in their rows. So each real leaf needs only the first half
//! of its row, and the merges do half of their work. The other bins are mirror images of those.
//!
//! The inverse is the same transform. A line's Hartley transform is the real part of its spectrum less the
//! imaginary part, and is its own inverse.

use num_complex::Complex;
use vitrum_base::tuning::cache::LINE_BYTES;

use crate::kernels::{HalfRows, Unit};
use crate::transform::Transform;
use crate::units::Precision;

pub(crate) struct OddLine<T> {
    len: usize,
    pub rows: Transform<T>,
    shape: HalfRows,
    unit: &'static Unit,
}

impl<T: Precision> OddLine<T> {
    /// `rows` was planned for a real line of this length.
    pub fn new(len: usize, rows: Transform<T>, factor: f64) -> Self {
        let (unit, shape) = rows.half_rows(factor);
        Self { len, rows, shape, unit }
    }

    /// The rows' scratch, and then the bins of an inverse.
    pub fn scratch_bytes(&self) -> usize {
        let bins = (self.len + 1) * size_of::<T>();
        self.rows.scratch_bytes() + bins.next_multiple_of(LINE_BYTES)
    }

    /// # Safety
    /// As for [`Kernel::run`](crate::line::Kernel::run).
    #[inline(always)]
    pub unsafe fn forward(
        &self,
        input: *const T,
        output: *mut Complex<T>,
        scratch: *mut u8,
    ) -> usize {
        // SAFETY: the rows are at the start of the scratch, and all input is read before any output is written.
        unsafe {
            let threads = self.rows.make_half_rows(input, scratch);
            (self.unit.unfold)(&self.shape, scratch, output.cast());
            // It is a sum of zeros, whose signs may differ, or what rounding has left in a convolution.
            (*output).im = T::zero();
            threads
        }
    }

    /// # Safety
    /// As for [`Kernel::run`](crate::line::Kernel::run).
    #[inline(always)]
    pub unsafe fn inverse(
        &self,
        input: *const Complex<T>,
        output: *mut T,
        scratch: *mut u8,
    ) -> usize {
        // SAFETY: there is room for `len + 1` real numbers after the rows' scratch.
        unsafe {
            let bins = scratch.add(self.rows.scratch_bytes());
            (self.unit.hartley)(&(self.len, 1.0), input.cast(), bins);
            let threads = self.rows.make_half_rows(bins.cast(), scratch);
            if self.shape.rows == 1 {
                (self.unit.hartley)(&(self.len, self.shape.scale), scratch, output.cast());
            } else {
                (self.unit.unfold)(&self.shape, scratch, bins);
                (self.unit.hartley)(&(self.len, 1.0), bins, output.cast());
            }
            threads
        }
    }
}
