//! `respell exec`

#[cfg(target_os = "linux")]
pub mod guest;

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Error, anyhow};
use respell_corpus::Name;
use respell_platforms::Scratch;
use respell_platforms::foreground::{self, Foreground};
use respell_platforms::volume::{self, Availability, Capacity, MountError, Volume};

use super::exit;

/// The exit codes of `env`.
pub const FAILED: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

/// Run a command with a fresh volume as its temporary directory
///
/// The volume's path is in $TMPDIR and $RESPELL_VOLUME, and it is deleted when the command ends.
/// Input, output and signals pass through. In a guest the command runs as root with no network and
/// no terminal, and what it writes to files is lost.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  respell exec --volume simulated-windows -- cargo test
  respell exec --volume simulated-macos --here -- npm test
  respell exec --volume ext4-casefold -- sh -c 'cd $RESPELL_VOLUME && touch a && ls A'

Exit codes: the command's; 125 respell failed, 126 the command cannot be run, 127 it was not found")]
pub struct Args {
    /// A simulated, native or guest volume
    #[arg(long, value_name = "ID")]
    volume: String,
    /// Show the working directory under the volume's names too; for simulated volumes
    #[arg(long)]
    here: bool,
    /// The program, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Why the command did not run, and the exit code that says so.
struct NotRun(u8, Error);

impl<E: Into<Error>> From<E> for NotRun {
    fn from(error: E) -> Self {
        Self(FAILED, error.into())
    }
}

impl Args {
    pub fn run(self) -> ExitCode {
        conclude(self.run_on_volume())
    }

    fn run_on_volume(&self) -> Result<ExitStatus, NotRun> {
        let volume = volume::named(&self.volume)?;
        let mut foreground = Foreground::begin()?;
        let here = self.here.then(std::env::current_dir).transpose().context("no working directory")?;
        let scratch = Scratch::new()?;
        let here = here.map(|here| volume.mount_over(&scratch, &here)).transpose();
        let here = here.map_err(|error| explained(volume, error))?;
        match volume.availability() {
            Availability::Unavailable(skip) => return Err(explained(volume, skip.into()).into()),
            #[cfg(target_os = "linux")]
            Availability::Guest => return Ok(guest::run(volume, &self.command, &scratch, &mut foreground)?),
            _ => {}
        }
        let fresh = volume.mount(&scratch, Capacity::Cases).map_err(|error| explained(volume, error))?;

        let mut command = Command::new(&self.command[0]);
        let temporary: &[_] = if cfg!(windows) { &["TMPDIR", "TMP", "TEMP"] } else { &["TMPDIR"] };
        command.args(&self.command[1..]).env("RESPELL_VOLUME", fresh.root());
        command.envs(temporary.iter().map(|name| (name, fresh.root())));
        // This process still stands in the directory that the mount covers.
        here.as_ref().map(|here| command.current_dir(here.root()));
        foreground.run(&mut command).map_err(|error| {
            let code = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
            NotRun(code, anyhow!("cannot run {}: {error}", Name::from(&*self.command[0])))
        })
    }
}

fn explained(volume: &Volume, error: MountError) -> Error {
    match error {
        MountError::Conflicts(_) => anyhow!("{} cannot hold this directory's names:\n{error}", volume.id()),
        _ => anyhow!("{} cannot run here: {error}", volume.id()),
    }
}

fn conclude(outcome: Result<ExitStatus, NotRun>) -> ExitCode {
    match outcome {
        Ok(status) => foreground::exit_like(status),
        Err(NotRun(code, error)) => exit::fail(code, &error),
    }
}
