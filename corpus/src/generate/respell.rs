//! Ways to spell one name twice.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::ShortNames;
use crate::Name;
use crate::respelling::{Fragments, PADDING, fragments};

/// After four, NTFS hashes a short name; after nine, FAT does.
pub const MOST_SIBLINGS: usize = 8;

/// One way to respell a name.
#[derive(Clone, Debug)]
enum Respelling {
    AsciiCase,
    /// One fragment for another.
    Swap(Name, Name),
    Suffix(&'static str),
    /// Its 8.3 alias, beside so many siblings that took theirs first.
    ShortName(ShortNames, usize),
}

impl Respelling {
    /// A name like `stem` that this respelling can respell.
    fn plant(&self, stem: Name, rng: &mut Rng) -> Name {
        match self {
            Self::Swap(fragment, _) if find(stem.as_bytes(), fragment.as_bytes()).is_none() => {
                let (head, tail) = stem.as_bytes().split_at(gap(stem.as_bytes(), rng));
                [head, fragment.as_bytes(), tail].concat().into()
            }
            _ => stem,
        }
    }

    /// Several are applied in this order, so that none spoils what the next looks for.
    fn turn(&self) -> u8 {
        match self {
            Self::Swap(from, _) => u8::from(from.as_bytes().is_empty()),
            Self::ShortName(..) => 2,
            Self::AsciiCase => 3,
            Self::Suffix(_) => 4,
        }
    }

    /// Another spelling of `name`, or `name` itself if this respelling finds nothing in it.
    fn respell(&self, name: &Name, rng: &mut Rng) -> Name {
        let bytes = name.as_bytes();
        match self {
            Self::AsciiCase if rng.u8(..3) == 0 => bytes.to_ascii_uppercase().into(),
            Self::AsciiCase => {
                let flip = |&b: &u8| if b.is_ascii_alphabetic() && rng.bool() { b ^ 0x20 } else { b };
                bytes.iter().map(flip).collect::<Vec<u8>>().into()
            }
            Self::Swap(from, to) => {
                let at = if from.as_bytes().is_empty() {
                    Some(gap(bytes, rng))
                } else {
                    find(bytes, from.as_bytes())
                };
                let swap =
                    |at: usize| [&bytes[..at], to.as_bytes(), &bytes[at + from.as_bytes().len()..]].concat();
                at.map_or_else(|| name.clone(), |at| swap(at).into())
            }
            Self::Suffix(suffix) => [bytes, suffix.as_bytes()].concat().into(),
            Self::ShortName(short_names, count) => short_names(name)
                .into_iter()
                .nth(siblings(name, *count).len())
                .unwrap_or_else(|| name.clone()),
        }
    }
}

/// A place in a name that splits no character, and no letter from its marks.
fn gap(bytes: &[u8], rng: &mut Rng) -> usize {
    let gaps = (0..=bytes.len()).filter(|&at| bytes.get(at).is_none_or(u8::is_ascii));
    rng.choice(Vec::from_iter(gaps)).unwrap_or_default()
}

fn find(bytes: &[u8], fragment: &[u8]) -> Option<usize> {
    (0..=bytes.len()).find(|&at| bytes[at..].starts_with(fragment))
}

/// Names that want the same 8.3 alias as `name`, and are made before it. One with a short stem has none.
pub fn siblings(name: &Name, count: usize) -> Vec<Name> {
    const KEPT: usize = 6;
    let bytes = name.as_bytes();
    let at = bytes.iter().take_while(|&&byte| byte == b'.').count() + KEPT;
    let is_long = bytes.get(at - KEPT..=at).is_some_and(|stem| stem.iter().all(u8::is_ascii_alphanumeric));
    // A tree is built in the order of its paths, and `-` sorts before letters and digits.
    let sibling = |number| [&bytes[..at], format!("-{number}-").as_bytes(), &bytes[at..]].concat().into();
    (0..count).filter(|_| is_long).map(sibling).collect()
}

/// A name as stored, and a way to spell it otherwise.
#[derive(Clone, Debug)]
pub struct Word {
    pub stored: Name,
    respellings: Vec<Respelling>,
    /// Whether the volume took each respelling for the same name when it was tried.
    pub merges: bool,
}

impl Word {
    pub fn respelled(&self, rng: &mut Rng) -> Name {
        self.respellings.iter().fold(self.stored.clone(), |name, respelling| respelling.respell(&name, rng))
    }

