//! Acting on a path that has been judged. Win32 has no call that starts at a handle, so each
//! directory on the way is held open instead, in a way that lets nobody rename or remove it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::{FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, opened};
use crate::sys::{Kind, Object, OpenOptions, changed};

// https://learn.microsoft.com/windows/win32/fileio/file-access-rights-constants
/// Unlike a handle with no rights, one with this takes part in sharing.
const FILE_TRAVERSE: u32 = 0x20;
const FILE_SHARE_READ_AND_WRITE: u32 = 0x3;

/// Opens the file that was judged at a physical path. It neither creates nor truncates.
pub fn open_existing(path: &Path, judged: &Object, options: OpenOptions) -> io::Result<File> {
    let _held = path.parent().map(hold).transpose()?;
    let file = access(options).open(path).map_err(changed_if_gone)?;
    opened(&file, path)?.confirm(judged).map(|()| file)
}

fn access(options: OpenOptions) -> fs::OpenOptions {
    let mut access = File::options();
    access.read(options.read).write(options.write).append(options.append);
    access.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    access
}

fn changed_if_gone(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::NotFound { changed() } else { error }
}

/// Each directory from the root down, none of them a link.
fn hold(path: &Path) -> io::Result<Vec<(File, Object)>> {
    let mut options = File::options();
    options.access_mode(FILE_TRAVERSE).share_mode(FILE_SHARE_READ_AND_WRITE);
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    let open = |path: &Path| {
        let file = options.open(path).map_err(changed_if_gone)?;
        let object = opened(&file, path)?;
        if object.kind == Kind::Directory { Ok((file, object)) } else { Err(changed()) }
    };
    Vec::from_iter(path.ancestors()).into_iter().rev().map(open).collect()
}

/// A directory that was judged, held open. No method follows a link at the name that it is given.
pub struct Directory {
    path: PathBuf,
    _held: Vec<(File, Object)>,
}

impl Directory {
    pub fn open(path: &Path, judged: &Object) -> io::Result<Self> {
        let held = hold(path)?;
        held.last().ok_or_else(changed)?.1.confirm(judged)?;
        Ok(Self { path: path.into(), _held: held })
    }

    /// Fails if anything is there.
    pub fn create_file(&self, name: &OsStr, options: OpenOptions) -> io::Result<File> {
        access(options).create_new(true).open(self.path.join(name))
    }

    pub fn create_dir(&self, name: &OsStr) -> io::Result<()> {
        fs::create_dir(self.path.join(name))
    }

    pub fn remove_file(&self, name: &OsStr) -> io::Result<()> {
        fs::remove_file(self.path.join(name))
    }

    pub fn remove_dir(&self, name: &OsStr) -> io::Result<()> {
        fs::remove_dir(self.path.join(name))
    }

    pub fn rename(&self, name: &OsStr, to: &Self, new_name: &OsStr) -> io::Result<()> {
        fs::rename(self.path.join(name), to.path.join(new_name))
    }

    pub fn hard_link(&self, name: &OsStr, to: &Self, new_name: &OsStr) -> io::Result<()> {
        fs::hard_link(self.path.join(name), to.path.join(new_name))
    }
}
