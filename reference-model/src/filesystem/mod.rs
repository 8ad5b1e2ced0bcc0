//! Which names each filesystem takes for one, worked out from Unicode's data at its own version.
//!
//! A model says nothing of which names a volume refuses, nor of aliases such as 8.3 short names.
//!
//! ```
//! use respell_corpus::VolumeId;
//! use respell_model::filesystem::{is_quirk, model};
//!
//! let (env, joined) = (".env".into(), ".e\u{200d}nv".into());
//! assert!(model(VolumeId::Ext4Casefold).unwrap().same(&env, &joined));
//! assert!(!model(VolumeId::Ntfs3g).unwrap().same(&env, &joined));
//! assert!(is_quirk(VolumeId::HfsplusLinux, &"\u{1f600}".into(), &"\u{1f601}".into()));
//! ```

mod apfs;
mod casefold;
pub(crate) mod hfsplus;
mod quirks;
mod unicode;
mod upcase;
mod zfs;

use respell_corpus::volume::{ZfsCase, ZfsDataset, ZfsForm};
use respell_corpus::{Name, VolumeId};

use crate::keys;
pub use quirks::{QUIRKS, Quirk};
use upcase::{Table, leniently_decoded};

/// What a filesystem compares: code points, UTF-16 units, and bytes above [`STRAY_BYTE`].
type Units = Vec<u32>;
const STRAY_BYTE: u32 = 0x20_0000;
/// A code point, or a byte that is not UTF-8.
type Piece = Result<char, u8>;

/// One volume's identity of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model(Rule);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Bytes,
    Casefold,
    F2fs,
    Zfs(zfs::Dataset),
    Ntfs3g,
    Ntfs3,
    ExfatFuse,
    Exfat,
    Vfat,
    Xfs,
    HfsplusLinux,
    ApfsLinux { folds_case: bool },
    Hfsplus,
    Apfs { folds_case: bool },
    Win32 { folds_case: bool },
}

/// Whether a key follows the driver, or the rules of its format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quirks {
    With,
    Without,
}

/// An opaque value that two names share exactly when a model takes them for one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(Units);

/// The model of a volume. Every volume is named here, so that having none is a choice.
pub fn model(volume: VolumeId) -> Option<Model> {
    use VolumeId as V;
    Some(Model(match volume {
        // A directory may be on any filesystem.
        V::Host | V::Wine | V::Dir => return None,
        V::Ext4Casefold | V::Ext4CasefoldStrict | V::TmpfsCasefold => Rule::Casefold,
        V::F2fsCasefold => Rule::F2fs,
        V::Ntfs3g => Rule::Ntfs3g,
        V::Ntfs3 => Rule::Ntfs3,
        V::ExfatFuse => Rule::ExfatFuse,
        V::Exfat => Rule::Exfat,
        V::Vfat => Rule::Vfat,
        V::XfsCi => Rule::Xfs,
        V::HfsplusLinux => Rule::HfsplusLinux,
        V::ApfsLinuxCi | V::ApfsLinuxCs => Rule::ApfsLinux { folds_case: volume == V::ApfsLinuxCi },
        V::Hfsplus => Rule::Hfsplus,
        V::ApfsCi | V::ApfsCs => Rule::Apfs { folds_case: volume == V::ApfsCi },
        V::Ntfs | V::Ntfs8dot3 => Rule::Win32 { folds_case: true },
        V::NtfsCaseSensitive => Rule::Win32 { folds_case: false },
        V::Zfs(ZfsDataset { case: ZfsCase::Sensitive | ZfsCase::Mixed, form: ZfsForm::None }) => Rule::Bytes,
        V::Zfs(ZfsDataset { case, form }) => Rule::Zfs(zfs::Dataset { case, form }),
    }))
}

/// Whether a volume merges two names only because of one of the [`QUIRKS`] of its driver.
/// `None` is a volume that a stored file names and this release does not know.
pub fn is_quirk(volume: impl Into<Option<VolumeId>>, a: &Name, b: &Name) -> bool {
    volume.into().is_some_and(|volume| Quirk::merging(volume, a, b).is_some())
}

impl Model {
    /// Whether the volume takes two names for one, its driver's quirks included.
    pub fn same(&self, a: &Name, b: &Name) -> bool {
        self.key(a) == self.key(b)
    }

    /// What [`same`](Self::same) compares.
    pub fn key(&self, name: &Name) -> Key {
        Key(self.units(name, Quirks::With))
    }

