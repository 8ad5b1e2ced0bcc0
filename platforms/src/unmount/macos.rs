//! Detaching disk images. Every verb and flag is in `hdiutil(1)`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use xshell::{Shell, cmd};

use crate::tool::{self, ToolError};

/// The files of a volume's directory.
pub const MOUNT_POINT: &str = "m";
pub const IMAGE: &str = "image.sparseimage";

/// `hdiutil` fails now and then with "Resource busy", while the system looks a new volume over.
const ATTEMPTS: u64 = 6;

pub fn release_below(directory: &Path) -> io::Result<()> {
    let is_attached = |volume: &PathBuf| {
        let device = |name| volume.join(name).symlink_metadata().ok().map(|metadata| metadata.dev());
        device(MOUNT_POINT).is_some_and(|point| Some(point) != device(IMAGE))
    };
    let mut volumes = super::volume_directories(directory, IMAGE)?.filter(is_attached);
    volumes.try_for_each(|volume| detach(&volume).map_err(io::Error::other))
}

pub fn detach(volume: &Path) -> Result<(), ToolError> {
    let (sh, point) = (Shell::new()?, volume.join(MOUNT_POINT));
    retry(|| tool::run_detached(cmd!(sh, "hdiutil detach -force {point}")).map(drop))
}

pub fn retry<T>(attempt: impl Fn() -> Result<T, ToolError>) -> Result<T, ToolError> {
    (1..ATTEMPTS).fold(attempt(), |result, seconds| {
        result.or_else(|_| {
            thread::sleep(Duration::from_secs(seconds));
            attempt()
        })
    })
}
