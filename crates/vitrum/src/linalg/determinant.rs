//! Determinants, as products that do not leave the range on the way.

use num_traits::{Float, Zero};

use crate::factor::Method;
use crate::{MatRef, Scalar};

/// A determinant as `sign * exp(log)`, which cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogDet<T: Scalar> {
    /// It has the absolute value 1, or is 0 for a singular matrix.
    pub sign: T,
    /// The natural logarithm of the determinant's absolute value.
    pub log: T::Real,
}

/// Numbers whose product is the determinant of the matrix with these factors.
fn terms<T: Scalar>(method: Method, factors: MatRef<T>, pivots: &[i64]) -> impl Iterator<Item = T> {
    let (a, mut is_in_pair) = (factors.0, false);
    (0..a.rows()).flat_map(move |at| match method {
        Method::Lu if pivots[at] as usize == at + 1 => [a.at(at, at), T::one()],
        Method::Lu => [a.at(at, at), -T::one()],
        Method::Cholesky => [a.at(at, at); 2],
        Method::Ldl if pivots[at] > 0 => [a.at(at, at), T::one()],
        // Both rows of a block of two have negative pivots. Its largest element is off the diagonal.
        Method::Ldl => {
            is_in_pair = !is_in_pair;
            if !is_in_pair {
                return [T::one(); 2];
            }
            let across = a.at(at + 1, at).modulus();
            [across, a.at(at, at).re() / across * a.at(at + 1, at + 1).re() - across]
                .map(T::from_real)
        }
    })
}

pub(super) fn det<T: Scalar>(method: Method, factors: MatRef<T>, pivots: &[i64]) -> T {
    let times = |product: T, term| Some(product * term).filter(|it| it.larger_part().is_normal());
    terms(method, factors, pivots).try_fold(T::one(), times).unwrap_or_else(|| {
        let LogDet { sign, log } = log_det(method, factors, pivots);
        let scaled = |part: T::Real| if part.is_zero() { part } else { part * log.exp() };
        T::from_parts(scaled(sign.re()), scaled(sign.im()))
    })
}

pub(super) fn log_det<T: Scalar>(method: Method, factors: MatRef<T>, pivots: &[i64]) -> LogDet<T> {
    let mut whole = LogDet { sign: T::one(), log: T::Real::zero() };
    for term in terms(method, factors, pivots) {
        let size = term.modulus();
        whole.log += size.ln();
        whole.sign *= match () {
            _ if size.is_zero() => T::zero(),
            _ if T::IS_COMPLEX => term.over(T::from_real(size)),
            _ => T::from_real(term.re().signum()),
        };
    }
    whole
}
