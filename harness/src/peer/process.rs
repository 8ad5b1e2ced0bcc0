//! A program that speaks no protocol. Its output is only kept, and it is gone afterwards with all that it started.

use std::io::{self, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use respell_platforms::interrupt;

use super::group::Group;
use super::line::LONGEST_LINE;
use super::tail::Tail;
use super::{POLL, PeerError, Problem, STDERR_KEPT};

pub struct Process {
    child: Child,
    group: Option<Group>,
    /// Its stdout and stderr, together.
    output: Tail,
}

impl Process {
    /// Starts it with an input that stays open, since some servers end with theirs.
    pub fn start(mut command: Command) -> Result<Self, PeerError> {
        let mut start = || -> io::Result<_> {
            let (output, written) = io::pipe()?;
            let (child, group) =
                Group::spawn(command.stdin(Stdio::piped()).stdout(written.try_clone()?).stderr(written))?;
            Ok(Self { child, group: Some(group), output: Tail::of(output, 2 * LONGEST_LINE) })
        };
        start().map_err(|error| PeerError::of_start(&command, error))
    }

    /// Runs it on a short input, and returns whether it succeeded, and its output.
    pub fn run(
        command: Command,
        input: &str,
        timeout: Duration,
        request: &str,
    ) -> Result<(bool, String), PeerError> {
        let (mut process, started) = (Self::start(command)?, Instant::now());
        let _ = process.child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        let status = loop {
            if process.output.ends_in(POLL) {
                // A program closes its pipes a moment before it can be waited for.
                std::thread::sleep(Duration::from_micros(100));
            }
            match process.status() {
                Some(status) => break status,
                None => process.check_time("did not end", started, timeout, request)?,
            }
        };
        process.kill();
        match process.output.text() {
            _ if status.code().is_none() => Err(process.failure(Problem::Crashed(status), request)),
            output if output.len() > LONGEST_LINE => Err(process.failure(Problem::Flood, request)),
            output => Ok((status.success(), output)),
        }
    }

    /// Fails if a program that should go on has ended.
    pub fn check_alive(&mut self, request: &str) -> Result<(), PeerError> {
        self.status().map_or(Ok(()), |status| Err(self.failure(Problem::Ended(Some(status)), request)))
    }

    /// Fails, saying what it `did` not do, once its time has run out or the run is interrupted.
    pub fn check_time(
        &mut self,
        did: &'static str,
        started: Instant,
        timeout: Duration,
        request: &str,
    ) -> Result<(), PeerError> {
        match started.elapsed() > timeout {
            _ if interrupt::requested() => Err(self.failure(Problem::Interrupted, request)),
            true => Err(self.failure(Problem::Late(did, timeout), request)),
            false => Ok(()),
        }
    }

    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    fn failure(&mut self, problem: Problem, request: &str) -> PeerError {
        self.kill();
        let output = self.output.text();
        let end = &output[output.ceil_char_boundary(output.len().saturating_sub(STDERR_KEPT))..];
        PeerError { problem, request: request.into(), stderr: end.into() }
    }

    fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            group.end(&mut self.child);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
