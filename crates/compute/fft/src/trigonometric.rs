//! Cosine and sine transforms of types 1 to 4, scaled as FFTW's and SciPy's are.
//!
//! Each is a Fourier transform between two reorderings. A sine transform of type 2 to 4 is the cosine one, with
//! one side reversed and the other's signs alternated.

use std::f64::consts::SQRT_2;
use std::slice;

use num_complex::Complex;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::{Target, real};
use vitrum_routines::transform::Step;
use vitrum_service::{Isa, Result};

use crate::line::{Kernel, Needs};
use crate::real::{RealForward, RealInverse, RealLine};
use crate::roots::Roots;
use crate::table::{Table, no_memory};
use crate::transform::Transform;
use crate::units::Precision;
use crate::{Direction, Scaling};

pub(crate) struct Trigonometric<T> {
    len: usize,
    step: Step,
    is_orthogonal: bool,
    fourier: Fourier<T>,
    /// How many real numbers that transforms.
    inner_len: usize,
    twiddles: Table<Complex<T>>,
    /// What type 4 of an even length has left to multiply by.
    factor: T,
}

enum Fourier<T> {
    Forward(RealForward<T>),
    Inverse(RealInverse<T>),
    Complex(Transform<T>),
}

/// A line's working memory.
struct Work<'a, T> {
    samples: &'a mut [T],
    bins: &'a mut [Complex<T>],
    /// For the Fourier transform.
    scratch: *mut u8,
}

fn alternate<T: Precision>(x: &mut [T]) {
    x.chunks_exact_mut(2).for_each(|pair| pair[1] = -pair[1]);
}

impl<T: Precision> Trigonometric<T> {
    pub fn new(len: usize, step: Step, scaling: Scaling, target: &Target) -> Result<Self> {
        let Scaling { factor, is_orthogonal } = scaling;
        (len <= usize::MAX >> 9).then_some(()).ok_or_else(no_memory)?;
        let (inner_len, kind) = match step {
            Step::Cosine(1) => (2 * (len - 1), 1),
            Step::Sine(1) => (2 * (len + 1), 1),
            // These are every other result of type 2, on a line that is padded to twice the length.
            Step::Cosine(4) | Step::Sine(4) if len % 2 == 1 => (2 * len, 2),
            Step::Cosine(kind) | Step::Sine(kind) => (len, kind),
            _ => unreachable!("the route chose this by its step"),
        };
        let line = |direction, factor| RealLine::new(inner_len, direction, factor, target);
        let fourier = match kind {
            1 => Fourier::Forward(RealForward(line(Direction::Forward, factor)?)),
            2 => Fourier::Forward(RealForward(line(Direction::Forward, 2.0 * factor)?)),
            3 => Fourier::Inverse(RealInverse(line(Direction::Inverse, factor)?)),
            _ => Fourier::Complex(Transform::new(len / 2, Direction::Forward, target)?),
        };
        let (count, [first, gap], turn) = match kind {
            1 => (0, [0, 1], 1),
            4 => (len / 2, [1, 8], 16 * len),
            _ => (inner_len / 2 + 1, [0, 1], 4 * inner_len),
        };
        let roots = Roots::new(turn, Direction::Forward)?;
        let twiddles = Table::new(count, (0..count).map(|k| roots.get(first + gap * k)))?;
        Ok(Self {
            len,
            step,
            is_orthogonal,
            fourier,
            inner_len,
            twiddles,
            factor: real(2.0 * factor),
        })
    }

    fn inner_needs(&self) -> Needs {
        match &self.fourier {
            Fourier::Forward(it) => it.needs(),
            Fourier::Inverse(it) => it.needs(),
            Fourier::Complex(it) => it.needs(),
        }
    }

    /// The room for each of the line, the samples and the bins.
    fn part_bytes(&self) -> usize {
        ((self.inner_len + 2) * size_of::<T>()).next_multiple_of(LINE_BYTES)
    }

    /// Goes from the samples to the bins, or back, or transforms the bins where they are.
    fn fourier(&self, Work { samples, bins, scratch }: &mut Work<T>) -> usize {
        let (samples, bins) = (samples.as_mut_ptr(), bins.as_mut_ptr());
        // SAFETY: `run` has made the parts for this transform.
        unsafe {
            match &self.fourier {
                Fourier::Forward(it) => it.run(samples, bins, *scratch),
                Fourier::Inverse(it) => it.run(bins, samples, *scratch),
                Fourier::Complex(it) => it.run(bins, bins, *scratch),
            }
        }
    }

