//! The tables through which NTFS and exFAT upcase each UTF-16 unit, as their formatters write them.

use super::unicode::Version;
use super::{Units, pieces, unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UpcaseTable {
    /// `$UpCase`, as Windows has written it since Vista and `mkntfs` does.
    Ntfs,
    /// The table that the exFAT specification recommends.
    Exfat,
}

static NTFS: Version = Version::new("5.1");
static EXFAT: Version = Version::new("5.0");

impl UpcaseTable {
    pub fn key(self, name: &[u8]) -> Units {
        pieces(name).map(|piece| unit(piece.map(|c| self.upcase(c)))).collect()
    }

    /// The name with each capital of the table turned back.
    pub fn lowercase(self, name: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(name.len());
        for piece in pieces(name) {
            match piece {
                Ok(c) => {
                    let lower =
                        Some(self.version().simple_lowercase(c)).filter(|&lower| self.upcase(lower) == c);
                    bytes.extend(lower.unwrap_or(c).encode_utf8(&mut [0; 4]).as_bytes());
                }
                Err(byte) => bytes.push(byte),
            }
        }
        bytes
    }

    fn version(self) -> &'static Version {
        if self == Self::Ntfs { &NTFS } else { &EXFAT }
    }

    /// Only pairs that map to each other are in a table, which keeps `ı` from `I` and `ſ` from `S`.
    /// exFAT makes an exception of the final sigma.
    fn upcase(self, c: char) -> char {
        if c.is_ascii() {
            return c.to_ascii_uppercase();
        }
        let version = self.version();
        let upper = version.simple_uppercase(c);
        let paired = version.simple_lowercase(upper) == c || (self == Self::Exfat && c == '\u{3c2}');
        if paired && c.len_utf16() == 1 { upper } else { c }
    }
}
