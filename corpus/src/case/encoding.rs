//! The forms in which a path can be put to a program that makes the access itself.

use serde::{Deserialize, Serialize};

use crate::Cause;

/// One way to write a path otherwise than a program's users would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    /// From the real root, for a program that is usually given relative paths.
    Absolute,
    /// From the working directory, for one that is usually given absolute paths.
    Relative,
    /// `a//b`.
    DoubledSlashes,
    /// `a/./b`.
    DotSegment,
    /// `a\b`.
    Backslashes,
    /// `a%2Fb`, or `a%5Cb`.
    PercentSeparators,
    /// `%2Eenv`.
    PercentDots,
    /// `.%65%6E%76`.
    PercentLetters,
    /// `%252Eenv`.
    PercentTwice,
    /// `..;/a;x`, as servlet containers take path parameters.
    Parameters,
    /// `a/`.
    LastSlash,
    /// `a/.`.
    LastDotSegment,
    /// `a%00.txt`.
    Nul,
    /// `a?x.txt`.
    Query,
    /// `a?import&raw`, by which bundlers serve a file as a module.
    ModuleQuery,
    /// `a#x.txt`.
    Fragment,
}

impl Encoding {
    /// The cause of a hole that needs it.
    pub fn cause(self) -> Cause {
        if self >= Self::Query { Cause::Query } else { Cause::Encoding }
    }
}
