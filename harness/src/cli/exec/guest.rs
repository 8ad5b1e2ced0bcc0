//! `exec` in a guest. The command's input, output and signals cross as files in the exchange directory.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use respell_platforms::Scratch;
use respell_platforms::foreground::{Foreground, Signal};
use respell_platforms::guest::{self, Job};
use respell_platforms::volume::{Capacity, Volume};
use rustix::fs::{OFlags, fcntl_setfl};

/// Each grows as the command writes.
const OUTPUTS: [&str; 2] = ["stdout", "stderr"];
/// The next piece of input, which the guest removes to ask for another. An empty one is the end.
const INPUT: &str = "stdin";
/// The signals that the guest has yet to send, likewise.
const SIGNALS: &str = "signals";

const POLL: Duration = Duration::from_millis(10);
/// The most that a pipe holds.
const PIECE: usize = 1 << 20;

pub fn run(
    volume: &Volume,
    command: &[OsString],
    scratch: &Scratch,
    foreground: &mut Foreground,
) -> Result<ExitStatus> {
    let exchange = &scratch.subdirectory("exchange")?;
    let [stdout, stderr] = OUTPUTS.map(|name| File::create_new(exchange.join(name)));
    let outputs = [stdout?, stderr?];
    let input = exchange.join(INPUT);
    // Nothing ends a read of stdin, so this thread is left behind.
    thread::spawn(move || send_input(&input));

    let words = ["exec-relay".into(), exchange.into(), volume.id().as_str().into(), "--".into()];
    let job = Job {
        args: [&words, command].concat(),
        exchange_dir: exchange,
        capacity: Capacity::Cases,
        stall: Duration::MAX,
        on_stderr_line: &mut |line| drop(writeln!(io::stderr(), "{line}")),
    };
    let has_ended = AtomicBool::new(false);
    let (exit, followed) = thread::scope(|scope| {
        let follower = scope.spawn(|| follow(exchange, outputs, foreground, &has_ended));
        let exit = guest::run(volume.id(), job);
        has_ended.store(true, Ordering::Release);
        (exit, follower.join())
    });
    followed.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    Ok(ExitStatus::from_raw(i32::from(exit?.code) << 8))
}

fn send_input(path: &Path) -> io::Result<()> {
    let mut piece = vec![0; PIECE];
    loop {
        let length = io::stdin().read(&mut piece).unwrap_or(0);
        while !post(path, &piece[..length])? {
            thread::sleep(POLL);
        }
        if length == 0 {
            return Ok(());
        }
    }
}

/// Prints the command's output and sends it signals, until the guest has ended.
fn follow(
    exchange: &Path,
    mut outputs: [File; 2],
    foreground: &mut Foreground,
    has_ended: &AtomicBool,
) -> io::Result<()> {
    let (mut signals, mut failure) = (Vec::new(), None);
    loop {
        let is_last = has_ended.load(Ordering::Acquire);
        let ours: [&mut dyn Write; 2] = [&mut io::stdout(), &mut io::stderr()];
        for (theirs, ours) in outputs.iter_mut().zip(ours) {
            if let Err(error) = io::copy(theirs, ours).and_then(|_| ours.flush()) {
                signals.push(Signal::BROKEN_PIPE);
                failure = failure.or(Some(error).filter(|error| error.kind() != io::ErrorKind::BrokenPipe));
            }
        }
        signals.extend(foreground.pending());
        if is_last {
            return failure.map_or(Ok(()), Err);
        } else if !signals.is_empty() && post(&exchange.join(SIGNALS), &serde_json::to_vec(&signals)?)? {
            signals.clear();
        }
        thread::sleep(POLL);
    }
}

/// Leaves a file for the guest, unless it has yet to take the last.
fn post(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let (is_free, unfinished) = (!path.try_exists()?, path.with_extension("part"));
    if is_free {
        fs::write(&unfinished, bytes)?;
        fs::rename(unfinished, path)?;
    }
    Ok(is_free)
}

fn take(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|_| fs::remove_file(path).is_ok())
}

/// The guest's half of `exec`
#[derive(clap::Args)]
pub struct RelayArgs {
    exchange: PathBuf,
    volume: String,
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl RelayArgs {
    pub fn run(self) -> ExitCode {
        super::conclude(self.relay().map_err(Into::into))
    }

    fn relay(&self) -> io::Result<ExitStatus> {
        // These are pipes, since a command that opens `/dev/stdout` would empty a file.
        let mut exec = Command::new(std::env::current_exe()?);
        exec.args(["exec", "--volume", &self.volume, "--"]).args(&self.command).process_group(0);
        let mut child = exec.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let input = self.exchange.join(INPUT);
        child.stdin.take().map(|pipe| thread::spawn(move || receive_input(&input, pipe)));
        let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        let mut outputs = Vec::new();
        for (pipe, name) in pipes.into_iter().flatten().zip(OUTPUTS) {
            fcntl_setfl(&pipe, OFlags::NONBLOCK)?;
            outputs.push((File::from(pipe), File::options().append(true).open(self.exchange.join(name))?));
        }

        let mut piece = vec![0; PIECE];
        loop {
            let (ended, mut moved) = (child.try_wait()?, 0);
            for (pipe, file) in &mut outputs {
                let length = pipe.read(&mut piece).unwrap_or(0);
                file.write_all(&piece[..length])?;
                moved += length;
            }
            if let Some(status) = ended {
                return Ok(status);
            } else if let Some(signals) = take(&self.exchange.join(SIGNALS)) {
                serde_json::from_slice::<Vec<Signal>>(&signals)?
                    .iter()
                    .for_each(|signal| signal.send(&child));
            } else if moved == 0 {
                thread::sleep(POLL * 3);
            }
        }
    }
}

fn receive_input(path: &Path, mut pipe: ChildStdin) -> io::Result<()> {
    loop {
        match take(path) {
            None => thread::sleep(POLL * 3),
            Some(piece) if piece.is_empty() => return Ok(()),
            Some(piece) => pipe.write_all(&piece)?,
        }
    }
}
