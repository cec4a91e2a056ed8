//! The ISA cap.

use super::cell::Freezing;
use super::{Sourced, env, hints, require_feature};
use crate::{Error, Isa, Result, cpu};

const BUILT_IN: bool = cfg!(feature = "max-cpu-isa");

static CAP: Freezing<Option<Isa>> = Freezing::new(|| {
    let parse = |text: &str| match text {
        "default" | "all" => Ok(None),
        _ => text.parse().map(Some).map_err(|_| format!("default or one of {}", Isa::names())),
    };
    let read = BUILT_IN.then(|| env::prefixed("MAX_CPU_ISA", parse));
    read.flatten().unwrap_or(Sourced::by_default(None))
});

fn name(cap: &Option<Isa>) -> String {
    cap.map_or("default", Isa::name).to_owned()
}

/// Keeps kernels to the instructions of `cap`. `None` lifts a cap set in the environment.
///
/// # Errors
/// `InvalidArguments` if the cap was already set by a call, used or read. `Unimplemented` without
/// the cargo feature `max-cpu-isa`.
pub fn set_max_cpu_isa(cap: Option<Isa>) -> Result<()> {
    require_feature(BUILT_IN, "max-cpu-isa")?;
    CAP.set(cap).map_err(|fixed| {
        Error::invalid_arguments(format!(
            "cannot set the ISA cap to {}: it is fixed at {}, as it can be set only once and \
             only before the ISA is first used or read",
            name(&cap),
            name(&fixed)
        ))
    })
}

/// Whether both the machine and the cap allow `isa`. This freezes the cap and the hints.
pub fn isa_allowed(isa: Isa) -> bool {
    hints::get_cpu_isa_hints();
    allows(CAP.get(), isa)
}

fn allows(cap: Option<Isa>, isa: Isa) -> bool {
    // A cap for another architecture says nothing here, so that one setting suits a mixed fleet.
    let foreign = |cap| cap != Isa::Baseline && (cap == Isa::Neon) != (isa == Isa::Neon);
    cpu::host().isas.contains(&isa) && cap.is_none_or(|cap| cap.includes(isa) || foreign(cap))
}

/// The highest ISA that both the machine and the cap allow. This freezes the cap and the hints.
pub fn get_effective_cpu_isa() -> Isa {
    Isa::all().rfind(|&isa| isa_allowed(isa)).unwrap_or(Isa::Baseline)
}

/// What [`get_effective_cpu_isa`] would give now, without freezing anything.
pub(crate) fn peek_effective() -> Isa {
    Isa::all().rfind(|&isa| allows(CAP.peek().value, isa)).unwrap_or(Isa::Baseline)
}

pub(super) fn describe() -> Sourced<String> {
    CAP.peek().show(name)
}
