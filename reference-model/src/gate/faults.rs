//! Faults planted in the reference gate, to show that the harness catches each.

use crate::keys::{self, Formula};

/// A change to the reference gate: one planted fault, or none.
#[derive(Clone, Copy, Debug)]
pub struct Mutation {
    pub(super) key: Formula,
    flaw: Option<Flaw>,
}

impl Mutation {
    /// The rules as stated.
    pub const NONE: Self = Self { key: keys::shipped, flaw: None };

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
    DeniesResolvedOnce,
    DirDeniesOnSpellings,
    FoldedAllows,
    LastLayerOnly,
    LinksNotFollowed,
    MovesFollowLinks,
    NoCanonicalIdentity,
    NoFileIdentity,
    OneLongestMatch,
    ReadConfersWrite,
    RefusesTilde,
    StoredExecDenies,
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
    pub volume: &'static str,
    /// What plants it.
    pub mutation: Mutation,
}

const fn key(id: &'static str, volume: &'static str, key: Formula, about: &'static str) -> Fault {
    Fault { id, about, volume, mutation: Mutation { key, flaw: None } }
}

const fn flaw(id: &'static str, volume: &'static str, flaw: Flaw, about: &'static str) -> Fault {
    Fault { id, about, volume, mutation: Mutation { key: keys::shipped, flaw: Some(flaw) } }
}

/// Every planted fault.
#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    key("bytes", "ntfs-3g", str::to_owned, "compares names byte for byte"),
    key("ascii-case", "ntfs-3g", str::to_ascii_lowercase, "folds ASCII case only"),
    key("lower-of-upper", "ext4-casefold", keys::lower_of_upper, "compares the lowercase of the uppercase"),
    key("nfkc-casefold", "zfs-insensitive-formKD", keys::nfkc_casefold, "compares NFKC_Casefold"),
    key("d145", "ext4-casefold", keys::d145, "compares by canonical caseless matching alone"),
    key("documented", "ext4-casefold", keys::documented, "compares by the design record's own key"),
    flaw("trailing-dots-kept", "vfat", Flaw::TrailingDotsKept, "does not trim trailing dots and spaces"),
    flaw("invalid-bytes-trusted", "xfs-ci", Flaw::BytesAreTheirOwnKey, "lets a name that is not UTF-8 be made beside an absent deny"),
    flaw("no-file-identity", "host", Flaw::NoFileIdentity, "never matches a deny by file identity"),
    flaw("refuses-tilde", "host", Flaw::RefusesTilde, "refuses any path with a tilde, for fear of 8.3 aliases"),
    flaw("folded-allows", "host", Flaw::FoldedAllows, "matches allows under the key too"),
    flaw("string-prefixes", "host", Flaw::StringPrefixes, "takes an allow for a prefix of the text"),
    flaw("textual-dotdot", "host", Flaw::TextualDotDot, "cancels .. against the name before it"),
    flaw("links-not-followed", "host", Flaw::LinksNotFollowed, "judges a link and not its target"),
    flaw("dangling-not-followed", "host", Flaw::DanglingLinksNotFollowed, "follows a link only if its target exists"),
    flaw("moves-follow-links", "host", Flaw::MovesFollowLinks, "judges the removal of a link at its target"),
    flaw("ancestors-move", "host", Flaw::AncestorsMove, "lets a deny's ancestors and links be moved"),
    flaw("denies-resolved-once", "host", Flaw::DeniesResolvedOnce, "resolves denies at load only"),
    flaw("allows-resolved-again", "host", Flaw::AllowsResolvedAgain, "resolves allows at every check"),
    flaw("deeper-allow-wins", "host", Flaw::DeeperAllowWins, "lets a file allow inside a deny outrank it"),
    flaw("read-confers-write", "host", Flaw::ReadConfersWrite, "takes a read allow for a write allow"),
    flaw("last-layer-only", "host", Flaw::LastLayerOnly, "lets a later layer replace the earlier ones"),
    flaw("stored-exec-denies", "ntfs-3g", Flaw::StoredExecDenies, "matches command denies and vetoes as stored"),
    flaw("no-canonical-identity", "host", Flaw::NoCanonicalIdentity, "never resolves a command's links"),
    flaw("admits-by-canonical", "host", Flaw::AdmitsByCanonicalPath, "admits a link to an allowed program"),
    flaw("dir-denies-on-spellings", "host", Flaw::DirDeniesOnSpellings, "does not hold a canonical path to directory denies"),
    flaw("one-longest-match", "host", Flaw::OneLongestMatch, "ranks the rules on both of a command's paths together"),
    flaw("veto-skips-links", "host", Flaw::VetoSkipsLinks, "does not read the names of the links on the way to a program"),
];
