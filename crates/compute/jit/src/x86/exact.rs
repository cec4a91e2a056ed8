//! The outer form for one whole product, with every size and stride a constant in the code.
//!
//! Each sum is formed as in the general kernels, so the bits are the same.

use iced_x86::code_asm::*;
use vitrum_base::tuning::jit::MAX_UNROLLED;

use super::Emitted;
use super::sums::Sums;
use super::vector::Code;
use crate::{ALayout, BLayout, Descriptor, Form, Shape};

/// Where the three matrices begin, as the calling convention has it.
const OPERANDS: [AsmRegister64; 3] = [rdi, rsi, rdx];
const UNROLL: usize = 4;
/// Whether a function that calls none may keep values below the stack pointer.
const HAS_RED_ZONE: bool = cfg!(unix);

/// Equal bands of rows, or panels of columns.
#[derive(Clone, Copy)]
struct Run {
    first: usize,
    size: usize,
    count: usize,
}

/// Cuts `total` into pieces of at most `most`, which differ by one at most.
fn evenly(total: usize, most: usize) -> impl Iterator<Item = Run> {
    let pieces = total.div_ceil(most);
    let (size, longer) = (total / pieces, total % pieces);
    let first = Run { first: 0, size: size + 1, count: longer };
    let second = Run { first: longer * (size + 1), size, count: pieces - longer };
    [first, second].into_iter().filter(|run| run.count > 0)
}

struct Tiling<'a> {
    shape: &'a Shape,
    most_vectors: usize,
}

impl Tiling<'_> {
    /// A last band that ends within a vector is a run of its own.
    fn bands(&self) -> Vec<Run> {
        let (m, lanes) = (self.shape.m, self.shape.unit.vector_bytes() / self.element_bytes());
        let in_rows = |run: Run| Run { first: run.first * lanes, size: run.size * lanes, ..run };
        let mut bands: Vec<_> = evenly(m.div_ceil(lanes), self.most_vectors).map(in_rows).collect();
        if let Some(last) = bands.last_mut().filter(|_| m % lanes > 0) {
            last.count -= 1;
            let first = last.first + last.count * last.size;
            bands.push(Run { first, size: m - first, count: 1 });
        }
        bands.retain(|run| run.count > 0);
        bands
    }

    fn element_bytes(&self) -> usize {
        self.shape.precision.bytes()
    }

    fn sums(&self, rows: usize, cols: usize) -> Sums {
        let Shape { unit, precision, b, .. } = *self.shape;
        let form = Form::Outer(ALayout::Strided, b);
        let vectors = Descriptor { unit, precision, form, rows, cols }.row_vectors();
        let complement = (vectors.masked && !unit.has_opmasks()).then_some(rax);
        Sums { vectors, cols, vector_bytes: unit.vector_bytes(), complement }
    }

    /// `None` if no column fits beside the band.
    fn panels(&self, band: Run) -> Option<impl Iterator<Item = Run>> {
        let sums = self.sums(band.size, 1);
        let keeps_mask = sums.complement.is_some() && sums.vectors.count == 1;
        let free = self.shape.unit.registers() - 1 - usize::from(keeps_mask);
        let most = free / sums.vectors.count - 1;
        (most > 0).then(|| evenly(self.shape.n, most))
    }

    /// The sum of `each(vectors, columns, count)` over the kinds of tile.
    fn total(&self, each: impl Fn(usize, usize, usize) -> usize) -> Option<usize> {
        let of_band = |band: Run| {
            let vectors = self.sums(band.size, 1).vectors.count;
            let of_panel = |panel: Run| each(vectors, panel.size, band.count * panel.count);
            Some(self.panels(band)?.map(of_panel).sum::<usize>())
        };
        self.bands().into_iter().map(of_band).sum()
    }

    /// Of one step of depth. Two multiply-adds and two loads start in a cycle, and a sum takes four.
    /// Loads count again, since they also take the slots that a sibling thread leaves.
    fn cost(&self) -> Option<usize> {
        self.total(|vectors, cols, count| {
            let (products, loads) = (vectors * cols, vectors + cols);
            count * (2 * products.max(loads).max(8) + loads)
        })
    }
}

