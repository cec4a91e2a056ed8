//! Moves part of a matrix of any type into and out of a *patch*: chunks of f32, stored row after
//! row for the first few columns, then for the next few.
//!
//! A chunk's loop is one vector of work. Hiding its address keeps the compiler from vectorising the
//! loop around it as well, which would take gathers.

use std::hint::black_box;

use vitrum_base::Matrix;
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_blas::pack::copy_elements;

use super::data::*;

pub(super) const LANES: usize = 16;
pub(super) type Chunk<T = f32> = [T; LANES];

/// Some rows and columns of a matrix, and their patch. Tasks need both to be valid.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub at: Placed,
    pub rows: usize,
    pub cols: usize,
    pub patch: *mut Chunk,
}

/// Fills the patch. Lanes past the last column become zeros, on which no later step raises a flag.
pub(super) struct Read(pub Window);

/// Rounds the patch into the matrix.
pub(super) struct Write(pub Window);

impl VectorTask for Read {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        // SAFETY: passed on; each arm has the operand's own type.
        unsafe {
            match self.0.at.operand.data_type {
                DataType::F32 => self.0.read(|it: f32| it),
                DataType::Bf16 => self.0.read(widen_bf16),
                DataType::F16 => self.0.read(widen_f16),
                DataType::S32 => self.0.read(|it: i32| it as f32),
                DataType::S8 => self.0.read::<i8>(f32::from),
                DataType::U8 => self.0.read::<u8>(f32::from),
            }
        }
    }
}

impl VectorTask for Write {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, _: S) {
        // SAFETY: passed on; each arm has the operand's own type.
        unsafe {
            match self.0.at.operand.data_type {
                DataType::F32 => self.0.write(|it| it),
                DataType::Bf16 => self.0.write(round_to_bf16),
                DataType::F16 => self.0.write(round_to_f16),
                DataType::S32 => self.0.write(round_to_i32),
                DataType::S8 => self.0.write(|it| round_to_byte(it, -128)),
                DataType::U8 => self.0.write(|it| round_to_byte(it, 0)),
            }
        }
    }
}

#[inline(always)]
fn converted<From: Copy, To: Copy + Default>(
    from: Chunk<From>,
    convert: &impl Fn(From) -> To,
) -> Chunk<To> {
    let mut to = [To::default(); LANES];
    for (to, from) in to.iter_mut().zip(from) {
        *to = convert(from);
    }
    to
}

impl Window {
    /// The same, with the elements taken as f32 whatever they are, so that their bits are kept.
    pub fn verbatim(mut self) -> Self {
        self.at.operand.data_type = DataType::F32;
        self
    }

    /// Columns from `col` on that are not one whole run go through a chunk on the stack.
    #[inline(always)]
    fn staged(self, col: usize) -> Option<usize> {
        let live = LANES.min(self.cols - col);
        (live < LANES || self.at.operand.col_stride != 1).then_some(live)
    }

    #[inline(always)]
    unsafe fn read<T: Copy + Default>(self, convert: impl Fn(T) -> f32) {
        let (matrix, mut chunk, mut stage) =
            (self.at.typed::<T>(), self.patch, [T::default(); LANES]);
        for col in (0..self.cols).step_by(LANES) {
            for row in 0..self.rows {
                let mut from = matrix.at(row, col);
                // SAFETY: the type's rule.
                unsafe {
                    if let Some(live) = self.staged(col) {
                        stage[live..].fill(T::default());
                        from = stage.as_mut_ptr();
                        copy_elements(
                            matrix.from(row, col).transposed(),
                            Matrix::column_major(from, 0),
                            live,
                            1,
                        );
                    }
                    chunk.write(converted(black_box(from).cast::<Chunk<T>>().read(), &convert));
                    chunk = chunk.add(1);
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn write<T: Copy + Default>(self, convert: impl Fn(f32) -> T) {
        let (matrix, mut chunk, mut stage) =
            (self.at.typed::<T>(), self.patch, [T::default(); LANES]);
        for col in (0..self.cols).step_by(LANES) {
            let staged = self.staged(col);
            for row in 0..self.rows {
                let to = if staged.is_some() { stage.as_mut_ptr() } else { matrix.at(row, col) };
                // SAFETY: the type's rule.
                unsafe {
                    black_box(to).cast::<Chunk<T>>().write(converted(chunk.read(), &convert));
                    chunk = chunk.add(1);
                    if let Some(live) = staged {
                        copy_elements(
                            Matrix::column_major(to, 0),
                            matrix.from(row, col).transposed(),
                            live,
                            1,
                        );
                    }
                }
            }
        }
    }
}
