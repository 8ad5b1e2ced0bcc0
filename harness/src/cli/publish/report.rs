//! `respell report`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use respell::publish;
use respell_corpus::Name;
use respell_reports::survey::Survey;
use respell_reports::{publication, site};

use super::inputs;
use crate::cli::exit::{Outcome, Status, Usage};

/// Merge the outputs of runs and sweeps into one report
///
/// It writes record.json, a site that opens at index.html, summary.md, junit.xml and claims.json.
/// A recording in one of the directories is used in place of the embedded one of its volume.
/// With no directory, the report shows the embedded recordings alone.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  respell report --out site
  respell report shards/* --out site --check && cat site/summary.md")]
pub struct Args {
    /// The --out directory of a run or a sweep, or a record
    #[arg(value_name = "DIR")]
    inputs: Vec<PathBuf>,
    /// Where the report is written
    #[arg(long, value_name = "DIR", default_value = "respell-report")]
    out: PathBuf,
    /// Write the report, then exit 1 if the merged record fails, or if a claim's verdict is not the
    /// one in the committed claim table
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let inputs = inputs::read(&self.inputs).usage()?;
        self.check_out().usage()?;
        let record = &inputs.record;
        let report = publish::of_outputs(record, &inputs.recordings);
        // With no input there is no record, and one that a run left here stays.
        if !self.inputs.is_empty() {
            record.save_in(&self.out).usage()?;
        }
        for recording in &inputs.recordings {
            recording.save_in(&self.out)?;
        }
        report.write(&self.out).usage()?;

        let changed = changed_verdicts(&report.survey);
        let mut stdout = io::stdout();
        writeln!(stdout, "{}", report.in_brief())?;
        changed.iter().try_for_each(|line| writeln!(stdout, "{line}"))?;
        writeln!(stdout, "Report: {}", Name::from(&self.out.join(site::FIRST_PAGE)))?;
        Ok(if self.check && (record.fails() || !changed.is_empty()) {
            Status::Findings
        } else {
            Status::Clean
        })
    }

    fn check_out(&self) -> anyhow::Result<()> {
        let out = self.out.canonicalize().ok();
        if self.inputs.len() > 1 && self.inputs.iter().any(|input| input.canonicalize().ok() == out) {
            return Err(anyhow!(
                "{} is an input, whose record would be lost; choose another --out",
                Name::from(&self.out)
            ));
        }
        Ok(publication::check_vacant(&self.out)?)
    }
}

fn changed_verdicts(survey: &Survey) -> Vec<String> {
    let committed = Survey::committed();
    let changed = survey.claims.iter().filter_map(|now| {
        let before = committed.claims.iter().find(|it| it.claim.id == now.claim.id).map(|it| it.verdict);
        let was = before.map_or("nothing", |verdict| verdict.words());
        (before != Some(now.verdict)).then(|| {
            format!("Claim {} is {}, and the committed table says {was}.", now.claim.id, now.verdict.words())
        })
    });
    changed.collect()
}
