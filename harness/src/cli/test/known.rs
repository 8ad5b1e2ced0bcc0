//! The flags of `respell run` that keep known findings from failing it.

use std::io::{self, Write};
use std::path::PathBuf;

use respell_corpus::Name;
use respell_reports::baseline::Baseline;
use respell_reports::record::{self, Record};

use crate::cli::exit::{Failure, Usage};

#[derive(clap::Args)]
#[command(next_help_heading = "Known findings")]
pub struct Flags {
    /// Findings that do not fail the run; those that are gone are reported
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write this run's findings as a baseline, keeping what it lists for other volumes
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    write_baseline: Option<PathBuf>,
}

/// The baselines of a run, read before it starts.
pub struct Known {
    given: Option<Baseline>,
    to_write: Option<(PathBuf, Baseline)>,
}

impl Flags {
    pub fn load(self) -> Result<Known, Failure> {
        let given: Option<Baseline> = self.baseline.as_deref().map(record::load).transpose().usage()?;
        let to_write = self.write_baseline.map(|path| {
            super::output::check_writable(path.parent().unwrap_or(&path))?;
            // A file that is not a baseline is not overwritten.
            let old =
                if path.exists() { record::load(&path).usage()? } else { given.clone().unwrap_or_default() };
            Ok::<_, Failure>((path, old))
        });
        Ok(Known { to_write: to_write.transpose()?, given })
    }
}

impl Known {
    /// The record with its known findings waived. With no baseline given, they are those just written.
    pub fn waive(&self, record: Record) -> Result<Record, Failure> {
        let mut written = None;
        if let Some((path, old)) = &self.to_write {
            record::save(path, written.insert(old.renewed(&record)))?;
            writeln!(io::stderr(), "Baseline: {}", Name::from(path))?;
        }
        Ok(self.given.as_ref().or(written.as_ref()).unwrap_or(&Baseline::default()).waive(record))
    }

    /// Says which known findings are gone.
    pub fn report_fixed(&self, record: &Record, out: &mut dyn Write) -> io::Result<()> {
        let fixed = self.given.iter().flat_map(|baseline| baseline.fixed(record)).collect::<Vec<_>>();
        if !fixed.is_empty() {
            writeln!(out, "Fixed since the baseline (--write-baseline drops them)")?;
        }
        fixed.iter().try_for_each(|known| writeln!(out, "  {known}"))
    }
}
