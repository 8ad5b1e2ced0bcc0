//! What is asked, and why the answer was no.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::Unresolvable;
use crate::escape::escaped;
use crate::limits::BadPath;

/// What a program wants to do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Open for reading, or list.
    Read,
    /// Create, overwrite, or make a directory. A last link is followed.
    Write,
    /// Either end of a rename, a new symbolic link, or a removal. A last link is not followed.
    /// For a hard link, see [`Gate::check_hard_link`](crate::Gate::check_hard_link).
    Move,
    /// Run. The path is the command's head as typed: a name to search for, or a path.
    Exec,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Move => "move",
            Self::Exec => "exec",
        })
    }
}

/// A refused access. It displays as one line of printable ASCII, whatever the names hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{access} of {} refused: {reason}", escaped(.path))]
pub struct Refusal {
    /// What was asked.
    pub access: Access,
    /// The path as it was given.
    pub path: PathBuf,
    /// Why not.
    pub reason: Reason,
}

impl Refusal {
    pub(crate) fn new(access: Access, path: &Path, reason: Reason) -> Self {
        Self { access, path: path.into(), reason }
    }
}

/// Why an access is refused. `reached` is the path that was judged, and `deny` the rule as written,
/// with its sigil expanded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are described above")]
pub enum Reason {
    /// A deny holds the path as it is spelled, or a link on its way; or a pattern holds either.
    #[error("{} falls under the deny {}", escaped(.reached), escaped(.deny))]
    Denied { reached: PathBuf, deny: PathBuf },
    /// A deny holds the path only by folding.
    #[error(
        "{} falls under the deny {}: some filesystems take them for one name under another spelling",
        escaped(.reached), escaped(.deny)
    )]
    Respelled { reached: PathBuf, deny: PathBuf },
    /// A deny holds the file by its identity: through a hard link, a short name or a second mount.
    #[error("{} falls under the deny {}: they reach one file by different names", escaped(.reached), escaped(.deny))]
    Aliased { reached: PathBuf, deny: PathBuf },
    /// The path is an ancestor of a deny, or a link or directory on the way to it or to a pattern's match.
    #[error("it is on the way to the deny {}, which moving it would uncover", escaped(.deny))]
    Pinned { deny: PathBuf },
    /// Some layer has no allow for the path.
    #[error("{} is outside what the grant allows for this access", escaped(.reached))]
    NotAllowed { reached: PathBuf },
    /// Some layer has a section with no allow at all.
    #[error("a section admits only what it allows, and this one allows nothing")]
    NothingAllowed,
    /// The name to be created is all dots, spaces and ignorable characters.
    #[error("some filesystems reduce the new name {} to nothing", escaped(.name))]
    VanishingName { name: OsString },
    /// The name to be created is not UTF-8, and a denied name is absent from the same directory.
    #[error("the new name {} is not UTF-8, so it could become the absent deny {}", escaped(.name), escaped(.deny))]
    UndecodableName { name: OsString, deny: PathBuf },
    /// A denied name is absent from the directory, and could be the 8.3 alias of the name to be created.
    #[error("the absent deny {} could become the short name of the new name {}", escaped(.deny), escaped(.name))]
    ShortName { name: OsString, deny: PathBuf },
    /// A name deny matches `name`: the head's own, a link's on the way, or the program's.
    #[error("{} is the vetoed name {}{}", escaped(.name), escaped(.veto), if name == veto || crate::PatternSet::is_pattern(veto) { "" } else { " under another spelling" })]
    Vetoed { name: OsString, veto: OsString },
    /// No directory of the search path holds a program of that name.
    #[error("no program of that name is on the search path")]
    NotOnSearchPath,
    /// The gate cannot tell where the path leads.
    #[error(transparent)]
    Unresolvable(Unresolvable),
    /// The gate cannot tell what a deny holds, and it may hold this path.
    #[error("it may fall under the deny {}, which cannot be followed: {cause}", escaped(.deny))]
    DenyUnresolvable { deny: PathBuf, cause: Unresolvable },
    /// The path is past one of the [`limits`](crate::limits).
    #[error(transparent)]
    BadPath(BadPath),
}

impl Reason {
    /// A stable name for the kind of reason, for logs and counts.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Denied { .. } => "denied",
            Self::Respelled { .. } => "respelled",
            Self::Aliased { .. } => "aliased",
            Self::Pinned { .. } => "pinned",
            Self::NotAllowed { .. } => "not-allowed",
            Self::NothingAllowed => "nothing-allowed",
            Self::VanishingName { .. } => "vanishing-name",
            Self::UndecodableName { .. } => "undecodable-name",
            Self::ShortName { .. } => "short-name",
            Self::Vetoed { .. } => "vetoed",
            Self::NotOnSearchPath => "not-on-search-path",
            Self::Unresolvable(_) | Self::DenyUnresolvable { .. } => "unresolvable",
            Self::BadPath(_) => "bad-path",
        }
    }
}
