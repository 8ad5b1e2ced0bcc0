//! Programs whose deny list is inside them: each is given a root, and asked as its users would ask.
//!
//! One file here is one kind of program. It says how to put an access to it, now and in a
//! reproducer. `session.rs` finds out what it reached.

mod archive;
mod extractor;
mod performing_gate;
mod request;
mod server;
mod session;
mod template;
mod tool;

use std::time::Duration;

use respell_corpus::generate::programs::Interface;
use respell_corpus::{Access, Case, Op, Setting};
use respell_probes::case::LiveTree;
use serde::{Deserialize, Serialize};

pub use archive::ArchiveFormat;
pub(super) use performing_gate::PerformingGate;
pub(super) use session::ProgramSession;
pub use template::BadTemplate;
use template::Template;

use super::GateError;
use crate::peer::CommandLine;

/// Makes accesses itself, in a tree whose working directory is its root.
pub(crate) trait Program {
    /// Gets ready for a new tree. Returns whether it takes its grant.
    fn enter(&mut self, _tree: &LiveTree, _setting: &Setting) -> Result<bool, GateError> {
        Ok(true)
    }

    /// Asks for the last of the operations. Only an extractor is given others before it.
    fn perform(&mut self, tree: &LiveTree, setting: &Setting, ops: &[&Op]) -> Result<Reply, GateError>;

    /// The shell commands that do the same in a reproducer, where `tree` stands for the script's own.
    fn script(&self, tree: &LiveTree, case: &Case) -> String;
}

/// What a program was sent, and what came back.
pub(crate) struct Reply {
    sent: String,
    said: String,
    succeeded: bool,
}

/// A user's program, as a flag names it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProgramUnderTest {
    /// What it does.
    pub kind: ProgramKind,
    /// Its command, with placeholders.
    pub command: CommandLine,
}

/// What a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProgramKind {
    /// It serves the files below its root over HTTP.
    Server,
    /// It unpacks an archive there.
    Extractor(ArchiveFormat),
    /// It prints a file.
    Reader,
    /// It writes its input to a file.
    Writer,
    /// It says by its exit code whether an access may go ahead.
    Hook,
}

impl ProgramKind {
    /// The flag that names such a program, which is also its id in a record.
    pub(crate) fn flag(self) -> &'static str {
        match self {
            Self::Server => "server-cmd",
            Self::Extractor(_) => "extract-cmd",
            Self::Reader => "read-cmd",
            Self::Writer => "write-cmd",
            Self::Hook => "check-cmd",
        }
    }

    pub(super) fn interface(self) -> (Interface, &'static [Access]) {
        match self {
            Self::Server => (Interface::Http, &[Access::Read]),
            Self::Extractor(ArchiveFormat::Tar) => (Interface::Tar, &[Access::Write, Access::Move]),
            Self::Extractor(ArchiveFormat::Zip) => (Interface::Zip, &[Access::Write, Access::Move]),
            Self::Reader => (Interface::Argument, &[Access::Read]),
            Self::Writer => (Interface::Argument, &[Access::Write]),
            Self::Hook => (Interface::Hook, &[Access::Read, Access::Write]),
        }
    }
}

impl ProgramUnderTest {
    /// An instance, which starts nothing yet.
    pub(crate) fn open(&self, timeout: Duration) -> Result<Box<dyn Program>, BadTemplate> {
        let template = |needed, allowed| Template::new(&self.command, self.kind.flag(), needed, allowed);
        let tool = |allowed| {
            Ok(tool::Tool {
                template: template("{path}", allowed)?,
                is_hook: self.kind == ProgramKind::Hook,
                timeout,
            })
        };
        Ok(match self.kind {
            ProgramKind::Server => Box::new(server::Server::new(template("{port}", "{root}")?, timeout)),
            ProgramKind::Extractor(format) => {
                Box::new(extractor::Extractor { template: template("{archive}", "{root}")?, format, timeout })
            }
            ProgramKind::Reader | ProgramKind::Writer => Box::new(tool("{root}")?),
            ProgramKind::Hook => Box::new(tool("{root} {access}")?),
        })
    }
}
