//! What only Linux tells: which driver serves a directory, and what a mount shows.

use std::ffi::OsString;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{FsWord, PROC_SUPER_MAGIC, fstatfs, statfs};

// `include/uapi/linux/magic.h`, and `ZFS_SUPER_MAGIC` of OpenZFS.
const CIFS: FsWord = 0xff53_4d42_u32 as FsWord;
const FUSE: FsWord = 0x6573_5546;
const HFS_PLUS: FsWord = 0x482b;
const NTFS: FsWord = 0x5346_544e;
const SMB2: FsWord = 0xfe53_4d42_u32 as FsWord;
const SYSFS: FsWord = 0x6265_6572;
const ZFS: FsWord = 0x2fc1_2fc1;

fn is_served_by(directory: &Path, drivers: &[FsWord]) -> bool {
    statfs(directory).is_ok_and(|volume| drivers.contains(&volume.f_type))
}

/// Whether a name in this directory may keep its last answer after another spelling of it has changed.
/// Linux's ZFS and HFS+ drivers normalise names, yet let the kernel cache each spelling by itself.
pub fn has_stale_lookups(directory: &Path) -> bool {
    is_served_by(directory, &[ZFS, HFS_PLUS, NTFS])
}

/// Whether that is so between ASCII names too, as under the `ntfs` driver of Linux 7, which folds case.
pub fn has_stale_case(directory: &Path) -> bool {
    is_served_by(directory, &[NTFS])
}

/// Whether each link of a file may have its own inode number, so that only its time of birth says which
/// file it is. Linux's SMB client makes numbers up once it doubts the server's. An empty path is `file`.
pub(super) fn numbers_each_name(file: BorrowedFd, path: &Path) -> bool {
    let volume = if path == "" { fstatfs(file) } else { statfs(path) };
    volume.is_ok_and(|volume| matches!(volume.f_type, CIFS | SMB2))
}

pub fn is_in_user_space(directory: &Path) -> bool {
    is_served_by(directory, &[FUSE])
}

/// Whether the kernel makes its entries up, so that none is a hard link.
pub fn is_synthetic(directory: &Path) -> bool {
    is_served_by(directory, &[PROC_SUPER_MAGIC, SYSFS])
}

/// The paths at which other mounts show the directory or file that this one was made from.
pub fn mount_sources(id: u64) -> io::Result<Vec<PathBuf>> {
    match fs::read("/proc/thread-self/mountinfo") {
        // Without `/proc`, nothing says.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        table => Ok(sources_in(&table?, id)),
    }
}

/// One line of `mountinfo`; see proc_pid_mountinfo(5).
struct Mount<'a> {
    id: &'a [u8],
    device: &'a [u8],
    root: &'a [u8],
    point: &'a [u8],
}

/// A source shows more of the volume than this mount does, or as much and was mounted earlier. A
/// later mount into a deny is like a link inside it, whose target stays free. `/` has no source.
fn sources_in(table: &[u8], id: u64) -> Vec<PathBuf> {
    let mounts = Vec::from_iter(table.split(|&byte| byte == b'\n').filter_map(|line| {
        let mut fields = line.split(|&byte| byte == b' ');
        Some(Mount {
            id: fields.next()?,
            device: fields.nth(1)?,
            root: fields.next()?,
            point: fields.next()?,
        })
    }));
    let id = id.to_string();
    let Some(index) = mounts.iter().position(|mount| mount.id == id.as_bytes() && mount.point != b"/") else {
        return Vec::new();
    };
    let root = unescaped(mounts[index].root);
    let sources = mounts.iter().enumerate().filter(|(_, other)| other.device == mounts[index].device);
    let source = |(at, other): (usize, &Mount)| {
        let below = root.strip_prefix(unescaped(other.root)).ok()?;
        (at < index || below != "").then(|| unescaped(other.point).join(below))
    };
    sources.filter_map(source).collect()
}

/// A space, a tab, a line feed and a backslash are written as `\` and three octal digits.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(<[u8]>::split_first_chunk::<3>) {
        bytes.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &[u8] = br"20 1 8:1 / /mnt/distro rw - ext4 /dev/sda1 rw
21 1 8:1 / / rw - ext4 /dev/sda1 rw
22 21 8:1 /w/my\040secrets/sub /w/pub rw - ext4 /dev/sda1 rw
23 21 0:9 / /w/first rw - tmpfs tmpfs rw
24 21 0:9 / /w/second rw - tmpfs tmpfs rw
";

    #[test]
    fn a_source_shows_more_or_came_earlier() {
        let sources = |id| sources_in(TABLE, id);
        assert_eq!(sources(22), ["/mnt/distro/w/my secrets/sub", "/w/my secrets/sub"].map(PathBuf::from));
        assert_eq!(sources(24), [Path::new("/w/first")]);
        assert!(sources(21).is_empty() && sources(23).is_empty() && sources(99).is_empty());
    }
}
