//! Makes a reflector inside a vector kernel.

use num_traits::Float;
use vitrum_base::lanes::Lanes;
use vitrum_base::simd::Vectors;
use vitrum_base::{Run, VecMut};
use vitrum_blas::Blas;

use crate::householder;

/// `H = I - tau v v^H`, whose adjoint takes a vector to `beta` times its first axis.
#[derive(Clone, Copy)]
pub(super) struct Reflector<T: Blas> {
    pub beta: T::Real,
    pub tau: T,
    /// What the vector's tail was multiplied by to give `v`. `None` if it was too small to square.
    pub scale: Option<T>,
}

/// Replaces `x[head..]` by `v`, with its leading 1. `x` is whole vectors, and zero before `head`.
#[inline(always)]
pub(super) fn make<T: Blas, S: Vectors>(
    run: &Run,
    lanes: Lanes<T, S>,
    x: &mut [T],
    head: usize,
) -> Reflector<T> {
    let alpha = std::mem::replace(&mut x[head], T::zero());
    let tail = lanes.dot(x, x).re();
    let reflector = if tail > T::Real::min_positive_value() / T::Real::epsilon() {
        let length = (alpha.re() * alpha.re() + alpha.im() * alpha.im() + tail).sqrt();
        // The opposite sign avoids cancellation.
        let beta = -length.copysign(alpha.re());
        let scale = T::one() / (alpha - T::from_real(beta));
        for vector in lanes.vectors_mut(x) {
            *vector = lanes.times(*vector, scale);
        }
        let tau = (T::from_real(beta) - alpha).times_real(beta.recip());
        Reflector { beta, tau, scale: Some(scale) }
    } else {
        x[head] = alpha;
        let tau = householder::make(run, VecMut::new(&mut x[head..]));
        Reflector { beta: x[head].re(), tau, scale: None }
    };
    x[head] = T::one();
    reflector
}
