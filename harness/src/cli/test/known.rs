//! The flags of `respell run` that keep known findings from failing it.

use std::io::{self, Write};
use std::path::PathBuf;

use respell_corpus::{Cause, Name};
use respell_reports::baseline::Baseline;
use respell_reports::record::{self, FindingKind, Record, Waiver};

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
    /// A cause that does not fail the run, such as link-out for a server that follows links on purpose; repeatable
    #[arg(long, value_name = "CAUSE", value_parser = cause)]
    waive: Vec<Cause>,
}

fn cause(id: &str) -> Result<Cause, String> {
    respell_corpus::serde_plain::from_str(id).map_err(|error| error.to_string())
}

/// The baselines of a run, read before it starts.
pub struct Known {
    given: Option<Baseline>,
    causes: Vec<Cause>,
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
        Ok(Known { to_write: to_write.transpose()?, given, causes: self.waive })
    }
}

impl Known {
    /// The record with its known findings waived. With no baseline given, they are those just written.
    pub fn waive(&self, mut record: Record) -> Result<Record, Failure> {
        for finding in record.findings.iter_mut().filter(|it| it.kind == FindingKind::Hole) {
            if self.causes.iter().any(|cause| finding.cause.0.contains(cause)) {
                finding.waiver = Some(Waiver::Cause);
            }
        }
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
