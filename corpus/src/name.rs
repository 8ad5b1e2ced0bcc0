//! Names as bytes, and the one escaped form in which they are shown and stored.

use std::ffi::OsStr;
#[cfg(any(unix, windows))]
use std::ffi::OsString;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// A file name, or a `/`-separated path of them, as the bytes that a kernel is given.
///
/// It is printed, parsed and serialised with all but printable ASCII escaped, because two
/// spellings that look alike are the whole subject here. On Windows the bytes are WTF-8.
///
/// ```
/// use respell_corpus::Name;
///
/// let name: Name = r".e\u{200d}nv\xff".parse()?;
/// assert_eq!(name.as_bytes(), b".e\xe2\x80\x8dnv\xff");
/// assert_eq!(name.to_string(), r".e\u{200d}nv\xff");
/// # Ok::<(), respell_corpus::BadEscape>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Vec<u8>);

/// A backslash that starts no known escape.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(r"bad escape at byte {offset}: write \\, \xHH or \u{{HEX}}")]
pub struct BadEscape {
    /// Where the backslash stands.
    pub offset: usize,
}

impl Name {
    /// The raw bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The bytes as two lowercase digits each.
    pub fn to_hex(&self) -> String {
        hex::encode(&self.0)
    }

    /// The text, if the bytes are UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok()
    }

    /// The name as the system takes it. Every name has such a form on Unix.
    #[cfg(unix)]
    pub fn to_os_string(&self) -> Option<OsString> {
        Some(std::os::unix::ffi::OsStringExt::from_vec(self.0.clone()))
    }

    /// The name as the system takes it. Windows has no form for bytes that are not WTF-8.
    #[cfg(windows)]
    pub fn to_os_string(&self) -> Option<OsString> {
        let mut units = Vec::new();
        let mut rest = self.as_bytes();
        while let Some(chunk) = rest.utf8_chunks().next() {
            units.extend(chunk.valid().encode_utf16());
            rest = match &rest[chunk.valid().len()..] {
                [] => &[],
                [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, after @ ..] => {
                    units.push(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
                    after
                }
                _ => return None,
            };
        }
        Some(std::os::windows::ffi::OsStringExt::from_wide(&units))
    }
}

impl From<Vec<u8>> for Name {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<&[u8]> for Name {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

/// Takes the text literally; [`FromStr`] reads escapes.
impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(text.into_bytes())
    }
}

impl From<&OsStr> for Name {
    fn from(name: &OsStr) -> Self {
        Self(name.as_encoded_bytes().to_vec())
    }
}

impl From<&Path> for Name {
    fn from(path: &Path) -> Self {
        path.as_os_str().into()
    }
}

impl From<&PathBuf> for Name {
    fn from(path: &PathBuf) -> Self {
        path.as_os_str().into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = String::with_capacity(self.0.len());
        for chunk in self.0.utf8_chunks() {
            for c in chunk.valid().chars() {
                match c {
                    '\\' => shown.push_str(r"\\"),
                    ' '..='~' => shown.push(c),
                    _ => shown.extend(c.escape_unicode()),
                }
            }
            for byte in chunk.invalid() {
                write!(shown, r"\x{byte:02x}")?;
            }
        }
        // A last space would vanish at the end of a line or a table cell.
        if shown.ends_with(' ') {
            shown.pop();
            shown.push_str(r"\u{20}");
        }
        f.pad(&shown)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{self}'")
    }
}

impl FromStr for Name {
    type Err = BadEscape;

    fn from_str(text: &str) -> Result<Self, BadEscape> {
        let mut bytes = Vec::with_capacity(text.len());
        let mut rest = text;
        while let Some((plain, escape)) = rest.split_once('\\') {
            bytes.extend(plain.as_bytes());
            let offset = text.len() - escape.len() - 1;
            rest = unescape(escape, &mut bytes).ok_or(BadEscape { offset })?;
        }
        bytes.extend(rest.as_bytes());
        Ok(Self(bytes))
    }
}

/// Reads the escape that follows a backslash into `bytes`, and returns the text after it.
fn unescape<'a>(escape: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    if let Some(rest) = escape.strip_prefix('x') {
        let (digits, rest) = rest.split_at_checked(2)?;
        bytes.push(u8::try_from(hex(digits)?).ok()?);
        Some(rest)
    } else if let Some(rest) = escape.strip_prefix("u{") {
        let (digits, rest) = rest.split_once('}')?;
        bytes.extend(char::from_u32(hex(digits)?)?.encode_utf8(&mut [0; 4]).as_bytes());
        Some(rest)
    } else {
        bytes.push(b'\\');
        escape.strip_prefix('\\')
    }
}

serde_plain::derive_serialize_from_display!(Name);
serde_plain::derive_deserialize_from_fromstr!(Name, r"a name, whose escapes are \\, \xHH and \u{HEX}");

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_bytes_survive_printing_and_print_as_visible_ascii(bytes: Vec<u8>) {
            let name = Name::from(bytes);
            let shown = name.to_string();
            assert!(shown.bytes().all(|b| (b' '..=b'~').contains(&b)));
            assert_eq!(shown.parse(), Ok(name));
        }
    }

    #[test]
    fn a_bad_escape_is_located() {
        for text in [r"ab\", r"ab\q", r"ab\x4", r"ab\x+4", r"ab\u{d800}", r"ab\u{41", r"ab\u{}"] {
            assert_eq!(text.parse::<Name>(), Err(BadEscape { offset: 2 }), "{text}");
        }
    }
}
