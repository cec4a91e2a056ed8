//! Real lines, by way of complex ones.
//!
//! An even line is read as half as many complex numbers, and the spectra of its even and odd
//! samples are then separated and combined. An odd line is widened to complex. The realfft crate
//! does the same, but takes only rustfft's self-detecting planner, which would ignore the ISA cap.

use std::f64::consts::TAU;
use std::slice;

use num_complex::Complex;
use rustfft::FftNum;
use vitrum_service::{Error, Isa, Result, Status};

use crate::Direction;
use crate::line::{ComplexLine, Kernel};

pub(crate) struct RealForward<T>(pub RealLine<T>);
pub(crate) struct RealInverse<T>(pub RealLine<T>);

pub(crate) struct RealLine<T> {
    len: usize,
    inner: ComplexLine<T>,
    /// For an even line, `-i exp(-2πi k / len)` from `k = 1`; conjugated for the inverse.
    twiddles: Vec<Complex<T>>,
}

fn real<T: FftNum>(value: f64) -> T {
    T::from_f64(value).expect("floats convert")
}

impl<T: FftNum> RealLine<T> {
    pub fn new(len: usize, direction: Direction) -> Result<Self> {
        let (inner_len, count) = if len % 2 == 1 { (len, 0) } else { (len / 2, len / 4) };
        let inner = ComplexLine::new(inner_len, direction)?;
        let mut twiddles = Vec::new();
        twiddles.try_reserve_exact(count).map_err(|_| {
            Error::new(Status::OutOfMemory, "there is no memory for twiddle factors")
        })?;
        twiddles.extend((1..=count).map(|k| {
            let (sin, cos) = (TAU * k as f64 / len as f64).sin_cos();
            Complex::new(real(-sin), real(if direction == Direction::Forward { -cos } else { cos }))
        }));
        Ok(Self { len, inner, twiddles })
    }

    fn is_odd(&self) -> bool {
        self.len % 2 == 1
    }

    fn scratch_len(&self) -> usize {
        self.inner.scratch_len() + if self.is_odd() { self.len } else { 0 }
    }

    /// Mixes each bin but the first with its mirror image. Both directions take this same step.
    fn mix_mirrored(&self, bins: &mut [Complex<T>], scale: T) {
        let pairs = (bins.len() - 1) / 2;
        let (low, rest) = bins[1..].split_at_mut(pairs);
        let (middle, high) = rest.split_at_mut(rest.len() - pairs);
        for ((low, high), twiddle) in low.iter_mut().zip(high.iter_mut().rev()).zip(&self.twiddles)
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

impl<T: FftNum> Kernel for RealForward<T> {
    type Real = T;
    type In = T;
    type Out = Complex<T>;

    fn isa(&self) -> Isa {
        self.0.inner.isa()
    }

    fn scratch_len(&self) -> usize {
        self.0.scratch_len()
    }

    fn apply(&self, input: &[T], output: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        let (line, half) = (&self.0, input.len() / 2);
        if line.is_odd() {
            let (wide, scratch) = scratch.split_at_mut(line.len);
            wide.iter_mut().zip(input).for_each(|(wide, &sample)| *wide = sample.into());
            line.inner.apply_in_place(wide, scratch);
            output.copy_from_slice(&wide[..=half]);
            // Rounding in a convolution can leave a trace there.
            output[0].im = T::zero();
            return;
        }
        // SAFETY: `Complex<T>` has the layout of `[T; 2]`.
        let paired = unsafe { slice::from_raw_parts(input.as_ptr().cast(), half) };
        line.inner.apply(paired, &mut output[..half], scratch);
        line.mix_mirrored(&mut output[..half], real(0.5));
        let Complex { re: even, im: odd } = output[0];
        (output[0], output[half]) = ((even + odd).into(), (even - odd).into());
    }
}

impl<T: FftNum> Kernel for RealInverse<T> {
    type Real = T;
    type In = Complex<T>;
    type Out = T;

    fn isa(&self) -> Isa {
        self.0.inner.isa()
    }

    fn scratch_len(&self) -> usize {
        self.0.scratch_len()
    }

    fn apply(&self, input: &[Complex<T>], output: &mut [T], scratch: &mut [Complex<T>]) {
        let (line, half) = (&self.0, output.len() / 2);
        if line.is_odd() {
            let (wide, scratch) = scratch.split_at_mut(line.len);
            let (low, high) = wide.split_at_mut(half + 1);
            low.copy_from_slice(input);
            low[0].im = T::zero();
            high.iter_mut().zip(input.iter().rev()).for_each(|(high, bin)| *high = bin.conj());
            line.inner.apply_in_place(wide, scratch);
            output.iter_mut().zip(wide).for_each(|(sample, wide)| *sample = wide.re);
            return;
        }
        // SAFETY: `Complex<T>` has the layout of `[T; 2]`.
        let paired = unsafe { slice::from_raw_parts_mut(output.as_mut_ptr().cast(), half) };
        paired.copy_from_slice(&input[..half]);
        paired[0] = Complex::new(input[0].re + input[half].re, input[0].re - input[half].re);
        line.mix_mirrored(paired, T::one());
        line.inner.apply_in_place(paired, scratch);
    }
}