    /// What it would compare if the driver kept to its format, with none of the [`QUIRKS`].
    pub fn key_by_format(&self, name: &Name) -> Key {
        Key(self.units(name, Quirks::Without))
    }

    /// The rule, in a few words.
    pub fn rule(&self) -> &'static str {
        match self.0 {
            Rule::Bytes => "compares bytes",
            Rule::Casefold | Rule::F2fs => "folds case, decomposes and drops ignorables, at Unicode 12.1",
            Rule::Zfs(dataset) => dataset.rule(),
            Rule::Ntfs3g | Rule::Ntfs3 => "upcases each UTF-16 unit, at Unicode 5.1",
            Rule::ExfatFuse => "upcases each UTF-16 unit, at Unicode 5.0",
            Rule::Exfat => "upcases each UTF-16 unit, at Unicode 5.0, and drops trailing dots",
            Rule::Vfat => "ignores ASCII case and drops trailing dots",
            Rule::Xfs => "lowercases each byte, as Latin-1",
            Rule::HfsplusLinux | Rule::Hfsplus => {
                "decomposes, lowercases and skips sixteen ignorables, by old tables"
            }
            Rule::ApfsLinux { folds_case: true } => "decomposes and folds case, at Unicode 9.0",
            Rule::ApfsLinux { folds_case: false } => "decomposes, at Unicode 9.0",
            Rule::Apfs { folds_case: true } => "matches canonically and without case",
            Rule::Apfs { folds_case: false } => "matches canonically",
            Rule::Win32 { folds_case: true } => "upcases each UTF-16 unit and drops trailing dots and spaces",
            Rule::Win32 { folds_case: false } => "drops trailing dots and spaces",
        }
    }

    fn units(&self, name: &Name, quirks: Quirks) -> Units {
        let bytes = name.as_bytes();
        match self.0 {
            Rule::Bytes => units(bytes).collect(),
            Rule::Casefold => name.as_str().map_or_else(|| units(bytes).collect(), casefold::key),
            // f2fs takes a name that folds to nothing for one that cannot be folded.
            Rule::F2fs => {
                let folded = name.as_str().map(casefold::key).filter(|key| !key.is_empty());
                folded.unwrap_or_else(|| units(bytes).collect())
            }
            Rule::Zfs(dataset) => dataset.key(bytes, quirks),
            Rule::Ntfs3g => Table::Ntfs.key(&leniently_decoded(bytes)),
            Rule::Ntfs3 => Table::Ntfs.key(bytes),
            Rule::ExfatFuse => Table::Exfat.key(&leniently_decoded(bytes)),
            Rule::Exfat => Table::Exfat.key(trimmed(bytes, b".")),
            Rule::Vfat => units(&trimmed(bytes, b".").to_ascii_lowercase()).collect(),
            Rule::Xfs => bytes.iter().map(|&byte| latin_1_lowercase(byte).into()).collect(),
            Rule::HfsplusLinux => hfsplus::linux_key(bytes, quirks),
            Rule::ApfsLinux { folds_case } => apfs::linux_key(bytes, folds_case, quirks),
            Rule::Hfsplus => name.as_str().map_or_else(|| units(bytes).collect(), hfsplus::key),
            Rule::Apfs { folds_case } => {
                units(&keys::key(if folds_case { keys::d145 } else { keys::nfd }, bytes)).collect()
            }
            Rule::Win32 { folds_case: true } => Table::Ntfs.key(trimmed(bytes, b". ")),
            Rule::Win32 { folds_case: false } => units(trimmed(bytes, b". ")).collect(),
        }
    }
}

fn pieces(name: &[u8]) -> impl Iterator<Item = Piece> {
    name.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err)))
}

fn unit(piece: Piece) -> u32 {
    piece.map_or_else(|byte| STRAY_BYTE + u32::from(byte), u32::from)
}

fn units(name: &[u8]) -> impl Iterator<Item = u32> {
    pieces(name).map(unit)
}

/// Beyond ASCII this merges no two valid names, as it turns two-byte leads into longer ones.
fn latin_1_lowercase(byte: u8) -> u8 {
    if char::from(byte).is_uppercase() { byte + 0x20 } else { byte }
}

fn trimmed<'a>(name: &'a [u8], padding: &[u8]) -> &'a [u8] {
    &name[..name.iter().rposition(|byte| !padding.contains(byte)).map_or(0, |last| last + 1)]
}
