//! The four BLAS types.

use std::fmt::Debug;
use std::ops::Neg;

use bytemuck::Pod;
use num_complex::Complex;
use num_traits::{Float, NumAssign};
use vitrum_service::log::Value;

use crate::Real;

/// A real or complex number.
pub trait Scalar: Pod + NumAssign + Neg<Output = Self> + Debug + Send + Sync {
    /// The type of its parts.
    type Real: Real;
    /// 1, or 2 for a complex type.
    const PARTS: usize = size_of::<Self>() / size_of::<Self::Real>();
    /// Whether it has an imaginary part.
    const IS_COMPLEX: bool = Self::PARTS == 2;
    /// The letter that starts its routines' names.
    const PREFIX: &'static str;

    /// The real part.
    fn re(self) -> Self::Real;
    /// The imaginary part.
    fn im(self) -> Self::Real;
    /// A real type drops `im`.
    fn from_parts(re: Self::Real, im: Self::Real) -> Self;
    /// As it is logged.
    fn value(self) -> Value<'static>;

    /// A number with no imaginary part.
    #[inline(always)]
    fn from_real(re: Self::Real) -> Self {
        Self::from_parts(re, num_traits::zero())
    }

    /// The conjugate if `wanted`, else the number itself.
    #[inline(always)]
    fn conj_if(self, wanted: bool) -> Self {
        if wanted { Self::from_parts(self.re(), -self.im()) } else { self }
    }

    /// Scales each part. Multiplying by a complex number would turn an infinity into NaN.
    #[inline(always)]
    fn times_real(self, factor: Self::Real) -> Self {
        if Self::IS_COMPLEX {
            Self::from_parts(self.re() * factor, self.im() * factor)
        } else {
            Self::from_real(self.re() * factor)
        }
    }

    /// `|re| + |im|`, by which BLAS compares sizes.
    #[inline(always)]
    fn abs1(self) -> Self::Real {
        if Self::IS_COMPLEX { self.re().abs() + self.im().abs() } else { self.re().abs() }
    }

    /// The absolute value.
    #[inline(always)]
    fn modulus(self) -> Self::Real {
        if Self::IS_COMPLEX { self.re().hypot(self.im()) } else { self.re().abs() }
    }

    /// The larger of its parts' sizes, which unlike their sum cannot overflow.
    #[inline(always)]
    fn larger_part(self) -> Self::Real {
        self.re().abs().max(self.im().abs())
    }

    /// Division that overflows or underflows only if its result does.
    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        if !Self::IS_COMPLEX || num_traits::Zero::is_zero(&divisor.im()) {
            return self.over_in_range(divisor);
        }
        let [above, below] = [self, divisor].map(|it| safe_scale(it.larger_part()));
        let scaled = self.times_real(above).over_in_range(divisor.times_real(below));
        if above == below { scaled } else { scaled.times_real(quotient(below, above)) }
    }

    /// As [`Self::over`], for a chain of steps that each wait for the last. The compiler cannot pair such
    /// divisions, so this needs no call.
    #[inline(always)]
    fn over_soon(self, divisor: Self) -> Self {
        #[cold]
        #[inline(never)]
        fn carefully<T: Scalar>(dividend: T, divisor: T) -> T {
            dividend.over(divisor)
        }
        if !Self::IS_COMPLEX {
            return if divisor.is_zero() { carefully(self, divisor) } else { self / divisor };
        }
        let (size, least) = (divisor.abs1(), Self::Real::min_positive_value().sqrt());
        if size.is_nan() || size < least + least || size > least.recip() {
            return carefully(self, divisor);
        }
        // The reciprocal does not wait for the dividend.
        let (above, below) = match num_traits::Zero::is_zero(&divisor.im()) {
            true => (Self::one(), divisor.re()),
            false => {
                (divisor.conj_if(true), divisor.re() * divisor.re() + divisor.im() * divisor.im())
            }
        };
        self * above.times_real(below.recip())
    }

    /// Division that does not square the divisor (Smith's method).
    #[inline(always)]
    fn over_in_range(self, divisor: Self) -> Self {
        let [a, b, c, d] = [self.re(), self.im(), divisor.re(), divisor.im()];
        let (re, im, scale) = if num_traits::Zero::is_zero(&d) {
            (a, b, c)
        } else if c.abs() >= d.abs() {
            let ratio = quotient(d, c);
            (a + b * ratio, b - a * ratio, c + d * ratio)
        } else {
            let ratio = quotient(c, d);
            (a * ratio + b, b * ratio - a, d + c * ratio)
        };
        Self::from_parts(
            quotient(re, scale),
            if Self::IS_COMPLEX { quotient(im, scale) } else { im },
        )
    }

    /// The reciprocal, where multiplying by it is as good as dividing.
    #[inline(always)]
    fn safe_reciprocal(self) -> Option<Self> {
        let (size, least) = (self.abs1(), Self::Real::min_positive_value());
        let in_range = size >= least && size <= least.recip();
        if Self::IS_COMPLEX {
            return in_range.then(|| Self::one().over(self));
        }
        // Chosen before dividing, as the compiler may divide whether or not the result is used.
        let divisor = std::hint::black_box(if in_range { self } else { Self::one() });
        in_range.then_some(Self::one() / divisor)
    }
}

