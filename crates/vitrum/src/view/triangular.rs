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
    pub(crate) fn inner(self) -> vitrum_base::Triangle {
        match self {
            Self::Lower => vitrum_base::Triangle::Lower,
            Self::Upper => vitrum_base::Triangle::Upper,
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

impl<'a, T: Scalar> Triangular<'a, T> {
    /// Takes the diagonal to be all ones, and never reads it.
    #[must_use]
    pub fn unit_diagonal(self) -> Self {
        Self { unit: true, ..self }
    }

    pub(crate) fn inner(self) -> vitrum_base::Triangular<'a, T> {
        let (matrix, triangle) = (self.matrix.0, self.triangle.inner());
        vitrum_base::Triangular { matrix, triangle, unit: self.unit }
    }
}
