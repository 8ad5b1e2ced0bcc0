//! Everything that differs between systems. No other module calls the kernel.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::path::PathBuf;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Equal for two paths exactly when they are one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileId {
    volume: u64,
    file: u64,
}

/// What a directory entry leads to, with no link followed.
pub struct Object {
    pub id: FileId,
    pub kind: Kind,
    /// How many directory entries lead to it.
    pub links: u64,
}

#[derive(PartialEq, Eq)]
pub enum Kind {
    Directory,
    Link(PathBuf),
    Other,
}

/// Whether a name in this directory may keep its last answer after another spelling of it has changed.
/// Linux's ZFS and HFS+ drivers normalise names, yet let the kernel cache each spelling by itself.
#[cfg(target_os = "linux")]
pub fn has_stale_lookups(directory: &std::path::Path) -> bool {
    // `ZFS_SUPER_MAGIC` of OpenZFS, and `HFSPLUS_SUPER_MAGIC`, which is the volume's signature `H+`.
    const ZFS: rustix::fs::FsWord = 0x2fc1_2fc1;
    const HFS_PLUS: rustix::fs::FsWord = 0x482b;
    rustix::fs::statfs(directory).is_ok_and(|volume| matches!(volume.f_type, ZFS | HFS_PLUS))
}

#[cfg(not(target_os = "linux"))]
pub fn has_stale_lookups(_: &std::path::Path) -> bool {
    false
}

/// The name that `realpath` ends with, which on macOS and Windows is the one in the directory.
#[cfg(any(target_vendor = "apple", windows))]
fn final_name(path: &std::path::Path) -> std::io::Result<Option<std::ffi::OsString>> {
    Ok(std::fs::canonicalize(path)?.file_name().map(Into::into))
}
