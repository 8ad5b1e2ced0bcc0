//! Volumes, sandboxes and the guest that respell measures on.

mod cache;
mod environment;
pub mod guest;
pub mod interrupt;
#[cfg(target_os = "linux")]
mod mount_table;
pub mod sandbox;
mod scratch;
pub mod setup;
mod skip;
pub mod tool;
mod unmount;
pub mod volume;

pub use scratch::Scratch;
pub use skip::{Skip, expected, live};
