//! Turns elements into words.
//!
//! A *line* is a row of the source or a column of the weights: the elements of one sum's side.
//! Integers become unsigned for the source and signed for the weights, as VNNI wants them, by a
//! shift of 128 that the zero points then undo.
#![allow(clippy::needless_range_loop, reason = "fixed index loops become vectors")]

use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::tuning::matmul::STAGED_LINES;
use vitrum_base::{Matrix, Target};
use vitrum_blas::pack;
use vitrum_jit::Precision;

use super::data::{DataType, Placed, round_to_bf16, widen_bf16, widen_f16};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Source,
    Weights,
}

impl Side {
    /// What encoding adds to an integer of this type.
    pub fn shift(self, data_type: DataType) -> i32 {
        match (self, data_type) {
            (Self::Source, DataType::S8) => 128,
            (Self::Weights, DataType::U8) => -128,
            _ => 0,
        }
    }
}

/// Some lines, as the rows of a matrix, and how they are to be encoded.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub from: Placed,
    pub count: usize,
    /// Elements in each line.
    pub length: usize,
    pub side: Side,
    pub precision: Precision,
}

/// Words in a line of `length` elements. An empty line is one word of zeros.
pub(super) fn words(precision: Precision, length: usize) -> usize {
    length.div_ceil(precision.group()).max(1)
}

impl Lines {
    /// Writes each line's words into a row of `to`, whose rows or columns are contiguous.
    ///
    /// # Safety
    /// The lines must be readable and `to` writable, and `staging` must hold [`STAGED_LINES`] lines.
    pub unsafe fn encode(self, target: &Target, to: Matrix<u32>, staging: *mut u32) {
        let depth = words(self.precision, self.length);
        let across = self.from.operand.row_stride == 1 && self.from.operand.col_stride != 1;
        // SAFETY: passed on.
        unsafe {
            if if across { to.has_contiguous_columns() } else { to.has_contiguous_rows() } {
                return target.level().run(Encode { lines: self, to, across });
            }
            // Words can be transposed in registers, whatever they hold.
            for first in (0..self.count).step_by(STAGED_LINES) {
                let count = STAGED_LINES.min(self.count - first);
                let lines = Self { from: self.from.from(first, 0), count, ..self };
                let staged = match across {
                    true => Matrix::column_major(staging, count),
                    false => Matrix::column_major(staging, depth).transposed(),
                };
                target.level().run(Encode { lines, to: staged, across });
                pack::copy(target, staged, to.from(first, 0), count, depth);
            }
        }
    }
}

/// Encodes into words that are contiguous the same way as the elements.
struct Encode {
    lines: Lines,
    to: Matrix<u32>,
    /// Whether that is from line to line.
    across: bool,
}

impl VectorTask for Encode {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        let Lines { from, side, precision, .. } = self.lines;
        let flip = side.shift(from.operand.data_type) as u8;
        // Sign extension is a flip of the top bit and a subtraction.
        let top = if side == Side::Weights { 0x80 } else { 0 };
        // SAFETY: as `Lines::encode`, and each arm reads the operand's own type.
        unsafe {
            match (precision, from.operand.data_type) {
                (Precision::Int8, _) => self.with(|it: u8| it ^ flip),
                (Precision::Int16, _) => {
                    self.with(|it: u8| u16::from(it ^ flip ^ top).wrapping_sub(top.into()))
                }
                (Precision::Bf16, DataType::Bf16) => self.with(|it: u16| it),
                (Precision::Bf16, _) => self.with(round_to_bf16),
                (_, DataType::Bf16) => self.with(|it| widen_bf16(it).to_bits()),
                (_, DataType::F16) => self.with(|it| widen_f16(it).to_bits()),
                _ => self.with(|it: u32| it),
            }
        }
    }
}

impl Encode {
    #[inline(always)]
    unsafe fn with<From: Copy, To: Copy + Default + Into<u32>>(&self, encode: impl Fn(From) -> To) {
        const CHUNK: usize = 16;
        let Lines { from, count, length, precision, .. } = self.lines;
        let (from, group) = (from.typed::<From>(), 4 / size_of::<To>());
        let depth = words(precision, length);
        // SAFETY: every index is within the lines.
        unsafe {
            if !self.across {
                for line in 0..count {
                    let (source, to) = (from.at(line, 0), self.to.at(line, 0).cast::<To>());
                    self.to.at(line, depth - 1).write(0);
                    if from.has_contiguous_rows() {
                        for index in 0..length {
                            to.add(index).write(encode(*source.add(index)));
                        }
                    } else {
                        for index in 0..length {
                            to.add(index).write(encode(*from.at(line, index)));
                        }
                    }
                }
                return;
            }
            for step in 0..depth {
                let (first, to) = (step * group, self.to.at(0, step));
                let members = group.min(length - first);
                let chunked = if members == group { count - count % CHUNK } else { 0 };
                for line in (0..chunked).step_by(CHUNK) {
                    let mut chunk = [0u32; CHUNK];
                    for member in 0..group {
                        let source = from.at(0, first + member).add(line);
                        for lane in 0..CHUNK {
                            chunk[lane] |=
                                encode(*source.add(lane)).into() << (32 / group * member);
                        }
                    }
                    // Otherwise the compiler vectorises across chunks, lane by lane.
                    std::hint::black_box(to.add(line)).cast::<[u32; CHUNK]>().write(chunk);
                }
                for line in chunked..count {
                    let mut word = 0;
                    for member in 0..members {
                        word |=
                            encode(*from.at(line, first + member)).into() << (32 / group * member);
                    }
                    to.add(line).write(word);
                }
            }
        }
    }
}
