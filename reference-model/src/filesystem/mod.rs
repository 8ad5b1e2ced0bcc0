//! What each filesystem makes of a name, worked out from Unicode's data at its own version.
//!
//! [`Model::same`] says which names are one, [`Model::accept`] which are refused or stored otherwise,
//! and a [`Directory`] which short names they get beside one another.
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

mod accept;
mod apfs;
mod casefold;
mod directory;
pub(crate) mod hfsplus;
mod key;
mod quirks;
mod refusal;
mod short_name;
mod unicode;
mod upcase;
mod utf16;
mod win32;
mod zfs;

use respell_corpus::volume::{ZfsCase, ZfsDataset, ZfsForm};
use respell_corpus::{Name, VolumeId};

pub use accept::Accepted;
pub use directory::Directory;
pub use key::Key;
pub use quirks::{QUIRKS, Quirk};
pub use refusal::{Errno, Reason, Refusal};
pub use short_name::ShortNames;
pub use win32::Stream;

/// What a filesystem compares: code points, UTF-16 units, and bytes above [`STRAY_BYTE`].
type Units = Vec<u32>;
const STRAY_BYTE: u32 = 0x20_0000;
/// A code point, or a byte that is not UTF-8.
type Piece = Result<char, u8>;

/// One volume's rules for names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model(Rule);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rule {
    Bytes,
    Ext4 { strict: bool },
    F2fs,
    Tmpfs,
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
    Win32 { folds_case: bool, short_names: bool },
}

/// Whether a key follows the driver, or the rules of its format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quirks {
    With,
    Without,
}

/// The model of a volume. Every volume is named here, so that having none is a choice.
pub fn model(volume: VolumeId) -> Option<Model> {
    use VolumeId as V;
    Some(Model(match volume {
        // A directory may be on any filesystem.
        V::Host | V::Wine | V::Dir => return None,
        // Only their recordings speak for these.
        V::Ntfs3gStreams | V::NtfsLinux | V::CifsSamba => return None,
        V::Simulated(real) => return model(*real),
        V::Ext4Casefold => Rule::Ext4 { strict: false },
        V::Ext4CasefoldStrict => Rule::Ext4 { strict: true },
        V::TmpfsCasefold => Rule::Tmpfs,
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
        V::Ntfs | V::Ntfs8dot3 => Rule::Win32 { folds_case: true, short_names: volume == V::Ntfs8dot3 },
        V::NtfsCaseSensitive => Rule::Win32 { folds_case: false, short_names: false },
        V::Zfs(ZfsDataset { case: ZfsCase::Sensitive | ZfsCase::Mixed, form: ZfsForm::None }) => Rule::Bytes,
        V::Zfs(ZfsDataset { case, form }) => Rule::Zfs(zfs::Dataset { case, form }),
    }))
}

/// Whether a volume merges two names only because of one of the [`QUIRKS`] of its driver.
/// `None` is a volume that a stored file names and this release does not know.
pub fn is_quirk(volume: impl Into<Option<VolumeId>>, a: &Name, b: &Name) -> bool {
    volume.into().is_some_and(|volume| Quirk::merging(volume, a, b).is_some())
}

/// Whether one of the [`QUIRKS`] makes a volume list a name as another that its format would keep apart.
pub fn is_mislisted(volume: VolumeId, name: &Name) -> bool {
    let accepted = model(volume).and_then(|model| model.accept(name.as_bytes()).ok());
    accepted.is_some_and(|accepted| is_quirk(volume, name, &Name::from(&*accepted.stored)))
}

impl Model {
    /// The rule, in a few words.
    pub fn rule(&self) -> &'static str {
        match self.0 {
            Rule::Bytes => "compares bytes",
            Rule::Ext4 { .. } | Rule::F2fs | Rule::Tmpfs => {
                "folds case, decomposes and drops ignorables, at Unicode 12.1"
            }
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
            Rule::Apfs { folds_case: true } => "matches canonically and without case, at Unicode 15.1",
            Rule::Apfs { folds_case: false } => "matches canonically, at Unicode 15.1",
            Rule::Win32 { folds_case: true, .. } => {
                "upcases each UTF-16 unit and drops trailing dots and spaces"
            }
            Rule::Win32 { folds_case: false, .. } => "drops trailing dots and spaces",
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

fn trimmed<'a>(name: &'a [u8], padding: &[u8]) -> &'a [u8] {
    &name[..name.iter().rposition(|byte| !padding.contains(byte)).map_or(0, |last| last + 1)]
}
