//! The `vitrum` executable of a checkout, which finds the libraries beside itself.

fn main() -> std::process::ExitCode {
    vitrum_command::main(None)
}
