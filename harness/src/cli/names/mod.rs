//! Commands that answer questions about names, with no volume at hand.

mod explain;
mod name;
mod scan;
mod spellings;
mod volume_list;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Scan(scan::Args),
    Explain(explain::Args),
    Spellings(spellings::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Scan(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Spellings(args) => args.run(),
        }
    }
}
