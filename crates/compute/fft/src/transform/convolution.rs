//! Lengths with no small factor, as a cyclic convolution of a length that has only small ones.

use std::slice;

use num_complex::Complex;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::{Target, real};
use vitrum_service::Result;

use super::Transform;
use super::recipe::Recipe;
use crate::kernels::{Entry, Products, Unit};
use crate::line::Kernel;
use crate::roots::Roots;
use crate::table::{Table, no_memory};
use crate::units::Precision;
use crate::{Direction, primes};

pub(super) struct Convolution<T> {
    len: usize,
    /// How many of the results are made.
    bins: usize,
    method: Method<T>,
    /// Always forward. It serves for the way back too, with the points reversed or their parts
    /// exchanged, so one set of twiddle factors is in the cache.
    inner: Transform<T>,
    pub unit: &'static Unit,
    /// The spectrum of the fixed operand, scaled.
    filter: Table<Complex<T>>,
    /// The size of each of the two arrays in scratch.
    array_bytes: usize,
}

enum Method<T> {
    /// For a prime: in the order of a generator's powers, all points but the first are convolved.
    Rader { powers: Table<u32>, logarithms: Table<u32> },
    /// For any length: `2jk = j² + k² - (k - j)²`.
    Bluestein { chirp: Table<Complex<T>> },
}

impl<T: Precision> Convolution<T> {
    pub fn rader(inner: &Recipe, direction: Direction, target: &Target) -> Result<Self> {
        let (count, len) = (inner.len, inner.len + 1);
        let powers = Table::new(count, primes::generator_powers(len))?;
        let mut logarithms = Table::new(count, [])?;
        (0..).zip(&*powers).for_each(|(index, &power)| logarithms[power as usize - 1] = index);
        let roots = Roots::new(len, direction)?;
        let operand = (0..count).map(|j| roots.get(powers[(count - j) % count] as usize));
        let operand = Table::new(count, operand)?;
        let mut this =
            Self::new(len, Method::Rader { powers, logarithms }, operand, inner, target)?;
        // The roots add up to -1 exactly, and this bin meets the signal's mean, which is often large.
        this.filter[0] = real::<T>(-1.0 / count as f64).into();
        Ok(this)
    }

    /// For the first `bins` results.
    pub fn bluestein(
        [len, bins]: [usize; 2],
        inner: &Recipe,
        direction: Direction,
        target: &Target,
    ) -> Result<Self> {
        let mut operand = Table::new(inner.len, [])?;
        let square = |j: usize| (j as u128 * j as u128 % (2 * len) as u128) as usize;
        let roots = Roots::new(2 * len, direction)?;
        let chirp = Table::new(len, (0..len).map(|j| roots.get::<T>(square(j))))?;
        for (j, value) in chirp.iter().enumerate() {
            operand[(inner.len - j) % inner.len] = value.conj();
            if j < bins {
                operand[j] = value.conj();
            }
        }
        let mut this = Self::new(len, Method::Bluestein { chirp }, operand, inner, target)?;
        // Exchanging the parts of a product conjugates its other factor.
        this.filter.iter_mut().for_each(|bin| *bin = bin.conj());
        this.bins = bins;
        Ok(this)
    }

    fn new(
        len: usize,
        method: Method<T>,
        mut filter: Table<Complex<T>>,
        recipe: &Recipe,
        target: &Target,
    ) -> Result<Self> {
        let inner = Transform::follow(recipe, Direction::Forward, target)?;
        let data = filter.as_mut_ptr();
        // SAFETY: the filter has the transform's length.
        let transform = |scratch| unsafe { inner.run(data, data, scratch) };
        // Not on the stack, since planning is already deep in it.
        scratch::with(Slot::Lines, inner.scratch_bytes(), transform).ok_or_else(no_memory)?;
        filter.iter_mut().for_each(|bin| *bin = bin.unscale(real(recipe.len as f64)));
        let array_bytes = size_of_val(&*filter).next_multiple_of(LINE_BYTES);
        Ok(Self { len, bins: len, method, inner, unit: recipe.unit, filter, array_bytes })
    }

    pub fn scratch_bytes(&self) -> usize {
        2 * self.array_bytes + self.inner.scratch_bytes()
    }

    /// The same as [`Self::run`], for real points.
    ///
    /// # Safety
    /// As for that, and the method is Bluestein's.
    pub unsafe fn run_real(
        &self,
        input: *const T,
        stride: usize,
        output: *mut Complex<T>,
        scratch: *mut u8,
    ) -> usize {
        let signal = scratch.cast::<Complex<T>>();
        // SAFETY: passed on. That method may find its points where it would copy them to.
        unsafe {
            (0..self.len).for_each(|j| signal.add(j).write((*input.add(j * stride)).into()));
            self.run(signal, 1, output, scratch)
        }
    }

    /// Transforms points that are `stride` apart, and returns how many threads took part.
    ///
    /// # Safety
    /// As for [`Transform::run`].
    pub unsafe fn run(
        &self,
        input: *const Complex<T>,
        stride: usize,
        output: *mut Complex<T>,
        scratch: *mut u8,
    ) -> usize {
        let (len, unit, count) = (self.len, self.unit, self.filter.len());
        // SAFETY: the tables index within the arrays, and all input is read before any output is
        // written. Every array is longer than a vector.
        unsafe {
            let multiply = |entry: Entry<_>,
                            (table, count): (&Table<_>, usize),
                            from: *const _,
                            to: *mut Complex<T>| {
                let (factors, bytes) =
                    (table.address() as *const u8, count * size_of::<Complex<T>>());
                entry(&Products { factors, bytes }, from as *const u8, to.cast());
            };
            let signal = scratch.cast::<Complex<T>>();
            let spectrum = signal.byte_add(self.array_bytes);
            let scratch = scratch.add(2 * self.array_bytes);
            match &self.method {
                Method::Rader { powers, logarithms } => {
                    gather(input, stride, powers, signal);
                    let (first, threads) = (*input, self.inner.run(signal, spectrum, scratch));
                    *output = first + *spectrum;
                    multiply(unit.multiply, (&self.filter, count), spectrum, spectrum);
                    *spectrum += first;
                    let threads = threads.max(self.inner.run(spectrum, signal, scratch));
                    gather(signal, 1, logarithms, output.add(1));
                    threads
                }
                Method::Bluestein { chirp } => {
                    if stride > 1 {
                        (0..len).for_each(|j| signal.add(j).copy_from(input.add(j * stride), 1));
                    }
                    let points = if stride > 1 { signal } else { input };
                    multiply(unit.multiply, (chirp, len), points, signal);
                    slice::from_raw_parts_mut(signal, count)[len..].fill(Complex::default());
                    let threads = self.inner.run(signal, spectrum, scratch);
                    multiply(unit.swap_and_multiply, (&self.filter, count), spectrum, spectrum);
                    let threads = threads.max(self.inner.run(spectrum, signal, scratch));
                    multiply(unit.swap_and_multiply, (chirp, self.bins), signal, output);
                    threads
                }
            }
        }
    }
}

/// # Safety
/// `from` has an element at each index times `stride`, and `to` has room for them all.
#[inline(always)]
pub(super) unsafe fn gather<T>(from: *const T, stride: usize, indices: &[u32], to: *mut T) {
    for (place, &index) in indices.iter().enumerate() {
        // SAFETY: passed on.
        unsafe { to.add(place).copy_from_nonoverlapping(from.add(index as usize * stride), 1) };
    }
}
