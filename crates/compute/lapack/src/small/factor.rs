//! LU and Cholesky, with each column in one or a few registers.
#![allow(clippy::needless_range_loop, reason = "the indices are those of the mathematics")]

use vitrum_base::lanes::{Lanes, Register};
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, Real, Run, Scalar, real};
use vitrum_blas::PivotsMut;

use super::{MAX_ROWS, suits, tiny};

/// False, with `a` unchanged, if it does not suit or a pivot has no good reciprocal.
#[inline]
pub(crate) fn try_lu<T: Scalar>(run: &Run, mut a: MatMut<T>, mut pivots: PivotsMut) -> bool {
    match a.rows() {
        _ if tiny::try_factor(a.rb_mut(), pivots.rb_mut()) => true,
        _ if const { T::IS_COMPLEX } || !suits(a.rb()) => false,
        ..=8 => run.kernel(Lu::<T::Real, 8>(a.real_parts(), pivots)),
        _ => run.kernel(Lu::<T::Real, MAX_ROWS>(a.real_parts(), pivots)),
    }
}

/// Factors the lower triangle. False, with `a` unchanged, if it does not suit or is not positive definite.
#[inline]
pub(crate) fn try_cholesky<T: Scalar>(run: &Run, a: MatMut<T>) -> bool {
    match a.rows() {
        _ if const { T::IS_COMPLEX } || !suits(a.rb()) => false,
        2 => tiny::try_cholesky::<T::Real, 2>(a.real_parts()),
        3 => tiny::try_cholesky::<T::Real, 3>(a.real_parts()),
        4 => tiny::try_cholesky::<T::Real, 4>(a.real_parts()),
        ..=8 => run.kernel(Cholesky::<T::Real, 8>(a.real_parts())),
        _ => run.kernel(Cholesky::<T::Real, MAX_ROWS>(a.real_parts())),
    }
}

/// Columns with zeros after them. The first `WIDTH` rows are worked on.
#[repr(align(64))]
struct Square<R, const WIDTH: usize>([[R; MAX_ROWS]; WIDTH]);

impl<R: Real, const WIDTH: usize> Square<R, WIDTH> {
    #[inline(always)]
    fn vectors<S: Vectors>() -> std::ops::Range<usize> {
        0..WIDTH.div_ceil(Lanes::<R, S>::COUNT)
    }

    /// Whether a vector may have some of these rows. With few vectors, asking costs more than it saves.
    #[inline(always)]
    fn meets<S: Vectors>(rows: u32, vector: usize) -> bool {
        let count = Lanes::<R, S>::COUNT;
        WIDTH <= 2 * count || within::<R, S>(rows, vector) & Lanes::<R, S>::first(count) != 0
    }

    /// An infinity would meet the zeros, and raise a flag.
    #[inline(always)]
    fn is_finite<S: Vectors>(&self, lanes: Lanes<R, S>, cols: usize) -> bool {
        let (simd, mut bad) = (lanes.simd, 0);
        for column in &self.0[..cols] {
            for v in Self::vectors::<S>() {
                let size = R::vector_abs(simd, lanes.vectors(column)[v]);
                bad |= !simd.equal_lanes::<R>(size, size)
                    | simd.equal_lanes::<R>(size, lanes.splat(R::infinity()));
            }
        }
        bad & Lanes::<R, S>::first(Lanes::<R, S>::COUNT) == 0
    }
}

/// The part of a mask of rows that is in one of a column's vectors.
#[inline(always)]
fn within<R: Real, S: Vectors>(rows: u32, vector: usize) -> u32 {
    rows >> (vector * Lanes::<R, S>::COUNT)
}

/// `x - l u` in the mask's lanes. `l` must be zero in the others, which then keep even the sign of a zero.
#[inline(always)]
fn eliminated<R: Real, S: Vectors>(
    lanes: Lanes<R, S>,
    mask: u32,
    [x, l, u]: [Register<R, S>; 3],
) -> Register<R, S> {
    R::vector_sub(lanes.simd, x, R::vector_mul(lanes.simd, l, lanes.keep(mask, u)))
}

struct Lu<'a, 'b, R, const WIDTH: usize>(MatMut<'a, R>, PivotsMut<'b>);

