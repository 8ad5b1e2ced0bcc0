//! Building a case's tree, looking at it, and performing its operations.

mod build;
mod builder;
pub mod child;
mod live_disk;
mod live_tree;
mod modes;
mod mounts;
mod perform;
mod snapshot;
mod system;

pub use build::BuildError;
pub use builder::TreeBuilder;
pub use live_disk::LiveDisk;
pub use live_tree::LiveTree;
pub use modes::ShutDirectories;
pub use perform::{perform, written};
pub use snapshot::Snapshot;
pub use system::ECHO;
