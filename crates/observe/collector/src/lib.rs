//! The command's side of a run: turns what the program's threads count into a summary and a log.
//!
//! `lanes` drains the shared memory. Each lane's messages are read by its `transcript`, and added up
//! in the `ledger`, which feeds the summary. `journal` writes JSON, and only if a log or one of the
//! program's `regions` wants it. `catalog` names each calling place, from `symbols`, `debug_lines` and
//! `packages`.
//!
//! This crate is internal to vitrum, and makes no promise between versions.
#![cfg(target_os = "linux")]

mod backlog;
mod catalog;
mod collector;
mod debug_lines;
mod folder;
mod journal;
mod lanes;
mod ledger;
mod packages;
mod queued;
mod regions;
mod symbols;
mod transcript;

pub use collector::{Collector, Outcome};
