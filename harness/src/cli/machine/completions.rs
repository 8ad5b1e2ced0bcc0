//! `respell completions`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::exit::{Outcome, Status};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  respell completions bash > ~/.local/share/bash-completion/completions/respell"
)]
pub struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Outcome {
        // The generator would offer the hidden commands, and panic at a closed pipe.
        let all = crate::cli::Command::command();
        let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
        let mut script = Vec::new();
        let mut command = clap::Command::new("respell").subcommands(shown);
        clap_complete::generate(self.shell, &mut command, "respell", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Status::Clean)
    }
}
