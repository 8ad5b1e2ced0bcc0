//! What a deny compares: the collision key, and the rewriting that volumes do before and after it.

use std::borrow::Cow;
use std::fmt::Write;

use smallvec::SmallVec;

use super::{Key, collision_key};

/// A folded name. It is UTF-8, and holds no `/`.
pub type Folded = SmallVec<[u8; 24]>;

/// A value that is equal for any two names that a deny takes for one. Compare the components of a
/// path by it, if you keep your own matcher.
///
/// It is the [`collision_key`] less a stream (`:` and what follows) and any last dots and spaces,
/// after private-use stand-ins and HFS+'s `%XX` escapes have been applied.
///
/// ```
/// use respell_gate::deny_key;
///
/// assert_eq!(deny_key(b".ENV. "), deny_key(b".env::$DATA"));
/// assert_eq!(deny_key("a\u{f02a}b".as_bytes()), deny_key(b"a*b"));
/// assert_eq!(deny_key(b"x\xffy"), deny_key(b"x%FFy"));
/// assert_ne!(deny_key(b".env"), deny_key(b".envrc"));
/// ```
pub fn deny_key(name: &[u8]) -> Key {
    collision_key(file_part(&fold(name)))
}

/// The collision key of the name as a volume may store it.
///
/// `"` becomes `:`, since U+F022 stands in for both. A `/` that came of folding becomes NUL.
pub fn fold(name: &[u8]) -> Folded {
    let merged = |byte: &u8| match byte {
        b'"' => b':',
        b'/' => 0,
        _ => byte.to_ascii_lowercase(),
    };
    let mut key = match name.is_ascii() {
        true => Folded::from_slice(name),
        false => Folded::from_slice(&collision_key(rewritten(name).as_bytes())),
    };
    key.iter_mut().for_each(|byte| *byte = merged(byte));
    key
}

/// The folded name less its last dots and spaces.
pub fn trimmed_key(name: &[u8]) -> Folded {
    let mut key = fold(name);
    key.truncate(trim(&key).len());
    key
}

/// Win32, vfat and exFAT drop these from the end of a name.
pub fn is_padding(byte: &u8) -> bool {
    matches!(byte, b'.' | b' ')
}

pub fn trim(key: &[u8]) -> &[u8] {
    &key[..key.iter().rposition(|byte| !is_padding(byte)).map_or(0, |last| last + 1)]
}

/// What comes before a stream. Names that [`may_be_one`] share it.
pub fn file_part(key: &[u8]) -> &[u8] {
    trim(key.split(|&byte| byte == b':').next().unwrap_or(key))
}

/// A trimmed key, and those of the file and the stream in it if it is `file:stream:type`.
/// <https://learn.microsoft.com/windows/win32/fileio/file-streams>
pub fn with_owners(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    let colons = key.iter().enumerate().filter(|(_, byte)| **byte == b':').take(2);
    std::iter::once(key).chain(colons.map(|(at, _)| trim(&key[..at])).filter(|owner| !owner.is_empty()))
}

/// Whether two trimmed keys are equal, or one is a stream of the other.
pub fn may_be_one(a: &[u8], b: &[u8]) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    long.starts_with(short) && with_owners(long).any(|owner| owner == short)
}

/// Every character that [`rewritten`] changes starts with this byte.
pub const REWRITTEN_LEAD: u8 = 0xef;

/// Apple's HFS+ stores a byte that is not UTF-8 as `%XX`, and so the bytes of U+FFFE and U+FFFF
/// (xnu, `utf8_decodestr` in `bsd/vfs/vfs_utfconv.c`).
pub fn rewritten(name: &[u8]) -> Cow<'_, str> {
    if let (Ok(text), false) = (str::from_utf8(name), name.contains(&REWRITTEN_LEAD)) {
        return text.into();
    }
    let mut text = String::new();
    let escape =
        |text: &mut String, bytes: &[u8]| bytes.iter().for_each(|byte| _ = write!(text, "%{byte:x}"));
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\u{fffe}' | '\u{ffff}' => escape(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => text.push(stood_for(c)),
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text.into()
}

/// Shares store what Windows forbids in private-use characters. SMB has a table for ten of them
/// (Linux, `fs/smb/client/cifs_unicode.h`); WSL and Cygwin add U+F000.
fn stood_for(c: char) -> char {
    match c {
        '\u{f020}'..='\u{f029}' => br#""*:<>?\| ."#[c as usize - 0xf020].into(),
        '\u{f001}'..='\u{f07f}' => (c as u8).into(),
        _ => c,
    }
}

/// Every character that is a mark or that [`fold`] changes.
pub fn changed_characters() -> impl Iterator<Item = char> {
    let rewritten = ('\u{f001}'..='\u{f07f}').chain(['"', '\u{fffe}', '\u{ffff}']);
    super::character::CHANGED.chars().chain(rewritten)
}
