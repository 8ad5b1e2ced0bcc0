//! Patterns that hold every spelling of the names that they match.

mod character;
mod component;
mod matcher;
mod plain;
mod prefilter;
mod syntax;

use std::path::{Component, Path, PathBuf, is_separator};

use smallvec::SmallVec;

use crate::key::deny::{Folded, trimmed_key};
use crate::limits::{self, BadPath, MAX_EXPANDED_BYTES};
pub(crate) use matcher::{Matcher, Program};
pub(crate) use syntax::{Alternative, Budget, Part, alternatives};

/// Deny patterns, matched by name alone and with no I/O. A [`Gate`](crate::Gate) matches its denies
/// so, and follows links and aliases too.
///
/// ```
/// let denies = respell_gate::PatternSet::new(["**/*.pem", ".env*", "stra?e"])?;
/// for path in ["certs/KEY.PEM.", ".e\u{200d}nv.local", "STRASSE/notes.txt"] {
///     assert!(denies.holds(path));
/// }
/// assert!(!denies.holds("src/.env") && !denies.holds("key.pem.txt"));
/// # Ok::<(), respell_gate::BadPattern>(())
/// ```
///
/// | Syntax | Matches |
/// |---|---|
/// | `*` | any part of one name, a leading dot too |
/// | `?` | one character |
/// | `[a-z_]`, `[[:digit:]]`, `[!a-z]` | one character of a class |
/// | `{a,b/c}` | either; braces nest |
/// | `**` | as a whole component, any number of names; at the end, at least one |
/// | `[*]`, or outside Windows `\*` | the character itself |
///
/// Each component also holds as it is written, so `[id].ts` holds the file of that name.
///
/// # Spellings
///
/// A pattern holds a name if it matches any spelling of it, which can be more than meets the eye:
///
/// - `?` holds `ss`, a spelling of `ß`, and nothing at all, a spelling of U+200D. It also takes the
///   combining marks around it.
/// - A negated class is therefore no narrower than `?`.
/// - `.env.*` holds `.env`, a spelling of `.env.`. So `*.*` holds every name.
///
/// A name's streams are held with it, but a stream's name does not bring in its file: `*.pem` holds
/// `key.pem:x`, and not the `notes` of `notes:x.pem`.
///
/// Matching takes time in proportion to the length of the path times that of the pattern, at worst.
#[derive(Debug)]
pub struct PatternSet(Matcher);

/// Why a text is no pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadPattern {
    /// Past [`MAX_EXPANDED_BYTES`].
    #[error("braces expand to more than {MAX_EXPANDED_BYTES} bytes: use `*`, `?` or a class for some")]
    TooManyAlternatives,
    /// As in `*/../x`.
    #[error("`..` follows a wildcard: write the path without it")]
    ParentAfterWildcard,
    /// It is past one of the other [`limits`].
    #[error(transparent)]
    BadPath(#[from] BadPath),
}

impl PatternSet {
    /// Compiles patterns. Each starts where the paths will start: a leading `/` counts for nothing.
    ///
    /// # Errors
    /// If one is past a limit, or has `..` after a wildcard.
    pub fn new<P: AsRef<Path>>(patterns: impl IntoIterator<Item = P>) -> Result<Self, BadPattern> {
        let (mut programs, mut budget) = (Vec::new(), Budget::default());
        for pattern in patterns {
            limits::vet(pattern.as_ref())?;
            let all = alternatives(pattern.as_ref().as_os_str().as_encoded_bytes(), &mut budget)?;
            programs.extend(all.iter().map(|alternative| Program::new(&alternative.parts)));
        }
        Ok(Self(Matcher::new(programs)))
    }

    /// Whether a text has any character that a pattern gives a meaning.
    pub fn is_pattern(text: impl AsRef<Path>) -> bool {
        syntax::has_syntax(text.as_ref().as_os_str().as_encoded_bytes())
    }

    /// Whether some pattern holds the path or a directory above it. A path with `..` could lead
    /// anywhere, and is always held.
    pub fn holds(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref().as_os_str().as_encoded_bytes();
        let path = path.strip_prefix(b"/").unwrap_or(path);
        self.holds_plain(path).unwrap_or_else(|| self.holds_any(path))
    }

    fn holds_any(&self, path: &[u8]) -> bool {
        let names =
            || path.split(|&byte| is_separator(byte.into())).filter(|name| !matches!(*name, b"" | b"."));
        let keys: SmallVec<[Folded; 8]> = names().map(trimmed_key).collect();
        let keys: SmallVec<[&[u8]; 8]> = keys.iter().map(|key| &**key).collect();
        names().any(|name| name == b"..") || self.0.matches(&keys).next().is_some()
    }

    /// The answer from one fold of the whole path. `None` unless [`plain::folded`] takes it.
    fn holds_plain(&self, path: &[u8]) -> Option<bool> {
        let mut buffer = [0; _];
        let len = plain::folded(path, &mut buffer)?;
        let candidates = self.0.candidates(&buffer[..len + prefilter::SLACK]);
        if candidates.is_empty() {
            return Some(false);
        }
        let names = buffer[1..len - 1].split(|&byte| byte == b'/');
        Some(self.0.confirmed(candidates, &names.collect::<SmallVec<[_; 16]>>()).next().is_some())
    }
}

/// A pattern that matches the path itself.
pub(crate) fn escape(path: &Path) -> PathBuf {
    let escaped = |component: Component| match component {
        Component::Normal(name) if PatternSet::is_pattern(name) => {
            crate::sys::from_bytes(&syntax::escape(name.as_encoded_bytes())).into_owned()
        }
        other => other.as_os_str().into(),
    };
    path.components().map(escaped).collect()
}
