//! `vitrum completions`

use anyhow::Result;
use clap::CommandFactory;

/// Print a script that makes a shell complete this command's arguments
#[derive(clap::Args)]
pub struct Options {
    shell: clap_complete::Shell,
}

pub fn run(options: &Options) -> Result<()> {
    // The generators would offer the hidden commands too.
    let all = crate::Command::command();
    let shown = all.get_subcommands().filter(|it| !it.is_hide_set()).cloned();
    let mut command =
        clap::Command::new("vitrum").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut command, "vitrum", &mut script);
    crate::print(script)
}
