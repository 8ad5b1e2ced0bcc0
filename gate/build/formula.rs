//! The key of each character, by the formula on ICU4X.

use std::collections::BTreeMap;

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::DecomposingNormalizer;
use icu_normalizer::properties::CanonicalCombiningClassMap;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, UnifiedIdeograph};
use icu_properties::{CodePointMapData, CodePointSetData};

/// The keys of all marks, and of all other characters that change.
pub fn keys() -> BTreeMap<char, String> {
    let all = candidates().map(|c| (c, key(c)));
    let keys = all.filter(|(c, key)| class(*c) != 0 || *key != c.to_string()).collect();
    assert_one_sort_suffices(&keys);
    keys
}

/// The canonical combining class.
pub fn class(c: char) -> u8 {
    CanonicalCombiningClassMap::new().get_u8(c)
}

/// Leaves out the bulk of Unicode, which no step changes, to keep the build quick.
fn candidates() -> impl Iterator<Item = char> {
    let ideographs = CodePointSetData::new::<UnifiedIdeograph>();
    CodePointMapData::<GeneralCategory>::new()
        .iter_ranges()
        .filter(|range| !matches!(range.value, GeneralCategory::Unassigned | GeneralCategory::PrivateUse))
        .map(|range| range.range)
        .chain(CodePointSetData::new::<DefaultIgnorableCodePoint>().iter_ranges())
        .flatten()
        .filter_map(char::from_u32)
        .filter(move |&c| !ideographs.contains(c))
}

fn key(c: char) -> String {
    let case = CaseMapper::new();
    let upper = nfd(&case.uppercase_to_string(&nfkd(&c.to_string()), &LanguageIdentifier::UNKNOWN));
    let caseless = nfkd(&case.fold_string(&nfkd(&case.fold_string(&upper))));
    nfd(&caseless.chars().filter_map(join).collect::<String>())
}

/// What live volumes merge beyond compatibility caseless matching.
fn join(c: char) -> Option<char> {
    match c {
        _ if CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) => None,
        '\u{3b9}' => Some('\u{345}'),
        '\u{2d00}'..='\u{2d25}' => char::from_u32(u32::from(c) - 0x2d00 + 0x10d0),
        _ => Some(c),
    }
}

fn nfd(text: &str) -> String {
    DecomposingNormalizer::new_nfd().normalize(text).into_owned()
}

fn nfkd(text: &str) -> String {
    DecomposingNormalizer::new_nfkd().normalize(text).into_owned()
}

/// The formula sorts marks five times. Each sort is stable, so the last alone gives the same text,
/// provided that a mark comes out as it went in. A Unicode release that breaks this stops the build.
fn assert_one_sort_suffices(keys: &BTreeMap<char, String>) {
    for (&c, key) in keys.iter().filter(|(c, _)| class(**c) != 0) {
        assert_eq!(*key, nfkd(&c.to_string()), "the key changes the mark {c:?}");
    }
}
