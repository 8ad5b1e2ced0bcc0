//! The record of a run: what ran where, and what was found.

mod cell;
mod coverage;
mod finding;
mod platform;
mod verdict;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use respell_corpus::Evidence;
use serde::{Deserialize, Serialize};

pub use cell::{Cell, Ruling};
pub use coverage::Coverage;
pub use finding::{Finding, FindingKind, Findings, Group, Judge, Waiver};
pub use platform::{Counts, Platform, PlatformKind, Skipped};
pub use verdict::{Doubt, RunVerdict};

pub(crate) use crate::store::save_synced;
pub use crate::store::{
    FORMAT, HALF_WRITTEN, LARGEST_FILE, StoreError, Stored, load, save, save_text, to_json,
};

/// What a record is called in a run's output directory.
pub const FILE_NAME: &str = "record.json";

/// All that a run, or several merged, came to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Record {
    /// The version of this format.
    pub format: u32,
    /// The release that wrote it.
    pub respell: String,
    /// The seeds that cases were generated from.
    pub seeds: Vec<u64>,
    /// The gates that were under test.
    pub gates: Vec<GateInfo>,
    /// The kind of the saved finding, if the run replayed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replays: Option<FindingKind>,
    /// The totals.
    pub summary: Summary,
    /// Each volume and sandbox, run or not.
    pub platforms: Vec<Platform>,
    /// The findings, grouped by cause, those that fail the run first.
    pub findings: Vec<Finding>,
    /// What came of each curated case.
    pub scenarios: Vec<Cell>,
}

/// A record is written with its verdict first.
impl Serialize for Record {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Written<'a> {
            #[serde(flatten)]
            verdict: RunVerdict,
            #[serde(flatten, serialize_with = "Record::serialize")]
            record: &'a Record,
        }
        Written { verdict: self.verdict(), record: self }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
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
    /// Those that it performed on simulated volumes.
    #[serde(default)]
    pub simulated_cases: u64,
    /// Live cases that reached a forbidden object by another spelling or a link.
    pub respelled_or_linked: u64,
    /// Live cases that were run again in a sandbox, for each sandbox.
    pub sandboxed: u64,
    /// Cases whose operation failed by itself. They count nowhere else.
    pub inconclusive: u64,
    /// Forbidden accesses that were performed live, and admitted.
    pub holes: u64,
    /// Those on simulated volumes.
    #[serde(default)]
    pub simulated_holes: u64,
    /// Those that were admitted, and that a recording says would get through.
    #[serde(default)]
    pub predicted_holes: u64,
    /// Controls that were refused.
    pub false_refusals: u64,
    /// Other harmless accesses that were refused.
    pub over_denies: u64,
    /// Known differences.
    pub residuals: u64,
    /// Differences with no known cause.
    pub unexplained: u64,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            format: FORMAT,
            respell: env!("CARGO_PKG_VERSION").into(),
            seeds: vec![],
            gates: vec![],
            replays: None,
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
        let mut platforms = BTreeMap::<_, Platform>::new();
        for record in records {
            all.seeds.extend(record.seeds);
            all.gates.extend(record.gates);
            all.scenarios.extend(record.scenarios);
            all.replays = all.replays.or(record.replays);
            for platform in record.platforms {
                match platforms.entry((platform.kind, platform.id.clone())) {
                    Entry::Occupied(known) => known.into_mut().merge(platform),
                    Entry::Vacant(vacant) => drop(vacant.insert(platform)),
                }
            }
            record.findings.into_iter().for_each(|finding| findings.add(finding));
        }
        sort_distinct(&mut all.seeds);
        sort_distinct(&mut all.gates);
        sort_distinct(&mut all.scenarios);
        all.platforms.extend(platforms.into_values());
        all.platforms.sort_by_key(|platform| (platform.kind, platform.evidence));
        all.findings = findings.by_root_cause();
        all.summary = all.summarize();
        all
    }

    /// Whether any finding fails the run.
    pub fn fails(&self) -> bool {
        self.failing().next().is_some()
    }

    /// The findings that do.
    pub fn failing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.fails())
    }

    fn summarize(&self) -> Summary {
        let total = |kind, only: Option<Evidence>| {
            let mut counts = Counts::default();
            let wanted = |platform: &&Platform| {
                platform.kind == kind && only.is_none_or(|only| platform.evidence == only)
            };
            self.platforms.iter().filter(wanted).for_each(|platform| counts += platform.counts);
            counts
        };
        let count = |wanted: &dyn Fn(&Finding) -> bool| {
            self.findings.iter().filter(|it| wanted(it)).map(|it| it.count).fold(0, u64::saturating_add)
        };
        let found = |kind| count(&|it| it.kind == kind);
        let holes = |evidence| count(&|it| (it.kind, it.evidence) == (FindingKind::Hole, evidence));
        let live = total(PlatformKind::Volume, Some(Evidence::Live));
        Summary {
            cases: total(PlatformKind::Volume, None).cases,
            live_cases: live.cases,
            simulated_cases: total(PlatformKind::Volume, Some(Evidence::Simulated)).cases,
            respelled_or_linked: live.respelled_or_linked,
            sandboxed: total(PlatformKind::Sandbox, Some(Evidence::Live)).cases,
            inconclusive: total(PlatformKind::Volume, None).inconclusive,
            holes: holes(Evidence::Live),
            simulated_holes: holes(Evidence::Simulated),
            predicted_holes: holes(Evidence::Predicted),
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
