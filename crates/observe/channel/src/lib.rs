//! The memory that a traced program shares with the command: one hub for the run, and one lane for
//! each thread.
//!
//! A thread counts its calls in its lane. It takes no lock, makes no system call and formats nothing.
//! The command can still read a lane, with the calls that were in flight, after the program has died.
//!
//! All are files in a private folder. Each has one owner, who holds a lock on it, and the kernel
//! drops that lock however the owner ends. So each side can tell when the other is gone.
//!
//! This crate is internal to vitrum, and makes no promise between versions.
#![cfg(target_os = "linux")]

mod hub;
mod lane;
mod mapping;
mod message;
mod reader;
mod traits;
mod writer;

pub use hub::{Hub, Wishes};
pub use message::{BATCH_SIZES, Kind, Message, Tally};
pub use reader::Reader;
pub use traits::Traits;
pub use writer::{Entry, Writer};

/// Names the folder of a run's [`Hub`].
pub const FOLDER_VARIABLE: &str = "VITRUM_INTERNAL_COLLECTOR";
/// Under `vitrum run`, names libvitrum.so.
pub const LIBRARY_VARIABLE: &str = "VITRUM_INTERNAL_LIBRARY";
/// Names the folder that has the command's `sitecustomize`.
pub const PYTHON_VARIABLE: &str = "VITRUM_INTERNAL_PYTHON";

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
