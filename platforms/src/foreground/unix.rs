//! Signals for this process are passed to the command.
#![expect(unsafe_code, reason = "they are system calls")]

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, siginfo_t};
use rustix::process::{self, Pid, Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

const PASSED: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];
/// Linux's `si_code` for a signal that no process sent.
const SI_KERNEL: c_int = 0x80;

/// Holds the signals that would end this process, for the command.
pub struct Foreground {
    signals: SignalsInfo<WithRawSiginfo>,
    /// The limit that the command would have had. A simulated volume raises this process's.
    open_files: Rlimit,
}

/// A signal that is meant for the command.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Signal {
    number: c_int,
    /// Whether a key sent it, to the whole process group.
    is_typed: bool,
}

impl Foreground {
    /// Call it before making anything that must be cleaned up.
    pub fn begin() -> io::Result<Self> {
        // What is ignored, as under `nohup`, must be so for the command too.
        let caught = PASSED.into_iter().filter(|&signal| !is_ignored(signal));
        Ok(Self {
            signals: SignalsInfo::new(caught.chain([SIGCHLD]))?,
            open_files: getrlimit(Resource::Nofile),
        })
    }

    /// The signals that have come since the last call.
    pub fn pending(&mut self) -> impl Iterator<Item = Signal> {
        self.signals.pending().filter_map(Signal::of)
    }

    /// Runs the command to its end. On Linux it dies with this thread, be that by `kill -9`.
    pub fn run(&mut self, command: &mut Command) -> io::Result<ExitStatus> {
        if let Some(early) = self.pending().next() {
            return Ok(ExitStatus::from_raw(early.number));
        }
        let open_files = self.open_files;
        let prepare = move || {
            #[cfg(target_os = "linux")]
            process::set_parent_process_death_signal(Some(process::Signal::KILL))?;
            Ok(setrlimit(Resource::Nofile, open_files)?)
        };
        // SAFETY: `prepare` makes two system calls, and neither allocates nor locks.
        let mut child = unsafe { command.pre_exec(prepare) }.spawn()?;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            // The command is in this process group, so it has had what was typed.
            let signals = self.signals.wait().filter_map(Signal::of);
            signals.filter(|signal| !signal.is_typed).for_each(|signal| signal.send(&child));
        }
    }
}

impl Signal {
    /// What a program gets whose reader has gone.
    pub const BROKEN_PIPE: Self = Self { number: libc::SIGPIPE, is_typed: true };

    fn of(info: siginfo_t) -> Option<Self> {
        let is_typed = info.si_code == SI_KERNEL && [SIGINT, SIGQUIT].contains(&info.si_signo);
        (info.si_signo != SIGCHLD).then_some(Self { number: info.si_signo, is_typed })
    }

    /// Sends it to a child that has not been waited for, or if it was typed to the group that the child leads.
    pub fn send(self, child: &Child) {
        let kill = if self.is_typed { process::kill_process_group } else { process::kill_process };
        let _ =
            process::Signal::from_named_raw(self.number).map(|signal| kill(Pid::from_child(child), signal));
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with no new action the call only fills in `old`, for which zeroes are a value.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends this process as the command ended, or with 128 and its signal's number.
pub fn exit_like(status: ExitStatus) -> ! {
    // A shell leaves its loop only if its child died of the interrupt.
    if status.signal() == Some(SIGINT) {
        let _ = signal_hook::low_level::emulate_default_handler(SIGINT);
    }
    std::process::exit(status.code().unwrap_or(128 + status.signal().unwrap_or_default()))
}
