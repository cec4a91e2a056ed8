//! Internal to vitrum, with no stable API: reads logs, adds them up and renders them.
//!
//! `read` turns lines into the events of `record`, and `summary` adds those up in bounded memory.
//! `live` adds up a running program's calls instead. `view` decides what to say of a summary, and `write` says it in each format.

mod live;
mod machine;
mod read;
mod record;
pub mod routines;
mod summary;
mod view;
mod write;

pub use live::{Calls, Live};
pub use machine::Machine;
pub use summary::{By, Measured, Problem, Summary};
pub use view::{Page, counted, time};
pub use write::{Timeline, printable, table};

/// Summarises one log.
///
/// # Errors
/// As [`Summary::read`].
pub fn read_log(log: impl std::io::Read) -> std::io::Result<Summary> {
    let mut summary = Summary::default();
    summary.read("the log", log)?;
    Ok(summary)
}

/// The report that `vitrum report` prints by default.
pub fn render(summary: &Summary) -> String {
    Page::of(summary).text(Page::ROWS)
}
