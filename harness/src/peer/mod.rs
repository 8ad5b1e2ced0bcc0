//! A conversation in lines with a program that may crash, hang or flood, and is gone afterwards.

mod command_line;
mod group;
mod line;
mod process;
mod tail;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use respell_corpus::Name;
use respell_platforms::interrupt;
use serde::de::DeserializeOwned;

pub use command_line::{BadCommand, CommandLine};
use group::Group;
use line::LONGEST_LINE;
pub use line::{parse_line, read_line};
pub(crate) use process::Process;
use tail::Tail;

/// How much of a program's stderr, and of a line that makes no sense, is kept for the error.
const STDERR_KEPT: usize = 2000;
const LINE_QUOTED: usize = 200;

/// How often a wait looks for a signal, and for the program's death.
const POLL: Duration = Duration::from_millis(50);
/// How long a program has to end by itself once its input has.
const GRACE: Duration = Duration::from_secs(1);

/// The programs that have outlived their input once, and are not waited for again.
static LINGERING: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// A program that did not answer as it should.
#[derive(Debug, thiserror::Error)]
#[error("{problem}{}{}", section("request", request), section("its last words", stderr))]
pub struct PeerError {
    problem: Problem,
    request: String,
    stderr: String,
}

impl PeerError {
    fn of_start(command: &Command, error: io::Error) -> Self {
        Self {
            problem: Problem::Start(command.get_program().into(), error),
            request: String::new(),
            stderr: String::new(),
        }
    }

    /// Whether the program ended, rather than hang or talk nonsense.
    pub fn has_ended(&self) -> bool {
        matches!(self.problem, Problem::Ended(_))
    }
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("cannot start {}: {}", Name::from(.0.as_os_str()), .1)]
    Start(OsString, io::Error),
    #[error("it ended without an answer{}", .0.map(|status| format!(" ({status})")).unwrap_or_default())]
    Ended(Option<ExitStatus>),
    #[error("it gave no answer in {} s (is its output flushed? --timeout allows more)", .0.as_secs())]
    Silent(Duration),
    #[error("it wrote more than the limit of {} MiB in one answer", LONGEST_LINE >> 20)]
    Flood,
    #[error("its answer makes no sense: {0}\n  answer: {1}")]
    Nonsense(serde_json::Error, String),
    #[error("it crashed ({0})")]
    Crashed(ExitStatus),
    #[error("it {0} in {seconds} s (--timeout allows more)", seconds = .1.as_secs())]
    Late(&'static str, Duration),
    #[error("interrupted")]
    Interrupted,
}

fn section(label: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n  {label}: {}", text.replace('\n', "\n    ")) }
}

/// A running program. Each pipe has a thread, so that none of them can block the run.
pub(crate) struct Peer {
    child: Child,
    command: String,
    /// It is there until the program is killed.
    group: Option<Group>,
    input: Option<Sender<Vec<u8>>>,
    lines: Receiver<io::Result<Vec<u8>>>,
    stderr: Tail,
    timeout: Duration,
}

impl Peer {
    /// Starts the program, which then has `timeout` for each of its lines.
    pub fn start(mut command: Command, timeout: Duration) -> Result<Self, PeerError> {
        let spawned =
            Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
        let (mut child, group) = spawned.map_err(|error| PeerError::of_start(&command, error))?;
        let (Some(mut stdin), Some(stdout), Some(stderr_pipe)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let (input, to_write) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || to_write.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        let (read, lines) = mpsc::sync_channel(32);
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            std::iter::from_fn(|| read_line(&mut stdout).transpose()).all(|line| read.send(line).is_ok())
        });
        let stderr = Tail::of(stderr_pipe, STDERR_KEPT);
        let (command, group) = (format!("{command:?}"), Some(group));
        Ok(Self { child, command, group, input: Some(input), lines, stderr, timeout })
    }

    /// Queues lines for the program. If it has died, the wait for its answer says so.
    pub fn send(&self, lines: &[String]) {
        let _ = self.input.as_ref().map(|input| input.send((lines.join("\n") + "\n").into_bytes()));
    }

    /// The next line, which answers `request`.
    pub fn receive<T: DeserializeOwned>(&mut self, request: &str) -> Result<T, PeerError> {
        let answer = self.next_line(self.timeout).and_then(|line| {
            parse_line(&line).map_err(|error| {
                let start = line[..line.len().min(LINE_QUOTED)].trim_ascii_end();
                Problem::Nonsense(error, String::from_utf8_lossy(start).into())
            })
        });
        answer.map_err(|problem| self.failure(problem, request))
    }

    /// Ends the program's input. Unless it then succeeds in time, this says why not, in its own last words.
    pub fn finish(mut self) -> Result<(), String> {
        match self.wind_down(self.timeout) {
            Some(status) if status.success() => Ok(()),
            Some(status) => {
                Err(Some(self.last_words()).filter(|said| !said.is_empty()).unwrap_or(status.to_string()))
            }
            None => Err(format!("it got no answer in {} s", self.timeout.as_secs())),
        }
    }

    fn next_line(&mut self, timeout: Duration) -> Result<Vec<u8>, Problem> {
        let started = Instant::now();
        loop {
            match self.lines.recv_timeout(POLL) {
                Ok(line) => return line.map_err(|_| Problem::Flood),
                Err(RecvTimeoutError::Disconnected) => return Err(Problem::Ended(self.status_soon())),
                Err(_) if interrupt::requested() => return Err(Problem::Interrupted),
                Err(_) if started.elapsed() < timeout => {}
                Err(_) if self.group.is_none() => return Err(Problem::Ended(self.status_soon())),
                Err(_) => return Err(Problem::Silent(timeout)),
            }
            // A child of its own may hold the pipe open. Once that is gone, the last lines still arrive.
            if self.child.try_wait().is_ok_and(|status| status.is_some()) {
                self.kill();
            }
        }
    }

    /// A program closes its pipes a moment before it can be waited for.
    fn status_soon(&mut self) -> Option<ExitStatus> {
        soon(|| self.child.try_wait().ok().flatten())
    }

    fn wind_down(&mut self, limit: Duration) -> Option<ExitStatus> {
        self.input = None;
        let started = Instant::now();
        while let Some(left) = limit.checked_sub(started.elapsed()) {
            match self.next_line(left) {
                Ok(_) => {}
                Err(Problem::Ended(status)) => return status,
                Err(_) => break,
            }
        }
        None
    }

    fn failure(&mut self, problem: Problem, request: &str) -> PeerError {
        PeerError { problem, request: request.into(), stderr: self.last_words() }
    }

    /// Kills the program, and returns the end of its stderr.
    fn last_words(&mut self) -> String {
        self.kill();
        self.stderr.text()
    }

    fn kill(&mut self) {
        if let Some(group) = self.group.take() {
            group.end(&mut self.child);
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let lingering = || LINGERING.lock().unwrap_or_else(PoisonError::into_inner);
        let may_end = self.group.is_some() && self.input.is_some() && !lingering().contains(&self.command);
        if may_end && self.wind_down(GRACE).is_none() {
            lingering().insert(self.command.clone());
        }
        self.kill();
    }
}

/// What `look` finds within the time of grace.
fn soon<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match look() {
            None if started.elapsed() < GRACE => thread::sleep(Duration::from_micros(200)),
            found => return found,
        }
    }
}
