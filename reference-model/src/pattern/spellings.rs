//! When a component holds a name: if the name's key can be put together from the keys of what its
//! tokens match. Marks are sorted in a key, so those that touch a wildcard may stand in any order.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use icu_normalizer::properties::{CanonicalCombiningClassMap, CanonicalDecomposition, Decomposed};
use icu_properties::CodePointSetData;
use icu_properties::props::{ChangesWhenCasemapped, ChangesWhenNfkcCasefolded};
use respell_corpus::Name;

use super::syntax::{Class, Component, Token};
use crate::keys::{self, are_one, stream_owners, trimmed};

fn key(name: &[u8]) -> String {
    keys::of_deny(keys::shipped, name)
}

fn is_mark(c: char) -> bool {
    CanonicalCombiningClassMap::new().get_u8(c) != 0
}

/// The characters that may not be their own keys, by those keys less the marks at their ends. A byte
/// that is not UTF-8 counts as U+FFFD.
static CHARACTERS: LazyLock<BTreeMap<String, Vec<char>>> = LazyLock::new(|| {
    let changing = [
        CodePointSetData::new::<ChangesWhenNfkcCasefolded>(),
        CodePointSetData::new::<ChangesWhenCasemapped>(),
    ];
    let decomposes = |c: &char| CanonicalDecomposition::new().decompose(*c) != Decomposed::Default;
    let characters = (changing.iter().flat_map(|set| set.iter_ranges()).flatten().filter_map(char::from_u32))
        .chain(('\0'..'\u{20000}').filter(|c| decomposes(c) || is_mark(*c)))
        .chain(('\u{f001}'..='\u{f07f}').chain(['"', '\u{fffe}', '\u{ffff}']));
    let stray_bytes = (0x80..=0xff).map(|byte| (key(&[byte]), char::REPLACEMENT_CHARACTER));
    let mut by_key = BTreeMap::<_, Vec<_>>::new();
    for (key, c) in characters.map(|c| (key(c.to_string().as_bytes()), c)).chain(stray_bytes) {
        by_key.entry(key.trim_matches(is_mark).into()).or_default().push(c);
    }
    by_key
});

/// What a token asks of a key.
enum Step<'a> {
    Text(String),
    Anything,
    AnyMarks,
    Character(&'a Class),
}

impl Component {
    /// Whether it matches some spelling of the name, or of a file that the name is a stream of.
    pub(crate) fn holds(&self, name: &Name) -> bool {
        let name = key(name.as_bytes());
        let mut readings = [trimmed(&name)].into_iter().chain(stream_owners(trimmed(&name)));
        are_one(trimmed(&key(self.text().as_bytes())), trimmed(&name))
            || matches!(self, Self::Wildcard(_, tokens) if readings.any(|key| makes(&steps(tokens), key)))
    }
}

fn steps(tokens: &[Token]) -> Vec<Step<'_>> {
    let (mut steps, mut last_literal) = (Vec::new(), String::new());
    let among_marks = |marks: &str| {
        Vec::from_iter(marks.chars().flat_map(|mark| [Step::AnyMarks, Step::Text(mark.into())]))
    };
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Any => steps.push(Step::Anything),
            Token::Character(class) => steps.extend([Step::AnyMarks, Step::Character(class), Step::AnyMarks]),
            Token::Literal(text) => {
                let text = key(text);
                let start = if at > 0 { text.len() - text.trim_start_matches(is_mark).len() } else { 0 };
                let end = if at + 1 < tokens.len() {
                    text.trim_end_matches(is_mark).len().max(start)
                } else {
                    text.len()
                };
                // These may be sorted among the last literal's, and are then not asked for.
                if !last_literal.ends_with(is_mark) {
                    steps.extend(among_marks(&text[..start]));
                }
                steps.extend((start > 0).then_some(Step::AnyMarks));
                steps.push(Step::Text(text[start..end].into()));
                steps.extend(among_marks(&text[end..]));
                last_literal += &text;
            }
        }
    }
    steps
}

/// Whether the steps make up the key, or the key with some last dots and spaces.
fn makes(steps: &[Step<'_>], key: &str) -> bool {
    let Some((step, rest)) = steps.split_first() else { return key.is_empty() };
    let goes_on_after = |text: &str| match (key.strip_prefix(text), text.strip_prefix(key)) {
        (Some(after), _) => makes(rest, after),
        (_, padding) => padding.is_some_and(|it| trimmed(it).is_empty()) && makes(rest, ""),
    };
    let mut starts = (0..=key.len()).filter_map(|len| key.get(..len));
    match step {
        Step::Text(text) => goes_on_after(text),
        Step::Anything => starts.any(goes_on_after),
        Step::AnyMarks => starts.take_while(|start| start.chars().all(is_mark)).any(goes_on_after),
        Step::Character(class) => {
            // What a negated class leaves out has some other spelling, which it matches.
            let is_member = |c: &char| class.is_negated || class.contains(*c);
            let firsts = Vec::from_iter(key.chars().take(1).chain(['.', ' ']));
            let starting = |first: &char| {
                let first = *first;
                CHARACTERS.range(first.to_string()..).take_while(move |(key, _)| key.starts_with(first))
            };
            let mut changed =
                CHARACTERS.get_key_value("").into_iter().chain(firsts.iter().flat_map(starting));
            firsts.iter().any(|c| *c != '/' && is_member(c) && goes_on_after(&c.to_string()))
                || changed.any(|(key, characters)| characters.iter().any(is_member) && goes_on_after(key))
        }
    }
}
