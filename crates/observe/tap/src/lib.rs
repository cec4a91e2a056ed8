//! libvitrum_tap.so: preloaded, it counts each call to a math library and passes it on.
//!
//! `redirect` points each loaded library's routines at stubs, by what `loader` reads of it. A stub
//! leads through `thunk`, which saves the registers, to `route`, the path of a call. `binding` decides
//! once where a stub's calls go, and `recording` counts them in the thread's lane, by the line that
//! `python` finds. `transforms` moves Fourier transforms to vitrum.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod binding;
mod discreet;
mod loader;
mod python;
#[cfg(target_arch = "x86_64")]
mod pytorch;
mod recording;
mod redirect;
mod route;
mod run;
mod thunk;
mod transforms;
