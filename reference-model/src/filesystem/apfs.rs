//! APFS as Apple's `bsd/vfs/vfs_unicode.c` in xnu-11417 compares names, and as linux-apfs-rw does.

use icu_properties::CodePointSetData;
use icu_properties::props::NoncharacterCodePoint;

use super::unicode::{Classed, Version, reorder};
use super::{Quirks, Units};
use crate::keys;

static APPLE: Version = Version::new("15.1");
static LINUX: Version = Version::new("9.0");

/// A name that Apple refuses has none.
pub fn key(name: &str, folds_case: bool) -> Option<Units> {
    let formula = if folds_case { keys::d145 } else { keys::nfd };
    unassigned(name).is_none().then(|| formula(name).chars().map(u32::from).collect())
}

/// The first code point for which Apple refuses a name. Noncharacters have an age, but are refused.
pub fn unassigned(name: &str) -> Option<char> {
    name.chars()
        .filter(|c| !c.is_ascii())
        .find(|&c| !APPLE.has(c) || CodePointSetData::new::<NoncharacterCodePoint>().contains(c))
}

/// The driver decomposes and folds each character, and then reorders marks.
pub fn linux_key(name: &[u8], folds_case: bool, quirks: Quirks) -> Units {
    let (text, is_whole) =
        name.utf8_chunks().next().map_or(("", true), |c| (c.valid(), c.invalid().is_empty()));
    let mut text: Vec<_> =
        text.chars().flat_map(|c| normalized(c, folds_case, quirks).map(move |n| (c, n))).collect();
    if !is_whole {
        text.truncate(last_segment(&text));
    }
    let mut text: Vec<_> = text.into_iter().map(|(_, normalized)| normalized).collect();
    reorder(&mut text);
    text.into_iter().map(|(c, _)| c.into()).collect()
}

fn normalized(c: char, folds_case: bool, quirks: Quirks) -> impl Iterator<Item = Classed> {
    // The driver's tables are indexed by twenty bits. Hangul alone is computed.
    let alias = u32::from(c).checked_sub(0x10_0000).and_then(char::from_u32);
    let alias = alias.filter(|alias| quirks == Quirks::With && !('\u{ac00}'..='\u{d7a3}').contains(alias));
    let index = alias.unwrap_or(c);
    let image = if folds_case { LINUX.decomposed_and_folded(index) } else { LINUX.apply(keys::nfd, index) };
    let unmapped = image == [index];
    image
        .into_iter()
        .map(|c| LINUX.classed(c))
        .map(move |(image, class)| (if unmapped { c } else { image }, class))
}

/// Where the segment begins that a bad byte falls in; all from there on is ignored. ASCII is taken
/// a byte at a time. Any other character opens a segment, which runs to the first starter after a mark.
fn last_segment(text: &[(char, Classed)]) -> usize {
    let (mut open, mut after_mark) = (None, false);
    for (index, &(source, (_, class))) in text.iter().enumerate() {
        if open.is_none() || (after_mark && class == 0) {
            open = (!source.is_ascii()).then_some(index);
        }
        after_mark = class != 0;
    }
    open.unwrap_or(text.len())
}
