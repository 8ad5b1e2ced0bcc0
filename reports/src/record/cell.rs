//! What came of a curated case.

use respell_corpus::{Evidence, Residual};
use serde::{Deserialize, Serialize};

use super::finding::{FindingKind, Judge};

/// What a gate or a sandbox made of one curated case on one volume.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    /// The curated case's id.
    pub scenario: String,
    /// The volume's id.
    pub volume: String,
    /// Who judged it.
    #[serde(flatten)]
    pub judge: Judge,
    /// How it is known.
    pub evidence: Evidence,
    /// What came of it.
    #[serde(flatten)]
    pub ruling: Ruling,
}

/// What was true of a case, and what its judge did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ruling {
    /// Whether the access, unconfined, went against the grant. Absent if it failed by itself.
    pub forbidden: Option<bool>,
    /// Whether it was let through. Absent if the question was not put.
    pub admitted: Option<bool>,
    /// The finding that it made, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<FindingKind>,
    /// That finding's residual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub residual: Option<Residual>,
}

impl Ruling {
    /// Whether it was let through, in a word.
    pub fn verdict(self) -> &'static str {
        match (self.forbidden, self.admitted) {
            (None, _) => "inconclusive",
            (_, None) => "not asked",
            (_, Some(true)) => "admitted",
            (_, Some(false)) => "refused",
        }
    }

    /// The verdict, and the residual or other finding that it makes.
    pub fn outcome(self) -> String {
        match (self.residual, self.finding) {
            (Some(residual), Some(FindingKind::Residual)) => format!("{}: {residual}", self.verdict()),
            (_, Some(kind)) => format!("{}: {kind}", self.verdict()),
            (_, None) => self.verdict().into(),
        }
    }
}
