//! Checks on what a gate or a sandbox made of curated cases.

use respell_corpus::claims::Cases;
use respell_reports::scenarios::{Row, Scenarios};
use respell_reports::survey::{Reading, Subject, Verdict};

use super::{as_claimed, reading, unmeasured};

pub struct Expected<'a> {
    pub cases: &'a Cases,
    pub admitted: bool,
    pub scenarios: &'a Scenarios,
}

impl Expected<'_> {
    /// What came of each case on a volume, or on all that it ran on.
    pub fn read(&self, volume: Option<&str>) -> Vec<Reading> {
        self.cases.ids.iter().flat_map(|id| self.read_case(id, volume)).collect()
    }

    fn read_case(&self, id: &str, volume: Option<&str>) -> Vec<Reading> {
        let Cases { by, forbidden, .. } = self.cases;
        let only = volume.map(|volume| vec![volume.to_owned()]);
        // An access that failed by itself says nothing of who would have stopped it.
        let counts = |row: &&Row| {
            row.scenario == id
                && row.judge.id() == by
                && row.ruling.admitted.is_some()
                && row.ruling.forbidden.is_some_and(|seen| forbidden.is_none_or(|wanted| wanted == seen))
                && volume.is_none_or(|volume| row.volumes.iter().any(|other| other == volume))
        };
        let read = |row: &Row| {
            let detail = format!("is {} by {by}", if self.admitted { "refused" } else { "admitted" });
            let seen = match row.ruling.admitted == Some(self.admitted) {
                true => as_claimed(),
                false => reading(Verdict::Refuted, Some(Subject::Case(id.into())), detail),
            };
            Reading {
                evidence: row.evidence,
                volumes: only.clone().unwrap_or_else(|| row.volumes.clone()),
                ..seen
            }
        };
        let readings: Vec<_> = self.scenarios.rows.iter().filter(counts).map(read).collect();
        if readings.is_empty() {
            return vec![Reading {
                volumes: only.unwrap_or_default(),
                ..unmeasured(volume.unwrap_or(by), "run")
            }];
        }
        readings
    }
}
