//! What the outer form fetches ahead: its own operands, and those of later kernels.

use iced_x86::code_asm::*;
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::jit::{PACKED_LEAD_BYTES, ROW_LEAD_BYTES, STREAMED_LEAD_BYTES};

use super::{Code, Emitted, Tile, count_turns};
use crate::{ALayout, Prefetch};

impl Tile {
    /// Emits this column's share of one step's prefetches, so that they do not come in a burst.
    pub(super) fn prefetch_a(&self, code: &mut Code, step: usize, col: usize) -> Emitted {
        let lines = self.sums.column_bytes().div_ceil(LINE_BYTES);
        for line in (0..lines).filter(|line| line * self.sums.cols / lines == col) {
            let offset = line * LINE_BYTES;
            let a = match (self.a_layout, self.a_stride) {
                (ALayout::Strided, _) => return Ok(()),
                // Eight steps on. If A is not aligned, the tile above has fetched the first line.
                (ALayout::Packing, Some(stride)) => self.a + stride * 8 + (offset + LINE_BYTES - 1),
                // Into L2, as so many columns' lines would not last in L1.
                (_, Some(_)) if ALayout::streams_unaided(code.unit.registers(), self.sums.cols) => {
                    code.asm.prefetcht1(self.a + (offset + 2 * STREAMED_LEAD_BYTES))?;
                    continue;
                }
                (_, Some(_)) => {
                    self.a + (offset + STREAMED_LEAD_BYTES.max(self.sums.column_bytes()))
                }
                (_, None) => self.a_at(step, offset + PACKED_LEAD_BYTES),
            };
            code.asm.prefetcht0(a)?;
            if let Some(packed) = self.packed {
                let written = step * self.sums.column_bytes() + offset;
                code.asm.prefetcht0(packed + (written + PACKED_LEAD_BYTES))?;
            }
        }
        Ok(())
    }

    /// Emits one step's prefetch of a B with contiguous rows, which a short A leaves unpacked.
    pub(super) fn prefetch_b_row(&self, code: &mut Code) -> Emitted {
        match self.a_layout {
            ALayout::Packed | ALayout::Packing if code.unit.registers() >= 32 => {
                code.asm.prefetcht1(self.b.at(0, ROW_LEAD_BYTES))
            }
            _ => Ok(()),
        }
    }

    /// Emits the first turns, which each fetch one column of C: all at once would stall the loads
    /// of A. It takes the count of turns in `rcx`, and leaves the rest as [`count_turns`] would.
    pub(super) fn turns_that_prefetch_c(
        &self,
        code: &mut Code,
        c: AsmRegister64,
        turn: impl FnOnce(&mut Code) -> Emitted,
    ) -> Emitted {
        code.asm.mov(c, arg!(c))?;
        code.asm.mov(eax, self.sums.cols as i32)?;
        code.asm.cmp(rcx, rax)?;
        code.asm.cmova(rcx, rax)?;
        code.asm.test(rcx, rcx)?;
        code.repeat(|code| {
            // The last byte has a line of its own when C is not aligned.
            let last = self.sums.column_bytes() - 1;
            for offset in (0..last).step_by(LINE_BYTES).chain([last]) {
                code.asm.prefetcht0(c + offset)?;
            }
            code.asm.add(c, arg!(c_col_stride))?;
            turn(code)
        })?;
        code.asm.xor(eax, eax)?;
        count_turns(code)?;
        code.asm.sub(rcx, self.sums.cols as i32)?;
        code.asm.cmovb(rcx, rax)?;
        code.asm.test(rcx, rcx)
    }

    /// One turn of the [`Prefetch`] walk. It has no branch, as short runs would mispredict it.
    pub(super) fn prefetch_turn(&self, code: &mut Code) -> Emitted {
        let Some([run_end, offset]) = self.walk else { return Ok(()) };
        for line in 0..Prefetch::MAX_BYTES_PER_TURN / LINE_BYTES {
            code.asm.prefetcht1(run_end + offset + line * LINE_BYTES)?;
        }
        code.asm.mov(rax, arg!(prefetch.stride))?;
        code.asm.add(rax, run_end)?;
        code.asm.add(offset, arg!(prefetch.pace))?;
        code.asm.cmovc(run_end, rax)?;
        code.asm.cmovc(offset, arg!(prefetch.run_start))
    }
}
