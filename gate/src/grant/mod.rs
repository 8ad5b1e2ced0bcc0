//! A grant as plain data.

#[cfg(feature = "toml")]
mod parse;
mod sigil;
mod widen;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

#[cfg(feature = "toml")]
pub use parse::ParseError;
pub(crate) use sigil::Sigil;

use crate::escape::escaped;

/// One layer of permissions. An absent section restricts nothing; a present one admits only what it
/// allows.
///
/// Each path is absolute, or starts with `cwd:`, `tempdir:` or `~`, which the
/// [`Context`](crate::Context) supplies. An allow is literal. A deny or a veto is a pattern, in the
/// syntax of [`PatternSet`](crate::PatternSet); what a sigil stands for is no part of that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grant {
    /// Rules for reads, writes and moves.
    pub fs: Option<FsRules>,
    /// Rules for commands. Their order does not matter.
    pub exec: Option<Vec<ExecRule>>,
}

/// Rules for files. Each covers its path and all below it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FsRules {
    /// May be read.
    pub read: Vec<PathBuf>,
    /// May be read, written and moved.
    pub write: Vec<PathBuf>,
    /// May not be touched under any spelling, whatever allows it. It need not exist.
    pub deny: Vec<PathBuf>,
}

/// A rule for commands. On one path, a file rule outranks a directory rule, a deeper directory a
/// shallower one, and a deny an allow of the same rank.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExecRule {
    /// What it speaks of.
    pub target: ExecTarget,
    /// What it says.
    pub effect: Effect,
}

/// What an [`ExecRule`] speaks of. It displays as its key in a grant file, escaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ExecTarget {
    /// A command name. Allowed, it admits that bare head. Denied, it is a veto: no allow admits a
    /// program of that name, nor a link that has it or leads through it.
    Name(OsString),
    /// One program.
    File(PathBuf),
    /// Every program below a directory.
    Dir(PathBuf),
}

/// What an [`ExecRule`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// Matches names as written.
    Allow,
    /// Matches every spelling, and through links.
    Deny,
}

impl ExecTarget {
    /// The path of a file or a directory.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Name(_) => None,
            Self::File(path) | Self::Dir(path) => Some(path),
        }
    }

    /// The name or the path.
    pub(crate) fn text(&self) -> &Path {
        match self {
            Self::Name(name) => name.as_ref(),
            Self::File(path) | Self::Dir(path) => path,
        }
    }
}

impl fmt::Display for ExecTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => escaped(name).fmt(f),
            Self::File(path) => escaped(path).fmt(f),
            Self::Dir(path) => escaped(&path.join("")).fmt(f),
        }
    }
}
