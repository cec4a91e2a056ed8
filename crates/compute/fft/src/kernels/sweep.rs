//! The loops that take butterflies over memory. Offsets and strides are in bytes.
//!
//! Nothing is masked. Where the lanes do not divide a count, the last vector steps back and repeats
//! some work, so no lane touches a byte or raises a flag that the transform itself would not.

use std::marker::PhantomData;

use super::Entry;
use super::odd_real::conjugating;
use super::points::{Factored, Whole, opaque, twiddle_row_bytes};
use super::radix::{Constants, Radix};
use crate::vector::{MAX_LANES, Routine, Vector};

/// The first stage: transforms the columns of the input, and writes each as a row.
#[derive(Clone, Copy)]
pub(crate) struct Leaves {
    /// The kernel that takes these arguments.
    pub entry: Entry<Self>,
    pub constants: Constants,
    /// From one point of a column to the next.
    pub stride: usize,
    /// The vectors start at the columns `(first..end).step_by(step)`, but no later than `last`.
    pub first: usize,
    pub end: usize,
    pub step: usize,
    pub last: usize,
    /// The offset of each column's row.
    pub places: *const usize,
}

pub(super) struct LeafSweep<R>(PhantomData<R>);

impl<V: Vector, R: Radix> Routine<V> for LeafSweep<R> {
    type Arguments = Leaves;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(leaves: &Leaves, from: *const u8, to: *mut u8) {
        let &Leaves { ref constants, stride, first: mut next, end, step, last, places, .. } =
            leaves;
        let element = V::BYTES / V::LANES;
        // SAFETY: the caller vouches for the columns, the rows and the tables.
        unsafe {
            let turn = V::load(constants.turn);
            loop {
                let column = next.min(last);
                next += step;
                let (from, mut rows) = (from.add(column * element), [to; MAX_LANES]);
                for (lane, row) in rows[..V::LANES].iter_mut().enumerate() {
                    *row = to.add(*places.add(column + lane));
                }
                R::leaf(constants, turn, (from, stride), &rows);
                if next >= end {
                    break;
                }
            }
        }
    }
}

/// A later stage: merges `radix` transforms into one, in `runs` runs of vectors. Both counts are
/// at least 1.
#[derive(Clone, Copy)]
pub(crate) struct Merges {
    pub entry: Entry<Self>,
    pub constants: Constants,
    /// For each butterfly of a run, `radix - 1` rows of factors, or as many numbers if they are factored.
    pub twiddles: *const u8,
    /// The `radix - 1` rows that those numbers multiply.
    pub shared_twiddles: *const u8,
    /// From one point of a butterfly to the next, in the source and the target.
    pub strides: [usize; 2],
    pub runs: usize,
    /// From one run to the next, in the source, the target and the twiddles.
    pub steps: [usize; 3],
    pub vectors: usize,
    /// The offset in the target of a run's last vector.
    pub last: usize,
}

pub(super) struct MergeSweep<R, const FACTORED: bool>(PhantomData<R>);

impl<V: Vector, R: Radix, const FACTORED: bool> Routine<V> for MergeSweep<R, FACTORED> {
    type Arguments = Merges;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(merges: &Merges, mut from: *const u8, mut to: *mut u8) {
        let &Merges { ref constants, mut twiddles, strides, mut runs, .. } = merges;
        let radix = if R::FIXED == 0 { constants.radix } else { R::FIXED };
        let twiddle_bytes =
            if FACTORED { V::BYTES / V::LANES } else { twiddle_row_bytes(V::BYTES) };
        // SAFETY: the caller vouches for the runs and the tables.
        unsafe {
            let turn = V::load(constants.turn);
            loop {
                let (mut offset, mut factors) = (0, twiddles);
                loop {
                    let (from, to) = (from.add(offset), to.add(offset.min(merges.last)));
                    let (from, to) = ((from, strides[0]), (to.cast_const(), strides[1]));
                    if const { FACTORED } {
                        R::merge(
                            constants,
                            turn,
                            from,
                            Factored(Whole(merges.shared_twiddles), factors),
                            to,
                        );
                    } else {
                        R::merge(constants, turn, from, Whole(factors), to);
                    }
                    offset += V::BYTES;
                    factors = opaque(factors.add((radix - 1) * twiddle_bytes));
                    if offset >= merges.vectors * V::BYTES {
                        break;
                    }
                }
                runs -= 1;
                if runs == 0 {
                    break;
                }
                (from, to) = (from.add(merges.steps[0]), to.add(merges.steps[1]));
                twiddles = twiddles.add(merges.steps[2]);
            }
        }
    }
}

/// Multiplies at least one vector's worth of numbers by a table, perhaps in place.
pub(crate) struct Products {
    pub factors: *const u8,
    pub bytes: usize,
}

/// With `SWAP`, each number's parts are exchanged first.
pub(super) struct ProductSweep<const SWAP: bool>;

impl<V: Vector, const SWAP: bool> Routine<V> for ProductSweep<SWAP> {
    type Arguments = Products;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(&Products { factors, bytes }: &Products, from: *const u8, to: *mut u8) {
        let last = bytes - V::BYTES;
        // SAFETY: the caller vouches for `bytes` of each, and for a real number after the factors.
        unsafe {
            // In place, the loop may overwrite a part of the last vector.
            let (tail, mut offset) = (V::load(from.add(last)), 0);
            while offset < last {
                let value = V::load(from.add(offset));
                let value = if SWAP { value.swap() } else { value };
                value.times(factors.add(offset)).store(to.add(offset));
                offset += V::BYTES;
            }
            if SWAP { tail.swap() } else { tail }.times(factors.add(last)).store(to.add(last));
        }
    }
}

/// Mixes bins with their mirror images, which is the step between a real line's spectrum and that of its
/// pairs of samples. The vectors work inwards from both ends, perhaps in place, and do not meet.
pub(crate) struct Mirrors {
    pub twiddles: *const u8,
    pub vectors: usize,
    /// The size of all the bins.
    pub bytes: usize,
    pub scale: f64,
}

pub(super) struct MirrorSweep;

impl<V: Vector> Routine<V> for MirrorSweep {
    type Arguments = Mirrors;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(mirrors: &Mirrors, from: *const u8, to: *mut u8) {
        let &Mirrors { twiddles, vectors, bytes, scale } = mirrors;
        // SAFETY: the caller vouches for the bins, the twiddles and a real number after those.
        unsafe {
            let (scale, conjugate) = (V::splat(scale), conjugating::<V>());
            let both = scale.mul(conjugate);
            for low in (0..vectors).map(|index| index * V::BYTES) {
                let high = bytes - V::BYTES - low;
                let (a, b) = (
                    V::load(from.add(low)).mul(scale),
                    V::load(from.add(high)).reverse().mul(both),
                );
                let (even, odd) = (a.add(b), a.sub(b).times(twiddles.add(low)));
                even.add(odd).store(to.add(low));
                even.sub(odd).mul(conjugate).reverse().store(to.add(high));
            }
        }
    }
}
