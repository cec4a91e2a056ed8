//! Counts eigenvalues below a point, and finds chosen ones by bisection, with one in each lane.
//!
//! The counts are exact for a matrix whose elements differ in their last digits, so a value is as accurate
//! as the elements determine it. The largest element must be below 2.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::{MatMut, Real, Run, real};

use super::{Condensed, Form};

/// No eigenvalue or singular value of such a matrix is as large as this.
pub(super) const BOUND: f64 = 8.0;

/// How many values are at most `point`.
pub(crate) fn count<R: Real>(run: &Run, matrix: Condensed<R>, point: R) -> usize {
    run.kernel(Count(matrix, point.max(real(-BOUND)).min(real(BOUND))))
}

/// Finds the values whose places in rising order start at `first`. If there is a `margin`, they are sought
/// within that of the estimates in `values`.
#[doc(alias = "stebz")]
pub(crate) fn find<R: Real>(
    run: &Run,
    matrix: Condensed<R>,
    first: usize,
    values: &mut [R],
    margin: Option<R>,
) {
    let (len, steps) = (values.len(), if margin.is_some() { 16 } else { 64 });
    MatMut::dense(values, 1, len).divide_cols(
        run,
        16,
        3 * steps * len * matrix.d.len(),
        |run, cols, values| {
            run.kernel(Find { matrix, first: first + cols.start, values, margin });
        },
    );
}

#[inline(always)]
fn least_pivot<R: Real>() -> R {
    R::min_positive_value() * real(BOUND)
}

/// The negative pivots of `T - point` in each lane. A bidiagonal matrix stands for the tridiagonal one
/// with a zero diagonal, whose eigenvalues are its singular values with both signs.
#[inline(always)]
fn counts<R: Real, S: Vectors>(
    simd: S,
    Condensed { form, d, e }: Condensed<R>,
    points: R::Vector<S>,
) -> R::Vector<S> {
    let [zero, one, least] = [R::zero(), R::one(), least_pivot()].map(|it| R::splat(simd, it));
    let (mut pivot, mut count) = (one, zero);
    let is_singular = form == Form::Bidiagonal;
    for row in 0..d.len() << usize::from(is_singular) {
        let (diagonal, off) = match (row, is_singular) {
            (0, false) => (d[0], R::zero()),
            (_, false) => (d[row], e[row - 1]),
            (0, true) => (R::zero(), R::zero()),
            (_, true) => (R::zero(), if row % 2 == 1 { d[row / 2] } else { e[row / 2 - 1] }),
        };
        let shifted = R::vector_sub(simd, R::splat(simd, diagonal), points);
        let next =
            R::vector_sub(simd, shifted, R::vector_div(simd, R::splat(simd, off * off), pivot));
        pivot = R::if_greater(
            simd,
            [R::vector_abs(simd, next), least, next, R::vector_negate(simd, least)],
        );
        count = R::vector_add(simd, count, R::if_greater(simd, [pivot, zero, zero, one]));
    }
    R::vector_sub(simd, count, R::splat(simd, real((d.len() * usize::from(is_singular)) as f64)))
}

struct Count<'a, R>(Condensed<'a, R>, R);

impl<R: Real> Kernel for Count<'_, R> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) -> usize {
        let count = R::largest_lane(simd, counts(simd, self.0, R::splat(simd, self.1)));
        count.to_usize().unwrap_or(0)
    }
}

struct Find<'a, R> {
    matrix: Condensed<'a, R>,
    first: usize,
    values: MatMut<'a, R>,
    margin: Option<R>,
}

impl<R: Real> Kernel for Find<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { matrix, first, mut values, margin } = self;
        for group in vitrum_base::blocks(values.cols(), Lanes::<R, S>::COUNT) {
            let mut brackets = [[real::<R>(-BOUND), real(BOUND)]; 16];
            let brackets = &mut brackets[..group.len()];
            // The first two points test the estimate, so that a poor one only costs time.
            for step in 0.. {
                let (mut points, mut is_open) = ([R::Vector::<S>::zeroed()], false);
                let lanes = cast_slice_mut::<_, R>(&mut points).iter_mut().zip(&*brackets);
                for ((point, &bracket), col) in lanes.zip(group.clone()) {
                    let trial = margin.filter(|_| step < 2).map(|margin| match step {
                        0 => values[(0, col)] - margin,
                        _ => values[(0, col)] + margin,
                    });
                    let next = trial.or(middle(bracket));
                    (*point, is_open) = (next.unwrap_or(bracket[1]), is_open || next.is_some());
                }
                if !is_open {
                    break;
                }
                let counts = [counts(simd, matrix, points[0])];
                let results = cast_slice::<_, R>(&points).iter().zip(cast_slice::<_, R>(&counts));
                for ((bracket, (&point, &count)), col) in
                    brackets.iter_mut().zip(results).zip(group.clone())
                {
                    if bracket[0] < point && point < bracket[1] {
                        bracket[usize::from(count > real((first + col) as f64))] = point;
                    }
                }
            }
            for (col, &mut [_, high]) in group.zip(brackets) {
                values[(0, col)] =
                    if high.abs() <= least_pivot::<R>() * real(4.0) { R::zero() } else { high };
            }
        }
    }
}

/// A point that halves the numbers in a bracket, and not its length. `None` once the bracket is closed.
fn middle<R: Real>([low, high]: [R; 2]) -> Option<R> {
    let (near, far) = (low.abs().min(high.abs()).max(least_pivot()), low.abs().max(high.abs()));
    let point = match () {
        _ if low < R::zero() && high > R::zero() => R::zero(),
        _ if far <= least_pivot::<R>() * real(4.0) => return None,
        _ if far > near * real(4.0) => (near.sqrt() * far.sqrt()).copysign(low + high),
        _ => (low + high) * real(0.5),
    };
    (low < point && point < high).then_some(point)
}
