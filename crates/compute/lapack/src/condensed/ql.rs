//! Implicit QL iteration on a symmetric tridiagonal matrix.
//!
//! An eigenvector's sign depends on the direction, the shifts and the rotations. Users' tests record those
//! signs, so each of these choices is the one that the reference LAPACK makes.

use vitrum_base::{Real, real};

use super::rotation::{Basis, Rotation, length};
use super::{Direction, NoConvergence, normalize};
use crate::range::restore;

/// Leaves the eigenvalues in `d`, in no order, and multiplies `basis` by their vectors.
#[doc(alias = "steqr")]
#[inline(always)]
pub(crate) fn iterate<R: Real>(
    d: &mut [R],
    e: &mut [R],
    basis: &mut impl Basis<R>,
) -> Result<(), NoConvergence> {
    // Two sweeps for each value are usual.
    let (n, mut sweeps_left, mut first) = (d.len(), 30 * d.len(), 0);
    while first + 1 < n {
        let last = (first..n - 1).find(|&at| splits(e[at], d[at], d[at + 1])).unwrap_or(n - 1);
        // A block that is tiny beside the rest is scaled up, since its elements are squared below.
        let factor = enlarge(&mut d[first..=last], &mut e[first..last]);
        // Values converge at the end with the smaller element, which suits a graded matrix.
        let way = Direction::new(first, last, d[last].abs() >= d[first].abs());
        let (mut done, size) = (0, last + 1 - first);
        while done + 1 < size {
            let is_end = |&at: &usize| is_negligible(e[way.e(at)], d[way.d(at)], d[way.d(at + 1)]);
            let end = (done..size - 1).find(is_end).unwrap_or(size - 1);
            if end + 1 < size {
                e[way.e(end)] = R::zero();
            }
            match end - done {
                0 => done += 1,
                1 => {
                    let (at, rotation) = (way.e(done), diagonalize(d, e, way.e(done)));
                    basis.rotate(at, at + 1, rotation);
                    done += 2;
                }
                _ => {
                    sweeps_left = sweeps_left.checked_sub(1).ok_or(NoConvergence)?;
                    sweep(d, e, way, [done, end], basis);
                }
            }
        }
        restore(factor, &mut d[first..=last]);
        first = last + 1;
    }
    Ok(())
}

/// As [`is_negligible`], but with no floor for elements that are too small to square.
#[inline(always)]
fn splits<R: Real>(e: R, above: R, below: R) -> bool {
    is_negligible(e, above, below)
        && e.abs() <= R::epsilon() * above.abs().sqrt() * below.abs().sqrt()
}

/// Returns the factor, which is nearly always 1.
#[inline(always)]
fn enlarge<R: Real>(d: &mut [R], e: &mut [R]) -> R {
    let is_tiny = |it: &R| it.abs() < R::min_positive_value().sqrt() / R::epsilon();
    if d.iter().all(is_tiny) && e.iter().all(is_tiny) { normalize(d, e) } else { R::one() }
}

#[inline(always)]
fn is_negligible<R: Real>(e: R, above: R, below: R) -> bool {
    let roundoff = R::epsilon() * real(0.5);
    e * e <= (roundoff * roundoff * above * below).abs() + R::min_positive_value()
}

/// Chases a bulge from `end` to `start`, shifted by the nearer eigenvalue of the first two rows.
#[inline(always)]
fn sweep<R: Real>(
    d: &mut [R],
    e: &mut [R],
    way: Direction,
    [start, end]: [usize; 2],
    basis: &mut impl Basis<R>,
) {
    let (corner, coupling) = (d[way.d(start)], e[way.e(start)]);
    let half_gap = (d[way.d(start + 1)] - corner) * real(0.5);
    let square = coupling * coupling;
    let shift =
        corner - square / (half_gap + (half_gap * half_gap + square).sqrt().copysign(half_gap));
    // `moved` is what the last rotation took from the next diagonal element.
    let (mut pivot, mut moved) = (d[way.d(end)] - shift, R::zero());
    let mut last = Rotation { c: R::one(), s: R::one() };
    for at in (start..end).rev() {
        let (bulge, off) = (last.s * e[way.e(at)], last.c * e[way.e(at)]);
        let (rotation, r) = Rotation::clearing(pivot, bulge);
        if at + 1 < end {
            e[way.e(at + 1)] = r;
        }
        let below = d[way.d(at + 1)] - moved;
        let mixed = (d[way.d(at)] - below) * rotation.s + (off + off) * rotation.c;
        (pivot, moved, last) = (rotation.c * mixed - off, rotation.s * mixed, rotation);
        d[way.d(at + 1)] = below + moved;
        basis.rotate(way.d(at + 1), way.d(at), rotation);
    }
    d[way.d(start)] -= moved;
    e[way.e(start)] = pivot;
}

/// Diagonalizes the two rows from `at`, with the eigenvalue of larger size first.
#[inline(always)]
fn diagonalize<R: Real>(d: &mut [R], e: &mut [R], at: usize) -> Rotation<R> {
    let (a, b, c) = (d[at], std::mem::replace(&mut e[at], R::zero()), d[at + 1]);
    let (trace, gap) = (a + c + R::zero(), a - c + R::zero());
    let spread = length(gap, b + b);
    let larger = (trace + spread.copysign(trace)) * real(0.5);
    // The determinant gives the other without cancellation.
    (d[at], d[at + 1]) = (larger, (a * c - b * b) / larger);
    // This is the vector of the eigenvalue that is nearer to `c`, with its second element positive.
    let Rotation { c: y, s: x } = Rotation::clearing(gap + spread.copysign(gap), -(b + b)).0;
    // When both are as near, it is the first element that is positive.
    let (x, y) = if gap.is_zero() && x < R::zero() { (-x, -y) } else { (x, y) };
    if (trace < R::zero()) == (gap < R::zero()) {
        Rotation { c: -y, s: x }
    } else {
        Rotation { c: x, s: y }
    }
}
