//! `respell run`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::run::{DEFAULT_SEED, Request, Shard};
use respell_corpus::Name;
use respell_reports::{site, terminal};

use super::known;
use super::output::Output;
use super::tested::Tested;
use crate::cli::exit::Outcome;

/// Test a gate or a program against real filesystems and sandboxes
///
/// With no flags, every volume and sandbox that needs no guest runs live, five volumes that fold are
/// simulated, and the others are judged from their recordings. Whatever is named must run, or the
/// exit code is 3.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  respell run
  respell run --volume ntfs-3g --sandbox bwrap --sandbox landlock
  respell run --volume 'zfs-insensitive-*' --gate bytes
  respell run --volume simulated-macos --volume simulated-windows
  respell run --dir /mnt/share --cases 5000
  respell run --gate deno --volume ntfs-3g
  respell run --gate-cmd 'python3 gate.py' --deny .env --baseline respell-baseline.json
  respell run --server-cmd 'npx vite {root} --port {port}' --deny .env --deny '*.pem'
  respell run --extract-cmd 'tar -xf {archive} -C {root}'
  respell run --sandbox-cmd ./launch.sh --volume host")]
pub struct Args {
    /// A volume to run on; repeatable, and * and ? match
    #[arg(long, value_name = "ID")]
    volume: Vec<String>,
    /// Run in a fresh subdirectory of this directory
    #[arg(long, value_name = "PATH")]
    dir: Option<PathBuf>,
    /// Run every volume that can, those that need a guest too, but for the slow cifs-samba
    #[arg(long)]
    all: bool,
    /// A sandbox to run under; repeatable [default: all that can, for the production gate]
    #[arg(long, value_name = "ID")]
    sandbox: Vec<String>,
    /// Run under no sandbox
    #[arg(long, conflicts_with = "sandbox")]
    no_sandbox: bool,
    /// Cases to generate for each volume [default: 2500, or 30000 shared among named volumes;
    /// if none is named, a third for each but host and 600 for a guest; for an adapter 1000, or 100 with a guest; for a tool, a hook or an extractor 200, and 15 for each denied name]
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// What the cases are generated from
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Run only this part of the cases, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Give each case a tree and a child of its own, which is much slower
    #[arg(long)]
    isolate: bool,
    /// Where the record, the findings and the HTML report are written
    #[arg(long, value_name = "DIR", default_value = "respell-out")]
    out: PathBuf,
    /// Print the record instead of a summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tested: Tested,
    #[command(flatten)]
    known: known::Flags,
}

impl Args {
    pub fn run(self) -> Outcome {
        let replay_flags = self.tested.to_replay();
        let request = Request {
            volumes: self.volume,
            dir: self.dir,
            all: self.all,
            sandboxes: Some(self.sandbox).filter(|named| self.no_sandbox || !named.is_empty()),
            count: self.cases,
            seed: self.seed,
            isolate: self.isolate,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            ..self.tested.request()
        };
        let output = Output::new(self.out)?;
        let known = self.known.load()?;
        let mut record = super::execute(&request, Some(&output))?;
        // A run that shows nothing must not empty a baseline.
        let shows_something = record.shows_something();
        if shows_something {
            record = known.waive(record)?;
        }
        let saved = output.save(&record, &replay_flags);
        // What could not be saved is still told.
        match &saved {
            _ if self.json => super::print_json(&record)?,
            Ok(dir) => {
                write!(io::stdout(), "{}", terminal::summary(&record, dir, &replay_flags))?;
                writeln!(io::stdout(), "Report: {}", Name::from(&dir.join(site::FIRST_PAGE)))?;
            }
            Err(_) => write!(io::stdout(), "{}", terminal::in_full(&record))?,
        }
        saved?;
        if shows_something && self.shard.is_none() {
            let out: &mut dyn Write = if self.json { &mut io::stderr() } else { &mut io::stdout() };
            known.report_fixed(&record, out)?;
        }
        Ok(record.verdict().into())
    }
}
