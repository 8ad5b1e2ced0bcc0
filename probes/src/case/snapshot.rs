//! All that stands below a directory, to compare before and after a program has run there.

use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use super::system;

/// Each entry by its real path. No link is followed.
pub struct Snapshot(BTreeMap<PathBuf, Result<Entry, io::ErrorKind>>);

#[derive(PartialEq)]
enum Entry {
    Dir(Permissions),
    Link(PathBuf),
    File { start: Vec<u8>, names: u64, permissions: Permissions },
    Special,
}

impl Snapshot {
    /// Looks at all below `top`.
    pub fn of(top: &Path) -> Self {
        let paths = walkdir::WalkDir::new(top).into_iter().flatten().map(walkdir::DirEntry::into_path);
        Self(paths.map(|path| (path.clone(), entry(&path).map_err(|error| error.kind()))).collect())
    }

    /// The paths that were made, removed or changed since `before`.
    pub fn changes<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a Path> {
        self.0
            .keys()
            .chain(before.0.keys())
            .filter(|path| self.0.get(*path) != before.0.get(*path))
            .map(PathBuf::as_path)
    }

    /// Whether some file starts with this text.
    pub fn holds(&self, text: &str) -> bool {
        self.0
            .values()
            .any(|entry| matches!(entry, Ok(Entry::File { start, .. }) if start.starts_with(text.as_bytes())))
    }
}

fn entry(path: &Path) -> io::Result<Entry> {
    let metadata = path.symlink_metadata()?;
    Ok(match metadata.file_type() {
        kind if kind.is_dir() => Entry::Dir(metadata.permissions()),
        kind if kind.is_symlink() => Entry::Link(path.read_link()?),
        kind if kind.is_file() => Entry::File {
            // It may have been written under another spelling, which a FUSE driver caches apart.
            start: system::content(&mut File::open(path)?, true)?,
            names: system::identity(path, &metadata)?.names,
            permissions: metadata.permissions(),
        },
        _ => Entry::Special,
    })
}
