//! The 8.3 aliases that vfat and NTFS give long names.

use super::{Model, Rule, pieces};

/// The upper half of code page 437, in which vfat keeps short names, less its last character, U+00A0.
const CODE_PAGE: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀\
                         αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■";

/// The short names that a volume tries for a name, in order. It gives the first that no sibling has.
#[derive(Clone, Debug)]
pub struct ShortNames {
    base: Vec<char>,
    extension: Vec<char>,
    /// Whether the name is one of 8.3 already, and so gets no number.
    fits: bool,
    /// How many numbers are tried before the base gives way to a hash.
    unhashed: u32,
    hash: u16,
    tried: u32,
}

impl Model {
    /// The short names for a name as it is stored, on a volume that gives any.
    ///
    /// ```
    /// use respell_corpus::VolumeId;
    ///
    /// let windows = respell_model::filesystem::model(VolumeId::Ntfs8dot3).unwrap();
    /// let tried: Vec<_> = windows.short_names(b".gitmodules").unwrap().take(5).collect();
    /// assert_eq!(tried, ["GITMOD~1", "GITMOD~2", "GITMOD~3", "GITMOD~4", "GI7EBA~1"]);
    /// ```
    pub fn short_names(&self, stored: &[u8]) -> Option<ShortNames> {
        match self.0 {
            // After `~9` Linux takes the time for its hash, which no model can know.
            Rule::Vfat => Some(ShortNames { unhashed: 9, ..ShortNames::new(stored, on_vfat) }),
            Rule::Win32 { short_names: true, .. } => {
                let names = ShortNames::new(stored, on_ntfs);
                Some(ShortNames { unhashed: if names.base.len() <= 2 { 0 } else { 4 }, ..names })
            }
            _ => None,
        }
    }
}

impl ShortNames {
    fn new(name: &[u8], character: fn(char) -> Shortened) -> Self {
        // The dots that a name starts with start no extension.
        let start = name.iter().position(|byte| !b". ".contains(byte)).unwrap_or(name.len());
        let dot = name.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot > start);
        let mut fits = true;
        let mut shorten = |part: &[u8], most: usize| {
            let mut short = Vec::with_capacity(most + 1);
            for c in pieces(part).map(|piece| piece.unwrap_or(char::REPLACEMENT_CHARACTER)) {
                let shortened = match c {
                    '.' | ' ' => Shortened::Dropped,
                    '+' | ',' | ';' | '=' | '[' | ']' => Shortened::Replaced(1),
                    '!'..='~' => Shortened::Kept(c.to_ascii_uppercase()),
                    _ => character(c),
                };
                fits &= matches!(shortened, Shortened::Kept(_));
                match shortened {
                    Shortened::Kept(c) => short.push(c),
                    Shortened::Replaced(count) => short.extend(['_'].repeat(count)),
                    Shortened::Dropped => {}
                }
                if short.len() > most {
                    fits = false;
                    short.truncate(most);
                    break;
                }
            }
            short
        };
        let base = shorten(&name[..dot.unwrap_or(name.len())], 8);
        let extension = shorten(dot.map_or(&[], |dot| &name[dot + 1..]), 3);
        Self { base, extension, fits, unhashed: 0, hash: hash(name), tried: 0 }
    }
}

impl Iterator for ShortNames {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        self.tried += 1;
        let mut short: String = match self.tried {
            1 if self.fits => self.base.iter().collect(),
            // `RtlGenerate8dot3Name` gives up after a million.
            tried if self.fits || tried > 1_000_000 => return None,
            tried if tried <= self.unhashed => numbered(self.base.iter().copied(), tried),
            tried => {
                let digits =
                    (0..4).filter_map(|at| char::from_digit(u32::from(self.hash >> (4 * at) & 0xf), 16));
                let hashed = self.base.iter().copied().take(2).chain(digits.map(|c| c.to_ascii_uppercase()));
                numbered(hashed, tried - self.unhashed)
            }
        };
        if !self.extension.is_empty() {
            short.extend(['.'].iter().chain(&self.extension));
        }
        Some(short)
    }
}

/// What becomes of a character in a short name.
#[derive(Clone, Copy)]
enum Shortened {
    Kept(char),
    /// By so many underscores.
    Replaced(usize),
    Dropped,
}

/// Linux's `fs/fat/namei_vfat.c`. A letter is upcased if the code page has its capital.
fn on_vfat(c: char) -> Shortened {
    let is_in_page = |c: char| c == '\u{7f}' || c == '\u{a0}' || CODE_PAGE.contains(c);
    let capital = c.to_uppercase().next().filter(|&capital| !capital.is_ascii() && is_in_page(capital));
    if is_in_page(c) { Shortened::Kept(capital.unwrap_or(c)) } else { Shortened::Replaced(c.len_utf16()) }
}

/// Unless the registry's `NtfsAllowExtendedCharacterIn8dot3Name` is set, a short name is ASCII.
fn on_ntfs(_: char) -> Shortened {
    Shortened::Dropped
}

fn numbered(base: impl Iterator<Item = char>, number: u32) -> String {
    let tail = format!("~{number}");
    base.take(8 - tail.len()).chain(tail.chars()).collect()
}

/// That of Windows 7 and later: <https://tomgalvin.uk/blog/gen/2015/06/09/filenames>. It gives the
/// digits that git's `path.c` knows for `.gitmodules`, `.gitignore` and `.gitattributes`.
fn hash(name: &[u8]) -> u16 {
    let text = String::from_utf8_lossy(name);
    let sum = text.encode_utf16().fold(0_u16, |sum, unit| sum.wrapping_mul(37).wrapping_add(unit));
    (i32::from(sum).wrapping_mul(314_159_269).unsigned_abs() % 1_000_000_007) as u16
}
