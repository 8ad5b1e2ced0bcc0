//! Linux, macOS and the other Unix systems.

mod directory;
mod lookup;

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, accessat};

use super::Object;
use crate::limits::BadPath;
pub use directory::{Directory, open_existing};
pub use lookup::lookup;

/// The name with these encoded bytes.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, OsStr> {
    OsStr::from_bytes(bytes).into()
}

/// Refuses the forms of path that the gate cannot follow.
pub fn vet(_: &Path) -> Result<(), BadPath> {
    Ok(())
}

/// The path as the kernel would be given it from `cwd`.
pub fn absolute(cwd: &Path, path: &Path) -> PathBuf {
    cwd.join(path)
}

/// The root at which `path` starts, if it names one.
pub fn root(path: &Path) -> Option<Cow<'_, OsStr>> {
    path.has_root().then(|| OsStr::new("/").into())
}

/// The directory entries that a path names after its root, and each `..`.
pub fn entry_names(path: &Path) -> impl DoubleEndedIterator<Item = Cow<'_, OsStr>> {
    let names = path.as_os_str().as_bytes().split(|&byte| byte == b'/');
    names.filter(|name| !matches!(*name, b"" | b".")).map(from_bytes)
}

/// The directory and the last entry of a path that ends in a name.
pub fn split_last(path: &Path) -> Option<(&Path, Cow<'_, OsStr>)> {
    let bytes = path.as_os_str().as_bytes();
    let (directory, name) = bytes.split_at(bytes.iter().rposition(|&byte| byte == b'/')? + 1);
    (!matches!(name, b"" | b".")).then(|| (Path::new(OsStr::from_bytes(directory)), from_bytes(name)))
}

/// Whether the path ends in a stream's name, which `entry_names` leaves out.
pub fn names_a_stream(_: &Path) -> bool {
    false
}

/// What an allow compares.
pub fn stored_identity(name: &OsStr) -> Cow<'_, [u8]> {
    name.as_bytes().into()
}

/// What a veto compares, given a name's key.
pub fn command_stem(key: &[u8]) -> &[u8] {
    key
}

/// The directory's own spelling of an existing entry that is no link, where the system tells it.
/// Apple's `realpath` takes each name from `getattrlist` (Libc, `stdlib/FreeBSD/realpath.c`).
/// For a file with several links that may be another link's name (openzfsonosx/zfs#789).
#[cfg(target_vendor = "apple")]
pub fn stored_name(directory: &Path, name: &OsStr, object: &Object) -> io::Result<Option<OsString>> {
    let has_one_name = object.links == 1 || object.kind == super::Kind::Directory;
    let key = |name: &OsStr| crate::collision_key(name.as_bytes());
    Ok(super::final_name(&directory.join(name))?.filter(|stored| has_one_name || key(stored) == key(name)))
}

/// Other systems give back the spelling that was typed.
#[cfg(not(target_vendor = "apple"))]
pub fn stored_name(_: &Path, _: &OsStr, _: &Object) -> io::Result<Option<OsString>> {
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

/// The head that some launchers would run in this one's stead.
pub fn rival_head(_: &Path) -> Option<PathBuf> {
    None
}
