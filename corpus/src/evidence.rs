//! How a result is known.

use serde::{Deserialize, Serialize};

/// How a result is known, strongest first. Nothing is ever promoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// This run asked the kernel.
    Live,
    /// An earlier live run did, and its recording is embedded in the binary.
    Recorded,
    /// This run performed it on a simulated volume, where a model answers for the names.
    Simulated,
    /// A model says so, or a gate was asked about a volume that it did not run on.
    Predicted,
    /// A design record states it, and nobody measured it here.
    Documented,
    /// Not run.
    Skipped,
}

impl Evidence {
    /// Whether this run performed the access, and saw what it reached.
    pub fn is_performed(self) -> bool {
        matches!(self, Self::Live | Self::Simulated)
    }
}

crate::display_as_serialized!(Evidence);
