//! The ways of writing an event.
//!
//! Figures are worked out in integers, so that logging raises no floating-point flag.

mod json;
mod mkl;
mod onednn;
mod text;

use std::io::{Result, Write};

use super::record::{Event, Origin};
use crate::settings::output::Format;

/// Appends the event to `line`, with its newline. Only a header can take several lines.
pub(super) fn write(
    line: &mut Vec<u8>,
    format: Format,
    event: &Event,
    origin: &Origin,
) -> Result<()> {
    match format {
        Format::Text => text::write(line, event, origin)?,
        Format::Json => json::write(line, event, origin),
        Format::Onednn => onednn::write(line, event, origin)?,
        Format::Mkl => mkl::write(line, event, origin)?,
    }
    // A record is one line, whatever its strings hold.
    if (format, matches!(event, Event::Header)) != (Format::Onednn, true) {
        line.iter_mut().filter(|byte| byte.is_ascii_control()).for_each(|byte| *byte = b' ');
    }
    line.write_all(b"\n")
}

/// Writes each item, with `separator` in between.
fn joined<T>(
    line: &mut Vec<u8>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<u8>, T) -> Result<()>,
) -> Result<()> {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        line.write_all(if index == 0 { b"" } else { separator.as_bytes() })?;
        write(line, item)
    })
}
