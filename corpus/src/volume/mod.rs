//! The volumes, each with its id and the way to make it. `respell-platforms` does the making.
//!
//! ```
//! use respell_corpus::VolumeId;
//!
//! assert_eq!("ntfs-3g".parse(), Ok(VolumeId::Ntfs3g));
//! assert_eq!("simulated-macos".parse::<VolumeId>().map(VolumeId::real), Ok(VolumeId::ApfsCi));
//! assert!(VolumeId::Vfat.recipe().is_some_and(|recipe| recipe.programs() == ["mkfs.fat"]));
//! ```

mod recipe;
mod table;

use std::fmt;
use std::str::FromStr;

pub use recipe::{
    ByCapacity, Capacity, Driver, Finish, Ntfs, Recipe, Suite, System, ZfsCase, ZfsDataset, ZfsForm,
};
use table::{ENTRIES, Entry, SIMULATED_ENTRIES};
pub use table::{SIMULATED, VolumeId};

/// An id or a glob that matches no volume. A stored record may name one, from another release.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown volume '{0}'; `respell doctor` lists the ids")]
pub struct UnknownVolume(pub String);

impl VolumeId {
    /// Every real one, in the order in which lists show them.
    pub fn all() -> impl Iterator<Item = Self> {
        ENTRIES.iter().map(|(id, _)| *id)
    }

    /// What users and records call it.
    pub fn as_str(self) -> &'static str {
        &self.entry().id
    }

    /// What it is, in a few words.
    pub fn description(self) -> &'static str {
        &self.entry().description
    }

    /// The system that makes it, and how.
    pub fn system(self) -> &'static System {
        &self.entry().system
    }

    /// How it is made, if it is a Linux volume.
    pub fn recipe(self) -> Option<&'static Recipe> {
        if let System::Linux(recipe) = self.system() { Some(recipe) } else { None }
    }

    /// The simulation of a real volume, unless that is only a directory.
    pub fn simulated(self) -> Option<Self> {
        SIMULATED_ENTRIES.iter().map(|(id, _)| *id).find(|id| id.real() == self)
    }

    /// The volume that it simulates, or else itself.
    pub fn real(self) -> Self {
        if let Self::Simulated(real) = self { *real } else { self }
    }

    /// Whether it is a simulation.
    pub fn is_simulated(self) -> bool {
        matches!(self, Self::Simulated(_))
    }

    fn entry(self) -> &'static Entry {
        let entries = if self.is_simulated() { &SIMULATED_ENTRIES } else { &ENTRIES };
        &entries.iter().find(|(id, _)| *id == self).expect("one macro makes the ids and the entries").1
    }
}

/// `macos` and `windows` stand for the volumes that those systems are installed on.
impl FromStr for VolumeId {
    type Err = UnknownVolume;

    fn from_str(text: &str) -> Result<Self, UnknownVolume> {
        let real = |text| match text {
            "macos" => Some(Self::ApfsCi),
            "windows" => Some(Self::Ntfs8dot3),
            _ => Self::all().find(|id| id.as_str() == text),
        };
        let found = text.strip_prefix(SIMULATED).map_or_else(|| real(text), |rest| real(rest)?.simulated());
        found.ok_or_else(|| UnknownVolume(text.into()))
    }
}

impl fmt::Display for VolumeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl From<VolumeId> for String {
    fn from(id: VolumeId) -> Self {
        id.as_str().into()
    }
}

impl serde::Serialize for VolumeId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[test]
fn each_id_stands_once() {
    let simulated = VolumeId::all().filter_map(VolumeId::simulated);
    assert!(VolumeId::all().chain(simulated).all(|id| id.as_str().parse() == Ok(id)));
}