pub(super) fn emit(code: &mut Code, shape: &Shape) -> Emitted {
    let tilings = (1..=Descriptor::MAX_VECTORS).map(|most_vectors| Tiling { shape, most_vectors });
    let best = tilings.min_by_key(|tiling| tiling.cost().unwrap_or(usize::MAX));
    let tiling = best.expect("there are tilings");
    let step = tiling.total(|vectors, cols, _| vectors * cols + vectors + cols).unwrap_or(0);
    let unrolled = shape.k < 2 * UNROLL || step * shape.k <= MAX_UNROLLED;
    let product = Product { shape, bytes: tiling.element_bytes(), unrolled };

    code.enter()?;
    if !HAS_RED_ZONE {
        code.asm.sub(rsp, 16)?;
    }
    for (register, used) in [shape.scales, shape.reads_c].into_iter().enumerate() {
        if used {
            code.store_scalar(scalar(register), register)?;
        }
    }
    for band in tiling.bands() {
        // No sooner, as AVX2's other bands may use the mask's register.
        if tiling.sums(band.size, 1).vectors.masked {
            code.asm.mov(eax, (shape.m % (shape.unit.vector_bytes() / product.bytes)) as u32)?;
            code.set_mask()?;
        }
        sweep(code, r8, band.count, product.offsets(band.size, 0), |code| {
            tiling.panels(band).into_iter().flatten().try_for_each(|panel| {
                let start = product.offsets(band.first, panel.first);
                sweep(code, r9, panel.count, product.offsets(0, panel.size), |code| {
                    product.tile(code, &tiling.sums(band.size, panel.size), band.size, start)
                })
            })
        })?;
    }
    if !HAS_RED_ZONE {
        code.asm.mov(rsp, rbp)?;
    }
    code.leave()
}

/// Alpha (0) and beta (1) wait below the frame pointer.
fn scalar(index: usize) -> AsmMemoryOperand {
    rbp - 8 * (index as i32 + 1)
}

/// Emits `body`, to run `count` times with the operands moving on by `steps`. They end where they began.
fn sweep(
    code: &mut Code,
    counter: AsmRegister64,
    count: usize,
    steps: [usize; 3],
    body: impl FnOnce(&mut Code) -> Emitted,
) -> Emitted {
    if count == 1 {
        return body(code);
    }
    let mut moved = OPERANDS.into_iter().zip(steps).filter(|&(_, step)| step > 0);
    code.times(counter, count, |code| {
        body(code)?;
        moved.clone().try_for_each(|(operand, step)| code.asm.add(operand, step as i32))
    })?;
    moved.try_for_each(|(operand, step)| code.asm.sub(operand, (count * step) as i32))
}

struct Product<'a> {
    shape: &'a Shape,
    bytes: usize,
    unrolled: bool,
}

impl Product<'_> {
    fn b_offset(&self, step: usize, col: usize) -> usize {
        let (along, across) =
            if self.shape.b == BLayout::Columns { (step, col) } else { (col, step) };
        (along + across * self.shape.strides[1]) * self.bytes
    }

    /// Where in A, B and C the tile at a row and column begins.
    fn offsets(&self, row: usize, col: usize) -> [usize; 3] {
        [row * self.bytes, self.b_offset(0, col), (row + col * self.shape.strides[2]) * self.bytes]
    }

    fn tile(&self, code: &mut Code, sums: &Sums, rows: usize, start: [usize; 3]) -> Emitted {
        let [a, b, c] = [0, 1, 2].map(|operand| OPERANDS[operand] + start[operand]);
        let (k, a_step) = (self.shape.k, self.shape.strides[0] * self.bytes);
        let steps = |code: &mut Code, a: AsmMemoryOperand, b: AsmMemoryOperand, count: usize| {
            (0..count).try_for_each(|step| {
                sums.load_a(code, (a + step * a_step, false), None)?;
                (0..sums.cols)
                    .try_for_each(|col| sums.accumulate(code, col, b + self.b_offset(step, col)))
            })
        };
        sums.zero(code)?;
        if self.unrolled {
            steps(code, a, b, k)?;
        } else {
            code.asm.lea(r10, a)?;
            code.asm.lea(r11, b)?;
            code.times(rcx, k / UNROLL, |code| {
                steps(code, ptr(r10), ptr(r11), UNROLL)?;
                code.asm.add(r10, (UNROLL * a_step) as i32)?;
                code.asm.add(r11, self.b_offset(UNROLL, 0) as i32)
            })?;
            steps(code, ptr(r10), ptr(r11), k % UNROLL)?;
        }

        sums.restore_mask(code)?;
        let column = |col| c + self.offsets(0, col)[2];
        if self.shape.scales {
            sums.scale(code, scalar(0))?;
        }
        if self.shape.reads_c {
            sums.load_beta(code, scalar(1))?;
            (0..sums.cols).try_for_each(|col| sums.add_c(code, col, column(col)))?;
        }
        let bytes = Some(rows * self.bytes);
        (0..sums.cols).try_for_each(|col| sums.store(code, col, column(col), bytes))
    }
}
