//! The leaves of a real line of odd length, which make the first half of a column's spectrum.

use num_complex::Complex;
use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::{Target, real};
use vitrum_service::Result;

use super::Transform;
use super::convolution::gather;
use super::recipe::Recipe;
use crate::Direction::{Forward, Inverse};
use crate::kernels::{MirroredProducts, Unit};
use crate::line::Kernel;
use crate::primes;
use crate::roots::Roots;
use crate::table::{Table, no_memory};
use crate::units::{Precision, widen};

/// The roots that [`MatrixLeaves`](crate::kernels::MatrixLeaves) need for rows of `bins`.
pub(super) fn matrix<T: Precision>(len: usize, bins: usize) -> Result<Table<Complex<T>>> {
    let roots = &Roots::new(len, Forward)?;
    let rows = (1..=len / 2).flat_map(|j| (0..bins).map(move |k| roots.get(j * k % len)));
    Table::new(len / 2 * bins, rows)
}

/// Rader's algorithm for the Hartley transform. Its convolution is real and has an even length, so it is done on
/// pairs of samples as complex numbers.
pub(super) struct RealRader<T> {
    /// Always forward. On the way back it leaves the pairs reversed.
    inner: Transform<T>,
    /// What multiplies each bin of the pairs from the second on, and what multiplies its mirror image.
    filters: [Table<Complex<T>>; 2],
    /// What multiplies the sum of the first bin's parts, and their difference.
    first_factors: [T; 2],
    powers: Table<u32>,
    /// Where the convolution leaves each result from the second on, and that result's mirror image.
    places: Table<[u32; 2]>,
    pub unit: &'static Unit,
    /// The size of each of the two arrays in scratch.
    array_bytes: usize,
}

impl<T: Precision> RealRader<T> {
    /// `recipe` is for half of the convolution's length, which may be padded.
    #[inline(never)]
    pub fn new(len: usize, recipe: &Recipe, target: &Target) -> Result<Box<Self>> {
        let (count, half, pairs) = (len - 1, len / 2, recipe.len);
        let inner = Transform::follow(recipe, Forward, target)?;
        let powers = Table::new(count, primes::generator_powers(len))?;
        let (roots, mut places) = (Roots::new(len, Inverse)?, Table::new(half, [])?);
        let mut operand = Table::<Complex<T>>::new(pairs, [])?;
        let reversed = |place: usize| (2 * ((pairs - place / 2) % pairs) + place % 2) as u32;
        for place in 0..count {
            let k = powers[(count - place) % count] as usize;
            let Complex { re: cos, im: sin } = roots.get::<f64>(k);
            for at in [place, if place == 0 { 0 } else { 2 * pairs - count + place }] {
                let Complex { re, im } = &mut operand[at / 2];
                *(if at % 2 == 0 { re } else { im }) = real(cos + sin);
            }
            if k <= half {
                places[k - 1] = [place, (place + half) % count].map(reversed);
            }
        }
        let data = operand.as_mut_ptr();
        // SAFETY: the operand has the transform's length.
        let transform = |scratch| unsafe { inner.run(data, data, scratch) };
        scratch::with(Slot::Lines, inner.scratch_bytes(), transform).ok_or_else(no_memory)?;

        // Each part of a result is half of a sum of two of the convolution's.
        let (scale, delays) = (0.25 / pairs as f64, Roots::new(pairs, Forward)?);
        let bin = |k: usize| Complex::new(widen(operand[k].re), widen(operand[k].im)).scale(scale);
        let factors = |k: usize| {
            // These are the spectra of the operand's even samples, and of `i` times its odd ones.
            let (even, odd) = (bin(k) + bin(pairs - k).conj(), bin(k) - bin(pairs - k).conj());
            let delay = delays.get::<f64>(k);
            [even + odd * (1.0 - delay) / 2.0, odd * (1.0 + delay) / 2.0]
                .map(|it| Complex::new(real(it.re), real(it.im)))
        };
        let filter = |which: usize| Table::new(pairs - 1, (1..pairs).map(|k| factors(k)[which]));
        let Complex { re: even, im: odd } = bin(0);
        // Without padding the operand adds up to -1 exactly, and this meets the signal's mean, which is often large.
        let sum = if pairs == half { -scale } else { even + odd };
        Ok(Box::new(Self {
            inner,
            filters: [filter(0)?, filter(1)?],
            first_factors: [sum, even - odd].map(real),
            powers,
            places,
            unit: recipe.unit,
            array_bytes: size_of_val(&*operand).next_multiple_of(LINE_BYTES),
        }))
    }

    pub fn scratch_bytes(&self) -> usize {
        2 * self.array_bytes + self.inner.scratch_bytes()
    }

    /// Transforms samples that are `stride` apart, and returns how many threads took part.
    ///
    /// # Safety
    /// The samples, the bins and the scratch have the sizes for this length, and are apart.
    pub unsafe fn run(
        &self,
        input: *const T,
        stride: usize,
        output: *mut Complex<T>,
        scratch: *mut u8,
    ) -> usize {
        let (signal, count, pairs) =
            (scratch.cast::<T>(), self.powers.len(), self.filters[0].len() + 1);
        // SAFETY: the tables index within the arrays, and the filters are no shorter than a vector.
        unsafe {
            let (paired, spectrum) =
                (signal.cast(), scratch.add(self.array_bytes).cast::<Complex<T>>());
            let (scratch, first) = (scratch.add(2 * self.array_bytes), *input);
            gather(input, stride, &self.powers, signal);
            signal.add(count).write_bytes(0, 2 * pairs - count);
            let threads = self.inner.run(paired, spectrum, scratch);

            let Complex { re: even, im: odd } = *spectrum;
            output.write((first + (even + odd)).into());
            let (sum, difference) =
                ((even + odd) * self.first_factors[0], (even - odd) * self.first_factors[1]);
            *paired = Complex::new(sum + difference, sum - difference);
            let factors = self.filters.each_ref().map(|it| it.address().cast());
            let products = MirroredProducts { factors, bytes: size_of_val(&*self.filters[0]) };
            (self.unit.multiply_mirrored)(&products, spectrum.add(1).cast(), paired.add(1).cast());

            let threads = threads.max(self.inner.run(paired, spectrum, scratch));
            for (k, places) in self.places.iter().enumerate() {
                let [own, image] = places.map(|place| *spectrum.cast::<T>().add(place as usize));
                output.add(k + 1).write(Complex::new(first + (own + image), image - own));
            }
            threads
        }
    }
}
