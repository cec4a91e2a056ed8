//! The formats. Each keeps text from a log from being taken for anything but text.

mod csv;
mod html;
mod json;
mod perfetto;
mod plot;
mod text;

pub use perfetto::Timeline;
pub use text::{printable, table};
