//! Patterns that hold every spelling of the names that they match.

mod character;
mod component;
mod matcher;
mod prefilter;
mod syntax;

use std::path::{Component, Path, PathBuf, is_separator};

use smallvec::SmallVec;

use crate::collision_key;
use crate::key::deny::{Folded, is_padding, rewritten, trimmed_key};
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
        let plain = if path.is_ascii() { self.holds_plain(path) } else { self.holds_folded_whole(path) };
        plain.unwrap_or_else(|| self.holds_any(path))
    }

    /// No fold crosses a separator, so one pass gives every name's key, unless a fold makes a separator.
    fn holds_folded_whole(&self, path: &[u8]) -> Option<bool> {
        let key = collision_key(rewritten(path).as_bytes());
        let slashes =
            |text: &[u8]| text.iter().fold(0_u8, |count, &byte| count.wrapping_add((byte == b'/').into()));
        self.holds_plain(&key).filter(|_| slashes(&key) == slashes(path))
    }

    fn holds_any(&self, path: &[u8]) -> bool {
        let names =
            || path.split(|&byte| is_separator(byte.into())).filter(|name| !matches!(*name, b"" | b"."));
        let keys: SmallVec<[Folded; 8]> = names().map(trimmed_key).collect();
        let keys: SmallVec<[&[u8]; 8]> = keys.iter().map(|key| &**key).collect();
        names().any(|name| name == b"..") || self.0.matches(&keys).next().is_some()
    }

    /// Of a path that is folded but for ASCII case. `None` unless it is short, and has nothing to trim
    /// and no stream or empty name.
    fn holds_plain(&self, path: &[u8]) -> Option<bool> {
        let mut text = [0; 160];
        let len = Some(path.len() + 2 + prefilter::SLACK).filter(|&len| len <= text.len())?;
        let is_plain = match path.len().checked_sub(LANES + 1) {
            // The last window overlaps the one before.
            Some(last) => {
                (0..last).step_by(LANES).chain([last]).all(|at| lower(&path[at..], &mut text[at + 1..]))
            }
            None => {
                let mut padded = [0; LANES + 1];
                padded[..path.len()].copy_from_slice(path);
                lower(&padded, &mut text[1..])
            }
        };
        let last = path.last().filter(|&&last| is_plain && path[0] != b'/' && !is_odd(last, b'/'))?;
        (text[0], text[path.len()], text[path.len() + 1]) = (b'/', last.to_ascii_lowercase(), b'/');
        let candidates = self.0.candidates(&text[..len]);
        if candidates.is_empty() {
            return Some(false);
        }
        let names = text[1..=path.len()].split(|&byte| byte == b'/');
        Some(self.0.confirmed(candidates, &names.collect::<SmallVec<[_; 16]>>()).next().is_some())
    }
}

/// A fixed width, for the compiler to vectorise.
const LANES: usize = 16;

/// Writes the lowercase of [`LANES`] bytes, which one more follows, and says whether none is odd.
fn lower(bytes: &[u8], out: &mut [u8]) -> bool {
    let lanes = bytes.first_chunk().zip(bytes[1..].first_chunk()).zip(out.first_chunk_mut());
    lanes.is_some_and(|((these, next), out)| lower_lanes(these, next, out))
}

/// Inlined, it is no longer vectorised.
#[inline(never)]
fn lower_lanes(these: &[u8; LANES], next: &[u8; LANES], out: &mut [u8; LANES]) -> bool {
    let mut odd = false;
    for lane in 0..LANES {
        odd |= is_odd(these[lane], next[lane]);
        out[lane] = these[lane].to_ascii_lowercase();
    }
    !odd
}

/// Whether a byte starts a stream, may be a separator, or ends a name that is empty or would be trimmed.
#[inline(always)]
fn is_odd(byte: u8, next: u8) -> bool {
    (byte == b':') | (byte == b'"') | (byte == b'\\') | (is_padding(&byte) | (byte == b'/')) & (next == b'/')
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
