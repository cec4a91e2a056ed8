//! Real lines of even length.
//!
//! A line is read as half as many complex numbers, and the spectra of its even and odd samples are then
//! separated and combined.

use num_complex::Complex;
use vitrum_base::{Target, real};
use vitrum_service::Result;

use crate::Direction;
use crate::kernels::{Mirrors, Unit};
use crate::line::Kernel;
use crate::roots::Roots;
use crate::table::Table;
use crate::transform::Transform;
use crate::units::Precision;

pub(crate) struct EvenLine<T> {
    len: usize,
    /// The transform of the pairs of samples. Its scratch is all that the line needs.
    pub pairs: Transform<T>,
    /// `-i exp(-2πi k / len)` from `k = 1`; conjugated for the inverse.
    twiddles: Table<Complex<T>>,
    unit: &'static Unit,
    /// Multiplies the result.
    factor: f64,
}

impl<T: Precision> EvenLine<T> {
    pub fn new(
        len: usize,
        pairs: Transform<T>,
        direction: Direction,
        factor: f64,
        target: &Target,
    ) -> Result<Self> {
        let (count, roots) = (len / 4, Roots::new(len, direction)?);
        let quarter = if direction == Direction::Forward { -Complex::i() } else { Complex::i() };
        let twiddles = Table::new(count, (1..=count).map(|k| roots.get::<T>(k) * quarter))?;
        let unit = T::units(target).find(|unit| pairs.isa.includes(unit.isa));
        let unit = unit.unwrap_or(&T::UNITS[T::UNITS.len() - 1]);
        Ok(Self { len, pairs, twiddles, unit, factor })
    }

    /// Mixes each bin but the first with its mirror image. Both directions take this same step.
    ///
    /// # Safety
    /// Both have half the line's length, and are apart or equal.
    unsafe fn mix_mirrored(&self, from: *const Complex<T>, to: *mut Complex<T>, scale: f64) {
        let (half, lanes) = (self.len / 2, self.unit.lanes);
        let (pairs, bytes) = ((half - 1) / 2, (half - 1) * size_of::<Complex<T>>());
        let mirrors = Mirrors {
            twiddles: self.twiddles.address().cast(),
            vectors: pairs / lanes,
            bytes,
            scale,
        };
        let scale: T = real(scale);
        // SAFETY: every index is below `half`, and there is a twiddle for each pair.
        unsafe {
            (self.unit.mix_mirrors)(&mirrors, from.add(1).cast(), to.add(1).cast());
            for low in mirrors.vectors * lanes + 1..=pairs {
                let (a, b) =
                    ((*from.add(low)).scale(scale), (*from.add(half - low)).conj().scale(scale));
                let (even, odd) = (a + b, (a - b) * self.twiddles[low - 1]);
                (*to.add(low), *to.add(half - low)) = (even + odd, (even - odd).conj());
            }
            if half.is_multiple_of(2) {
                *to.add(half / 2) = (*from.add(half / 2)).conj().scale(scale + scale);
            }
        }
    }

    /// # Safety
    /// As for [`Kernel::run`], on a line that was planned forward.
    #[inline(always)]
    pub unsafe fn forward(
        &self,
        input: *const T,
        output: *mut Complex<T>,
        scratch: *mut u8,
    ) -> usize {
        let (half, factor) = (self.len / 2, real::<T>(self.factor));
        // SAFETY: there are `len` samples and `half + 1` bins. `Complex<T>` is laid out as `[T; 2]`.
        unsafe {
            let threads = self.pairs.run(input.cast(), output, scratch);
            self.mix_mirrored(output, output, 0.5 * self.factor);
            let Complex { re: even, im: odd } = (*output).scale(factor);
            (*output, *output.add(half)) = ((even + odd).into(), (even - odd).into());
            threads
        }
    }

    /// # Safety
    /// As for [`Kernel::run`], on a line that was planned as an inverse.
    #[inline(always)]
    pub unsafe fn inverse(
        &self,
        input: *const Complex<T>,
        output: *mut T,
        scratch: *mut u8,
    ) -> usize {
        let (half, factor) = (self.len / 2, real::<T>(self.factor));
        // SAFETY: there are `half + 1` bins and `len` samples. `Complex<T>` is laid out as `[T; 2]`.
        unsafe {
            let paired = output.cast::<Complex<T>>();
            let (first, last) = ((*input).re, (*input.add(half)).re);
            self.mix_mirrored(input, paired, self.factor);
            *paired = Complex::new(first + last, first - last).scale(factor);
            self.pairs.run(paired, paired, scratch)
        }
    }
}
