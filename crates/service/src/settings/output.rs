//! Where records go, and in which format.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::{Sourced, env};
use crate::process::Lazy;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Json,
}

#[derive(Clone)]
pub(crate) enum Destination {
    Stdout,
    Stderr,
    /// A file to append to, in whose name `%p` stands for the process id.
    File(PathBuf),
}

const FORMATS: [(&str, Format); 2] = [("text", Format::Text), ("json", Format::Json)];

pub(crate) static FORMAT: Lazy<Sourced<Format>> = Lazy::new(|| {
    env::prefixed("VERBOSE_FORMAT", |text| env::one_of(&FORMATS, text))
        .unwrap_or(Sourced::by_default(Format::Text))
});

pub(crate) static TIMESTAMP: Lazy<Sourced<bool>> = Lazy::new(|| {
    env::prefixed("VERBOSE_TIMESTAMP", |text| env::one_of(&[("0", false), ("1", true)], text))
        .unwrap_or(Sourced::by_default(false))
});

pub(crate) static DESTINATION: Lazy<Sourced<Destination>> = Lazy::new(|| {
    let parse = |text: &OsStr| {
        Ok(match text.to_ascii_lowercase().to_str() {
            Some("stdout") => Destination::Stdout,
            Some("stderr") => Destination::Stderr,
            // Made absolute now, since the program may change its directory and then fork.
            _ => Destination::File(std::path::absolute(text).unwrap_or_else(|_| text.into())),
        })
    };
    env::exact("VITRUM_VERBOSE_OUTPUT", parse).unwrap_or(Sourced::by_default(Destination::Stdout))
});

/// The file in which `vitrum run` collects JSON records. It is a sink of its own, so that the
/// program's verbose settings neither hide calls from the report nor lose their own output.
pub(crate) static COLLECTOR: Lazy<Option<PathBuf>> =
    Lazy::new(|| std::env::var_os("VITRUM_INTERNAL_COLLECTOR").map(PathBuf::from));

pub(super) fn describe_format() -> Sourced<String> {
    FORMAT.show(|format| {
        FORMATS.iter().filter(|(_, known)| known == format).map(|&(name, _)| name).collect()
    })
}

pub(super) fn describe_destination() -> Sourced<String> {
    DESTINATION.show(|destination| match destination {
        Destination::Stdout => "stdout".to_owned(),
        Destination::Stderr => "stderr".to_owned(),
        Destination::File(path) => path.display().to_string(),
    })
}
