//! Which names a volume takes, and how it stores them.

use std::borrow::Cow;

use super::Errno::{EILSEQ, EINVAL, EIO, ELOOP, ENAMETOOLONG, ENOENT, EOVERFLOW, EUCLEAN};
use super::upcase::UpcaseTable;
use super::{Errno, Key, Model, Reason, Refusal, Rule, Stream, apfs, hfsplus, trimmed, utf16, win32};

/// The longest name, in bytes or in UTF-16 units.
const LONGEST: usize = 255;

/// What a volume makes of a name that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accepted<'a> {
    /// How the directory lists a file that is created by this name.
    pub stored: Cow<'a, [u8]>,
    /// The identity of that file's name.
    pub key: Key,
    /// The stream of that file which the name speaks of. Only Windows has any.
    pub stream: Option<Stream<'a>>,
}

impl Model {
    /// What the volume makes of a name, which has no NUL and no `/`.
    ///
    /// ```
    /// use respell_corpus::VolumeId;
    /// use respell_model::filesystem::{Reason, model};
    ///
    /// let windows = model(VolumeId::Ntfs).unwrap();
    /// assert_eq!(*windows.accept(b"notes. ").unwrap().stored, *b"notes");
    /// assert_eq!(windows.accept(b"aux.txt").unwrap_err().reason, Reason::Device);
    /// ```
    pub fn accept<'a>(&self, name: &'a [u8]) -> Result<Accepted<'a>, Refusal> {
        let (file, stream) = match self.0 {
            Rule::Win32 { .. } => win32::parse(name).map_err(|reason| reason.on_create(EINVAL))?,
            _ => (name, None),
        };
        let stored = self.stored(file)?;
        let stream_length = if let Some(Stream::Named(named)) = stream { utf16::length(named) } else { 0 };
        if name.len() > LONGEST / 3 && self.length(&stored).max(stream_length) > LONGEST {
            return Err(match self.0 {
                Rule::Vfat => Reason::TooLong.on_create(ENAMETOOLONG),
                _ => Reason::TooLong.always(ENAMETOOLONG),
            });
        }
        let key = self.file_key(file);
        match (self.0, key.as_bytes()) {
            // ext4 finds its own `.` and `..`, and takes that for corruption.
            (Rule::Ext4 { .. }, b".") => Err(Reason::Nothing.always(EUCLEAN)),
            (Rule::Ext4 { .. }, b"..") => Err(Reason::Nothing.always(ELOOP)),
            // The empty name is the key of the directory's own record.
            (Rule::HfsplusLinux, b"") => Err(Reason::Nothing.always(EIO)),
            (Rule::Hfsplus, b"") => Err(Reason::Nothing.on_create(EINVAL)),
            _ => Ok(Accepted { stored, key, stream }),
        }
    }

    fn stored<'a>(&self, name: &'a [u8]) -> Result<Cow<'a, [u8]>, Refusal> {
        let text = |error| str::from_utf8(name).map_err(|_| Reason::Encoding.always(error));
        Ok(match self.0 {
            Rule::Ext4 { strict: true } | Rule::Ntfs3 => text(EINVAL)?.as_bytes().into(),
            Rule::Zfs(dataset) if dataset.normalises() => text(EILSEQ)?.as_bytes().into(),
            // With `ignore_case` the driver lists every name in lowercase.
            Rule::Ntfs3g => {
                let decoded = utf16::leniently_decoded(name).filter(|_| utf16::is_wtf8(name));
                UpcaseTable::Ntfs.lowercase(&decoded.ok_or(Reason::Encoding.always(EILSEQ))?).into()
            }
            Rule::ExfatFuse => {
                let decoded = utf16::leniently_decoded(name).ok_or(Reason::Encoding.always(EILSEQ))?;
                unreserved(&decoded, ENOENT)?;
                if matches!(&decoded[..], b"." | b"..") {
                    return Err(Reason::Nothing.on_create(EINVAL));
                }
                decoded.into()
            }
            Rule::Exfat => {
                let name = without_last_dots(name)?;
                let error = if utf16::is_cut_short(name) { EOVERFLOW } else { EILSEQ };
                str::from_utf8(name).map_err(|_| Reason::Encoding.always(error))?;
                unreserved(name, EINVAL)?.into()
            }
            Rule::Vfat => match without_last_dots(name)? {
                name if str::from_utf8(name).is_err() => return Err(Reason::Encoding.on_create(EINVAL)),
                [.., b' '] => return Err(Reason::LastSpace.on_create(EINVAL)),
                name => unreserved(name, EINVAL)?.into(),
            },
            Rule::HfsplusLinux if !name.is_ascii() => hfsplus::listed_by_linux(name).into_bytes().into(),
            Rule::Hfsplus if !name.is_ascii() => hfsplus::stored(name).into_bytes().into(),
            Rule::Apfs { .. } => match apfs::unassigned(text(EILSEQ).map_err(Refusal::only_on_create)?) {
                Some(c) => return Err(Reason::Unassigned(c).on_create(EILSEQ)),
                None => name.into(),
            },
            Rule::Win32 { .. } if !utf16::is_wtf8(name) => return Err(Reason::Encoding.on_create(EILSEQ)),
            Rule::Win32 { .. } if win32::is_device(name) => return Err(Reason::Device.on_create(EINVAL)),
            Rule::Win32 { .. } => unreserved(name, EINVAL)?.into(),
            Rule::Bytes
            | Rule::Ext4 { strict: false }
            | Rule::F2fs
            | Rule::Tmpfs
            | Rule::Zfs(_)
            | Rule::Xfs
            | Rule::HfsplusLinux
            | Rule::Hfsplus
            | Rule::ApfsLinux { .. } => name.into(),
        })
    }

    fn length(&self, stored: &[u8]) -> usize {
        match self.0 {
            Rule::Bytes
            | Rule::Ext4 { .. }
            | Rule::F2fs
            | Rule::Tmpfs
            | Rule::Zfs(_)
            | Rule::Xfs
            | Rule::ApfsLinux { .. } => stored.len(),
            Rule::HfsplusLinux => hfsplus::on_linux_disk(stored).count(),
            Rule::Ntfs3g
            | Rule::Ntfs3
            | Rule::ExfatFuse
            | Rule::Exfat
            | Rule::Vfat
            | Rule::Hfsplus
            | Rule::Apfs { .. }
            | Rule::Win32 { .. } => utf16::length(stored),
        }
    }
}

impl Refusal {
    fn only_on_create(self) -> Self {
        self.reason.on_create(self.on_create)
    }
}

fn unreserved(name: &[u8], error: Errno) -> Result<&[u8], Refusal> {
    win32::reserved_character(name).map_or(Ok(name), |c| Err(Reason::Character(c).on_create(error)))
}

fn without_last_dots(name: &[u8]) -> Result<&[u8], Refusal> {
    Some(trimmed(name, b".")).filter(|rest| !rest.is_empty()).ok_or(Reason::Nothing.always(ENOENT))
}
