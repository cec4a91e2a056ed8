//! Reads settings from the environment.

use std::ffi::{OsStr, OsString};

use super::{Source, Sourced};

const PREFIXES: [&str; 3] = ["VITRUM_", "ONEDNN_", "DNNL_"];

/// The variable's own spelling and its value. The name may be in any letter case, upper case
/// first, and a blank value counts as unset.
fn find(name: &str) -> Option<(String, OsString)> {
    let filled = |value: &OsString| !value.as_encoded_bytes().trim_ascii().is_empty();
    if let Some(value) = std::env::var_os(name).filter(filled) {
        return Some((name.to_owned(), value));
    }
    let (key, value) =
        std::env::vars_os().find(|(key, value)| key.eq_ignore_ascii_case(name) && filled(value))?;
    Some((key.to_string_lossy().into_owned(), value))
}

/// Reads the variable `name`. `parse` answers a bad value with a list of the good ones.
///
/// Only vitrum's own variables draw a warning: the others may be meant for another library.
pub(super) fn exact<T>(
    name: &str,
    parse: impl FnOnce(&OsStr) -> Result<T, String>,
) -> Option<Sourced<T>> {
    let (spelling, text) = find(name)?;
    match parse(text.to_str().map_or(&text, |text| text.trim().as_ref())) {
        Ok(value) => Some(Sourced { value, source: Source::Variable(spelling) }),
        Err(expected) => {
            if name.starts_with(PREFIXES[0]) {
                crate::log::warn(format_args!("ignoring {spelling}={text:?}: expected {expected}"));
            }
            None
        }
    }
}

/// Reads `name` under each prefix in turn, until one has a good value. `parse` gets lower case.
pub(super) fn prefixed<T>(
    name: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Option<Sourced<T>> {
    prefixed_verbatim(name, |text| parse(&text.to_lowercase()))
}

/// The same, with the letters as they were typed.
pub(super) fn prefixed_verbatim<T>(
    name: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Option<Sourced<T>> {
    let read = |prefix| exact(&format!("{prefix}{name}"), |text| parse(&text.to_string_lossy()));
    PREFIXES.iter().find_map(read)
}

/// Looks `text` up among named values.
pub(super) fn one_of<T: Copy>(choices: &[(&str, T)], text: &str) -> Result<T, String> {
    match choices.iter().find(|(name, _)| *name == text) {
        Some(&(_, value)) => Ok(value),
        None => {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            Err(format!("one of {}", names.join(", ")))
        }
    }
}
