//! The ISA cap, which can be set once and freezes when it is first read.

use std::sync::OnceLock;

use super::{Sourced, env};
use crate::process::{Lazy, exclusive};
use crate::{Error, Isa, Result, cpu};

type Cap = Sourced<Option<Isa>>;

static FROM_ENVIRONMENT: Lazy<Cap> = Lazy::new(|| {
    let parse = |text: &str| match text {
        "default" | "all" => Ok(None),
        _ => text.parse().map(Some).map_err(|_| format!("default or one of {}", Isa::names())),
    };
    env::prefixed("MAX_CPU_ISA", parse).unwrap_or(Sourced::by_default(None))
});

static FROZEN: OnceLock<Cap> = OnceLock::new();

fn name(cap: &Option<Isa>) -> String {
    cap.map_or("default", Isa::name).to_owned()
}

/// Keeps kernels to the instructions of `cap`. `None` lifts a cap set in the environment.
///
/// # Errors
/// `InvalidArguments` if the cap was already set by a call, used or read.
pub fn set_max_cpu_isa(cap: Option<Isa>) -> Result<()> {
    exclusive(|| FROZEN.set(Sourced::by_call(cap))).map_err(|_| {
        Error::invalid_arguments(format!(
            "cannot set the ISA cap to {}: it is fixed at {}, as it can be set only once and \
             only before the ISA is first used or read",
            name(&cap),
            describe().value
        ))
    })
}

/// Whether both the machine and the cap allow `isa`. This freezes the cap.
pub fn isa_allowed(isa: Isa) -> bool {
    let cap = FROZEN
        .get()
        .unwrap_or_else(|| exclusive(|| FROZEN.get_or_init(|| FROM_ENVIRONMENT.clone())));
    allows(cap.value, isa)
}

fn allows(cap: Option<Isa>, isa: Isa) -> bool {
    // A cap for another architecture says nothing here, so that one setting suits a mixed fleet.
    let foreign = |cap| cap != Isa::Baseline && (cap == Isa::Neon) != (isa == Isa::Neon);
    cpu::host().isas.contains(&isa) && cap.is_none_or(|cap| cap.includes(isa) || foreign(cap))
}

/// The highest ISA that both the machine and the cap allow. This freezes the cap.
pub fn get_effective_cpu_isa() -> Isa {
    Isa::all().rfind(|&isa| isa_allowed(isa)).unwrap_or(Isa::Baseline)
}

fn current() -> &'static Cap {
    FROZEN.get().unwrap_or_else(|| &FROM_ENVIRONMENT)
}

/// What [`get_effective_cpu_isa`] would give now, without freezing the cap.
pub(crate) fn peek_effective() -> Isa {
    Isa::all().rfind(|&isa| allows(current().value, isa)).unwrap_or(Isa::Baseline)
}

pub(super) fn describe() -> Sourced<String> {
    current().show(name)
}
