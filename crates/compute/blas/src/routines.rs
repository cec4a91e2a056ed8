//! Level 3 as other crates call it. It is large, so it is compiled once, here.

use vitrum_base::{MatMut, MatRef, Run, Triangle, Triangular, VecRef};

use crate::leaf;
use crate::level3::{self, Element, Symmetry, complex, symmetric, triangular};

/// `C = alpha A B + beta C`. With alpha = 0, A and B are not read. With beta = 0, C is not read.
#[inline(always)]
pub fn gemm<T: Blas>(run: &Run, alpha: T, a: MatRef<T>, b: MatRef<T>, beta: T, c: MatMut<T>) {
    match T::IS_COMPLEX {
        true => complex_gemm(run, alpha, a, b, beta, c),
        false => level3::real::gemm(run, alpha, a, b, beta, c),
    }
}

vitrum_base::compile_once! {
    /// One of the four types that level 3 is compiled for.
    trait Blas: Element;

    fn complex_gemm(run: &Run, alpha: T, a: MatRef<T>, b: MatRef<T>, beta: T, c: MatMut<T>)
        = complex::gemm;

    /// [`gemm()`] as a part of some other routine. It is logged if nested calls were asked for.
    pub fn inner_gemm(run: &Run, alpha: T, a: MatRef<T>, b: MatRef<T>, beta: T, c: MatMut<T>)
        = level3::nested::gemm;

    /// `C -= A B`, with the same bits however C has been cut into parts of several columns.
    pub fn subtract_part(run: &Run, a: MatRef<T>, b: MatRef<T>, c: MatMut<T>)
        = level3::nested::subtract_part;

    /// `C = beta C`. With beta = 0, C is not read.
    pub fn scale(run: &Run, beta: T, c: MatMut<T>) = level3::copy::scale;

    /// `B = alpha A`. With alpha = 0, A is not read.
    #[doc(alias = "omatcopy", alias = "lacpy")]
    pub fn copy(run: &Run, alpha: T, a: MatRef<T>, b: MatMut<T>) = level3::copy::copy;

    /// `C = alpha A B + beta C`, where `a` holds one triangle of A.
    #[doc(alias = "symm", alias = "hemm")]
    pub fn symmetric_multiply(
        run: &Run, alpha: T, a: (MatRef<T>, Triangle, Symmetry), b: MatRef<T>, beta: T, c: MatMut<T>,
    ) = symmetric::multiply;

    /// `C = alpha A B + beta C` on one triangle of C. The other is neither read nor written.
    #[doc(alias = "gemmt", alias = "syrk", alias = "herk")]
    pub fn triangle_update(
        run: &Run, alpha: T, a: MatRef<T>, b: MatRef<T>, beta: T, c: (MatMut<T>, Triangle, Symmetry),
    ) = symmetric::update;

    /// `B = alpha A B`. For a triangle on the right, transpose both.
    #[doc(alias = "trmm")]
    pub fn triangular_multiply(run: &Run, alpha: T, a: Triangular<T>, b: MatMut<T>)
        = triangular::apply::<T, false>;

    /// Solves `A X = alpha B`, and leaves X in B. For a triangle on the right, transpose both.
    #[doc(alias = "trsm")]
    pub fn triangular_solve(run: &Run, alpha: T, a: Triangular<T>, b: MatMut<T>)
        = triangular::apply::<T, true>;

    /// Solves `A X = B` in the leaf alone, with `reciprocals` in place of those of A's diagonal.
    /// False, with B untouched, if memory is short.
    pub fn try_small_solve(
        run: &Run, a: Triangular<T>, reciprocals: Option<VecRef<T>>, b: MatMut<T>,
    ) -> bool = leaf::triangle::try_apply::<T, true>;
}
