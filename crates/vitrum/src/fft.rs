//! Discrete Fourier transforms: complex and real, of any length, in one to three dimensions.
//!
//! Make a plan once and use it many times, from any number of threads. A forward transform takes a
//! *signal* to its *spectrum*, and an inverse one goes back. Neither scales, so a round trip
//! multiplies by the product of the lengths. The bits are the same at any thread count.
//!
//! ```
//! use vitrum::Complex;
//! use vitrum::fft::Fft;
//!
//! let fft = Fft::<f64>::new(&[4])?;
//! let mut data = [1.0, 2.0, 3.0, 4.0].map(Complex::from);
//! fft.forward_in_place(&mut data)?;
//! assert_eq!(data[1], Complex::new(-2.0, 2.0));
//!
//! fft.inverse_in_place(&mut data)?;
//! assert_eq!(data, [4.0, 8.0, 12.0, 16.0].map(Complex::from));
//! # Ok::<(), vitrum::Error>(())
//! ```
//!
//! # Errors
//! Planning gives `InvalidArguments` if a rule of [`Layout`] is broken. A transform gives it, with
//! the output untouched, if a slice is shorter than the plan's `signal_len` or `spectrum_len`; any
//! further elements are left alone. Either may give `OutOfMemory`, and a transform's output is then
//! unspecified.

use std::marker::PhantomData;

use vitrum_fft::Direction::{self, Forward, Inverse};
use vitrum_fft::{Plan, Strides, routine};
use vitrum_routines::Element;
use vitrum_service::log::logged;

use crate::{Complex, Error, Execution, Result};

/// A precision: `f32` or `f64`. It cannot be implemented for other types.
pub trait Float: sealed::Sealed + Copy + Send + Sync + 'static {}

impl Float for f32 {}
impl Float for f64 {}

mod sealed {
    pub trait Sealed {}

    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// The lengths of a transform, how many are done at once, and where their elements lie.
///
/// Unless strides are given, arrays are row-major and follow each other with no gap. Strides count
/// an array's own elements, real or complex. Taken in ascending order with the distance, each must
/// pass all the elements that the smaller ones reach, so that no two elements coincide.
///
/// ```
/// use vitrum::Complex;
/// use vitrum::fft::{Layout, RealFft};
///
/// // Two interleaved channels of four samples give two spectra, one after the other.
/// let stereo = [1.0, 5.0, 1.0, -5.0, 1.0, 5.0, 1.0, -5.0];
/// let fft = RealFft::<f32>::with_layout(&Layout::new(&[4]).batch(2).signal_strides(&[2], 1))?;
/// let mut spectra = vec![Complex::ZERO; fft.spectrum_len()];
/// fft.forward(&stereo, &mut spectra)?;
/// assert_eq!(spectra, [4.0, 0.0, 0.0, 0.0, 0.0, 20.0].map(Complex::from));
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Layout {
    lengths: Vec<usize>,
    batch: usize,
    signal: Option<(Vec<usize>, usize)>,
    spectrum: Option<(Vec<usize>, usize)>,
}

impl Layout {
    /// One signal with these lengths, outermost first. There must be one to three, none of them 0.
    pub fn new(lengths: &[usize]) -> Self {
        Self { lengths: lengths.to_vec(), batch: 1, signal: None, spectrum: None }
    }

    /// Sets how many transforms one call does, which must be at least 1.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets the signal's stride for each length, and the distance from one signal to the next.
    pub fn signal_strides(self, strides: &[usize], distance: usize) -> Self {
        Self { signal: Some((strides.to_vec(), distance)), ..self }
    }

    /// Sets the spectrum's stride for each length, and the distance from one spectrum to the next.
    pub fn spectrum_strides(self, strides: &[usize], distance: usize) -> Self {
        Self { spectrum: Some((strides.to_vec(), distance)), ..self }
    }

    fn plan<T: Float>(&self, is_complex: bool) -> Result<Plan> {
        let element = Element { real_bytes: size_of::<T>(), is_complex };
        let [signal, spectrum] = [&self.signal, &self.spectrum].map(|side| {
            side.as_ref().map(|&(ref strides, distance)| Strides { strides, distance })
        });
        let Self { ref lengths, batch, .. } = *self;
        logged(routine(element), || {
            Plan::new(element, &vitrum_fft::Layout { lengths, batch, signal, spectrum })
        })
    }
}

/// A plan for complex signals.
///
/// ```
/// use vitrum::Complex;
/// use vitrum::fft::Fft;
///
/// let fft = Fft::<f32>::new(&[2, 2])?;
/// let image = [1.0, 2.0, 3.0, 4.0].map(Complex::from);
/// let mut spectrum = [Complex::ZERO; 4];
/// fft.forward(&image, &mut spectrum)?;
/// assert_eq!(spectrum, [10.0, -2.0, -4.0, 0.0].map(Complex::from));
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Debug)]
pub struct Fft<T: Float>(Plan, PhantomData<T>);

