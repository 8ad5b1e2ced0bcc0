//! The real directory that a case calls `/`.

use std::path::{Path, PathBuf};

use respell_corpus::{CWD, Name};
use serde::{Deserialize, Serialize};

use super::system;

/// Translates between a case's paths and real ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LiveTree {
    root: Name,
    /// Whether the kernel keeps a file's pages apart for each spelling, as it does under exfat-fuse.
    pub(super) caches_by_spelling: bool,
}

impl LiveTree {
    /// The tree whose `/` is the directory `root`.
    pub fn at(root: &Path) -> Self {
        Self { root: root.into(), caches_by_spelling: false }
    }

    /// The real directory.
    pub fn root(&self) -> &Name {
        &self.root
    }

    /// The real, absolute form of `path`, otherwise exactly as typed.
    pub fn real(&self, path: &Name) -> PathBuf {
        self.as_typed(&Name::from(CWD).join(path))
    }

    /// The real form of a link's target or a command's head, which stays relative if it is.
    pub fn as_typed(&self, path: &Name) -> PathBuf {
        let native = system::to_native(path).map(|native| match path.as_bytes() {
            b"/" => self.root.clone(),
            _ if path.is_absolute() => [self.root.as_bytes(), native.as_bytes()].concat().into(),
            _ => native,
        });
        // A name that the system has no form for becomes one that no call accepts.
        native.and_then(|native| native.to_os_string()).unwrap_or_else(|| "\0".into()).into()
    }

    /// What the case calls the real `path`. A relative one stays as it is.
    pub fn of_case(&self, path: &Path) -> Option<Name> {
        let name = system::from_native(&path.into());
        if path.is_absolute() {
            name.moved(&system::from_native(&self.root), &"/".into())
        } else {
            Some(name)
        }
    }
}
