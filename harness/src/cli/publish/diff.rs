//! `respell diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use respell_reports::diff::Diff;
use respell_reports::record::to_json;

use super::inputs;
use crate::cli::exit::{Outcome, Status, Usage};

/// Show what changed between two runs, and exit 1 if anything did
///
/// It compares findings, the evidence for each platform, the curated cases, and the recordings of
/// any volume that both directories have. Counts of cases are not compared.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  respell diff last-night respell-out
  respell diff old/record.json new/record.json --json")]
pub struct Args {
    /// The earlier --out directory, or its record
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let (old, new) = (inputs::read(&[self.old]).usage()?, inputs::read(&[self.new]).usage()?);
        let diff = Diff::between((&old.record, &old.recordings), (&new.record, &new.recordings));
        if self.json {
            write!(io::stdout(), "{}", to_json(&diff))?;
        } else {
            write!(io::stdout(), "{diff}")?;
        }
        Ok(if diff.is_empty() { Status::Clean } else { Status::Findings })
    }
}
