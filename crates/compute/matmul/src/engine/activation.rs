//! Activation functions with no branch and no call, so that a loop over them vectorises.
//!
//! Arguments are limited by their bits, since comparing a NaN would raise a flag.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use vitrum_base::simd::Vectors;

use super::data::ROUNDER;

#[inline(always)]
pub(super) fn multiply_add<S: Vectors>(x: f32, y: f32, sum: f32) -> f32 {
    if S::HAS_FMA { x.mul_add(y, sum) } else { x * y + sum }
}

/// `|x|`, but no more than `most`, which NaN becomes too.
#[inline(always)]
fn size(x: f32, most: f32) -> f32 {
    f32::from_bits((x.to_bits() & 0x7fff_ffff).min(most.to_bits()))
}

/// NaN stays.
#[inline(always)]
pub(super) fn clamp(x: f32, least: f32, most: f32) -> f32 {
    // This turns bits into integers that are in the numbers' order, and back.
    let ordered = |bits: i32| bits ^ (bits >> 31 & i32::MAX);
    let [key, least, most] = [x, least, most].map(|it| ordered(it.to_bits() as i32));
    let limited = f32::from_bits(ordered(key.max(least).min(most)) as u32);
    if x.to_bits() & 0x7fff_ffff > f32::INFINITY.to_bits() { x } else { limited }
}

#[inline(always)]
fn polynomial<S: Vectors, const TERMS: usize>(x: f32, highest_first: [f32; TERMS]) -> f32 {
    let mut sum = highest_first[0];
    for &coefficient in &highest_first[1..] {
        sum = multiply_add::<S>(sum, x, coefficient);
    }
    sum
}

/// Its exponential is still far from the subnormal numbers.
const MAX_EXPONENT: f32 = 72.0;

/// `exp(-x)` for `x` from 0 to [`MAX_EXPONENT`].
#[inline(always)]
fn decay<S: Vectors>(x: f32) -> f32 {
    /// ln 2 in two parts, the first so short that its multiples are exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let shifted = multiply_add::<S>(x, -LOG2_E, ROUNDER);
    let power = shifted - ROUNDER;
    let rest = multiply_add::<S>(power, -LN_2[1], multiply_add::<S>(power, -LN_2[0], -x));
    let taylor = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    f32::from_bits(polynomial::<S, 7>(rest, taylor).to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// `x` times a distribution function, given that function's value at `-|x|`. Beyond `reach` the
/// value counts as zero.
#[inline(always)]
fn gated(x: f32, lower_tail: f32, reach: f32) -> f32 {
    let bits = x.to_bits();
    let vanishes = ((-reach).to_bits()..=f32::NEG_INFINITY.to_bits()).contains(&bits);
    let gate = if x.is_sign_negative() { lower_tail } else { 1.0 - lower_tail };
    gate * if vanishes { -0.0 } else { x }
}

/// `x / (1 + exp(-argument))`, where `argument` has the sign of `x` and this size.
#[inline(always)]
fn logistic<S: Vectors>(x: f32, argument_size: f32, reach: f32) -> f32 {
    let small = decay::<S>(argument_size);
    gated(x, small / (1.0 + small), reach)
}

#[inline(always)]
pub(super) fn silu<S: Vectors>(x: f32) -> f32 {
    logistic::<S>(x, size(x, MAX_EXPONENT), MAX_EXPONENT)
}

/// `(1 + tanh(u)) / 2` is the logistic function of `2 u`.
#[inline(always)]
pub(super) fn gelu_tanh<S: Vectors>(x: f32) -> f32 {
    const REACH: f32 = 9.0;
    const TWICE_ROOT: f32 = 1.595_769_2;
    let size = size(x, REACH);
    let argument = size * multiply_add::<S>(size * size, 0.044_715 * TWICE_ROOT, TWICE_ROOT);
    logistic::<S>(x, argument, REACH)
}

/// With erfc by Abramowitz and Stegun's formula 7.1.26, whose error is below 1.5e-7.
#[inline(always)]
pub(super) fn gelu<S: Vectors>(x: f32) -> f32 {
    const REACH: f32 = 11.0;
    let z = size(x, REACH) * FRAC_1_SQRT_2;
    let t = 1.0 / multiply_add::<S>(z, 0.327_591_1, 1.0);
    let series = [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6];
    gated(x, 0.5 * t * polynomial::<S, 5>(t, series) * decay::<S>(z * z), REACH)
}
