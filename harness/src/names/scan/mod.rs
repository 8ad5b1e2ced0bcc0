//! Finds the names of a tree that would not survive on a volume.
//!
//! A source is read once into a tree of names as they are spelled. Each volume then unpacks that tree
//! in its model, one directory at a time, so time and memory are linear.

mod baseline;
mod source;
mod tree;
mod unpack;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use respell_corpus::volume::UnknownVolume;
use respell_corpus::{Name, VolumeId};
use respell_model::filesystem::{self, Model};
use serde::{Deserialize, Serialize};

pub use baseline::Baseline;
pub use source::{Origin, ScanError, Source};

use crate::parallel;

/// A volume to scan for, under the name that the user gave it.
#[derive(Clone, Debug)]
pub struct System {
    name: String,
    volume: VolumeId,
    model: Model,
}

/// Text that names no volume with a model.
#[derive(Debug, thiserror::Error)]
pub enum BadSystem {
    /// There is no such volume.
    #[error("give macos, windows or a volume's id: {0}")]
    Unknown(UnknownVolume),
    /// Its rules are not known.
    #[error("{0} has no model")]
    NoModel(VolumeId),
}

impl FromStr for System {
    type Err = BadSystem;

    fn from_str(name: &str) -> Result<Self, BadSystem> {
        let volume = name.parse().map_err(BadSystem::Unknown)?;
        Ok(Self {
            name: name.into(),
            volume,
            model: filesystem::model(volume).ok_or(BadSystem::NoModel(volume))?,
        })
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// What one source holds.
#[derive(Debug, Serialize)]
pub struct Scan {
    /// Its path, or `-`.
    pub source: Name,
    /// What it was read as.
    pub origin: Origin,
    /// How many paths it has.
    pub paths: usize,
    /// In the order of their paths.
    pub findings: Vec<Finding>,
}

/// Names that would not survive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What goes wrong.
    pub kind: Kind,
    /// As the source has them, in its order.
    pub paths: Vec<Name>,
    /// Where, as `--for` named them.
    pub systems: Vec<String>,
    /// Why.
    pub reason: String,
}

/// What goes wrong with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Several are one.
    Collision,
    /// The same, where one is a symbolic link and other entries lie below another.
    Link,
    /// It is another spelling of `.git`.
    Git,
    /// It cannot be created.
    Refused,
    /// It is stored as another.
    Rewritten,
}

respell_corpus::display_as_serialized!(Kind);

/// Reads a source, and finds what would go wrong with it on each system.
pub fn scan(source: &Source<'_>, systems: &[System]) -> Result<Scan, ScanError> {
    let (origin, tree) = source.read()?;
    let problems =
        parallel::map(systems, parallel::cores().min(systems.len()), |it| unpack::problems(&tree, it));
    let mut merged: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (system, problems) in systems.iter().zip(problems) {
        for problem in problems {
            let names = merged.entry(problem).or_default();
            names.extend((!names.contains(&system.name)).then(|| system.name.clone()));
        }
    }
    let finding =
        |(unpack::Problem { paths, kind, reason }, systems)| Finding { kind, paths, systems, reason };
    Ok(Scan {
        source: source.name(),
        origin,
        paths: tree.paths(),
        findings: merged.into_iter().map(finding).collect(),
    })
}
