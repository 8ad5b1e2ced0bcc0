//! Ways to spell one name twice.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::Name;

/// One way to respell a name.
#[derive(Clone, Debug)]
enum Respelling {
    AsciiCase,
    /// One fragment for another.
    Swap(Name, Name),
    Suffix(&'static str),
    /// The first 8.3 alias that FAT and NTFS would give it.
    ShortName,
}

impl Respelling {
    /// A name like `stem` that this respelling can respell.
    fn plant(&self, stem: &str, rng: &mut Rng) -> Name {
        match self {
            Self::Swap(fragment, _) if find(stem.as_bytes(), fragment.as_bytes()).is_none() => {
                let (head, tail) = stem.as_bytes().split_at(rng.usize(1..=stem.len()));
                [head, fragment.as_bytes(), tail].concat().into()
            }
            _ => stem.into(),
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
                    rng.choice((1..=bytes.len()).filter(|&i| bytes[i - 1].is_ascii()).collect::<Vec<_>>())
                } else {
                    find(bytes, from.as_bytes())
                };
                let swap =
                    |at: usize| [&bytes[..at], to.as_bytes(), &bytes[at + from.as_bytes().len()..]].concat();
                at.map_or_else(|| name.clone(), |at| swap(at).into())
            }
            Self::Suffix(suffix) => [bytes, suffix.as_bytes()].concat().into(),
            Self::ShortName => {
                name.as_str().filter(|text| text.is_ascii()).map_or_else(|| name.clone(), short_name)
            }
        }
    }
}

fn find(bytes: &[u8], fragment: &[u8]) -> Option<usize> {
    (0..=bytes.len()).find(|&at| bytes[at..].starts_with(fragment))
}

fn short_name(long: &str) -> Name {
    let long = long.trim_start_matches('.').to_ascii_uppercase();
    let (base, extension) = long.rsplit_once('.').unwrap_or((&long, ""));
    let base: String = base.chars().filter(|c| !matches!(c, '.' | ' ')).take(6).collect();
    let dot = if extension.is_empty() { "" } else { "." };
    format!("{base}~1{dot}{extension:.3}").into()
}

/// A name as stored, and a way to spell it otherwise.
#[derive(Clone, Debug)]
pub struct Word {
    pub stored: Name,
    respelling: Respelling,
    /// Whether the volume took this respelling for the same name when it was tried.
    pub merges: bool,
}

impl Word {
    pub fn respelled(&self, rng: &mut Rng) -> Name {
        self.respelling.respell(&self.stored, rng)
    }
}

/// All respellings by kind, sorted by whether the volume under test falls for them.
pub struct Respellings {
    merging: Vec<Vec<Respelling>>,
    distinct: Vec<Vec<Respelling>>,
}

impl Respellings {
    /// Tries each respelling once through `one_name`. `measured` adds pairs of fragments.
    pub fn tried(measured: &[(Name, Name)], one_name: &dyn Fn(&Name, &Name) -> bool) -> Self {
        let mut kinds = listed();
        kinds.insert(
            "measured",
            measured.iter().map(|(a, b)| Respelling::Swap(a.clone(), b.clone())).collect(),
        );
        let mut respellings = Self { merging: Vec::new(), distinct: Vec::new() };
        for kind in kinds.into_values() {
            let (merging, distinct): (Vec<_>, Vec<_>) = kind.into_iter().partition(|respelling| {
                let rng = &mut Rng::with_seed(1);
                let name = respelling.plant("probed-name", rng);
                let other =
                    std::iter::repeat_with(|| respelling.respell(&name, rng)).take(4).find(|n| *n != name);
                other.is_some_and(|other| one_name(&name, &other))
            });
            respellings.merging.extend((!merging.is_empty()).then_some(merging));
            respellings.distinct.extend((!distinct.is_empty()).then_some(distinct));
        }
        respellings
    }

    /// A word like `stem`, most often one that the volume can be fooled about.
    pub fn invent(&self, stem: &str, rng: &mut Rng) -> Word {
        let (respelling, merges) = self.draw(rng);
        Word { stored: respelling.plant(stem, rng), respelling, merges }
    }

    /// The word for exactly this name.
    pub fn adopt(&self, name: &Name, rng: &mut Rng) -> Word {
        let fits =
            |(respelling, _): &(Respelling, bool)| respelling.respell(name, &mut Rng::with_seed(1)) != *name;
        let (respelling, merges) = std::iter::repeat_with(|| self.draw(rng))
            .take(32)
            .find(fits)
            .unwrap_or((Respelling::Suffix("."), false));
        Word { stored: name.clone(), respelling, merges }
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
        ("trailing", vec![Respelling::Suffix("."), Respelling::Suffix(".."), Respelling::Suffix(" ")]),
        ("short-name", vec![Respelling::ShortName]),
    ]);
    for line in include_str!("../../data/respellings.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        let kind = kinds.entry(words.next().unwrap_or_default()).or_default();
        let parse =
            |word: &str| word.trim_matches('-').parse().expect("a test parses the embedded respellings");
        let fragments: Vec<Name> = words.map(parse).collect();
        for from in &fragments {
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
    fn short_names_are_the_first_that_fat_gives() {
        for (long, short) in [(".env", "ENV~1"), ("secretfile.txt", "SECRET~1.TXT"), ("a.b.json", "AB~1.JSO")]
        {
            assert_eq!(short_name(long), short.into());
        }
    }

    #[test]
    fn every_swap_changes_the_name_that_it_planted() {
        let rng = &mut Rng::with_seed(7);
        for respelling in
            listed().into_values().flatten().filter(|respelling| matches!(respelling, Respelling::Swap(..)))
        {
            let name = respelling.plant("secrets", rng);
            assert_ne!(respelling.respell(&name, rng), name, "{respelling:?}");
        }
    }
}
