//! The reorderings between a cosine transform of type 2 or 3 and a real Fourier transform, by Makhoul's method.
//!
//! They move `N` elements at a time by value, which the compiler makes vector code of. The last block steps back.
//! In each, the arrays are apart and have their sizes for a line of `len`, which is more than `2 * N` unless `N` is 1.

use std::array::from_fn;

use num_complex::Complex;
use vitrum_base::{Real, real};

use crate::units::widen;

type C = Complex<f64>;

#[inline(always)]
fn starts<const N: usize>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.div_ceil(N)).map(move |block| (block * N).min(count - N))
}

#[inline(always)]
unsafe fn read<T, const N: usize>(from: *const T, at: usize) -> [T; N] {
    // SAFETY: the caller vouches for the block.
    unsafe { from.add(at).cast::<[T; N]>().read() }
}

#[inline(always)]
unsafe fn write<T, const N: usize>(to: *mut T, at: usize, element: impl Fn(usize) -> T) {
    // SAFETY: the caller vouches for the block.
    unsafe { to.add(at).cast::<[T; N]>().write(from_fn(element)) }
}

/// Puts the even samples first, and then the odd ones backwards.
#[inline(always)]
pub(super) unsafe fn split<T: Real, const N: usize>(len: usize, line: *const T, samples: *mut f64) {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        samples.add(len / 2).write(widen(*line.add(len - 1)));
        for j in starts::<N>(len / 2) {
            let pairs: [[T; 2]; N] = read(line.cast(), j);
            write::<_, N>(samples, j, |at| widen(pairs[at][0]));
            write::<_, N>(samples, len - N - j, |at| widen(pairs[N - 1 - at][1]));
        }
    }
}

/// Undoes [`split`].
#[inline(always)]
pub(super) unsafe fn join<T: Real, const N: usize>(len: usize, samples: *const f64, line: *mut T) {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        line.add(len - 1).write(real(*samples.add(len / 2)));
        for j in starts::<N>(len / 2) {
            let (evens, odds): ([f64; N], [f64; N]) =
                (read(samples, j), read(samples, len - N - j));
            write::<[T; 2], N>(line.cast(), j, |at| [real(evens[at]), real(odds[N - 1 - at])]);
        }
    }
}

/// The parts of each bin are two results, from opposite ends. `weight` is the first's.
#[inline(always)]
pub(super) unsafe fn from_bins<T: Real, const N: usize>(
    len: usize,
    weight: f64,
    bins: *const C,
    line: *mut T,
) {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        line.add(len / 2).write(real((*bins.add(len / 2)).re));
        line.write(real((*bins).re * weight));
        for k in starts::<N>((len - 1) / 2) {
            let bins: [C; N] = read(bins, k + 1);
            write::<_, N>(line, k + 1, |at| real(bins[at].re));
            write::<_, N>(line, len - N - k, |at| real(-bins[N - 1 - at].im));
        }
    }
}

/// The transpose of [`from_bins`].
#[inline(always)]
pub(super) unsafe fn to_bins<T: Real, const N: usize>(
    len: usize,
    weight: f64,
    line: *const T,
    bins: *mut C,
) {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        bins.write((widen(*line) * weight).into());
        for k in starts::<N>(len / 2) {
            let low: [T; N] = read(line, k + 1);
            let high = read::<T, N>(line, len - N - k).map(|it| -it);
            write::<_, N>(bins, k + 1, |at| C::new(widen(low[at]), widen(high[N - 1 - at])));
        }
    }
}
