//! Commands that turn records and recordings into something to read.

mod diff;
mod inputs;
mod report;
mod tables;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Report(report::Args),
    Diff(diff::Args),
    Tables(tables::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Report(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Tables(args) => args.run(),
        }
    }
}
