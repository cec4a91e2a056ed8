//! libvitrum.so, or vitrum.dll. Its interface is its exported symbols; it has no Rust API.
//!
//! `routines` has each standard routine's signature and body. `abi` stamps out its names, and
//! decodes, checks and logs its arguments by their kinds.
//! `api` has the functions that are vitrum's own, and `gpu` those for GPUs. `host` has what differs
//! between systems.

#[macro_use]
mod abi;
mod api;
mod gpu;
#[cfg_attr(unix, path = "host/unix.rs")]
#[cfg_attr(windows, path = "host/windows.rs")]
mod host;
mod routines;
mod status;
