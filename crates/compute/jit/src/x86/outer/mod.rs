//! The outer form: each step of depth loads a column of A and broadcasts a row of B.

mod prefetch;

use iced_x86::code_asm::*;

use super::Emitted;
use super::frame::{Frame, Lines};
use super::sums::Sums;
use super::vector::Code;
use crate::{ALayout, BLayout, Descriptor, Prefetch};

const UNROLL: usize = Prefetch::STEPS_PER_TURN;

struct Tile {
    sums: Sums,
    element_bytes: usize,
    a_layout: ALayout,
    b_layout: BLayout,
    a: AsmRegister64,
    /// A packed A has a stride that is known here.
    a_stride: Option<AsmRegister64>,
    b: Lines,
    /// The next column of C to prefetch.
    c_ahead: Option<AsmRegister64>,
    /// Where A is being packed to.
    packed: Option<AsmRegister64>,
    /// The end of the run being prefetched, and the offset from it.
    walk: Option<[AsmRegister64; 2]>,
}

pub(super) fn emit(code: &mut Code, descriptor: Descriptor, a: ALayout, b: BLayout) -> Emitted {
    let vectors = descriptor.row_vectors();
    let mut frame = Frame::default();
    let tile = Tile {
        element_bytes: descriptor.precision.bytes(),
        a_layout: a,
        b_layout: b,
        a: frame.take(),
        a_stride: (a != ALayout::Packed).then(|| frame.take()),
        b: Lines::new(&mut frame, if b == BLayout::Columns { descriptor.cols } else { 1 }),
        sums: Sums {
            vectors,
            cols: descriptor.cols,
            vector_bytes: descriptor.unit.vector_bytes(),
            complement: (vectors.masked && !code.has_opmasks()).then(|| frame.take()),
        },
        c_ahead: matches!(a, ALayout::Packed | ALayout::Packing).then(|| frame.take()),
        packed: (a == ALayout::Packing).then(|| frame.take()),
        walk: (a == ALayout::Packed).then(|| [frame.take(), frame.take()]),
    };
    frame.emit(code, |code| tile.setup(code), |code| tile.compute(code), |code| tile.next(code))
}

/// Puts the number of unrolled turns in `rcx`, and sets the zero flag by it.
fn count_turns(code: &mut Code) -> Emitted {
    code.asm.mov(rcx, arg!(depth))?;
    code.asm.shr(rcx, UNROLL.ilog2())
}

impl Tile {
    fn setup(&self, code: &mut Code) -> Emitted {
        if self.sums.vectors.masked {
            code.asm.mov(rax, arg!(rows))?;
            code.asm.and(eax, (self.sums.vector_bytes / self.element_bytes - 1) as i32)?;
            code.set_mask()?;
        }
        if let Some(complement) = self.sums.complement {
            code.asm.mov(complement, rax)?;
        }
        if let Some(packed) = self.packed {
            code.asm.mov(packed, arg!(packed))?;
        }
        if let Some([run_end, offset]) = self.walk {
            code.asm.mov(run_end, arg!(prefetch.run_end))?;
            code.asm.mov(offset, arg!(prefetch.offset))?;
        }
        if let Some(stride) = self.a_stride {
            code.asm.mov(stride, arg!(a_stride))?;
        }
        code.asm.mov(self.a, arg!(a))?;
        self.b.set_stride(code, arg!(b_stride))
    }

    fn next(&self, code: &mut Code) -> Emitted {
        code.asm.mov(rax, arg!(rows))?;
        code.asm.shl(rax, self.element_bytes.ilog2())?;
        code.asm.add(arg!(c), rax)?;
        // The end of a packed tile is the start of the next.
        if self.a_layout != ALayout::Packed {
            code.asm.add(arg!(a), rax)?;
            code.asm.mov(self.a, arg!(a))?;
        }
        Ok(())
    }

    fn compute(&self, code: &mut Code) -> Emitted {
        self.b.set_start(code, arg!(b))?;
        self.sums.zero(code)?;
        let turn = |code: &mut Code| {
            self.steps(code, UNROLL)?;
            self.prefetch_turn(code)
        };
        count_turns(code)?;
        if let Some(c) = self.c_ahead {
            self.turns_that_prefetch_c(code, c, turn)?;
        }
        code.repeat(turn)?;
        code.asm.mov(rcx, arg!(depth))?;
        code.asm.and(ecx, UNROLL as i32 - 1)?;
        code.repeat(|code| self.steps(code, 1))?;
        if let Some([run_end, offset]) = self.walk {
            code.asm.mov(arg!(prefetch.run_end), run_end)?;
            code.asm.mov(arg!(prefetch.offset), offset)?;
        }
        self.update_c(code)
    }

    fn steps(&self, code: &mut Code, count: usize) -> Emitted {
        for step in 0..count {
            let copy = self.packed.map(|packed| packed + step * self.sums.column_bytes());
            self.sums.load_a(code, (self.a_at(step, 0), self.a_layout == ALayout::Packed), copy)?;
            for col in 0..self.sums.cols {
                self.sums.accumulate(code, col, self.b_at(step, col))?;
                self.prefetch_a(code, step, col)?;
            }
            if let Some(stride) = self.a_stride {
                code.asm.add(self.a, stride)?;
            }
            if self.b_layout == BLayout::Rows {
                self.prefetch_b_row(code)?;
                self.b.next_line(code)?;
            }
        }
        if self.a_layout == ALayout::Packed {
            code.asm.add(self.a, (count * self.sums.column_bytes()) as i32)?;
        }
        if let Some(packed) = self.packed {
            code.asm.add(packed, (count * self.sums.column_bytes()) as i32)?;
        }
        if self.b_layout == BLayout::Columns {
            self.b.advance(code, count * self.element_bytes)?;
        }
        Ok(())
    }

    fn a_at(&self, step: usize, offset: usize) -> AsmMemoryOperand {
        let behind =
            if self.a_layout == ALayout::Packed { step * self.sums.column_bytes() } else { 0 };
        self.a + (behind + offset)
    }

    fn b_at(&self, step: usize, col: usize) -> AsmMemoryOperand {
        match self.b_layout {
            BLayout::Columns => self.b.at(col, step * self.element_bytes),
            BLayout::Rows => self.b.at(0, col * self.element_bytes),
        }
    }

    /// Emits `body` for each column of C, whose address is in `rax`.
    fn each_c_column(
        &self,
        code: &mut Code,
        mut body: impl FnMut(&mut Code, usize) -> Emitted,
    ) -> Emitted {
        code.asm.mov(rax, arg!(c))?;
        code.asm.mov(rcx, arg!(c_col_stride))?;
        (0..self.sums.cols).try_for_each(|col| {
            if col > 0 {
                code.asm.add(rax, rcx)?;
            }
            body(code, col)
        })
    }

    fn update_c(&self, code: &mut Code) -> Emitted {
        self.sums.restore_mask(code)?;
        if !code.precision.is_integer() {
            code.if_flag(arg!(scalars.scales), true, |code| self.sums.scale(code, code.scalar(0)))?;
        }
        code.if_flag(arg!(scalars.reads_c), true, |code| {
            self.sums.load_beta(code, code.scalar(1))?;
            self.each_c_column(code, |code, col| self.sums.add_c(code, col, ptr(rax)))
        })?;
        self.each_c_column(code, |code, col| self.sums.store(code, col, ptr(rax), None))
    }
}
