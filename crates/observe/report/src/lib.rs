//! Internal to vitrum, with no stable API: reads logs, adds them up and renders them.
//!
//! `read` turns lines into the events of `record`, and `summary` adds those up in bounded memory.
//! `live` adds up a running program's calls instead. `view` decides what to say of a summary, and
//! `write` says it in each format.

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
