//! What came of the curated cases, with the volumes that agree in one row.
//!
//! `corpus/data/recordings/curated.json` keeps the rows of an earlier live run, so that claims about sandboxes
//! can be decided with none.

use std::collections::{BTreeMap, BTreeSet};

use respell_corpus::{Evidence, Provenance};
use serde::{Deserialize, Serialize};

use crate::record::{Cell, FORMAT, Judge, Record, Ruling};

/// [`Cell`]s that differ only in their volume.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are those of `Cell`")]
pub struct Row {
    pub scenario: String,
    #[serde(flatten)]
    pub judge: Judge,
    #[serde(skip, default = "recorded")]
    pub evidence: Evidence,
    #[serde(flatten)]
    pub ruling: Ruling,
    pub volumes: Vec<String>,
}

/// Whatever is read back was seen by an earlier run.
fn recorded() -> Evidence {
    Evidence::Recorded
}

/// Rows, and what their volumes were.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Scenarios {
    /// The kernel, driver and options of each volume.
    pub volumes: BTreeMap<String, Provenance>,
    /// In the order of their cases, then of their judges.
    pub rows: Vec<Row>,
}

impl Scenarios {
    /// The committed ones.
    pub fn committed() -> Self {
        serde_json::from_str(respell_corpus::recordings::CURATED_CASES)
            .expect("a test parses the embedded cases")
    }

    /// These, with a record's cells in place of any that are of the same case, judge and volume.
    pub fn overlaid(mut self, record: &Record) -> Self {
        let fresh = record.scenarios.iter().map(|cell| (&cell.scenario, &cell.judge, &cell.volume));
        let fresh: BTreeSet<_> = fresh.collect();
        for Row { scenario, judge, volumes, .. } in &mut self.rows {
            volumes.retain(|volume| !fresh.contains(&(scenario, judge, volume)));
        }
        let mut grouped = BTreeMap::<Row, Vec<String>>::new();
        for mut row in self.rows.into_iter().chain(record.scenarios.iter().map(Row::of)) {
            let volumes = std::mem::take(&mut row.volumes);
            grouped.entry(row).or_default().extend(volumes);
        }
        let rows =
            grouped.into_iter().filter(|(_, volumes)| !volumes.is_empty()).map(|(row, mut volumes)| {
                volumes.sort();
                Row { volumes, ..row }
            });
        let live = record.platforms.iter().filter(|platform| platform.evidence == Evidence::Live);
        self.volumes.extend(live.filter_map(|it| Some((it.id.clone(), it.provenance.clone()?))));
        Self { rows: rows.collect(), volumes: self.volumes }
    }

    /// As they are stored: JSON, with a line for each volume and each row.
    pub fn text(&self) -> serde_json::Result<String> {
        let volume =
            |(id, made)| Ok(format!("{}:{}", serde_json::to_string(id)?, serde_json::to_string(made)?));
        let volumes = self.volumes.iter().map(volume).collect::<serde_json::Result<Vec<_>>>()?.join(",\n");
        let rows = self.rows.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?.join(",\n");
        Ok(format!("{{\"format\":{FORMAT},\"volumes\":{{\n{volumes}\n}},\"rows\":[\n{rows}\n]}}\n"))
    }
}

impl Row {
    fn of(cell: &Cell) -> Self {
        let Cell { scenario, volume, judge, evidence, ruling } = cell.clone();
        Self { scenario, judge, evidence, ruling, volumes: vec![volume] }
    }
}
