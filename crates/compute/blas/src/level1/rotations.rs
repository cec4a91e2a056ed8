//! Constructs plane rotations.

use num_traits::{Float, One};
use vitrum_base::{Real, Scalar, real, safe_scale};

/// The rotation `(c, s)` that takes `(a, b)` to `(r, 0)`, as `(r, c, s)`.
///
/// A real `r` has the sign of the larger input, and a complex one the phase of `a`.
pub fn givens<T: Scalar>(a: T, b: T) -> (T, T::Real, T) {
    if b.is_zero() {
        return (a, T::Real::one(), T::zero());
    }
    let leader = match T::IS_COMPLEX {
        true if a.is_zero() => T::one(),
        false if a.abs1() <= b.abs1() => b,
        _ => a,
    };
    // The leader may be tiny beside the other, so it has a scale of its own.
    let leader = leader.times_real(safe_scale(leader.larger_part()));
    let scale = safe_scale(a.larger_part().max(b.larger_part()));
    let (a, b) = (a.times_real(scale), b.times_real(scale));
    let (phase, length) =
        (leader.over(T::from_real(leader.modulus())), a.modulus().hypot(b.modulus()));
    let c = if T::IS_COMPLEX { a.modulus() } else { a.re() * phase.re() }.over(length);
    let r = phase.times_real(length).times_real(scale.recip());
    (r, c, phase * b.conj_if(true).over(T::from_real(length)))
}

/// The matrix, row by row, that `rotm`'s five parameters stand for. `None` is the identity.
///
/// # Safety
/// The flag must be readable, and so must the entries that it does not imply.
pub unsafe fn modified_givens_matrix<R: Real>(parameters: *const R) -> Option<[[R; 2]; 2]> {
    // SAFETY: passed on.
    let (at, one) = (|index| unsafe { *parameters.add(index) }, R::one());
    match at(0) {
        flag if flag == real(-2.0) => None,
        flag if flag < R::zero() => Some([[at(1), at(3)], [at(2), at(4)]]),
        flag if flag.is_zero() => Some([[one, at(3)], [at(2), one]]),
        _ => Some([[at(1), one], [-one, at(4)]]),
    }
}

/// Finds the square-root-free rotation that clears the second of `(sqrt(d[0]) x, sqrt(d[1]) y)`,
/// and updates `d` and `x`. Returns `rotm`'s parameters, less those that the flag implies.
pub fn modified_givens<R: Real>(d: &mut [R; 2], x: &mut R, y: R) -> [Option<R>; 5] {
    let (zero, one) = (R::zero(), R::one());
    // Only their ratio matters, and below 1 neither can make a weight overflow.
    let scale = vitrum_base::unit_scale(x.abs().max(y.abs())) * real(0.25);
    let (unit_x, unit_y) = (*x * scale, y * scale);
    let (weighted_x, weighted_y) = (d[0] * unit_x, d[1] * unit_y);
    if d[0] >= zero && (d[1].is_zero() || y.is_zero()) {
        return [Some(real(-2.0)), None, None, None, None];
    }
    let x_leads = (weighted_x * unit_x).abs() > (weighted_y * unit_y).abs() || weighted_y.is_zero();
    let (mut flag, mut h) = if x_leads {
        (zero, [[one, weighted_y.over(weighted_x)], [-y.over(*x), one]])
    } else {
        (one, [[weighted_x.over(weighted_y), one], [-one, x.over(y)]])
    };
    let determinant = h[0][0] * h[1][1] - h[0][1] * h[1][0];
    if d[0] < zero || if x_leads { determinant <= zero } else { d[1] < zero } {
        (*d, *x) = ([zero; 2], zero);
        return [-one, zero, zero, zero, zero].map(Some);
    }
    let (scales, leader) = if x_leads { (*d, *x) } else { ([d[1], d[0]], y) };
    (*d, *x) = (scales.map(|scale| scale.over(determinant)), leader * determinant);

    // The scales drift over many rotations, so the standard keeps them within 4096^2 of 1.
    let step: R = real(4096.0);
    for row in 0..2 {
        while d[row].is_finite() && !d[row].is_zero() {
            let factor = match d[row].abs() {
                size if size >= step * step => step,
                size if size <= (step * step).recip() => step.recip(),
                _ => break,
            };
            (flag, d[row]) = (-one, d[row].over(factor * factor));
            h[row] = h[row].map(|entry| entry * factor);
            if row == 0 {
                *x *= factor;
            }
        }
    }
    let (diagonal, off) =
        (|entry| (flag != zero).then_some(entry), |entry| (flag != one).then_some(entry));
    [Some(flag), diagonal(h[0][0]), off(h[1][0]), off(h[0][1]), diagonal(h[1][1])]
}
