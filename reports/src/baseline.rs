//! Findings that are known, and so do not fail a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use respell_corpus::{Access, Causes, Evidence, Residual};
use serde::{Deserialize, Serialize};

use crate::record::{FORMAT, Finding, FindingKind, Judge, Platform, PlatformKind, Record, Waiver};
use crate::text::inert;

/// A list of known findings, as it is kept in a user's repository.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    known: BTreeSet<Known>,
}

/// A kind of finding. It names no case, so that it outlives a change of seed or of release.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    volume: String,
    /// The sandbox whose finding it is, or none for the gate's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sandbox: Option<String>,
    kind: FindingKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    residual: Option<Residual>,
    #[serde(default)]
    cause: Causes,
    access: Access,
    existed: bool,
    /// Only a run with the same evidence can show that it is gone.
    evidence: Evidence,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: FORMAT, known: BTreeSet::new() }
    }
}

impl Baseline {
    /// The record with its known findings waived.
    pub fn waive(&self, mut record: Record) -> Record {
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        self.known
            .iter()
            .for_each(|known| causes.entry(known.whatever_cause()).or_default().push(&known.cause));
        for finding in record.findings.iter_mut().filter(|it| it.fails() || it.is_open_prediction()) {
            // As in a run, `case` explains `case+link`: a shard or another seed may meet only the latter.
            let found = Known::from(&*finding);
            if causes
                .get(&found.whatever_cause())
                .into_iter()
                .flatten()
                .any(|it| it.0.is_subset(&found.cause.0))
            {
                finding.waiver = Some(Waiver::Baseline);
            }
        }
        Record::merged([record])
    }

    /// The known findings that the record's run looked for and did not find.
    pub fn fixed(&self, record: &Record) -> Vec<Known> {
        let found = found_in(record);
        self.known
            .iter()
            .filter(|known| known.was_sought(record) && !found.contains(known))
            .cloned()
            .collect()
    }

    /// The record's findings, and those of this baseline that its run did not look for.
    pub fn renewed(&self, record: &Record) -> Self {
        let unsought = self.known.iter().filter(|known| !known.was_sought(record)).cloned();
        Self { known: unsought.chain(found_in(record)).collect(), ..Self::default() }
    }
}

fn found_in(record: &Record) -> BTreeSet<Known> {
    record.findings.iter().filter(|finding| finding.kind.fails()).map(Known::from).collect()
}

impl Known {
    fn whatever_cause(&self) -> Known {
        Known { cause: Causes::default(), evidence: Evidence::Live, ..self.clone() }
    }

    fn was_sought(&self, record: &Record) -> bool {
        let ran = |kind, id: &str| {
            let is_as_then = |it: &Platform| match self.evidence.is_performed() {
                true => it.evidence.is_performed(),
                false => it.evidence == Evidence::Recorded,
            };
            record
                .platforms
                .iter()
                .any(|it| (it.kind, &*it.id) == (kind, id) && is_as_then(it) && it.counts.cases > 0)
        };
        ran(PlatformKind::Volume, &self.volume)
            && self.sandbox.iter().all(|id| ran(PlatformKind::Sandbox, id))
    }
}

impl From<&Finding> for Known {
    fn from(finding: &Finding) -> Self {
        Self {
            volume: finding.volume.clone(),
            sandbox: matches!(finding.judge, Judge::Sandbox(_)).then(|| finding.judge.id().into()),
            kind: finding.kind,
            residual: finding.residual,
            cause: if finding.residual.is_some() { Causes::default() } else { finding.cause.clone() },
            access: finding.access,
            existed: finding.existed,
            evidence: finding.evidence,
        }
    }
}

impl fmt::Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = self.residual.map_or_else(|| self.cause.to_string(), |residual| residual.to_string());
        let name = if self.existed { "an existing" } else { "an absent" };
        write!(f, "{} ({cause}) on {}: {} of {name} name", self.kind, inert(&self.volume), self.access)?;
        self.sandbox.iter().try_for_each(|sandbox| write!(f, ", under {}", inert(sandbox)))
    }
}