impl<R: Real, const WIDTH: usize> Kernel for Lu<'_, '_, R, WIDTH> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) -> bool {
        let (Self(mut a, mut pivots), mut copy) = (self, Square([[R::zero(); MAX_ROWS]; WIDTH]));
        let (lanes, count, n) =
            (Lanes::<R, S>::new(simd), Lanes::<R, S>::COUNT, a.rows().min(WIDTH));
        let vectors = Square::<R, WIDTH>::vectors::<S>;
        for col in 0..n {
            if a.has_slices() {
                for v in vectors() {
                    lanes.vectors_mut(&mut copy.0[col])[v] =
                        lanes.read(&a.slice(col)[n.min(v * count)..]);
                }
            } else {
                (0..n).for_each(|row| copy.0[col][row] = a[(row, col)]);
            }
        }
        if !copy.is_finite(lanes, n) {
            return false;
        }
        let least = R::min_positive_value();
        for step in 0..n {
            let (here, all) = (1u32 << step, !(u32::MAX << n));
            let below = all & u32::MAX << step << 1;
            let (mut sizes, mut most) = ([Lanes::<R, S>::zero(); MAX_ROWS], Lanes::<R, S>::zero());
            for v in vectors() {
                let column = lanes.vectors(&copy.0[step])[v];
                sizes[v] = lanes.keep(within::<R, S>(here | below, v), R::vector_abs(simd, column));
                most = if v == 0 {
                    sizes[v]
                } else {
                    R::if_greater(simd, [sizes[v], most, sizes[v], most])
                };
            }
            let most = R::largest_lane(simd, most);
            // The division does not wait for the search. Its divisor is safe even if the compiler takes it early.
            let reciprocal =
                R::one() / if most > least * real(0.5) { most } else { least * real(0.5) };
            let mut largest = 0;
            for v in vectors() {
                largest |= simd.equal_lanes::<R>(sizes[v], lanes.splat(most)) << (v * count);
            }
            let best = largest.trailing_zeros() as usize;
            if best >= n || !(most >= least && most <= least.recip()) {
                return false;
            }
            pivots.set(step, best);
            let reciprocal = lanes.splat(reciprocal.copysign(copy.0[step][best]));

            let mut l = [Lanes::<R, S>::zero(); MAX_ROWS];
            let pair = [lanes.splat(copy.0[step][step]), lanes.splat(copy.0[step][best])];
            for (v, x) in lanes.vectors_mut(&mut copy.0[step])[vectors()].iter_mut().enumerate() {
                let moved = exchange(lanes, *x, v, [here, 1 << best], pair);
                let mask = within::<R, S>(below, v);
                l[v] = R::vector_mul(simd, lanes.keep(mask, moved), lanes.keep(mask, reciprocal));
                *x = lanes.select(mask, [l[v], moved]);
            }
            for column in &mut copy.0[step + 1..n] {
                let pair = [lanes.splat(column[step]), lanes.splat(column[best])];
                for (v, x) in lanes.vectors_mut(column)[vectors()].iter_mut().enumerate() {
                    if Square::<R, WIDTH>::meets::<S>(here | below, v) {
                        let moved = exchange(lanes, *x, v, [here, 1 << best], pair);
                        *x = eliminated(lanes, within::<R, S>(below, v), [moved, l[v], pair[1]]);
                    }
                }
            }
            // No vector of these is read before the end, so none waits for the narrow stores.
            for column in &mut copy.0[..step] {
                column.swap(step, best);
            }
        }
        for col in 0..n {
            if a.has_slices() {
                for v in vectors() {
                    lanes.write(
                        &mut a.slice_mut(col)[n.min(v * count)..],
                        lanes.vectors(&copy.0[col])[v],
                    );
                }
            } else {
                (0..n).for_each(|row| a[(row, col)] = copy.0[col][row]);
            }
        }
        true
    }
}

/// Exchanges two rows in one of a column's vectors, given their masks and their elements.
#[inline(always)]
fn exchange<R: Real, S: Vectors>(
    lanes: Lanes<R, S>,
    x: Register<R, S>,
    vector: usize,
    [first, second]: [u32; 2],
    elements: [Register<R, S>; 2],
) -> Register<R, S> {
    let x = lanes.select(within::<R, S>(second, vector), [elements[0], x]);
    lanes.select(within::<R, S>(first, vector), [elements[1], x])
}

struct Cholesky<'a, R, const WIDTH: usize>(MatMut<'a, R>);

impl<R: Real, const WIDTH: usize> Kernel for Cholesky<'_, R, WIDTH> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) -> bool {
        let (Self(mut a), mut copy) = (self, Square([[R::zero(); MAX_ROWS]; WIDTH]));
        let (lanes, n) = (Lanes::<R, S>::new(simd), a.rows().min(WIDTH));
        let vectors = Square::<R, WIDTH>::vectors::<S>;
        for_lower(n, |row, col| copy.0[col][row] = a[(row, col)]);
        if !copy.is_finite(lanes, n) {
            return false;
        }
        let (mut roots, mut square) = ([R::zero(); WIDTH], copy.0[0][0]);
        for step in 0..n {
            let Some([root, reciprocal]) = tiny::root(square) else { return false };
            roots[step] = root;
            let (done, later) = copy.0[..n].split_at_mut(step + 1);
            let (column, below) = (&mut done[step], !(u32::MAX << n) & u32::MAX << step << 1);
            // The next root waits for this alone, and not for a vector to pass through memory.
            if let Some(next) = later.first() {
                let l = column[step + 1] * reciprocal;
                square = next[step + 1] - l * l;
            }
            let mut l = [Lanes::<R, S>::zero(); MAX_ROWS];
            for (v, x) in lanes.vectors_mut(column)[vectors()].iter_mut().enumerate() {
                l[v] = lanes.times_real(lanes.keep(within::<R, S>(below, v), *x), reciprocal);
                *x = l[v];
            }
            for (other, &across) in later.iter_mut().zip(&column[step + 1..]) {
                for (v, x) in lanes.vectors_mut(other)[vectors()].iter_mut().enumerate() {
                    if Square::<R, WIDTH>::meets::<S>(below, v) {
                        let mask = within::<R, S>(below, v);
                        *x = eliminated(lanes, mask, [*x, l[v], lanes.splat(across)]);
                    }
                }
            }
        }
        for_lower(n, |row, col| {
            a[(row, col)] = if row == col { roots[col] } else { copy.0[col][row] }
        });
        true
    }
}

#[inline(always)]
fn for_lower(n: usize, mut visit: impl FnMut(usize, usize)) {
    for col in 0..n {
        for row in col..n {
            visit(row, col);
        }
    }
}