/// A plan for real signals.
///
/// Their spectra are symmetric, so of the last dimension's `n` bins only the first `n / 2 + 1` are
/// stored. The inverse assumes that symmetry.
///
/// ```
/// use vitrum::Complex;
/// use vitrum::fft::RealFft;
///
/// let fft = RealFft::<f64>::new(&[4])?;
/// let mut spectrum = vec![Complex::ZERO; fft.spectrum_len()];
/// fft.forward(&[1.0, 2.0, 3.0, 4.0], &mut spectrum)?;
/// assert_eq!(spectrum, [Complex::from(10.0), Complex::new(-2.0, 2.0), Complex::from(-2.0)]);
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Debug)]
pub struct RealFft<T: Float>(Plan, PhantomData<T>);

macro_rules! plan_methods {
    ($plan:ident, $sample:ty, is_complex: $is_complex:literal) => {
        impl<T: Float> $plan<T> {
            /// Plans one transform of a row-major signal with these lengths, outermost first.
            pub fn new(lengths: &[usize]) -> Result<Self> {
                Self::with_layout(&Layout::new(lengths))
            }

            /// Plans a batched or strided transform.
            pub fn with_layout(layout: &Layout) -> Result<Self> {
                Ok(Self(layout.plan::<T>($is_complex)?, PhantomData))
            }

            /// How many elements a slice of signals needs, for the whole batch and its gaps.
            pub fn signal_len(&self) -> usize {
                self.0.spans()[0]
            }

            /// How many elements a slice of spectra needs, for the whole batch and its gaps.
            pub fn spectrum_len(&self) -> usize {
                self.0.spans()[1]
            }

            /// Computes `spectrum[k] = Σ signal[j] exp(-2πi jk / n)` along each dimension.
            pub fn forward(
                &self,
                signal: &[$sample],
                spectrum: &mut [Complex<T>],
            ) -> Result<Execution> {
                let lens = [signal.len(), spectrum.len()];
                // SAFETY: the slices have the plan's types, and the borrows keep them apart.
                unsafe { execute(&self.0, Forward, lens, signal.as_ptr(), spectrum.as_mut_ptr()) }
            }

            /// Computes `signal[j] = Σ spectrum[k] exp(2πi jk / n)` along each dimension, unscaled.
            pub fn inverse(
                &self,
                spectrum: &[Complex<T>],
                signal: &mut [$sample],
            ) -> Result<Execution> {
                let lens = [signal.len(), spectrum.len()];
                // SAFETY: the slices have the plan's types, and the borrows keep them apart.
                unsafe { execute(&self.0, Inverse, lens, spectrum.as_ptr(), signal.as_mut_ptr()) }
            }
        }
    };
}
plan_methods!(Fft, Complex<T>, is_complex: true);
plan_methods!(RealFft, T, is_complex: false);

impl<T: Float> Fft<T> {
    /// Replaces signals with their spectra. Both must have the same strides.
    pub fn forward_in_place(&self, data: &mut [Complex<T>]) -> Result<Execution> {
        self.in_place(Forward, data)
    }

    /// Replaces spectra with their signals, unscaled. Both must have the same strides.
    pub fn inverse_in_place(&self, data: &mut [Complex<T>]) -> Result<Execution> {
        self.in_place(Inverse, data)
    }

    fn in_place(&self, direction: Direction, data: &mut [Complex<T>]) -> Result<Execution> {
        logged(routine(self.0.element()), || self.0.check_in_place())?;
        let (lens, data) = ([data.len(); 2], data.as_mut_ptr());
        // SAFETY: the slice has the plan's type, and the plan allows one array.
        unsafe { execute(&self.0, direction, lens, data, data) }
    }
}

/// # Safety
/// As for [`Plan::execute`], but for the spans: `lens` are the signal's and the spectrum's sizes.
#[inline]
unsafe fn execute<I, O>(
    plan: &Plan,
    direction: Direction,
    lens: [usize; 2],
    input: *const I,
    output: *mut O,
) -> Result<Execution> {
    for ((name, len), span) in ["signal", "spectrum"].into_iter().zip(lens).zip(plan.spans()) {
        if len < span {
            let message = format!("{name} has {len} elements, but must have at least {span}");
            return logged(routine(plan.element()), || Err(Error::invalid_arguments(message)));
        }
    }
    // SAFETY: the spans were just checked, and the caller vouches for the rest.
    let ran = unsafe { plan.execute(direction, input.cast(), output.cast()) };
    logged(routine(plan.element()), || ran.map(|ran| Execution { ran, is_transform: true }))
}
