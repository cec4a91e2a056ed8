//! libvitrum.so. Its interface is its exported symbols; it has no Rust API.
//!
//! `exports` lists every standard routine's signature and stamps out its names, `abi` decodes,
//! checks and logs arguments by their kinds, and `routines` turns them into views for the engine.

#[macro_use]
mod abi;
mod exports;
mod fft;
mod routines;
mod status;
