//! Where recordings are kept: in the binary, and in files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use respell_corpus::recordings::SWEEPS;
use respell_corpus::{Name, VolumeId};

use super::{BadRecording, Recording, checked};
use crate::record::{StoreError, save_synced};

/// Why a file could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It cannot be read.
    #[error("cannot read {0}: {1}")]
    Unreadable(Name, io::Error),
    /// It is not a whole recording of this format.
    #[error("cannot use {0}: {1}")]
    Bad(Name, BadRecording),
}

/// The embedded recordings, in the order of their ids.
pub fn all() -> &'static [Recording] {
    static ALL: LazyLock<Vec<Recording>> =
        LazyLock::new(|| SWEEPS.iter().map(|&text| checked(Recording::unread(text.into()))).collect());
    &ALL
}

/// The embedded recording of a volume.
pub fn get(volume: VolumeId) -> Option<&'static Recording> {
    all().iter().find(|recording| recording.id() == volume.as_str())
}

/// Where a directory keeps a volume's recording.
pub fn path_in(directory: &Path, id: &str) -> PathBuf {
    directory.join(format!("{id}.sweep"))
}

/// Whether nothing is at this path, or a file that begins as a recording of any format does.
pub fn is_replaceable(path: &Path) -> bool {
    #[derive(serde::Deserialize)]
    #[expect(dead_code, reason = "the fields need only be there")]
    struct AnyHeader {
        format: u64,
        volume: String,
        depth: String,
    }
    let begins_with_header = || {
        let line = BufReader::new(File::open(path).ok()?.take(1 << 16)).lines().next()?.ok()?;
        serde_json::from_str::<AnyHeader>(line.trim_start_matches('\u{feff}')).ok()
    };
    match path.symlink_metadata() {
        Ok(metadata) => metadata.is_file() && begins_with_header().is_some(),
        Err(_) => true,
    }
}

impl Recording {
    /// Reads a file and checks all of it.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let text =
            std::fs::read_to_string(path).map_err(|error| LoadError::Unreadable(path.into(), error))?;
        Self::parse(&text).map_err(|error| LoadError::Bad(path.into(), error))
    }

    /// Writes it into a directory, all at once or not at all, and returns the file's path.
    /// See [`is_replaceable`] first.
    pub fn save_in(&self, directory: &Path) -> Result<PathBuf, StoreError> {
        let path = path_in(directory, self.id());
        save_synced(&path, &self.text).map(|()| path)
    }
}
