//! Deny patterns, by their definitions and with no thought for speed.
//!
//! ```
//! use respell_model::pattern::{holds, matches};
//!
//! let pattern = "/w/**/stra?e".into();
//! assert!(matches(&pattern, &"/w/a/straße/below".into()));
//! assert!(!matches(&pattern, &"/w/STRASSE".into()) && holds(&pattern, &"/w/STRASSE".into()));
//! ```

mod spellings;
mod syntax;

use respell_corpus::Name;

use syntax::Token;
pub(crate) use syntax::{Component, alternatives};

/// Whether a text has any character that a pattern gives a meaning.
pub fn is_pattern(text: &Name) -> bool {
    text.as_bytes().iter().any(|byte| br"*?[{\".contains(byte))
}

/// The paths that a pattern names with no wildcard, as `{a,b}` names two. Each is a deny like any other.
pub fn plain_paths(pattern: &Name) -> Vec<Name> {
    let is_plain =
        |components: &Vec<Component>| components.iter().all(|it| matches!(it, Component::Literal(_)));
    let plain = alternatives(pattern).into_iter().filter(is_plain);
    plain.map(|components| Name::from_components(components.iter().map(Component::text))).collect()
}

/// Whether a pattern matches a path or a directory above it, character for character.
pub fn matches(pattern: &Name, path: &Name) -> bool {
    covers(pattern, path, &Component::matches)
}

/// Whether it matches some spelling of the path or of a directory above it, so that a gate may refuse it.
pub fn holds(pattern: &Name, path: &Name) -> bool {
    covers(pattern, path, &Component::holds)
}

fn covers(pattern: &Name, path: &Name, is_match: &dyn Fn(&Component, &Name) -> bool) -> bool {
    let names = Vec::from_iter(path.components());
    alternatives(pattern)
        .iter()
        .any(|components| (0..=names.len()).any(|len| spans(components, &names[..len], is_match)))
}

/// Whether the components match just these names.
pub(crate) fn spans<N>(
    components: &[Component],
    names: &[N],
    is_match: &dyn Fn(&Component, &N) -> bool,
) -> bool {
    match (components, names) {
        ([], names) => names.is_empty(),
        ([Component::AnyDepth, rest @ ..], _) => {
            (0..=names.len()).any(|skip| spans(rest, &names[skip..], is_match))
        }
        ([first, rest @ ..], [name, below @ ..]) => is_match(first, name) && spans(rest, below, is_match),
        (_, []) => false,
    }
}

impl Component {
    /// Whether it matches the name just as that is spelled.
    pub(crate) fn matches(&self, name: &Name) -> bool {
        match self {
            Self::Literal(text) => text == name,
            Self::Wildcard(text, tokens) => text == name || consumes(tokens, name.as_bytes()),
            Self::AnyDepth => true,
        }
    }
}

fn consumes(tokens: &[Token], name: &[u8]) -> bool {
    let Some((token, rest)) = tokens.split_first() else { return name.is_empty() };
    match token {
        Token::Literal(text) => name.strip_prefix(&**text).is_some_and(|after| consumes(rest, after)),
        Token::Any => (0..=name.len()).any(|skip| consumes(rest, &name[skip..])),
        Token::Character(class) => name.utf8_chunks().next().is_some_and(|chunk| {
            let first = chunk.valid().chars().next();
            class.contains(first.unwrap_or(char::REPLACEMENT_CHARACTER))
                && consumes(rest, &name[first.map_or(1, char::len_utf8)..])
        }),
    }
}
