//! A vector of f64 with the usual operators, for formulas that would be unreadable as calls.

use std::ops::{Add, Div, Mul, Sub};

use crate::Real;
use crate::lanes::Lanes;
use crate::simd::Vectors;

#[derive(Clone, Copy)]
pub struct Wide<S: Vectors> {
    simd: S,
    pub vector: S::f64s,
}

impl<S: Vectors> Wide<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self { simd, vector: simd.splat_f64s(value) }
    }

    /// The first elements of `from`.
    #[inline(always)]
    pub fn load(simd: S, from: &[f64]) -> Self {
        Self { simd, vector: bytemuck::cast_slice(&from[..Lanes::<f64, S>::COUNT])[0] }
    }

    /// `self * factor + sum`
    #[inline(always)]
    pub fn multiply_add(self, factor: Self, sum: Self) -> Self {
        Self {
            vector: self.simd.multiply_add::<f64>(self.vector, factor.vector, sum.vector),
            ..self
        }
    }

    /// In each lane, `if self > other { then } else { otherwise }`.
    #[inline(always)]
    pub fn if_greater(self, other: Self, then: Self, otherwise: Self) -> Self {
        let operands = [self.vector, other.vector, then.vector, otherwise.vector];
        Self { vector: f64::if_greater(self.simd, operands), ..self }
    }
}

macro_rules! operators {
    ($($trait:ident $name:ident $method:ident;)*) => {$(
        impl<S: Vectors> $trait for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self { vector: self.simd.$method(self.vector, other.vector), ..self }
            }
        }
    )*};
}
operators! {
    Add add add_f64s;
    Sub sub sub_f64s;
    Mul mul mul_f64s;
    Div div div_f64s;
}
