//! Sweeps volumes, and holds the models to what they find.

pub mod agreement;
mod journal;
pub mod model_check;
mod monitor;
mod supervise;
mod sweep;
pub mod vectors;
mod worker;
mod workspace;

pub use supervise::{Notify, Target, WORKER_COMMAND};
pub use sweep::{Options, sweep, update_pairs};
pub use worker::work_in_guest;
pub use workspace::{Workspace, WorkspaceError};
