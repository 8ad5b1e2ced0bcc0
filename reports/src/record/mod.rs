//! The record of a run: what ran where, and what was found.

mod cell;
mod finding;
mod store;

use std::ops::AddAssign;

use respell_corpus::{Evidence, Provenance};
use serde::{Deserialize, Serialize};

pub use cell::{Cell, Ruling};
pub use finding::{Finding, FindingKind, Findings, Group, Waiver};
pub(crate) use store::save_synced;
pub use store::{HALF_WRITTEN, LARGEST_FILE, StoreError, Stored, load, save, save_text};

/// The version of every format that this release writes.
pub const FORMAT: u32 = 1;

/// What a record is called in a run's output directory.
pub const FILE_NAME: &str = "record.json";

/// All that a run, or several merged, came to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The version of this format.
    pub format: u32,
    /// The release that wrote it.
    pub respell: String,
    /// The seeds that cases were generated from.
    pub seeds: Vec<u64>,
    /// The gates that were under test.
    pub gates: Vec<GateInfo>,
    /// The totals.
    pub summary: Summary,
    /// Each volume and sandbox, run or not.
    pub platforms: Vec<Platform>,
    /// The findings, grouped by cause, those that fail the run first.
    pub findings: Vec<Finding>,
    /// What came of each curated case.
    pub scenarios: Vec<Cell>,
}

/// A gate under test.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GateInfo {
    /// What findings call it.
    pub id: String,
    /// Its version, as it gave it.
    pub version: String,
}

/// Totals over a record. Every figure counts cases, not groups of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// Distinct cases that were judged, on each volume.
    pub cases: u64,
    /// Those for which this run asked the kernel.
    pub live_cases: u64,
    /// Live cases that reached a denied object by another spelling or a link.
    pub respelled_or_linked: u64,
    /// Live cases that were run again in a sandbox, for each sandbox.
    pub sandboxed: u64,
    /// Cases whose operation failed by itself. They count nowhere else.
    pub inconclusive: u64,
    /// Forbidden accesses that were admitted.
    pub holes: u64,
    /// Controls that were refused.
    pub false_refusals: u64,
    /// Other harmless accesses that were refused.
    pub over_denies: u64,
    /// Known differences.
    pub residuals: u64,
    /// Differences with no known cause.
    pub unexplained: u64,
}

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
    /// The cases judged on it.
    #[serde(flatten)]
    pub counts: Counts,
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
    /// Of those, the ones that reached a denied object by another spelling or a link.
    pub respelled_or_linked: u64,
    /// Of the judged, the controls.
    pub controls: u64,
    /// Those whose operation failed by itself.
    pub inconclusive: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.cases += other.cases;
        self.forbidden += other.forbidden;
        self.respelled_or_linked += other.respelled_or_linked;
        self.controls += other.controls;
        self.inconclusive += other.inconclusive;
    }
}

/// The gate or the sandbox that a result is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judge {
    /// A gate, by id.
    Gate(String),
    /// A sandbox, by id.
    Sandbox(String),
}

impl Judge {
    /// The gate's or the sandbox's id.
    pub fn id(&self) -> &str {
        let (Self::Gate(id) | Self::Sandbox(id)) = self;
        id
    }
}

impl Default for Record {
    fn default() -> Self {
        Self {
            format: FORMAT,
            respell: env!("CARGO_PKG_VERSION").into(),
            seeds: vec![],
            gates: vec![],
            summary: Summary::default(),
            platforms: vec![],
            findings: vec![],
            scenarios: vec![],
        }
    }
}

impl Record {
    /// Joins the records of shards, guests and runners into one, in any order.
    pub fn merged(records: impl IntoIterator<Item = Record>) -> Record {
        let mut all = Record::default();
        let mut findings = Findings::default();
        for record in records {
            all.seeds.extend(record.seeds);
            all.gates.extend(record.gates);
            all.scenarios.extend(record.scenarios);
            record.platforms.into_iter().for_each(|platform| all.add_platform(platform));
            record.findings.into_iter().for_each(|finding| findings.add(finding));
        }
        sort_distinct(&mut all.seeds);
        sort_distinct(&mut all.gates);
        sort_distinct(&mut all.scenarios);
        all.platforms.sort_by(|a, b| (a.kind, a.evidence, &a.id).cmp(&(b.kind, b.evidence, &b.id)));
        all.findings = findings.by_root_cause();
        all.summary = all.summarize();
        all
    }

    /// Whether any finding fails the run.
    pub fn fails(&self) -> bool {
        self.findings.iter().any(Finding::fails)
    }

    /// Stronger evidence about a platform replaces weaker, and equal evidence adds up.
    fn add_platform(&mut self, new: Platform) {
        match self.platforms.iter_mut().find(|known| (known.kind, &known.id) == (new.kind, &new.id)) {
            Some(known) if new.evidence == known.evidence => known.counts += new.counts,
            Some(known) if new.evidence < known.evidence => *known = new,
            Some(_) => {}
            None => self.platforms.push(new),
        }
    }

    fn summarize(&self) -> Summary {
        let total = |kind, live_only: bool| {
            let mut counts = Counts::default();
            let wanted = |platform: &&Platform| {
                platform.kind == kind && (!live_only || platform.evidence == Evidence::Live)
            };
            self.platforms.iter().filter(wanted).for_each(|platform| counts += platform.counts);
            counts
        };
        let found = |kind| {
            self.findings.iter().filter(|finding| finding.kind == kind).map(|finding| finding.count).sum()
        };
        let live = total(PlatformKind::Volume, true);
        Summary {
            cases: total(PlatformKind::Volume, false).cases,
            live_cases: live.cases,
            respelled_or_linked: live.respelled_or_linked,
            sandboxed: total(PlatformKind::Sandbox, true).cases,
            inconclusive: live.inconclusive,
            holes: found(FindingKind::Hole),
            false_refusals: found(FindingKind::FalseRefusal),
            over_denies: found(FindingKind::OverDeny),
            residuals: found(FindingKind::Residual),
            unexplained: found(FindingKind::Unexplained),
        }
    }
}

fn sort_distinct<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
