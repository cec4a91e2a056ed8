//! What a plan may use.

use vitrum_base::Target;
use vitrum_service::Isa;

use crate::kernels::Unit;
use crate::units::Precision;

#[derive(Clone, Copy)]
pub(crate) struct Machine {
    /// Accepts only what the processor has.
    pub allows: fn(&Unit) -> bool,
    pub l1_bytes: usize,
    pub l2_bytes: usize,
}

impl Machine {
    /// This processor under the ISA cap and hints, which this freezes.
    pub fn current() -> Self {
        let Target { l1_bytes, l2_bytes, .. } = *Target::current();
        Self { allows: |unit| Target::current().isa().includes(unit.isa), l1_bytes, l2_bytes }
    }

    /// Whether a stage over this many bytes should trade arithmetic for a smaller table, because
    /// the input, the output and a whole table would crowd the L2 cache.
    pub fn factors_twiddles(&self, bytes: usize) -> bool {
        bytes > self.l2_bytes / 4
    }

    /// Widest first.
    pub fn units<T: Precision>(&self) -> impl Iterator<Item = &'static Unit> {
        T::UNITS.iter().filter(|unit| unit.isa == Isa::Baseline || (self.allows)(unit))
    }
}
