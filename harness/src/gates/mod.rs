//! Gates under test: the interface, the ones that are built in, and those that are other programs.

mod adapters;
mod convert;
mod external;
mod patterns;
mod production;
mod programs;
pub(crate) mod protocol;
mod scope;
mod server;
mod session;
mod tested;
mod witnesses;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use adapters::{ADAPTERS, Adapter};
pub(crate) use convert::checks_at;
pub use production::Production;
pub(crate) use production::met_table;
pub use programs::{ArchiveFormat, BadTemplate, ProgramKind, ProgramUnderTest};
pub use respell_corpus::Access;
pub use respell_gate::{Effect, ExecRule, ExecTarget, FsRules, Grant as Layer};
pub use scope::BadDeny;
pub(crate) use scope::{Scope, names_in, planted};
pub use server::{ServeError, serve};
pub(crate) use session::{Performed, Response, Session};
pub use tested::UnknownGate;
pub(crate) use tested::{GateUnderTest, Origin, Strictness};
pub(crate) use witnesses::Witnesses;

/// Anything that judges paths against a grant.
pub trait Gate {
    /// What the gate is, and what it can be asked. It gets nothing else.
    fn hello(&self) -> Hello;

    /// Replaces the last grant. Its tree already exists. Returns whether the gate can express it.
    fn grant(&mut self, grant: &Grant) -> Result<bool, GateError>;

    /// Judges one access. The path is absolute and otherwise as typed; a command's head is as typed.
    fn check(&mut self, access: Access, path: &Path) -> Result<Verdict, GateError>;

    /// Judges several accesses, in order. The tree does not change meanwhile.
    fn check_all(&mut self, checks: &[(Access, PathBuf)]) -> Result<Vec<Verdict>, GateError> {
        checks.iter().map(|(access, path)| self.check(*access, path)).collect()
    }
}

/// What a gate says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(expecting = "an object with a name and accesses")]
pub struct Hello {
    /// What findings call it.
    pub name: String,
    /// Its version, for the record.
    #[serde(default)]
    pub version: String,
    /// The accesses that it judges.
    pub accesses: Vec<Access>,
    /// Whether a grant may have several layers.
    #[serde(default)]
    pub layers: bool,
    /// Whether names may be other than UTF-8.
    #[serde(default)]
    pub bytes: bool,
    /// Whether it has allows. Without them it is a pure deny list.
    #[serde(default = "yes")]
    pub allows: bool,
    /// Whether it has denies. Without them it is a pure allow list.
    #[serde(default = "yes")]
    pub denies: bool,
    /// Whether it judges an absent name alike on every volume, so that recordings can fail it.
    #[serde(default)]
    pub lexical: bool,
    /// Whether it takes grants whose denies and vetoes are patterns.
    #[serde(default)]
    pub patterns: bool,
}

fn yes() -> bool {
    true
}

impl Hello {
    /// A gate with one layer of allows and denies, on UTF-8 names.
    pub fn new(name: &str, accesses: &[Access]) -> Self {
        Self {
            name: name.into(),
            version: String::new(),
            accesses: accesses.into(),
            layers: false,
            bytes: false,
            allows: true,
            denies: true,
            lexical: false,
            patterns: false,
        }
    }

    /// One of this project's gates, which take everything.
    fn built_in(name: &str) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            layers: true,
            bytes: true,
            lexical: true,
            patterns: true,
            ..Self::new(name, &[Access::Read, Access::Write, Access::Move, Access::Exec])
        }
    }
}

/// A grant as a gate is given it, with absolute paths.
#[derive(Clone, Debug)]
pub struct Grant {
    /// The working directory.
    pub cwd: PathBuf,
    /// The layers. Each must admit.
    pub layers: Vec<Layer>,
    /// Where a bare command is looked for.
    pub search_path: Vec<PathBuf>,
    /// Whether the denies and vetoes are patterns, as they are only if [`Hello::patterns`] asks.
    pub patterns: bool,
}

/// A gate's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It admits the access.
    Allow,
    /// It refuses, for this reason, which may be empty.
    Deny(String),
}

/// A gate that gave no answer. It ends the run.
pub type GateError = Box<dyn std::error::Error + Send + Sync>;
