//! What a name or a descriptor is.

use std::os::fd::{AsFd, BorrowedFd};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rustix::fs::{AtFlags, CWD, FileType, RawMode};
use rustix::io::Errno;

use crate::sys::{FileId, Kind, Object};

/// The shortest path that the kernel refuses.
const PATH_MAX: usize = if cfg!(target_os = "linux") { 4096 } else { 1024 };

/// `None` if nothing is there. It fails with `InvalidFilename` if nothing can be, and with
/// `Unsupported` if the kernel would go elsewhere than the names say.
pub fn lookup(path: &Path) -> io::Result<Option<Object>> {
    // The kernel takes what follows these for numbers or flags (xnu, `bsd/vfs/vfs_lookup.c`).
    let is = |special: &&str| cfg!(target_vendor = "apple") && path.as_os_str().eq_ignore_ascii_case(special);
    if ["/.vol", "/.resolve", "/.nofollow", "/.file"].iter().any(is) {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let mut object = match status(CWD, path, AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT | Errno::NOTDIR) => return Ok(None),
        // Something may well be there, for a process that starts nearer to it.
        Err(Errno::NAMETOOLONG) if path.as_os_str().len() >= PATH_MAX => {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        Err(Errno::ILSEQ | Errno::INVAL) => return Err(io::ErrorKind::InvalidFilename.into()),
        other => other?,
    };
    object.is_per_process = is(&"/dev/fd");
    if let Kind::Link(target) = &mut object.kind {
        *target = fs::read_link(path)?;
        let is_self = path.ends_with("self") || path.ends_with("thread-self");
        if (is_self || target.is_absolute()) && path.parent().is_some_and(crate::sys::is_synthetic) {
            object.is_per_process = is_self;
            if !is_self && !leads_to(path, target) {
                return Err(io::ErrorKind::Unsupported.into());
            }
        }
    }
    Ok(Some(object))
}

/// A link under `/proc` leads to an open file, whose name may be gone or be in another namespace.
fn leads_to(link: &Path, target: &Path) -> bool {
    let end = |path| status(CWD, path, AtFlags::empty()).map(|object| (object.id, object.mount));
    end(link).is_ok_and(|file| Ok(file) == end(target))
}

/// What an open file is.
pub(super) fn opened(file: impl AsFd) -> io::Result<Object> {
    #[cfg(target_os = "linux")]
    return Ok(status(file.as_fd(), Path::new(""), AtFlags::EMPTY_PATH)?);
    #[cfg(not(target_os = "linux"))]
    Ok(of_stat(&rustix::fs::fstat(file)?))
}

fn status(at: BorrowedFd, path: &Path, flags: AtFlags) -> Result<Object, Errno> {
    // Only `statx` names the mount. It is missing before Linux 4.11, and in some containers.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{StatxFlags, makedev, statx};

        match statx(
            at,
            path,
            flags | AtFlags::NO_AUTOMOUNT,
            StatxFlags::BASIC_STATS | StatxFlags::MNT_ID | StatxFlags::BTIME,
        ) {
            Err(Errno::NOSYS) => {}
            Err(error) => return Err(error),
            Ok(stat) => {
                let has_other_links =
                    stat.stx_nlink > 1 && FileType::from_raw_mode(stat.stx_mode.into()).is_file();
                let born = (stat.stx_btime.tv_sec as u64) << 30 | u64::from(stat.stx_btime.tv_nsec);
                let file = if has_other_links && crate::sys::linux::numbers_each_name(at, path) {
                    born
                } else {
                    stat.stx_ino
                };
                let id = FileId { volume: makedev(stat.stx_dev_major, stat.stx_dev_minor), file };
                let times = [stat.stx_ctime, stat.stx_mtime].map(|time| (time.tv_sec, time.tv_nsec));
                let mount = (stat.stx_mask & StatxFlags::MNT_ID.bits() != 0).then_some(stat.stx_mnt_id);
                let object = object(id, stat.stx_mode.into(), stat.stx_uid, stat.stx_nlink.into(), times);
                return Ok(Object { mount, ..object });
            }
        }
    }
    Ok(of_stat(&rustix::fs::statat(at, path, flags)?))
}

#[allow(clippy::unnecessary_cast, reason = "the fields of `stat` differ in width between systems")]
fn of_stat(stat: &rustix::fs::Stat) -> Object {
    let id = FileId { volume: stat.st_dev as u64, file: stat.st_ino as u64 };
    let times = [
        (stat.st_ctime as i64, stat.st_ctime_nsec as u32),
        (stat.st_mtime as i64, stat.st_mtime_nsec as u32),
    ];
    object(id, stat.st_mode, stat.st_uid, stat.st_nlink as u64, times)
}

/// A link's target is left empty.
fn object(id: FileId, mode: RawMode, owner: u32, links: u64, [changed, written]: [(i64, u32); 2]) -> Object {
    let kind = match FileType::from_raw_mode(mode) {
        FileType::Directory => Kind::Directory,
        FileType::Symlink => Kind::Link(PathBuf::new()),
        FileType::RegularFile => Kind::File,
        _ => Kind::Special,
    };
    Object {
        id,
        is_shut: kind == Kind::Directory && mode & 0o100 == 0 && owner == rustix::process::geteuid().as_raw(),
        kind,
        links,
        mount: None,
        changed: Duration::new(changed.0.try_into().unwrap_or(0), changed.1),
        was_written_last: changed == written,
        is_per_process: false,
    }
}
