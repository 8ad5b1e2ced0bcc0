//! Acting on a path that has been judged, with no link followed.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, mkdirat, openat, renameat, symlinkat, unlinkat};
use rustix::io::Errno;

use super::lookup::{lookup, opened};
use crate::sys::{Object, OpenOptions, changed};

/// Opens a directory to act in it. Only Linux can do that without the right to list it.
#[cfg(target_os = "linux")]
const TO_SEARCH: OFlags = OFlags::DIRECTORY.union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const TO_SEARCH: OFlags = OFlags::DIRECTORY;

/// A file that changed this lately may be in the middle of losing a link.
const RECENT: Duration = Duration::from_secs(60);

const ALWAYS: OFlags = OFlags::CLOEXEC.union(OFlags::NOCTTY);

/// Opens the file that was judged at a physical path. It neither creates nor truncates.
pub fn open_existing(path: &Path, judged: &Object, options: OpenOptions) -> io::Result<File> {
    let file = open_judged(path, judged, access(options))?;
    // While a hard link is being removed, it can still be opened but is no longer counted. Listing its
    // directory waits for that to end.
    if !judged.was_written_last
        && SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now < judged.changed + RECENT)
    {
        _ = path.parent().and_then(|directory| directory.read_dir().ok()?.next());
        lookup(path)?.ok_or_else(changed)?.confirm(judged)?;
    }
    Ok(file.into())
}

fn open_judged(path: &Path, judged: &Object, flags: OFlags) -> io::Result<OwnedFd> {
    let file = open_physical(path, flags | ALWAYS).map_err(|error| match error {
        // The last is how the BSDs refuse to follow a link.
        Errno::LOOP | Errno::NOENT | Errno::NOTDIR | Errno::MLINK => changed(),
        error => error.into(),
    })?;
    opened(&file)?.confirm(judged).map(|()| file)
}

fn access(options: OpenOptions) -> OFlags {
    let append = if options.append { OFlags::APPEND } else { OFlags::empty() };
    match (options.read, options.writes()) {
        (_, false) => OFlags::RDONLY,
        (false, true) => OFlags::WRONLY | append,
        (true, true) => OFlags::RDWR | append,
    }
}

/// Fails if any name on the path is a link.
#[cfg(target_vendor = "apple")]
fn open_physical(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    openat(CWD, path, flags | OFlags::NOFOLLOW_ANY, Mode::empty())
}

/// Fails if any name on the path is a link.
#[cfg(not(target_vendor = "apple"))]
fn open_physical(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    // `openat2` is missing before Linux 5.6, and in some containers. It allows few flags with `O_PATH`.
    #[cfg(target_os = "linux")]
    {
        let flags = if flags.contains(OFlags::PATH) { flags - OFlags::NOCTTY } else { flags };
        match rustix::fs::openat2(CWD, path, flags, Mode::empty(), rustix::fs::ResolveFlags::NO_SYMLINKS) {
            Err(Errno::NOSYS | Errno::PERM) => {}
            opened => return opened,
        }
    }
    open_by_steps(path, flags)
}

#[cfg(not(target_vendor = "apple"))]
fn open_by_steps(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    let open = |at: &Option<OwnedFd>, name, flags| {
        let at = at.as_ref().map_or(CWD, std::os::fd::AsFd::as_fd);
        openat(at, name, flags | OFlags::NOFOLLOW | ALWAYS, Mode::empty())
    };
    let mut names = path.iter();
    let last = names.next_back().ok_or(Errno::NOENT)?;
    open(&names.try_fold(None, |at, name| open(&at, name, TO_SEARCH).map(Some))?, last, flags)
}

/// A directory that was judged, held open. No method follows a link at the name that it is given.
pub struct Directory(OwnedFd);

impl Directory {
    pub fn open(path: &Path, judged: &Object) -> io::Result<Self> {
        open_judged(path, judged, TO_SEARCH).map(Self)
    }

    /// Fails if anything is there.
    pub fn create_file(&self, name: &OsStr, options: OpenOptions) -> io::Result<File> {
        let flags = access(options) | OFlags::CREATE | OFlags::EXCL | ALWAYS;
        Ok(openat(&self.0, name, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn create_dir(&self, name: &OsStr) -> io::Result<()> {
        Ok(mkdirat(&self.0, name, Mode::from_raw_mode(0o777))?)
    }

    pub fn remove_file(&self, name: &OsStr) -> io::Result<()> {
        Ok(unlinkat(&self.0, name, AtFlags::empty())?)
    }

    pub fn remove_dir(&self, name: &OsStr) -> io::Result<()> {
        Ok(unlinkat(&self.0, name, AtFlags::REMOVEDIR)?)
    }

    pub fn rename(&self, name: &OsStr, to: &Self, new_name: &OsStr) -> io::Result<()> {
        Ok(renameat(&self.0, name, &to.0, new_name)?)
    }

    pub fn hard_link(&self, name: &OsStr, to: &Self, new_name: &OsStr) -> io::Result<()> {
        Ok(linkat(&self.0, name, &to.0, new_name, AtFlags::empty())?)
    }

    pub fn symlink(&self, target: &Path, name: &OsStr) -> io::Result<()> {
        Ok(symlinkat(target, &self.0, name)?)
    }
}

#[cfg(all(test, not(target_vendor = "apple")))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn neither_way_of_opening_follows_a_link() {
        let directory = tempfile::tempdir().unwrap();
        let at = |path: &str| directory.path().canonicalize().unwrap().join(path);
        fs::create_dir(at("d")).and_then(|()| fs::write(at("d/f"), "")).unwrap();
        symlink("d", at("l")).and_then(|()| symlink("f", at("d/l"))).unwrap();
        for open in [open_physical, open_by_steps] {
            let opens = ["d/f", "l/f", "d/l"].map(|path| open(&at(path), OFlags::RDONLY).is_ok());
            assert_eq!(opens, [true, false, false]);
        }
    }
}
