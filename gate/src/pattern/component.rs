//! One component of a pattern, compiled to match the keys of all the names that it matches.
//!
//! The code is the folded literals, with bytes that UTF-8 never uses for the rest. It runs on the
//! set of places that it can have reached, so nothing is tried twice.

use smallvec::{SmallVec, smallvec};

use super::character::{Class, first_char, is_mark, text};
use super::syntax::{Part, Token, tokens};
use crate::key::deny::{fold, is_padding, may_be_one, trim, trimmed_key, with_owners};

/// Comes after the component's key as written, if there is more.
const WILDCARDS: u8 = 0xf9;
const ANY: u8 = 0xfa;
const ONE: u8 = 0xfb;
/// Stands on both sides of a [`Class`].
const CLASS: u8 = 0xfc;
/// Any run of marks.
const MARKS: u8 = 0xfd;

/// The code of a component other than `**`.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    written: &'a [u8],
    wildcards: Option<&'a [u8]>,
}

enum Op<'a> {
    Literal(&'a [u8]),
    Any,
    Character(Class<'a>),
    Marks,
}

pub fn compile(part: &Part, code: &mut Vec<u8>) {
    code.extend(trimmed_key(part.text()));
    if matches!(part, Part::Literal(_)) {
        return;
    }
    code.push(WILDCARDS);
    let tokens = tokens(part.text());
    let mut after_marks = false;
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Token::Any => code.push(ANY),
            Token::One => code.push(ONE),
            Token::Class(ranges) => {
                let ends = String::from_iter(ranges.iter().flat_map(|range| [range.start(), range.end()]));
                code.extend([&[CLASS], ends.as_bytes(), &[CLASS]].concat());
            }
            Token::Literal(literal) => {
                let beside_wildcard = [index > 0, index + 1 < tokens.len()];
                compile_literal(text(&fold(literal)), beside_wildcard, &mut after_marks, code);
            }
        }
    }
}

/// A key's marks are sorted, so those that a wildcard matched may stand among the literal's own.
/// Two literals' marks may be sorted together too, and then only the first's are asked for.
fn compile_literal(key: &str, [before, after]: [bool; 2], after_marks: &mut bool, code: &mut Vec<u8>) {
    let rest = if before { key.trim_start_matches(is_mark) } else { key };
    let core = if after { rest.trim_end_matches(is_mark) } else { rest };
    let (leading, trailing) = (&key[..key.len() - rest.len()], &rest[core.len()..]);
    let among_others = |marks: &str, code: &mut Vec<u8>| {
        marks.chars().for_each(|mark| code.extend([&[MARKS], mark.to_string().as_bytes()].concat()));
    };
    among_others(if *after_marks { "" } else { leading }, code);
    code.extend((!leading.is_empty()).then_some(MARKS));
    code.extend(core.bytes());
    among_others(trailing, code);
    *after_marks = key.chars().next_back().map_or(*after_marks, is_mark);
}

impl<'a> Component<'a> {
    pub fn new(code: &'a [u8]) -> Self {
        match code.iter().position(|&byte| byte == WILDCARDS) {
            Some(at) => Self { written: &code[..at], wildcards: Some(&code[at + 1..]) },
            None => Self { written: code, wildcards: None },
        }
    }

    /// Whether it is `*`.
    pub fn matches_all(self) -> bool {
        self.wildcards == Some(&[ANY])
    }

    /// Whether it holds the name with this trimmed key.
    pub fn holds(self, key: &[u8]) -> bool {
        // Most names fail at a first byte that the pattern fixes.
        let first = self.wildcards.unwrap_or(self.written).first().filter(|&&first| first < ANY);
        if first
            .zip(key.first())
            .is_some_and(|(first, own)| first != own && self.written.first() != Some(own))
        {
            return false;
        }
        may_be_one(self.written, key)
            || self.wildcards.is_some_and(|code| with_owners(key).any(|key| runs(code, key)))
    }

