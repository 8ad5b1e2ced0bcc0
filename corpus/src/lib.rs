//! What respell asks: names, grants, scenarios and outcomes as plain data.

mod case;
mod cause;
pub mod claims;
mod confinement;
mod curated;
mod disk;
mod evidence;
pub mod generate;
mod name;
pub mod pairs;
mod path;
mod provenance;
pub mod recordings;
mod residual;
pub mod respelling;
mod sandbox;
pub mod sweep;
pub mod volume;

pub use case::{
    Access, BadTree, CWD, Case, Effect, Encoding, ExecTarget, FsRules, Layer, Node, Op, Scenario, Setting,
    Tree, contents, tag,
};
pub use cause::{Cause, Causes};
pub use confinement::{Confinement, ExecConfinement, PathType, RulePath};
pub use curated::{Curated, ShownBy, curated};
pub use disk::{Dialect, Disk, Entry, FaultyCache, Kind, Lookup, Outcome, Sharing};
pub use evidence::Evidence;
pub use name::{BadEscape, Name};
pub use provenance::Provenance;
pub use residual::Residual;
pub use sandbox::SandboxId;
pub use volume::VolumeId;

#[doc(hidden)]
pub use serde_plain;

/// Prints plain enums under the ids that records use, so that each id is written once.
#[macro_export]
macro_rules! display_as_serialized {
    ($($id:ty),+) => {$(
        impl ::std::fmt::Display for $id {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(&$crate::serde_plain::to_string(self).map_err(|_| ::std::fmt::Error)?)
            }
        }
    )+};
}

/// A hash that is the same in every process of one build.
pub fn stable_hash(value: &(impl std::hash::Hash + ?Sized)) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
