//! Takes a step on each pair of elements of two vectors, in whole registers where it can.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use num_traits::Float;
use vitrum_base::lanes::{IMAGINARY, Lanes, Register};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::level1::MIN_ALIGNED_VECTORS;
use vitrum_base::tuning::threads::CYCLES_EACH;
use vitrum_base::{RawVec, Real, Run, Scalar};

/// Arithmetic on one element, or on a register of them. Nothing is fused, so both give the same bits.
pub(super) trait Arithmetic<T: Scalar>: Copy {
    type Value: Copy + bytemuck::Zeroable;

    fn add(self, x: Self::Value, y: Self::Value) -> Self::Value;
    /// The product of `factor` and `x`, or its conjugate.
    fn times(self, x: Self::Value, conj: bool, factor: T) -> Self::Value;
    fn times_real(self, x: Self::Value, factor: T::Real) -> Self::Value;
    fn conj_if(self, x: Self::Value, wanted: bool) -> Self::Value;
}

#[derive(Clone, Copy)]
struct Elements;

impl<T: Scalar> Arithmetic<T> for Elements {
    type Value = T;

    #[inline(always)]
    fn add(self, x: T, y: T) -> T {
        x + y
    }
    #[inline(always)]
    fn times(self, x: T, conj: bool, factor: T) -> T {
        x.conj_if(conj) * factor
    }
    #[inline(always)]
    fn times_real(self, x: T, factor: T::Real) -> T {
        x.times_real(factor)
    }
    #[inline(always)]
    fn conj_if(self, x: T, wanted: bool) -> T {
        x.conj_if(wanted)
    }
}

impl<T: Scalar, S: Vectors> Arithmetic<T> for Lanes<T, S> {
    type Value = Register<T, S>;

    #[inline(always)]
    fn add(self, x: Self::Value, y: Self::Value) -> Self::Value {
        Lanes::add(self, x, y)
    }
    #[inline(always)]
    fn times(self, x: Self::Value, conj: bool, factor: T) -> Self::Value {
        if !T::IS_COMPLEX {
            return Lanes::times_real(self, x, factor.re());
        }
        // All the signs go into the factors, which a loop makes only once.
        let (simd, (re, im)) = (self.simd, (factor.re(), factor.im()));
        let signed = |part: T::Real| if conj { -part } else { part };
        let like = self.select(IMAGINARY, [self.splat(signed(re)), self.splat(re)]);
        let unlike = self.select(IMAGINARY, [self.splat(im), self.splat(-signed(im))]);
        let crossed = T::Real::vector_mul(simd, T::Real::swap_pairs(simd, x), unlike);
        Lanes::add(self, T::Real::vector_mul(simd, x, like), crossed)
    }
    #[inline(always)]
    fn times_real(self, x: Self::Value, factor: T::Real) -> Self::Value {
        Lanes::times_real(self, x, factor)
    }
    #[inline(always)]
    fn conj_if(self, x: Self::Value, wanted: bool) -> Self::Value {
        // A register that met no instruction would be copied through the stack, so this has no shortcut.
        let mask = if T::IS_COMPLEX && wanted { IMAGINARY } else { 0 };
        self.select(mask, [T::Real::vector_negate(self.simd, x), x])
    }
}

/// What becomes of a pair `[x, y]`. `y` is always written, and one that is not read is given as zero.
pub(super) trait Step<T: Scalar>: Copy + Sync {
    const READS: [bool; 2] = [true; 2];
    const WRITES_X: bool = false;

    fn take<A: Arithmetic<T>>(self, on: A, pair: [A::Value; 2]) -> [A::Value; 2];
}

/// A cycle moves about this many bytes of each vector.
const BYTES_PER_CYCLE: usize = 16;

/// Takes the step on each pair. Vectors that overlap, or have a stride of zero, see the pairs in order.
///
/// # Safety
/// The elements must be readable and writable as the step needs.
#[inline(always)]
pub(super) unsafe fn each<T: Scalar>(run: &Run, x: RawVec<T>, y: RawVec<T>, step: impl Step<T>) {
    assert!(x.len == y.len, "the lengths differ");
    let (starts, len, bytes) = ([x.start, y.start], y.len, y.len.wrapping_mul(size_of::<T>()));
    let apart = x.start.addr().abs_diff(y.start.addr());
    // SAFETY: passed on.
    unsafe {
        if x.stride != 1 || y.stride != 1 || len < 4 || apart.wrapping_sub(1) < bytes - 1 {
            in_order(starts, [x.stride, y.stride], len, step);
        } else if bytes < 2 * CYCLES_EACH as usize * BYTES_PER_CYCLE {
            run.vectorized(Contiguous { starts, len, step });
        } else {
            on_threads(run, x.start, y.start, len, step);
        }
    }
}