/// A power of two that takes a number of this size away from the ends of the range, so that a few can
/// be added and none of their digits is lost. It is 1 for nearly all.
#[inline(always)]
pub fn safe_scale<R: Real>(size: R) -> R {
    match size {
        size if size > R::max_value() * real(0.125) => real(0.125),
        size if size < R::min_positive_value() / R::epsilon() => {
            (R::epsilon() * R::epsilon()).recip()
        }
        _ => R::one(),
    }
}

/// The power of two that takes a finite `size` into `[1, 2)`, or as near as a normal number can.
#[inline]
pub fn unit_scale<R: Real>(size: R) -> R {
    let size = size.max(R::min_positive_value()).min(R::min_positive_value().recip());
    let exponent = num_traits::cast(size).map_or(0, f64::to_bits) & f64::INFINITY.to_bits();
    real(f64::from_bits(exponent).recip())
}

macro_rules! scalars {
    ($($real:ty: $prefix:literal $value:ident, $complex_prefix:literal $complex_value:ident;)*) => {$(
        impl Scalar for $real {
            type Real = Self;
            const PREFIX: &'static str = $prefix;

            #[inline(always)]
            fn re(self) -> Self {
                self
            }
            #[inline(always)]
            fn im(self) -> Self {
                0.0
            }
            #[inline(always)]
            fn from_parts(re: Self, _: Self) -> Self {
                re
            }
            fn value(self) -> Value<'static> {
                Value::$value(self)
            }
        }

        impl Scalar for Complex<$real> {
            type Real = $real;
            const PREFIX: &'static str = $complex_prefix;

            #[inline(always)]
            fn re(self) -> $real {
                self.re
            }
            #[inline(always)]
            fn im(self) -> $real {
                self.im
            }
            #[inline(always)]
            fn from_parts(re: $real, im: $real) -> Self {
                Self { re, im }
            }
            fn value(self) -> Value<'static> {
                Value::$complex_value(self.re, self.im)
            }
        }
    )*};
}
scalars! {
    f32: "s" F32, "c" C32;
    f64: "d" F64, "z" C64;
}

/// Out of line, or the compiler would divide on a branch not taken, or pair divisions in a vector
/// whose other lanes are 0/0. Either raises a stray flag.
#[inline(never)]
fn quotient<R: Float>(dividend: R, divisor: R) -> R {
    dividend / divisor
}

/// A constant in a real type.
#[inline(always)]
pub fn real<R: Real>(value: f64) -> R {
    num_traits::cast(value).expect("floats convert to floats")
}
