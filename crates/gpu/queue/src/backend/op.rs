//! Operations, as plain data.

use super::Program;
use crate::kernel::Given;
use crate::{DataType, Direction, FpmathMode, Grid};

/// A position in a device's memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    /// A host address, a `CUdeviceptr` or a `cl_mem`.
    pub handle: usize,
    /// In bytes.
    pub offset: usize,
}

impl Place {
    pub fn after(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// For platforms whose handles are addresses.
    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.handle + self.offset)
    }
}

/// A batch of matrices. Sizes and the leading dimension fit an `i32`.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub place: Place,
    pub data_type: DataType,
    pub rows: usize,
    pub cols: usize,
    pub leading: usize,
    pub row_major: bool,
    pub batch: usize,
    /// 0 if one matrix serves a whole batch.
    pub batch_stride: usize,
}

impl Operand {
    pub fn t(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_major: !self.row_major, ..self }
    }

    /// From one row to the next, and from one column to the next.
    pub fn strides(&self) -> [usize; 2] {
        if self.row_major { [self.leading, 1] } else { [1, self.leading] }
    }

    pub fn block(self, [row, col]: [usize; 2], rows: usize, cols: usize) -> Self {
        let [down, across] = self.strides();
        let place = self.place.after((row * down + col * across) * self.data_type.bytes());
        Self { place, rows, cols, ..self }
    }

    pub fn bytes(&self) -> u64 {
        (self.rows * self.cols * self.data_type.bytes()) as u64 * self.batch as u64
    }

    pub fn is_empty(&self) -> bool {
        self.rows.min(self.cols).min(self.batch) == 0
    }
}

/// `c = alpha * a * b + beta * c`
#[derive(Clone, Copy)]
pub(crate) struct Gemm {
    pub alpha: f64,
    pub a: Operand,
    pub b: Operand,
    pub beta: f64,
    pub c: Operand,
    pub math_mode: FpmathMode,
}

/// The shape of a batch of packed, row-major transforms.
#[derive(Clone, PartialEq)]
pub(crate) struct Fft {
    /// One to three, outermost first, none 0.
    pub lengths: Vec<usize>,
    pub batch: usize,
    pub signal: DataType,
    pub direction: Direction,
}

impl Fft {
    pub fn is_real(&self) -> bool {
        matches!(self.signal, DataType::F32 | DataType::F64)
    }

    pub fn spectrum(&self) -> DataType {
        if self.signal.is_double() { DataType::C64 } else { DataType::C32 }
    }

    pub fn last(&self) -> usize {
        self.lengths[self.lengths.len() - 1]
    }

    pub fn signal_len(&self) -> usize {
        self.lengths.iter().fold(self.batch, |count, &length| count.saturating_mul(length))
    }

    /// A real signal's spectrum is symmetric, and only half of each last line is kept.
    pub fn spectrum_len(&self) -> usize {
        let kept = if self.is_real() { self.last() / 2 + 1 } else { self.last() };
        self.signal_len() / self.last() * kept
    }
}

pub(crate) struct Launch<'a> {
    pub program: &'a dyn Program,
    pub grid: Grid,
    pub args: &'a [&'a Given<'a>],
    pub sink: Option<Place>,
}

pub(crate) enum Op<'a> {
    Zero {
        to: Place,
        bytes: usize,
    },
    Write {
        from: &'a [u8],
        to: Place,
    },
    Read {
        from: Place,
        to: &'a mut [u8],
    },
    Copy {
        from: Place,
        to: Place,
        bytes: usize,
    },
    /// `c` is column-major.
    Gemm(Gemm),
    /// `b` and `c` are single columns, and `a` has at least one.
    Gemv(Gemm),
    /// With pivots, LU of a column-major `a`. Otherwise Cholesky of `a`'s lower triangle, in
    /// either order.
    Factor {
        a: Operand,
        pivots: Option<Place>,
        info: Place,
    },
    /// With those factors. For LU, a row-major `a` stands for the transposed system. `b` is
    /// column-major.
    Solve {
        a: Operand,
        pivots: Option<Place>,
        b: Operand,
    },
    Fft {
        shape: &'a Fft,
        from: Place,
        to: Place,
    },
    Launch(Launch<'a>),
}

impl Op<'_> {
    /// Whether there is nothing to do, which drivers take for an error.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Zero { bytes, .. } | Self::Copy { bytes, .. } => *bytes == 0,
            Self::Write { from, .. } => from.is_empty(),
            Self::Read { to, .. } => to.is_empty(),
            Self::Gemm(gemm) | Self::Gemv(gemm) => gemm.c.is_empty(),
            Self::Factor { a, .. } => a.is_empty(),
            Self::Solve { b, .. } => b.is_empty(),
            Self::Fft { shape, .. } => shape.batch == 0,
            Self::Launch(launch) => launch.grid.blocks.contains(&0),
        }
    }
}
