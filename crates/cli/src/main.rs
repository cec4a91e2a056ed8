//! The `vitrum` executable that users install, which carries its libraries.

// build.rs has built this dependency, so Cargo does not know of it.
extern crate vitrum_command;

fn main() -> std::process::ExitCode {
    vitrum_command::main(Some(&include!(concat!(env!("OUT_DIR"), "/carried.rs"))))
}
