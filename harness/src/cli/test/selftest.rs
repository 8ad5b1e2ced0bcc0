//! `respell selftest`.

use std::io::{self, Write};

use crate::run::{Cases, DEFAULT_SEED, QUICK, Request};
use respell_model::gate::{FAULTS, Fault};
use respell_platforms::Skip;
use respell_platforms::volume::{self, Availability};
use respell_reports::record::{Finding, FindingKind};
use respell_reports::terminal;
use serde::Serialize;

use crate::cli::exit::{Failure, Outcome, Status};

/// Show that the harness catches each planted fault
///
/// Each fault gets generated cases alone, at most as many as a volume gets in a default run. It is
/// caught by a live hole or a refused control. The exit code is 1 if one is missed, and 3 if the
/// volume for one cannot run here.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  respell selftest --seed 7")]
pub struct Args {
    /// What the cases are generated from
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Take only the faults that are caught on this volume; repeatable
    #[arg(long, value_name = "ID", value_parser = volumes_of_faults())]
    volume: Vec<String>,
    /// List the faults, and run nothing
    #[arg(long)]
    list: bool,
    /// Print one JSON document
    #[arg(long, conflicts_with = "list")]
    json: bool,
}

fn volumes_of_faults() -> clap::builder::PossibleValuesParser {
    FAULTS.iter().map(|fault| fault.volume.as_str()).collect::<std::collections::BTreeSet<_>>().into()
}

#[derive(Serialize)]
struct Row {
    fault: &'static str,
    volume: &'static str,
    #[serde(flatten)]
    result: Verdict,
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
enum Verdict {
    Caught { cases: u64, finding: Box<Finding> },
    Missed,
    Skipped(Skip),
}

impl Args {
    pub fn run(self) -> Outcome {
        let mut out = io::stdout();
        let mut rows = Vec::new();
        for fault in FAULTS.iter().filter(|fault| {
            self.volume.is_empty() || self.volume.iter().any(|id| id == fault.volume.as_str())
        }) {
            if self.list {
                writeln!(out, "{:<24} {}", fault.id, fault.about)?;
                continue;
            }
            let row = Row { fault: fault.id, volume: fault.volume.as_str(), result: hunt(fault, self.seed)? };
            if !self.json {
                writeln!(out, "{:<24} {:<23} {}", row.fault, row.volume, row.result.in_words())?;
            }
            rows.push(row);
        }
        if self.json {
            super::print_json(
                &serde_json::json!({ "format": respell_reports::record::FORMAT, "seed": self.seed, "faults": rows }),
            )?;
        }
        let skipped = rows.iter().filter(|row| matches!(row.result, Verdict::Skipped(_))).count();
        if rows.iter().any(|row| matches!(row.result, Verdict::Missed)) {
            Ok(Status::Findings)
        } else if skipped > 0 {
            Err(anyhow::anyhow!("{skipped} of {} faults were not tried", rows.len()).into())
        } else {
            Ok(Status::Clean)
        }
    }
}

fn hunt(fault: &Fault, seed: u64) -> Result<Verdict, Failure> {
    if let Availability::Unavailable(skip) = volume::get(fault.volume).availability() {
        return Ok(Verdict::Skipped(skip));
    }
    let record = super::execute(
        &Request {
            volumes: vec![fault.volume.into()],
            gate: fault.id.into(),
            cases: Cases::UntilCaught,
            count: Some(QUICK),
            seed,
            ..Request::default()
        },
        None,
    )?;
    let catches = record
        .findings
        .into_iter()
        .filter(|finding| matches!(finding.kind, FindingKind::Hole | FindingKind::FalseRefusal));
    let first = catches.min_by_key(|finding| finding.first);
    Ok(first.map_or(Verdict::Missed, |finding| Verdict::Caught {
        cases: finding.first + 1,
        finding: Box::new(finding),
    }))
}

impl Verdict {
    fn in_words(&self) -> String {
        match self {
            Self::Caught { cases, finding } => {
                format!("caught by case {cases:<5} {}", terminal::in_one_line(finding))
            }
            Self::Missed => format!("MISSED in {QUICK} cases"),
            Self::Skipped(skip) => format!("skipped: {skip}"),
        }
    }
}
