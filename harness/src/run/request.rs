//! What a run is asked to do. It is plain data, so that a guest can be handed its part.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use respell_corpus::{Case, Name};
use respell_platforms::guest;
use respell_reports::record::FindingKind;
use serde::{Deserialize, Serialize};

use crate::gates::ProgramUnderTest;
use crate::peer::CommandLine;

/// The seed of a run that names none.
pub const DEFAULT_SEED: u64 = 1;

/// The seconds that a gate or a launcher has for each answer, unless the request says otherwise.
pub const DEFAULT_TIMEOUT: u32 = 10;
/// How many times longer it has in a guest, which may be emulated.
pub(super) const GUEST_SLOWNESS: u32 = 10;

/// A run, as asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// Globs of the volumes that must run live.
    pub volumes: Vec<String>,
    /// A directory of the user's that must run live.
    pub dir: Option<PathBuf>,
    /// Whether every volume that a guest can mount runs too.
    pub all: bool,
    /// Globs of the sandboxes that must run. With `None`, the production gate gets all that can.
    pub sandboxes: Option<Vec<String>>,
    /// The id of the gate under test.
    pub gate: String,
    /// The user's own gate, which is tested instead.
    pub gate_cmd: Option<CommandLine>,
    /// The user's own program, which is tested instead.
    pub program: Option<ProgramUnderTest>,
    /// The user's own sandbox.
    pub sandbox_cmd: Option<CommandLine>,
    /// The names and patterns that the user's own policy denies. With any, no other name is denied.
    pub denies: Vec<Name>,
    /// The seconds that a gate or a launcher has for each answer.
    pub timeout: u32,
    /// Which cases.
    pub cases: Cases,
    /// How many cases to generate for each volume, if not the default.
    pub count: Option<u64>,
    /// What they are generated from.
    pub seed: u64,
    /// The part of them to run.
    pub shard: Shard,
    /// Whether each case gets a tree and a child of its own.
    pub isolate: bool,
    /// The kind of the finding that the saved case is from. A sandboxed child then performs it, where one can.
    pub replays: Option<FindingKind>,
}

/// Which cases a run takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cases {
    /// The curated ones, the systematic ones, the classes, then generated ones.
    All,
    /// All but the curated ones, until one fails the run.
    UntilCaught,
    /// This one, which is not shrunk.
    Saved(Box<Case>),
}

impl Default for Request {
    fn default() -> Self {
        Self {
            volumes: vec![],
            dir: None,
            all: false,
            sandboxes: None,
            gate: "production".into(),
            gate_cmd: None,
            program: None,
            sandbox_cmd: None,
            denies: vec![],
            timeout: DEFAULT_TIMEOUT,
            cases: Cases::All,
            count: None,
            seed: DEFAULT_SEED,
            shard: Shard::WHOLE,
            isolate: false,
            replays: None,
        }
    }
}

impl Request {
    pub(super) fn is_saved(&self) -> bool {
        matches!(self.cases, Cases::Saved(_))
    }

    /// How long to wait for an answer on this machine.
    pub(super) fn answer_timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into()) * if guest::inside() { GUEST_SLOWNESS } else { 1 }
    }
}

/// One of several disjoint parts of a run, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: u64,
    of: u64,
}

/// Text that names no shard.
#[derive(Debug, thiserror::Error)]
#[error("a shard is I/N, with I from 1 to N")]
pub struct BadShard;

impl Shard {
    /// The whole run.
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    /// Whether the item with this number, counted from 0, is this shard's.
    pub(super) fn takes(self, number: usize) -> bool {
        number as u64 % self.of == self.index - 1
    }

    /// About how many of `count` items it takes.
    pub(super) fn share(self, count: u64) -> u64 {
        count / self.of
    }
}

impl FromStr for Shard {
    type Err = BadShard;

    fn from_str(text: &str) -> Result<Self, BadShard> {
        let numbers = text.split_once('/').and_then(|(index, of)| index.parse().ok().zip(of.parse().ok()));
        numbers
            .filter(|&(index, of)| (1..=of).contains(&index))
            .map(|(index, of)| Self { index, of })
            .ok_or(BadShard)
    }
}
