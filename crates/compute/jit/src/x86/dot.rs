//! The dot form: vectors run along the depth, and each sum is reduced to one element of C.

use iced_x86::code_asm::*;

use super::Emitted;
use super::frame::{Frame, Lines};
use super::vector::{Code, Vector};
use crate::Descriptor;

/// Vector registers hold the sums, then a vector from each row of A, then one of B.
struct Tile {
    rows: usize,
    cols: usize,
    vector_bytes: usize,
    lanes: usize,
    a: Lines,
    b: Lines,
}

pub(super) fn emit(code: &mut Code, descriptor: Descriptor) -> Emitted {
    let mut frame = Frame::default();
    let tile = Tile {
        rows: descriptor.rows,
        cols: descriptor.cols,
        vector_bytes: descriptor.unit.vector_bytes(),
        lanes: descriptor.unit.vector_bytes() / descriptor.precision.bytes(),
        a: Lines::new(&mut frame, descriptor.rows),
        b: Lines::new(&mut frame, descriptor.cols),
    };
    frame.emit(code, |code| tile.setup(code), |code| tile.compute(code), |code| tile.next(code))
}

impl Tile {
    fn sum(&self, row: usize, col: usize) -> usize {
        col * self.rows + row
    }

    fn a_register(&self, row: usize) -> usize {
        self.cols * self.rows + row
    }

    fn b_register(&self) -> usize {
        self.a_register(self.rows)
    }

    fn setup(&self, code: &mut Code) -> Emitted {
        code.asm.mov(rax, arg!(depth))?;
        code.asm.and(eax, self.lanes as i32 - 1)?;
        code.set_mask()?;
        self.a.set_stride(code, arg!(a_stride))?;
        self.b.set_stride(code, arg!(b_stride))
    }

    fn next(&self, code: &mut Code) -> Emitted {
        for (pointer, stride) in [(arg!(a), arg!(a_stride)), (arg!(c), arg!(c_row_stride))] {
            code.asm.imul_3(rax, stride, self.rows as i32)?;
            code.asm.add(pointer, rax)?;
        }
        Ok(())
    }

    fn compute(&self, code: &mut Code) -> Emitted {
        self.a.set_start(code, arg!(a))?;
        self.b.set_start(code, arg!(b))?;
        let sums = 0..self.rows * self.cols;
        sums.clone().try_for_each(|sum| code.zero(sum))?;
        code.asm.mov(rcx, arg!(depth))?;
        code.asm.shr(rcx, self.lanes.ilog2())?;
        code.repeat(|code| {
            self.step(code, false)?;
            self.a.advance(code, self.vector_bytes)?;
            self.b.advance(code, self.vector_bytes)
        })?;
        // Unused lanes are zero in both operands, so they add nothing and raise no flag.
        code.asm.test(arg!(depth), self.lanes as i32 - 1)?;
        code.if_nonzero(|code| self.step(code, true))?;

        sums.clone().try_for_each(|sum| code.reduce(sum, self.b_register()))?;
        let (alpha, beta) = (self.b_register(), self.a_register(0));
        code.broadcast(Vector::whole(alpha, 16), code.scalar(0))?;
        code.broadcast(Vector::whole(beta, 16), code.scalar(1))?;
        code.if_flag(arg!(scalars.reads_c), true, |code| self.update_c(code, alpha, Some(beta)))?;
        code.if_flag(arg!(scalars.reads_c), false, |code| self.update_c(code, alpha, None))
    }

    fn step(&self, code: &mut Code, masked: bool) -> Emitted {
        let vector = |index| Vector { index, bytes: self.vector_bytes, masked };
        for row in 0..self.rows {
            code.load(vector(self.a_register(row)), self.a.at(row, 0))?;
        }
        for col in 0..self.cols {
            code.load(vector(self.b_register()), self.b.at(col, 0))?;
            for row in 0..self.rows {
                let sum = Vector::whole(self.sum(row, col), self.vector_bytes);
                code.multiply_add(sum, self.a_register(row), self.b_register())?;
            }
        }
        Ok(())
    }

    fn update_c(&self, code: &mut Code, alpha: usize, beta: Option<usize>) -> Emitted {
        code.asm.mov(rcx, arg!(c))?;
        for col in 0..self.cols {
            code.asm.mov(rax, rcx)?;
            for row in 0..self.rows {
                code.update_element(ptr(rax), self.sum(row, col), alpha, beta)?;
                code.asm.add(rax, arg!(c_row_stride))?;
            }
            code.asm.add(rcx, arg!(c_col_stride))?;
        }
        Ok(())
    }
}
