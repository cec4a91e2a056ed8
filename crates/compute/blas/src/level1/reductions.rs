//! Operations that make one number of a vector.
//!
//! Sums are ordered by index, never by address or thread, so their bits depend on neither.

use bytemuck::cast_slice_mut;
use num_traits::Float;
use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::level1::{DOT_PIECE_BYTES, MAX_DOT_PIECES};
use vitrum_base::{MatMut, RawVec, Real, Run, Scalar, VecRef, blocks};

/// The sum of `x y`, each conjugated if it says so.
#[inline(always)]
pub fn dot<T: Scalar>(run: &Run, x: VecRef<T>, y: VecRef<T>) -> T {
    let (left, right) = (x.raw(), y.raw());
    assert!(left.len == right.len, "the lengths differ");
    if left.stride != 1 || right.stride != 1 || left.len < 4 {
        (0..left.len).fold(T::zero(), |sum, index| sum + x.at(index) * y.at(index))
    } else if left.len < 2 * DOT_PIECE_BYTES / size_of::<T>() {
        // SAFETY: both are contiguous, and of one length.
        unsafe { run.vectorized(Dot::of(left, right)) }
    } else {
        dot_in_pieces(run, x, y)
    }
}

/// For contiguous vectors that are long enough to share among threads.
#[inline(never)]
fn dot_in_pieces<T: Scalar>(run: &Run, x: VecRef<T>, y: VecRef<T>) -> T {
    let len = x.len();
    // A power of two, so that the usual counts of threads get equal shares.
    let pieces = (len * size_of::<T>() / DOT_PIECE_BYTES).next_power_of_two().min(MAX_DOT_PIECES);
    let mut sums = [T::zero(); MAX_DOT_PIECES];
    let edge = |piece: usize| len.min((piece * len.div_ceil(pieces)).next_multiple_of(64));
    let cycles = len * size_of::<T>() / 8;
    MatMut::dense(&mut sums, 1, pieces).divide_cols(run, 1, cycles, |run, range, sums| {
        for (piece, mut sum) in range.zip(sums.columns()) {
            let [x, y] = [x, y].map(|it| it.part(edge(piece)..edge(piece + 1)).raw());
            // SAFETY: both are contiguous, and of one length.
            sum[0] = unsafe { run.vectorized(Dot::of(x, y)) };
        }
    });
    sums[..pieces].iter().fold(T::zero(), |sum, &piece| sum + piece)
}

/// Two contiguous vectors, field by field: copying them whole would wait for the stores that made them.
struct Dot<T> {
    starts: [*const T; 2],
    len: usize,
    conj: [bool; 2],
}

impl<T> Dot<T> {
    #[inline(always)]
    fn of(x: RawVec<T>, y: RawVec<T>) -> Self {
        Self { starts: [x.start, y.start], len: x.len, conj: [x.conj, y.conj] }
    }
}