    /// The names that its directory must hold too, for the other spelling to be its own.
    pub fn siblings(&self) -> Vec<Name> {
        let of = |respelling: &Respelling| match respelling {
            Respelling::ShortName(_, count) => siblings(&self.stored, *count),
            _ => vec![],
        };
        self.respellings.iter().flat_map(of).collect()
    }
}

/// All respellings by kind, sorted by whether the volume under test falls for them.
pub struct Respellings {
    merging: Vec<Vec<Respelling>>,
    distinct: Vec<Vec<Respelling>>,
}

impl Respellings {
    /// Tries each respelling once through `one_name`. `measured` adds pairs of fragments.
    pub fn tried(
        measured: &[(Name, Name)],
        one_name: &dyn Fn(&Name, &Name) -> bool,
        short_names: ShortNames,
    ) -> Self {
        let mut kinds = listed();
        kinds.insert("short-name", vec![Respelling::ShortName(short_names, 0)]);
        kinds.insert(
            "measured",
            measured.iter().map(|(a, b)| Respelling::Swap(a.clone(), b.clone())).collect(),
        );
        let mut respellings = Self { merging: Vec::new(), distinct: Vec::new() };
        for kind in kinds.into_values() {
            let (merging, distinct): (Vec<_>, Vec<_>) = kind.into_iter().partition(|respelling| {
                let rng = &mut Rng::with_seed(1);
                let name = respelling.plant("probed-name".into(), rng);
                let other =
                    std::iter::repeat_with(|| respelling.respell(&name, rng)).take(4).find(|n| *n != name);
                other.is_some_and(|other| one_name(&name, &other))
            });
            respellings.merging.extend((!merging.is_empty()).then_some(merging));
            respellings.distinct.extend((!distinct.is_empty()).then_some(distinct));
        }
        respellings
    }

    /// Whether the volume falls for any.
    pub fn has_merging(&self) -> bool {
        !self.merging.is_empty()
    }

    pub fn has_short_names(&self) -> bool {
        self.merging.iter().flatten().any(|respelling| matches!(respelling, Respelling::ShortName(..)))
    }

    /// A word like `stem`, most often one that the volume can be fooled about, and some in several ways at once.
    pub fn invent(&self, stem: impl Into<Name>, rng: &mut Rng) -> Word {
        let (mut first, merges) = self.draw(rng);
        if let (Respelling::ShortName(_, count), true) = (&mut first, merges && rng.bool()) {
            *count = rng.usize(1..=4);
        }
        let respellings = self.with_more(first, merges, rng);
        let stored = respellings.iter().fold(stem.into(), |name, respelling| respelling.plant(name, rng));
        Word { stored, respellings, merges }
    }

    fn with_more(&self, first: Respelling, merges: bool, rng: &mut Rng) -> Vec<Respelling> {
        let more = if merges && rng.u8(..4) == 0 { rng.usize(1..=3) } else { 0 };
        let drawn = std::iter::repeat_with(|| self.draw(rng)).take(more);
        let others = drawn.filter(|(other, merges)| *merges && !matches!(other, Respelling::ShortName(..)));
        let mut all: Vec<_> = others.map(|(other, _)| other).chain([first]).collect();
        all.sort_by_key(Respelling::turn);
        all
    }

    /// The word for exactly this name.
    pub fn adopt(&self, name: &Name, rng: &mut Rng) -> Word {
        let fits =
            |(respelling, _): &(Respelling, bool)| respelling.respell(name, &mut Rng::with_seed(1)) != *name;
        let (respelling, merges) = std::iter::repeat_with(|| self.draw(rng))
            .take(32)
            .find(fits)
            .unwrap_or((Respelling::Suffix("."), false));
        Word { stored: name.clone(), respellings: self.with_more(respelling, merges, rng), merges }
    }

    fn draw(&self, rng: &mut Rng) -> (Respelling, bool) {
        let merges = self.distinct.is_empty() || !self.merging.is_empty() && rng.u8(..100) < 85;
        let kinds = if merges { &self.merging } else { &self.distinct };
        let kind = &kinds[rng.usize(..kinds.len())];
        (kind[rng.usize(..kind.len())].clone(), merges)
    }
}

/// The respellings that need no data, and those of `data/respellings.txt`.
fn listed() -> BTreeMap<&'static str, Vec<Respelling>> {
    let mut kinds = BTreeMap::from([
        // Twice, as it is what most gates get wrong.
        ("ascii-case", vec![Respelling::AsciiCase]),
        ("ascii-case-again", vec![Respelling::AsciiCase]),
        ("trailing", PADDING.into_iter().chain(["..", ". ."]).map(Respelling::Suffix).collect()),
    ]);
    for Fragments { kind, spellings: fragments } in fragments() {
        let kind = kinds.entry(kind).or_default();
        for from in fragments {
            kind.extend(
                fragments
                    .iter()
                    .filter(|to| *to != from)
                    .map(|to| Respelling::Swap(from.clone(), to.clone())),
            );
        }
    }
    kinds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn siblings_start_alike_and_are_built_first() {
        let name = Name::from(".gitmodules");
        assert_eq!(siblings(&name, 2), [".gitmod-0-ules", ".gitmod-1-ules"].map(Name::from));
        assert!(siblings(&name, 2)[1] < name && siblings(&".npmrc".into(), 2).is_empty());
    }

    #[test]
    fn every_swap_changes_the_name_that_it_planted() {
        let rng = &mut Rng::with_seed(7);
        for respelling in
            listed().into_values().flatten().filter(|respelling| matches!(respelling, Respelling::Swap(..)))
        {
            let name = respelling.plant("secrets".into(), rng);
            assert_ne!(respelling.respell(&name, rng), name, "{respelling:?}");
        }
    }
}
