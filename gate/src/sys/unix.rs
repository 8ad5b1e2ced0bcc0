//! Linux, macOS and the other Unix systems.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{Access, AtFlags, CWD, FileType, accessat, lstat};
use rustix::io::Errno;

use super::{FileId, Kind, Object};

/// The path as the kernel would be given it from `cwd`.
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    cwd.join(path)
}

/// The root at which `path` starts, if it names one.
pub fn root(path: &Path) -> Option<Cow<'_, OsStr>> {
    path.has_root().then(|| OsStr::new("/").into())
}

/// The directory entry that a component names.
pub fn entry_name(component: &OsStr) -> Cow<'_, OsStr> {
    component.into()
}

/// What an allow compares.
pub fn stored_identity(name: &OsStr) -> Cow<'_, [u8]> {
    name.as_bytes().into()
}

/// What a veto compares, given a name's key.
pub fn command_stem(key: &[u8]) -> &[u8] {
    key
}

/// `None` if nothing is there.
#[allow(clippy::unnecessary_cast, reason = "the fields of `stat` differ in width between systems")]
pub fn lookup(path: &Path) -> io::Result<Option<Object>> {
    let stat = match lstat(path) {
        Err(Errno::NOENT | Errno::NOTDIR) => return Ok(None),
        other => other?,
    };
    let kind = match FileType::from_raw_mode(stat.st_mode) {
        FileType::Directory => Kind::Directory,
        FileType::Symlink => Kind::Link(fs::read_link(path)?),
        _ => Kind::Other,
    };
    let id = FileId { volume: stat.st_dev as u64, file: stat.st_ino as u64 };
    Ok(Some(Object { id, kind, links: stat.st_nlink as u64 }))
}

/// The directory's own spelling of an existing entry that is no link, where the system tells it.
/// Apple's `realpath` takes each name from `getattrlist` (Libc, `stdlib/FreeBSD/realpath.c`).
#[cfg(target_vendor = "apple")]
pub fn stored_name(directory: &Path, name: &OsStr) -> io::Result<Option<OsString>> {
    super::final_name(&directory.join(name))
}

/// Other systems give back the spelling that was typed.
#[cfg(not(target_vendor = "apple"))]
pub fn stored_name(_: &Path, _: &OsStr) -> io::Result<Option<OsString>> {
    Ok(None)
}

/// The program that a search of `directory` for `name` would stop at. Like `execvp`, it passes over
/// a file that this user may not run.
pub fn find_program(directory: &Path, name: &OsStr) -> Option<PathBuf> {
    let path = directory.join(name);
    (path.is_file() && accessat(CWD, &path, Access::EXEC_OK, AtFlags::EACCESS).is_ok()).then_some(path)
}

/// The file that spawning an absolute path would open.
pub fn program_at(path: PathBuf) -> PathBuf {
    path
}
