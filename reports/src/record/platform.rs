//! The volumes and sandboxes of a run, and how much was asked of each.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;

use respell_corpus::{Access, Cause, Evidence, Provenance};
use serde::{Deserialize, Serialize};

use super::Coverage;

/// A volume or a sandbox, and how much was asked of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    /// Its id.
    pub id: String,
    /// Which of the two it is.
    pub kind: PlatformKind,
    /// How its results are known.
    pub evidence: Evidence,
    /// What it was, if it was measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// Why it did not run live, if it did not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Skipped>,
    /// The user's command, if it is a launcher.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Whether it was seen to take any two spellings for one name, if it is a volume that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folds: Option<bool>,
    /// What stood between rule and access in the forbidden accesses that were judged on it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub causes: BTreeSet<Cause>,
    /// For a program that makes accesses itself, how many controls of each kind it served or wrote.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub served: BTreeMap<Access, u64>,
    /// What was covered, if it is a volume that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// The cases judged on it.
    #[serde(flatten)]
    pub counts: Counts,
}

impl Platform {
    /// One of which nothing else is known yet.
    pub fn new(id: &str, kind: PlatformKind, evidence: Evidence) -> Self {
        let (provenance, skipped, command, folds, causes, served, coverage, counts) = Default::default();
        Self {
            id: id.into(),
            kind,
            evidence,
            provenance,
            skipped,
            command,
            folds,
            causes,
            served,
            coverage,
            counts,
        }
    }

    /// Stronger evidence about a platform replaces weaker, and equal evidence adds up.
    pub(super) fn merge(&mut self, new: Self) {
        if new.evidence < self.evidence {
            *self = new;
        } else if new.evidence == self.evidence {
            self.counts += new.counts;
            self.causes.extend(new.causes);
            new.served
                .into_iter()
                .for_each(|(access, count)| *self.served.entry(access).or_default() += count);
            self.coverage = self.coverage.take().into_iter().chain(new.coverage).reduce(Coverage::merge);
            self.folds = self.folds.max(new.folds);
            self.skipped = self.skipped.take().max(new.skipped);
        }
    }
}

/// Whether a platform is a volume or a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlatformKind {
    /// A filesystem.
    Volume,
    /// A confined child.
    Sandbox,
}

/// Why a platform did not run live.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Skipped {
    /// It was to run, and the run ended first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// What was missing.
    pub reason: String,
    /// What would let it run.
    pub remedy: String,
}

/// Cases on one platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Those that were judged.
    pub cases: u64,
    /// Of these, the ones that the grant forbids.
    pub forbidden: u64,
    /// Of those, the ones that a deny on files forbids.
    #[serde(default)]
    pub denied: u64,
    /// Of the forbidden, the ones that got there by another spelling or a link.
    pub respelled_or_linked: u64,
    /// Of the judged, the controls.
    pub controls: u64,
    /// Those that were not judged: the operation failed by itself, or the grant was not taken.
    pub inconclusive: u64,
    /// Of these, the ones whose grant the gate or the launcher did not take.
    #[serde(default)]
    pub declined: u64,
    /// Of those, the ones whose grant has a deny.
    #[serde(default)]
    pub declined_denies: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.cases += other.cases;
        self.forbidden += other.forbidden;
        self.respelled_or_linked += other.respelled_or_linked;
        self.denied += other.denied;
        self.declined += other.declined;
        self.declined_denies += other.declined_denies;
        self.controls += other.controls;
        self.inconclusive += other.inconclusive;
    }
}
