//! Unmounting images, and destroying ZFS pools.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use respell_corpus::Provenance;
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::mount::{UnmountFlags, unmount};
use xshell::{Shell, cmd};

use crate::mount_table::{self, Mount};
use crate::namespace::with_right_to_mount;
use crate::tool;

/// The files of a volume's directory.
pub const MOUNT_POINT: &str = "m";
pub const IMAGE: &str = "image";
/// Says that the volume has a ZFS pool, from before the pool exists.
pub const POOL: &str = "zpool";

pub fn release_below(directory: &Path) -> io::Result<()> {
    // A simulated volume may be mounted over a user's directory.
    let is_ours = |mount: &&Mount| {
        mount.point.starts_with(directory)
            || mount.filesystem == Provenance::SIMULATOR && mount.source.starts_with(directory)
    };
    mount_table::all()?.iter().rev().filter(is_ours).try_for_each(|mount| detach(&mount.point))?;
    for volume in super::volume_directories(directory, IMAGE)? {
        // This also detaches the copies of the mount that other processes' sandboxes have inherited.
        if fs::remove_dir(volume.join(MOUNT_POINT)).is_ok() {
            destroy_pool(&volume);
            let _ = await_driver(&volume, Duration::from_secs(2));
        }
    }
    Ok(())
}

/// A volume that is still in use leaves the tree now, and goes with its last user.
fn detach(point: &Path) -> io::Result<()> {
    match with_right_to_mount(|| Ok(unmount(point, UnmountFlags::NOFOLLOW | UnmountFlags::DETACH)?)) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            let sh = Shell::new().map_err(io::Error::other)?;
            tool::run_detached(cmd!(sh, "fusermount3 -u -z -- {point}")).map(drop).map_err(io::Error::other)
        }
        result => result,
    }
}

/// Pools are named machine-wide, so the name is that of the run's directory and the volume's.
pub fn pool_name(volume: &Path) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    format!("{}-{}", volume.parent().map(name).unwrap_or_default(), name(volume))
}

/// Unmounts a volume, and waits until its driver has written everything and let go.
pub fn unmount_fully(volume: &Path) -> io::Result<()> {
    // A child that another thread is starting holds this process's descriptors for a moment.
    retry(Duration::from_secs(1), || Ok(unmount(volume.join(MOUNT_POINT), UnmountFlags::NOFOLLOW)?))?;
    fs::remove_dir(volume.join(MOUNT_POINT))?;
    await_driver(volume, Duration::from_secs(60))
}

fn destroy_pool(volume: &Path) {
    // The pool is not there if the run died just before making it.
    if volume.join(POOL).exists()
        && let Ok(sh) = Shell::new()
    {
        let _ = tool::run_detached(cmd!(sh, "zpool destroy -f").arg(pool_name(volume)));
    }
}

/// A loop device holds a `flock` on its image, and ntfs-3g an `fcntl` lock.
fn await_driver(volume: &Path, timeout: Duration) -> io::Result<()> {
    let image = File::options().write(true).open(volume.join(IMAGE))?;
    retry(timeout, || {
        fcntl_lock(&image, FlockOperation::NonBlockingLockExclusive)?;
        image.try_lock()?;
        image.unlock()
    })
}

pub fn retry(timeout: Duration, attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(_) if start.elapsed() < timeout => std::thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
}
