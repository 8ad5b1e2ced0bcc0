//! A volume in use.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use respell_corpus::{Name, Provenance};

use super::{MountError, system};
use crate::{Scratch, scratch};

/// An empty directory on some volume. Dropping it unmounts and deletes all that was made for it.
#[derive(Debug)]
pub struct Mounted {
    pub(super) root: PathBuf,
    pub(super) provenance: Provenance,
    pub(super) image: Option<Box<dyn Image>>,
    pub(super) slot: Slot,
}

/// A filesystem that the run formatted and mounted itself.
pub(super) trait Image: std::fmt::Debug + Send + Sync {
    /// Unmounts and mounts again, or returns `false` if the files would not survive that.
    fn remount(&self) -> Result<bool, MountError>;
}

/// The directory that holds all of one volume: its mount point or root, and its image.
#[derive(Debug)]
pub(super) struct Slot {
    pub path: PathBuf,
    scratch: Scratch,
}

/// A directory of the user's that cannot be worked in.
#[derive(Debug, thiserror::Error)]
#[error("cannot work in {path}: {cause}")]
pub struct BadDir {
    path: Name,
    cause: io::Error,
}

impl Mounted {
    /// A fresh subdirectory of a directory that the user chose. Nothing else in it is touched.
    pub fn dir(path: &Path) -> Result<Self, BadDir> {
        Scratch::within(path)
            .and_then(|scratch| Self::plain(&scratch))
            .map_err(|cause| BadDir { path: path.into(), cause })
    }

    /// Another fresh directory beside this one, which must be no image.
    pub fn beside(&self) -> Result<Self, MountError> {
        Self::plain(&self.slot.scratch).map_err(super::failed_to("make a directory"))
    }

    pub(super) fn plain(scratch: &Scratch) -> io::Result<Self> {
        let slot = Slot::new(scratch)?;
        Ok(Self { root: slot.path.clone(), provenance: system::describe(&slot.path)?, image: None, slot })
    }

    /// The directory to work in: empty at first, writable, and with no link in its path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether the run formatted this volume, so that names which may damage it can be tried.
    pub fn is_scratch_image(&self) -> bool {
        self.image.is_some()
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
            tempfile::tempfile_in(&self.slot.path).and_then(|mut file| file.write_all(&[1; 1 << 16]));
        written.map_err(super::failed_to("write to the disk that holds it"))
    }

    /// The kernel, driver and options that answer here.
    pub fn provenance(&self) -> Provenance {
        self.provenance.clone()
    }
}

impl Slot {
    pub fn new(scratch: &Scratch) -> io::Result<Self> {
        Ok(Self { path: scratch.subdirectory("v")?, scratch: scratch.clone() })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // On failure the scratch directory tries again, and after it the next run.
        let _ = scratch::remove(&self.path);
    }
}
