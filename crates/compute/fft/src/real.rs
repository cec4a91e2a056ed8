//! Real lines, by way of complex ones.
//!
//! An even line is read as half as many complex numbers, and the spectra of its even and odd
//! samples are then separated and combined. An odd line is widened to complex.

use std::slice;

use num_complex::Complex;
use vitrum_base::{Target, real};
use vitrum_service::Result;

use crate::Direction;
use crate::line::{Kernel, Needs};
use crate::roots::root;
use crate::table::Table;
use crate::transform::Transform;
use crate::units::Precision;

pub(crate) struct RealForward<T>(pub RealLine<T>);
pub(crate) struct RealInverse<T>(pub RealLine<T>);

pub(crate) struct RealLine<T> {
    len: usize,
    inner: Transform<T>,
    /// For an even line, `-i exp(-2πi k / len)` from `k = 1`; conjugated for the inverse.
    twiddles: Table<Complex<T>>,
}

impl<T: Precision> RealLine<T> {
    pub fn new(len: usize, direction: Direction, target: &Target) -> Result<Self> {
        let (inner_len, count) = if len % 2 == 1 { (len, 0) } else { (len / 2, len / 4) };
        let inner = Transform::new(inner_len, direction, target)?;
        let twiddles = Table::new(count, (1..).map(|k| root(4 * k + len, 4 * len, direction)))?;
        Ok(Self { len, inner, twiddles })
    }

    fn is_odd(&self) -> bool {
        self.len % 2 == 1
    }

    /// Its scratch is the inner transform's, then room for a widened line.
    fn needs(&self) -> Needs {
        let widened = if self.is_odd() { self.len * size_of::<Complex<T>>() } else { 0 };
        Needs {
            isa: self.inner.isa,
            scratch_bytes: self.inner.scratch_bytes() + widened,
            short: None,
        }
    }

    /// Mixes each bin but the first with its mirror image. Both directions take this same step.
    fn mix_mirrored(&self, bins: &mut [Complex<T>], scale: T) {
        let pairs = (bins.len() - 1) / 2;
        let (low, rest) = bins[1..].split_at_mut(pairs);
        let (middle, high) = rest.split_at_mut(rest.len() - pairs);
        for ((low, high), twiddle) in low.iter_mut().zip(high.iter_mut().rev()).zip(&*self.twiddles)
        {
            let (a, b) = (low.scale(scale), high.conj().scale(scale));
            let (even, odd) = (a + b, (a - b) * twiddle);
            (*low, *high) = (even + odd, (even - odd).conj());
        }
        if let [middle] = middle {
            *middle = middle.conj().scale(scale + scale);
        }
    }
}

impl<T: Precision> Kernel for RealForward<T> {
    type In = T;
    type Out = Complex<T>;

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    unsafe fn run(&self, input: *const T, output: *mut Complex<T>, scratch: *mut u8) -> usize {
        let (line, half) = (&self.0, self.0.len / 2);
        // SAFETY: there are `len` samples and `half + 1` bins. `Complex<T>` is laid out as `[T; 2]`.
        unsafe {
            if line.is_odd() {
                let wide = scratch.add(line.inner.scratch_bytes()).cast::<Complex<T>>();
                (0..line.len).for_each(|j| wide.add(j).write((*input.add(j)).into()));
                let threads = line.inner.run(wide, wide, scratch);
                output.copy_from_nonoverlapping(wide, half + 1);
                // Rounding in a convolution can leave a trace there.
                (*output).im = T::zero();
                return threads;
            }
            let threads = line.inner.run(input.cast(), output, scratch);
            line.mix_mirrored(slice::from_raw_parts_mut(output, half), real(0.5));
            let Complex { re: even, im: odd } = *output;
            (*output, *output.add(half)) = ((even + odd).into(), (even - odd).into());
            threads
        }
    }
}

impl<T: Precision> Kernel for RealInverse<T> {
    type In = Complex<T>;
    type Out = T;

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    unsafe fn run(&self, input: *const Complex<T>, output: *mut T, scratch: *mut u8) -> usize {
        let (line, half) = (&self.0, self.0.len / 2);
        // SAFETY: there are `half + 1` bins and `len` samples. `Complex<T>` is laid out as `[T; 2]`.
        unsafe {
            let input = slice::from_raw_parts(input, half + 1);
            if line.is_odd() {
                let wide = scratch.add(line.inner.scratch_bytes()).cast::<Complex<T>>();
                wide.write(input[0].re.into());
                for (k, bin) in input.iter().enumerate().skip(1) {
                    wide.add(k).write(*bin);
                    wide.add(line.len - k).write(bin.conj());
                }
                let threads = line.inner.run(wide, wide, scratch);
                (0..line.len).for_each(|j| output.add(j).write((*wide.add(j)).re));
                return threads;
            }
            let paired = output.cast::<Complex<T>>();
            paired.copy_from_nonoverlapping(input.as_ptr(), half);
            *paired = Complex::new(input[0].re + input[half].re, input[0].re - input[half].re);
            line.mix_mirrored(slice::from_raw_parts_mut(paired, half), T::one());
            line.inner.run(paired, paired, scratch)
        }
    }
}
