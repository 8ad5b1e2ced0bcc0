//! Linux and macOS, whose paths a case's own are modelled on.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use respell_corpus::{Dialect, Name};

use super::{ECHO, Identity, Says};

pub const DIALECT: Dialect = Dialect::Posix;

/// A case's path in the system's notation, if it has one.
pub fn to_native(path: &Name) -> Option<Name> {
    Some(path.clone())
}

/// A system's path in a case's notation.
pub fn from_native(path: &Name) -> Name {
    path.clone()
}

/// The form of an absolute path that reaches the kernel unchanged.
pub fn verbatim(path: PathBuf) -> PathBuf {
    path
}

pub fn identity(_path: &Path, metadata: &Metadata) -> io::Result<Identity> {
    Ok(Identity { inode: metadata.ino(), names: metadata.nlink() })
}

pub fn identity_of_open(file: &File) -> io::Result<Identity> {
    identity(Path::new(""), &file.metadata()?)
}

/// The mode alone would miss a `noexec` mount.
pub fn is_executable(path: &Path, metadata: &Metadata) -> bool {
    metadata.mode() & 0o111 != 0 && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
}

pub fn create_program(path: &Path, says: Says<'_>) -> io::Result<()> {
    let line = match says {
        Says::Tag(tag) => format!("{ECHO} {tag}").into_bytes(),
        Says::Through(interpreter) => interpreter.as_bytes().into(),
    };
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o755).open(path)?;
    file.write_all(&[b"#!", &line[..], b"\n"].concat())
}

/// The C library searches the path, so that the head is resolved by none of this project's code.
pub fn program_to_start(typed: PathBuf, _real: PathBuf) -> io::Result<PathBuf> {
    Ok(typed)
}

pub fn symlink(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

pub fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}
