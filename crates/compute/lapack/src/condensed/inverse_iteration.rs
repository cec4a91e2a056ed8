//! A few eigenvectors of a tridiagonal matrix, by inverse iteration.

use vitrum_base::{MatMut, Real, Run, VecMut, VecRef, real};
use vitrum_blas::level1::{axpy, dot, norm, scale};

use super::{Condensed, NoConvergence};

/// The numbers that [`find`] needs for each row.
pub(crate) const SCRATCH_PER_ROW: usize = 4;

/// A residual of this many roundings is as small as that of the other methods.
pub(crate) fn tolerance<R: Real>(n: usize) -> R {
    real(8.0 + 2.0 * (n as f64).sqrt())
}

/// Fills `z` with orthonormal vectors for rising `values`. The matrix's largest element must be near 1. It
/// fails, with `z` filled all the same, if a residual stays above `bound` roundings.
#[doc(alias = "stein")]
pub(crate) fn find<R: Real>(
    run: &Run,
    matrix: Condensed<R>,
    values: &[R],
    mut z: MatMut<R>,
    bound: R,
    scratch: &mut [R],
) -> Result<(), NoConvergence> {
    let n = matrix.d.len();
    let (x, upper) = scratch[..SCRATCH_PER_ROW * n].split_at_mut(n);
    let (mut shift, mut outcome, mut seed) = (R::neg_infinity(), Ok(()), 1u32);
    for (col, &value) in values.iter().enumerate() {
        // With one shift for a whole cluster, each vector would mostly repeat the first.
        shift = value.max(shift + R::epsilon() * real(4.0));
        for x in &mut *x {
            seed = seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            *x = real(f64::from(seed as i32) / f64::from(i32::MAX));
        }
        let [found, mut out] = z.rb_mut().split_cols(col);
        let has_converged = (0..8).any(|step| {
            solve(matrix, shift, x, upper.as_chunks_mut().0);
            // A second round removes what rounding left of the first.
            for _ in 0..2 {
                for other in found.rb().columns() {
                    let overlap = dot(run, other, VecRef::new(x));
                    axpy(run, -overlap, other, VecMut::new(&mut *x));
                }
                let length = norm(run, VecRef::new(x)).max(R::min_positive_value());
                scale(run, length.recip(), VecMut::new(&mut *x));
            }
            step > 0 && residual(matrix, value, x) <= tolerance::<R>(n) * R::epsilon()
        });
        let largest =
            x.iter().fold(R::zero(), |most, &it| if it.abs() > most.abs() { it } else { most });
        (0..n).for_each(|row| out[(row, 0)] = x[row] * largest.signum());
        if largest.is_zero() || !has_converged && residual(matrix, value, x) > bound * R::epsilon()
        {
            outcome = Err(NoConvergence);
        }
    }
    outcome
}

/// Replaces `x` by a multiple of the solution of `(T - shift) y = x`, by elimination with row exchanges.
/// `upper` takes each row of the triangular factor, with the reciprocal of its pivot.
fn solve<R: Real>(
    Condensed { d, e, .. }: Condensed<R>,
    shift: R,
    x: &mut [R],
    upper: &mut [[R; 3]],
) {
    let (n, zero) = (d.len(), R::zero());
    let off = |at: usize| e.get(at).copied().unwrap_or(zero);
    // A pivot at the level of rounding is as good as a smaller one, and cannot overflow.
    let reciprocal = |pivot: R| pivot.abs().max(R::epsilon()).copysign(pivot).recip();
    let mut row = [d[0] - shift, off(0), zero];
    for at in 0..n - 1 {
        let mut next = [e[at], d[at + 1] - shift, off(at + 1)];
        if next[0].abs() > row[0].abs().max(R::epsilon()) {
            (row, next) = (next, row);
            x.swap(at, at + 1);
        }
        upper[at] = [reciprocal(row[0]), row[1], row[2]];
        let factor = next[0] * upper[at][0];
        x[at + 1] -= factor * x[at];
        row = [next[1] - factor * row[1], next[2] - factor * row[2], zero];
    }
    upper[n - 1] = [reciprocal(row[0]), zero, zero];
    let (mut later, huge) = ([zero; 2], R::max_value().sqrt());
    for at in (0..n).rev() {
        x[at] = (x[at] - upper[at][2] * later[1] - upper[at][1] * later[0]) * upper[at][0];
        later = [x[at], later[0]];
        if x[at].abs() > huge {
            x.iter_mut().chain(&mut later).for_each(|it| *it /= huge);
        }
    }
}

fn residual<R: Real>(Condensed { d, e, .. }: Condensed<R>, value: R, x: &[R]) -> R {
    let term = |e: Option<&R>, x: Option<&R>| e.zip(x).map_or(R::zero(), |(&e, &x)| e * x);
    let element = |at: usize| {
        let above = at.wrapping_sub(1);
        (d[at] - value) * x[at] + term(e.get(above), x.get(above)) + term(e.get(at), x.get(at + 1))
    };
    (0..d.len()).map(element).fold(R::zero(), |sum, it| sum + it * it).sqrt()
}
