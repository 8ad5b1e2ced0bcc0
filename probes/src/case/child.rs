//! The probe that runs inside a sandbox, and the lines that it exchanges with its host.
//!
//! It says [`Ready`] once it is confined, so that the host can change the tree after the launch.
//! Then it answers each line of [`Task`]s with a line of [`Outcome`]s.

use std::io::{self, BufRead, Write};

use respell_corpus::{Name, Op, Outcome};
use serde::{Deserialize, Serialize};

use super::{ECHO, LiveTree, perform};

/// The probe's first line.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ready {
    /// Whether it can read a system file that no case allows.
    pub reads_runtime: bool,
}

/// One case's part in a child's work.
#[derive(Debug, Serialize, Deserialize)]
pub struct Task {
    /// Where the case's tree stands.
    pub tree: LiveTree,
    /// Where a bare command is looked for.
    pub search_path: Vec<Name>,
    /// What the child does first. If one fails, that is the outcome.
    pub changes: Vec<Op>,
    /// The access.
    pub access: Op,
}

impl Task {
    /// Performs it in this process.
    pub fn run(&self) -> Outcome {
        let attempt = |op| perform(&self.tree, &self.search_path, op);
        let failure = self.changes.iter().map(attempt).find(|outcome| matches!(outcome, Outcome::Failed(_)));
        failure.unwrap_or_else(|| attempt(&self.access))
    }
}

/// Writes `message` as one line.
pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all(&[serde_json::to_vec(message)?.as_slice(), b"\n"].concat())?;
    to.flush()
}

/// Plays the child's part.
pub fn serve(input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    send(&mut output, &Ready { reads_runtime: std::fs::File::open(ECHO).is_ok() })?;
    input.lines().try_for_each(|line| {
        let tasks: Vec<Task> = serde_json::from_str(&line?)?;
        send(&mut output, &tasks.iter().map(Task::run).collect::<Vec<_>>())
    })
}
