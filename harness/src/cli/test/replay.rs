//! `respell replay`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::gates::GateUnderTest;
use crate::judge::LAUNCHER;
use crate::run::{Cases, Request};
use anyhow::{Context, anyhow};
use respell_corpus::{Name, VolumeId};
use respell_reports::record::{self, Finding, Judge, Record};
use respell_reports::terminal;

use super::tested::Tested;
use crate::cli::exit::{Outcome, Usage};

/// Run one saved finding again, on the same gate or another
///
/// The exit code is 1 if the case still fails the run, 0 if it no longer does, and 3 if it shows
/// nothing on this volume. The gate is the finding's unless another is named. No command is ever
/// taken from the file: name your own gate or sandbox again. A case that might leave its own
/// directory is refused, with exit code 2.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  respell replay respell-out/findings/hole-bytes-ntfs-3g-write-absent-case.json
  respell replay finding.json --gate production --volume ext4-casefold
  respell replay finding.json --gate-cmd 'python3 gate.py' --deny .env")]
pub struct Args {
    /// A file from a run's findings folder, or a record, whose first finding is taken
    file: PathBuf,
    /// Another volume than the finding's
    #[arg(long, value_name = "ID")]
    volume: Option<String>,
    /// Run in a fresh subdirectory of this directory instead
    #[arg(long, value_name = "PATH", conflicts_with = "volume")]
    dir: Option<PathBuf>,
    /// Print the record instead of the findings
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tested: Tested,
}

impl Args {
    pub fn run(mut self) -> Outcome {
        let finding = self.finding().usage()?;
        let volume = self.volume.or(self.dir.is_none().then_some(finding.volume));
        if volume.as_deref() == Some(VolumeId::Dir.as_str()) {
            return Err(anyhow!("the finding was made in a directory of yours: name it with --dir")).usage();
        }
        let mut sandboxes = vec![];
        match finding.judge {
            Judge::Gate(_)
                if self.tested.gate.is_some()
                    || self.tested.gate_cmd.is_some()
                    || self.tested.program().is_some() => {}
            Judge::Gate(flag) if flag.ends_with("-cmd") => {
                return Err(anyhow!("the finding is about your program: name it with --{flag}")).usage();
            }
            Judge::Gate(gate) if GateUnderTest::is_known(&gate) => self.tested.gate = Some(gate),
            Judge::Gate(gate) => {
                return Err(anyhow!("the finding is about your gate '{gate}': name it with --gate-cmd"))
                    .usage();
            }
            Judge::Sandbox(_) if self.tested.sandbox_cmd.is_some() => {}
            Judge::Sandbox(sandbox) if sandbox == LAUNCHER => {
                return Err(anyhow!("the finding is about your sandbox: name it with --sandbox-cmd")).usage();
            }
            Judge::Sandbox(sandbox) => sandboxes.push(sandbox),
        }
        let record = super::execute(
            &Request {
                volumes: volume.into_iter().collect(),
                dir: self.dir,
                sandboxes: Some(sandboxes),
                cases: Cases::Saved(Box::new(finding.case)),
                replays: Some(finding.kind),
                ..self.tested.request()
            },
            None,
        )?;
        if self.json {
            super::print_json(&record)?;
        } else {
            write!(io::stdout(), "{}", terminal::in_full(&record))?;
        }
        Ok(record.verdict().into())
    }

    fn finding(&self) -> anyhow::Result<Finding> {
        let file = Name::from(&self.file);
        let finding: Finding = match record::load::<Record>(&self.file) {
            Ok(record) => record
                .findings
                .into_iter()
                .next()
                .with_context(|| format!("{file}: the record has no finding"))?,
            Err(_) => record::load(&self.file)?,
        };
        finding.case.setting.tree.in_build_order().with_context(|| format!("{file}: the case is refused"))?;
        Ok(finding)
    }
}
