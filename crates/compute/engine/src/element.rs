//! The real types that kernels work on, and their vector arithmetic.

use pulp::Simd;
use pulp::bytemuck::{Pod, cast};
use vitrum_jit::Precision;

use crate::{Execution, Product, Scalar, Target};

/// `f32` or `f64`.
#[allow(missing_docs, reason = "the methods are pulp's, with the type taken out of the name")]
pub trait Element: Scalar<Real = Self> + num_traits::Float {
    const PRECISION: Precision;
    type Vector<S: Simd>: Pod;

    /// Computes the product. With alpha = 0, A and B are not read. With beta = 0, C is not read.
    ///
    /// It is not generic, so it is compiled once, with this crate's optimisation level.
    ///
    /// # Safety
    /// Every element of A and B must be readable and every element of C writable. No element of C
    /// may be another element of C, A or B.
    unsafe fn gemm(target: &Target, product: &Product<Self>) -> Execution;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn vector_add<S: Simd>(simd: S, x: Self::Vector<S>, y: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_mul<S: Simd>(simd: S, x: Self::Vector<S>, y: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_fma<S: Simd>(simd: S, x_y_sum: [Self::Vector<S>; 3]) -> Self::Vector<S>;
    fn vector_negate<S: Simd>(simd: S, x: Self::Vector<S>) -> Self::Vector<S>;
    fn vector_abs<S: Simd>(simd: S, x: Self::Vector<S>) -> Self::Vector<S>;
    /// In each lane, `if x > y { then } else { otherwise }`.
    fn if_greater<S: Simd>(simd: S, x_y_then_otherwise: [Self::Vector<S>; 4]) -> Self::Vector<S>;
    fn sum_of_lanes<S: Simd>(simd: S, x: Self::Vector<S>) -> Self;
    /// No lane may be NaN.
    fn largest_lane<S: Simd>(simd: S, x: Self::Vector<S>) -> Self;
    fn partial_load<S: Simd>(simd: S, from: &[Self]) -> Self::Vector<S>;
    /// Exchanges each even lane with the next.
    fn swap_pairs<S: Simd>(simd: S, x: Self::Vector<S>) -> Self::Vector<S>;
}

macro_rules! element {
    ($type:ty, $precision:ident, $vector:ident:
     $splat:ident $add:ident $mul:ident $fma:ident $negate:ident $abs:ident $greater:ident
     $select:ident $sum:ident $largest:ident $load:ident $swap:ident) => {
        impl Element for $type {
            const PRECISION: Precision = Precision::$precision;
            type Vector<S: Simd> = S::$vector;

            #[inline(never)]
            unsafe fn gemm(target: &Target, product: &Product<Self>) -> Execution {
                // SAFETY: passed on.
                unsafe { crate::gemm::run(target, product) }
            }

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
            fn partial_load<S: Simd>(simd: S, from: &[Self]) -> S::$vector {
                simd.$load(from)
            }
            #[inline(always)]
            fn swap_pairs<S: Simd>(simd: S, x: S::$vector) -> S::$vector {
                cast(simd.$swap(cast(x)))
            }
        }
    };
}
element!(f32, F32, f32s: splat_f32s add_f32s mul_f32s mul_add_f32s neg_f32s abs_f32s greater_than_f32s
    select_f32s reduce_sum_f32s reduce_max_f32s partial_load_f32s swap_re_im_c32s);
element!(f64, F64, f64s: splat_f64s add_f64s mul_f64s mul_add_f64s neg_f64s abs_f64s greater_than_f64s
    select_f64s reduce_sum_f64s reduce_max_f64s partial_load_f64s swap_re_im_c64s);
