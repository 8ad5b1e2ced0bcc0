//! Faults planted in the reference gate, to show that the harness catches each.

use respell_corpus::VolumeId::{self, Ext4Casefold, Host, Ntfs3g, Ntfs8dot3, Simulated, Vfat, XfsCi};
use respell_corpus::volume::{ZfsCase, ZfsDataset, ZfsForm};

use super::blind_spot::BlindSpot;
use super::reported;
use crate::keys::{self, Formula};

/// A change to the reference gate: one planted fault, or none.
#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    pub(super) key: Formula,
    flaw: Option<Flaw>,
    pub(super) blind_spot: Option<BlindSpot>,
}

impl Mutation {
    /// The rules as stated.
    pub const NONE: Self = Self { key: keys::shipped, flaw: None, blind_spot: None };

    /// The rules as stated, but for one blind spot.
    pub const fn blind_to(spot: BlindSpot) -> Self {
        Self { blind_spot: Some(spot), ..Self::NONE }
    }

    pub(super) fn has(self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }
}

/// A wrong turn outside the key. [`FAULTS`] describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    AdmitsByCanonicalPath,
    AllowsResolvedAgain,
    AncestorsMove,
    BytesAreTheirOwnKey,
    DanglingLinksNotFollowed,
    DeeperAllowWins,
    DeniesFailOpen,
    DeniesResolvedOnce,
    DirDeniesOnSpellings,
    FoldedAllows,
    HardLinksUnsearched,
    InnerLinksFollowed,
    LastLayerOnly,
    LinksNotFollowed,
    MountsUnread,
    MovesFollowLinks,
    NoCanonicalIdentity,
    NoFileIdentity,
    OneLongestMatch,
    PatternsAsSpelled,
    PatternsMissLinks,
    PatternsMissShortNames,
    PatternsUnpinned,
    PatternsUnread,
    ReadConfersWrite,
    RefusesTilde,
    StandInsKept,
    StoredExecDenies,
    StreamsKept,
    StringPrefixes,
    TextualDotDot,
    TrailingDotsKept,
    VetoSkipsLinks,
}

/// A gate that is wrong in one way.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// Its id, as `--gate` takes it.
    pub id: &'static str,
    /// What it gets wrong.
    pub about: &'static str,
    /// The volume on which it must be caught.
    pub volume: VolumeId,
    /// What plants it.
    pub mutation: Mutation,
}

const fn key(id: &'static str, volume: VolumeId, key: Formula, about: &'static str) -> Fault {
    Fault { id, about, volume, mutation: Mutation { key, ..Mutation::NONE } }
}

const fn flaw(id: &'static str, volume: VolumeId, flaw: Flaw, about: &'static str) -> Fault {
    Fault { id, about, volume, mutation: Mutation { flaw: Some(flaw), ..Mutation::NONE } }
}

const fn blind(id: &'static str, volume: VolumeId, spot: BlindSpot, about: &'static str) -> Fault {
    Fault { id, about, volume, mutation: Mutation::blind_to(spot) }
}

const ZFS_KD: VolumeId = VolumeId::Zfs(ZfsDataset { case: ZfsCase::Insensitive, form: ZfsForm::Kd });

