//! Global settings, and where each value came from.

mod cell;
mod env;
mod filter;
pub(crate) mod fpmath;
pub(crate) mod gpu_timing;
pub(crate) mod hints;
pub(crate) mod isa_cap;
pub(crate) mod jit;
pub(crate) mod output;
pub(crate) mod threads;
pub(crate) mod verbose;

use std::fmt;

use crate::{Error, Result, Status};

/// Where a setting's value came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// Nothing set it.
    Default,
    /// The environment variable of this name.
    Variable(String),
    /// A call to the setter.
    Call,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Default => "default",
            Self::Variable(name) => name,
            Self::Call => "call",
        })
    }
}

/// One setting, described for people.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// The variable's name without its prefix, in lower case.
    pub name: &'static str,
    /// The value in force, as the variable would spell it.
    pub value: String,
    /// Where the value came from.
    pub source: Source,
}

/// A value and its source.
#[derive(Clone)]
pub(crate) struct Sourced<T> {
    pub value: T,
    pub source: Source,
}

impl<T> Sourced<T> {
    fn by_default(value: T) -> Self {
        Self { value, source: Source::Default }
    }

    fn by_call(value: T) -> Self {
        Self { value, source: Source::Call }
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Sourced<U> {
        Sourced { value: change(self.value), source: self.source }
    }

    fn show(&self, show: impl FnOnce(&T) -> String) -> Sourced<String> {
        Sourced { value: show(&self.value), source: self.source.clone() }
    }
}

fn require_feature(built_in: bool, feature: &str) -> Result<()> {
    let message = || format!("vitrum was built without the cargo feature {feature}");
    built_in.then_some(()).ok_or_else(|| Error::new(Status::Unimplemented, message()))
}

type Describe = fn() -> Sourced<String>;

const SETTINGS: [(&str, Describe); 13] = [
    ("max_cpu_isa", isa_cap::describe),
    ("cpu_isa_hints", hints::describe),
    ("default_fpmath_mode", fpmath::describe),
    ("num_threads", threads::describe),
    ("verbose", verbose::describe),
    ("verbose_format", output::describe_format),
    ("verbose_output", output::describe_destination),
    ("verbose_timestamp", || output::TIMESTAMP.show(|&on| u8::from(on).to_string())),
    ("gpu_timing", gpu_timing::describe),
    ("jit_dump", || jit::DUMP.sourced().show(u32::to_string)),
    ("jit_debug", || jit::DEBUG.sourced().show(u32::to_string)),
    ("jit_profile", || jit::PROFILE.sourced().show(u32::to_string)),
    ("jitdumpdir", jit::describe_folder),
];

/// The name of every setting that has a `VITRUM_` variable. This does not read the environment.
pub fn names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|&(name, _)| name).filter(|&name| name != "jitdumpdir")
}

/// Every setting as it stands. Listing them does not freeze the ISA cap.
pub fn all() -> Vec<Setting> {
    let setting = |&(name, describe): &(_, Describe)| {
        let Sourced { value, source } = describe();
        Setting { name, value, source }
    };
    SETTINGS.iter().map(setting).collect()
}
