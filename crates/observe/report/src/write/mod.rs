//! The formats. Each keeps text from a log from being taken for anything but text.

mod csv;
mod fit;
mod html;
mod json;
mod listing;
mod perfetto;
mod plot;
mod text;
mod timeline;

pub use fit::{fitted_table, wrapped};
pub use perfetto::Timeline;
pub use text::{printable, table};
