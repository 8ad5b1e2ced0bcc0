//! A real tree, as the kernel shows it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

use respell_corpus::{Dialect, Disk, Entry, FaultyCache, Kind, Lookup, Name, Sharing, stable_hash};

use super::{LiveTree, TreeBuilder, system};

/// Marks a directory on a volume whose inode numbers say nothing.
const MARKER: &str = "respell-marker";

/// Answers from the kernel, each asked once. Make a new one when the tree changes.
pub struct LiveDisk<'a> {
    builder: &'a TreeBuilder,
    tree: &'a LiveTree,
    answers: RefCell<HashMap<Name, Lookup>>,
}

impl<'a> LiveDisk<'a> {
    /// The tree at `tree`, which stands on `builder`.
    pub fn new(builder: &'a TreeBuilder, tree: &'a LiveTree) -> Self {
        Self { builder, tree, answers: RefCell::default() }
    }

    /// What built its tree.
    pub fn builder(&self) -> &'a TreeBuilder {
        self.builder
    }

    /// Whether the object that a probe reported by its inode number is the one at `path`.
    pub fn is_at(&self, inode: u64, path: &Name) -> bool {
        match self.lookup(path) {
            Lookup::Found(entry) => !self.builder.inodes_identify || entry.object == inode,
            Lookup::Absent | Lookup::Failed => false,
        }
    }

    fn entry(&self, path: &Name) -> io::Result<Entry> {
        let real = system::verbatim(self.tree.real(path));
        let metadata = real.symlink_metadata()?;
        let kind = if metadata.is_dir() {
            Kind::Dir
        } else if metadata.is_symlink() {
            Kind::Link(self.tree.of_case(&real.read_link()?).ok_or(io::ErrorKind::InvalidData)?)
        } else if system::is_executable(&real, &metadata) {
            Kind::Executable
        } else {
            Kind::File
        };
        let identity = system::identity(&real, &metadata)?;
        let object = match self.builder.inodes_identify {
            true => identity.inode,
            false => self.content(&real, &kind).or_else(|error| match error.kind() {
                // For a moment the kernel still has a spelling whose file went by another. A gate sees it too.
                io::ErrorKind::NotFound => Ok(stable_hash(path)),
                _ => Err(error),
            })?,
        };
        Ok(Entry {
            object,
            has_other_names: kind != Kind::Dir && identity.names > 1,
            stored: system::stored_name(&real, &metadata),
            kind,
        })
    }

    /// No two files of a tree hold the same bytes, and a directory is marked when first seen.
    fn content(&self, real: &Path, kind: &Kind) -> io::Result<u64> {
        let read = |path: &Path| {
            system::content(&mut fs::File::open(path)?, true).map(|content| stable_hash(&content))
        };
        match kind {
            // Two links may have one target. Samba, the one such volume with links, folds only case.
            Kind::Link(target) => {
                Ok(stable_hash(&(target, real.file_name().map(|name| name.to_string_lossy().to_uppercase()))))
            }
            Kind::File | Kind::Executable => read(real),
            Kind::Dir => read(&real.join(MARKER)).or_else(|_| {
                static MARKS: AtomicU64 = AtomicU64::new(0);
                fs::write(real.join(MARKER), MARKS.fetch_add(1, Ordering::Relaxed).to_le_bytes())?;
                read(&real.join(MARKER))
            }),
        }
    }
}

impl Disk for LiveDisk<'_> {
    fn lookup(&self, path: &Name) -> Lookup {
        if let Some(answer) = self.answers.borrow().get(path) {
            return answer.clone();
        }
        let answer = match self.entry(path) {
            Ok(entry) => Lookup::Found(entry),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Lookup::Absent
            }
            Err(_) => Lookup::Failed,
        };
        self.answers.borrow_mut().insert(path.clone(), answer.clone());
        answer
    }

    fn dialect(&self) -> Dialect {
        system::DIALECT
    }

    fn can_name(&self, path: &Name) -> bool {
        system::to_native(path).is_some()
    }

    fn listing(&self, directory: &Name) -> Vec<Name> {
        let entries = self.tree.real(directory).read_dir().into_iter().flatten().map_while(Result::ok);
        entries.map(|entry| entry.file_name().as_os_str().into()).collect()
    }

    #[cfg(unix)]
    fn is_shut(&self, directory: &Name) -> bool {
        use std::os::unix::fs::MetadataExt;

        self.tree
            .real(directory)
            .symlink_metadata()
            .is_ok_and(|found| found.is_dir() && found.mode() & 0o100 == 0)
    }

    fn faulty_cache(&self) -> Option<FaultyCache> {
        self.builder.faulty_cache
    }

    fn one_name(&self, a: &Name, b: &Name) -> bool {
        self.builder.one_name(a, b)
    }

    fn sharing(&self, a: &Name, b: &Name) -> Sharing {
        system::sharing(&self.tree.real(a), &self.tree.real(b)).unwrap_or(Sharing::Object)
    }
}
