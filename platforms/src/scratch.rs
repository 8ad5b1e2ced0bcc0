//! A run's private directory, and the clearing of those that dead runs left.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::unmount::release_below;

const PREFIX: &str = "respell-";

/// Marks a directory as a run's own. It is locked for as long as that run lives.
const MARKER: &str = "respell.lock";

/// A private directory that is unmounted and removed when its last clone is dropped.
#[derive(Clone, Debug)]
pub struct Scratch(Arc<LockedDirectory>);

#[derive(Debug)]
struct LockedDirectory {
    path: PathBuf,
    subdirectories: AtomicU32,
    lock: Option<File>,
}

impl Scratch {
    /// Makes one in the temporary directory, after clearing what this user's dead runs left there.
    pub fn new() -> io::Result<Self> {
        let parent = std::env::temp_dir();
        Self::within(&parent).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot make a directory in {}: {error}", parent.display()))
        })
    }

    pub(crate) fn within(parent: &Path) -> io::Result<Self> {
        // On Windows a verbatim path would switch off the rewriting that Win32 does for most programs.
        let parent = dunce::canonicalize(parent)?;
        clear_dead_runs(&parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // The error of `tempfile` names a random path that never came to exist.
        let directory = builder.prefix(PREFIX).tempdir_in(&parent).map_err(|error| error.kind())?;
        // The marker is locked before it has its name, or another run could take this one for dead.
        let unnamed = directory.path().join("lock");
        let lock = File::create_new(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, directory.path().join(MARKER))?;
        Ok(Self(Arc::new(LockedDirectory {
            path: directory.keep(),
            subdirectories: AtomicU32::new(0),
            lock: Some(lock),
        })))
    }

    /// The directory, with no link in its path.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Makes an empty directory in this one, named `stem` and a number that no other has.
    pub fn subdirectory(&self, stem: &str) -> io::Result<PathBuf> {
        let number = self.0.subdirectories.fetch_add(1, Ordering::Relaxed);
        let path = self.path().join(format!("{stem}{number}"));
        fs::create_dir(&path)?;
        Ok(path)
    }
}

impl Drop for LockedDirectory {
    fn drop(&mut self) {
        // What cannot be removed now keeps its marker, so the next run tries again.
        let _ = self.lock.take().map(|marker| clear(&self.path, marker));
    }
}

fn clear_dead_runs(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && is_ours(&metadata))
            && let Ok(marker) = open_marker(&entry.path())
            && marker.try_lock().is_ok()
        {
            let _ = clear(&entry.path(), marker);
        }
    }
}

/// NFS gives an exclusive lock only on a file that is open for writing.
fn open_marker(directory: &Path) -> io::Result<File> {
    File::options().read(true).write(true).open(directory.join(MARKER))
}

#[cfg(unix)]
fn is_ours(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(metadata) == rustix::process::geteuid().as_raw()
}

/// Each Windows user has a temporary directory of their own.
#[cfg(windows)]
fn is_ours(_: &fs::Metadata) -> bool {
    true
}

/// Removes a run's directory, the marker last.
fn clear(directory: &Path, marker: File) -> io::Result<()> {
    release_below(directory)?;
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_tree(&entry.path())?;
        } else if entry.file_name() != MARKER {
            fs::remove_file(entry.path())?;
        }
    }
    // On Windows an open file may keep its directory from going.
    drop(marker);
    fs::remove_dir_all(directory)
}

/// Removes a directory of this run's, unless a mount below it will not go.
pub(crate) fn remove(directory: &Path) -> io::Result<()> {
    release_below(directory)?;
    remove_tree(directory)
}

/// A user's command may leave directories that even their owner cannot write, as Go's module cache has.
fn remove_tree(directory: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if fs::remove_dir_all(directory).is_ok() {
        return Ok(());
    } else {
        let mut left = vec![directory.to_owned()];
        while let Some(directory) = left.pop() {
            fs::set_permissions(&directory, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            let entries = fs::read_dir(directory)?.flatten();
            left.extend(entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()));
        }
    }
    fs::remove_dir_all(directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Linux's NFS client makes each `flock` such a lock.
    #[cfg(unix)]
    #[test]
    fn a_dead_runs_marker_takes_a_lock_on_its_bytes() -> io::Result<()> {
        let dead = tempfile::tempdir()?;
        fs::write(dead.path().join(MARKER), "")?;
        let exclusive = rustix::fs::FlockOperation::NonBlockingLockExclusive;
        Ok(rustix::fs::fcntl_lock(open_marker(dead.path())?, exclusive)?)
    }

    #[test]
    fn a_new_run_clears_dead_runs_and_nothing_else() -> io::Result<()> {
        let parent = tempfile::tempdir()?;
        let living = Scratch::within(parent.path())?;
        let plant = |name: &str, file: &str| {
            let path = parent.path().join(name);
            fs::create_dir(&path).and_then(|()| fs::write(path.join(file), "")).map(|()| path)
        };
        let dead = plant("respell-dead00", MARKER)?;
        let unmarked = plant("respell-out", "record.json")?;
        let foreign = plant("other", MARKER)?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(&foreign, parent.path().join("respell-link00"))?;

        let next = Scratch::within(parent.path())?;
        assert!(!dead.exists());
        assert!(living.path().join(MARKER).exists());
        assert!(unmarked.join("record.json").exists());
        assert!(foreign.join(MARKER).exists());

        let path = next.subdirectory("d")?;
        drop(next);
        assert!(!path.parent().unwrap().exists());
        Ok(())
    }
}
