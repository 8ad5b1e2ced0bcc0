//! Judging an access and making it, with no gap between the two.
//!
//! A verdict is about a physical path and the file that was seen there. The act follows no link, and
//! goes ahead only on that very file, or in that very directory. Otherwise all starts again.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::judge::{Target, Verdicts};
use crate::path::{Disk, ends_as_directory};
use crate::sys::{self, Directory, Kind, OpenOptions};
use crate::{Access, Gate, Reason, Refusal, Unresolvable};

/// How often an access is judged, if the tree changes each time before it is made.
const ATTEMPTS: usize = 32;

/// Why an access was not made.
#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    /// The gate refuses it. Nothing was created, truncated or moved.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The gate admits it, and the system would not do it.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A refusal becomes [`ErrorKind::PermissionDenied`].
impl From<AccessError> for io::Error {
    fn from(error: AccessError) -> Self {
        match error {
            AccessError::Refused(refusal) => Self::new(ErrorKind::PermissionDenied, refusal),
            AccessError::Io(error) => error,
        }
    }
}

/// Each of these judges as [`check`](Gate::check) does, and then acts as its namesake in [`std::fs`]
/// does, on what it judged. Swapping a link or a directory meanwhile cannot send it elsewhere.
///
/// A deny holds names. So whoever can rename a denied file itself, and not through the gate, can give
/// it a name that is admitted.
///
/// On Windows they keep each directory on the way from being renamed while they act, and they open no
/// stream. That has run only under Wine, which has no junctions; an empty directory that is made a
/// junction in that moment is not noticed.
///
/// # Errors
/// Each fails with [`AccessError::Refused`] or with what the system said.
impl Gate {
    /// Opens a file for reading.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<File, AccessError> {
        self.open_with(path, OpenOptions { read: true, ..OpenOptions::default() })
    }

    /// Opens a file for writing, and creates or empties it.
    pub fn create(&self, path: impl AsRef<Path>) -> Result<File, AccessError> {
        self.open_with(
            path,
            OpenOptions { write: true, create: true, truncate: true, ..OpenOptions::default() },
        )
    }

    /// Opens a file in any other way.
    pub fn open_with(&self, path: impl AsRef<Path>, options: OpenOptions) -> Result<File, AccessError> {
        let (path, access) = (path.as_ref(), if options.writes() { Access::Write } else { Access::Read });
        let changes = options.truncate || options.create || options.create_new;
        if !options.writes() && (changes || !options.read) || options.append && options.truncate {
            return Err(io::Error::from(ErrorKind::InvalidInput).into());
        }
        self.act(access, path, |verdicts| {
            let target = self.judge_file(verdicts, access, path)?;
            Ok(self.admitted(path, &target, &verdicts.disk)?.open(options)?)
        })
    }

    /// Makes one directory.
    pub fn create_dir(&self, path: impl AsRef<Path>) -> Result<(), AccessError> {
        self.act_on_entry(Access::Write, path.as_ref(), |directory, name| directory.create_dir(&name))
    }

    /// Removes a file or a link.
    pub fn remove_file(&self, path: impl AsRef<Path>) -> Result<(), AccessError> {
        self.act_on_entry(Access::Move, path.as_ref(), |directory, name| directory.remove_file(&name))
    }

    /// Removes an empty directory.
    pub fn remove_dir(&self, path: impl AsRef<Path>) -> Result<(), AccessError> {
        self.act_on_entry(Access::Move, path.as_ref(), |directory, name| directory.remove_dir(&name))
    }

    /// Makes a symbolic link to `target`, which is only text until something follows it.
    #[cfg(unix)]
    pub fn symlink(&self, target: impl AsRef<Path>, link: impl AsRef<Path>) -> Result<(), AccessError> {
        self.act_on_entry(Access::Move, link.as_ref(), |directory, name| {
            directory.symlink(target.as_ref(), &name)
        })
    }

    /// Renames, if [`check_rename`](Self::check_rename) admits it.
    pub fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<(), AccessError> {
        let paths = [from.as_ref(), to.as_ref()];
        self.act(Access::Move, paths[0], |verdicts| {
            let ends = self.judge_rename(verdicts, paths[0], paths[1])?;
            let [(from, name), (to, new_name)] = self.entries(paths, &ends, &verdicts.disk)?;
            Ok(from.rename(&name, &to, &new_name)?)
        })
    }

    /// Makes a hard link, if [`check_hard_link`](Self::check_hard_link) admits it.
    pub fn hard_link(&self, source: impl AsRef<Path>, link: impl AsRef<Path>) -> Result<(), AccessError> {
        let paths = [source.as_ref(), link.as_ref()];
        self.act(Access::Move, paths[0], |verdicts| {
            let ends = self.judge_hard_link(verdicts, paths[0], paths[1])?;
            let [(from, name), (to, new_name)] = self.entries(paths, &ends, &verdicts.disk)?;
            Ok(from.hard_link(&name, &to, &new_name)?)
        })
    }

    fn act<T>(
        &self,
        access: Access,
        path: &Path,
        attempt: impl Fn(&mut Verdicts) -> Result<T, AccessError>,
    ) -> Result<T, AccessError> {
        let saw_change = |done: &Result<T, AccessError>| matches!(done, Err(AccessError::Io(error)) if error.kind() == sys::changed().kind());
        let done = (0..ATTEMPTS).map(|_| attempt(&mut self.verdicts())).find(|done| !saw_change(done));
        done.unwrap_or_else(|| {
            Err(Refusal::new(access, path, Reason::Unresolvable(Unresolvable::Changing)).into())
        })
    }

    fn act_on_entry(
        &self,
        access: Access,
        path: &Path,
        call: impl Fn(Directory, OsString) -> io::Result<()>,
    ) -> Result<(), AccessError> {
        self.act(access, path, |verdicts| {
            let target = self.judge_file(verdicts, access, path)?;
            let admitted = self.admitted(path, &target, &verdicts.disk)?;
            if access == Access::Write {
                admitted.expect_nothing()?;
            }
            let (directory, name) = admitted.entry()?;
            Ok(call(directory, name)?)
        })
    }

    fn entries(
        &self,
        paths: [&Path; 2],
        ends: &[Target; 2],
        disk: &Disk,
    ) -> io::Result<[(Directory, OsString); 2]> {
        let entry = |end: usize| self.admitted(paths[end], &ends[end], disk)?.entry();
        Ok([entry(0)?, entry(1)?])
    }

    /// Fails where the kernel would for the path as typed, though it would not for the physical one.
    fn admitted<'a>(&self, typed: &'a Path, target: &'a Target, disk: &'a Disk) -> io::Result<Admitted<'a>> {
        let Target { route, reached, .. } = target;
        // The kernel may not let this user follow a link, as in a sticky directory.
        if route.links.iter().any(|link| link.is_last)
            && let Err(error) = self.context.cwd().join(typed).metadata()
            && error.kind() == ErrorKind::PermissionDenied
        {
            return Err(error);
        }
        let is_in_a_file =
            !route.tail.is_empty() || ends_as_directory(typed) && !disk.is_directory(route.last);
        if is_in_a_file && disk.object(route.last).is_some() {
            return Err(ErrorKind::NotADirectory.into());
        } else if !route.tail.is_empty() {
            return Err(ErrorKind::NotFound.into());
        } else if sys::names_a_stream(typed) {
            return Err(io::Error::new(ErrorKind::Unsupported, "the gate opens no stream"));
        }
        let path = disk.path(route.last);
        Ok(Admitted { typed, target, disk, path, exists: reached.end().is_some() })
    }
}

