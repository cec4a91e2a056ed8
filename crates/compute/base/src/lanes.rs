//! Vectors of real or complex numbers. Complex ones lie in real vectors, parts interleaved.

use std::marker::PhantomData;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use crate::simd::Vectors;
use crate::{Real, Scalar};

pub type Register<T, S> = <<T as Scalar>::Real as Real>::Vector<S>;

/// The mask of the lanes that hold imaginary parts.
pub const IMAGINARY: u32 = 0xaaaa;

#[derive(Clone, Copy)]
pub struct Lanes<T: Scalar, S: Vectors> {
    pub simd: S,
    /// -1 in the real lanes and 1 in the imaginary ones.
    signs: Register<T, S>,
    scalar: PhantomData<T>,
}

impl<T: Scalar, S: Vectors> Lanes<T, S> {
    pub const COUNT: usize = size_of::<Register<T, S>>() / size_of::<T>();

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let one = num_traits::one::<T::Real>();
        Self { simd, signs: Self::filled(T::from_parts(-one, one)), scalar: PhantomData }
    }

    #[inline(always)]
    pub fn filled(value: T) -> Register<T, S> {
        let mut vector = [Self::zero()];
        cast_slice_mut(&mut vector).fill(value);
        vector[0]
    }

    #[inline(always)]
    pub fn zero() -> Register<T, S> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    pub unsafe fn load(from: *const T) -> Register<T, S> {
        // SAFETY: the caller vouches for `COUNT` elements.
        unsafe { from.cast::<Register<T, S>>().read_unaligned() }
    }

    #[inline(always)]
    pub unsafe fn store(to: *mut T, value: Register<T, S>) {
        // SAFETY: the caller vouches for `COUNT` elements.
        unsafe { to.cast::<Register<T, S>>().write_unaligned(value) }
    }

    /// The [mask](crate::simd::Masks) of the first `count` elements, which are a vector at most.
    #[inline(always)]
    pub fn first(count: usize) -> u32 {
        !(u32::MAX << (count * T::PARTS))
    }

    #[inline(always)]
    pub unsafe fn load_where(self, mask: u32, from: *const T) -> Register<T, S> {
        // SAFETY: the caller vouches for the mask's elements.
        unsafe { self.simd.load_where::<T::Real>(mask, from.cast()) }
    }

    #[inline(always)]
    pub unsafe fn store_where(self, mask: u32, to: *mut T, value: Register<T, S>) {
        // SAFETY: the caller vouches for the mask's elements.
        unsafe { self.simd.store_where::<T::Real>(mask, to.cast(), value) }
    }

    /// `then` in the mask's elements, and `otherwise` in the rest.
    #[inline(always)]
    pub fn select(self, mask: u32, then_otherwise: [Register<T, S>; 2]) -> Register<T, S> {
        self.simd.select::<T::Real>(mask, then_otherwise)
    }

    /// Zero outside the mask.
    #[inline(always)]
    pub fn keep(self, mask: u32, x: Register<T, S>) -> Register<T, S> {
        self.select(mask, [x, Self::zero()])
    }

    /// Reads elements `stride` apart. If only `live` exist, the last stands in for the rest.
    #[inline(always)]
    pub unsafe fn gather(from: *const T, stride: isize, live: usize) -> Register<T, S> {
        // SAFETY: the caller vouches for `live` elements, at least one.
        unsafe {
            if stride == 1 && live >= Self::COUNT {
                return Self::load(from);
            }
            let mut vector = [Self::zero()];
            for (lane, element) in cast_slice_mut(&mut vector).iter_mut().enumerate() {
                *element = from.offset(lane.min(live - 1) as isize * stride).read();
            }
            vector[0]
        }
    }

    #[inline(always)]
    pub unsafe fn load_run<const VECTORS: usize>(from: *const T) -> [Register<T, S>; VECTORS] {
        let mut run = [Self::zero(); VECTORS];
        for (index, vector) in run.iter_mut().enumerate() {
            // SAFETY: the caller vouches for that many vectors.
            *vector = unsafe { Self::load(from.add(index * Self::COUNT)) };
        }
        run
    }

    #[inline(always)]
    pub unsafe fn store_run<const VECTORS: usize>(to: *mut T, run: [Register<T, S>; VECTORS]) {
        for (index, &vector) in run.iter().enumerate() {
            // SAFETY: the caller vouches for that many vectors.
            unsafe { Self::store(to.add(index * Self::COUNT), vector) };
        }
    }

    #[inline(always)]
    pub fn splat(self, value: T::Real) -> Register<T, S> {
        T::Real::splat(self.simd, value)
    }

    /// Each element's place in the vector, in all of its parts.
    #[inline(always)]
    pub fn places() -> Register<T, S> {
        let mut places = [Self::zero()];
        for (lane, place) in cast_slice_mut(&mut places).iter_mut().enumerate() {
            *place = whole::<T::Real>(lane / T::PARTS);
        }
        places[0]
    }

    /// `before` in the first `count` elements, and `after` in the rest.
    #[inline(always)]
    pub fn join(self, count: usize, [before, after]: [Register<T, S>; 2]) -> Register<T, S> {
        T::Real::if_greater(self.simd, [self.splat(whole(count)), Self::places(), before, after])
    }

    /// `|re| + |im|` of each element, in all of its parts.
    #[inline(always)]
    pub fn sizes(self, x: Register<T, S>) -> Register<T, S> {
        let parts = T::Real::vector_abs(self.simd, x);
        if T::IS_COMPLEX { self.add(parts, T::Real::swap_pairs(self.simd, parts)) } else { parts }
    }

    #[inline(always)]
    pub fn add(self, x: Register<T, S>, y: Register<T, S>) -> Register<T, S> {
        T::Real::vector_add(self.simd, x, y)
    }

    #[inline(always)]
    pub fn times_i(self, x: Register<T, S>) -> Register<T, S> {
        T::Real::vector_mul(self.simd, T::Real::swap_pairs(self.simd, x), self.signs)
    }

    #[inline(always)]
    pub fn times_real(self, x: Register<T, S>, factor: T::Real) -> Register<T, S> {
        T::Real::vector_mul(self.simd, x, self.splat(factor))
    }

    #[inline(always)]
    pub fn times(self, x: Register<T, S>, factor: T) -> Register<T, S> {
        self.add_imaginary(x, factor, self.times_real(x, factor.re()))
    }

    /// `sum + x * factor`
    #[inline(always)]
    pub fn multiply_add(self, x: Register<T, S>, factor: T, sum: Register<T, S>) -> Register<T, S> {
        let sum = self.simd.multiply_add::<T::Real>(x, self.splat(factor.re()), sum);
        self.add_imaginary(x, factor, sum)
    }

    /// `sum - x * factor`
    #[inline(always)]
    pub fn multiply_sub(self, x: Register<T, S>, factor: T, sum: Register<T, S>) -> Register<T, S> {
        self.multiply_add(T::Real::vector_negate(self.simd, x), factor, sum)
    }

    /// `x * factor`, with each product and sum rounded by itself, as scalar code has them.
    #[inline(always)]
    pub fn times_unfused(self, x: Register<T, S>, factor: T) -> Register<T, S> {
        let real = self.times_real(x, factor.re());
        if T::IS_COMPLEX {
            self.add(real, self.times_real(self.times_i(x), factor.im()))
        } else {
            real
        }
    }

    #[inline(always)]
    fn add_imaginary(self, x: Register<T, S>, factor: T, sum: Register<T, S>) -> Register<T, S> {
        if !T::IS_COMPLEX {
            return sum;
        }
        self.simd.multiply_add::<T::Real>(self.times_i(x), self.splat(factor.im()), sum)
    }
}

