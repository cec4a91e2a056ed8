//! One triangle of a matrix.

use crate::{MatRef, Scalar};

/// Which side of the diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// On and below it.
    Lower,
    /// On and above it.
    Upper,
}

impl Triangle {
    pub(crate) fn raw(self) -> vitrum_engine::Triangle {
        match self {
            Self::Lower => vitrum_engine::Triangle::Lower,
            Self::Upper => vitrum_engine::Triangle::Upper,
        }
    }

    pub(crate) fn letter(self) -> &'static str {
        if self == Self::Lower { "L" } else { "U" }
    }
}

/// A triangle of a square matrix, from [`MatRef::triangle`].
#[derive(Clone, Copy, Debug)]
pub struct Triangular<'a, T: Scalar> {
    pub(crate) matrix: MatRef<'a, T>,
    pub(crate) triangle: Triangle,
    pub(crate) unit: bool,
}

impl<T: Scalar> Triangular<'_, T> {
    /// Takes the diagonal to be all ones, and never reads it.
    #[must_use]
    pub fn unit_diagonal(self) -> Self {
        Self { unit: true, ..self }
    }

    pub(crate) fn raw(self) -> vitrum_engine::Triangular<T> {
        let (view, triangle) = (self.matrix.0.view(), self.triangle.raw());
        vitrum_engine::Triangular { view, triangle, unit: self.unit }
    }
}
