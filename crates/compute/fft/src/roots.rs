//! Roots of unity, in integer arithmetic: as good as correctly rounded, the same on every machine,
//! and available at compile time.

use num_complex::Complex;
use vitrum_base::{Real, real};

use crate::Direction;

/// Numbers here have 63 bits after the point.
const ONE: u64 = 1 << 63;
const QUARTER_PI: u128 = 0x6487_ed51_10b4_611a;
/// 1/20! is the last that is not lost.
const INVERSE_FACTORIALS: [u64; 21] = {
    let (mut all, mut n) = ([ONE; 21], 1);
    while n < all.len() {
        all[n] = all[n - 1] / n as u64;
        n += 1;
    }
    all
};

const fn times(a: u64, b: u64) -> u64 {
    ((a as u128 * b as u128) >> 63) as u64
}

/// The cosine and sine of `k / n` of a turn, for `k < n <= 2^60`.
pub(crate) const fn cos_sin(k: usize, n: usize) -> (f64, f64) {
    let (k, n) = (k as u64, n as u64);
    let (octant, within) = (8 * k / n, 8 * k % n);
    let from_axis = if octant % 2 == 0 { within } else { n - within };
    let angle = (QUARTER_PI * from_axis as u128 / n as u128) as u64;
    let square = times(angle, angle);
    let (mut cos, mut sin, mut power) = (INVERSE_FACTORIALS[20], 0, 20);
    while power > 0 {
        power -= 2;
        cos = INVERSE_FACTORIALS[power] - times(cos, square);
        sin = INVERSE_FACTORIALS[power + 1] - times(sin, square);
    }
    let (cos, sin) = (cos as f64 / ONE as f64, times(sin, angle) as f64 / ONE as f64);
    let (cos, sin) = if matches!(octant, 1 | 2 | 5 | 6) { (sin, cos) } else { (cos, sin) };
    (if matches!(octant, 2..6) { -cos } else { cos }, if octant < 4 { sin } else { -sin })
}

/// `exp(∓2πi k / n)`, with the sign of `direction`.
pub(crate) fn root<T: Real>(k: usize, n: usize, direction: Direction) -> Complex<T> {
    let (cos, sin) = cos_sin(k, n);
    Complex::new(real(cos), real(if direction == Direction::Forward { -sin } else { sin }))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_1_SQRT_2, TAU};

    use super::*;

    #[test]
    fn known_values_are_correctly_rounded() {
        assert_eq!([0, 1, 2, 3].map(|k| cos_sin(k, 4)), [(1., 0.), (0., 1.), (-1., 0.), (0., -1.)]);
        assert_eq!(cos_sin(3 << 50, 8 << 50), (-FRAC_1_SQRT_2, FRAC_1_SQRT_2));
        assert_eq!(cos_sin(11, 12), (0.75f64.sqrt(), -0.5));
    }

    #[test]
    fn every_octant_agrees_with_the_standard_library() {
        for k in 0..1009 {
            let ((sin, cos), ours) = ((TAU * k as f64 / 1009.0).sin_cos(), cos_sin(k, 1009));
            assert!((ours.0 - cos).hypot(ours.1 - sin) < 2e-15, "{k}");
        }
    }
}
