//! Sets of members, held and written as ranges so that all of Unicode is two words.

use std::fmt;
use std::str::FromStr;

use smallvec::SmallVec;

use crate::Name;

/// The last unit of a member: a scalar value, a stray byte above [`BYTE`], or [`NOTHING`].
type Unit = i32;
/// Neither is next to a scalar value, so no range runs from one kind of unit into another.
const NOTHING: Unit = -2;
const BYTE: Unit = 0x20_0000;

/// Members that differ only in their last unit, which runs through a range.
///
/// It is written in hex: `0041`, `0041..005A`, `0065+0301`, `0078+xFF` with a byte that is not
/// UTF-8, and `-` for the empty member.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// Inline, since nearly all are short and millions are compared.
    stem: SmallVec<[u8; 16]>,
    first: Unit,
    last: Unit,
}

/// A set of members, in order: the empty one, single code points, then sequences.
///
/// ```
/// use respell_corpus::sweep::Members;
///
/// let members: Members = ["b", "e\u{301}", "", "a"].into_iter().map(Into::into).collect();
/// assert_eq!(members.to_string(), "- 0061..0062 0065+0301");
/// assert!(members.contains(&"b".into()));
/// assert_eq!((members.get(2), members.get(4)), (Some("b".into()), None));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Members(Vec<Span>);

/// A word that is not a [`Span`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not a member in hex")]
pub struct BadMembers(Name);

fn units(bytes: &[u8]) -> impl Iterator<Item = Unit> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let scalars = chunk.valid().chars().map(|c| c as Unit);
        scalars.chain(chunk.invalid().iter().map(|&byte| BYTE + Unit::from(byte)))
    })
}

fn encode(unit: Unit, buffer: &mut [u8; 4]) -> &[u8] {
    match char::from_u32(unit.cast_unsigned()) {
        Some(scalar) => scalar.encode_utf8(buffer).as_bytes(),
        None if unit == NOTHING => &[],
        None => {
            *buffer = (unit - BYTE).to_le_bytes();
            &buffer[..1]
        }
    }
}

impl Span {
    /// The span of one member.
    pub fn of(member: &Name) -> Self {
        let bytes = member.as_bytes();
        let last = units(bytes).last().unwrap_or(NOTHING);
        let stem = &bytes[..bytes.len() - encode(last, &mut [0; 4]).len()];
        Self { stem: stem.into(), first: last, last }
    }

    /// How many members it has.
    pub fn count(&self) -> usize {
        self.last.abs_diff(self.first) as usize + 1
    }

    /// Its members, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Name> {
        (self.first..=self.last).map(|unit| self.member(unit))
    }

    fn member(&self, unit: Unit) -> Name {
        [&self.stem[..], encode(unit, &mut [0; 4])].concat().into()
    }

    /// Whether `next` begins just after this span ends.
    pub fn precedes(&self, next: &Self) -> bool {
        self.stem == next.stem && self.last + 1 == next.first
    }

    /// Takes in a span that this one [`precedes`](Self::precedes).
    pub fn extend_to(&mut self, next: &Self) {
        self.last = self.last.max(next.last);
    }

    fn holds(&self, other: &Self) -> bool {
        self.stem == other.stem && self.first <= other.first && other.last <= self.last
    }
}

impl Members {
    /// The single code points of these ranges of scalar values.
    pub fn scalars(ranges: impl IntoIterator<Item = std::ops::RangeInclusive<u32>>) -> Self {
        let pieces = ranges.into_iter().flat_map(|range| {
            let (first, last) = (range.start().cast_signed(), range.end().cast_signed());
            [(first, last.min(0xd7ff)), (first.max(0xe000), last.min(0x10_ffff))]
        });
        let pieces = pieces.filter(|(first, last)| first <= last);
        Self::from_spans(pieces.map(|(first, last)| Span { stem: SmallVec::new(), first, last }))
    }

    /// The union of some spans.
    pub fn from_spans(spans: impl IntoIterator<Item = Span>) -> Self {
        fn joined(spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
            let mut joined: Vec<Span> = Vec::new();
            for span in spans {
                match joined.last_mut() {
                    Some(last)
                        if last.stem == span.stem && (last.first..=last.last + 1).contains(&span.first) =>
                    {
                        last.extend_to(&span);
                    }
                    _ => joined.push(span),
                }
            }
            joined
        }
        // Joining before the sort keeps a million members that come in order out of memory.
        let mut spans = joined(spans);
        spans.sort_unstable();
        Self(joined(spans))
    }

