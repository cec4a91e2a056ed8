//! A tile of C in registers, and the arithmetic on it. Where the operands are is the caller's part.

use iced_x86::code_asm::*;

use super::Emitted;
use super::vector::{Code, Vector};
use crate::descriptor::RowVectors;

/// Vector registers hold the sums, then a column of A, then an element of B. If that is all of AVX2's,
/// its mask shares the last one, and is loaded again for each use.
pub(super) struct Sums {
    pub vectors: RowVectors,
    pub cols: usize,
    pub vector_bytes: usize,
    /// For AVX2: the address of the mask's complement.
    pub complement: Option<AsmRegister64>,
}

impl Sums {
    fn sum(&self, vector: usize, col: usize) -> Vector {
        let index = col * self.vectors.count + vector;
        if vector + 1 < self.vectors.count {
            Vector::whole(index, self.vector_bytes)
        } else {
            Vector { index, bytes: self.vectors.last_bytes, masked: self.vectors.masked }
        }
    }

    /// A column's sums, each with its offset in the column.
    fn column(&self, col: usize) -> impl Iterator<Item = (Vector, usize)> {
        (0..self.vectors.count).map(move |at| (self.sum(at, col), at * self.vector_bytes))
    }

    fn a_register(&self, vector: usize) -> usize {
        self.cols * self.vectors.count + vector
    }

    /// A broadcast element, as wide as the widest sum.
    fn spread_register(&self) -> Vector {
        Vector::whole(self.a_register(self.vectors.count), self.sum(0, 0).bytes)
    }

    /// Holds alpha or beta. It is never the mask's, nor the one that C passes through.
    fn scalar_register(&self) -> Vector {
        self.spread_register().in_register(self.a_register(1))
    }

    /// Must follow the last [`Self::accumulate`], for C and for later tiles.
    pub fn restore_mask(&self, code: &mut Code) -> Emitted {
        let is_shared = self.spread_register().index == code.mask_register();
        self.complement.filter(|_| is_shared).map_or(Ok(()), |it| code.load_mask(it))
    }

    /// The bytes of a column, with its unused lanes.
    pub fn column_bytes(&self) -> usize {
        (self.vectors.count - 1) * self.vector_bytes + self.vectors.last_bytes
    }

    pub fn zero(&self, code: &mut Code) -> Emitted {
        (0..self.cols * self.vectors.count).try_for_each(|sum| code.zero(sum))
    }

    /// Loads a column of A, all of whose lanes may be read if it is `padded`, and stores it whole at
    /// `copy`.
    pub fn load_a(
        &self,
        code: &mut Code,
        (from, padded): (AsmMemoryOperand, bool),
        copy: Option<AsmMemoryOperand>,
    ) -> Emitted {
        for (vector, (sum, offset)) in self.column(0).enumerate() {
            let a = sum.in_register(self.a_register(vector));
            let masked = a.masked && !padded;
            if masked {
                self.restore_mask(code)?;
            }
            code.load(Vector { masked, ..a }, from + offset)?;
            if let (true, Some(complement)) = (a.masked, self.complement) {
                code.poison_unused_lanes(a, complement)?;
            }
            if let Some(copy) = copy {
                code.store(copy + offset, Vector { masked: false, ..a })?;
            }
        }
        Ok(())
    }

    /// Adds to a column the loaded A, times the element at `b`.
    pub fn accumulate(&self, code: &mut Code, col: usize, b: AsmMemoryOperand) -> Emitted {
        if let (1, Some(b)) = (self.vectors.count, code.spread(b)) {
            return code.multiply_add_memory(self.sum(0, col), self.a_register(0), b);
        }
        let spread = self.spread_register();
        code.broadcast(spread, b)?;
        (0..self.vectors.count).try_for_each(|vector| {
            code.add_products(self.sum(vector, col), self.a_register(vector), spread.index)
        })
    }

    pub fn scale(&self, code: &mut Code, alpha: AsmMemoryOperand) -> Emitted {
        let factor = self.scalar_register();
        code.broadcast(factor, alpha)?;
        let mut all = (0..self.cols).flat_map(|col| self.column(col));
        all.try_for_each(|(sum, _)| code.scale(sum, factor.index))
    }

    /// Must come before [`Self::add_c`].
    pub fn load_beta(&self, code: &mut Code, beta: AsmMemoryOperand) -> Emitted {
        code.broadcast(self.scalar_register(), beta)
    }

    /// All of these should come before any store, as a load that overlaps a masked store has to wait.
    pub fn add_c(&self, code: &mut Code, col: usize, c: AsmMemoryOperand) -> Emitted {
        let beta = self.scalar_register().index;
        self.column(col).try_for_each(|(sum, offset)| {
            if code.precision.is_integer() {
                return code.add_integers(sum, c + offset);
            }
            let (true, Some(complement)) = (sum.masked, self.complement) else {
                return code.multiply_add_memory(sum, beta, c + offset);
            };
            let old = sum.in_register(self.a_register(0));
            code.load(old, c + offset)?;
            code.poison_unused_lanes(old, complement)?;
            code.multiply_add(sum, beta, old.index)
        })
    }

    /// `bytes` is the length of a column, if that is a constant.
    pub fn store(
        &self,
        code: &mut Code,
        col: usize,
        c: AsmMemoryOperand,
        bytes: Option<usize>,
    ) -> Emitted {
        self.column(col).try_for_each(|(sum, offset)| match bytes {
            // AVX2's masked stores are microcoded on AMD's cores.
            Some(bytes) if sum.masked && !code.has_opmasks() => {
                code.store_start(c + offset, sum.index, bytes - offset)
            }
            _ => code.store(c + offset, sum),
        })
    }
}
