//! Internal to vitrum, with no stable API: reads logs, adds them up and renders them.
//!
//! `read` turns lines into the events of `record`, and `summary` adds those up in bounded memory.
//! `live` adds up a running program's calls instead. `view` decides what to say of a summary, and
//! `write` says it in each format. `machine`, `run`, `library` and `script` are the records that tell
//! where the calls were made.

mod library;
mod live;
mod machine;
mod read;
mod record;
pub mod routines;
mod run;
mod script;
mod summary;
mod view;
mod write;

pub use library::Library;
pub use live::{Caller, Calls, Live};
pub use machine::Machine;
pub use read::with_primitive;
pub use run::Run;
pub use script::Script;
pub use summary::{By, Measured, Problem, Summary};
pub use view::{Page, counted, time};
pub use write::{Timeline, fitted_table, printable, table, wrapped};
