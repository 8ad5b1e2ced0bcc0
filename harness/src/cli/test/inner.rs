//! Hidden commands, by which a run reaches into a sandbox or a guest.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::run::{PROGRESS, Request, Watcher};
use respell_reports::record;

use crate::cli::exit::{Outcome, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Perform the operations that arrive on stdin
    #[command(hide = true)]
    Probe {
        /// First take the token that the entries of windows-acl apply to
        #[cfg(windows)]
        #[arg(long)]
        restricted: bool,
    },
    /// Run a request from a file, and write its record to another
    #[command(hide = true)]
    RunRequest { request: PathBuf, record: PathBuf },
    /// Confine this process with Landlock, then become a program
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Landlock {
        #[arg(long)]
        read: Vec<PathBuf>,
        #[arg(long)]
        write: Vec<PathBuf>,
        #[arg(long)]
        execute: Vec<PathBuf>,
        #[arg(last = true, required = true)]
        program: Vec<std::ffi::OsString>,
    },
}

/// Tells the host of a guest's progress.
struct Host;

impl Watcher for Host {
    fn advance(&self, done: u64, _: u64) {
        let _ = io::stderr().write_all(format!("{PROGRESS}{done}\n").as_bytes());
    }
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Probe {
                #[cfg(windows)]
                restricted,
            } => {
                #[cfg(windows)]
                if restricted {
                    respell_platforms::sandbox::windows_acl::restrict_this_thread()?;
                }
                respell_probes::case::child::serve(io::stdin().lock(), io::stdout().lock())?;
            }
            Self::RunRequest { request, record } => {
                record::save(
                    &record,
                    &crate::run::run(&record::load::<Request>(&request)?, &Host).map_err(super::blame)?,
                )?;
            }
            #[cfg(target_os = "linux")]
            Self::Landlock { read, write, execute, program } => {
                use std::os::unix::process::CommandExt;

                respell_platforms::sandbox::landlock::Rules { read, write, execute }.enforce()?;
                return Err(std::process::Command::new(&program[0]).args(&program[1..]).exec().into());
            }
        }
        Ok(Status::Clean)
    }
}
