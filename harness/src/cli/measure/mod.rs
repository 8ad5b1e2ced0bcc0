//! Commands that measure volumes, or print what their recordings hold.

mod check_model;
mod classes;
mod sweep;
mod targets;
mod vectors;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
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
            Self::Classes(args) => args.run(),
            Self::Vectors(args) => args.run(),
            Self::Sweep(args) => args.run(),
            Self::CheckModel(args) => args.run(),
            Self::SweepWorker(args) => args.run(),
        }
    }
}
