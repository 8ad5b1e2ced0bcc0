//! Sizes past which input is refused before any work is done. Each is above what a real system takes.

use std::path::Path;

/// The most bytes in one path component. ZFS, which takes the longest names, stops at 1,023.
pub const MAX_NAME_BYTES: usize = 1024;

/// The most components in a path. Linux's 4,096 bytes of path hold no more.
pub const MAX_DEPTH: usize = 2048;

/// The most bytes in a path. Windows's 32,767 UTF-16 units need no more.
pub const MAX_PATH_BYTES: usize = 98_304;

/// The most rules in all the layers of one gate.
pub const MAX_RULES: usize = 100_000;

/// The most bytes in a grant file.
pub const MAX_GRANT_BYTES: usize = 16 << 20;

/// The most symbolic links followed in resolving one path, as on Linux.
pub const MAX_LINKS: usize = 40;

/// The most bytes that the braces of all a gate's patterns may expand to, with some for each piece.
pub const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// The most names listed in one search of denied places: for hard links, or for what a pattern matches.
pub const MAX_SEARCHED_NAMES: usize = 1_000_000;

/// Why a path is not judged at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadPath {
    /// More than [`MAX_PATH_BYTES`].
    #[error("it is longer than {MAX_PATH_BYTES} bytes")]
    TooLong,
    /// More than [`MAX_DEPTH`].
    #[error("it has more than {MAX_DEPTH} components")]
    TooDeep,
    /// A component of more than [`MAX_NAME_BYTES`].
    #[error("it has a name longer than {MAX_NAME_BYTES} bytes")]
    NameTooLong,
    /// C would end the path there, and so reach another file than the one judged.
    #[error("it holds a NUL byte")]
    Nul,
    /// No kernel opens it, though joining it to a directory gives that directory.
    #[error("it is empty")]
    Empty,
    /// On Windows, `C:name` starts at a directory that each process keeps for that drive.
    #[error("it names a drive, but not a directory on it")]
    DriveRelative,
    /// On Windows, `\\.\C:` is the bytes of every file on the volume.
    #[error("it names a whole volume")]
    RawVolume,
}

pub(crate) fn vet(path: &Path) -> Result<(), BadPath> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let names = || bytes.split(|&byte| std::path::is_separator(byte.into())).filter(|name| !name.is_empty());
    if bytes.len() > MAX_PATH_BYTES {
        Err(BadPath::TooLong)
    } else if bytes.contains(&0) {
        Err(BadPath::Nul)
    } else if bytes.len() <= MAX_NAME_BYTES {
        Ok(())
    } else if names().any(|name| name.len() > MAX_NAME_BYTES) {
        Err(BadPath::NameTooLong)
    } else if names().count() > MAX_DEPTH {
        Err(BadPath::TooDeep)
    } else {
        Ok(())
    }
}
