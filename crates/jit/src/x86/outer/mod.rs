//! The outer form: each step of depth loads a column of A and broadcasts a row of B.

mod prefetch;

use iced_x86::code_asm::*;

use super::Emitted;
use super::frame::{Frame, Lines};
use super::vector::{Code, Vector};
use crate::descriptor::RowVectors;
use crate::{ALayout, BLayout, Descriptor, Prefetch};

const UNROLL: usize = Prefetch::STEPS_PER_TURN;

/// Vector registers hold the sums, then a column of A, then an element of B.
struct Tile {
    vectors: RowVectors,
    cols: usize,
    vector_bytes: usize,
    element_bytes: usize,
    a_layout: ALayout,
    b_layout: BLayout,
    a: AsmRegister64,
    /// A packed A has a stride that is known here.
    a_stride: Option<AsmRegister64>,
    b: Lines,
    /// For AVX2: the address of the mask's complement.
    complement: Option<AsmRegister64>,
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
        vectors,
        cols: descriptor.cols,
        vector_bytes: descriptor.unit.vector_bytes(),
        element_bytes: descriptor.precision.bytes(),
        a_layout: a,
        b_layout: b,
        a: frame.take(),
        a_stride: (a != ALayout::Packed).then(|| frame.take()),
        b: Lines::new(&mut frame, if b == BLayout::Columns { descriptor.cols } else { 1 }),
        complement: (vectors.masked && !code.has_opmasks()).then(|| frame.take()),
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
    fn sum(&self, vector: usize, col: usize) -> Vector {
        let index = col * self.vectors.count + vector;
        if vector + 1 < self.vectors.count {
            Vector::whole(index, self.vector_bytes)
        } else {
            Vector { index, bytes: self.vectors.last_bytes, masked: self.vectors.masked }
        }
    }

    fn a_register(&self, vector: usize) -> usize {
        self.cols * self.vectors.count + vector
    }

    /// A broadcast element, as wide as the widest sum.
    fn spread_register(&self) -> Vector {
        Vector::whole(self.a_register(self.vectors.count), self.sum(0, 0).bytes)
    }

    /// The bytes of a tile's column, with its unused lanes.
    fn column_bytes(&self) -> usize {
        (self.vectors.count - 1) * self.vector_bytes + self.vectors.last_bytes
    }

    fn setup(&self, code: &mut Code) -> Emitted {
        if self.vectors.masked {
            code.asm.mov(rax, arg!(rows))?;
            code.asm.and(eax, (self.vector_bytes / self.element_bytes - 1) as i32)?;
            code.set_mask()?;
        }
        if let Some(complement) = self.complement {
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
        (0..self.cols * self.vectors.count).try_for_each(|sum| code.zero(sum))?;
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
            self.load_a(code, step)?;
            for col in 0..self.cols {
                self.accumulate(code, step, col)?;
                self.prefetch_a(code, step, col)?;
            }
            if let Some(stride) = self.a_stride {
                code.asm.add(self.a, stride)?;
            }
            if self.b_layout == BLayout::Rows {
                self.b.next_line(code)?;
            }
        }
        if self.a_layout == ALayout::Packed {
            code.asm.add(self.a, (count * self.column_bytes()) as i32)?;
        }
        if let Some(packed) = self.packed {
            code.asm.add(packed, (count * self.column_bytes()) as i32)?;
        }
        if self.b_layout == BLayout::Columns {
            self.b.advance(code, count * self.element_bytes)?;
        }
        Ok(())
    }

    fn a_at(&self, step: usize, offset: usize) -> AsmMemoryOperand {
        let behind = if self.a_layout == ALayout::Packed { step * self.column_bytes() } else { 0 };
        self.a + (behind + offset)
    }

    fn load_a(&self, code: &mut Code, step: usize) -> Emitted {
        for vector in 0..self.vectors.count {
            let a = self.sum(vector, 0).in_register(self.a_register(vector));
            let masked = a.masked && self.a_layout != ALayout::Packed;
            code.load(Vector { masked, ..a }, self.a_at(step, vector * self.vector_bytes))?;
            if let (true, Some(complement)) = (a.masked, self.complement) {
                code.poison_unused_lanes(a, complement)?;
            }
            if let Some(packed) = self.packed {
                let place = packed + (step * self.column_bytes() + vector * self.vector_bytes);
                code.store(place, Vector { masked: false, ..a })?;
            }
        }
        Ok(())
    }

    fn accumulate(&self, code: &mut Code, step: usize, col: usize) -> Emitted {
        let b = match self.b_layout {
            BLayout::Columns => self.b.at(col, step * self.element_bytes),
            BLayout::Rows => self.b.at(0, col * self.element_bytes),
        };
        if let (1, Some(b)) = (self.vectors.count, code.spread(b)) {
            return code.multiply_add_memory(self.sum(0, col), self.a_register(0), b);
        }
        let spread = self.spread_register();
        code.broadcast(spread, b)?;
        (0..self.vectors.count).try_for_each(|vector| {
            code.add_products(self.sum(vector, col), self.a_register(vector), spread.index)
        })
    }

    /// Emits `body` for each column of C, whose address is in `rax`.
    fn each_c_column(
        &self,
        code: &mut Code,
        mut body: impl FnMut(&mut Code, usize) -> Emitted,
    ) -> Emitted {
        code.asm.mov(rax, arg!(c))?;
        code.asm.mov(rcx, arg!(c_col_stride))?;
        (0..self.cols).try_for_each(|col| {
            if col > 0 {
                code.asm.add(rax, rcx)?;
            }
            body(code, col)
        })
    }

    fn update_c(&self, code: &mut Code) -> Emitted {
        let (spread, vectors) = (self.spread_register(), 0..self.vectors.count);
        let c = |vector: usize| rax + vector * self.vector_bytes;
        if !code.precision.is_integer() {
            code.if_flag(arg!(scalars.scales), true, |code| {
                code.broadcast(spread, code.scalar(0))?;
                (0..self.cols).try_for_each(|col| {
                    vectors.clone().try_for_each(|v| code.scale(self.sum(v, col), spread.index))
                })
            })?;
        }
        // All loads come before any store, as a load that overlaps a masked store has to wait.
        code.if_flag(arg!(scalars.reads_c), true, |code| {
            code.broadcast(spread, code.scalar(1))?;
            self.each_c_column(code, |code, col| {
                vectors.clone().try_for_each(|v| self.add_c(code, self.sum(v, col), c(v)))
            })
        })?;
        self.each_c_column(code, |code, col| {
            vectors.clone().try_for_each(|v| code.store(c(v), self.sum(v, col)))
        })
    }

    fn add_c(&self, code: &mut Code, sum: Vector, c: AsmMemoryOperand) -> Emitted {
        if code.precision.is_integer() {
            return code.add_integers(sum, c);
        }
        let beta = self.spread_register().index;
        let (true, Some(complement)) = (sum.masked, self.complement) else {
            return code.multiply_add_memory(sum, beta, c);
        };
        let old = sum.in_register(self.a_register(0));
        code.load(old, c)?;
        code.poison_unused_lanes(old, complement)?;
        code.multiply_add(sum, beta, old.index)
    }
}
