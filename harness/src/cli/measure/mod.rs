//! Commands that measure volumes, or answer from their recordings.

mod check_model;
mod classes;
mod explain;
mod name;
mod spellings;
mod sweep;
mod targets;
mod vectors;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Explain(explain::Args),
    Spellings(spellings::Args),
    Classes(classes::Args),
    Vectors(vectors::Args),
    Sweep(sweep::Args),
    CheckModel(check_model::Args),
    #[command(name = crate::measure::WORKER_COMMAND, hide = true)]
    SweepWorker(sweep::WorkerArgs),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Explain(args) => args.run(),
            Self::Spellings(args) => args.run(),
            Self::Classes(args) => args.run(),
            Self::Vectors(args) => args.run(),
            Self::Sweep(args) => args.run(),
            Self::CheckModel(args) => args.run(),
            Self::SweepWorker(args) => args.run(),
        }
    }
}
