//! What the kernel answered about one pair of names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Answer;
use crate::Name;

/// One name created in a fresh directory, and another tried against it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairResult {
    /// The name that was created.
    pub first: Name,
    /// The name that was tried.
    pub second: Name,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: PairOutcome,
}

/// What came of a [`PairResult`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PairOutcome {
    /// The first name was created.
    Created(Replies),
    /// It was not.
    Refused {
        /// The error.
        refused: String,
    },
    /// The driver hung or crashed.
    Hung {
        /// The name that it was given.
        hung: Name,
    },
}

/// What the second name of a [`PairResult`] did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replies {
    /// A lookup just after the first name was created.
    pub warm: Reply,
    /// The same, where the second name had been looked up while the directory was empty.
    pub primed: Reply,
    /// A lookup after mounting the volume again, where that can be done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cold: Option<Reply>,
    /// An exclusive create: `same` if the name was said to exist.
    pub create: Reply,
    /// How the directory lists the first name.
    pub stored: Name,
    /// The last component of the second name's `realpath`, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub realpath: Option<Name>,
    /// What only macOS or Windows can be asked.
    #[serde(flatten)]
    pub system: Box<SystemAnswers>,
}

/// The part of a [`PairResult`] that only one system can be asked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SystemAnswers {
    /// macOS: the last component of `F_GETPATH`, on the file that the second name opens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub getpath: Option<Name>,
    /// macOS: `pathconf(_PC_CASE_SENSITIVE)` of the second name: `0`, `1`, or the error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_sensitive: Option<String>,
    /// macOS: whether Seatbelt takes the two for one name, by kind of rule and state of the second.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub seatbelt: BTreeMap<String, Reply>,
    /// Windows: the lookup again, with both names given through verbatim paths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verbatim: Option<Reply>,
}

/// The kernel's reply to one operation on the second name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    /// It is the first.
    Same,
    /// It is not.
    Distinct,
    /// An error other than "exists" and "not found".
    #[serde(untagged)]
    Error(String),
}

impl Replies {
    /// Every reply.
    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        [&self.warm, &self.primed, &self.create].into_iter().chain(&self.cold)
    }
}

impl PairResult {
    /// What this order of the two names says of them.
    pub fn answer(&self) -> Answer {
        match &self.outcome {
            PairOutcome::Created(seen) if seen.replies().any(|reply| *reply == Reply::Same) => Answer::Merged,
            PairOutcome::Created(seen) if seen.create == Reply::Distinct => Answer::Distinct,
            PairOutcome::Created(_) | PairOutcome::Refused { .. } => Answer::Refused,
            PairOutcome::Hung { .. } => Answer::NotMeasured,
        }
    }
}
