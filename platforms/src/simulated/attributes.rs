//! What `stat` says of a backing file, and changes to it.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use fuser::{FileAttr, FileType, INodeNo, SetAttr, TimeOrNow};
use rustix::fs::{self, AtFlags, Gid, Mode, Statx, StatxFlags, StatxTimestamp, Timespec, Timestamps, Uid};

/// Says of a link itself, and of the handle's own file if there is no name.
const ITSELF: AtFlags = AtFlags::SYMLINK_NOFOLLOW.union(AtFlags::EMPTY_PATH);

/// Gives each file the inode number that it has in the backing directory, so that it never changes.
pub struct Numbering {
    root: u64,
    /// That of the backing directory, and those of what is mounted below it.
    devices: Vec<(u32, u32)>,
}

impl Numbering {
    pub fn new(root: &File) -> io::Result<Self> {
        let status = status(root, b"")?;
        Ok(Self { root: status.stx_ino, devices: vec![(status.stx_dev_major, status.stx_dev_minor)] })
    }

    /// The number of an inode that is on the same device as `beside`.
    pub fn number(&mut self, inode: u64, beside: &Statx) -> INodeNo {
        let device = (beside.stx_dev_major, beside.stx_dev_minor);
        let index = self.devices.iter().position(|&known| known == device).unwrap_or_else(|| {
            self.devices.push(device);
            self.devices.len() - 1
        });
        // FUSE's root is number 1, so the two change places.
        match inode ^ (index as u64) << 48 {
            number if number == self.root => INodeNo::ROOT,
            1 => INodeNo(self.root),
            number => INodeNo(number),
        }
    }

    /// The attributes of a name in a directory, or with no name those of the handle's own file.
    pub fn attributes(&mut self, handle: &File, name: &[u8]) -> io::Result<FileAttr> {
        let status = status(handle, name)?;
        Ok(FileAttr {
            ino: self.number(status.stx_ino, &status),
            size: status.stx_size,
            blocks: status.stx_blocks,
            atime: time(status.stx_atime),
            mtime: time(status.stx_mtime),
            ctime: time(status.stx_ctime),
            crtime: UNIX_EPOCH,
            kind: kind(fs::FileType::from_raw_mode(status.stx_mode.into())).unwrap_or(FileType::RegularFile),
            perm: status.stx_mode & 0o7777,
            nlink: status.stx_nlink,
            uid: status.stx_uid,
            gid: status.stx_gid,
            rdev: fs::makedev(status.stx_rdev_major, status.stx_rdev_minor) as u32,
            blksize: status.stx_blksize,
            flags: 0,
        })
    }
}

pub fn status(handle: &File, name: &[u8]) -> io::Result<Statx> {
    Ok(fs::statx(handle, name, ITSELF, StatxFlags::BASIC_STATS)?)
}

const KINDS: [(fs::FileType, FileType); 7] = [
    (fs::FileType::RegularFile, FileType::RegularFile),
    (fs::FileType::Directory, FileType::Directory),
    (fs::FileType::Symlink, FileType::Symlink),
    (fs::FileType::Fifo, FileType::NamedPipe),
    (fs::FileType::Socket, FileType::Socket),
    (fs::FileType::CharacterDevice, FileType::CharDevice),
    (fs::FileType::BlockDevice, FileType::BlockDevice),
];

pub fn kind(backing: fs::FileType) -> Option<FileType> {
    KINDS.iter().find(|pair| pair.0 == backing).map(|pair| pair.1)
}

pub fn backing_kind(kind: FileType) -> fs::FileType {
    KINDS.iter().find(|pair| pair.1 == kind).map_or(fs::FileType::Unknown, |pair| pair.0)
}

pub fn backing_mode(mode: fuser::Mode) -> Mode {
    Mode::from_raw_mode(mode.bits().into())
}

/// A path to a handle's file, for the calls that take no `O_PATH` descriptor.
pub fn path_of(handle: &File) -> String {
    format!("/proc/thread-self/fd/{}", handle.as_raw_fd())
}

/// Makes the changes. `open` is the file as the caller has it open, if it asks through that.
pub fn change(handle: &File, open: Option<&File>, changes: &SetAttr) -> io::Result<()> {
    // A new owner clears the set-id bits, so it comes before the mode.
    if changes.uid.is_some() || changes.gid.is_some() {
        fs::chownat(handle, c"", changes.uid.map(Uid::from_raw), changes.gid.map(Gid::from_raw), ITSELF)?;
    }
    if let Some(mode) = changes.mode {
        fs::fchmod(handle, backing_mode(mode)).or_else(|_| fs::chmod(path_of(handle), backing_mode(mode)))?;
    }
    match (changes.size, open) {
        (Some(size), Some(file)) => file.set_len(size)?,
        (Some(size), None) => File::options().write(true).open(path_of(handle))?.set_len(size)?,
        (None, _) => {}
    }
    if changes.atime.is_some() || changes.mtime.is_some() {
        let times =
            Timestamps { last_access: timespec(changes.atime), last_modification: timespec(changes.mtime) };
        fs::utimensat(handle, c"", &times, ITSELF)?;
    }
    Ok(())
}

/// What an ordinary user's write does to a file. This process may be root, whose write does not.
pub fn clear_set_ids(handle: &File) -> io::Result<()> {
    let raw = status(handle, b"")?.stx_mode.into();
    let mode = Mode::from_raw_mode(raw);
    let lost = mode & if mode.contains(Mode::XGRP) { Mode::SUID | Mode::SGID } else { Mode::SUID };
    if !lost.is_empty() && fs::FileType::from_raw_mode(raw).is_file() {
        fs::chmod(path_of(handle), mode - lost)?;
    }
    Ok(())
}

pub fn time(stamp: StatxTimestamp) -> SystemTime {
    let seconds = Duration::from_secs(stamp.tv_sec.unsigned_abs());
    let whole = if stamp.tv_sec < 0 { UNIX_EPOCH - seconds } else { UNIX_EPOCH + seconds };
    whole + Duration::from_nanos(stamp.tv_nsec.into())
}

fn timespec(time: Option<TimeOrNow>) -> Timespec {
    let nanoseconds = match time {
        None => return Timespec { tv_sec: 0, tv_nsec: fs::UTIME_OMIT },
        Some(TimeOrNow::Now) => return Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW },
        Some(TimeOrNow::SpecificTime(time)) => match time.duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        },
    };
    const SECOND: i128 = 1_000_000_000;
    Timespec { tv_sec: nanoseconds.div_euclid(SECOND) as _, tv_nsec: nanoseconds.rem_euclid(SECOND) as _ }
}
