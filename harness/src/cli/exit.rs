//! Exit codes, and the one line that an error becomes.

use std::io::{self, Write};
use std::process::ExitCode;

use respell_reports::record::RunVerdict;

/// What every command returns. `?` makes a failure to run; [`Usage`] marks the user's input.
pub type Outcome = Result<Status, Failure>;

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Clean, or admitted.
    Clean = 0,
    /// Findings, or refused.
    Findings = 1,
    /// Nothing failed, but that shows too little.
    Inconclusive = 3,
}

impl From<RunVerdict> for Status {
    fn from(verdict: RunVerdict) -> Self {
        match verdict {
            RunVerdict::Passed => Self::Clean,
            RunVerdict::Failed => Self::Findings,
            RunVerdict::Inconclusive(_) => Self::Inconclusive,
        }
    }
}

/// Why a command stopped early.
pub enum Failure {
    /// Bad usage or input: exit 2.
    Usage(anyhow::Error),
    /// Something that was asked for could not run: exit 3.
    CouldNotRun(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::CouldNotRun(error.into())
    }
}

/// Blames an error on the user's input.
pub trait Usage<T> {
    fn usage(self) -> Result<T, Failure>;
}

impl<T, E: Into<anyhow::Error>> Usage<T> for Result<T, E> {
    fn usage(self) -> Result<T, Failure> {
        self.map_err(|error| Failure::Usage(error.into()))
    }
}

pub fn conclude(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(status) => ExitCode::from(status as u8),
        Err(Failure::Usage(error)) => fail(2, &error),
        Err(Failure::CouldNotRun(error)) => fail(3, &error),
    }
}

pub fn fail(code: u8, error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` that has seen enough needs no message.
    let reader_left =
        error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe);
    if !reader_left {
        let _ = writeln!(io::stderr(), "respell: {}", inert(&format!("{error:#}")));
    }
    ExitCode::from(code)
}

/// Errors quote files and other programs, whose text must not drive the terminal.
fn inert(message: &str) -> String {
    let shown = |c: char| match c {
        '\n' | '\\' | '\'' | '"' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    message.chars().map(shown).collect()
}
