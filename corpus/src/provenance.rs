//! What a measurement was taken on.

use serde::{Deserialize, Serialize};

/// What a volume was when it was measured. It holds no path of the measuring machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The system and its release, such as `Linux 6.1.0-50-amd64`.
    pub kernel: String,
    /// The driver's name, and its version unless it is part of the kernel.
    pub driver: String,
    /// The commands that formatted the volume; empty if respell did not.
    pub made_with: String,
    /// The mount options.
    pub options: String,
}

impl Provenance {
    /// The type of a simulated volume in the table of mounts.
    pub const SIMULATOR: &str = "fuse.respell";

    /// Whether a model answered. So it does in any directory on a simulated volume, as under `respell exec`.
    pub fn is_simulated(&self) -> bool {
        self.driver == Self::SIMULATOR
    }
}
