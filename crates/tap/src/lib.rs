//! libvitrum_tap.so: preloaded, it logs each call to a math library and passes it on.
//!
//! `thunk` has the exported names, and saves and restores registers. `route` is the path of a call.
//! `binding` decides once where a symbol's calls go, asking `loader` what the caller would have
//! bound. `recording` keeps each thread's calls in flight and sends their records.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

mod binding;
mod loader;
mod recording;
mod route;
mod run;
mod thunk;
