//! Operations that make one number of a vector.
//!
//! Sums are ordered by index, never by address or thread, so their bits depend on neither.

use std::mem::MaybeUninit;

use num_traits::{Float, One, ToPrimitive};
use pulp::bytemuck::cast_slice_mut;

use crate::lanes::Lanes;
use crate::scalar::real;
use crate::simd::{VectorTask, Vectors};
use crate::{Element, Run, Scalar, Vector};

/// The sum of `x y`, each conjugated if it says so.
#[inline(always)]
pub unsafe fn dot<T: Scalar>(run: &Run, x: Vector<T>, y: Vector<T>) -> T {
    // SAFETY: passed on.
    unsafe { try_usual_dot(run, x, y).unwrap_or_else(|| unusual_dot(run, x, y)) }
}

/// The same, if the vectors are contiguous and of moderate length. It cannot panic.
#[inline(always)]
pub unsafe fn try_usual_dot<T: Scalar>(run: &Run, x: Vector<T>, y: Vector<T>) -> Option<T> {
    let is_one_piece = (8..2 * PIECE_BYTES / size_of::<T>()).contains(&x.len);
    if !is_one_piece || x.stride != 1 || y.stride != 1 {
        return None;
    }
    // SAFETY: the rule of `View`.
    Some(unsafe { run.vectorized(Dot::of(x, y)) })
}

/// Roughly the least of each vector that is worth a thread.
const PIECE_BYTES: usize = 64 << 10;

/// For vectors that are strided, too short for a register, or long enough to share among threads.
#[inline(never)]
unsafe fn unusual_dot<T: Scalar>(run: &Run, x: Vector<T>, y: Vector<T>) -> T {
    const MOST_PIECES: usize = 64;
    // SAFETY: the rule of `View`. Each piece's result has its own place, written before it is read.
    unsafe {
        if x.stride != 1 || y.stride != 1 || x.len < 8 {
            return (0..x.len).fold(T::zero(), |sum, index| sum + x.get(index) * y.get(index));
        }
        // A power of two, so that the usual counts of threads get equal shares.
        let pieces = (x.len * size_of::<T>() / PIECE_BYTES).next_power_of_two().min(MOST_PIECES);
        let mut room = [MaybeUninit::<T>::uninit(); MOST_PIECES];
        let sums = Vector::new(room.as_mut_ptr().cast::<T>(), pieces, 1);
        let edge = |piece: usize| x.len.min((piece * x.len.div_ceil(pieces)).next_multiple_of(64));
        run.divide(pieces, 1, x.len * size_of::<T>() / 8, |run, range| {
            for piece in range {
                let part = edge(piece)..edge(piece + 1);
                sums.at(piece).write(run.vectorized(Dot::of(x.part(part.clone()), y.part(part))));
            }
        });
        (0..pieces).fold(T::zero(), |sum, piece| sum + sums.get(piece))
    }
}

/// Two contiguous vectors, field by field: copying them whole would wait for the stores that made them.
struct Dot<T> {
    starts: [*const T; 2],
    len: usize,
    conj: [bool; 2],
}

impl<T> Dot<T> {
    #[inline(always)]
    fn of(x: Vector<T>, y: Vector<T>) -> Self {
        Self { starts: [x.start, y.start], len: x.len, conj: [x.conj, y.conj] }
    }
}

impl<T: Scalar> VectorTask for Dot<T> {
    type Output = T;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> T {
        const CHAINS: usize = 4;
        let vector =
            |side: usize| Vector::new(self.starts[side], self.len, 1).conj_if(self.conj[side]);
        let (x, y, lanes) = (vector(0), vector(1), Lanes::<T, S>::COUNT);
        // Products of like parts, and of unlike ones.
        let mut sums = [[Lanes::<T, S>::zero(); 2]; CHAINS];
        let mut index = 0;
        // SAFETY: each load ends within the vectors.
        unsafe {
            while index + CHAINS * lanes <= x.len {
                for sums in &mut sums {
                    dot_step(simd, x.start.add(index), y.start.add(index), sums);
                    index += lanes;
                }
            }
            while index + lanes <= x.len {
                dot_step(simd, x.start.add(index), y.start.add(index), &mut sums[0]);
                index += lanes;
            }
        }
        let mut totals = [T::zero(); 2];
        for kind in 0..T::PARTS {
            let low = T::Real::vector_add(simd, sums[0][kind], sums[1][kind]);
            let high = T::Real::vector_add(simd, sums[2][kind], sums[3][kind]);
            let mut parts = [T::Real::vector_add(simd, low, high)];
            let parts = cast_slice_mut::<_, T>(&mut parts);
            for half in (0..lanes.ilog2()).rev().map(|level| 1 << level) {
                for lane in 0..half {
                    let upper = parts[lane + half];
                    parts[lane] += upper;
                }
            }
            totals[kind] = parts[0];
        }
        let [like, unlike] = totals;
        let signed = |negative: bool, part: T::Real| if negative { -part } else { part };
        let mut sum = if T::IS_COMPLEX {
            let re = like.re() + signed(x.conj == y.conj, like.im());
            T::from_parts(re, signed(y.conj, unlike.re()) + signed(x.conj, unlike.im()))
        } else {
            like
        };
        for index in index..x.len {
            // SAFETY: within the vectors.
            sum += unsafe { x.get(index) * y.get(index) };
        }
        sum
    }
}

