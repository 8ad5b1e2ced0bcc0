//! Sweeps volumes, holds the models to what they find, and answers from the recordings.

pub mod agreement;
pub mod explain;
mod journal;
pub mod model_check;
mod monitor;
pub mod spellings;
mod supervise;
mod sweep;
pub mod vectors;
mod worker;
mod workspace;

pub use supervise::{Notify, Target, WORKER_COMMAND};
pub use sweep::{Options, sweep, update_pairs};
pub use worker::work_in_guest;
pub use workspace::{Workspace, WorkspaceError};
