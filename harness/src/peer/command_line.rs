//! A user's command.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A user's command, split into words as a shell would, to be run without one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandLine {
    program: String,
    args: Vec<String>,
}

/// Text that is no command.
#[derive(Debug, thiserror::Error)]
#[error("a command needs a program's name, and each quote closed")]
pub struct BadCommand;

impl CommandLine {
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.program).chain(&self.args).map(String::as_str)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        command
    }
}

impl FromStr for CommandLine {
    type Err = BadCommand;

    fn from_str(text: &str) -> Result<Self, BadCommand> {
        let mut words = shlex::split(text).ok_or(BadCommand)?.into_iter();
        Ok(Self { program: words.next().ok_or(BadCommand)?, args: words.collect() })
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shlex::Quoter::new().allow_nul(true).join(self.words()).map_err(|_| fmt::Error)?)
    }
}
