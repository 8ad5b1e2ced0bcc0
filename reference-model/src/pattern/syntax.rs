//! What a pattern's text says.

use std::ops::RangeInclusive;

use respell_corpus::Name;

/// One component of a pattern that has no braces.
#[derive(Clone, Debug)]
pub enum Component {
    Literal(Name),
    /// As written, and as read.
    Wildcard(Name, Vec<Token>),
    /// `**`
    AnyDepth,
}

#[derive(Clone, Debug)]
pub enum Token {
    Literal(Vec<u8>),
    /// `*`
    Any,
    /// `?` or a class.
    Character(Class),
}

#[derive(Clone, Debug)]
pub struct Class {
    pub ranges: Vec<RangeInclusive<char>>,
    pub is_negated: bool,
}

impl Class {
    pub fn contains(&self, c: char) -> bool {
        self.ranges.iter().any(|range| range.contains(&c)) != self.is_negated
    }
}

impl Component {
    /// As it is written.
    pub fn text(&self) -> Name {
        match self {
            Self::Literal(text) | Self::Wildcard(text, _) => text.clone(),
            Self::AnyDepth => "**".into(),
        }
    }

    /// Whether it is `*`.
    pub fn is_star(&self) -> bool {
        matches!(self, Self::Wildcard(_, tokens) if matches!(**tokens, [Token::Any]))
    }

    fn read(text: Name) -> Self {
        let (mut tokens, mut rest) = (Vec::new(), text.as_bytes());
        while let Some((token, after)) = token(rest) {
            match (tokens.last_mut(), token) {
                (Some(Token::Literal(run)), Token::Literal(more)) => run.extend(more),
                (Some(Token::Any), Token::Any) => {}
                (_, token) => tokens.push(token),
            }
            rest = after;
        }
        match &*tokens {
            _ if text.as_bytes() == b"**" => Self::AnyDepth,
            [Token::Literal(name)] => Self::Literal(name.clone().into()),
            _ => Self::Wildcard(text, tokens),
        }
    }
}

/// Every way to read a pattern: each choice among its braces, and each piece between slashes as written.
/// A last `**` is read as `**/*`.
pub fn alternatives(pattern: &Name) -> Vec<Vec<Component>> {
    let mut all = vec![vec![]];
    for piece in split(pattern.as_bytes(), b'/') {
        let read = |text: Vec<u8>| Vec::from_iter(Name::from(text).components().map(Component::read));
        let mut choices = Vec::from_iter(expansions(piece).into_iter().map(read));
        let written = Vec::from_iter(Name::from(piece).components());
        if !choices.iter().any(|choice| choice.iter().map(Component::text).eq(written.clone())) {
            choices.push(written.into_iter().map(Component::Literal).collect());
        }
        all = all
            .iter()
            .flat_map(|start| choices.iter().map(move |choice| [&start[..], choice].concat()))
            .collect();
    }
    for components in all.iter_mut().filter(|it| matches!(it.last(), Some(Component::AnyDepth))) {
        components.push(Component::read("*".into()));
    }
    all
}

fn expansions(text: &[u8]) -> Vec<Vec<u8>> {
    let group = offsets(text).find_map(|open| Some((open, open + closing(&text[open..])?)));
    let Some((open, close)) = group else { return vec![text.into()] };
    let choices = split(&text[open + 1..close], b',');
    choices
        .iter()
        .flat_map(|choice| expansions(&[&text[..open], choice, &text[close + 1..]].concat()))
        .collect()
}

/// Where each token starts.
fn offsets(text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| Some(text.len() - token(&text[at..])?.1.len()))
        .filter(|&at| at < text.len())
}

/// If the text starts with a brace that is closed, where that is.
fn closing(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    offsets(text).take_while(|_| text[0] == b'{').find(|&at| {
        depth += i32::from(text[at] == b'{') - i32::from(text[at] == b'}');
        depth == 0
    })
}

/// The pieces between the separators that are in no braces or class, and not escaped.
fn split(text: &[u8], separator: u8) -> Vec<&[u8]> {
    let is_enclosed =
        |at| offsets(text).any(|open| open < at && closing(&text[open..]).is_some_and(|len| at < open + len));
    match offsets(text).find(|&at| text[at] == separator && !is_enclosed(at)) {
        Some(at) => [vec![&text[..at]], split(&text[at + 1..], separator)].concat(),
        None => vec![text],
    }
}

/// The first token, and what comes after it.
fn token(text: &[u8]) -> Option<(Token, &[u8])> {
    Some(match text {
        [] => return None,
        [b'*', rest @ ..] => (Token::Any, rest),
        [b'?', rest @ ..] => (Token::Character(Class { ranges: vec![], is_negated: true }), rest),
        [b'[', rest @ ..] if let Some(found) = class(rest) => found,
        [b'\\', escaped, rest @ ..] if *escaped != b'/' => (Token::Literal(vec![*escaped]), rest),
        [byte, rest @ ..] => (Token::Literal(vec![*byte]), rest),
    })
}

/// Reads what follows a `[`. A class of one character is that character.
fn class(text: &[u8]) -> Option<(Token, &[u8])> {
    let valid = text.utf8_chunks().next()?.valid().split('/').next()?;
    let is_negated = valid.starts_with(['!', '^']);
    let (mut rest, mut ranges) = (&valid[usize::from(is_negated)..], Vec::new());
    while ranges.is_empty() || !rest.starts_with(']') {
        let named = rest.strip_prefix("[:").and_then(|it| it.split_once(":]"));
        if let Some((is_member, after)) = named.and_then(|(name, after)| Some((named_class(name)?, after))) {
            ranges.extend(('\x01'..='\x7f').filter(is_member).map(|c| c..=c));
            rest = after;
            continue;
        }
        let (first, after) = member(rest)?;
        let (last, after) = match after.strip_prefix('-').filter(|it| !it.is_empty() && !it.starts_with(']'))
        {
            Some(end) => member(end)?,
            None => (first, after),
        };
        ranges.push(first..=last);
        rest = after;
    }
    let token = match &*ranges {
        [only] if !is_negated && only.start() == only.end() => {
            Token::Literal(only.start().to_string().into())
        }
        _ => Token::Character(Class { ranges, is_negated }),
    };
    Some((token, &text[valid.len() - rest.len() + 1..]))
}

fn member(text: &str) -> Option<(char, &str)> {
    let mut rest = text.strip_prefix('\\').unwrap_or(text).chars();
    Some((rest.next()?, rest.as_str()))
}

fn named_class(name: &str) -> Option<fn(&char) -> bool> {
    Some(match name {
        "alnum" => char::is_ascii_alphanumeric,
        "alpha" => char::is_ascii_alphabetic,
        "blank" => |c| " \t".contains(*c),
        "cntrl" => char::is_ascii_control,
        "digit" => char::is_ascii_digit,
        "graph" => char::is_ascii_graphic,
        "lower" => char::is_ascii_lowercase,
        "print" => |c| !c.is_ascii_control(),
        "punct" => char::is_ascii_punctuation,
        "space" => |c| c.is_whitespace(),
        "upper" => char::is_ascii_uppercase,
        "xdigit" => char::is_ascii_hexdigit,
        _ => return None,
    })
}
