//! A volume in use.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use respell_corpus::Provenance;

use super::MountError;
use crate::{Scratch, scratch};

/// An empty directory on some volume. Dropping it unmounts and deletes all that was made for it.
#[derive(Debug)]
pub struct Mounted {
    pub(super) root: PathBuf,
    pub(super) provenance: Provenance,
    pub(super) image: Option<Box<dyn Image>>,
    pub(super) directory: VolumeDirectory,
}

/// A filesystem that the run formatted and mounted itself.
pub(super) trait Image: std::fmt::Debug + Send + Sync {
    /// Unmounts and mounts again, or returns `false` if the files would not survive that.
    fn remount(&self) -> Result<bool, MountError>;
}

/// The directory that holds all of one volume: its mount point or root, and its image.
#[derive(Debug)]
pub(super) struct VolumeDirectory {
    pub path: PathBuf,
    pub scratch: Scratch,
}

impl Mounted {
    /// The directory to work in: empty at first, writable, and with no link in its path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether the run formatted this volume, so that names which may damage it can be tried.
    pub fn is_scratch_image(&self) -> bool {
        self.image.is_some()
    }

    /// For a volume that the run did not make: text that tells the directory it works in from any other.
    pub fn identity(&self) -> io::Result<Option<String>> {
        let Some(directory) = self.directory.scratch.path().parent().filter(|_| self.image.is_none()) else {
            return Ok(None);
        };
        let metadata = directory.metadata()?;
        #[cfg(unix)]
        let number = [std::os::unix::fs::MetadataExt::dev, std::os::unix::fs::MetadataExt::ino]
            .map(|of| of(&metadata));
        #[cfg(not(unix))]
        let number = ();
        Ok(Some(format!("{directory:?} {number:?} {:?}", metadata.created().ok())))
    }

    /// Makes the next lookups cold by mounting the volume again; nothing on it may be open.
    ///
    /// Returns `false` where that cannot be done: on `host`, on a user's directory and on tmpfs.
    pub fn drop_caches(&self) -> Result<bool, MountError> {
        self.image.as_ref().map_or(Ok(false), |image| image.remount())
    }

    /// Fails if the disk that holds it is full, which an image's driver would only show as odd answers.
    pub fn check_room(&self) -> Result<(), MountError> {
        let written =
            tempfile::tempfile_in(&self.directory.path).and_then(|mut file| file.write_all(&[1; 1 << 16]));
        written.map_err(super::failed_to("write to the disk that holds it"))
    }

    /// The kernel, driver and options that answer here.
    pub fn provenance(&self) -> Provenance {
        self.provenance.clone()
    }
}

impl VolumeDirectory {
    pub fn new(scratch: &Scratch) -> io::Result<Self> {
        Ok(Self { path: scratch.subdirectory("v")?, scratch: scratch.clone() })
    }
}

impl Drop for VolumeDirectory {
    fn drop(&mut self) {
        // On failure the scratch directory tries again, and after it the next run.
        let _ = scratch::remove(&self.path);
    }
}
