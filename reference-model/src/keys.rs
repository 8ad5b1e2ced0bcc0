//! Comparison keys for one name, each written as its formula reads, with no fast path.

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;

/// Two names are one under a formula when it gives both the same text.
pub type Formula = fn(&str) -> String;

/// Applies a formula to bytes. A name that is not UTF-8 is its own key.
pub fn key(formula: Formula, name: &[u8]) -> Vec<u8> {
    str::from_utf8(name).map_or_else(|_| name.to_vec(), |text| formula(text).into_bytes())
}

/// The key that the production gate must compute: `NFD(join(documented(name)))`.
pub fn shipped(name: &str) -> String {
    let joined: String = without_ignorables(&documented(name))
        .chars()
        .map(|c| match c {
            // An iota may have been the mark U+0345, so it has to sort as that mark does.
            '\u{3b9}' => '\u{345}',
            // HFS+ pairs the Georgian capitals with Mkhedruli, where Unicode has Nuskhuri.
            '\u{2d00}'..='\u{2d25}' => char::from_u32(u32::from(c) - 0x2d00 + 0x10d0).unwrap_or(c),
            _ => c,
        })
        .collect();
    nfd(&joined)
}

/// The name as some volume stores it. HFS+ writes `%XX` for each byte of what it cannot hold. A share
/// reads private-use characters as those that Windows forbids, by SMB's table or less U+F000.
pub fn rewritten(name: &[u8]) -> String {
    let escaped = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("%{byte:02X}")));
    let rewrite = |c: char| match u32::from(c) {
        0xfffe | 0xffff => escaped(c.to_string().as_bytes()),
        code @ 0xf020..=0xf029 => r#""*:<>?\| ."#.chars().skip(code as usize - 0xf020).take(1).collect(),
        code @ 0xf001..=0xf07f => char::from_u32(code - 0xf000).into_iter().collect(),
        _ => c.into(),
    };
    name.utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(rewrite).chain([escaped(chunk.invalid())]))
        .collect()
}

/// What a deny compares, before it trims. U+F022 stands in for both `"` and `:`, so those are one.
pub fn of_deny(formula: Formula, name: &[u8]) -> String {
    formula(&rewritten(name)).replace('"', ":")
}

/// A key less the last dots and spaces that some volumes drop.
pub fn trimmed(key: &str) -> &str {
    key.trim_end_matches(['.', ' '])
}

/// If a key is `file:stream` or `file:stream:type`, those of the file and of the stream.
pub fn stream_owners(key: &str) -> impl Iterator<Item = &str> {
    key.match_indices(':').take(2).map(|(at, _)| trimmed(&key[..at])).filter(|owner| !owner.is_empty())
}

/// Whether two trimmed keys are equal, or one is a stream of the other.
pub fn are_one(a: &str, b: &str) -> bool {
    a == b || stream_owners(a).any(|owner| owner == b) || stream_owners(b).any(|owner| owner == a)
}

/// The design record's key: D147 of the uppercase of the compatibility decomposition.
pub fn documented(name: &str) -> String {
    d147(&uppercase(&nfkd(name)))
}

/// Canonical caseless matching, Unicode definition D145.
pub fn d145(name: &str) -> String {
    nfd(&casefold(&nfd(name)))
}

/// Compatibility caseless matching, Unicode definition D147.
pub fn d147(name: &str) -> String {
    nfkd(&casefold(&nfkd(&casefold(&nfd(name)))))
}

/// `toNFKC_Casefold`: each character by itself, less ignorables, then NFC over the whole.
pub fn nfkc_casefold(name: &str) -> String {
    let folded: String = name.chars().map(|c| d147(c.encode_utf8(&mut [0; 4]))).collect();
    nfc(&without_ignorables(&folded))
}

/// The standard library's lowercase of its uppercase.
pub fn lower_of_upper(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}

/// The name less every `Default_Ignorable_Code_Point`.
pub fn without_ignorables(name: &str) -> String {
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    name.chars().filter(|&c| !ignorable.contains(c)).collect()
}

/// Canonical decomposition.
pub fn nfd(name: &str) -> String {
    DecomposingNormalizer::new_nfd().normalize(name).into_owned()
}

/// Canonical composition.
pub fn nfc(name: &str) -> String {
    ComposingNormalizer::new_nfc().normalize(name).into_owned()
}

/// Compatibility decomposition.
pub fn nfkd(name: &str) -> String {
    DecomposingNormalizer::new_nfkd().normalize(name).into_owned()
}

/// Full case folding.
pub fn casefold(name: &str) -> String {
    CaseMapper::new().fold_string(name).into_owned()
}

/// Full uppercase, in no language's tailoring.
pub fn uppercase(name: &str) -> String {
    CaseMapper::new().uppercase_to_string(name, &LanguageIdentifier::UNKNOWN).into_owned()
}
