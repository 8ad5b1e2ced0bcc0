//! Where names come from. Nothing is extracted, and no link is followed.

mod archive;
mod directory;
mod list;

use std::io;
use std::path::Path;

use respell_corpus::Name;
use serde::Serialize;

use super::tree::{BadPath, Builder, Tree};

/// Something that holds names.
pub enum Source<'a> {
    /// A directory or an archive.
    Path(&'a Path),
    /// Standard input, with one path a line or, if `nul`, each ended by a NUL.
    Stdin {
        /// Whether NUL ends a path.
        nul: bool,
    },
}

/// What a source turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The index of a git work tree.
    Git,
    /// A directory on the disk.
    Directory,
    /// A tar archive, plain or compressed.
    Tar,
    /// A zip archive.
    Zip,
    /// A list of paths.
    List,
}

/// A source that cannot be read to its end. Nothing is said of the part that could.
#[derive(Debug, thiserror::Error)]
#[error("cannot scan {0}: {1}")]
pub struct ScanError(Name, Fault);

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Walk(#[from] walkdir::Error),
    #[error(transparent)]
    Path(#[from] BadPath),
    #[error("it is in a git work tree, and git failed: {0}")]
    Git(String),
    #[error(
        "it is neither a directory nor a tar or zip archive; for a list of names, use `respell scan - < FILE`"
    )]
    NoArchive,
    #[error("the archive is damaged: {0}")]
    Damaged(String),
    #[error("the archive is past the limit of {0}")]
    TooLarge(&'static str),
    #[error("line {0} holds a NUL; give -z for paths that end in one, or an archive by its path")]
    NulInLine(usize),
}

impl Source<'_> {
    pub(super) fn name(&self) -> Name {
        if let Self::Path(path) = *self { path.into() } else { "-".into() }
    }

    pub(super) fn read(&self) -> Result<(Origin, Tree), ScanError> {
        let mut tree = Builder::new();
        let origin = match *self {
            Self::Stdin { nul } => list::read(io::stdin().lock(), nul, &mut tree),
            Self::Path(path) if path.is_dir() => directory::read(path, &mut tree),
            Self::Path(path) => archive::read(path, &mut tree),
        };
        Ok((origin.map_err(|fault| ScanError(self.name(), fault))?, tree.finish()))
    }
}
