//! Estimates a condition number from a few solves, by Hager's method as Higham refined it.

use num_traits::{Float, One, Zero};
use vitrum_base::{MatRef, Run, Triangle, Triangular, VecMut, VecRef, real};
use vitrum_blas::{Blas, Pivots, level1};

use crate::indefinite::{self, Half};
use crate::norms::{self, Norm, Shape, length};

/// A matrix's factors.
#[derive(Clone, Copy)]
pub enum Factors<'a, T> {
    /// L and U. The row exchanges do not change a norm.
    Lu(MatRef<'a, T>),
    /// One triangle's Cholesky factor.
    Cholesky(MatRef<'a, T>, Triangle),
    /// Those of Bunch and Kaufman.
    Indefinite(MatRef<'a, T>, Half, Pivots<'a>),
    /// A triangle, which is its own factor.
    Triangular(Triangular<'a, T>),
}

/// Replaces a vector by its product with an operator, or with its adjoint. False if it would overflow.
pub(crate) type Operator<'a, T> = &'a mut dyn FnMut(&mut [T], bool) -> bool;

/// A lower bound on `scale` times an operator's 1-norm, and seldom under a third of it.
#[doc(alias = "lacn2")]
pub(crate) fn estimate<T: Blas>(
    run: &Run,
    x: &mut [T],
    scale: T::Real,
    apply: Operator<T>,
) -> Option<T::Real> {
    let n = x.len();
    let (count, mut best, mut place) = (real::<T::Real>(n as f64), T::Real::zero(), None::<usize>);
    x.fill(T::from_real(scale / count));
    for round in 0..5 {
        apply(x, false).then_some(())?;
        let found = norms::sum(run, VecRef::new(&*x));
        if n == 1 || found.is_nan() {
            return Some(found);
        }
        if round > 0 && found <= best {
            break;
        }
        best = found;
        // The gradient says which column of the operator is likely to be the longest.
        for it in x.iter_mut() {
            *it = match length(*it) {
                _ if !T::IS_COMPLEX => {
                    T::from_real(if it.re() > T::Real::zero() { scale } else { -scale })
                }
                size if size > T::Real::min_positive_value() => {
                    it.over(T::from_real(size)).times_real(scale)
                }
                _ => T::from_real(scale),
            };
        }
        apply(x, true).then_some(())?;
        let next = match T::IS_COMPLEX {
            true => {
                (0..n).fold(0, |best, at| if length(x[at]) > length(x[best]) { at } else { best })
            }
            false => level1::largest(run, VecRef::new(&*x)),
        };
        if place.is_some_and(|last| length(x[last]) == length(x[next])) {
            break;
        }
        x.fill(T::zero());
        (x[next], place) = (T::from_real(scale), Some(next));
    }
    // A slowly growing vector of alternating signs catches the operators that fool the search.
    for (at, it) in x.iter_mut().enumerate() {
        let size = (1.0 + at as f64 / (n - 1) as f64) * if at % 2 == 0 { 1.0 } else { -1.0 };
        *it = T::from_real(scale * real(size));
    }
    apply(x, false).then(|| best.max(norms::sum(run, VecRef::new(&*x)) / (count * real(1.5))))
}

pub(crate) fn reciprocal<T: Blas>(
    run: &Run,
    factors: Factors<T>,
    norm: Norm,
    size: Option<T::Real>,
    x: &mut [T],
) -> T::Real {
    let (x, kept) = x.split_at_mut(if let Factors::Lu(a) = factors { a.rows() } else { x.len() });
    let size = match factors {
        Factors::Triangular(a) => {
            norms::norm(run, norm, a.matrix, Shape::Triangular(a.triangle, a.unit))
        }
        _ => size.expect("only a triangle's norm can be found from its factors"),
    };
    let (zero, one) = (T::Real::zero(), T::Real::one());
    match size {
        _ if x.is_empty() => return one,
        _ if size.is_nan() => return size,
        _ if size.is_zero() || size.is_infinite() => return zero,
        _ => {}
    }
    // With right-hand sides of this size, solutions stay in range for as long as the condition number does.
    let tiny = T::Real::min_positive_value() / T::Real::epsilon();
    let scale = size.max(tiny).min(one).max(size * tiny);
    let both = |first: (Triangular<T>, _), second: (Triangular<T>, _), x: &mut [T]| {
        substitute(run, first.0, first.1, x) && substitute(run, second.0, second.1, x)
    };
    let solve = |x: &mut [T], adjoint: bool| match (factors, adjoint != (norm == Norm::Infinity)) {
        (Factors::Lu(a), adjoint) => {
            let (l, u) = (a.triangle(Triangle::Lower).unit_diagonal(), a.triangle(Triangle::Upper));
            if adjoint {
                both((u.adjoint(), size), (l.adjoint(), one), x)
            } else {
                both((l, one), (u, size), x)
            }
        }
        (Factors::Cholesky(a, triangle), _) => {
            let l = if triangle == Triangle::Lower {
                a.triangle(triangle)
            } else {
                a.triangle(triangle).adjoint()
            };
            both((l, size.sqrt()), (l.adjoint(), size.sqrt()), x)
        }
        (Factors::Triangular(a), adjoint) => {
            substitute(run, if adjoint { a.adjoint() } else { a }, size, x)
        }
        (Factors::Indefinite(a, half, pivots), adjoint) => {
            if indefinite::zero_pivot(a, half, pivots).is_some() {
                return false;
            }
            // The adjoint of a complex symmetric matrix is its conjugate.
            let a = a.conj_if(adjoint && T::IS_COMPLEX && !half.is_hermitian());
            indefinite::solve(run, a, half, pivots, VecMut::new(x).into_column());
            true
        }
    };
    let mut longest = zero;
    kept.fill(T::one());
    let mut solve = |x: &mut [T], adjoint: bool| {
        let is_solved = solve(x, adjoint);
        if is_solved && !adjoint && !kept.is_empty() {
            let found = norms::sum(run, VecRef::new(&*x));
            if found > longest {
                longest = found;
                kept.copy_from_slice(x);
            }
        }
        is_solved
    };
    match estimate(run, x, scale, &mut solve) {
        Some(found) if !found.is_zero() => scale / size / found,
        _ => zero,
    }
}

/// Solves with a triangle whose elements are up to about `size`. False if that could overflow.
fn substitute<T: Blas>(run: &Run, a: Triangular<T>, size: T::Real, x: &mut [T]) -> bool {
    let (n, is_lower, by_rows) = (x.len(), a.triangle == Triangle::Lower, a.matrix.prefers_rows());
    let (over_limit, over_size) =
        ((T::Real::max_value() * T::Real::epsilon()).recip(), size.max(T::Real::one()).recip());
    for at in (0..n).map(|step| if is_lower { step } else { n - 1 - step }) {
        let (earlier, later) = if is_lower { (0..at, at + 1..n) } else { (at + 1..n, 0..at) };
        if by_rows {
            let known = VecRef::new(&x[earlier.clone()]);
            let sum = level1::dot(run, a.matrix.row(at).part(earlier), known);
            x[at] -= sum;
        }
        let diagonal = if a.unit { T::one() } else { a.matrix.at(at, at) };
        if diagonal.is_zero()
            || x[at].larger_part() * over_limit > diagonal.larger_part() * over_size
        {
            return false;
        }
        x[at] = if a.unit { x[at] } else { x[at].over(diagonal) };
        if !by_rows {
            level1::axpy(
                run,
                -x[at],
                a.matrix.col(at).part(later.clone()),
                VecMut::new(&mut x[later]),
            );
        }
    }
    true
}
