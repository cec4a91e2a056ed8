//! A way to multiply: the type in which products are formed, and the code that does it.

use vitrum_base::{Execution, Target, Trace};
use vitrum_jit::{ALayout, BLayout, Descriptor, Form, Precision, Unit};
use vitrum_service::Isa;

/// The weights are the kernel's packed A, and the rows of the source are the columns of its B.
pub(super) const FORM: Form = Form::Outer(ALayout::Packed, BLayout::Columns);

/// One implementation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    /// What a word holds.
    pub precision: Precision,
    /// `None` is precompiled code, which exists for `F32` and `Int16`.
    pub unit: Option<Unit>,
}

impl Method {
    const fn generated(precision: Precision, unit: Unit) -> Self {
        Self { precision, unit: Some(unit) }
    }

    /// Those for floating-point operands, best first.
    pub const FLOAT: [Self; 5] = [
        Self::generated(Precision::Bf16, Unit::Avx512),
        Self::generated(Precision::Bf16, Unit::Avx512Ymm),
        Self::generated(Precision::F32, Unit::Avx512),
        Self::generated(Precision::F32, Unit::Avx2),
        Self { precision: Precision::F32, unit: None },
    ];

    /// Those for bytes, best first. Without VNNI they are widened, since the instruction that
    /// multiplies bytes would saturate.
    pub const INTEGER: [Self; 6] = [
        Self::generated(Precision::Int8, Unit::Avx512),
        Self::generated(Precision::Int8, Unit::Avx512Ymm),
        Self::generated(Precision::Int8, Unit::Avx2),
        Self::generated(Precision::Int16, Unit::Avx512),
        Self::generated(Precision::Int16, Unit::Avx2),
        Self { precision: Precision::Int16, unit: None },
    ];

    /// The ISA of the arithmetic.
    pub fn isa(self, target: &Target) -> Isa {
        self.unit.map_or(target.isa(), |unit| self.precision.isa_on(unit))
    }

    /// The name in the log, such as `jit:bf16`.
    pub fn name(self) -> &'static str {
        Execution { trace: self.trace(), ..Execution::TRIVIAL }.implementation()
    }

    pub(crate) fn trace(self) -> Trace {
        let mut trace = match self.precision {
            Precision::Bf16 => Trace::BF16,
            Precision::Int8 => Trace::INT8,
            Precision::Int16 => Trace::INT16,
            Precision::F32 | Precision::F64 => Trace::F32,
        };
        if self.unit.is_none() {
            trace |= Trace::PRECOMPILED;
        }
        trace
    }

    /// Words in a vector.
    pub(super) fn lanes(self, target: &Target) -> usize {
        match self.unit {
            Some(unit) => unit.vector_bytes() / 4,
            None if self.precision.is_integer() => super::fallback::LANES,
            None => target.lanes::<f32>(),
        }
    }

    /// Whether a tile may end inside a vector.
    pub(super) fn has_masks(self) -> bool {
        self.unit.map_or(!self.precision.is_integer(), |unit| self.precision.has_masks_on(unit))
    }

    pub(super) fn registers(self, target: &Target) -> usize {
        self.unit.map_or(target.level().registers(), Unit::registers)
    }

    /// The kernel for a tile of `height` rows of the source by `width` columns of the weights.
    pub(super) fn descriptor(self, height: usize, width: usize) -> Option<Descriptor> {
        let Self { precision, unit } = self;
        Some(Descriptor { unit: unit?, precision, form: FORM, rows: width, cols: height })
    }
}
