//! `respell tables`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::publish;
use anyhow::{Context, ensure};
use respell_corpus::{Evidence, Name, SandboxId, curated};
use respell_model::filesystem;
use respell_reports::markdown;
use respell_reports::record::{self, Judge, Record, Stored};
use respell_reports::scenarios::Scenarios;

use super::inputs;
use crate::cli::exit::{Outcome, Status, Usage};

const RECORDINGS: &str = "corpus/data/recordings";
const CURATED: &str = "corpus/data/recordings/curated.json";

/// Write the tables of a respell checkout from its recordings
///
/// It reads corpus/data/recordings/ and writes docs/tables.md, docs/claims.md and reports/survey.json.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  respell tables --check
  respell run --all --cases 0 --out fresh && respell tables --record-cases fresh")]
pub struct Args {
    /// Write nothing, and exit 1 if a file is not what would be written
    #[arg(long)]
    check: bool,
    /// First add the curated cases of this run to corpus/data/recordings/curated.json
    #[arg(long, value_name = "DIR", conflicts_with = "check")]
    record_cases: Option<PathBuf>,
    /// The checkout
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
}

impl Args {
    pub fn run(self) -> Outcome {
        let recordings = inputs::recordings_in(&self.root.join(RECORDINGS))
            .context("run this in a checkout of respell, or give --root")
            .usage()?;
        let curated_file = self.root.join(CURATED);
        if let Some(run) = &self.record_cases {
            record_cases(run, &curated_file).usage()?;
        }
        let sources: Vec<_> = recordings.iter().map(|recording| (recording, Evidence::Recorded)).collect();
        let no_run = Record::default();
        let report = publish::surveyed(&no_run, &sources, record::load(&curated_file).usage()?);
        let files = [
            ("docs/tables.md", markdown::tables(&report)),
            ("docs/claims.md", markdown::claims(&report.survey)),
            ("reports/survey.json", serde_json::to_string_pretty(&Stored::new(&report.survey))? + "\n"),
        ];
        let mut status = Status::Clean;
        for (name, text) in files {
            let path = self.root.join(name);
            let old = fs::read_to_string(&path).unwrap_or_default();
            let old = old.trim_start_matches('\u{feff}');
            if old.lines().eq(text.lines()) {
                writeln!(io::stdout(), "{name} is up to date")?;
            } else if self.check {
                let line = old.lines().zip(text.lines()).take_while(|(old, new)| old == new).count() + 1;
                writeln!(
                    io::stdout(),
                    "{name} differs from the recordings at line {line}; run `respell tables`"
                )?;
                status = Status::Findings;
            } else {
                record::save_text(&path, &text)?;
                writeln!(io::stdout(), "{name} is written")?;
            }
        }
        Ok(status)
    }
}

/// Keeps what means the same on every machine: the built-in judges, on volumes that respell made.
fn record_cases(run: &Path, file: &Path) -> anyhow::Result<()> {
    let mut record = inputs::read(&[run.into()])?.record;
    let is_made = |volume: &str| volume.parse().ok().and_then(filesystem::model).is_some();
    let is_built_in = |judge: &Judge| match judge {
        Judge::Gate(id) => id == "production",
        Judge::Sandbox(id) => id.parse::<SandboxId>().is_ok(),
    };
    record.platforms.retain(|platform| is_made(&platform.id));
    record
        .scenarios
        .retain(|it| it.evidence == Evidence::Live && is_made(&it.volume) && is_built_in(&it.judge));
    ensure!(
        !record.scenarios.is_empty(),
        "{} has no curated case that ran live on a named volume",
        Name::from(run)
    );
    record.scenarios.iter_mut().for_each(|cell| cell.evidence = Evidence::Recorded);
    let mut scenarios = record::load::<Scenarios>(file)?.overlaid(&record);
    scenarios.rows.retain(|row| curated().iter().any(|case| case.id == row.scenario));
    Ok(record::save_text(file, &scenarios.text()?)?)
}
