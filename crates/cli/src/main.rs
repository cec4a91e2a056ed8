//! The `vitrum` executable: the crate `vitrum-command`, and whatever build.rs has given it to carry.

// Cargo does not know of this dependency when build.rs has built it.
extern crate vitrum_command;

fn main() -> std::process::ExitCode {
    vitrum_command::main(include!(concat!(env!("OUT_DIR"), "/carried.rs")))
}
