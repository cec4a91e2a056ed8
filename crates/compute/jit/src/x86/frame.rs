//! General registers, the stack frame and loops.
//!
//! `rdi` holds the arguments, `rcx` counts the depth, and `rax` is anyone's for a moment.

use iced_x86::code_asm::*;

use super::Emitted;
use super::vector::Code;

/// In the order they are handed out: those that cost nothing to use come first.
const REGISTERS: [AsmRegister64; 11] = [rsi, rdx, r8, r9, r10, r11, rbx, r12, r13, r14, r15];
const CALLER_SAVED: usize = 6;

/// Hands out registers, and then saves those that the caller keeps.
#[derive(Default)]
pub(super) struct Frame {
    taken: usize,
}

impl Frame {
    pub fn take(&mut self) -> AsmRegister64 {
        self.taken += 1;
        REGISTERS[self.taken - 1]
    }

    /// Emits a function that runs `setup` once and `tile` for each tile, with `next` in between.
    pub fn emit(
        self,
        code: &mut Code,
        setup: impl FnOnce(&mut Code) -> Emitted,
        tile: impl FnOnce(&mut Code) -> Emitted,
        next: impl FnOnce(&mut Code) -> Emitted,
    ) -> Emitted {
        let saved = &REGISTERS[CALLER_SAVED..self.taken.max(CALLER_SAVED)];
        code.enter()?;
        saved.iter().try_for_each(|&register| code.asm.push(register))?;
        setup(code)?;

        let (top, mut more) = (code.label_here()?, code.asm.create_label());
        tile(code)?;
        code.asm.dec(arg!(tiles))?;
        code.asm.jnz(more)?;
        saved.iter().rev().try_for_each(|&register| code.asm.pop(register))?;
        code.leave()?;

        code.place(&mut more)?;
        next(code)?;
        code.asm.jmp(top)
    }
}

impl Code {
    /// The frame chain lets profilers and debuggers walk out of code with no unwind tables.
    pub fn enter(&mut self) -> Emitted {
        self.asm.push(rbp)?;
        self.asm.mov(rbp, rsp)
    }

    pub fn leave(&mut self) -> Emitted {
        self.asm.vzeroupper()?;
        self.asm.pop(rbp)?;
        self.asm.ret()
    }

    fn place(&mut self, label: &mut CodeLabel) -> Emitted {
        self.asm.set_label(label)?;
        // An instruction can carry only one label.
        self.asm.zero_bytes()
    }

    fn label_here(&mut self) -> Emitted<CodeLabel> {
        let mut label = self.asm.create_label();
        self.place(&mut label)?;
        Ok(label)
    }

    /// Emits `body`, to run unless the zero flag is set.
    pub fn if_nonzero(&mut self, body: impl FnOnce(&mut Self) -> Emitted) -> Emitted {
        let mut after = self.asm.create_label();
        self.asm.jz(after)?;
        body(self)?;
        self.place(&mut after)
    }

    /// Emits `body`, to run `rcx` times. The zero flag must say whether `rcx` is zero.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self) -> Emitted) -> Emitted {
        self.if_nonzero(|code| code.count_down(rcx, body))
    }

    /// Emits `body`, to run `count` times, which is not zero.
    pub fn times(
        &mut self,
        counter: AsmRegister64,
        count: usize,
        body: impl FnOnce(&mut Self) -> Emitted,
    ) -> Emitted {
        self.asm.mov(counter, count as u64)?;
        self.count_down(counter, body)
    }

    fn count_down(
        &mut self,
        counter: AsmRegister64,
        body: impl FnOnce(&mut Self) -> Emitted,
    ) -> Emitted {
        let top = self.label_here()?;
        body(self)?;
        self.asm.dec(counter)?;
        self.asm.jnz(top)
    }
}

/// Addresses lines (rows or columns) that lie a run-time stride apart, four to a base register.
pub(super) struct Lines {
    bases: Vec<AsmRegister64>,
    stride: AsmRegister64,
    triple: Option<AsmRegister64>,
}

impl Lines {
    pub fn new(frame: &mut Frame, count: usize) -> Self {
        let bases = (0..count.div_ceil(4)).map(|_| frame.take()).collect();
        Self { bases, stride: frame.take(), triple: (count > 3).then(|| frame.take()) }
    }

    pub fn set_stride(&self, code: &mut Code, stride: AsmMemoryOperand) -> Emitted {
        code.asm.mov(self.stride, stride)?;
        self.triple.map_or(Ok(()), |triple| code.asm.lea(triple, self.stride + self.stride * 2))
    }

    pub fn set_start(&self, code: &mut Code, start: AsmMemoryOperand) -> Emitted {
        code.asm.mov(self.bases[0], start)?;
        self.bases.windows(2).try_for_each(|pair| code.asm.lea(pair[1], pair[0] + self.stride * 4))
    }

    /// The place `offset` bytes along line `index`.
    pub fn at(&self, index: usize, offset: usize) -> AsmMemoryOperand {
        let base = self.bases[index / 4];
        match (index % 4, self.triple) {
            (0, _) => base + offset,
            (3, Some(triple)) => base + triple + offset,
            (line, _) => base + self.stride * line + offset,
        }
    }

    /// Moves `bytes` along every line.
    pub fn advance(&self, code: &mut Code, bytes: usize) -> Emitted {
        self.bases.iter().try_for_each(|&base| code.asm.add(base, bytes as i32))
    }

    /// Moves the first line to where the second was.
    pub fn next_line(&self, code: &mut Code) -> Emitted {
        self.bases.iter().try_for_each(|&base| code.asm.add(base, self.stride))
    }
}
