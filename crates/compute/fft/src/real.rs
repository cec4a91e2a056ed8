//! Real lines, by way of complex ones.
//!
//! An even line is read as half as many complex numbers, and the spectra of its even and odd
//! samples are then separated and combined. An odd line is widened to complex.

use std::slice;

use num_complex::Complex;
use vitrum_base::{Target, real};
use vitrum_service::Result;

use crate::Direction;
use crate::kernels::{Mirrors, Unit};
use crate::line::{Kernel, Needs};
use crate::roots::Roots;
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
    unit: &'static Unit,
    /// Multiplies the result.
    factor: f64,
}

impl<T: Precision> RealLine<T> {
    pub fn new(len: usize, direction: Direction, factor: f64, target: &Target) -> Result<Self> {
        let (inner_len, count) = if len % 2 == 1 { (len, 0) } else { (len / 2, len / 4) };
        let inner = Transform::new(inner_len, direction, target)?;
        let roots = Roots::new(if count == 0 { 1 } else { len }, direction)?;
        let quarter = if direction == Direction::Forward { -Complex::i() } else { Complex::i() };
        let twiddles = Table::new(count, (1..=count).map(|k| roots.get::<T>(k) * quarter))?;
        let unit = T::units(target).find(|unit| inner.isa.includes(unit.isa));
        let unit = unit.unwrap_or(&T::UNITS[T::UNITS.len() - 1]);
        Ok(Self { len, inner, twiddles, unit, factor })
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
}

impl<T: Precision> Kernel for RealForward<T> {
    type Real = T;
    type In = T;
    type Out = Complex<T>;

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    unsafe fn run(&self, input: *const T, output: *mut Complex<T>, scratch: *mut u8) -> usize {
        let (line, half, factor) = (&self.0, self.0.len / 2, real::<T>(self.0.factor));
        // SAFETY: there are `len` samples and `half + 1` bins. `Complex<T>` is laid out as `[T; 2]`.
        unsafe {
            if line.is_odd() {
                let wide = scratch.add(line.inner.scratch_bytes()).cast::<Complex<T>>();
                (0..line.len).for_each(|j| wide.add(j).write((*input.add(j)).into()));
                let threads = line.inner.run(wide, wide, scratch);
                (0..=half).for_each(|k| output.add(k).write((*wide.add(k)).scale(factor)));
                // Rounding in a convolution can leave a trace there.
                (*output).im = T::zero();
                return threads;
            }
            let threads = line.inner.run(input.cast(), output, scratch);
            line.mix_mirrored(output, output, 0.5 * line.factor);
            let Complex { re: even, im: odd } = (*output).scale(factor);
            (*output, *output.add(half)) = ((even + odd).into(), (even - odd).into());
            threads
        }
    }
}

impl<T: Precision> Kernel for RealInverse<T> {
    type Real = T;
    type In = Complex<T>;
    type Out = T;

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    unsafe fn run(&self, input: *const Complex<T>, output: *mut T, scratch: *mut u8) -> usize {
        let (line, half, factor) = (&self.0, self.0.len / 2, real::<T>(self.0.factor));
        // SAFETY: there are `half + 1` bins and `len` samples. `Complex<T>` is laid out as `[T; 2]`.
        unsafe {
            if line.is_odd() {
                let input = slice::from_raw_parts(input, half + 1);
                let wide = scratch.add(line.inner.scratch_bytes()).cast::<Complex<T>>();
                wide.write(input[0].re.into());
                for (k, bin) in input.iter().enumerate().skip(1) {
                    wide.add(k).write(*bin);
                    wide.add(line.len - k).write(bin.conj());
                }
                let threads = line.inner.run(wide, wide, scratch);
                (0..line.len).for_each(|j| output.add(j).write((*wide.add(j)).re * factor));
                return threads;
            }
            let paired = output.cast::<Complex<T>>();
            let (first, last) = ((*input).re, (*input.add(half)).re);
            line.mix_mirrored(input, paired, line.factor);
            *paired = Complex::new(first + last, first - last).scale(factor);
            line.inner.run(paired, paired, scratch)
        }
    }
}