/// Safe work on slices. Each is taken as its whole vectors, and any elements left over are ignored.
impl<T: Scalar, S: Vectors> Lanes<T, S> {
    #[inline(always)]
    pub fn vectors(self, x: &[T]) -> &[Register<T, S>] {
        cast_slice(&x[..x.len() / Self::COUNT * Self::COUNT])
    }

    #[inline(always)]
    pub fn vectors_mut(self, x: &mut [T]) -> &mut [Register<T, S>] {
        let whole = x.len() / Self::COUNT * Self::COUNT;
        cast_slice_mut(&mut x[..whole])
    }

    /// Reads one vector or less. Zeros fill the rest.
    #[inline(always)]
    pub fn read(self, from: &[T]) -> Register<T, S> {
        match self.vectors(from) {
            [whole, ..] => *whole,
            // SAFETY: the mask has only the slice's elements.
            [] => unsafe { self.load_where(Self::first(from.len()), from.as_ptr()) },
        }
    }

    /// Writes one vector or less.
    #[inline(always)]
    pub fn write(self, to: &mut [T], value: Register<T, S>) {
        match self.vectors_mut(to) {
            [whole, ..] => *whole = value,
            // SAFETY: the mask has only the slice's elements.
            [] => unsafe { self.store_where(Self::first(to.len()), to.as_mut_ptr(), value) },
        }
    }

