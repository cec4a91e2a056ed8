//! The QR iteration for small matrices, with one bulge at a time.
//!
//! The shifts, and the places where sweeps start, are the reference LAPACK's, since the order of the eigenvalues
//! and the signs of the vectors depend on them.

use std::ops::Range;

use num_traits::{Float, Zero};
use vitrum_base::{Complex, MatMut, MatRef, Run, Scalar, blocks, real, unit_scale};
use vitrum_blas::Blas;

use super::bulge::{Chase, Follow, first_column};
use super::{Form, block, complex, quotient, tiny};
use crate::condensed::NoConvergence;

/// The reflectors that Z follows at once.
const RUN: usize = 32;

#[doc(alias = "lahqr")]
pub(super) fn iterate<T: Blas>(
    run: &Run,
    form: &mut Form<T>,
    active: Range<usize>,
) -> Result<(), NoConvergence> {
    let (mut end, mut reflectors) = (active.end, [[T::zero(); 5]; RUN]);
    while end > active.start {
        let mut block = active.start..end;
        for sweeps in 1.. {
            block.start = split(form.h.rb_mut(), block.clone());
            if block.len() <= 3 - T::PARTS {
                break;
            }
            if sweeps > 30 * active.len().max(10) {
                return Err(NoConvergence);
            }
            let h = form.h.rb();
            let shifts = shifts(h, &block, sweeps);
            let (first, start) = match T::IS_COMPLEX {
                true => {
                    let (at, shift) = (block.start, T::from_parts(shifts[0].re, shifts[0].im));
                    (at, [h.at(at, at) - shift, h.at(at + 1, at), T::zero()])
                }
                false => {
                    let at = (block.start + 1..end - 2)
                        .rfind(|&at| may_start(h, at, shifts))
                        .unwrap_or(block.start);
                    (at, first_column(h, at, shifts))
                }
            };
            let (top, right) = form.reach(&block);
            for steps in blocks(end - 1 - first, RUN) {
                let (reflectors, start) =
                    (&mut reflectors[..steps.len()], (steps.start == 0).then_some(start));
                let (h, rows) =
                    (form.h.rb_mut().part(.., ..right), first + steps.start..first + steps.end);
                let is_single = T::IS_COMPLEX;
                run.kernel(Chase { h, top, end, first: rows.start, start, is_single, reflectors });
                if !form.z.is_empty() {
                    run.kernel(Follow {
                        c: form.z.rb_mut().part(.., ..end),
                        runs: std::slice::from_ref(&rows),
                        reflectors,
                    });
                }
            }
        }
        if block.len() == 2 {
            block::standardize(run, form, block.start);
        }
        end = block.start;
    }
    Ok(())
}

/// Clears the last subdiagonal element that is negligible, and returns its row, or else the first row.
///
/// It must be small beside its neighbours on the diagonal, and must also move the eigenvalue of their block by
/// less than a rounding (Ahues and Tisseur). That keeps the small eigenvalues of a graded matrix.
pub(super) fn split<T: Scalar>(mut h: MatMut<T>, rows: Range<usize>) -> usize {
    let (epsilon, least) = (T::Real::epsilon(), tiny::<T::Real>());
    let is_negligible = |&k: &usize| {
        let (below, mut beside) =
            (h[(k, k - 1)].abs1(), h[(k - 1, k - 1)].abs1() + h[(k, k)].abs1());
        if beside.is_zero() {
            let neighbours =
                [k - 1, k + 1].into_iter().filter(|it| (rows.start + 1..rows.end).contains(it));
            neighbours.for_each(|row| beside += h[(row, row - 1)].abs1());
        }
        if below <= least || below > epsilon * beside {
            return below <= least;
        }
        let (above, last, gap) =
            (h[(k - 1, k)].abs1(), h[(k, k)].abs1(), (h[(k - 1, k - 1)] - h[(k, k)]).abs1());
        let scale = unit_scale(below.max(above) + last.max(gap));
        let product = |x: T::Real, y: T::Real| x.min(y) * (x.max(y) * scale);
        product(below, above) <= least.max(epsilon * product(last, gap))
    };
    let found = (rows.start + 1..rows.end).rfind(is_negligible);
    found.inspect(|&k| h[(k, k - 1)] = T::zero()).unwrap_or(rows.start)
}

