//! Undoes mounts from what is on the disk alone, so that it works for a dead run's as for this one's.
//!
//! Each system's `release_below` takes a run's directory, or one volume's. Once it has succeeded,
//! the directory is safe to delete recursively.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg(any(target_os = "linux", target_os = "macos", windows))]
mod system;

use std::path::{Path, PathBuf};
use std::{fs, io};

#[cfg(any(target_os = "linux", target_os = "macos", windows))]
pub use system::*;

/// No run mounts anything on other systems.
#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
pub fn release_below(_: &Path) -> io::Result<()> {
    Ok(())
}

/// `directory` and its children, as far as they hold a file named `image`.
fn volume_directories(directory: &Path, image: &str) -> io::Result<impl Iterator<Item = PathBuf>> {
    let children = fs::read_dir(directory)?.flatten().map(|entry| entry.path());
    Ok(children.chain([directory.into()]).filter(move |child| child.join(image).is_file()))
}
