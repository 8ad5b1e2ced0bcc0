//! The identity of a name on one volume.

use respell_corpus::Name;
use smallvec::SmallVec;

use super::upcase::UpcaseTable;
use super::{
    Model, Quirks, Rule, STRAY_BYTE, Stream, Units, apfs, casefold, hfsplus, trimmed, units, utf16, win32,
};

/// An opaque value that two names share exactly when a model takes them for one, short names aside.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(SmallVec<[u8; 24]>);

impl Key {
    /// Its bytes, to sort or hash. What they are may change from one release to the next.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(super) fn of_units(units: Units) -> Self {
        let mut bytes = SmallVec::new();
        for unit in units {
            match char::from_u32(unit) {
                Some(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
                // No character's UTF-8 has the byte FF.
                None => bytes.extend([0xff, (unit - STRAY_BYTE) as u8]),
            }
        }
        Self(bytes)
    }
}

impl Stream<'_> {
    /// What tells one named stream of a file from another. Their case never counts.
    pub fn key(name: &[u8]) -> Key {
        Key::of_units(UpcaseTable::Ntfs.key(name))
    }
}

impl Model {
    /// Whether the volume takes two names for one, its driver's quirks included. Which name a short
    /// name reaches depends on its siblings, so only a [`Directory`](super::Directory) can say.
    pub fn same(&self, a: &Name, b: &Name) -> bool {
        self.key(a) == self.key(b)
    }

    /// What [`same`](Self::same) compares. A name that the volume refuses has a key too.
    pub fn key(&self, name: &Name) -> Key {
        let name = name.as_bytes();
        match matches!(self.0, Rule::Win32 { .. }).then(|| win32::parse(name)) {
            Some(Ok((file, Some(Stream::Named(stream))))) => {
                Key([self.file_key(file).as_bytes(), b":", Stream::key(stream).as_bytes()].concat().into())
            }
            Some(Ok((file, _))) => self.file_key(file),
            Some(Err(_)) => self.file_key(trimmed(name, b". ")),
            None => self.file_key(name),
        }
    }

    /// What it would compare if the driver kept to its format, with none of the [`QUIRKS`](super::QUIRKS).
    pub fn key_by_format(&self, name: &Name) -> Key {
        match self.0 {
            Rule::Win32 { .. } => self.key(name),
            _ => Key::of_units(self.units(name.as_bytes(), Quirks::Without)),
        }
    }

    /// The key of a name that Win32 has done with.
    pub(super) fn file_key(&self, name: &[u8]) -> Key {
        self.ascii_key(name).unwrap_or_else(|| Key::of_units(self.units(name, Quirks::With)))
    }

    /// What [`units`](Self::units) comes to for most names, with no table.
    fn ascii_key(&self, name: &[u8]) -> Option<Key> {
        let name = if matches!(self.0, Rule::Exfat | Rule::Vfat) { trimmed(name, b".") } else { name };
        let mut key = SmallVec::from_slice(name.is_ascii().then_some(name)?);
        match self.0 {
            Rule::Zfs(_) => return None,
            Rule::Bytes
            | Rule::ApfsLinux { folds_case: false }
            | Rule::Apfs { folds_case: false }
            | Rule::Win32 { folds_case: false, .. } => {}
            Rule::Ntfs3g | Rule::Ntfs3 | Rule::ExfatFuse | Rule::Exfat | Rule::Win32 { .. } => {
                key.make_ascii_uppercase()
            }
            Rule::Ext4 { .. }
            | Rule::F2fs
            | Rule::Tmpfs
            | Rule::Vfat
            | Rule::Xfs
            | Rule::HfsplusLinux
            | Rule::Hfsplus
            | Rule::ApfsLinux { .. }
            | Rule::Apfs { .. } => key.make_ascii_lowercase(),
        }
        Some(Key(key))
    }

    fn units(&self, name: &[u8], quirks: Quirks) -> Units {
        let text = || str::from_utf8(name).ok();
        let decoded = || utf16::leniently_decoded(name).unwrap_or_else(|| name.to_vec());
        let folded = match self.0 {
            Rule::Bytes | Rule::Win32 { folds_case: false, .. } => None,
            Rule::Ext4 { .. } | Rule::Tmpfs => text().map(casefold::key),
            // f2fs takes a name that folds to nothing for one that cannot be folded.
            Rule::F2fs => text().map(casefold::key).filter(|key| !key.is_empty()),
            Rule::Zfs(dataset) => Some(dataset.key(name, quirks)),
            Rule::Ntfs3g => Some(UpcaseTable::Ntfs.key(&decoded())),
            Rule::Ntfs3 | Rule::Win32 { .. } => Some(UpcaseTable::Ntfs.key(name)),
            Rule::ExfatFuse => Some(UpcaseTable::Exfat.key(&decoded())),
            Rule::Exfat => Some(UpcaseTable::Exfat.key(trimmed(name, b"."))),
            Rule::Vfat => Some(units(&trimmed(name, b".").to_ascii_lowercase()).collect()),
            Rule::Xfs => Some(name.iter().map(|&byte| latin_1_lowercase(byte).into()).collect()),
            Rule::HfsplusLinux => Some(hfsplus::linux_key(name, quirks)),
            Rule::ApfsLinux { folds_case } => Some(apfs::linux_key(name, folds_case, quirks)),
            Rule::Hfsplus => Some(hfsplus::key(name)),
            Rule::Apfs { folds_case } => text().and_then(|text| apfs::key(text, folds_case)),
        };
        folded.unwrap_or_else(|| units(name).collect())
    }
}

/// Beyond ASCII this merges no two valid names, as it turns two-byte leads into longer ones.
fn latin_1_lowercase(byte: u8) -> u8 {
    if char::from(byte).is_uppercase() { byte + 0x20 } else { byte }
}

#[test]
fn the_short_way_to_an_ascii_key_ends_where_the_long_way_does() {
    for model in respell_corpus::VolumeId::all().filter_map(super::model) {
        for byte in 1..0x80 {
            for name in [vec![byte], vec![byte, b'Q', b'x'], vec![b'q', b'X', byte, byte]] {
                assert_eq!(
                    model.file_key(&name),
                    Key::of_units(model.units(&name, Quirks::With)),
                    "{model:?}"
                );
            }
        }
    }
}
