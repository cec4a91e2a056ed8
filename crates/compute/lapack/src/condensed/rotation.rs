//! Plane rotations, and the matrices whose columns an iteration rotates.

use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::Vectors;
use vitrum_base::{MatMut, Real, Run, Scalar, unit_scale};
use vitrum_blas::level1;

/// Takes `(x, y)` to `(c x + s y, c y - s x)`.
#[derive(Clone, Copy)]
pub(crate) struct Rotation<R> {
    pub c: R,
    pub s: R,
}

impl<R: Real> Rotation<R> {
    /// The rotation that takes `(x, y)` to `(r, 0)`, and `r`. Its cosine is never negative, as in the
    /// reference LAPACK, since the signs of the vectors depend on that. Neither number may be huge.
    #[doc(alias = "lartg")]
    #[inline(always)]
    pub fn clearing(x: R, y: R) -> (Self, R) {
        let square = x * x + y * y;
        if square < R::min_positive_value() / R::epsilon() {
            return Self::clearing_tiny(x, y);
        }
        // The root and the division run side by side. Adding zero makes a zero of either sign positive.
        let (r, inverse) = (square.sqrt().copysign(x + R::zero()), square.recip());
        (Self { c: x * inverse * r, s: y * inverse * r }, r)
    }

    #[cold]
    #[inline(never)]
    fn clearing_tiny(x: R, y: R) -> (Self, R) {
        if y.is_zero() {
            return (Self { c: R::one(), s: R::zero() }, x);
        }
        let scale = unit_scale(x.abs().max(y.abs()));
        let (rotation, r) = Self::clearing(x * scale, y * scale);
        (rotation, r / scale)
    }

    #[inline(always)]
    pub fn apply(self, x: R, y: R) -> (R, R) {
        (self.c * x + self.s * y, self.c * y - self.s * x)
    }

    pub fn inverse(self) -> Self {
        Self { s: -self.s, ..self }
    }

    /// Rotates two columns of `a`.
    pub fn apply_to<T: Scalar<Real = R>>(self, run: &Run, a: MatMut<T>, x: usize, y: usize) {
        let mut columns = a.transposed();
        let [x, y] = columns.two_rows(x, y);
        level1::rotate(run, x, y, [[self.c, self.s], [-self.s, self.c]]);
    }
}

/// The length of `(x, y)`, neither of which is huge.
#[inline(always)]
pub(super) fn length<R: Real>(x: R, y: R) -> R {
    Rotation::clearing(x, y).1.abs()
}

/// A matrix that gathers an iteration's rotations. It may have no rows.
pub(crate) trait Basis<R> {
    fn rotate(&mut self, x: usize, y: usize, by: Rotation<R>);
    fn negate(&mut self, col: usize);
}

/// Columns of `height` whole vectors. Their rotations hide in the latency of the iteration.
pub(super) struct Padded<'a, R: Real, S: Vectors> {
    pub lanes: Lanes<R, S>,
    pub vectors: &'a mut [Register<R, S>],
    pub height: usize,
}

impl<R: Real, S: Vectors> Basis<R> for Padded<'_, R, S> {
    #[inline(always)]
    fn rotate(&mut self, x: usize, y: usize, Rotation { c, s }: Rotation<R>) {
        let (lanes, x, y) = (self.lanes, x * self.height, y * self.height);
        for at in 0..self.height {
            let (first, second) = (self.vectors[x + at], self.vectors[y + at]);
            self.vectors[x + at] = lanes.multiply_add(second, s, lanes.times(first, c));
            self.vectors[y + at] = lanes.multiply_sub(first, s, lanes.times(second, c));
        }
    }

    #[inline(always)]
    fn negate(&mut self, col: usize) {
        for vector in &mut self.vectors[col * self.height..][..self.height] {
            *vector = R::vector_negate(self.lanes.simd, *vector);
        }
    }
}

/// The caller's own matrix, for when there is no memory.
pub(crate) struct InPlace<'a, T>(pub &'a Run<'a>, pub Option<MatMut<'a, T>>);

impl<T: Scalar> Basis<T::Real> for InPlace<'_, T> {
    fn rotate(&mut self, x: usize, y: usize, by: Rotation<T::Real>) {
        self.1.iter_mut().for_each(|a| by.apply_to(self.0, a.rb_mut(), x, y));
    }

    fn negate(&mut self, col: usize) {
        self.1.iter_mut().for_each(|a| level1::scale(self.0, -T::one(), a.rb_mut().col(col)));
    }
}

/// Sorts `values` with no memory, and the columns of each basis with them.
pub(crate) fn sort_in_place<T: Scalar>(
    values: &mut [T::Real],
    falling: bool,
    bases: &mut [InPlace<T>],
) {
    for place in 0..values.len() {
        let is_ahead = |at: usize, of: usize| {
            if falling { values[at] > values[of] } else { values[at] < values[of] }
        };
        let first = (place..values.len())
            .fold(place, |best, at| if is_ahead(at, best) { at } else { best });
        values.swap(place, first);
        for InPlace(run, a) in bases.iter_mut().filter(|_| first != place) {
            if let Some(mut columns) = a.as_mut().map(|a| a.rb_mut().transposed()) {
                let [x, y] = columns.two_rows(place, first);
                level1::swap(run, x, y);
            }
        }
    }
}
