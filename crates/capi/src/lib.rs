//! libvitrum.so. Its interface is its exported symbols; it has no Rust API.
//!
//! `exports` lists every standard routine's signature and stamps out its names, `abi` decodes,
//! checks and logs arguments by their kinds, and `routines` turns them into views for the engine.
//! `api` has the functions that are vitrum's own, and `gpu` those for GPUs.

#[macro_use]
mod abi;
mod api;
mod exports;
mod gpu;
mod routines;
mod status;
