//! Everything that differs between systems. No other module calls the kernel.

#[cfg(target_os = "linux")]
mod linux;
mod options;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use not_linux::*;
pub use options::OpenOptions;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Equal for two paths when they are one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    volume: u64,
    file: u64,
}

impl FileId {
    pub const BUCKETS: usize = 64;

    pub fn bucket(self) -> usize {
        (self.file.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % Self::BUCKETS
    }
}

/// What a directory entry leads to, with no link followed.
pub struct Object {
    pub id: FileId,
    pub kind: Kind,
    /// How many directory entries lead to it.
    pub links: u64,
    /// The mount that it was found in, where the system tells.
    pub mount: Option<u64>,
    /// When it last gained or lost a link, or changed otherwise, since 1970; zero if unknown.
    pub changed: Duration,
    /// Whether that change was a write.
    pub was_written_last: bool,
    /// Whether this user owns it, and has taken away their own right to search it.
    pub is_shut: bool,
    /// Whether it leads elsewhere for each process, as `/proc/self` does.
    pub is_per_process: bool,
}

#[derive(PartialEq, Eq)]
pub enum Kind {
    Directory,
    Link(PathBuf),
    File,
    /// A device, a pipe or a socket.
    #[cfg_attr(windows, expect(dead_code, reason = "Windows keeps those outside its volumes"))]
    Special,
}

impl Object {
    /// Fails unless this, just opened, is what was judged.
    ///
    /// A name that is removed while it is looked up shows one link too few, so the count is trusted
    /// only if nothing but a write has happened since.
    fn confirm(&self, judged: &Self) -> io::Result<()> {
        let kept_its_links = self.kind == Kind::Directory
            || self.links == judged.links && (self.changed == judged.changed || self.was_written_last);
        let is_it = (self.id, self.mount) == (judged.id, judged.mount) && kept_its_links;
        if is_it { Ok(()) } else { Err(changed()) }
    }
}

/// The error for a tree that is no longer as it was judged. To judge it again may help.
pub fn changed() -> io::Error {
    io::ErrorKind::Interrupted.into()
}

#[cfg(not(target_os = "linux"))]
mod not_linux {
    use std::io;
    use std::path::{Path, PathBuf};

    pub fn has_stale_lookups(_: &Path) -> bool {
        false
    }

    pub fn has_stale_case(_: &Path) -> bool {
        false
    }

    pub fn is_in_user_space(_: &Path) -> bool {
        false
    }

    pub fn is_synthetic(_: &Path) -> bool {
        false
    }

    pub fn mount_sources(_: u64) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

/// The name that `realpath` ends with, which on macOS and Windows is the one in the directory.
#[cfg(any(target_vendor = "apple", windows))]
fn final_name(path: &std::path::Path) -> io::Result<Option<std::ffi::OsString>> {
    Ok(std::fs::canonicalize(path)?.file_name().map(Into::into))
}