/// The eigenvalue of the last two rows that is nearer the corner, and its conjugate.
fn shifts<T: Scalar>(h: MatRef<T>, block: &Range<usize>, sweeps: usize) -> [Complex<T::Real>; 2] {
    let last = block.end - 1;
    if sweeps.is_multiple_of(10) {
        let (at, rows) = match sweeps.is_multiple_of(20) {
            true => (last, [last, last - 1]),
            false => (block.start, [block.start + 1, block.start + 2]),
        };
        let rows = rows.into_iter().take(3 - T::PARTS);
        return exceptional(
            h.at(at, at),
            rows.fold(T::Real::zero(), |sum, row| sum + h.at(row, row - 1).abs1()),
        );
    }
    let [[a, b], [c, d]] = [last - 1, last].map(|row| [last - 1, last].map(|col| h.at(row, col)));
    let scale = unit_scale((a - d).abs1() + b.abs1() + c.abs1());
    let [half, b, c] = [(a - d).times_real(real(0.5)), b, c].map(|it| it.times_real(scale));
    let square = half * half + b * c;
    let offset = if !T::IS_COMPLEX && square.re() < T::Real::zero() {
        Complex::new(half.re(), (-square.re()).sqrt())
    } else {
        let (half, root) = (complex(half), root(square));
        let sum = if (half.conj() * root).re < T::Real::zero() { half - root } else { half + root };
        if sum.is_zero() { sum } else { -quotient(complex(b * c), sum) }
    };
    let shift = complex(d) + offset * scale.recip();
    [shift, shift.conj()]
}

/// The square root of a number of moderate size, whose real part is not negative.
fn root<T: Scalar>(x: T) -> Complex<T::Real> {
    if !T::IS_COMPLEX || x.is_zero() {
        return Complex::from(x.re().abs().sqrt());
    }
    let larger =
        ((x.modulus() + x.re().abs()) * real(0.5)).sqrt().max(T::Real::min_positive_value());
    let other = x.im().abs().over(larger + larger);
    let [re, im] = if x.re() >= T::Real::zero() { [larger, other] } else { [other, larger] };
    Complex::new(re, im.copysign(x.im()))
}

/// Shifts that have nothing to do with the matrix but its size, which break a cycle.
pub(super) fn exceptional<T: Scalar>(diagonal: T, size: T::Real) -> [Complex<T::Real>; 2] {
    let im = if T::IS_COMPLEX { T::Real::zero() } else { size * real(0.4375f64.sqrt()) };
    [im, -im].map(|im| complex(diagonal) + Complex::new(size * real(0.75), im))
}

/// Whether a sweep that starts at this row would spill only a negligible amount into the column before.
#[inline]
fn may_start<T: Scalar>(h: MatRef<T>, at: usize, shifts: [Complex<T::Real>; 2]) -> bool {
    let (element, bound) = (|row, col| h.at(row, col).re(), T::Real::epsilon());
    let (diagonal, below) = (element(at, at), element(at + 1, at));
    let gaps = shifts.map(|shift| Complex::from(diagonal) - shift);
    let head = ((gaps[0] * gaps[1]).re + element(at, at + 1) * below).abs();
    let tail = below.abs()
        * ((gaps[0].re + element(at + 1, at + 1) - shifts[1].re).abs()
            + element(at + 2, at + 1).abs());
    let beside = element(at - 1, at - 1).abs() + diagonal.abs() + element(at + 1, at + 1).abs();
    (element(at, at - 1).abs() * tail).max(tiny()) < bound * head * beside && tail > tiny()
}