    /// Clears the first `count` elements, by whole vectors so that the next load need not wait.
    #[inline(always)]
    pub fn clear_first(self, x: &mut [T], count: usize) {
        for (at, vector) in
            self.vectors_mut(x)[..count.div_ceil(Self::COUNT)].iter_mut().enumerate()
        {
            *vector = self.join(count - at * Self::COUNT, [Self::zero(), *vector]);
        }
    }

    /// `y += factor x`
    #[inline(always)]
    pub fn add_scaled(self, factor: T, x: &[T], y: &mut [T]) {
        let x = self.vectors(x);
        for (at, y) in self.vectors_mut(y)[..x.len()].iter_mut().enumerate() {
            *y = self.multiply_add(x[at], factor, *y);
        }
    }

    /// Adds `conj(x) y` to the sums of a dot product's real and imaginary parts.
    #[inline(always)]
    pub fn add_to_dot(
        self,
        x: Register<T, S>,
        y: Register<T, S>,
        [re, im]: [Register<T, S>; 2],
    ) -> [Register<T, S>; 2] {
        let re = self.simd.multiply_add::<T::Real>(x, y, re);
        [
            re,
            if T::IS_COMPLEX {
                self.simd.multiply_add::<T::Real>(self.times_i(x), y, im)
            } else {
                im
            },
        ]
    }

    /// The dot product that has these sums.
    #[inline(always)]
    pub fn total(self, [re, im]: [Register<T, S>; 2]) -> T {
        T::from_parts(T::Real::sum_of_lanes(self.simd, re), T::Real::sum_of_lanes(self.simd, im))
    }

    /// `x^H y`
    #[inline(always)]
    pub fn dot(self, x: &[T], y: &[T]) -> T {
        let (mut sums, y) = ([Self::zero(); 2], self.vectors(&y[..x.len()]));
        for (at, &x) in self.vectors(x).iter().enumerate() {
            sums = self.add_to_dot(x, y[at], sums);
        }
        self.total(sums)
    }
}

/// A count below 2^24, which either real type holds exactly.
#[inline(always)]
pub fn whole<R: Real>(count: usize) -> R {
    num_traits::cast(count as i32).unwrap_or_else(R::zero)
}

/// Work on neighbouring vectors, for [`cover`].
pub trait OnRuns<T: Scalar, S: Vectors> {
    /// # Safety
    /// The vectors from element `first` on must be among those that the work is for.
    unsafe fn run<const VECTORS: usize>(&mut self, lanes: Lanes<T, S>, first: usize);
}

/// Does `work` on whole vectors of `elements`, in runs as long as the registers allow.
///
/// # Safety
/// As the work's `run`.
#[inline(always)]
pub unsafe fn cover<T: Scalar, S: Vectors>(
    lanes: Lanes<T, S>,
    elements: std::ops::Range<usize>,
    work: &mut impl OnRuns<T, S>,
) {
    let (mut first, count) = (elements.start, Lanes::<T, S>::COUNT);
    while first < elements.end {
        let vectors = match (elements.end - first) / count {
            4.. if S::MANY_REGISTERS => 4,
            2.. => 2,
            _ => 1,
        };
        // SAFETY: no run is longer than what is left.
        unsafe {
            match vectors {
                4 if const { S::MANY_REGISTERS } => work.run::<4>(lanes, first),
                2 => work.run::<2>(lanes, first),
                _ => work.run::<1>(lanes, first),
            }
        }
        first += vectors * count;
    }
}
