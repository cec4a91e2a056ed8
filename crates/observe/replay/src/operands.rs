//! The arrays that a job needs: their sizes, and how each is stored.

use crate::Job;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    Dense {
        leading: usize,
    },
    Banded {
        leading: usize,
        below: usize,
        above: usize,
    },
    Packed,
    /// One column, with this increment.
    Vector {
        step: i32,
    },
}

/// What the elements outside the stored triangle are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Structure {
    General,
    Symmetric,
    Hermitian,
    Triangular { unit: bool },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub rows: usize,
    pub cols: usize,
    pub storage: Storage,
    pub structure: Structure,
    pub upper: bool,
}

pub(crate) struct Operand {
    /// Its name among the routine's parameters.
    pub name: &'static str,
    pub layout: Layout,
    pub is_written: bool,
}

impl Layout {
    /// The leading dimension or increment to pass.
    pub fn stride(&self) -> i64 {
        match self.storage {
            Storage::Dense { leading } | Storage::Banded { leading, .. } => leading as i64,
            Storage::Vector { step } => step.into(),
            Storage::Packed => 1,
        }
    }

    pub fn is_valid(&self) -> bool {
        match self.storage {
            Storage::Dense { leading } => leading >= self.rows,
            Storage::Banded { leading, below, above } => leading > below + above,
            Storage::Vector { step } => step != 0,
            Storage::Packed => true,
        }
    }

    /// How many elements it reaches over.
    pub fn span(&self) -> u128 {
        let (rows, cols, stride) =
            (self.rows as u128, self.cols as u128, self.stride().unsigned_abs() as u128);
        match self.storage {
            Storage::Dense { .. } => stride * cols.saturating_sub(1) + rows,
            Storage::Banded { .. } => stride * cols,
            Storage::Packed => rows * (rows + 1) / 2,
            Storage::Vector { .. } => stride * rows.saturating_sub(1) + 1,
        }
    }

    /// Where an element is, if it is stored.
    pub fn index(&self, row: usize, col: usize) -> Option<usize> {
        if self.structure != Structure::General && row != col && (row < col) != self.upper {
            return None;
        }
        Some(match self.storage {
            Storage::Dense { leading } => row + col * leading,
            Storage::Banded { leading, below, above } => {
                (above + row).checked_sub(col).filter(|&at| at <= above + below)? + col * leading
            }
            Storage::Packed if self.upper => row + col * (col + 1) / 2,
            Storage::Packed => row + col * (2 * self.rows - col - 1) / 2,
            Storage::Vector { step } => {
                step.unsigned_abs() as usize * if step < 0 { self.rows - 1 - row } else { row }
            }
        })
    }
}

/// `None` for a routine that replay does not cover.
pub(crate) fn of(job: &Job) -> Option<Vec<Operand>> {
    use Structure::*;
    let &Job { m, n, k, nrhs, upper, .. } = job;
    let stem = job.routine().stem;
    let operand = |name, [rows, cols]: [usize; 2], storage, structure| Operand {
        name,
        layout: Layout { rows, cols, storage, structure, upper },
        is_written: false,
    };
    let structured = |name, size: [usize; 2], structure| {
        let leading = job.leading[["a", "b", "c"].iter().position(|it| *it == name).unwrap_or(0)];
        operand(name, size, Storage::Dense { leading: leading.unwrap_or(size[0]) }, structure)
    };
    let dense = |name, size| structured(name, size, General);
    let banded = |size, below, above, structure| {
        let leading = job.leading[0].unwrap_or(below + above + 1);
        operand("a", size, Storage::Banded { leading, below, above }, structure)
    };
    let x = |length| operand("x", [length, 1], Storage::Vector { step: job.steps[0] }, General);
    let y = |length| operand("y", [length, 1], Storage::Vector { step: job.steps[1] }, General);
    let out = |operand| Operand { is_written: true, ..operand };
    // The stored size of an operand that has this size once it is transposed as the call asks.
    let stored = |which: usize, [rows, cols]: [usize; 2]| {
        if job.trans[which] == b'N' { [rows, cols] } else { [cols, rows] }
    };
    // A name's first two letters tell the structure and the storage.
    let structure = match stem.as_bytes()[0] {
        b'h' | b'p' => Hermitian,
        b't' => Triangular { unit: job.unit },
        _ => Symmetric,
    };
    let square = |order| match stem.as_bytes()[1] {
        b'b' => banded([order; 2], if upper { 0 } else { k }, if upper { k } else { 0 }, structure),
        b'p' => operand("a", [order; 2], Storage::Packed, structure),
        _ => structured("a", [order; 2], structure),
    };
    let (order, [y_length, x_length]) = (if job.left { m } else { n }, stored(0, [m, n]));

    Some(match stem {
        "nrm2" | "asum" | "amax" => vec![x(n)],
        "scal" => vec![out(x(n))],
        "dot" | "dotu" | "dotc" => vec![x(n), y(n)],
        "copy" | "axpy" | "axpby" => vec![x(n), out(y(n))],
        "swap" | "rot" => vec![out(x(n)), out(y(n))],
        "gemv" => vec![dense("a", [m, n]), x(x_length), out(y(y_length))],
        "gbmv" => {
            vec![banded([m, n], job.band[0], job.band[1], General), x(x_length), out(y(y_length))]
        }
        "symv" | "hemv" | "sbmv" | "hbmv" | "spmv" | "hpmv" => vec![square(n), x(n), out(y(n))],
        "trmv" | "trsv" | "tbmv" | "tbsv" | "tpmv" | "tpsv" => vec![square(n), out(x(n))],
        "ger" | "geru" | "gerc" => vec![x(m), y(n), out(dense("a", [m, n]))],
        "syr" | "her" | "spr" | "hpr" => vec![x(n), out(square(n))],
        "syr2" | "her2" | "spr2" | "hpr2" => vec![x(n), y(n), out(square(n))],
        "gemm" => vec![
            dense("a", stored(0, [m, k])),
            dense("b", stored(1, [k, n])),
            out(dense("c", [m, n])),
        ],
        "gemmt" | "gemmtr" => vec![
            dense("a", stored(0, [n, k])),
            dense("b", stored(1, [k, n])),
            out(structured("c", [n, n], Symmetric)),
        ],
        "symm" | "hemm" => vec![square(order), dense("b", [m, n]), out(dense("c", [m, n]))],
        "syrk" | "herk" => {
            vec![dense("a", stored(0, [n, k])), out(structured("c", [n, n], structure))]
        }
        "syr2k" | "her2k" => vec![
            dense("a", stored(0, [n, k])),
            dense("b", stored(0, [n, k])),
            out(structured("c", [n, n], structure)),
        ],
        "trmm" | "trsm" => vec![square(order), out(dense("b", [m, n]))],
        "getrf" | "geqrf" => vec![out(dense("a", [m, n]))],
        "potrf" => vec![out(square(n))],
        "getrs" | "gesv" => vec![out(dense("a", [n, n])), out(dense("b", [n, nrhs]))],
        "potrs" | "posv" => vec![out(square(n)), out(dense("b", [n, nrhs]))],
        _ => return None,
    })
}
