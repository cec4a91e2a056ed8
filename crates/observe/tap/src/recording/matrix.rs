//! Looks at a live call's matrix. Elements are read only as bits, so no floating-point flag is raised.

use arrayvec::ArrayVec;
use vitrum_routines::{Operand, factor, mix};

/// Rounding may leave this many units in the last place between the halves of a symmetric matrix.
const ROUNDING: u64 = 16;

/// A dense matrix in column-major terms.
pub struct Matrix {
    operand: Operand,
    start: *const u8,
    leading: usize,
}

impl Matrix {
    /// # Safety
    /// The array at `address` must hold the operand for as long as the result is used.
    pub unsafe fn new(
        mut operand: Operand,
        address: u64,
        leading: usize,
        is_row_major: bool,
    ) -> Option<Self> {
        if is_row_major {
            operand.size.reverse();
            operand.reach.reverse();
        }
        let is_valid = leading >= operand.least_leading() && operand.element.real_bytes >= 4;
        is_valid.then_some(Self { operand, start: address as *const u8, leading })
    }

    /// Its order, if it is square.
    pub fn order(&self) -> Option<usize> {
        let [rows, cols] = self.operand.size;
        (rows == cols).then_some(rows)
    }

    /// The stored part of a column.
    fn column(&self, col: usize) -> &[u8] {
        let (rows, bytes) = (self.operand.rows_of(col), self.operand.element.bytes());
        assert!(col < self.operand.size[1]);
        // SAFETY: these elements are part of the operand.
        unsafe {
            let first = self.start.add((rows.start + col * self.leading) * bytes);
            std::slice::from_raw_parts(first, rows.len() * bytes)
        }
    }

    /// The bits of the real part of a stored element.
    #[inline]
    fn real(&self, row: usize, col: usize) -> u64 {
        let (element, first) = (self.operand.element, self.operand.rows_of(col).start);
        let bytes = &self.column(col)[(row - first) * element.bytes()..];
        match element.real_bytes {
            4 => bytes.first_chunk().map_or(0, |&it| u32::from_le_bytes(it).into()),
            _ => bytes.first_chunk().map_or(0, |&it| u64::from_le_bytes(it)),
        }
    }

    /// Some places along a side, from its first to its last.
    fn spread(length: usize) -> impl Iterator<Item = usize> {
        const COUNT: usize = 8;
        (0..COUNT).map(move |step| step * (length - 1) / (COUNT - 1))
    }

    /// Stands for a few elements of the diagonal, which a transposed copy has too.
    pub fn diagonal_digest(&self) -> u64 {
        let length = self.operand.size[0].min(self.operand.size[1]);
        Self::spread(length).fold(length as u64, |digest, at| mix(digest, self.real(at, at)))
    }

    /// Stands for a few columns.
    pub fn sample_digest(&self) -> u64 {
        let last = self.operand.size[1] - 1;
        self.digest_of([0, last / 2, last]).wrapping_add(self.diagonal_digest())
    }

    /// Stands for every element.
    pub fn digest(&self) -> u64 {
        self.digest_of(0..self.operand.size[1])
    }

    /// Four chains go on side by side, which keeps up with the memory.
    fn digest_of(&self, cols: impl IntoIterator<Item = usize>) -> u64 {
        let mut chains = [0, 1, 2, 3].map(factor);
        for col in cols {
            let (blocks, rest) = self.column(col).as_chunks::<32>();
            for block in blocks {
                for (chain, &word) in chains.iter_mut().zip(block.as_chunks().0) {
                    *chain = mix(*chain, u64::from_le_bytes(word));
                }
            }
            for &word in rest.as_chunks().0 {
                chains[0] = mix(chains[0], u32::from_le_bytes(word).into());
            }
        }
        chains.into_iter().fold(0, mix)
    }

    fn sign_bit(&self) -> u64 {
        1 << (8 * self.operand.element.real_bytes - 1)
    }

    #[inline(always)]
    fn are_close(&self, one: u64, other: u64) -> bool {
        (one.abs_diff(other) <= ROUNDING) | ((one | other) & !self.sign_bit() == 0)
    }

    /// Whether it is real and square, and some of its rows equal their columns. The first of those
    /// is read only as far as a difference.
    pub fn looks_symmetric(&self) -> bool {
        let Some(order) = self.order().filter(|_| !self.operand.element.is_complex) else {
            return false;
        };
        [0, order / 2, order - 1].into_iter().all(|col| {
            (0..order).all(|row| self.are_close(self.real(row, col), self.real(col, row)))
        })
    }

    /// Whether all the rows of one that looks symmetric do.
    pub fn is_symmetric(&self) -> bool {
        match self.operand.element.real_bytes {
            4 => self.is_symmetric_as(|bytes| u32::from_le_bytes(bytes).into()),
            _ => self.is_symmetric_as(u64::from_le_bytes),
        }
    }

    fn is_symmetric_as<const BYTES: usize>(&self, bits: impl Fn([u8; BYTES]) -> u64) -> bool {
        // A band of rows this wide uses whole cache lines, and its columns fit the first cache.
        const BAND: usize = 32;
        let (order, column) = (self.operand.size[0], |col| self.column(col).as_chunks::<BYTES>().0);
        (0..order).step_by(BAND).all(|first| {
            let band: ArrayVec<_, BAND> = (first..order).take(BAND).map(column).collect();
            (first..order).all(|col| {
                let pairs = column(col)[first..].iter().zip(&band);
                pairs.fold(true, |all, (&one, other)| {
                    all & self.are_close(bits(one), bits(other[col]))
                })
            })
        })
    }

    pub fn has_positive_diagonal(&self) -> bool {
        (0..self.operand.size[0]).all(|at| (1..self.sign_bit()).contains(&self.real(at, at)))
    }

    /// Whether it is square, and some of its columns are those of the identity.
    pub fn looks_like_identity(&self) -> bool {
        let is_single = self.operand.element.real_bytes == 4;
        let one = if is_single { 1f32.to_bits().into() } else { 1f64.to_bits() };
        self.order().is_some_and(|order| {
            let is_unit =
                |col| (0..order).all(|row| self.real(row, col) == one * u64::from(row == col));
            Self::spread(order).all(is_unit)
        })
    }
}
