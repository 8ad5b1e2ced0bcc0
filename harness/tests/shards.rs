//! Shards are disjoint, and together they come to what the whole run does.

use std::collections::HashSet;
use std::process::Command;

use respell_platforms::live;
use respell_platforms::volume::{self, Volume};
use respell_reports::record::Record;

const SHARDS: u32 = 3;

fn run(volume: &Volume, gate: &str, shard: &str) -> Record {
    let out = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_respell"))
        .args([
            "run",
            "--json",
            "--cases",
            "300",
            "--volume",
            volume.id().as_str(),
            "--gate",
            gate,
            "--shard",
            shard,
        ])
        .arg("--out")
        .arg(out.path())
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The whole run's record, once it is shown to be that of its shards.
fn same_in_shards(volume: &Volume, gate: &str) -> Record {
    let whole = run(volume, gate, "1/1");
    let shards: Vec<Record> =
        (1..=SHARDS).map(|index| run(volume, gate, &format!("{index}/{SHARDS}"))).collect();

    // Merging adds counts up, so a case that two shards took would show below as well.
    let mut curated = HashSet::new();
    for shard in &shards {
        assert!(shard.summary.cases > 0 && shard.summary.cases < whole.summary.cases);
        let own: HashSet<_> = shard.scenarios.iter().map(|cell| &cell.scenario).collect();
        assert!(!own.is_empty() && curated.is_disjoint(&own));
        curated.extend(own);
    }
    let merged = Record::merged(shards.iter().rev().cloned());
    assert_eq!(merged.findings, whole.findings);
    assert_eq!(merged.platforms, whole.platforms);
    assert_eq!(merged, whole);
    whole
}

#[test]
fn for_the_production_gate_and_the_sandboxes() {
    assert!(same_in_shards(volume::temporary(), "production").summary.residuals > 0);
}

#[test]
fn for_a_gate_with_holes() {
    assert!(same_in_shards(volume::temporary(), "deeper-allow-wins").summary.holes > 0);
}

#[test]
fn for_a_gate_with_holes_of_several_causes() {
    let Some(ntfs) = live("ntfs-3g", volume::named("ntfs-3g").unwrap().native()) else { return };
    assert!(same_in_shards(ntfs, "bytes").summary.holes > 0);
}