#[inline(always)]
unsafe fn dot_step<T: Scalar, S: Vectors>(
    simd: S,
    x: *const T,
    y: *const T,
    [like, unlike]: &mut [crate::lanes::Register<T, S>; 2],
) {
    // SAFETY: the caller vouches for a whole vector of each.
    let (x, y) = unsafe { (Lanes::<T, S>::load(x), Lanes::<T, S>::load(y)) };
    *like = simd.multiply_add::<T::Real>(x, y, *like);
    if T::IS_COMPLEX {
        *unlike = simd.multiply_add::<T::Real>(x, T::Real::swap_pairs(simd, y), *unlike);
    }
}

/// Combines a measure of each element, starting from zero, in independent chains that vectorise.
struct Fold<T, Measure, Combine>(Vector<T>, Measure, Combine);

impl<T: Scalar, Total: Element, Measure, Combine> VectorTask for Fold<T, Measure, Combine>
where
    Measure: Fn(T) -> Total,
    Combine: Fn(Total, Total) -> Total,
{
    type Output = Total;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) -> Total {
        const CHAINS: usize = 16;
        let (Self(x, measure, combine), mut total) = (self, Total::zero());
        let whole = if x.stride == 1 { x.len - x.len % CHAINS } else { 0 };
        if whole > 0 {
            let mut chains = [total; CHAINS];
            for block in 0..whole / CHAINS {
                // SAFETY: the block ends within the vector.
                let block = unsafe { x.start.cast::<[T; CHAINS]>().add(block).read() };
                for lane in 0..CHAINS {
                    chains[lane] = combine(chains[lane], measure(block[lane]));
                }
            }
            // Keeps the compiler from arranging the loop above to suit the sum below.
            let mut chains = std::hint::black_box(chains);
            for width in [8, 4, 2, 1] {
                for lane in 0..width {
                    chains[lane] = combine(chains[lane], chains[lane + width]);
                }
            }
            total = chains[0];
        }
        for index in whole..x.len {
            // SAFETY: within the vector.
            total = combine(total, measure(unsafe { x.at(index).read() }));
        }
        total
    }
}

/// NaN is passed over.
#[inline(always)]
fn greater<R: Element>(best: R, next: R) -> R {
    if next > best { next } else { best }
}

/// The sum of `|re| + |im|`.
pub unsafe fn abs_sum<T: Scalar>(run: &Run, x: Vector<T>) -> T::Real {
    // SAFETY: passed on.
    unsafe { run.vectorized(Fold(x, T::abs1, |sum, size| sum + size)) }
}

/// The first index with the largest `|re| + |im|`, in a vector that is not empty. As in the
/// reference BLAS, a NaN wins only in first place.
pub unsafe fn largest<T: Scalar>(run: &Run, x: Vector<T>) -> usize {
    // SAFETY: the rule of `View`.
    unsafe {
        if x.get(0).abs1().is_nan() {
            return 0;
        }
        let most = run.vectorized(Fold(x, T::abs1, greater));
        run.vectorized(Find(x, most))
    }
}

/// The first index whose element has this size.
struct Find<T: Scalar>(Vector<T>, T::Real);

impl<T: Scalar> VectorTask for Find<T> {
    type Output = usize;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) -> usize {
        const BLOCK: usize = 16;
        let (Self(x, size), mut first) = (self, 0);
        // SAFETY: every index is within the vector.
        unsafe {
            while x.stride == 1 && first + BLOCK <= x.len {
                let block = x.start.add(first).cast::<[T; BLOCK]>().read();
                if block.iter().fold(false, |found, element| found | (element.abs1() == size)) {
                    break;
                }
                first += BLOCK;
            }
            (first..x.len).find(|&index| x.get(index).abs1() == size).unwrap_or(0)
        }
    }
}

/// The Euclidean norm, with no overflow unless the result itself overflows.
pub unsafe fn norm<T: Scalar>(run: &Run, x: Vector<T>) -> T::Real {
    let largest_part =
        |x: T| if T::IS_COMPLEX { greater(x.re().abs(), x.im().abs()) } else { x.abs1() };
    // SAFETY: passed on.
    let most = unsafe { run.vectorized(Fold(x, largest_part, greater)) };
    // Powers of two, so scaling is exact. Near 1 (within `near`), squares have room to spare.
    let tiny = T::Real::min_positive_value();
    let (far, near) = (tiny.sqrt().recip(), tiny.sqrt().sqrt().recip());
    let scale = match most {
        most if most > far * near => tiny,
        most if most > near => far.recip(),
        most if most < (far * near).recip() => tiny.recip(),
        most if most < near.recip() => far,
        _ => T::Real::one(),
    };
    // In single precision, small squares would be lost beside a large one.
    let squared = move |part: T::Real| (part * scale).to_f64().map_or(f64::NAN, |it| it * it);
    let square = move |x: T| squared(x.re()) + if T::IS_COMPLEX { squared(x.im()) } else { -0.0 };
    // SAFETY: passed on.
    let sum = unsafe { run.vectorized(Fold(x, square, |sum, square| sum + square)) };
    real::<T::Real>(sum.sqrt()).over(scale)
}

/// The sum of `x y`, with every product and sum in double precision.
pub unsafe fn dot_in_double(run: &Run, x: Vector<f32>, y: Vector<f32>) -> f64 {
    const BLOCK: usize = 128;
    let (mut wide, mut sum) = ([[0.0; BLOCK]; 2], 0.0);
    for part in crate::gemm::blocks(x.len, BLOCK) {
        // SAFETY: the rule of `View`, and the copies have the part's length.
        unsafe {
            for (copy, from) in wide.iter_mut().zip([x, y]) {
                copy.iter_mut()
                    .zip(part.clone())
                    .for_each(|(to, index)| *to = from.get(index).into());
            }
            let [x, y] = wide.each_ref().map(|copy| Vector::new(copy.as_ptr(), part.len(), 1));
            sum += dot(run, x, y);
        }
    }
    sum
}
