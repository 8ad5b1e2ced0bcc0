//! From a pattern's text to its alternatives, each a list of components.
//!
//! No text is malformed. A bracket or brace that is not closed stands for itself, as it did when
//! rules were literal.

use std::ops::RangeInclusive;
use std::path::is_separator;

use super::BadPattern;
use crate::limits::MAX_EXPANDED_BYTES;

/// One component of a pattern that has no braces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Literal(Vec<u8>),
    /// As written.
    Wildcard(Vec<u8>),
    /// `**`
    AnyDepth,
}

/// One way to choose among a pattern's braces.
#[derive(Clone, Default)]
pub struct Alternative {
    pub parts: Vec<Part>,
    /// Whether it takes some braces or escapes for the characters that they are.
    pub is_verbatim: bool,
}

pub enum Token {
    Literal(Vec<u8>),
    /// `*`
    Any,
    /// `?`, or a negated class: whatever that leaves out has another spelling, which it matches.
    One,
    Class(Vec<RangeInclusive<char>>),
}

/// How many more bytes braces may expand to.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MAX_EXPANDED_BYTES)
    }
}

impl Budget {
    fn spend(&mut self, bytes: usize) -> Result<(), BadPattern> {
        /// What it takes to keep a piece, however short.
        const OVERHEAD: usize = 64;
        self.0 = self.0.checked_sub(bytes + OVERHEAD).ok_or(BadPattern::TooManyAlternatives)?;
        Ok(())
    }
}

/// On Windows it is a separator.
const BACKSLASH_ESCAPES: bool = cfg!(not(windows));

pub fn has_syntax(text: &[u8]) -> bool {
    text.iter().any(|&byte| is_special(byte))
}

fn is_special(byte: u8) -> bool {
    b"*?[{".contains(&byte) || byte == b'\\' && BACKSLASH_ESCAPES
}

/// A pattern that matches the text itself.
pub fn escape(text: &[u8]) -> Vec<u8> {
    let escaped = |&byte: &u8| match byte {
        b'\\' if BACKSLASH_ESCAPES => vec![byte, byte],
        _ if is_special(byte) => vec![b'[', byte, b']'],
        _ => vec![byte],
    };
    text.iter().flat_map(escaped).collect()
}

pub fn alternatives(text: &[u8], budget: &mut Budget) -> Result<Vec<Alternative>, BadPattern> {
    let mut all = vec![Alternative::default()];
    for segment in segments(text) {
        let choices = choices(segment, budget)?;
        if let ([only], [choice]) = (&mut *all, &*choices) {
            only.parts.extend_from_slice(&choice.parts);
            continue;
        }
        let mut longer = Vec::new();
        for (start, choice) in all.iter().flat_map(|start| choices.iter().map(move |choice| (start, choice)))
        {
            let parts = [&*start.parts, &*choice.parts].concat();
            budget.spend(parts.iter().map(|part| size_of::<Part>() + part.text().len()).sum())?;
            longer.push(Alternative { parts, is_verbatim: start.is_verbatim || choice.is_verbatim });
        }
        all = longer;
    }
    let climbs_after_wildcard = |alternative: &Alternative| {
        let mut rest = alternative.parts.iter().skip_while(|part| matches!(part, Part::Literal(_)));
        rest.any(|part| part.text() == b"..")
    };
    if all.iter().any(climbs_after_wildcard) { Err(BadPattern::ParentAfterWildcard) } else { Ok(all) }
}

impl Part {
    pub fn text(&self) -> &[u8] {
        match self {
            Self::Literal(text) | Self::Wildcard(text) => text,
            Self::AnyDepth => b"**",
        }
    }

    fn new(component: &[u8]) -> Self {
        match &mut *tokens(component) {
            _ if component == b"**" => Self::AnyDepth,
            [Token::Literal(name)] => Self::Literal(std::mem::take(name)),
            _ => Self::Wildcard(component.into()),
        }
    }
}

/// What a segment expands to, and the segment as written if nothing else would hold that.
fn choices(segment: &[u8], budget: &mut Budget) -> Result<Vec<Alternative>, BadPattern> {
    let parts = |text: &[u8], part: fn(&[u8]) -> Part| {
        let components = text.split(|&byte| is_separator(byte.into()));
        components.filter(|name| !matches!(*name, b"" | b".")).map(part).collect::<Vec<_>>()
    };
    let (mut choices, mut pending) = (Vec::new(), vec![segment.to_vec()]);
    while let Some(text) = pending.pop() {
        let Some(group) = brace_groups(&text).into_iter().next() else {
            choices.push(Alternative { parts: parts(&text, Part::new), is_verbatim: false });
            continue;
        };
        let (before, after) = (&text[..group[0]], &text[group[group.len() - 1] + 1..]);
        for ends in group.windows(2).rev() {
            budget.spend(text.len())?;
            pending.push([before, &text[ends[0] + 1..ends[1]], after].concat());
        }
    }
    let written = parts(segment, |name| Part::Literal(name.into()));
    if !choices.iter().any(|choice| choice.parts.iter().map(Part::text).eq(written.iter().map(Part::text))) {
        choices.push(Alternative { parts: written, is_verbatim: true });
    }
    Ok(choices)
}

