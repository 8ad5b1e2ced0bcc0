//! Who performs an access: this process, or a probe in a sandbox.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use respell_corpus::{Confinement, Name, Op, Outcome, PathType, RulePath, SandboxId};
use respell_platforms::Scratch;
use respell_platforms::sandbox::{self, Launch};
use respell_probes::case::child::{Ready, Task};
use respell_probes::case::{ECHO, LiveTree};

use crate::peer::{Peer, PeerError};

/// A built-in sandbox's probe answers for a whole batch at once, on a machine that may be emulated.
pub const PROBE_TIMEOUT: Duration = Duration::from_secs(100);

/// Makes accesses, and says what each reached.
pub trait Performer {
    /// One outcome for each task, in order.
    fn perform(&mut self, tasks: &[Task]) -> io::Result<Vec<Outcome>>;

    /// The outcome of one operation.
    fn attempt(&mut self, tree: &LiveTree, search_path: &[Name], op: &Op) -> io::Result<Outcome> {
        let task =
            Task { tree: tree.clone(), search_path: search_path.into(), changes: vec![], access: op.clone() };
        Ok(self.perform(&[task])?.remove(0))
    }

    /// Whether each change succeeds. It stops at the first that does not.
    fn change(&mut self, tree: &LiveTree, changes: &[Op]) -> io::Result<bool> {
        for change in changes {
            if let Outcome::Failed(_) = self.attempt(tree, &[], change)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// This thread, with nothing to stop it.
pub struct InProcess;

impl Performer for InProcess {
    fn perform(&mut self, tasks: &[Task]) -> io::Result<Vec<Outcome>> {
        Ok(tasks.iter().map(Task::run).collect())
    }
}

/// `respell probe`, running in a sandbox.
pub struct Probe {
    peer: Peer,
    /// What it was launched with, to quote in an error.
    grant: String,
    pub ready: Ready,
}

impl Probe {
    /// Starts the command, and waits until the probe is confined.
    pub fn start(command: Command, timeout: Duration, grant: String) -> Result<Self, PeerError> {
        let mut peer = Peer::start(command, timeout)?;
        Ok(Self { ready: peer.receive(&grant)?, peer, grant })
    }

    /// What `command` makes of the launch of a probe under these grants.
    pub fn launch<T>(
        grants: &[Confinement],
        scratch: &Scratch,
        command: impl FnOnce(&Launch<'_>) -> io::Result<T>,
    ) -> io::Result<T> {
        let (respell, args) = (&std::env::current_exe()?, &["probe".into()]);
        command(&Launch { grants, respell, args, helpers: &[Path::new(ECHO)], scratch })
    }
}

impl Performer for Probe {
    fn perform(&mut self, tasks: &[Task]) -> io::Result<Vec<Outcome>> {
        self.peer.send(&[serde_json::to_string(tasks)?]);
        let outcomes: Vec<Outcome> = self.peer.receive(&self.grant).map_err(io::Error::other)?;
        (outcomes.len() == tasks.len())
            .then_some(outcomes)
            .ok_or(io::Error::other("it answered for another number of cases"))
    }
}

/// A performer that the kernel keeps to `directory`, on a system that can do that.
pub fn kept_to(directory: &Path, scratch: &Scratch) -> io::Result<Box<dyn Performer>> {
    let sandboxes = [SandboxId::Landlock, SandboxId::Bwrap, SandboxId::Seatbelt].map(sandbox::get);
    let Some(sandbox) = sandboxes.into_iter().find(|sandbox| sandbox.support().is_ok()) else {
        return Ok(Box::new(InProcess));
    };
    let all = Confinement {
        write: vec![RulePath { path: "/".into(), path_type: PathType::Dir }],
        ..Confinement::default()
    };
    let command = Probe::launch(&[all.below(&directory.into())], scratch, |launch| sandbox.command(launch))?;
    Ok(Box::new(Probe::start(command, PROBE_TIMEOUT, String::new()).map_err(io::Error::other)?))
}
