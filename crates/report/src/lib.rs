//! Internal to vitrum, with no stable API: reads logs and summarises them.

mod read;
mod summary;
mod table;

pub use read::read_log;
pub use summary::{Calls, Key, Summary};
pub use table::{Limit, render, table};
