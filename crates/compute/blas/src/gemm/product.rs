//! The operands of one product, and its parts.

use std::ops::Range;

use vitrum_base::{Matrix, Real};
use vitrum_jit::{Args, Prefetch, Scalars};

use super::Diagonals;

/// `C = alpha A B + beta C`, where A is `m` by `k`, B is `k` by `n` and C is `m` by `n`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are the formula's")]
pub struct Product<T> {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub alpha: T,
    pub a: Matrix<T>,
    pub b: Matrix<T>,
    pub beta: T,
    pub c: Matrix<T>,
    /// Only these elements of C are touched.
    pub(crate) kept: Diagonals,
    /// Whether the caller has cut up C itself, so that the bits must depend on neither `m` nor `n`.
    pub(crate) is_part: bool,
}

impl<T: Real> Product<T> {
    /// A product on all of C.
    #[inline(always)]
    pub fn new([m, n, k]: [usize; 3], [alpha, beta]: [T; 2], [a, b, c]: [Matrix<T>; 3]) -> Self {
        Self { m, n, k, alpha, a, b, beta, c, kept: Diagonals::ALL, is_part: false }
    }

    /// The same computation, written as `C' = alpha B' A' + beta C'`.
    #[inline(always)]
    #[must_use]
    pub fn transposed(self) -> Self {
        let (a, b, c) = (self.b.transposed(), self.a.transposed(), self.c.transposed());
        Self { m: self.n, n: self.m, a, b, c, kept: self.kept.transposed(), ..self }
    }

    #[inline(always)]
    pub(super) fn rows(self, rows: Range<usize>) -> Self {
        debug_assert!(rows.start <= rows.end && rows.end <= self.m, "rows out of bounds");
        let (a, c) = (self.a.from(rows.start, 0), self.c.from(rows.start, 0));
        Self { m: rows.end - rows.start, a, c, kept: self.kept.from(rows.start, 0), ..self }
    }

    #[inline(always)]
    pub(super) fn cols(self, cols: Range<usize>) -> Self {
        debug_assert!(cols.start <= cols.end && cols.end <= self.n, "columns out of bounds");
        let (b, c) = (self.b.from(0, cols.start), self.c.from(0, cols.start));
        Self { n: cols.end - cols.start, b, c, kept: self.kept.from(0, cols.start), ..self }
    }

    /// Without the rows and columns in which no element is kept.
    #[inline(always)]
    pub(super) fn trimmed(self) -> Self {
        let rows = self.kept.rows(0..self.n, self.m);
        let cols = self.kept.transposed().rows(0..self.m, self.n);
        self.rows(rows).cols(cols)
    }

    /// Part of every sum. Parts after the first add to what is in C.
    #[inline(always)]
    pub(super) fn depth(self, steps: Range<usize>) -> Self {
        debug_assert!(steps.start <= steps.end && steps.end <= self.k, "depth out of bounds");
        let (a, b) = (self.a.from(0, steps.start), self.b.from(steps.start, 0));
        let beta = if steps.start == 0 { self.beta } else { T::one() };
        Self { k: steps.end - steps.start, a, b, beta, ..self }
    }

    /// Kernel arguments for this product as one tile, whose A has contiguous columns.
    #[inline(always)]
    pub(super) fn args(&self, b_stride: isize) -> Args<T> {
        Args {
            a: self.a.start,
            b: self.b.start,
            c: self.c.start,
            depth: self.k,
            tiles: 1,
            rows: self.m,
            a_stride: self.a.col_stride_bytes(),
            b_stride,
            c_row_stride: self.c.row_stride_bytes(),
            c_col_stride: self.c.col_stride_bytes(),
            packed: std::ptr::null_mut(),
            prefetch: Prefetch::default(),
            scalars: Scalars {
                scales: self.alpha != T::one(),
                reads_c: !self.beta.is_zero(),
                values: [self.alpha, self.beta],
            },
        }
    }
}
