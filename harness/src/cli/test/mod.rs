//! Commands that test a gate.

mod inner;
mod known;
mod output;
mod replay;
mod run;
mod selftest;
mod tested;

use std::io::{self, Write};

use crate::run::{Request, RunError, Watcher};
use indicatif::{ProgressBar, ProgressStyle};
use respell_platforms::interrupt;
use respell_reports::record::{Record, to_json};

use super::exit::{Failure, Outcome};
use output::Output;
pub use output::check_writable;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(Box<run::Args>),
    Replay(Box<replay::Args>),
    Selftest(selftest::Args),
    #[command(flatten)]
    Inner(inner::Command),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Run(args) => args.run(),
            Self::Replay(args) => args.run(),
            Self::Selftest(args) => args.run(),
            Self::Inner(command) => command.run(),
        }
    }
}

/// A progress bar, which shows if stderr is a terminal, and a place for the volumes that finish.
struct Watching<'a> {
    bar: ProgressBar,
    output: Option<&'a Output>,
}

impl Watcher for Watching<'_> {
    fn advance(&self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.inc(done);
    }

    fn finish_volume(&self, record: &Record) {
        self.output.inspect(|output| output.keep_unfinished(record));
    }
}

fn execute(request: &Request, output: Option<&Output>) -> Result<Record, Failure> {
    interrupt::watch()?;
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} cases, {eta} left")?;
    let watching = Watching { bar: ProgressBar::no_length().with_style(style), output };
    let record = crate::run::run(request, &watching);
    watching.bar.finish_and_clear();
    record.map_err(blame)
}

fn blame(error: RunError) -> Failure {
    match error {
        RunError::BadRequest(error) => Failure::Usage(error.into()),
        error => error.into(),
    }
}

fn print_json(document: &impl serde::Serialize) -> io::Result<()> {
    io::stdout().write_all(to_json(document).as_bytes())
}
