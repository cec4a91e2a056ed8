//! Other crates' matrices: how they are viewed, and how results are made in their types.

/// States the types of results, given the names of a crate's matrix and vector.
macro_rules! result_types {
    ($matrix:ident, $vector:ident, $owned:ty, $columns:ty) => {
        type Elem = T;
        type Owned = $owned;
        type Columns = $columns;
        type Matrix<U: Element> = $matrix<U>;
        type Vector<U: Element> = $vector<U>;
    };
}

#[cfg(feature = "faer")]
mod faer;
mod mat;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
mod plain;

use std::fmt::Debug;

pub use mat::Mat;

use crate::{MatMut, MatRef};

/// What a matrix of operands or results can hold. Every [`Scalar`](crate::Scalar) is one.
pub trait Element: Copy + Debug + PartialEq + num_traits::Zero + 'static {}

impl<T: Copy + Debug + PartialEq + num_traits::Zero + 'static> Element for T {}

/// A matrix or a vector that can be read where it lies. A vector counts as one column.
///
/// | Feature | Implemented for | Results are |
/// |---|---|---|
/// | | [`MatRef`], [`MatMut`], [`Mat`], slices, arrays and `Vec` | [`Mat`] and `Vec` |
/// | `ndarray` | Its arrays, views and references of one or two dimensions | `Array2` in standard layout, and `Array1` |
/// | `nalgebra` | Its matrices, vectors and views, static or dynamic | `DMatrix` and `DVector`, or static where the operand's type fixes the size |
/// | `faer` | `Mat`, `Col` and their views | `Mat` and `Col` |
///
/// A reference to any of them is one too, and converts into a [`MatRef`]. So `&a` can be passed both to
/// [`linalg`](crate::linalg) and to [`gemm`](crate::gemm).
pub trait AsMat {
    /// The type of its elements.
    type Elem: Element;
    /// For a result of the same size.
    type Owned: OwnedMat<Elem = Self::Elem>;
    /// For a result with as many columns, and any number of rows.
    type Columns: OwnedMat<Elem = Self::Elem>;
    /// For a matrix of any size.
    type Matrix<U: Element>: OwnedMat<Elem = U>;
    /// For a vector of any length.
    type Vector<U: Element>: OwnedMat<Elem = U>;

    /// A view of its elements.
    fn mat_ref(&self) -> MatRef<'_, Self::Elem>;
}

/// One that can be written too. A mutable reference to it converts into a [`MatMut`].
pub trait AsMatMut: AsMat {
    /// An exclusive view of its elements.
    fn mat_mut(&mut self) -> MatMut<'_, Self::Elem>;
}

/// One that can hold a result.
pub trait OwnedMat: AsMatMut + Clone + Debug {
    /// One of this size, which its type must allow, filled with zeros.
    fn zeroed(rows: usize, cols: usize) -> Self;
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<M: AsMat + ?Sized> AsMat for $reference {
            type Elem = M::Elem;
            type Owned = M::Owned;
            type Columns = M::Columns;
            type Matrix<U: Element> = M::Matrix<U>;
            type Vector<U: Element> = M::Vector<U>;

            #[inline]
            fn mat_ref(&self) -> MatRef<'_, M::Elem> {
                M::mat_ref(self)
            }
        }
    )*};
}
references!(&M, &mut M);

impl<M: AsMatMut + ?Sized> AsMatMut for &mut M {
    #[inline]
    fn mat_mut(&mut self) -> MatMut<'_, M::Elem> {
        M::mat_mut(self)
    }
}

impl<'a, T, M: AsMat<Elem = T> + ?Sized> From<&'a M> for MatRef<'a, T> {
    #[inline]
    fn from(matrix: &'a M) -> Self {
        matrix.mat_ref()
    }
}

impl<'a, T, M: AsMatMut<Elem = T> + ?Sized> From<&'a mut M> for MatMut<'a, T> {
    #[inline]
    fn from(matrix: &'a mut M) -> Self {
        matrix.mat_mut()
    }
}

/// The elements of a dense matrix of zeros.
#[inline]
fn zeros<T: Element>(rows: usize, cols: usize) -> Vec<T> {
    vec![T::zero(); rows.strict_mul(cols)]
}