#[inline(always)]
unsafe fn in_order<T: Scalar, P: Step<T>>(
    mut at: [*mut T; 2],
    strides: [isize; 2],
    len: usize,
    step: P,
) {
    for _ in 0..len {
        // SAFETY: these are elements of the vectors. A volatile write keeps the compiler from preparing a
        // vector loop, which short calls would pay for.
        unsafe {
            let read = |side: usize| if P::READS[side] { at[side].read() } else { T::zero() };
            let [x, y] = step.take(Elements, [read(0), read(1)]);
            if P::WRITES_X {
                at[0].write(x);
            }
            at[1].write_volatile(y);
        }
        at = [at[0].wrapping_offset(strides[0]), at[1].wrapping_offset(strides[1])];
    }
}

#[inline(never)]
unsafe fn on_threads<T: Scalar>(run: &Run, x: *mut T, y: *mut T, len: usize, step: impl Step<T>) {
    let vectors = [x, y].map(|start| RawVec::new(start, len, 1));
    run.divide(len, 64, len * size_of::<T>() / BYTES_PER_CYCLE, |run, range| {
        let starts = vectors.map(|it| it.part(range.clone()).start);
        // SAFETY: threads have different elements.
        unsafe { run.vectorized(Contiguous { starts, len: range.len(), step }) };
    });
}

/// Two vectors that are the same, or do not overlap.
#[derive(Clone, Copy)]
struct Contiguous<T, P> {
    starts: [*mut T; 2],
    len: usize,
    step: P,
}

impl<T: Scalar, P: Step<T>> VectorTask for Contiguous<T, P> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        let (lanes, count, mut at) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, 0);
        // SAFETY: each part ends within the vectors.
        unsafe {
            if self.len >= MIN_ALIGNED_VECTORS * count {
                at = (self.starts[1].addr() / size_of::<T>()).wrapping_neg() % count;
                self.few(lanes, 0, at);
            }
            while at + 4 * count <= self.len {
                self.whole::<S, 4>(lanes, at);
                at += 4 * count;
            }
            if at + 2 * count <= self.len {
                self.whole::<S, 2>(lanes, at);
                at += 2 * count;
            }
            if at + count <= self.len {
                self.whole::<S, 1>(lanes, at);
                at += count;
            }
            self.few(lanes, at, (self.len - at) % count);
        }
    }
}

impl<T: Scalar, P: Step<T>> Contiguous<T, P> {
    /// All loads come first, since one that follows a store waits if they alias in a page.
    #[inline(always)]
    unsafe fn whole<S: Vectors, const VECTORS: usize>(self, lanes: Lanes<T, S>, at: usize) {
        let mut runs = [[Lanes::<T, S>::zero(); VECTORS]; 2];
        // SAFETY: the caller vouches for these vectors.
        unsafe {
            for side in 0..2 {
                if P::READS[side] {
                    runs[side] = Lanes::<T, S>::load_run(self.starts[side].add(at));
                }
            }
            for v in 0..VECTORS {
                [runs[0][v], runs[1][v]] = self.step.take(lanes, [runs[0][v], runs[1][v]]);
            }
            if P::WRITES_X {
                Lanes::<T, S>::store_run(self.starts[0].add(at), runs[0]);
            }
            Lanes::<T, S>::store_run(self.starts[1].add(at), runs[1]);
        }
    }

    /// Less than a vector.
    #[inline(always)]
    unsafe fn few<S: Vectors>(self, lanes: Lanes<T, S>, at: usize, len: usize) {
        let starts = [self.starts[0].wrapping_add(at), self.starts[1].wrapping_add(at)];
        // SAFETY: the caller vouches for these elements.
        unsafe {
            if !S::HAS_CHEAP_MASKS || len == 0 {
                return in_order(starts, [1; 2], len, self.step);
            }
            // A zero in a spare lane could meet an infinity, and raise a flag.
            let (mask, spare) = (Lanes::<T, S>::first(len), lanes.splat(T::Real::nan()));
            let mut pair = [Lanes::<T, S>::zero(); 2];
            for side in 0..2 {
                if P::READS[side] {
                    pair[side] = lanes.select(mask, [lanes.load_where(mask, starts[side]), spare]);
                }
            }
            pair = self.step.take(lanes, pair);
            if P::WRITES_X {
                lanes.store_where(mask, starts[0], pair[0]);
            }
            lanes.store_where(mask, starts[1], pair[1]);
        }
    }
}
