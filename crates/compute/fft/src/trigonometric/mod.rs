//! Cosine and sine transforms of types 1 to 4, scaled as FFTW's and SciPy's are.
//!
//! Each is a Fourier transform between two reorderings. A sine transform of type 2 to 4 is the cosine one, with
//! one side reversed and the other's signs alternated.
//!
//! All the work is in double precision, so single-precision results are as good as correctly rounded.

mod makhoul;

use std::f64::consts::SQRT_2;
use std::marker::PhantomData;
use std::slice;

use num_complex::Complex;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::simd::{Level, VectorTask, Vectors};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::{Real, Target, real};
use vitrum_routines::transform::Step;
use vitrum_service::Result;

use crate::kernels::{Products, Unit};
use crate::line::{Kernel, Needs};
use crate::real::{RealForward, RealInverse, RealLine};
use crate::roots::Roots;
use crate::table::{Table, no_memory};
use crate::transform::Transform;
use crate::units::{Precision, widen};
use crate::{Direction, Scaling};

pub(crate) struct Trigonometric<T> {
    method: Method,
    level: Level,
    precision: PhantomData<T>,
}

struct Method {
    len: usize,
    step: Step,
    is_orthogonal: bool,
    fourier: Fourier,
    /// How many real numbers that transforms.
    inner_len: usize,
    twiddles: Table<Complex<f64>>,
    /// Multiplies by those, for types 2 and 3.
    unit: &'static Unit,
    /// What type 4 of an even length has left to multiply by.
    factor: f64,
}

enum Fourier {
    Forward(RealForward<f64>),
    Inverse(RealInverse<f64>),
    Complex(Transform<f64>),
}

/// The elements that Makhoul's reorderings move at a time, which fill the widest vector.
const BLOCK: usize = 8;

/// A line's working memory.
struct Work<'a> {
    samples: &'a mut [f64],
    bins: &'a mut [Complex<f64>],
    /// For the Fourier transform.
    scratch: *mut u8,
}

#[inline(always)]
fn alternate(x: &mut [f64]) {
    x.as_chunks_mut().0.iter_mut().for_each(|[_, odd]| *odd = -*odd);
}

