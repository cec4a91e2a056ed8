//! The account of how a call ran.

use vitrum_service::Isa;
use vitrum_service::log::{Call, Value};

/// What a call did, gathered as it runs and merged across its threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trace(pub u16);

impl Trace {
    pub const DIRECT: Self = Self(1);
    pub const PACKED: Self = Self(1 << 1);
    pub const DOT: Self = Self(1 << 2);
    pub const GEMV: Self = Self(1 << 3);
    /// Some kernel was precompiled.
    pub const PRECOMPILED: Self = Self(1 << 4);
    /// Some part ran without kernels, for lack of memory.
    pub const PLAIN: Self = Self(1 << 5);
    /// Vector code for something other than a product.
    pub const VECTOR: Self = Self(1 << 6);
    /// Kernels on packed weights, by the precision of their words.
    pub const F32: Self = Self(1 << 7);
    pub const BF16: Self = Self(1 << 8);
    pub const INT8: Self = Self(1 << 9);
    pub const INT16: Self = Self(1 << 10);
    /// A kernel made for the very shape.
    pub const EXACT: Self = Self(1 << 11);

    /// The same for a product with one row or column.
    #[inline]
    pub fn as_gemv(self) -> Self {
        Self(self.0 & (Self::PRECOMPILED.0 | Self::PLAIN.0) | Self::GEMV.0)
    }

    fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

impl std::ops::BitOrAssign for Trace {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// How one call ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Execution {
    pub trace: Trace,
    pub isa: Isa,
    pub threads: u16,
}

impl Execution {
    /// A call that had nothing to multiply.
    pub const TRIVIAL: Self = Self { trace: Trace(0), isa: Isa::Baseline, threads: 1 };

    /// The implementation's name in the log.
    pub fn implementation(self) -> &'static str {
        const PATHS: [(Trace, &str, &str); 11] = [
            (Trace::PLAIN, "plain", "plain"),
            (Trace::BF16, "jit:bf16", "precompiled:bf16"),
            (Trace::INT8, "jit:int8", "precompiled:int8"),
            (Trace::INT16, "jit:int16", "precompiled:int16"),
            (Trace::F32, "jit:f32", "precompiled:f32"),
            (Trace::PACKED, "jit:packed", "precompiled:packed"),
            (Trace::DOT, "jit:dot", "precompiled:dot"),
            (Trace::DIRECT, "jit:direct", "precompiled:direct"),
            (Trace::EXACT, "jit:exact", "precompiled:direct"),
            (Trace::GEMV, "jit:gemv", "precompiled:gemv"),
            (Trace::VECTOR, "precompiled:vector", "precompiled:vector"),
        ];
        match PATHS.iter().find(|(path, ..)| self.trace.has(*path)) {
            Some((_, _, precompiled)) if self.trace.has(Trace::PRECOMPILED) => precompiled,
            Some((_, generated, _)) => generated,
            None => "scalar",
        }
    }

    /// The ISA that did the arithmetic.
    pub fn isa(self) -> Isa {
        if self.trace.has(Trace::PLAIN) || self.trace == Trace(0) {
            Isa::Baseline
        } else if self.trace.has(Trace::BF16) {
            Isa::Avx512CoreBf16
        } else {
            self.isa
        }
    }

    /// The type in which products were formed, for a call whose type is f32 or narrower.
    pub fn precision(self) -> &'static str {
        let narrow = [(Trace::BF16, "bf16"), (Trace::INT8, "int8"), (Trace::INT16, "int16")];
        narrow.iter().find(|(flag, _)| self.trace.has(*flag)).map_or("f32", |(_, name)| name)
    }

    /// How many threads did some of the work.
    #[inline]
    pub fn threads(self) -> usize {
        self.threads.into()
    }

    /// The record of a call that ran like this.
    pub fn record<'a>(self, routine: &'a str, args: &'a [(&'a str, Value<'a>)]) -> Call<'a> {
        Call::new(routine, args, self.implementation(), self.isa()).threads(self.threads())
    }
}
