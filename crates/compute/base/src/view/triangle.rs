//! One triangle of a matrix.

use super::MatRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    Upper,
}

impl Triangle {
    /// The same elements, seen in the transpose.
    #[inline]
    pub fn flipped(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// The counts below and above the main diagonal, for a triangle with `count` more diagonals.
    #[inline]
    pub fn diagonals(self, count: usize) -> [usize; 2] {
        if self == Self::Lower { [count, 0] } else { [0, count] }
    }
}

/// One triangle of a square matrix. The other is never read, nor is a unit diagonal.
#[derive(Clone, Copy)]
pub struct Triangular<'a, T> {
    pub matrix: MatRef<'a, T>,
    pub triangle: Triangle,
    pub unit: bool,
}

impl<'a, T> MatRef<'a, T> {
    pub fn triangle(self, triangle: Triangle) -> Triangular<'a, T> {
        Triangular { matrix: self, triangle, unit: false }
    }
}

impl<T> Triangular<'_, T> {
    pub fn unit_diagonal(self) -> Self {
        Self { unit: true, ..self }
    }

    pub fn transposed(self) -> Self {
        Self { matrix: self.matrix.transposed(), triangle: self.triangle.flipped(), ..self }
    }

    pub fn adjoint(self) -> Self {
        Self { matrix: self.matrix.adjoint(), triangle: self.triangle.flipped(), ..self }
    }
}
