//! OpenZFS: the simple uppercase of Unicode 5.0, and then the dataset's normalisation.
//!
//! It normalises one sequence at a time: a character with the marks that follow it. What counts is a
//! character's own class, not that of its decomposition, so this is not quite any of Unicode's forms.

use std::iter::Peekable;

use respell_corpus::volume::{ZfsCase as Case, ZfsForm as Form};

use super::unicode::{Classed, Version, reorder};
use super::{Piece, Quirks, Units, pieces, unit};
use crate::keys;

static UNICODE: Version = Version::new("5.0");
const LONGEST_SEQUENCE: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dataset {
    pub case: Case,
    pub form: Form,
}

impl Dataset {
    pub fn rule(self) -> &'static str {
        match (self.case, self.form) {
            (Case::Insensitive, Form::None) => "upcases, at Unicode 5.0",
            (Case::Insensitive, Form::C | Form::D) => "upcases, then normalises, at Unicode 5.0",
            (Case::Insensitive, Form::Kc | Form::Kd) => {
                "upcases, then normalises compatibility forms, at Unicode 5.0"
            }
            (_, Form::None) => "compares bytes",
            (_, Form::C | Form::D) => "normalises, at Unicode 5.0",
            (_, Form::Kc | Form::Kd) => "normalises compatibility forms, at Unicode 5.0",
        }
    }

    /// Such a dataset takes only UTF-8.
    pub fn normalises(self) -> bool {
        self.form != Form::None
    }

    pub fn key(self, name: &[u8], quirks: Quirks) -> Units {
        let prepared = |upcases| self.prepared(name, upcases, quirks);
        match self.case {
            Case::Sensitive => prepared(false),
            Case::Insensitive => prepared(true),
            // An entry is found by the hash of the upcased name, and then compared with its case.
            Case::Mixed => [prepared(true), vec![0], prepared(false)].concat(),
        }
    }

    fn prepared(self, name: &[u8], upcases: bool, quirks: Quirks) -> Units {
        let mut rest = pieces(name).peekable();
        let mut units = Units::new();
        while let Some(piece) = rest.next() {
            match (piece.map(|c| if upcases { UNICODE.simple_uppercase(c) } else { c }), self.form) {
                (Ok(c), Form::D | Form::Kd) => {
                    units.extend(self.sequence(c, &mut rest, upcases).into_iter().map(|(c, _)| u32::from(c)));
                }
                (Ok(c), Form::C | Form::Kc) => {
                    let sequence = self.sequence(c, &mut rest, upcases);
                    let mut text = composed(&sequence, quirks);
                    if let (Some((_, 0)), Some(last)) = (sequence.last(), text.last_mut()) {
                        compose_onwards(last, &mut rest, is_hangul(c));
                    }
                    units.extend(text.into_iter().map(u32::from));
                }
                (piece, _) => units.push(unit(piece)),
            }
        }
        units
    }

    /// One sequence, decomposed and in order.
    fn sequence(
        self,
        first: char,
        rest: &mut Peekable<impl Iterator<Item = Piece>>,
        upcases: bool,
    ) -> Vec<Classed> {
        let mut sequence = self.decomposed(first);
        let is_mark = |piece: &Piece| !is_hangul(first) && piece.is_ok_and(|c| UNICODE.classed(c).1 != 0);
        while let Some(&Ok(mark)) = rest.peek().filter(|piece| is_mark(piece)) {
            let marks = self.decomposed(mark);
            // A joiner ends a sequence that is full, and the mark begins the next: `collect_a_seq`.
            if sequence.len() + marks.len() > LONGEST_SEQUENCE {
                sequence.push(('\u{34f}', 0));
                break;
            }
            rest.next();
            // U+0345 becomes a capital iota, yet sorts as the mark that it was.
            let upcased = |(c, class)| (if upcases && c == '\u{345}' { '\u{399}' } else { c }, class);
            sequence.extend(marks.into_iter().map(upcased));
        }
        reorder(&mut sequence);
        sequence
    }

    fn decomposed(self, c: char) -> Vec<Classed> {
        let formula = if matches!(self.form, Form::C | Form::D) { keys::nfd } else { keys::nfkd };
        UNICODE.apply(formula, c).into_iter().map(|c| UNICODE.classed(c)).collect()
    }
}

fn composed(sequence: &[Classed], quirks: Quirks) -> Vec<char> {
    let mut text = Vec::new();
    // Where the last starter stands in `text`, and whether it has composed yet.
    let mut starter: Option<(usize, bool)> = None;
    for (index, &(c, class)) in sequence.iter().enumerate() {
        let composite = starter.and_then(|(at, has_composed)| {
            let blocked = match (&text[at + 1..], has_composed) {
                ([], _) => false,
                // Here the driver looks back to the start of the sequence, and takes any starter for a block.
                (_, false) => sequence[1..index].iter().any(|&(_, earlier)| earlier == 0 || earlier >= class),
                (&[.., kept], true) => quirks == Quirks::Without && UNICODE.classed(kept).1 >= class,
            };
            Some((at, UNICODE.composite(text[at], c).filter(|_| !blocked)?))
        });
        match composite {
            Some((at, composite)) => (text[at], starter) = (composite, Some((at, true))),
            None => {
                starter = if class == 0 { Some((text.len(), false)) } else { starter };
                text.push(c);
            }
        }
    }
    text
}

/// A sequence that ends in a starter takes in what follows, as typed. Jamo do only if typed as jamo.
fn compose_onwards(last: &mut char, rest: &mut Peekable<impl Iterator<Item = Piece>>, takes_jamo: bool) {
    while let Some(&Ok(next)) = rest.peek()
        && let Some(composite) = UNICODE.composite(*last, next).filter(|_| takes_jamo || !is_hangul(next))
    {
        *last = composite;
        rest.next();
    }
}

/// A syllable or a modern jamo, which collects no marks.
fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7a3}' | '\u{1100}'..='\u{1112}' | '\u{1161}'..='\u{1175}' | '\u{11a8}'..='\u{11c2}')
}
