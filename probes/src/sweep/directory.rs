//! A directory whose files can be told apart under any spelling.
//!
//! A file's identity is a *tag* in its modification time. Inode numbers will not do, since some
//! drivers give each spelling its own, and content would cost a block and two more calls a file.

use std::fs::{self, File, FileTimes};
use std::io;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf, is_separator};
use std::time::{Duration, UNIX_EPOCH};

use respell_corpus::Name;

/// 2001-01-01, which every format can hold and no fresh file has.
const FIRST_TAG: u64 = 978_307_200;
/// FAT keeps times to two seconds.
const TAG_STEP: u64 = 2;
const MOST_TAGS: u64 = 1 << 22;

pub struct Directory {
    path: PathBuf,
    #[cfg(target_os = "linux")]
    handle: File,
}

impl Directory {
    pub fn make(path: &Path) -> io::Result<Self> {
        fs::create_dir(path)?;
        Self::open(path)
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.into(),
            #[cfg(target_os = "linux")]
            handle: File::open(path)?,
        })
    }

    /// Creates a file exclusively, with a tag. A stream that has no times of its own goes without.
    pub fn create_tagged(&self, name: &Name, tag: usize) -> io::Result<()> {
        match set_tag(&self.create(name)?, tag) {
            Err(error) if error.kind() == io::ErrorKind::InvalidInput && name.as_bytes().contains(&b':') => {
                Ok(())
            }
            tagged => tagged,
        }
    }

    /// Tags the one entry, which may be the file that came with a stream.
    pub fn tag_only_entry(&self, tag: usize) -> io::Result<()> {
        set_tag(&File::options().write(true).open(self.path_of(&self.only_entry()?)?)?, tag)
    }

    /// The tag of the file that a name reaches, if it has one.
    pub fn tag(&self, name: &Name) -> io::Result<Option<usize>> {
        let tag = self.modified(name)?.checked_sub(FIRST_TAG).map(|seconds| seconds / TAG_STEP);
        Ok(tag.filter(|&tag| tag < MOST_TAGS).map(|tag| tag as usize))
    }

    pub fn remove(&self, name: &Name) -> io::Result<()> {
        fs::remove_file(self.path_of(name)?)
    }

    /// The name under which the one entry is listed.
    pub fn only_entry(&self) -> io::Result<Name> {
        let entry = fs::read_dir(&self.path)?.next().transpose()?;
        Ok(entry.map(|entry| Name::from(&*entry.file_name())).unwrap_or_default())
    }

    /// The last component of a name's real path.
    pub fn realpath(&self, name: &Name) -> Option<Name> {
        Some(fs::canonicalize(self.path_of(name).ok()?).ok()?.file_name()?.into())
    }

    /// `Path::join` would take `x:y` for a drive on Windows.
    pub fn path_of(&self, name: &Name) -> io::Result<PathBuf> {
        let mut path = self.path.clone().into_os_string();
        path.push(MAIN_SEPARATOR_STR);
        path.push(component(name)?.to_os_string().ok_or(io::ErrorKind::InvalidInput)?);
        Ok(path.into())
    }
}

fn set_tag(file: &File, tag: usize) -> io::Result<()> {
    let time = UNIX_EPOCH + Duration::from_secs(FIRST_TAG + TAG_STEP * tag as u64);
    // Some FUSE drivers set a time only when they are given both.
    file.set_times(FileTimes::new().set_accessed(time).set_modified(time))
}

/// Keeps from the kernel what is no single name, and might lead out of the directory.
fn component(name: &Name) -> io::Result<&Name> {
    let splits = |&byte: &u8| byte == 0 || is_separator(byte.into());
    match name.as_bytes() {
        b"" | b"." | b".." => Err(io::ErrorKind::InvalidInput.into()),
        bytes if bytes.iter().any(splits) => Err(io::ErrorKind::InvalidInput.into()),
        _ => Ok(name),
    }
}

/// Relative to the open directory, which spares an emulated guest the walk to it.
#[cfg(target_os = "linux")]
mod calls {
    use rustix::fs::{AtFlags, FileType, Mode, OFlags, linkat, mknodat, openat, statat};

    use super::{Directory, File, Name, component, io};

    const MODE: Mode = Mode::RUSR.union(Mode::WUSR);

    impl Directory {
        pub fn create(&self, name: &Name) -> io::Result<File> {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            Ok(openat(&self.handle, component(name)?.as_bytes(), flags, MODE)?.into())
        }

        /// Takes a name exclusively in one call, as a new file or as a link to `anchor`.
        pub fn occupy(&self, name: &Name, anchor: Option<&File>) -> io::Result<()> {
            let name = component(name)?.as_bytes();
            Ok(match anchor {
                Some(anchor) => linkat(anchor, c"", &self.handle, name, AtFlags::EMPTY_PATH),
                None => mknodat(&self.handle, name, FileType::RegularFile, MODE, 0),
            }?)
        }

        pub(super) fn modified(&self, name: &Name) -> io::Result<u64> {
            let status = statat(&self.handle, component(name)?.as_bytes(), AtFlags::SYMLINK_NOFOLLOW)?;
            Ok(status.st_mtime.try_into().unwrap_or(0))
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Directory {
    pub fn create(&self, name: &Name) -> io::Result<File> {
        File::create_new(self.path_of(name)?)
    }

    /// Takes a name exclusively.
    pub fn occupy(&self, name: &Name, _anchor: Option<&File>) -> io::Result<()> {
        self.create(name).map(drop)
    }

    fn modified(&self, name: &Name) -> io::Result<u64> {
        let modified = fs::symlink_metadata(self.path_of(name)?)?.modified()?;
        Ok(modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs()))
    }
}
