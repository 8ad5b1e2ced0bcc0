//! Volumes, sandboxes and the guest that respell measures on.

mod cache;
mod conflict;
mod environment;
pub mod foreground;
pub mod guest;
pub mod interrupt;
#[cfg(target_os = "linux")]
mod mount_table;
#[cfg(target_os = "linux")]
mod namespace;
pub mod sandbox;
mod scratch;
pub mod setup;
#[cfg(target_os = "linux")]
mod simulated;
mod skip;
pub mod tool;
mod unmount;
pub mod volume;

pub use conflict::Conflict;
pub use scratch::Scratch;
pub use skip::{Skip, expected, live};
