//! Merges that a driver makes against the rules of its own format.
//!
//! What drivers make of bytes that are not UTF-8 is not listed here: a gate is held to that.

use std::ops::RangeInclusive;

use respell_corpus::volume::{ZfsCase, ZfsDataset, ZfsForm};
use respell_corpus::{Name, VolumeId};

use super::model;

/// One such bug.
#[derive(Debug, PartialEq, Eq)]
pub struct Quirk {
    /// A stable id.
    pub id: &'static str,
    /// The volumes that have it.
    pub volumes: &'static [VolumeId],
    /// The driver and version in which it was measured.
    pub driver: &'static str,
    /// What happens.
    pub description: &'static str,
    /// Of two names that it merges, one has one of these.
    pub code_points: &'static [RangeInclusive<char>],
    /// Two names that it merges.
    pub witness: (&'static str, &'static str),
}

/// Every known quirk.
pub const QUIRKS: &[Quirk] = &[
    Quirk {
        id: "apfs-plane-16",
        volumes: &[VolumeId::ApfsLinuxCi, VolumeId::ApfsLinuxCs],
        driver: "linux-apfs-rw 0.3.0",
        description: "gives plane 16 the decompositions, cases and combining classes of the BMP",
        code_points: &['\u{100000}'..='\u{10ffff}'],
        witness: ("\u{1000e9}", "\u{e9}"),
    },
    Quirk {
        id: "hfsplus-astral",
        volumes: &[VolumeId::HfsplusLinux],
        driver: "hfsplus of Linux 6.1",
        description: "reads each character beyond the BMP as four question marks",
        code_points: &['\u{10000}'..='\u{10ffff}'],
        witness: ("\u{1f600}", "\u{1f601}"),
    },
    Quirk {
        id: "hfsplus-null-symbol",
        volumes: &[VolumeId::HfsplusLinux],
        driver: "hfsplus of Linux 6.1",
        description: "reads U+2400 as U+0000, which the case table sends to U+FFFF",
        code_points: &['\u{2400}'..='\u{2400}'],
        witness: ("\u{2400}", "\u{ffff}"),
    },
    Quirk {
        id: "hfsplus-unicode-2",
        volumes: &[VolumeId::HfsplusLinux],
        driver: "hfsplus of Linux 6.1",
        description: "keeps decompositions of Unicode 2 that Unicode and HFS+ have since withdrawn",
        code_points: &[
            '\u{310}'..='\u{310}',
            '\u{344}'..='\u{344}',
            '\u{385}'..='\u{386}',
            '\u{388}'..='\u{390}',
            '\u{3ac}'..='\u{3b0}',
            '\u{3cc}'..='\u{3ce}',
            '\u{3d3}'..='\u{3d3}',
            '\u{4d4}'..='\u{4d5}',
            '\u{4d8}'..='\u{4db}',
            '\u{4e0}'..='\u{4e1}',
            '\u{4e8}'..='\u{4eb}',
            '\u{9b0}'..='\u{9b0}',
            '\u{a5c}'..='\u{a5c}',
            '\u{b5f}'..='\u{b5f}',
            '\u{e33}'..='\u{e33}',
            '\u{eb3}'..='\u{eb3}',
            '\u{f77}'..='\u{f77}',
            '\u{f79}'..='\u{f79}',
            '\u{1ff4}'..='\u{1ff4}',
        ],
        witness: ("\u{c6}", "\u{4d4}"),
    },
    Quirk {
        id: "zfs-composes-past-a-mark",
        volumes: &[
            zfs(ZfsCase::Sensitive, ZfsForm::C),
            zfs(ZfsCase::Sensitive, ZfsForm::Kc),
            zfs(ZfsCase::Insensitive, ZfsForm::C),
            zfs(ZfsCase::Insensitive, ZfsForm::Kc),
            zfs(ZfsCase::Mixed, ZfsForm::C),
            zfs(ZfsCase::Mixed, ZfsForm::Kc),
        ],
        driver: "OpenZFS 2.1.11",
        description: "composes a letter with a second mark even past another of that class, which should block it",
        code_points: &['\u{300}'..='\u{344}'],
        witness: ("a\u{302}\u{30a}\u{301}", "a\u{302}\u{301}\u{30a}"),
    },
];

const fn zfs(case: ZfsCase, form: ZfsForm) -> VolumeId {
    VolumeId::Zfs(ZfsDataset { case, form })
}

impl Quirk {
    /// The quirk through which alone a volume merges two names; of several, the first.
    pub fn merging(volume: VolumeId, a: &Name, b: &Name) -> Option<&'static Self> {
        let suspect =
            |quirk: &&Self| quirk.volumes.contains(&volume.real()) && (quirk.touches(a) || quirk.touches(b));
        QUIRKS.iter().find(suspect).filter(|_| needs_a_quirk(volume, a, b))
    }

    fn touches(&self, name: &Name) -> bool {
        let listed = |c| self.code_points.iter().any(|range| range.contains(&c));
        name.as_bytes().utf8_chunks().any(|chunk| chunk.valid().chars().any(listed))
    }
}

fn needs_a_quirk(volume: VolumeId, a: &Name, b: &Name) -> bool {
    model(volume).is_some_and(|model| model.same(a, b) && model.key_by_format(a) != model.key_by_format(b))
}
