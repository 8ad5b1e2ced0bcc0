//! Why grants make no gate.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::escape::escaped;
use crate::limits::{BadPath, MAX_RULES};
use crate::{BadPattern, Mistake};

/// Why grants make no gate. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The context's working directory is relative.
    #[error("the working directory `{}` is not absolute", escaped(.0))]
    RelativeCwd(PathBuf),
    /// A rule's path is relative, and has no sigil.
    #[error("`{}` is relative: start it at a root, `cwd:`, `tempdir:` or `~`", escaped(.0))]
    Relative(PathBuf),
    /// A rule starts with `~` or `tempdir:`, and the context has no such directory.
    #[error("`{}` starts at a directory that is not known here", escaped(.0))]
    UnknownSigil(PathBuf),
    /// A rule's path is past one of the [`limits`](crate::limits).
    #[error("`{}` cannot be a rule: {cause}", escaped(.path))]
    BadPath {
        /// As written.
        path: PathBuf,
        /// The limit.
        cause: BadPath,
    },
    /// A deny or a veto is no pattern.
    #[error("`{}` cannot be a rule: {cause}", escaped(.rule))]
    BadPattern {
        /// As written.
        rule: PathBuf,
        /// What is wrong.
        cause: BadPattern,
    },
    /// A rule would not hold what its author meant.
    #[error("`{}` cannot mean what it says: {cause}", escaped(.rule))]
    Mistaken {
        /// As written.
        rule: PathBuf,
        /// What is wrong, and how to mend it.
        cause: Mistake,
    },
    /// An [`ExecTarget::Name`](crate::ExecTarget::Name) is not one path component.
    #[error("`{}` is not a command name", escaped(.0))]
    BadName(OsString),
    /// An [`ExecTarget::File`](crate::ExecTarget::File) names a directory, where it would match no program.
    #[error("the exec rule `{}` names a directory: end it with `/` to cover what it holds", escaped(.0))]
    FileIsDirectory(PathBuf),
    /// More than [`MAX_RULES`].
    #[error("the grants have {0} rules, and the limit is {MAX_RULES}")]
    TooManyRules(usize),
}
