//! `respell selftest`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use respell_corpus::{Case, VolumeId};
use respell_model::gate::{BlindSpot, FAULTS};
use respell_platforms::volume::{self, Availability};
use respell_platforms::{Skip, interrupt};
use respell_reports::record::{Finding, FindingKind};
use respell_reports::terminal;
use serde::Serialize;
use serde_json::json;

use crate::cli::exit::{Failure, Outcome, Status};
use crate::gates::{GateUnderTest, Witnesses};
use crate::run::{Cases, DEFAULT_SEED, QUICK, Request, classes_of_model, run_on};

/// The volume of the gates that miss one code point. It has case, forms and ignorables.
const FOLDING: VolumeId = VolumeId::Simulated(&VolumeId::Ext4Casefold);

/// Show that the harness catches wrong gates
///
/// First each planted fault, then gates that are derived from the right one: each is wrong for one
/// character, code point, length, depth, position in the grant or number of links. Each gets what a
/// volume gets in a default run, less the curated cases, and is caught by a hole or a refused
/// control. The exit code is 1 if one is missed, and 3 if the volume for one cannot run here.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  respell selftest --seed 7")]
pub struct Args {
    /// What the cases are generated from
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Take only the faults that are caught on this volume; repeatable
    #[arg(long, value_name = "ID", value_parser = volumes_of_faults())]
    volume: Vec<String>,
    /// How many gates to derive. The seed chooses them
    #[arg(long, value_name = "N", default_value_t = 500)]
    derived: usize,
    /// List the planted faults, and run nothing
    #[arg(long)]
    list: bool,
    /// Print one JSON document
    #[arg(long, conflicts_with = "list")]
    json: bool,
}

fn volumes_of_faults() -> clap::builder::PossibleValuesParser {
    FAULTS
        .iter()
        .map(|fault| fault.volume)
        .chain([FOLDING])
        .map(VolumeId::as_str)
        .collect::<BTreeSet<_>>()
        .into()
}

#[derive(Serialize)]
struct Row {
    fault: String,
    volume: &'static str,
    #[serde(flatten)]
    result: Verdict,
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
enum Verdict {
    Caught {
        #[serde(skip_serializing_if = "Option::is_none")]
        cases: Option<u64>,
        finding: Box<Finding>,
    },
    Missed,
    Skipped(Skip),
}

impl Args {
    pub fn run(self) -> Outcome {
        let mut out = io::stdout();
        let mut planted = Vec::new();
        for fault in FAULTS.iter().filter(|fault| self.takes(fault.volume)) {
            if self.list {
                writeln!(out, "{:<24} {}", fault.id, fault.about)?;
            } else {
                planted.push(self.row(fault.id.into(), fault.volume, None, |_| true)?);
            }
        }
        if self.list {
            return Ok(Status::Clean);
        }
        let is_missed = |verdict: &Verdict| matches!(verdict, Verdict::Missed);
        let mut derived = Vec::new();
        for (volume, spots) in self.derive() {
            for (spot, witness) in spots.iter().zip(self.witnesses(volume, &spots)?) {
                derived.push(self.row(spot.to_string(), volume, witness, is_missed)?);
            }
        }

        let count =
            |rows: &[Row], is: fn(&Verdict) -> bool| rows.iter().filter(|row| is(&row.result)).count();
        if self.json {
            let format = respell_reports::record::FORMAT;
            super::print_json(
                &json!({ "format": format, "seed": self.seed, "faults": planted, "derived": derived }),
            )?;
        } else {
            for (rows, what) in [(&planted, "planted faults"), (&derived, "derived gates")] {
                let caught = count(rows, |verdict| matches!(verdict, Verdict::Caught { .. }));
                if let Some(permille) = (caught * 1000).checked_div(rows.len()) {
                    writeln!(
                        out,
                        "Caught {caught} of {} {what} ({}.{}%)",
                        rows.len(),
                        permille / 10,
                        permille % 10
                    )?;
                }
            }
        }
        let rows = Vec::from_iter(planted.into_iter().chain(derived));
        match (count(&rows, is_missed), count(&rows, |verdict| matches!(verdict, Verdict::Skipped(_)))) {
            (0, 0) => Ok(Status::Clean),
            (0, skipped) => Err(anyhow::anyhow!("{skipped} of {} faults were not tried", rows.len()).into()),
            _ => Ok(Status::Findings),
        }
    }

