//! The account of how a call ran.

use vitrum_service::Isa;
use vitrum_service::log::{Call, Value};

/// What a call did, gathered as it runs and merged across its threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trace(pub u16);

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

    /// The same for a product with one row or column.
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
    pub(crate) trace: Trace,
    pub(crate) isa: Isa,
    pub(crate) threads: u16,
}

impl Execution {
    /// A call that had nothing to multiply.
    pub(crate) const TRIVIAL: Self = Self { trace: Trace(0), isa: Isa::Baseline, threads: 1 };

    /// The implementation's name in the log.
    pub fn implementation(self) -> &'static str {
        const PATHS: [(Trace, &str, &str); 6] = [
            (Trace::PLAIN, "plain", "plain"),
            (Trace::PACKED, "jit:packed", "precompiled:packed"),
            (Trace::DOT, "jit:dot", "precompiled:dot"),
            (Trace::DIRECT, "jit:direct", "precompiled:direct"),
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
        } else {
            self.isa
        }
    }

    /// How many threads did some of the work.
    pub fn threads(self) -> usize {
        self.threads.into()
    }

    /// The record of a call that ran like this.
    pub fn record<'a>(self, routine: &'a str, args: &'a [(&'a str, Value<'a>)]) -> Call<'a> {
        Call::new(routine, args, self.implementation(), self.isa()).threads(self.threads())
    }
}
