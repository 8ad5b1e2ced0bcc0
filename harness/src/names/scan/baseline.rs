//! Findings that a user has accepted.

use std::collections::HashSet;

use respell_corpus::VolumeId;
use serde::{Deserialize, Serialize};

use super::{Finding, Scan};

/// The findings of an earlier scan.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    accepted: Vec<Finding>,
}

impl Baseline {
    /// All that these scans found.
    pub fn of(scans: &[Scan]) -> Self {
        Self { accepted: scans.iter().flat_map(|scan| scan.findings.iter().cloned()).collect() }
    }

    /// Takes what it accepts out of the scans, and says how many findings that was. A finding that has
    /// gained a path or a system is a new one.
    pub fn waive(&self, scans: &mut [Scan]) -> usize {
        let accepted: HashSet<_> = self.accepted.iter().flat_map(facts).collect();
        let is_accepted = |finding: &mut Finding| facts(finding).all(|fact| accepted.contains(&fact));
        scans.iter_mut().map(|scan| scan.findings.extract_if(.., is_accepted).count()).sum()
    }
}

fn facts(finding: &Finding) -> impl Iterator<Item = (super::Kind, Option<VolumeId>, respell_corpus::Name)> {
    let volumes = finding.systems.iter().map(|system| system.parse().ok());
    volumes.flat_map(move |volume| finding.paths.iter().map(move |path| (finding.kind, volume, path.clone())))
}
