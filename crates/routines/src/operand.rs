//! An array of a call: its size, which of its elements are used, and where those are.

use crate::Element;

/// How the elements of a matrix lie in its array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Form {
    /// One column.
    Vector,
    Dense,
    /// Diagonals are rows of the array.
    Banded,
    /// The same, after a spare row for each subdiagonal, which pivoting fills in.
    BandedWithFill,
    Packed,
}

/// What the elements that are not stored are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    /// Zeros, as outside a band or a triangle.
    General,
    /// Zeros, and ones on the diagonal, whatever the array holds there.
    UnitDiagonal,
    /// Those across the diagonal.
    Symmetric,
    /// Their conjugates. The diagonal's imaginary parts need not be set.
    Hermitian,
}

/// What a matrix must be for the call to succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Needs {
    Nothing,
    Invertible,
    /// Positive definite, or triangular with no zero on the diagonal.
    Definite,
}

/// One array argument. Rows and columns are those of the call's own layout.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Operand {
    pub name: &'static str,
    pub element: Element,
    pub form: Form,
    pub structure: Structure,
    pub needs: Needs,
    /// Its rows and columns as it is stored.
    pub size: [usize; 2],
    /// How many diagonals below and above the main one are stored.
    pub reach: [usize; 2],
    /// The transposition that the call applies to it: `N`, `T`, `C` or `R`.
    pub trans: u8,
    /// How many elements count towards the call's bytes.
    pub(crate) counted: i128,
    pub is_read: bool,
    /// Whether the call leaves a result in it.
    pub is_written: bool,
    /// Whether the call overwrites it with something that is no result.
    pub is_spoiled: bool,
}

/// A reach that takes in every diagonal.
pub(crate) const ALL: usize = usize::MAX / 2;

impl Operand {
    /// The same, but written as well as read.
    pub(crate) fn updated(self) -> Self {
        Self { is_written: true, ..self }
    }

    pub(crate) fn output(self) -> Self {
        Self { is_read: false, is_written: true, ..self }
    }

    pub(crate) fn spoiled(self) -> Self {
        Self { is_spoiled: true, ..self }
    }

    pub(crate) fn read_if(self, is_read: bool) -> Self {
        Self { is_read, ..self }
    }

    /// For an array of which only the size is described, so that no one may look into it.
    pub(crate) fn opaque(self) -> Self {
        Self { is_read: false, is_written: false, ..self }
    }

    /// For a short vector beside the matrices, such as `tau`, which a count of bytes leaves out.
    pub(crate) fn uncounted(self) -> Self {
        Self { counted: 0, ..self }
    }

    /// Real even in a complex routine.
    pub(crate) fn real(self) -> Self {
        Self { element: Element { is_complex: false, ..self.element }, ..self }
    }

    pub(crate) fn invertible(self) -> Self {
        Self { needs: Needs::Invertible, ..self }
    }

    /// Takes the size so far to be that after the transposition `trans`.
    pub(crate) fn applied(mut self, trans: u8) -> Self {
        if matches!(trans, b'T' | b'C') {
            self.size.reverse();
        }
        Self { trans, ..self }
    }

    /// The rows of a band's array that come before its highest diagonal.
    fn spare_rows(&self) -> usize {
        if self.form == Form::BandedWithFill { self.reach[0] } else { 0 }
    }

    /// The least leading dimension that a column-major matrix may have.
    pub fn least_leading(&self) -> usize {
        match self.form {
            Form::Dense => self.size[0],
            Form::Vector | Form::Packed => 0,
            _ => self.spare_rows() + self.reach[0] + self.reach[1] + 1,
        }
    }

    /// How many elements it reaches over. `stride` is its leading dimension, or the size of its
    /// increment.
    pub fn span(&self, stride: usize) -> u128 {
        let [rows, cols, stride] = [self.size[0], self.size[1], stride].map(|it| it as u128);
        match self.form {
            Form::Vector => stride * rows.saturating_sub(1) + 1,
            Form::Dense => stride * cols.saturating_sub(1) + rows,
            Form::Banded | Form::BandedWithFill => stride * cols,
            Form::Packed => rows * (rows + 1) / 2,
        }
    }

    /// The rows of a column that are stored.
    #[inline]
    pub fn rows_of(&self, col: usize) -> std::ops::Range<usize> {
        col.saturating_sub(self.reach[1])..self.size[0].min(col + self.reach[0] + 1)
    }

    /// Where a stored element is in a column-major array. `stride` is as for [`Self::span`].
    #[inline]
    pub fn index(&self, row: usize, col: usize, stride: usize) -> usize {
        match self.form {
            Form::Vector => row * stride,
            Form::Dense => row + col * stride,
            Form::Packed if self.reach[0] == 0 => row + col * (col + 1) / 2,
            Form::Packed => row + col * (2 * self.size[0] - col - 1) / 2,
            _ => self.spare_rows() + self.reach[1] + row - col + col * stride,
        }
    }
}