/// The pieces between the separators that no braces enclose.
fn segments(text: &[u8]) -> Vec<&[u8]> {
    let mut groups = brace_groups(text).into_iter().peekable();
    let (mut segments, mut start, mut at) = (Vec::new(), 0, 0);
    while at < text.len() {
        if let Some(group) = groups.next_if(|group| group[0] == at) {
            at = group[group.len() - 1];
        } else if is_separator(text[at].into()) {
            segments.push(&text[start..at]);
            start = at + 1;
        }
        at += 1;
    }
    segments.push(&text[start..]);
    segments
}

/// For each outermost pair of braces: where it opens, where its own commas are, and where it closes.
fn brace_groups(text: &[u8]) -> Vec<Vec<usize>> {
    let (mut open, mut closed) = (Vec::<Vec<usize>>::new(), Vec::<Vec<usize>>::new());
    let mut at = 0;
    while at < text.len() {
        match text[at] {
            b'{' => open.push(vec![at]),
            b',' => open.last_mut().into_iter().for_each(|group| group.push(at)),
            b'}' => {
                if let Some(mut group) = open.pop() {
                    group.push(at);
                    closed.truncate(closed.partition_point(|inner| inner[0] < group[0]));
                    closed.push(group);
                }
            }
            _ => at += token(&text[at..]).1 - 1,
        }
        at += 1;
    }
    closed
}

/// The tokens of a component that has no braces. Neighbouring literals are joined.
pub fn tokens(mut text: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let (token, len) = token(text);
        match (tokens.last_mut(), token) {
            (Some(Token::Literal(run)), Token::Literal(more)) => run.extend(more),
            (Some(Token::Any), Token::Any) => {}
            (_, token) => tokens.push(token),
        }
        text = &text[len..];
    }
    tokens
}

/// The first token, and its length.
fn token(text: &[u8]) -> (Token, usize) {
    let itself = || (Token::Literal(text[..1].into()), 1);
    match text {
        [b'*', ..] => (Token::Any, 1),
        [b'?', ..] => (Token::One, 1),
        [b'[', ..] => class(text).unwrap_or_else(itself),
        [b'\\', next, ..] if BACKSLASH_ESCAPES && *next != b'/' => (Token::Literal(vec![*next]), 2),
        _ => itself(),
    }
}

/// Each pair of characters is a range.
const NAMED_CLASSES: [(&str, &str); 12] = [
    ("[:alnum:]", "09AZaz"),
    ("[:alpha:]", "AZaz"),
    ("[:blank:]", "\t\t  "),
    ("[:cntrl:]", "\x01\x1f\x7f\x7f"),
    ("[:digit:]", "09"),
    ("[:graph:]", "!~"),
    ("[:lower:]", "az"),
    ("[:print:]", " ~"),
    ("[:punct:]", "!/:@[`{~"),
    ("[:space:]", "\t\r  "),
    ("[:upper:]", "AZ"),
    ("[:xdigit:]", "09AFaf"),
];

/// `None` unless a `]` closes it within the component, and all between is UTF-8.
fn class(text: &[u8]) -> Option<(Token, usize)> {
    let component = text.split(|&byte| is_separator(byte.into())).next()?;
    let whole = component.utf8_chunks().next()?.valid();
    let negated = whole[1..].strip_prefix(['!', '^']);
    let (mut rest, mut ranges) = (negated.unwrap_or(&whole[1..]).chars(), Vec::new());
    let member =
        |rest: &mut std::str::Chars| rest.next().and_then(|c| if c == '\\' { rest.next() } else { Some(c) });
    while ranges.is_empty() || !rest.as_str().starts_with(']') {
        if let Some((name, ends)) = NAMED_CLASSES.iter().find(|(name, _)| rest.as_str().starts_with(name)) {
            ranges.extend(ends.as_bytes().chunks(2).map(|ends| char::from(ends[0])..=char::from(ends[1])));
            rest = rest.as_str()[name.len()..].chars();
            continue;
        }
        let first = member(&mut rest)?;
        let is_range = matches!(rest.as_str().as_bytes(), [b'-', last, ..] if *last != b']');
        ranges.push(first..=if is_range { rest.next().and_then(|_| member(&mut rest))? } else { first });
    }
    let token = match &*ranges {
        _ if negated.is_some() => Token::One,
        [only] if only.start() == only.end() => Token::Literal(only.start().to_string().into()),
        _ => Token::Class(ranges),
    };
    Some((token, whole.len() - rest.as_str().len() + 1))
}
