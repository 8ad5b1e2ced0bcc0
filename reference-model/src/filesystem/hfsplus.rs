//! HFS+, by Apple's Technical Note TN1150: decomposed as stored, and compared through a case table.

use std::collections::HashMap;
use std::sync::LazyLock;

use respell_corpus::Name;

use super::unicode::{Version, reorder};
use super::{Quirks, Units, pieces};
use crate::keys;

/// The format's decompositions since Mac OS X 10.3.
static CURRENT: Version = Version::new("3.2");
/// Those before, and the case table's.
static ORIGINAL: Version = Version::new("2.1");

/// As macOS has it.
pub(super) fn key(name: &[u8]) -> Units {
    compared(stored(name).chars())
}

/// As macOS stores it, by `utf8_decodestr` in xnu's `bsd/vfs/vfs_utfconv.c`: each bad byte, and
/// those of U+FFFE and U+FFFF, as `%XX`.
pub(super) fn stored(name: &[u8]) -> String {
    let escaped = |bytes: &[u8]| bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let text = pieces(name).map(|piece| match piece {
        Ok(c @ ('\u{fffe}' | '\u{ffff}')) => escaped(c.to_string().as_bytes()),
        Ok(c) => c.to_string(),
        Err(byte) => escaped(&[byte]),
    });
    normalized(text.collect::<String>().chars()).collect()
}

/// It works on UTF-16 units, so nothing above U+FFFF is decomposed or counts as a mark.
fn normalized(name: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let classed = |c: char| if c.len_utf16() == 1 { CURRENT.classed(c) } else { (c, 0) };
    let mut text: Vec<_> = name.flat_map(|c| decomposed(&CURRENT, c)).map(classed).collect();
    reorder(&mut text);
    text.into_iter().map(|(c, _)| c)
}

fn compared(stored: impl Iterator<Item = char>) -> Units {
    stored.filter_map(folded).map(u32::from).collect()
}

/// As Linux's driver has it, which reorders no marks.
pub(super) fn linux_key(name: &[u8], quirks: Quirks) -> Units {
    match quirks {
        Quirks::Without => compared(normalized(read_by_linux(name))),
        Quirks::With => compared(on_linux_disk(name)),
    }
}

fn read_by_linux(name: &[u8]) -> impl Iterator<Item = char> {
    pieces(name).map(|piece| piece.unwrap_or('?'))
}

/// What Linux's driver writes to the disk.
pub(super) fn on_linux_disk(name: &[u8]) -> impl Iterator<Item = char> {
    read_by_linux(name).flat_map(stored_by_linux)
}

/// How it lists that: at each place, the character with the longest decomposition that stands there.
pub(super) fn listed_by_linux(name: &[u8]) -> String {
    static COMPOSITES: LazyLock<HashMap<Vec<char>, char>> = LazyLock::new(|| {
        let images = ('\u{c0}'..='\u{fb4f}').filter(|&c| ORIGINAL.has(c)).map(|c| (stored_by_linux(c), c));
        // Of single characters only marks are turned back. Where two share a decomposition, the first has it.
        let is_composite = |(image, c): &(Vec<char>, char)| {
            *image != [*c] && (image.len() > 1 || ORIGINAL.classed(*c).1 != 0)
        };
        images.filter(is_composite).rev().collect()
    });
    let text: Vec<_> = on_linux_disk(name).collect();
    let (mut listed, mut rest) = (String::new(), &text[..]);
    while let Some(&first) = rest.first() {
        let composite = |length| Some((*COMPOSITES.get(rest.get(..length)?)?, length));
        let (c, length) = (1..=3).rev().find_map(composite).unwrap_or((first, 1));
        listed.push(if c == '\0' { '\u{2400}' } else { c });
        rest = &rest[length..];
    }
    listed
}

/// Whether Linux's driver finds a name unequal to itself in the kernel's cache. Its comparison
/// (`hfsplus_compare_dentry`) stops when one side is at its last character and the other at a skipped one.
pub fn is_never_cached(name: &[u8]) -> bool {
    let skipped: Vec<_> = pieces(name).map(|piece| piece.is_ok_and(|c| folded(c).is_none())).collect();
    skipped.ends_with(&[true, false])
}

