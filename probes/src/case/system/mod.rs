//! The calls that differ from one system to the next.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod imp;

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use respell_corpus::{FaultyCache, Name, Sharing};

pub use imp::{
    DIALECT, create_program, from_native, identity, identity_of_open, is_executable, program_to_start,
    remove, symlink, to_native, verbatim,
};

/// The interpreter of every program in a case. It prints the tag on the program's `#!` line, which
/// the kernel took from the very file that it ran.
pub const ECHO: &str = "/bin/echo";

pub struct Identity {
    pub inode: u64,
    pub names: u64,
}

/// What a program prints.
pub enum Says<'a> {
    Tag(String),
    /// Whatever the program at this path does, as its interpreter.
    Through(#[cfg_attr(windows, expect(dead_code, reason = "Windows has no `#!`"))] &'a Name),
}

/// The start of a file. Going past the cache first writes the file out, which is slow on a real disk.
pub fn content(file: &mut File, past_cache: bool) -> io::Result<Vec<u8>> {
    if past_cache {
        #[cfg(target_os = "linux")]
        rustix::fs::fadvise(&*file, 0, None, rustix::fs::Advice::DontNeed)?;
    }
    let mut content = [0; 256];
    let length = file.read(&mut content)?;
    Ok(content[..length].to_vec())
}

/// The name that `realpath` gives the entry at `path`. On Linux that is always the one asked for.
pub fn stored_name(path: &Path, metadata: &Metadata) -> Option<Name> {
    if cfg!(target_os = "linux") || metadata.is_symlink() {
        return None;
    }
    Some(path.canonicalize().ok()?.file_name()?.into())
}

/// By the magic numbers of `statfs(2)`.
#[cfg(target_os = "linux")]
pub fn faulty_cache(directory: &Path) -> Option<FaultyCache> {
    match rustix::fs::statfs(directory).ok()?.f_type {
        0x2fc1_2fc1 => Some(FaultyCache::Zfs),
        0x5346_544e => Some(FaultyCache::Ntfs),
        0x482b => Some(FaultyCache::HfsPlus),
        _ => None,
    }
}

#[cfg(not(target_os = "linux"))]
pub fn faulty_cache(_: &Path) -> Option<FaultyCache> {
    None
}

/// Opens both and holds them, so that the kernel forgets neither while they are compared.
#[cfg(target_os = "linux")]
pub fn sharing(a: &Path, b: &Path) -> io::Result<Sharing> {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;

    let (a, b) = (File::open(a)?, File::open(b)?);
    // Two descriptors show one path exactly when they share a directory entry. A worker has its own table.
    let entry = |file: &File| std::fs::read_link(format!("/proc/thread-self/fd/{}", file.as_raw_fd()));
    // libfuse's path-based drivers show one number for inodes that the kernel keeps apart, as it does their locks.
    let shares_locks = || {
        let is_apart = a.try_lock().is_ok() && b.try_lock().is_ok();
        a.unlock().and(b.unlock()).map(|()| !is_apart)
    };
    Ok(if entry(&a)? == entry(&b)? {
        Sharing::Entry
    } else if a.metadata()?.ino() == b.metadata()?.ino() && shares_locks()? {
        Sharing::Inode
    } else {
        Sharing::Object
    })
}

/// Only Linux's sandboxes are tied to less than the object.
#[cfg(not(target_os = "linux"))]
pub fn sharing(_: &Path, _: &Path) -> io::Result<Sharing> {
    Ok(Sharing::Object)
}
