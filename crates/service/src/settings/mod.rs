//! Global settings, and where each value came from.

mod env;
pub(crate) mod isa_cap;
pub(crate) mod output;
pub(crate) mod threads;
pub(crate) mod verbose;

use std::fmt;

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

    fn show(&self, show: impl FnOnce(&T) -> String) -> Sourced<String> {
        Sourced { value: show(&self.value), source: self.source.clone() }
    }
}

type Describe = fn() -> Sourced<String>;

const SETTINGS: [(&str, Describe); 6] = [
    ("max_cpu_isa", isa_cap::describe),
    ("num_threads", threads::describe),
    ("verbose", verbose::describe),
    ("verbose_format", output::describe_format),
    ("verbose_output", output::describe_destination),
    ("verbose_timestamp", || output::TIMESTAMP.show(|&on| u8::from(on).to_string())),
];

/// The name of every setting. This does not read the environment.
pub fn names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|&(name, _)| name)
}

/// Every setting as it stands. Listing them does not freeze the ISA cap.
pub fn all() -> Vec<Setting> {
    let setting = |&(name, describe): &(_, Describe)| {
        let Sourced { value, source } = describe();
        Setting { name, value, source }
    };
    SETTINGS.iter().map(setting).collect()
}