    /// `line` has zeros after the input, up to the inner length.
    fn apply(&self, line: &mut [T], work: &mut Work<T>) -> usize {
        let len = self.len;
        let weigh = |x: &mut T, by: f64| *x *= real(if self.is_orthogonal { by } else { 1.0 });
        match self.step {
            Step::Sine(2) => alternate(&mut line[..len]),
            Step::Sine(3 | 4) => line[..len].reverse(),
            _ => {}
        }
        let threads;
        match self.step {
            Step::Sine(1) => threads = self.odd_extension(&mut line[..len], work),
            Step::Cosine(1) => {
                [0, len - 1].into_iter().for_each(|end| weigh(&mut line[end], SQRT_2));
                threads = self.even_extension(&mut line[..len], work);
                [0, len - 1].into_iter().for_each(|end| weigh(&mut line[end], SQRT_2 / 2.0));
            }
            Step::Cosine(2) | Step::Sine(2) => {
                threads = self.type_two(line, work);
                weigh(&mut line[0], SQRT_2 / 2.0);
            }
            Step::Cosine(3) | Step::Sine(3) => {
                weigh(&mut line[0], SQRT_2);
                threads = self.type_three(line, work);
            }
            _ if len.is_multiple_of(2) => threads = self.type_four(line, work),
            _ => {
                threads = self.type_two(line, work);
                (0..len).for_each(|k| line[k] = line[2 * k + 1]);
            }
        }
        match self.step {
            Step::Sine(2) => line[..len].reverse(),
            Step::Sine(3 | 4) => alternate(&mut line[..len]),
            _ => {}
        }
        threads
    }

    fn even_extension(&self, x: &mut [T], work: &mut Work<T>) -> usize {
        let (line, mirror) = work.samples.split_at_mut(x.len());
        line.copy_from_slice(x);
        mirror.iter_mut().rev().zip(&x[1..]).for_each(|(to, from)| *to = *from);
        let threads = self.fourier(work);
        x.iter_mut().zip(&*work.bins).for_each(|(to, bin)| *to = bin.re);
        threads
    }

    fn odd_extension(&self, x: &mut [T], work: &mut Work<T>) -> usize {
        work.samples[1..=x.len()].copy_from_slice(x);
        work.samples.iter_mut().rev().zip(&*x).for_each(|(to, from)| *to = -*from);
        let threads = self.fourier(work);
        x.iter_mut().zip(&work.bins[1..]).for_each(|(to, bin)| *to = -bin.im);
        threads
    }

    /// Makhoul's method: the even samples, and then the odd ones backwards.
    fn type_two(&self, x: &mut [T], work: &mut Work<T>) -> usize {
        let (len, half) = (x.len(), x.len() / 2);
        work.samples[half] = x[len - 1];
        let (evens, odds) = work.samples.split_at_mut(len - half);
        for ((even, odd), pair) in
            evens.iter_mut().zip(odds.iter_mut().rev()).zip(x.chunks_exact(2))
        {
            (*even, *odd) = (pair[0], pair[1]);
        }
        let threads = self.fourier(work);
        let turned = work.bins.iter().zip(&*self.twiddles).map(|(bin, twiddle)| bin * twiddle);
        let (low, high) = x[1..].split_at_mut(half);
        for ((low, high), bin) in low.iter_mut().zip(high.iter_mut().rev()).zip(turned.skip(1)) {
            (*low, *high) = (bin.re, -bin.im);
        }
        (x[0], x[half]) = (work.bins[0].re, (work.bins[half] * self.twiddles[half]).re);
        threads
    }

    /// The steps of type 2, transposed.
    fn type_three(&self, x: &mut [T], work: &mut Work<T>) -> usize {
        let (len, half) = (x.len(), x.len() / 2);
        work.bins[0] = x[0].into();
        let pairs = x[1..].iter().zip(x.iter().rev()).zip(&self.twiddles[1..]);
        for (bin, ((&low, &high), twiddle)) in work.bins[1..].iter_mut().zip(pairs) {
            *bin = (Complex::new(low, high) * twiddle).conj();
        }
        let threads = self.fourier(work);
        x[len - 1] = work.samples[half];
        let (evens, odds) = work.samples.split_at(len - half);
        for ((even, odd), pair) in evens.iter().zip(odds.iter().rev()).zip(x.chunks_exact_mut(2)) {
            (pair[0], pair[1]) = (*even, *odd);
        }
        threads
    }

