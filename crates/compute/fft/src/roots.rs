//! Roots of unity, in integer arithmetic: as good as correctly rounded, the same on every machine,
//! and available at compile time.

use num_complex::Complex;
use vitrum_base::{Real, real};
use vitrum_service::Result;

use crate::Direction;
use crate::table::Table;

/// Numbers here have 63 bits after the point.
const ONE: u64 = 1 << 63;
const SIGNED_ONE: f64 = (ONE / 2) as f64;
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
    let [cos, sin] = signed_cos_sin(k, n);
    (cos as f64 / SIGNED_ONE, sin as f64 / SIGNED_ONE)
}

/// The same with 62 bits after the point.
const fn signed_cos_sin(k: usize, n: usize) -> [i64; 2] {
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
    let (cos, sin) = ((cos / 2) as i64, (times(sin, angle) / 2) as i64);
    let (cos, sin) = if matches!(octant, 1 | 2 | 5 | 6) { (sin, cos) } else { (cos, sin) };
    [if matches!(octant, 2..6) { -cos } else { cos }, if octant < 4 { sin } else { -sin }]
}

/// `exp(∓2πi k / n)`, with the sign of `direction`.
pub(crate) fn root<T: Real>(k: usize, n: usize, direction: Direction) -> Complex<T> {
    let (cos, sin) = cos_sin(k, n);
    Complex::new(real(cos), real(if direction == Direction::Forward { -sin } else { sin }))
}

/// All the roots of one order, each as a product of two from short tables. That is ten times as fast as
/// [`root`], which matters to a plan that is used once, and the spare bits keep it as accurate.
pub(crate) struct Roots {
    coarse: Table<[i64; 2]>,
    fine: Table<[i64; 2]>,
    shift: u32,
    sign: f64,
}

impl Roots {
    pub fn new(n: usize, direction: Direction) -> Result<Self> {
        let shift = n.ilog2() / 2;
        let table = |count, gap| Table::new(count, (0..count).map(|k| signed_cos_sin(k * gap, n)));
        let (coarse, fine) = (table(n.div_ceil(1 << shift), 1 << shift)?, table(1 << shift, 1)?);
        Ok(Self {
            coarse,
            fine,
            shift,
            sign: if direction == Direction::Forward { -1.0 } else { 1.0 },
        })
    }

    /// The same as [`root`].
    #[inline]
    pub fn get<T: Real>(&self, k: usize) -> Complex<T> {
        /// What is left of a zero by the errors in the last bits.
        const RESIDUE: i64 = 16;
        let [[a, b], [c, d]] =
            [self.coarse[k >> self.shift], self.fine[k & ((1 << self.shift) - 1)]]
                .map(|it| it.map(i128::from));
        let [cos, sin] = [a * c - b * d, a * d + b * c].map(|product| {
            let part = (product >> 62) as i64;
            if part.abs() < RESIDUE { 0.0 } else { part as f64 / SIGNED_ONE }
        });
        Complex::new(real(cos), real(self.sign * sin))
    }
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
    fn products_from_tables_are_as_accurate_and_keep_the_zeros() {
        for n in [1, 2, 12, 1009, 4096, 44100] {
            let roots = Roots::new(n, Direction::Forward).unwrap();
            for k in 0..n {
                let (found, exact) = (roots.get::<f64>(k), root::<f64>(k, n, Direction::Forward));
                let allowed = if (4 * k).is_multiple_of(n) { 0.0 } else { f64::EPSILON };
                assert!((found - exact).l1_norm() <= allowed, "{k} of {n}");
            }
        }
    }

    #[test]
    fn every_octant_agrees_with_the_standard_library() {
        for k in 0..1009 {
            let ((sin, cos), ours) = ((TAU * k as f64 / 1009.0).sin_cos(), cos_sin(k, 1009));
            assert!((ours.0 - cos).hypot(ours.1 - sin) < 2e-15, "{k}");
        }
    }
}
