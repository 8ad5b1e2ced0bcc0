//! A backing directory's names, indexed as the volume would find them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use fuser::{FileType, INodeNo};
use respell_corpus::Name;
use respell_model::filesystem::{Directory, Model, Reason};
use rustix::fs::{Dir, Mode, OFlags, openat};

use super::attributes::{self, Numbering};
use crate::conflict::Conflict;

/// How long a change that is made from outside may go unseen.
pub const OUTSIDE_DELAY: Duration = Duration::from_millis(500);

/// A name in the backing directory.
pub type BackingName = Arc<[u8]>;

#[derive(Clone)]
pub struct Entry {
    pub backing: BackingName,
    /// How the volume lists it.
    pub stored: Arc<[u8]>,
    pub inode: INodeNo,
    pub kind: FileType,
}

pub struct Listing {
    pub entries: Directory<Entry>,
    /// There is one once the backing directory has been read, or made.
    stamp: Option<Stamp>,
}

struct Stamp {
    /// When the backing directory had last changed, as far as the entries know.
    changed: SystemTime,
    /// Whether that time may hide another change: one just before this process's own, or in the same tick.
    is_doubtful: bool,
    read: Instant,
}

impl Listing {
    pub fn empty(model: Model) -> Self {
        Self { entries: Directory::new(model), stamp: None }
    }

    pub fn is_known(&self) -> bool {
        self.stamp.is_some()
    }

    /// Whether the entries hold for a backing directory that last changed at this time.
    pub fn is_current(&self, changed: SystemTime) -> bool {
        let holds =
            |it: &Stamp| it.changed == changed && !(it.is_doubtful && it.read.elapsed() > OUTSIDE_DELAY);
        self.stamp.as_ref().is_some_and(holds)
    }

    pub fn note_own_change(&mut self, changed: SystemTime) {
        let read = self.stamp.as_ref().map_or_else(Instant::now, |stamp| stamp.read);
        self.stamp = Some(Stamp { changed, is_doubtful: true, read });
    }

    /// Brings the entries up to date. Returns the names that the volume cannot show, with `path` before each.
    pub fn read(
        &mut self,
        model: Model,
        directory: &File,
        numbering: &mut Numbering,
        path: &Path,
    ) -> io::Result<Vec<Conflict>> {
        let status = attributes::status(directory, b"")?;
        let changed = attributes::time(status.stx_ctime);
        let is_doubtful = !changed.elapsed().is_ok_and(|age| age > OUTSIDE_DELAY);
        let mut found = HashMap::new();
        for entry in Dir::new(openat(directory, c".", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?)? {
            let entry = entry?;
            let name = entry.file_name().to_bytes();
            let kind = attributes::kind(entry.file_type())
                .or_else(|| Some(numbering.attributes(directory, name).ok()?.kind));
            if let Some(kind) = kind.filter(|_| !matches!(name, b"." | b"..")) {
                found.insert(BackingName::from(name), (numbering.number(entry.ino(), &status), kind));
            }
        }
        self.stamp = Some(Stamp { changed, is_doubtful, read: Instant::now() });
        self.entries.retain(|entry| {
            found.remove(&entry.backing).map(|now| (entry.inode, entry.kind) = now).is_some()
        });

        // A name that looks like a short name goes first, so that no long one is given it.
        let mut new = Vec::from_iter(found);
        new.sort_by_cached_key(|(name, _)| (!name.contains(&b'~'), name.clone()));
        let shown = |name: &[u8]| Name::from(&path.join(OsStr::from_bytes(name)));
        let add = |(name, (inode, kind)): (BackingName, _)| match model.accept(&name) {
            Err(refusal) => Some(Conflict::Refused(shown(&name), refusal.reason)),
            Ok(accepted) if accepted.stream.is_some() => {
                Some(Conflict::Refused(shown(&name), Reason::Character(':')))
            }
            Ok(accepted) => {
                let stored =
                    if *accepted.stored == *name { name.clone() } else { accepted.stored[..].into() };
                let other = self
                    .entries
                    .insert(&accepted, Entry { backing: name.clone(), stored, inode, kind })
                    .err()?;
                Some(Conflict::Collision(shown(&other.backing), shown(&name)))
            }
        };
        Ok(new.into_iter().filter_map(add).collect())
    }
}

/// The names in a tree that the volume could not hold. A directory that cannot be read shows none.
pub fn conflicts_below(model: Model, root: &Path) -> io::Result<Vec<Conflict>> {
    let mut numbering = Numbering::new(&File::open(root)?)?;
    let (mut conflicts, mut left) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(path) = left.pop() {
        let mut listing = Listing::empty(model);
        let read = |directory| listing.read(model, &directory, &mut numbering, &path);
        conflicts.extend(File::open(root.join(&path)).and_then(read).unwrap_or_default());
        let directories = listing.entries.iter_from(0).filter(|(_, entry)| entry.kind == FileType::Directory);
        left.extend(directories.map(|(_, entry)| path.join(OsStr::from_bytes(&entry.backing))));
    }
    Ok(conflicts)
}
