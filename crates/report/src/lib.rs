//! Internal to vitrum, with no stable API: reads logs and summarises them.

mod machine;
mod read;
mod summary;
mod table;

pub use machine::Machine;
pub use read::read_log;
pub use summary::{Calls, Key, Summary};
pub use table::{render, table};