/// An admitted path whose directory exists.
struct Admitted<'a> {
    typed: &'a Path,
    target: &'a Target,
    disk: &'a Disk,
    /// Physical.
    path: PathBuf,
    exists: bool,
}

impl Admitted<'_> {
    fn open(&self, options: OpenOptions) -> io::Result<File> {
        if options.create_new {
            self.expect_nothing()?;
        }
        match self.disk.object(self.target.route.last) {
            Some(judged) => {
                let file = sys::open_existing(&self.path, judged, options)?;
                if options.truncate && judged.kind == Kind::File {
                    file.set_len(0)?;
                }
                Ok(file)
            }
            None if !(options.create || options.create_new) => Err(ErrorKind::NotFound.into()),
            None if ends_as_directory(self.typed) => Err(ErrorKind::IsADirectory.into()),
            None => {
                let (directory, name) = self.entry()?;
                directory.create_file(&name, options).map_err(|error| match error.kind() {
                    ErrorKind::AlreadyExists if !options.create_new => sys::changed(),
                    _ => error,
                })
            }
        }
    }

    /// Fails if anything has the name, even a link that leads nowhere.
    fn expect_nothing(&self) -> io::Result<()> {
        let is_link = self.target.route.links.iter().any(|link| link.is_last);
        if self.exists || is_link { Err(ErrorKind::AlreadyExists.into()) } else { Ok(()) }
    }

    /// Its directory, opened, and its name there.
    fn entry(&self) -> io::Result<(Directory, OsString)> {
        let typed = self.typed.as_os_str().as_encoded_bytes();
        let last_typed =
            typed.rsplit(|&byte| std::path::is_separator(byte.into())).find(|name| !name.is_empty());
        let name = self.path.file_name().filter(|_| !matches!(last_typed, Some(b"." | b"..")));
        let judged = self.disk.object(self.disk.parent(self.target.route.last));
        let ((directory, name), judged) =
            self.path.parent().zip(name).zip(judged).ok_or(ErrorKind::InvalidInput)?;
        Ok((Directory::open(directory, judged)?, name.into()))
    }
}
