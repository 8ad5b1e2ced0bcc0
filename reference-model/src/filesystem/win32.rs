//! What Win32 and NTFS read into a name: last dots and spaces, streams and devices.
//!
//! <https://learn.microsoft.com/windows/win32/fileio/naming-a-file>,
//! <https://learn.microsoft.com/windows/win32/fileio/file-streams>

use super::{Reason, trimmed};

/// A part of a file on NTFS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream<'a> {
    /// `x::$DATA` is the file `x` itself.
    Data,
    /// `x::$INDEX_ALLOCATION` is the directory `x` itself.
    Index,
    /// `x:s` is other bytes, which go with `x` and are not listed. In `:s` they go with the directory.
    Named(&'a [u8]),
}

/// The file that a name speaks of, and the stream of it. Only the end of the whole name is trimmed,
/// so `x.::$DATA` is a file `x.`.
pub fn parse(name: &[u8]) -> Result<(&[u8], Option<Stream<'_>>), Reason> {
    let mut parts = trimmed(name, b". ").split(|&byte| byte == b':');
    let file = parts.next().unwrap_or_default();
    let is = |part: &[u8], keyword: &str| part.eq_ignore_ascii_case(keyword.as_bytes());
    let stream = match (parts.next(), parts.next(), parts.next()) {
        (None, ..) => None,
        (Some(b""), Some(kind), None) if is(kind, "$DATA") => Some(Stream::Data),
        (Some(index), Some(kind), None)
            if is(kind, "$INDEX_ALLOCATION") && (index.is_empty() || is(index, "$I30")) =>
        {
            Some(Stream::Index)
        }
        (Some(named @ [_, ..]), kind, None) if kind.is_none_or(|kind| is(kind, "$DATA")) => {
            Some(Stream::Named(named))
        }
        _ => return Err(Reason::Character(':')),
    };
    match (file, stream) {
        (_, Some(Stream::Named(named))) if named.contains(&b'\\') => Err(Reason::Character('\\')),
        (b"", Some(Stream::Named(_))) => Ok((file, stream)),
        (b"" | b"." | b"..", _) => Err(Reason::Nothing),
        _ => Ok((file, stream)),
    }
}

/// The first character that no FAT, exFAT or Win32 name may hold.
pub fn reserved_character(name: &[u8]) -> Option<char> {
    let is_reserved =
        |byte: &&u8| matches!(byte, ..b' ' | b'"' | b'*' | b'/' | b':' | b'<' | b'>' | b'?' | b'\\' | b'|');
    name.iter().find(is_reserved).map(|&byte| byte.into())
}

/// As up to Windows 10, where an extension or spaces after the device's name make no difference.
pub fn is_device(file: &[u8]) -> bool {
    let stem = trimmed(file.split(|&byte| byte == b'.').next().unwrap_or_default(), b" ");
    let is_any =
        |text: &[u8], names: &[&str]| names.iter().any(|it| text.eq_ignore_ascii_case(it.as_bytes()));
    match stem.split_at_checked(3) {
        Some((port, [b'1'..=b'9'] | [0xc2, 0xb9 | 0xb2 | 0xb3])) => is_any(port, &["COM", "LPT"]),
        _ => is_any(stem, &["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"]),
    }
}