impl<T: Scalar> VectorTask for Dot<T> {
    type Output = T;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> T {
        const CHAINS: usize = 4;
        let vector =
            |side: usize| RawVec::new(self.starts[side], self.len, 1).conj_if(self.conj[side]);
        let (x, y, lanes) = (vector(0), vector(1), Lanes::<T, S>::COUNT);
        // Products of like parts, and of unlike ones.
        let mut sums = [[Lanes::<T, S>::zero(); 2]; CHAINS];
        let mut index = 0;
        // SAFETY: each load ends within the vectors.
        unsafe {
            while index + CHAINS * lanes <= x.len {
                for sums in &mut sums {
                    let (x, y) = (x.start.add(index), y.start.add(index));
                    dot_step::<T, S>(simd, Lanes::<T, S>::load(x), Lanes::<T, S>::load(y), sums);
                    index += lanes;
                }
            }
            while index + lanes <= x.len {
                let (x, y) = (x.start.add(index), y.start.add(index));
                dot_step::<T, S>(
                    simd,
                    Lanes::<T, S>::load(x),
                    Lanes::<T, S>::load(y),
                    &mut sums[0],
                );
                index += lanes;
            }
            if index < x.len {
                let (lanes, mask) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::first(x.len - index));
                let (x, y) = (x.start.add(index), y.start.add(index));
                dot_step::<T, S>(
                    simd,
                    lanes.load_where(mask, x),
                    lanes.load_where(mask, y),
                    &mut sums[1],
                );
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
        if T::IS_COMPLEX {
            let re = like.re() + signed(x.conj == y.conj, like.im());
            T::from_parts(re, signed(y.conj, unlike.re()) + signed(x.conj, unlike.im()))
        } else {
            like
        }
    }
}

#[inline(always)]
fn dot_step<T: Scalar, S: Vectors>(
    simd: S,
    x: Register<T, S>,
    y: Register<T, S>,
    [like, unlike]: &mut [Register<T, S>; 2],
) {
    *like = simd.multiply_add::<T::Real>(x, y, *like);
    if T::IS_COMPLEX {
        *unlike = simd.multiply_add::<T::Real>(x, T::Real::swap_pairs(simd, y), *unlike);
    }
}

/// Combines a measure of each element, starting from zero, in independent chains that vectorise.
struct Fold<T, Measure, Combine>(RawVec<T>, Measure, Combine);

impl<T: Scalar, Total: Real, Measure, Combine> VectorTask for Fold<T, Measure, Combine>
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
fn greater<R: Real>(best: R, next: R) -> R {
    if next > best { next } else { best }
}

#[inline(always)]
fn fold<T: Scalar, Total: Real>(
    run: &Run,
    x: VecRef<T>,
    measure: impl Fn(T) -> Total,
    combine: impl Fn(Total, Total) -> Total,
) -> Total {
    // SAFETY: the task only reads the vector.
    unsafe { run.vectorized(Fold(x.raw(), measure, combine)) }
}

/// The sum of `|re| + |im|`.
#[doc(alias = "asum")]
pub fn abs_sum<T: Scalar>(run: &Run, x: VecRef<T>) -> T::Real {
    fold(run, x, T::abs1, |sum, size| sum + size)
}

/// The first index with the largest `|re| + |im|`, in a vector that is not empty. As in the
/// reference BLAS, a NaN wins only in first place.
#[doc(alias = "iamax")]
pub fn largest<T: Scalar>(run: &Run, x: VecRef<T>) -> usize {
    if x.at(0).abs1().is_nan() {
        return 0;
    }
    let size = fold(run, x, T::abs1, greater);
    if T::IS_COMPLEX && size.is_infinite() {
        return largest_by_halves(x);
    }
    // SAFETY: the task only reads the vector.
    unsafe { run.vectorized(Find(x.raw(), size)) }
}

/// The sums of finite parts may have overflowed, which those of their halves cannot.
#[cold]
fn largest_by_halves<T: Scalar>(x: VecRef<T>) -> usize {
    let size = |at: usize| x.at(at).times_real(vitrum_base::real(0.5)).abs1();
    (1..x.len()).fold(0, |best, at| if size(at) > size(best) { at } else { best })
}

/// The first index whose element has this size.
struct Find<T: Scalar>(RawVec<T>, T::Real);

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

/// The largest size of any real or imaginary part. NaN is passed over.
pub(super) fn largest_part<T: Scalar>(run: &Run, x: VecRef<T>) -> T::Real {
    fold(run, x, |x: T| greater(x.re().abs(), x.im().abs()), greater)
}

/// The sum of `x y`, with every product and sum in double precision.
#[doc(alias = "dsdot")]
pub fn dot_in_double(run: &Run, x: VecRef<f32>, y: VecRef<f32>) -> f64 {
    const BLOCK: usize = 128;
    assert!(x.len() == y.len(), "the lengths differ");
    let (mut wide, mut sum) = ([[0.0; BLOCK]; 2], 0.0);
    for part in blocks(x.len(), BLOCK) {
        for (copy, from) in wide.iter_mut().zip([x, y]) {
            copy.iter_mut()
                .zip(from.part(part.clone()).iter())
                .for_each(|(to, it)| *to = it.into());
        }
        let [x, y] = wide.each_ref().map(|copy| VecRef::new(&copy[..part.len()]));
        sum += dot(run, x, y);
    }
    sum
}