    /// Each even sample and an odd one from the far end make a complex number.
    fn type_four(&self, x: &mut [T], work: &mut Work<T>) -> usize {
        let pairs = x.chunks_exact(2).zip(x.chunks_exact(2).rev()).zip(&*self.twiddles);
        for (bin, ((near, far), twiddle)) in work.bins.iter_mut().zip(pairs) {
            *bin = Complex::new(near[0], far[1]) * twiddle;
        }
        let threads = self.fourier(work);
        let bins = &mut work.bins[..x.len() / 2];
        bins.iter_mut()
            .zip(&*self.twiddles)
            .for_each(|(bin, by)| *bin = (*bin * by).scale(self.factor));
        for (pair, (near, far)) in x.chunks_exact_mut(2).zip(bins.iter().zip(bins.iter().rev())) {
            (pair[0], pair[1]) = (near.re, -far.im);
        }
        threads
    }
}

impl<T: Precision> Kernel for Trigonometric<T> {
    type Real = T;
    type In = T;
    type Out = T;

    fn needs(&self) -> Needs {
        let Needs { isa, scratch_bytes, .. } = self.inner_needs();
        Needs { isa, scratch_bytes: 3 * self.part_bytes() + scratch_bytes, short: None }
    }

    unsafe fn run(&self, input: *const T, output: *mut T, scratch: *mut u8) -> usize {
        let (inner_len, part) = (self.inner_len, self.part_bytes());
        // SAFETY: the scratch has three such parts before the Fourier transform's, and zeros are numbers.
        unsafe {
            scratch.write_bytes(0, 3 * part);
            let line = slice::from_raw_parts_mut(scratch.cast::<T>(), inner_len);
            let mut work = Work {
                samples: slice::from_raw_parts_mut(scratch.add(part).cast(), inner_len),
                bins: slice::from_raw_parts_mut(scratch.add(2 * part).cast(), inner_len / 2 + 1),
                scratch: scratch.add(3 * part),
            };
            line.as_mut_ptr().copy_from_nonoverlapping(input, self.len);
            let threads = self.apply(line, &mut work);
            output.copy_from_nonoverlapping(line.as_ptr(), self.len);
            threads
        }
    }
}

/// A short transform as a product with its matrix, whose rows are padded to `WIDTH`. That takes less time than
/// the steps of the fast method take to begin.
pub(crate) struct ByMatrix<T, const WIDTH: usize> {
    rows: Vec<[T; WIDTH]>,
}

impl<T: Precision, const WIDTH: usize> ByMatrix<T, WIDTH> {
    pub fn new(fast: &Trigonometric<T>) -> Result<Self> {
        let row = |unit: usize| {
            let mut row = [T::zero(); WIDTH];
            row[..fast.len][unit] = T::one();
            let line = row.as_mut_ptr();
            // SAFETY: the row is at least as long as a line.
            let transform = |scratch| unsafe { fast.run(line, line, scratch) };
            scratch::with(Slot::Lines, fast.needs().scratch_bytes, transform)
                .ok_or_else(no_memory)?;
            Ok(row)
        };
        Ok(Self { rows: (0..fast.len).map(row).collect::<Result<_>>()? })
    }
}

impl<T: Precision, const WIDTH: usize> Kernel for ByMatrix<T, WIDTH> {
    type Real = T;
    type In = T;
    type Out = T;

    fn needs(&self) -> Needs {
        Needs { isa: Isa::Baseline, scratch_bytes: 0, short: None }
    }

    #[inline(always)]
    unsafe fn run(&self, input: *const T, output: *mut T, _: *mut u8) -> usize {
        let (len, mut sums) = (self.rows.len(), [T::zero(); WIDTH]);
        // SAFETY: both lines have an element for each row, and all are read before any is written.
        unsafe {
            for (row, &x) in self.rows.iter().zip(slice::from_raw_parts(input, len)) {
                sums.iter_mut().zip(row).for_each(|(sum, &it)| *sum += x * it);
            }
            match len == WIDTH {
                true => output.cast::<[T; WIDTH]>().write(sums),
                false => output.copy_from_nonoverlapping(sums.as_ptr(), len),
            }
        }
        1
    }
}
