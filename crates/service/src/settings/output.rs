//! Where records go, and in which format.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Mutex;

use super::{Sourced, env, verbose};
use crate::named::named;
use crate::process::{Lazy, exclusive, locked};

named! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(crate) enum Format {
        Text => "text",
        Json => "json",
        Onednn => "onednn",
        Mkl => "mkl",
    }
}

#[derive(Clone)]
pub(crate) enum Destination {
    Stdout,
    Stderr,
    /// A file to append to, in whose name `%p` stands for the process id.
    File(PathBuf),
}

static CHOSEN_FORMAT: Lazy<Option<Sourced<Format>>> =
    Lazy::new(|| env::prefixed("VERBOSE_FORMAT", |text| env::one_of(Format::NAMES, text)));

/// Unless a format was chosen, it is that of the library whose switch turned the log on.
pub(crate) fn format(verbose_flags: u32) -> Format {
    match &*CHOSEN_FORMAT {
        Some(chosen) => chosen.value,
        None if verbose_flags & verbose::LIKE_ONEDNN != 0 => Format::Onednn,
        None if verbose_flags & verbose::LIKE_MKL != 0 => Format::Mkl,
        None => Format::Text,
    }
}

pub(crate) static TIMESTAMP: Lazy<Sourced<bool>> = Lazy::new(|| {
    env::prefixed("VERBOSE_TIMESTAMP", |text| env::one_of(&[("0", false), ("1", true)], text))
        .unwrap_or(Sourced::by_default(false))
});

static DESTINATION: Lazy<Sourced<Destination>> = Lazy::new(|| {
    let parse = |text: &OsStr| {
        Ok(match text.to_ascii_lowercase().to_str() {
            Some("stdout") => Destination::Stdout,
            Some("stderr") => Destination::Stderr,
            // Made absolute now, since the program may change its directory and then fork.
            _ => Destination::File(std::path::absolute(text).unwrap_or_else(|_| text.into())),
        })
    };
    env::exact("VITRUM_VERBOSE_OUTPUT", parse)
        .or_else(|| env::exact("MKL_VERBOSE_OUTPUT_FILE", parse))
        .unwrap_or(Sourced::by_default(Destination::Stdout))
});

/// It is locked only inside `exclusive`.
static FILE_FROM_CALL: Mutex<Option<PathBuf>> = Mutex::new(None);

pub(crate) fn set_file(pattern: PathBuf) {
    exclusive(|| *locked(&FILE_FROM_CALL) = Some(pattern));
}

pub(crate) fn destination() -> Sourced<Destination> {
    let chosen = exclusive(|| locked(&FILE_FROM_CALL).clone());
    chosen.map_or_else(|| DESTINATION.clone(), |it| Sourced::by_call(Destination::File(it)))
}

pub(super) fn describe_format() -> Sourced<String> {
    let implied = || match format(verbose::flags()) {
        Format::Text => Sourced::by_default(Format::Text),
        format => verbose::describe().map(|_| format),
    };
    CHOSEN_FORMAT.clone().unwrap_or_else(implied).map(|it| it.name().to_owned())
}

pub(super) fn describe_destination() -> Sourced<String> {
    destination().show(|destination| match destination {
        Destination::Stdout => "stdout".to_owned(),
        Destination::Stderr => "stderr".to_owned(),
        Destination::File(path) => path.display().to_string(),
    })
}