    fn takes(&self, volume: VolumeId) -> bool {
        self.volume.is_empty() || self.volume.iter().any(|id| id == volume.as_str())
    }

    /// Different blind spots, one of each family in turn, by the volume that can show them.
    fn derive(&self) -> BTreeMap<VolumeId, Vec<BlindSpot>> {
        let mut families =
            Vec::from_iter(BlindSpot::families().into_iter().map(|spots| (spots, VolumeId::Host)));
        if self.takes(FOLDING) {
            let members = classes_of_model(FOLDING).into_iter().flatten();
            let code_points = members.filter_map(|member| member.as_str()?.parse().ok());
            families.push((code_points.map(BlindSpot::CodePoint).collect(), FOLDING));
        }
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut all = Vec::new();
        for (mut spots, volume) in families.into_iter().filter(|(_, volume)| self.takes(*volume)) {
            rng.shuffle(&mut spots);
            all.extend(spots.into_iter().map(|spot| (spot, volume)).enumerate());
        }
        all.sort_by_key(|(turn, _)| *turn);
        let mut by_volume = BTreeMap::<_, Vec<_>>::new();
        all.into_iter()
            .take(self.derived)
            .for_each(|(_, (spot, volume))| by_volume.entry(volume).or_default().push(spot));
        by_volume
    }

    fn request(&self, gate: &str, volume: VolumeId, cases: Cases) -> Request {
        let (volumes, count, seed) = (vec![volume.into()], Some(QUICK), self.seed);
        Request { volumes, gate: gate.into(), cases, count, seed, ..Request::default() }
    }

    /// For each blind spot, the first case of the volume's run that falls in it.
    fn witnesses(&self, volume: VolumeId, spots: &[BlindSpot]) -> Result<Vec<Option<Case>>, Failure> {
        let witnesses = Witnesses::of(spots);
        if volume::get(volume).native().is_ok() {
            interrupt::watch()?;
            let request = self.request("reference", volume, Cases::UntilCaught);
            run_on(GateUnderTest::witnessing(witnesses.clone()), &request, &())?;
        }
        Ok(witnesses.found())
    }

    /// Runs one wrong gate, and prints its row if that `is_shown`.
    fn row(
        &self,
        fault: String,
        volume: VolumeId,
        witness: Option<Case>,
        is_shown: fn(&Verdict) -> bool,
    ) -> Result<Row, Failure> {
        let row = Row { result: self.hunt(&fault, volume, witness)?, fault, volume: volume.as_str() };
        if !self.json && is_shown(&row.result) {
            writeln!(io::stdout(), "{:<24} {:<23} {}", row.fault, row.volume, row.result.in_words())?;
        }
        Ok(row)
    }

    /// A witness that the kernel shows to be a hole saves the gate a whole run.
    fn hunt(&self, gate: &str, volume: VolumeId, witness: Option<Case>) -> Result<Verdict, Failure> {
        if let Availability::Unavailable(skip) = volume::get(volume).availability() {
            return Ok(Verdict::Skipped(skip));
        }
        for cases in witness.map(|case| Cases::Saved(case.into())).into_iter().chain([Cases::UntilCaught]) {
            let is_whole = cases == Cases::UntilCaught;
            let findings = super::execute(&self.request(gate, volume, cases), None)?.findings.into_iter();
            let catches =
                findings.filter(|it| matches!(it.kind, FindingKind::Hole | FindingKind::FalseRefusal));
            if let Some(finding) = catches.min_by_key(|finding| finding.first) {
                return Ok(Verdict::Caught {
                    cases: is_whole.then_some(finding.first + 1),
                    finding: finding.into(),
                });
            }
        }
        Ok(Verdict::Missed)
    }
}

impl Verdict {
    fn in_words(&self) -> String {
        match self {
            Self::Caught { finding, .. } => format!("caught by {}", terminal::in_one_line(finding)),
            Self::Missed => "MISSED".into(),
            Self::Skipped(skip) => format!("skipped: {skip}"),
        }
    }
}
