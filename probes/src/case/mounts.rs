//! The bind mounts of a builder's trees. Each is held open, since a case may move its path or put a link there.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Mounts(Mutex<Vec<File>>);

impl Mounts {
    /// Neither path has a link in it.
    pub fn bind(&self, source: &Path, point: &Path) -> io::Result<()> {
        let mount = bind(source, point)?;
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(mount);
        Ok(())
    }

    pub fn undo(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).drain(..).rev().for_each(unbind);
    }
}

impl Drop for Mounts {
    fn drop(&mut self) {
        self.undo();
    }
}

#[cfg(target_os = "linux")]
fn bind(source: &Path, point: &Path) -> io::Result<File> {
    rustix::mount::mount_bind(source, point)?;
    File::open(point)
}

/// A mount that this misses is undone with the run's directory.
#[cfg(target_os = "linux")]
fn unbind(mount: File) {
    let path = format!("/proc/thread-self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&mount));
    _ = rustix::mount::unmount(path, rustix::mount::UnmountFlags::DETACH);
}

#[cfg(not(target_os = "linux"))]
fn bind(_: &Path, _: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
fn unbind(_: File) {}
