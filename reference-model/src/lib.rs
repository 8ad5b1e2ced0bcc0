//! What ought to be true: literal keys, filesystem identities, a naive gate and sandbox predictions.

pub mod cause;
pub mod containment;
mod described;
mod dialect;
pub mod filesystem;
pub mod gate;
mod head;
pub mod keys;
pub mod pattern;
pub mod sandbox;
pub mod truth;
mod walk;

pub use described::Described;
pub use walk::{Place, Stuck};
