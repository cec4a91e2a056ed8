//! Carries records from the threads of a traced program to the command, which writes the log.
//!
//! A thread puts a few words into a ring that it shares with the command alone. It takes no lock,
//! makes no system call and formats nothing. The command drains the rings while the program runs,
//! and can still read them, with the calls that were in flight, after the program has died.
//!
//! This crate is internal to vitrum, and makes no promise between versions.

mod backlog;
mod channel;
mod collector;
mod records;
mod regions;

pub use channel::hub::{Hub, Wishes};
pub use channel::message::{Kind, Message, Timing};
pub use channel::writer::Writer;
pub use collector::{Collector, Outcome};

/// Names the folder of a run's [`Hub`].
pub const FOLDER_VARIABLE: &str = "VITRUM_INTERNAL_COLLECTOR";
/// Under `vitrum run`, names libvitrum.so.
pub const LIBRARY_VARIABLE: &str = "VITRUM_INTERNAL_LIBRARY";

/// This process's MPI rank, as the launchers of Open MPI, MPICH, Intel MPI, Cray and Slurm give it.
pub fn rank() -> Option<u32> {
    let names = [
        "OMPI_COMM_WORLD_RANK",
        "PMIX_RANK",
        "PMI_RANK",
        "MV2_COMM_WORLD_RANK",
        "PALS_RANKID",
        "SLURM_PROCID",
    ];
    names.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}
