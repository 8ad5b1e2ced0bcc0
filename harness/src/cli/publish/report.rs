//! `respell report`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::publish;
use anyhow::ensure;
use respell_corpus::Name;
use respell_reports::publication::Publication;
use respell_reports::record::FILE_NAME;
use respell_reports::survey::Survey;
use respell_reports::{output, reproducer, site};

use super::inputs::{self, Inputs};
use crate::cli::exit::{Outcome, Status, Usage};
use crate::cli::test::check_writable;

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
    /// Write the report, then exit as the merged run would: 1 if it fails, 3 if it is inconclusive.
    /// Exit 1 too if a claim's verdict is not the one in the committed claim table
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let inputs = inputs::read(&self.inputs).usage()?;
        self.check_out(&inputs).usage()?;
        check_writable(&self.out)?;
        let mut shown = inputs.record.clone();
        shown.findings.iter_mut().for_each(reproducer::rewrite);
        let report = Publication { out: self.out.clone(), ..publish::of_outputs(&shown, &inputs.recordings) };
        output::write(&self.out, &report, inputs.has_run.then_some(&inputs.record))?;
        for recording in &inputs.recordings {
            recording.save_in(&self.out)?;
        }

        let changed = changed_verdicts(&report.survey);
        let mut stdout = io::stdout();
        writeln!(stdout, "{}", report.in_brief(inputs.has_run))?;
        changed.iter().try_for_each(|line| writeln!(stdout, "{line}"))?;
        writeln!(stdout, "Report: {}", Name::from(&self.out.join(site::FIRST_PAGE)))?;
        Ok(match self.check {
            true if !changed.is_empty() => Status::Findings,
            true if inputs.has_run => inputs.record.verdict().into(),
            _ => Status::Clean,
        })
    }

    fn check_out(&self, inputs: &Inputs) -> anyhow::Result<()> {
        output::check(&self.out, &inputs.recordings)?;
        let record = self.out.join(FILE_NAME).canonicalize().ok();
        let is_it = |input: &PathBuf| {
            [input.clone(), input.join(FILE_NAME)].iter().any(|it| it.canonicalize().ok() == record)
        };
        let is_merged_over = self.inputs.len() > 1 && self.inputs.iter().any(is_it);
        ensure!(
            record.is_none() || inputs.has_run && !is_merged_over,
            "{} holds the record of a run, which would be lost; choose another --out",
            Name::from(&self.out)
        );
        Ok(())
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