    /// The union of some sets.
    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::from_spans(sets.into_iter().flat_map(|set| set.0.iter().cloned()))
    }

    /// The ranges that it is made of.
    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    /// Its members, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Name> {
        self.0.iter().flat_map(Span::iter)
    }

    /// The member at this position, found without making those before it.
    pub fn get(&self, mut index: usize) -> Option<Name> {
        let span =
            self.0.iter().find(|span| index.checked_sub(span.count()).map(|rest| index = rest).is_none())?;
        Some(span.member(span.first + index as Unit))
    }

    /// How many members it has.
    pub fn len(&self) -> usize {
        self.0.iter().map(Span::count).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of its members are single code points.
    pub fn scalar_count(&self) -> usize {
        let scalars = self.0.iter().filter(|span| span.stem.is_empty() && (0..BYTE).contains(&span.first));
        scalars.map(Span::count).sum()
    }

    /// Whether it has this member.
    pub fn contains(&self, member: &Name) -> bool {
        self.holds(&Span::of(member))
    }

    /// The same, for a member that is looked for in many sets.
    pub(super) fn holds(&self, wanted: &Span) -> bool {
        let after = self.0.partition_point(|span| (&span.stem, span.first) <= (&wanted.stem, wanted.first));
        self.0[..after].last().is_some_and(|span| span.holds(wanted))
    }
}

impl FromIterator<Name> for Members {
    fn from_iter<I: IntoIterator<Item = Name>>(members: I) -> Self {
        Self::from_spans(members.into_iter().map(|member| Span::of(&member)))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write = |f: &mut fmt::Formatter<'_>, before: &str, unit: Unit| match unit {
            NOTHING => write!(f, "-"),
            BYTE.. => write!(f, "{before}x{:02X}", unit - BYTE),
            _ => write!(f, "{before}{unit:04X}"),
        };
        for (index, unit) in units(&self.stem).chain([self.first]).enumerate() {
            write(f, if index == 0 { "" } else { "+" }, unit)?;
        }
        if self.last > self.first { write(f, "..", self.last) } else { Ok(()) }
    }
}

impl FromStr for Span {
    type Err = BadMembers;

    fn from_str(word: &str) -> Result<Self, BadMembers> {
        fn unit(hex: &str) -> Option<Unit> {
            match hex.strip_prefix('x') {
                Some(byte) => {
                    Some(BYTE + Unit::from(u8::from_str_radix(byte, 16).ok().filter(|&b| b >= 0x80)?))
                }
                None => Some(char::from_u32(u32::from_str_radix(hex, 16).ok()?)? as Unit),
            }
        }
        let parse = || {
            if word == "-" {
                return Some(Self::of(&Name::default()));
            }
            let mut parts = word.split('+');
            let end = parts.next_back()?;
            let (first, last) = end.split_once("..").unwrap_or((end, end));
            let (first, last) = (unit(first)?, unit(last)?);
            let mut stem = SmallVec::new();
            for part in parts {
                stem.extend_from_slice(encode(unit(part)?, &mut [0; 4]));
            }
            let crosses = |gap: Unit| first < gap && gap <= last;
            (first <= last && !crosses(0xd800) && !crosses(BYTE)).then_some(Self { stem, first, last })
        };
        parse().ok_or_else(|| BadMembers(word.into()))
    }
}

impl fmt::Display for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut spans = self.0.iter();
        spans.next().into_iter().try_for_each(|span| write!(f, "{span}"))?;
        spans.try_for_each(|span| write!(f, " {span}"))
    }
}

impl FromStr for Members {
    type Err = BadMembers;

    fn from_str(words: &str) -> Result<Self, BadMembers> {
        words.split_ascii_whitespace().map(str::parse).collect::<Result<Vec<_>, _>>().map(Self::from_spans)
    }
}

serde_plain::derive_serialize_from_display!(Members);
serde_plain::derive_deserialize_from_fromstr!(Members, "members in hex");

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #[test]
        fn a_set_survives_printing(members in vec(vec(proptest::sample::select(&b"abc\x80\x81\xc3\xe2\xff"[..]), 0..4), 0..40)) {
            let names: BTreeSet<Name> = members.into_iter().map(Name::from).collect();
            let read: Members = names.iter().cloned().collect::<Members>().to_string().parse().unwrap();
            assert_eq!(read.len(), names.len());
            assert!(names.iter().all(|name| read.contains(name)) && !read.contains(&"d".into()));
            assert_eq!(read.iter().collect::<BTreeSet<_>>(), names);
        }
    }

    #[test]
    fn all_of_unicode_is_two_ranges() {
        let all = Members::scalars([0..=0x10_ffff]);
        assert_eq!((all.to_string().as_str(), all.scalar_count()), ("0000..D7FF E000..10FFFF", 1_112_064));
    }

    #[test]
    fn a_word_that_is_no_member_is_refused() {
        for word in ["D800", "110000", "0042..0041", "0041..E000", "E000..xFF", "x41", "0041+", "+", "-+0041"]
        {
            assert!(word.parse::<Members>().is_err(), "{word}");
        }
    }
}
