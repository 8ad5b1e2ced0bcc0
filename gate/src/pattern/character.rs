//! What `?` and a class match in a key, where one character may have become several, or none.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::key::deny::{Folded, changed_characters, fold};
use crate::mark_class;

/// Each key that is not its character's own, less the marks at its ends, with the characters that
/// have it. Both levels are sorted, so the empty key is first.
static SOURCES: LazyLock<Vec<(Folded, Vec<char>)>> = LazyLock::new(|| {
    let characters = changed_characters().map(|c| (fold(c.encode_utf8(&mut [0; 4]).as_bytes()), c));
    let stray_bytes = (0x80..=0xff).map(|byte| (fold(&[byte]), char::REPLACEMENT_CHARACTER));
    let mut sources = BTreeMap::<Folded, Vec<char>>::new();
    for (key, c) in characters.chain(stray_bytes) {
        sources.entry(text(&key).trim_matches(is_mark).as_bytes().into()).or_default().push(c);
    }
    sources.values_mut().for_each(|characters| characters.sort_unstable());
    sources.into_iter().collect()
});

/// The characters of a class: pairs of a first and a last.
#[derive(Clone, Copy)]
pub struct Class<'a>(pub &'a str);

impl<'a> Class<'a> {
    pub const ALL: Self = Self("\0\u{10ffff}");

    /// Calls `found` with each member's key that `rest` may start with. Marks are left to the caller.
    pub fn keys_starting(self, rest: &[u8], mut found: impl FnMut(&[u8])) {
        if self.has_any(&SOURCES[0].1) {
            found(b"");
        }
        // A name may have had padding after its end.
        for first in
            first_char(rest).map_or([Some('.'), Some(' ')], |c| [Some(c), None]).into_iter().flatten()
        {
            let mut buffer = [0; 4];
            let own = first.encode_utf8(&mut buffer).as_bytes();
            if self.has_any(&[first]) {
                found(own);
            }
            let from = SOURCES.partition_point(|(key, _)| **key < *own);
            let alike = SOURCES[from..].iter().take_while(|(key, _)| key.starts_with(own));
            alike.filter(|(_, characters)| self.has_any(characters)).for_each(|(key, _)| found(key));
        }
    }

    fn has_any(self, sorted: &[char]) -> bool {
        let mut ends = self.0.chars();
        std::iter::from_fn(|| ends.next().zip(ends.next())).any(|(first, last)| {
            sorted.get(sorted.partition_point(|&c| c < first)).is_some_and(|&c| c <= last)
        })
    }
}

pub fn is_mark(c: char) -> bool {
    mark_class(c) != 0
}

pub fn first_char(key: &[u8]) -> Option<char> {
    key[..key.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

pub fn text(key: &[u8]) -> &str {
    str::from_utf8(key).expect("a folded name is UTF-8")
}
