//! Plain data that is both the generator's input and the cache's key.

use std::fmt;

use vitrum_base::{Real, Unit, tuning};
use vitrum_service::Isa;

/// What one lane of A or B holds. The narrow types come in groups of neighbours along the depth,
/// which the kernel treats as one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// Two bf16, summed in `f32`.
    Bf16,
    /// Four bytes, signed in A and unsigned in B, summed in `i32`.
    Int8,
    /// Two `i16`, summed in `i32`.
    Int16,
}

impl Precision {
    /// Every precision.
    pub const ALL: [Self; 5] = [Self::F32, Self::F64, Self::Bf16, Self::Int8, Self::Int16];

    /// The precision of a real type.
    #[inline(always)]
    pub const fn of<T: Real>() -> Self {
        if size_of::<T>() == 4 { Self::F32 } else { Self::F64 }
    }

    /// Bytes in one lane.
    pub const fn bytes(self) -> usize {
        if matches!(self, Self::F64) { 8 } else { 4 }
    }

    /// Numbers in one lane.
    pub const fn group(self) -> usize {
        [1, 1, 2, 4, 2][self as usize]
    }

    /// The name in logs.
    pub const fn name(self) -> &'static str {
        ["f32", "f64", "bf16", "int8", "int16"][self as usize]
    }

    /// Integer kernels take alpha as 1 and beta as 0 or 1.
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16)
    }

    /// Whether a tile on `unit` may end inside a vector.
    pub const fn has_masks_on(self, unit: Unit) -> bool {
        unit.has_opmasks() || !self.is_integer()
    }

    /// The ISA that kernels of this precision need on `unit`.
    pub const fn isa_on(self, unit: Unit) -> Isa {
        match (self, unit) {
            (Self::Bf16, _) => Isa::Avx512CoreBf16,
            (Self::Int8, Unit::Avx2) => Isa::Avx2Vnni,
            (Self::Int8, _) => Isa::Avx512CoreVnni,
            _ => unit.isa(),
        }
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

impl ALayout {
    /// Whether tiles of `cols` columns on so many `registers` have the time to fetch a
    /// [`Self::Streamed`] A from afar themselves. The others rely on the hardware's prefetchers.
    pub const fn streams_unaided(registers: usize, cols: usize) -> bool {
        registers >= 32 && cols >= 3
    }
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
    pub const MAX_VECTORS: usize = tuning::gemm::MAX_TILE_VECTORS;
    /// The most columns in a tile.
    pub const MAX_COLS: usize = tuning::gemm::MAX_TILE_COLS;

    /// One descriptor for each kernel that there is.
    pub fn all() -> impl Iterator<Item = Self> {
        let a = [ALayout::Packed, ALayout::Strided, ALayout::Streamed, ALayout::Packing];
        let outer = a
            .into_iter()
            .flat_map(|a| [BLayout::Columns, BLayout::Rows].map(|b| Form::Outer(a, b)));
        let kinds = Unit::ALL.into_iter().flat_map(|unit| Precision::ALL.map(|it| (unit, it)));
        let families = kinds
            .flat_map(move |kind| outer.clone().chain([Form::Dot]).map(move |form| (kind, form)));
        families.flat_map(|((unit, precision), form)| {
            let tile = move |rows, cols| Self { unit, precision, form, rows, cols };
            let distinct = move |&rows: &usize| {
                rows == 1 || tile(rows, 1).row_vectors() != tile(rows - 1, 1).row_vectors()
            };
            let rows = (1..=16 * Self::MAX_VECTORS).filter(distinct);
            rows.flat_map(move |rows| (1..=Self::MAX_COLS).map(move |cols| tile(rows, cols)))
                .filter(|it| it.fits())
        })
    }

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

    /// Whether there is such a kernel. The tile's sums, one step of A and one of B must fit in the
    /// registers. Most also need a spare, for a mask or a product.
    #[inline(always)]
    pub fn fits(self) -> bool {
        let RowVectors { count: vectors, masked, .. } = self.row_vectors();
        let packed = self.form == Form::Outer(ALayout::Packed, BLayout::Columns);
        let exists = match self.precision {
            Precision::F32 | Precision::F64 => self.unit != Unit::Avx512Ymm,
            Precision::Bf16 => packed && self.unit != Unit::Avx2,
            Precision::Int8 => packed,
            Precision::Int16 => packed && self.unit != Unit::Avx512Ymm,
        };
        let needs_spare = vectors == 1 || self.form == Form::Dot || self.precision.is_integer();
        exists
            && (!masked || self.precision.has_masks_on(self.unit))
            && (1..=Self::MAX_VECTORS).contains(&vectors)
            && (1..=Self::MAX_COLS).contains(&self.cols)
            && vectors * (self.cols + 1) + 1 + usize::from(needs_spare) <= self.unit.registers()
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
        let (name, isa) = (self.precision.name(), self.precision.isa_on(self.unit));
        let ymm = if self.unit == Unit::Avx512Ymm { "_ymm" } else { "" };
        write!(f, "gemm_{name}_{rows}x{}_{isa}{ymm}_{layout}{masked}", self.cols)
    }
}
