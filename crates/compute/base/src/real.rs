//! The real types that kernels work on, and their vector arithmetic.

use bytemuck::{Pod, cast};
use pulp::Simd;

use crate::Scalar;

/// `f32` or `f64`. The methods are pulp's, with the type taken out of the name.
pub trait Real: Scalar<Real = Self> + num_traits::Float {
    type Vector<S: Simd>: Pod;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn vector_add<S: Simd>(simd: S, x: Self::Vector<S>, y: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_mul<S: Simd>(simd: S, x: Self::Vector<S>, y: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_sub<S: Simd>(simd: S, x: Self::Vector<S>, y: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_div<S: Simd>(simd: S, x: Self::Vector<S>, y: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_fma<S: Simd>(simd: S, x_y_sum: [Self::Vector<S>; 3]) -> Self::Vector<S>;
    fn vector_negate<S: Simd>(simd: S, x: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_abs<S: Simd>(simd: S, x: Self::Vector<S>) -> Self::Vector<S>;
    /// In each lane, `if x > y { then } else { otherwise }`.
    fn if_greater<S: Simd>(simd: S, x_y_then_otherwise: [Self::Vector<S>; 4]) -> Self::Vector<S>;
    fn sum_of_lanes<S: Simd>(simd: S, x: Self::Vector<S>) -> Self;
    /// No lane may be NaN.
    fn largest_lane<S: Simd>(simd: S, x: Self::Vector<S>) -> Self;
    /// Exchanges each even lane with the next.
    fn swap_pairs<S: Simd>(simd: S, x: Self::Vector<S>) -> Self::Vector<S>;
}

macro_rules! real {
    ($type:ty, $vector:ident:
     $splat:ident $add:ident $mul:ident $sub:ident $div:ident $fma:ident $negate:ident $abs:ident $greater:ident
     $select:ident $sum:ident $largest:ident $swap:ident) => {
        impl Real for $type {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            #[inline(always)]
            fn vector_add<S: Simd>(simd: S, x: S::$vector, y: S::$vector) -> S::$vector {
                simd.$add(x, y)
            }
            #[inline(always)]
            fn vector_mul<S: Simd>(simd: S, x: S::$vector, y: S::$vector) -> S::$vector {
                simd.$mul(x, y)
            }
            #[inline(always)]
            fn vector_sub<S: Simd>(simd: S, x: S::$vector, y: S::$vector) -> S::$vector {
                simd.$sub(x, y)
            }
            #[inline(always)]
            fn vector_div<S: Simd>(simd: S, x: S::$vector, y: S::$vector) -> S::$vector {
                simd.$div(x, y)
            }
            #[inline(always)]
            fn vector_fma<S: Simd>(simd: S, [x, y, sum]: [S::$vector; 3]) -> S::$vector {
                simd.$fma(x, y, sum)
            }
            #[inline(always)]
            fn vector_negate<S: Simd>(simd: S, x: S::$vector) -> S::$vector {
                simd.$negate(x)
            }
            #[inline(always)]
            fn vector_abs<S: Simd>(simd: S, x: S::$vector) -> S::$vector {
                simd.$abs(x)
            }
            #[inline(always)]
            fn if_greater<S: Simd>(
                simd: S,
                [x, y, then, otherwise]: [S::$vector; 4],
            ) -> S::$vector {
                simd.$select(simd.$greater(x, y), then, otherwise)
            }
            #[inline(always)]
            fn sum_of_lanes<S: Simd>(simd: S, x: S::$vector) -> Self {
                simd.$sum(x)
            }
            #[inline(always)]
            fn largest_lane<S: Simd>(simd: S, x: S::$vector) -> Self {
                simd.$largest(x)
            }
            #[inline(always)]
            fn swap_pairs<S: Simd>(simd: S, x: S::$vector) -> S::$vector {
                cast(simd.$swap(cast(x)))
            }
        }
    };
}
real!(f32, f32s: splat_f32s add_f32s mul_f32s sub_f32s div_f32s mul_add_f32s neg_f32s abs_f32s
    greater_than_f32s select_f32s reduce_sum_f32s reduce_max_f32s
    swap_re_im_c32s);
real!(f64, f64s: splat_f64s add_f64s mul_f64s sub_f64s div_f64s mul_add_f64s neg_f64s abs_f64s
    greater_than_f64s select_f64s reduce_sum_f64s reduce_max_f64s
    swap_re_im_c64s);