impl Method {
    fn new(len: usize, step: Step, scaling: Scaling, target: &Target) -> Result<Self> {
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
        let roots =
            Roots::new(turn, if kind == 3 { Direction::Inverse } else { Direction::Forward })?;
        let unit = f64::units(target).find(|it| it.lanes <= (inner_len / 2).max(1));
        let twiddles = Table::new(count, (0..count).map(|k| roots.get(first + gap * k)))?;
        Ok(Self {
            len,
            step,
            is_orthogonal,
            fourier,
            inner_len,
            twiddles,
            unit: unit.expect("the last has one lane"),
            factor: 2.0 * factor,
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
        ((self.inner_len + 2) * size_of::<f64>()).next_multiple_of(LINE_BYTES)
    }

    /// Goes from the samples to the bins, or back, or transforms the bins where they are.
    fn fourier(&self, Work { samples, bins, scratch }: &mut Work) -> usize {
        // SAFETY: `run` has made the parts for this transform.
        unsafe { self.fourier_at(samples.as_mut_ptr(), bins.as_mut_ptr(), *scratch) }
    }

    /// # Safety
    /// The parts have the sizes for this transform, and what it reads is initialised.
    unsafe fn fourier_at(
        &self,
        samples: *mut f64,
        bins: *mut Complex<f64>,
        scratch: *mut u8,
    ) -> usize {
        // SAFETY: passed on.
        unsafe {
            match &self.fourier {
                Fourier::Forward(it) => it.run(samples, bins, scratch),
                Fourier::Inverse(it) => it.run(bins, samples, scratch),
                Fourier::Complex(it) => it.run(bins, bins, scratch),
            }
        }
    }

    /// `line` has zeros after the input, up to the inner length.
    #[inline(always)]
    fn apply(&self, line: &mut [f64], work: &mut Work) -> usize {
        let len = self.len;
        let weigh = |x: &mut f64, by: f64| *x *= if self.is_orthogonal { by } else { 1.0 };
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
            Step::Cosine(2 | 3) | Step::Sine(2 | 3) => threads = self.makhoul_in_place(line, work),
            _ if len.is_multiple_of(2) => threads = self.type_four(line, work),
            _ => {
                threads = self.makhoul_in_place(line, work);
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

    #[inline(always)]
    fn even_extension(&self, x: &mut [f64], work: &mut Work) -> usize {
        let (line, mirror) = work.samples.split_at_mut(x.len());
        line.copy_from_slice(x);
        mirror.iter_mut().rev().zip(&x[1..]).for_each(|(to, from)| *to = *from);
        let threads = self.fourier(work);
        x.iter_mut().zip(&*work.bins).for_each(|(to, bin)| *to = bin.re);
        threads
    }

    #[inline(always)]
    fn odd_extension(&self, x: &mut [f64], work: &mut Work) -> usize {
        work.samples[1..=x.len()].copy_from_slice(x);
        work.samples.iter_mut().rev().zip(&*x).for_each(|(to, from)| *to = -*from);
        let threads = self.fourier(work);
        x.iter_mut().zip(&work.bins[1..]).for_each(|(to, bin)| *to = -bin.im);
        threads
    }

    #[inline(always)]
    fn makhoul_in_place(&self, x: &mut [f64], work: &mut Work) -> usize {
        let (line, samples, bins) =
            (x.as_mut_ptr(), work.samples.as_mut_ptr(), work.bins.as_mut_ptr());
        // SAFETY: `run` has made the line and the parts for this transform.
        unsafe {
            match x.len() > 2 * BLOCK {
                true => self.makhoul::<f64, BLOCK>(line, line, samples, bins, work.scratch),
                false => self.makhoul::<f64, 1>(line, line, samples, bins, work.scratch),
            }
        }
    }

    /// A cosine transform of the inner length: of type 2 if the Fourier transform is forward, and else of type 3.
    ///
    /// # Safety
    /// The lines have that length, which suits `N`, and the parts have the sizes for this transform.
    #[inline(always)]
    unsafe fn makhoul<T: Real, const N: usize>(
        &self,
        input: *const T,
        output: *mut T,
        samples: *mut f64,
        bins: *mut Complex<f64>,
        scratch: *mut u8,
    ) -> usize {
        let (len, factors) = (self.inner_len, self.twiddles.address().wrapping_add(1).cast());
        let products = Products { factors, bytes: len / 2 * size_of::<Complex<f64>>() };
        let weight = |by: f64| if self.is_orthogonal { by } else { 1.0 };
        let threads;
        // SAFETY: passed on. Each step writes all that the next reads, and all input is read by the first.
        unsafe {
            let turn = || {
                if len > 1 {
                    (self.unit.multiply)(&products, bins.add(1).cast(), bins.add(1).cast())
                }
            };
            if let Fourier::Forward(_) = self.fourier {
                makhoul::split::<T, N>(len, input, samples);
                threads = self.fourier_at(samples, bins, scratch);
                turn();
                makhoul::from_bins::<T, N>(len, weight(SQRT_2 / 2.0), bins, output);
            } else {
                makhoul::to_bins::<T, N>(len, weight(SQRT_2), input, bins);
                turn();
                threads = self.fourier_at(samples, bins, scratch);
                makhoul::join::<T, N>(len, samples, output);
            }
        }
        threads
    }

    /// Each even sample and an odd one from the far end make a complex number.
    #[inline(always)]
    fn type_four(&self, x: &mut [f64], work: &mut Work) -> usize {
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

impl<T: Precision> Trigonometric<T> {
    pub fn new(len: usize, step: Step, scaling: Scaling, target: &Target) -> Result<Self> {
        let method = Method::new(len, step, scaling, target)?;
        Ok(Self { method, level: target.level(), precision: PhantomData })
    }
}

/// One line, with a kernel's arguments.
struct Call<'a, K, T>(&'a K, *const T, *mut T, *mut u8);

impl<T: Precision> Kernel for Trigonometric<T> {
    type Real = T;
    type In = T;
    type Out = T;

    fn needs(&self) -> Needs {
        let Needs { isa, scratch_bytes, .. } = self.method.inner_needs();
        Needs { isa, scratch_bytes: 3 * self.method.part_bytes() + scratch_bytes, short: None }
    }

    unsafe fn run(&self, input: *const T, output: *mut T, scratch: *mut u8) -> usize {
        // SAFETY: passed on.
        unsafe { self.level.run(Call(&self.method, input, output, scratch)) }
    }
}

/// The compiler makes vector code of the reorderings, whose bits are the same on every level.
impl<T: Precision> VectorTask for Call<'_, Method, T> {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) -> usize {
        let Self(method, input, output, scratch) = self;
        let (len, inner_len, part) = (method.len, method.inner_len, method.part_bytes());
        // SAFETY: the scratch has three such parts before the Fourier transform's, and zeros are numbers.
        unsafe {
            let [samples, bins, rest] = [1, 2, 3].map(|parts| scratch.add(parts * part));
            if matches!(method.step, Step::Cosine(2 | 3)) && len > 2 * BLOCK {
                // These need no copy of the line.
                return method.makhoul::<T, BLOCK>(
                    input,
                    output,
                    samples.cast(),
                    bins.cast(),
                    rest,
                );
            }
            scratch.write_bytes(0, 3 * part);
            let line = slice::from_raw_parts_mut(scratch.cast::<f64>(), inner_len);
            let mut work = Work {
                samples: slice::from_raw_parts_mut(samples.cast(), inner_len),
                bins: slice::from_raw_parts_mut(bins.cast(), inner_len / 2 + 1),
                scratch: rest,
            };
            let input = slice::from_raw_parts(input, len);
            line.iter_mut().zip(input).for_each(|(to, &from)| *to = widen(from));
            let threads = method.apply(line, &mut work);
            line[..len].iter().enumerate().for_each(|(at, &it)| output.add(at).write(real(it)));
            threads
        }
    }
}

/// A short transform as a product with its matrix, whose rows are padded to `WIDTH`. That takes less time than
/// the steps of the fast method take to begin.
pub(crate) struct ByMatrix<T, const WIDTH: usize> {
    rows: Vec<[f64; WIDTH]>,
    level: Level,
    precision: PhantomData<T>,
}

impl<T: Precision, const WIDTH: usize> ByMatrix<T, WIDTH> {
    pub fn new(fast: &Trigonometric<f64>) -> Result<Self> {
        let row = |unit: usize| {
            let mut row = [0.0; WIDTH];
            row[..fast.method.len][unit] = 1.0;
            let line = row.as_mut_ptr();
            // SAFETY: the row is at least as long as a line.
            let transform = |scratch| unsafe { fast.run(line, line, scratch) };
            scratch::with(Slot::Lines, fast.needs().scratch_bytes, transform)
                .ok_or_else(no_memory)?;
            Ok(row)
        };
        let rows = (0..fast.method.len).map(row).collect::<Result<_>>()?;
        Ok(Self { rows, level: fast.level, precision: PhantomData })
    }
}

impl<T: Precision, const WIDTH: usize> Kernel for ByMatrix<T, WIDTH> {
    type Real = T;
    type In = T;
    type Out = T;

    fn needs(&self) -> Needs {
        Needs { isa: self.level.isa(), scratch_bytes: 0, short: None }
    }

    #[inline(always)]
    unsafe fn run(&self, input: *const T, output: *mut T, scratch: *mut u8) -> usize {
        // SAFETY: passed on.
        unsafe { self.level.run(Call(self, input, output, scratch)) };
        1
    }
}

impl<T: Precision, const WIDTH: usize> VectorTask for Call<'_, ByMatrix<T, WIDTH>, T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let Self(ByMatrix { rows, .. }, input, output, _) = self;
        let (len, mut sums) = (rows.len(), [0.0; WIDTH]);
        // SAFETY: both lines have an element for each row, and all are read before any is written.
        unsafe {
            for (row, &x) in rows.iter().zip(slice::from_raw_parts(input, len)) {
                for (sum, it) in sums.iter_mut().zip(row) {
                    *sum += widen(x) * it;
                }
            }
            let mut results = [T::zero(); WIDTH];
            results.iter_mut().zip(sums).for_each(|(to, sum)| *to = real(sum));
            match len == WIDTH {
                true => output.cast::<[T; WIDTH]>().write(results),
                false => output.copy_from_nonoverlapping(results.as_ptr(), len),
            }
        }
    }
}
