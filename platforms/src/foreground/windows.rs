//! The console sends Ctrl-C to the command itself.

use std::io;
use std::process::{Command, ExitStatus};

/// Keeps Ctrl-C from ending this process.
pub struct Foreground(());

impl Foreground {
    /// Call it before making anything that must be cleaned up.
    pub fn begin() -> io::Result<Self> {
        crate::interrupt::watch().map(Self)
    }

    /// Runs the command to its end.
    pub fn run(&mut self, command: &mut Command) -> io::Result<ExitStatus> {
        command.status()
    }
}

/// Ends this process as the command ended.
pub fn exit_like(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}
