//! A buffer, seen as the matrix that an operand stands for.

use num_complex::Complex64;
use vitrum_routines::{Operand, Structure};

use crate::buffer::Buffer;

/// Where an element is, if it is stored. `stride` is the leading dimension or the increment.
pub(crate) fn index(operand: &Operand, stride: i64, row: usize, col: usize) -> Option<usize> {
    // A vector with a negative increment starts at the end of its array.
    let place = || if stride < 0 { operand.size[0] - 1 - row } else { row };
    let is_stored = operand.rows_of(col).contains(&row);
    is_stored.then(|| operand.index(place(), col, stride.unsigned_abs() as usize))
}

#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    buffer: &'a Buffer,
    operand: Operand,
    stride: i64,
    transposed: bool,
    conjugated: bool,
    pub is_diagonal: bool,
}

impl<'a> Matrix<'a> {
    /// With the transposition that the call applies to it.
    pub fn new(buffer: &'a Buffer, operand: Operand, stride: i64) -> Self {
        Self { buffer, operand, stride, transposed: false, conjugated: false, is_diagonal: false }
            .applied(operand.trans)
    }

    /// With BLAS's `N`, `T` or `C` applied.
    pub fn applied(self, trans: u8) -> Self {
        let (transposed, conjugated) =
            (self.transposed != (trans != b'N'), self.conjugated != (trans == b'C'));
        Self { transposed, conjugated, ..self }
    }

    /// Its stored elements, with zeros elsewhere.
    pub fn stored(mut self) -> Self {
        self.operand.structure = Structure::General;
        self
    }

    /// A vector as the diagonal of a matrix, which has zeros for as far as it is asked.
    pub fn diagonal(self) -> Self {
        Self { is_diagonal: true, ..self }
    }

    /// What LU and QR leave in one array: a lower triangle with ones on its diagonal, and an upper.
    pub fn factors(self) -> [Self; 2] {
        let [mut lower, mut upper] = [self; 2];
        (lower.operand.reach[1], lower.operand.structure) = (0, Structure::UnitDiagonal);
        upper.operand.reach[0] = 0;
        [lower, upper]
    }

    pub fn size(&self) -> [usize; 2] {
        let [rows, cols] = self.operand.size;
        let cols = if self.is_diagonal { rows } else { cols };
        if self.transposed { [cols, rows] } else { [rows, cols] }
    }

    /// Whether this element is only the image of the one across the diagonal.
    pub fn is_mirrored(&self, row: usize, col: usize) -> bool {
        matches!(self.operand.structure, Structure::Symmetric | Structure::Hermitian)
            && !self.operand.rows_of(col).contains(&row)
    }

    pub fn at(&self, row: usize, col: usize) -> Complex64 {
        if self.is_diagonal {
            let vector = Self { is_diagonal: false, ..*self };
            return if row == col { vector.at(row, 0) } else { Complex64::ZERO };
        }
        let (row, col) = if self.transposed { (col, row) } else { (row, col) };
        let stored =
            |row, col| index(&self.operand, self.stride, row, col).map(|at| self.buffer.get(at));
        let value = match self.operand.structure {
            Structure::UnitDiagonal if row == col => Some(1.0.into()),
            Structure::General | Structure::UnitDiagonal => stored(row, col),
            Structure::Symmetric => stored(row, col).or_else(|| stored(col, row)),
            Structure::Hermitian => stored(row, col).or_else(|| Some(stored(col, row)?.conj())),
        };
        let value = value.unwrap_or_default();
        if self.conjugated { value.conj() } else { value }
    }
}
