//! Plain data that is both the generator's input and the cache's key.

use std::fmt;

use vitrum_service::Isa;

/// The element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`
    F32,
    /// `f64`
    F64,
}

impl Precision {
    /// Bytes in one element.
    pub const fn bytes(self) -> usize {
        4 << self as usize
    }
}

/// The vector unit that code is generated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Sixteen 256-bit registers.
    Avx2,
    /// Thirty-two 512-bit registers, and masks.
    Avx512,
}

impl Unit {
    /// Every unit, best first.
    pub const ALL: [Self; 2] = [Self::Avx512, Self::Avx2];

    /// The ISA that the code needs.
    pub const fn isa(self) -> Isa {
        match self {
            Self::Avx2 => Isa::Avx2,
            Self::Avx512 => Isa::Avx512Core,
        }
    }

    /// Bytes in one vector.
    pub const fn vector_bytes(self) -> usize {
        32 << self as usize
    }

    /// How many vector registers there are.
    pub const fn registers(self) -> usize {
        16 << self as usize
    }
}

/// How the outer form finds A, whose rows are adjacent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ALayout {
    /// Tile after tile, each step of depth padded to whole vectors with anything at all.
    Packed,
    /// In place, and likely in cache.
    Strided,
    /// In place, and far away: each tile prefetches the rows below it.
    Streamed,
    /// In place, and each tile is also stored as [`Self::Packed`] for the kernels that follow.
    Packing,
}

/// Which way the outer form's B is contiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BLayout {
    /// Along the depth.
    Columns,
    /// Across the tile. A packed B is the case with a short stride.
    Rows,
}

/// Which axis the vectors run along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Down the rows of C: a sum of outer products.
    Outer(ALayout, BLayout),
    /// Along the depth, in which A and B are both contiguous: a grid of dot products.
    Dot,
}

/// One kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The vector unit.
    pub unit: Unit,
    /// The element type.
    pub precision: Precision,
    /// The vector axis and the operands' layouts.
    pub form: Form,
    /// Rows in a tile. Counts that differ only in their mask share one kernel.
    pub rows: usize,
    /// Columns in a tile.
    pub cols: usize,
}

/// How a tile's rows lie in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RowVectors {
    pub count: usize,
    /// The last vector is the narrowest that will do, which splits fewer cache lines.
    pub last_bytes: usize,
    /// Whether the last vector has unused lanes.
    pub masked: bool,
}

impl Descriptor {
    /// The most vectors (outer form) or rows (dot form) in a tile.
    pub const MOST_VECTORS: usize = 8;
    /// The most columns in a tile.
    pub const MOST_COLS: usize = 16;

    #[inline(always)]
    pub(crate) fn row_vectors(self) -> RowVectors {
        let full = self.unit.vector_bytes();
        let Form::Outer(a, _) = self.form else {
            return RowVectors { count: self.rows, last_bytes: full, masked: false };
        };
        let bytes = self.rows * self.precision.bytes();
        let count = (bytes + full - 1) >> full.trailing_zeros();
        let live = bytes + full - count * full;
        let last_bytes = match live {
            ..=16 if a == ALayout::Strided => 16,
            ..=32 if a == ALayout::Strided => 32,
            _ => full,
        };
        RowVectors { count, last_bytes, masked: live != last_bytes }
    }

    /// Whether the tile's sums, one step of A, one of B and a mask fit in the registers.
    #[inline(always)]
    pub fn fits(self) -> bool {
        let vectors = self.row_vectors().count;
        (1..=Self::MOST_VECTORS).contains(&vectors)
            && (1..=Self::MOST_COLS).contains(&self.cols)
            && vectors * (self.cols + 1) + 2 <= self.unit.registers()
    }
}

/// The kernel's name, such as `gemm_f32_48x8_avx512_core_packed_columns`.
impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.precision.bytes();
        let vectors = self.row_vectors();
        let (rows, layout) = match self.form {
            Form::Dot => (self.rows, "dot".to_owned()),
            Form::Outer(a, b) => (
                ((vectors.count - 1) * self.unit.vector_bytes() + vectors.last_bytes) / bytes,
                format!("{a:?}_{b:?}").to_lowercase(),
            ),
        };
        let masked = if vectors.masked { "_masked" } else { "" };
        write!(f, "gemm_f{}_{rows}x{}_{}_{layout}{masked}", 8 * bytes, self.cols, self.unit.isa())
    }
}
