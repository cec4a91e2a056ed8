//! The shared memory: one hub for the run, and one lane for each thread.
//!
//! All are files in a private folder. Each has one owner, who holds a lock on it, and the kernel
//! drops that lock however the owner ends. So each side can tell when the other is gone.

pub mod hub;
mod lane;
mod mapping;
pub mod message;
pub mod reader;
pub mod writer;