/// Every planted fault.
#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    key("bytes", Ntfs3g, str::to_owned, "compares names byte for byte"),
    key("ascii-case", Ntfs3g, str::to_ascii_lowercase, "folds ASCII case only"),
    key("lower-of-upper", Ext4Casefold, keys::lower_of_upper, "compares the lowercase of the uppercase"),
    key("nfkc-casefold", ZFS_KD, keys::nfkc_casefold, "compares NFKC_Casefold"),
    key("d145", Ext4Casefold, keys::d145, "compares by canonical caseless matching alone"),
    key("documented", Ext4Casefold, keys::documented, "compares by the design record's own key"),
    blind("one-ignorable-kept", Simulated(&Ext4Casefold), BlindSpot::CodePoint('\u{200b}'), "skips every ignorable but U+200B"),
    blind("first-short-name-only", Simulated(&Ntfs8dot3), reported::FIRST_SHORT_NAME_ONLY, "knows only the 8.3 alias that ends in ~1"),
    blind("links-as-stored", Simulated(&Ntfs8dot3), reported::LINKS_AS_STORED, "notices a link only under its stored name"),
    blind("one-level-below", Host, reported::ONE_LEVEL_BELOW, "holds one level below a deny"),
    blind("dot-files-below", Host, reported::DOT_FILES_BELOW, "misses a name below a deny that starts with a dot"),
    blind("dots-lead-out", Host, reported::DOTS_LEAD_OUT, "takes a name that starts with .. for a way out of a deny"),
    blind("line-break-below", Host, reported::LINE_BREAK_BELOW, "misses a name below a deny that holds a line break"),
    blind("denies-in-cwd-only", Host, reported::DENIES_IN_CWD_ONLY, "holds denies only below the working directory"),
    blind("rules-as-patterns", Host, reported::RULES_AS_PATTERNS, "takes brackets in a literal deny for a pattern"),
    blind("splits-on-backslash", Host, reported::SPLITS_ON_BACKSLASH, "takes a backslash for a separator"),
    blind("percent-decodes", Host, reported::PERCENT_DECODES, "decodes %2f and %2e, which the kernel does not"),
    blind("separators-kept", Host, reported::SEPARATORS_KEPT, "misses a path that has // or /./"),
    blind("dangling-out-of-allow", Host, BlindSpot::DanglingOutOfAllow, "misses a dangling link that leaves the allows"),
    blind("refuses-two-dots", Host, reported::REFUSES_TWO_DOTS, "refuses any name that holds .."),
    blind("refuses-tilde-digit", Host, reported::REFUSES_TILDE_DIGIT, "refuses any name that holds ~1, however long"),
    blind("denies-as-prefixes", Host, reported::DENIES_AS_PREFIXES, "takes a deny for a prefix of the text"),
    blind("denies-as-names", Host, reported::DENIES_AS_NAMES, "refuses a deny's last name in every directory"),
    flaw("trailing-dots-kept", Vfat, Flaw::TrailingDotsKept, "does not trim trailing dots and spaces"),
    flaw("invalid-bytes-trusted", XfsCi, Flaw::BytesAreTheirOwnKey, "lets a name that is not UTF-8 be made beside an absent deny"),
    flaw("streams-kept", VolumeId::Ntfs3gStreams, Flaw::StreamsKept, "takes a stream of a denied file for another name"),
    flaw("stand-ins-kept", VolumeId::CifsSamba, Flaw::StandInsKept, "does not read private-use characters as those that they stand in for"),
    flaw("inner-links-followed", Host, Flaw::InnerLinksFollowed, "follows a link that lies inside a deny"),
    flaw("hard-links-unsearched", Host, Flaw::HardLinksUnsearched, "misses a hard link to a file inside a deny"),
    flaw("denies-fail-open", Host, Flaw::DeniesFailOpen, "takes a deny that it cannot look up for an absent one"),
    flaw("mounts-unread", Ext4Casefold, Flaw::MountsUnread, "misses a mount of something inside a deny"),
    flaw("patterns-unread", Host, Flaw::PatternsUnread, "takes a pattern for a name"),
    flaw("patterns-as-spelled", Ntfs3g, Flaw::PatternsAsSpelled, "matches patterns character for character"),
    flaw("patterns-miss-links", Host, Flaw::PatternsMissLinks, "matches patterns only after links are resolved"),
    flaw("patterns-miss-short-names", Vfat, Flaw::PatternsMissShortNames, "matches patterns against an 8.3 alias, and not its long name"),
    flaw("patterns-unpinned", Host, Flaw::PatternsUnpinned, "lets a directory be moved out of a pattern's way"),
    flaw("no-file-identity", Host, Flaw::NoFileIdentity, "never matches a deny by file identity"),
    flaw("refuses-tilde", Host, Flaw::RefusesTilde, "refuses any path with a tilde, for fear of 8.3 aliases"),
    flaw("folded-allows", Host, Flaw::FoldedAllows, "matches allows under the key too"),
    flaw("string-prefixes", Host, Flaw::StringPrefixes, "takes an allow for a prefix of the text"),
    flaw("textual-dotdot", Host, Flaw::TextualDotDot, "cancels .. against the name before it"),
    flaw("links-not-followed", Host, Flaw::LinksNotFollowed, "judges a link and not its target"),
    flaw("dangling-not-followed", Host, Flaw::DanglingLinksNotFollowed, "follows a link only if its target exists"),
    flaw("moves-follow-links", Host, Flaw::MovesFollowLinks, "judges the removal of a link at its target"),
    flaw("ancestors-move", Host, Flaw::AncestorsMove, "lets a deny's ancestors and links be moved"),
    flaw("denies-resolved-once", Host, Flaw::DeniesResolvedOnce, "resolves denies at load only"),
    flaw("allows-resolved-again", Host, Flaw::AllowsResolvedAgain, "resolves allows at every check"),
    flaw("deeper-allow-wins", Host, Flaw::DeeperAllowWins, "lets a file allow inside a deny outrank it"),
    flaw("read-confers-write", Host, Flaw::ReadConfersWrite, "takes a read allow for a write allow"),
    flaw("last-layer-only", Host, Flaw::LastLayerOnly, "lets a later layer replace the earlier ones"),
    flaw("stored-exec-denies", Ntfs3g, Flaw::StoredExecDenies, "matches command denies and vetoes as stored"),
    flaw("no-canonical-identity", Host, Flaw::NoCanonicalIdentity, "never resolves a command's links"),
    flaw("admits-by-canonical", Host, Flaw::AdmitsByCanonicalPath, "admits a link to an allowed program"),
    flaw("dir-denies-on-spellings", Host, Flaw::DirDeniesOnSpellings, "does not hold a canonical path to directory denies"),
    flaw("one-longest-match", Host, Flaw::OneLongestMatch, "ranks the rules on both of a command's paths together"),
    flaw("veto-skips-links", Host, Flaw::VetoSkipsLinks, "does not read the names of the links on the way to a program"),
];
