//! Questions about whole names, answered from a recording.

use respell_corpus::Name;
use respell_corpus::sweep::{Answer, Frame, FrameResult, Members, PairResult, Span};

use super::{Recording, checked, read, write};

/// Whole names that a volume merged. One class may have a million, so each is made when it is asked for.
pub enum Class<'a> {
    /// Members, each in this frame.
    Framed(Frame, &'a Members),
    /// Just these two.
    Pair([Name; 2]),
}

impl Class<'_> {
    /// How many names it has.
    pub fn count(&self) -> usize {
        match self {
            Self::Framed(_, members) => members.len(),
            Self::Pair(names) => names.len(),
        }
    }

    /// One of them.
    pub fn get(&self, index: usize) -> Option<Name> {
        match self {
            Self::Framed(frame, members) => Some(frame.name(&members.get(index)?)),
            Self::Pair(names) => names.get(index).cloned(),
        }
    }
}

impl Recording {
    /// What was seen of exactly these two names, as a curated pair or in a frame.
    pub fn answer(&self, a: &Name, b: &Name) -> Answer {
        let pair_results = self.pair_results().iter().filter(|result| is_of(result, a, b));
        let framed = members(a, b).filter_map(|(frame, a, b)| Some(self.table(frame)?.answer(&a, &b)));
        strongest(pair_results.map(PairResult::answer).chain(framed))
    }

    /// The same as [`answer`](Self::answer), for one question: it parses only the lines that bear on it.
    pub fn answer_once(&self, a: &Name, b: &Name) -> Answer {
        let framed =
            members(a, b).filter_map(|(frame, a, b)| Some(self.excerpt(frame, &a, &b)?.answer(&a, &b)));
        strongest(self.results_of(a, b).iter().map(PairResult::answer).chain(framed))
    }

    /// The results of two names, in both orders, if they are a curated pair.
    pub fn results_of(&self, a: &Name, b: &Name) -> Vec<PairResult> {
        let quoted = write::json(a);
        let mut pair_results = checked(read::pair_results(&self.text, |line| line.contains(&quoted)));
        pair_results.retain(|result| is_of(result, a, b));
        pair_results
    }

    /// Whether a text has a character on which the driver was seen to hang.
    pub fn would_hang(&self, text: &str) -> bool {
        // Only a driver that has hung costs the parsing of its table.
        let table = self.has_hung().then(|| self.table(Frame::Middle)).flatten();
        table.is_some_and(|table| text.chars().any(|c| table.found.hung.contains(&c.to_string().into())))
    }

    /// Whether the driver hung on any name.
    pub fn has_hung(&self) -> bool {
        *self.has_hung.get_or_init(|| self.text.contains("\nhung "))
    }

    /// Each class of every frame, then each curated or one-way pair that merged.
    pub fn classes(&self) -> impl Iterator<Item = Class<'_>> {
        let framed = self.tables().flat_map(|FrameResult { frame, found, .. }| {
            let one_way = found.one_way.iter().map(|(a, b)| Class::Pair([a, b].map(|it| frame.name(it))));
            found.classes.iter().map(|members| Class::Framed(*frame, members)).chain(one_way)
        });
        let merged = self.pair_results().chunks(2).filter_map(|orders| {
            let result = orders.iter().find(|result| result.answer() == Answer::Merged)?;
            Some(Class::Pair([result.first.clone(), result.second.clone()]))
        });
        framed.chain(merged)
    }

    /// Pairs of whole names that merged: with the first present, the second reached it.
    /// They are the first name of each of the [`classes`](Self::classes) with each of the others.
    pub fn merges(&self) -> impl Iterator<Item = (Name, Name)> {
        self.classes().flat_map(|class| (1..).map_while(move |other| class.get(0).zip(class.get(other))))
    }

    fn excerpt(&self, frame: Frame, a: &Name, b: &Name) -> Option<FrameResult> {
        let words = [a, b].map(|member| Span::of(member).to_string());
        checked(read::table(&self.text, frame, |line| {
            line.split(' ').any(|span| words.iter().any(|word| may_hold(span, word)))
        }))
    }
}

/// Compares the two as text: hex of one length sorts as its value does.
fn may_hold(span: &str, member: &str) -> bool {
    let Some(dot) = span.bytes().position(|byte| byte == b'.') else { return span == member };
    let stem = span[..dot].rfind('+').map_or(0, |plus| plus + 1);
    let Some(unit) = member.strip_prefix(&span[..stem]) else { return false };
    let value = |hex| (str::len(hex), hex);
    (value(&span[stem..dot])..=value(&span[dot + 2..])).contains(&value(unit))
}

fn is_of(result: &PairResult, a: &Name, b: &Name) -> bool {
    [(a, b), (b, a)].contains(&(&result.first, &result.second))
}

/// The frames that both names fit, with their members there.
fn members(a: &Name, b: &Name) -> impl Iterator<Item = (Frame, Name, Name)> {
    Frame::ALL.into_iter().filter_map(|frame| Some((frame, frame.member(a)?, frame.member(b)?)))
}

/// A merge seen in any order or state of the cache is one that a deny must hold against.
fn strongest(answers: impl Iterator<Item = Answer>) -> Answer {
    answers.min().unwrap_or(Answer::NotMeasured)
}