    /// Texts that occur in `/KEY/`, for the key or an owner of each name that it holds.
    pub fn required(self) -> Vec<Vec<u8>> {
        // A stream is held by its file's name too.
        let written = [b"/", with_owners(self.written).nth(1).unwrap_or(self.written), b"/"].concat();
        let Some(code) = self.wildcards else { return vec![written] };
        let ops = Vec::from_iter(ops(code));
        let slash = |is_end| if is_end { &b"/"[..] } else { b"" };
        let bounded = ops.iter().enumerate().filter_map(|(index, op)| match op {
            Op::Literal(literal) if !trim(literal).is_empty() => {
                Some([slash(index == 0), trim(literal), slash(index + 1 == ops.len())].concat())
            }
            _ => None,
        });
        bounded.filter(|literal| written.windows(literal.len()).any(|part| part == literal)).collect()
    }
}

fn ops(mut code: &[u8]) -> impl Iterator<Item = Op<'_>> {
    std::iter::from_fn(move || {
        let until_op = |code: &[u8]| code.iter().position(|&byte| byte >= ANY).unwrap_or(code.len());
        let (op, len) = match *code.first()? {
            ANY => (Op::Any, 1),
            ONE => (Op::Character(Class::ALL), 1),
            MARKS => (Op::Marks, 1),
            CLASS => {
                let ends = &code[1..][..until_op(&code[1..])];
                (Op::Character(Class(text(ends))), ends.len() + 2)
            }
            _ => {
                let len = until_op(code);
                (Op::Literal(&code[..len]), len)
            }
        };
        code = &code[len..];
        Some(op)
    })
}

/// Sorted offsets into a key.
type Reached = SmallVec<[usize; 8]>;

fn runs(code: &[u8], key: &[u8]) -> bool {
    let mut reached: Reached = smallvec![0];
    // After `*`, every later offset is reached as well.
    let mut onwards = false;
    for op in ops(code) {
        let Some(&first) = reached.first() else { return false };
        match op {
            Op::Any => onwards = true,
            Op::Marks if onwards => {}
            Op::Marks => reached = past_marks(&reached, key),
            Op::Literal(literal) if std::mem::take(&mut onwards) => {
                let starts =
                    (first..=key.len()).filter(|&at| key.get(at).is_none_or(|&byte| byte == literal[0]));
                reached = starts.filter_map(|at| past(literal, key, at)).collect();
            }
            Op::Literal(literal) => {
                reached = reached.iter().filter_map(|&at| past(literal, key, at)).collect()
            }
            Op::Character(class) => {
                if std::mem::take(&mut onwards) {
                    let key = text(key);
                    reached = (first..=key.len()).filter(|&at| key.is_char_boundary(at)).collect();
                }
                let mut next = Reached::new();
                for at in past_marks(&reached, key) {
                    class.keys_starting(&key[at..], |member| next.extend(past(member, key, at)));
                }
                next.sort_unstable();
                reached = past_marks(&next, key);
            }
        }
    }
    reached.last().is_some_and(|&last| onwards || last == key.len())
}

/// Where `literal` ends if it stands at `at`. It may run on into padding that the key has lost.
fn past(literal: &[u8], key: &[u8], at: usize) -> Option<usize> {
    let (within, beyond) = literal.split_at(literal.len().min(key.len() - at));
    (key[at..].starts_with(within) && beyond.iter().all(is_padding)).then_some(at + within.len())
}

fn past_marks(reached: &[usize], key: &[u8]) -> Reached {
    let mut all = Reached::new();
    for &start in reached {
        if all.last().is_none_or(|&last| last < start) {
            let next =
                |&at: &usize| first_char(&key[at..]).filter(|&c| is_mark(c)).map(|c| at + c.len_utf8());
            all.extend(std::iter::successors(Some(start), next));
        }
    }
    all
}
