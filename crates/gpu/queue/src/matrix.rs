//! Matrices and vectors within buffers.

use crate::backend::Operand;
use crate::failure::{require, unimplemented};
use crate::{Buffer, Device, Result};

/// A matrix within a buffer, or a batch of them. The operation that takes it checks it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Matrix<'a> {
    pub(crate) buffer: &'a Buffer,
    offset: usize,
    rows: usize,
    cols: usize,
    leading: usize,
    row_major: bool,
    batch: usize,
    batch_stride: usize,
}

impl<'a> Matrix<'a> {
    /// Columns that follow each other with no gap, from the buffer's start.
    pub fn col_major(buffer: &'a Buffer, rows: usize, cols: usize) -> Self {
        let leading = rows.max(1);
        Self { buffer, offset: 0, rows, cols, leading, row_major: false, batch: 1, batch_stride: 0 }
    }

    /// Rows that follow each other with no gap, from the buffer's start.
    pub fn row_major(buffer: &'a Buffer, rows: usize, cols: usize) -> Self {
        Self::col_major(buffer, cols, rows).t()
    }

    /// One column, whose elements are `increment` apart.
    pub fn vector(buffer: &'a Buffer, len: usize, increment: usize) -> Self {
        Self::row_major(buffer, len, 1).leading(increment)
    }

    /// The transpose.
    pub fn t(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_major: !self.row_major, ..self }
    }

    /// Starts `offset` elements into the buffer.
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Sets the distance between columns, or between rows if it is row-major.
    pub fn leading(self, leading: usize) -> Self {
        Self { leading, ..self }
    }

    /// Makes it the first of `count` matrices, `stride` elements apart.
    pub fn batch(self, count: usize, stride: usize) -> Self {
        Self { batch: count, batch_stride: stride, ..self }
    }

    /// Checks that a batch lies wholly within its buffer, on `device`.
    pub(crate) fn check_batch(self, name: &str, device: &Device) -> Result<Operand> {
        let Self { buffer, offset, rows, cols, leading, row_major, batch, batch_stride } = self;
        buffer.expect_device(name, device)?;
        let (line, lines) = if row_major { (cols, rows) } else { (rows, cols) };
        let least = line.max(1);
        require!(
            leading >= least,
            "{name}'s leading dimension or increment is {leading}, but must be at least {least}"
        );
        if let Some(size) = [lines, leading, batch].into_iter().find(|&it| it > i32::MAX as usize) {
            let message = format!("{name} has a size of {size}, but sizes must be below 2^31");
            return Err(unimplemented(message));
        }
        let reach = match rows.min(cols).min(batch) {
            0 => 0,
            _ => (batch - 1)
                .saturating_mul(batch_stride)
                .saturating_add((lines - 1) * leading + line),
        };
        Ok(Operand {
            place: buffer.range(name, offset, reach)?,
            data_type: buffer.data_type(),
            rows,
            cols,
            leading,
            row_major,
            batch,
            batch_stride: if batch > 1 && reach > 0 { batch_stride } else { 0 },
        })
    }

    /// The same, for an operation that takes no batch.
    pub(crate) fn check(self, name: &str, device: &Device) -> Result<Operand> {
        require!(self.batch == 1, "{name} is a batch of {}, but must be one matrix", self.batch);
        self.check_batch(name, device)
    }
}

impl Operand {
    pub(crate) fn expect_size(&self, name: &str, rows: usize, cols: usize) -> Result<()> {
        let size = (self.rows, self.cols);
        require!(
            size == (rows, cols),
            "{name} is {}x{}, but must be {rows}x{cols}",
            size.0,
            size.1
        );
        Ok(())
    }
}