/// A spelling of a name that [`is_never_cached`], so that looking it up tells the truth.
pub fn never_cached(name: &Name) -> Name {
    let last = name.as_str().and_then(|text| text.char_indices().next_back());
    let spliced =
        |(at, _)| [&name.as_bytes()[..at], "\u{200d}".as_bytes(), &name.as_bytes()[at..]].concat().into();
    last.map_or_else(|| name.clone(), spliced)
}

fn stored_by_linux(c: char) -> Vec<char> {
    match c {
        '\u{2400}' => vec!['\0'],
        '\u{10000}'.. => vec!['?'; 4],
        // The driver's table has two bits for a length.
        _ => Some(in_unicode_2(c)).filter(|image| image.len() < 4).unwrap_or_else(|| vec![c]),
    }
}

/// Decompositions were made stable only later, so those of version 2 need corrections.
fn in_unicode_2(c: char) -> Vec<char> {
    let mut image = decomposed(&ORIGINAL, c);
    match c {
        '\u{310}' => image = vec!['\u{306}', '\u{307}'],
        '\u{9b0}' => image = vec!['\u{9ac}', '\u{9bc}'],
        '\u{a5c}' => image = vec!['\u{a21}', '\u{a3c}'],
        '\u{b5f}' => image = vec!['\u{b2f}', '\u{b3c}'],
        '\u{a33}' | '\u{a36}' => image = vec![c],
        '\u{e33}' | '\u{eb3}' => image = ORIGINAL.apply(keys::nfkd, c),
        '\u{f77}' => image = vec!['\u{fb2}', '\u{f80}', '\u{f71}'],
        '\u{f79}' => image = vec!['\u{fb3}', '\u{f80}', '\u{f71}'],
        '\u{f73}' | '\u{f75}' | '\u{f81}' => image.reverse(),
        // The tonos was a vertical line, not an acute.
        '\u{344}' | '\u{385}'..='\u{3d3}' if image.ends_with(&['\u{301}']) => {
            image.pop();
            image.push('\u{30d}');
        }
        // A misprint: omicron for omega.
        '\u{1ff4}' => image = vec!['\u{3bf}', '\u{345}', '\u{301}'],
        // The iota subscript came before the accents.
        '\u{1f80}'..='\u{1fff}' if image.ends_with(&['\u{345}']) => image[1..].rotate_right(1),
        '\u{4d4}'..='\u{4eb}' => image[0] = latin_twin(image[0]),
        _ => {}
    }
    image
}

/// Four Cyrillic letters were taken for the Latin ones that they look like.
fn latin_twin(cyrillic: char) -> char {
    let mut twins = "\u{4d4}\u{4d5}\u{4d8}\u{4d9}\u{4e0}\u{4e1}\u{4e8}\u{4e9}"
        .chars()
        .zip("\u{c6}\u{e6}\u{18f}\u{259}\u{1b7}\u{292}\u{19f}\u{275}".chars());
    twins.find(|&(c, _)| c == cyrillic).map_or(cyrillic, |(_, latin)| latin)
}

fn decomposed(version: &Version, c: char) -> Vec<char> {
    match c {
        '\u{2000}'..='\u{2fff}' | '\u{f900}'..='\u{faff}' | '\u{10000}'.. => vec![c],
        _ => version.apply(keys::nfd, c),
    }
}

/// `None` for the characters that a comparison skips.
fn folded(c: char) -> Option<char> {
    match c {
        '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}' => None,
        '\0' => Some('\u{ffff}'),
        // Unicode then took Mkhedruli for the lowercase of Asomtavruli.
        '\u{10a0}'..='\u{10c5}' => char::from_u32(u32::from(c) + 0x30),
        // The table leaves out a letter paired later, circled letters, and all that has a decomposition.
        '\u{1a6}' | '\u{24b6}'..='\u{24cf}' => Some(c),
        // These had one in Unicode 2, to the Latin letters that they look like.
        '\u{4d4}' | '\u{4d8}' | '\u{4e0}' | '\u{4e8}' => Some(c),
        _ if CURRENT.apply(keys::nfd, c) != [c] => Some(c),
        _ => Some(ORIGINAL.simple_lowercase(c)),
    }
}
