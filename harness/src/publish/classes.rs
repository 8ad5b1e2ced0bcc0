//! The classes of all recordings over one numbered list of names, so that each key is computed once.

use std::collections::HashMap;
use std::sync::OnceLock;

use respell_corpus::claims::{KeyId, Scope};
use respell_corpus::sweep::{Frame, Members, Span};
use respell_corpus::{Evidence, Name};
use respell_model::filesystem;
use respell_model::keys::{self, Formula};
use respell_reports::recording::Recording;
use respell_reports::survey::{Split, Witness};

use super::Source;

/// A longer run of code points within one class is represented by so many from each of its ends.
/// The longest that Unicode has is the 4,096 ignorables of plane 14; a driver's quirk makes a million.
const LONGEST_RUN: usize = 4096;

pub struct Classes<'a> {
    pub volumes: Vec<Volume<'a>>,
    pub names: Vec<Name>,
    /// For each of [`KeyId::ALL`], a number that names share exactly when they share the key.
    keys: [OnceLock<Vec<usize>>; KeyId::ALL.len()],
}

/// Each class is a list of places in [`Classes::names`].
pub struct Volume<'a> {
    pub recording: &'a Recording,
    pub evidence: Evidence,
    /// Inside a name, the one with the shortest names first.
    pub text: Vec<Vec<usize>>,
    bytes: Vec<Vec<usize>>,
}

impl<'a> Classes<'a> {
    pub fn of(sources: &[Source<'a>]) -> Self {
        let mut names = Vec::new();
        let mut places = HashMap::new();
        let mut numbered = |recording: &Recording, frame: Frame| {
            let mut place = |member| {
                *places.entry((frame, member)).or_insert_with_key(|(_, member)| {
                    names.push(frame.name(member));
                    names.len() - 1
                })
            };
            let classes = recording.table(frame).into_iter().flat_map(|table| &table.found.classes);
            let mut classes: Vec<Vec<usize>> =
                classes.map(|class| represented(class).map(&mut place).collect()).collect();
            classes.sort_by_cached_key(|class| class.get(1).map(|&second| names[second].as_bytes().len()));
            classes
        };
        let volume = |&(recording, evidence): &Source<'a>| Volume {
            recording,
            evidence,
            text: numbered(recording, Frame::Middle),
            bytes: numbered(recording, Frame::Bytes),
        };
        Self { volumes: sources.iter().map(volume).collect(), names, keys: Default::default() }
    }

    pub fn volume(&self, id: &str) -> Option<&Volume<'a>> {
        self.volumes.iter().find(|volume| volume.recording.id() == id)
    }

    pub fn witness(&self, a: usize, b: usize) -> Witness {
        (self.names[a].clone(), self.names[b].clone())
    }

    /// The classes of a volume, as far as they are in `scope`, whose members the key tells apart.
    pub fn split(&self, volume: &Volume<'_>, key: KeyId, scope: Scope) -> Split {
        let keys =
            self.keys[key as usize].get_or_init(|| numbers(self.names.iter().map(|it| apply(key, it))));
        let id = volume.recording.volume();
        let model = id.and_then(filesystem::model);
        let in_scope = |place: &usize| {
            scope != Scope::CodePoints
                || self.names[*place].as_str().is_some_and(|it| it.chars().count() == 3)
        };
        let (mut split, mut quirk_witness) = (Split::default(), None);
        for class in if scope == Scope::Bytes { &volume.bytes } else { &volume.text } {
            let members = class.iter().copied().filter(in_scope);
            let Some(first) = members.clone().next() else { continue };
            let Some(other) = members.clone().find(|&it| keys[it] != keys[first]) else { continue };
            let quirky = model.filter(|_| filesystem::is_quirk(id, &self.names[first], &self.names[other]));
            // Without its quirks, the driver would still merge names that share the format's key.
            let by_format = quirky.map_or(Some((first, other)), |model| {
                let mut firsts = HashMap::new();
                let mut first_alike =
                    |it: usize| *firsts.entry(model.key_by_format(&self.names[it])).or_insert(it);
                members.map(|it| (first_alike(it), it)).find(|&(a, b)| keys[a] != keys[b])
            });
            if let Some((a, b)) = by_format {
                split.classes += 1;
                split.witness.get_or_insert_with(|| self.witness(a, b));
            } else {
                split.by_quirk += 1;
                quirk_witness.get_or_insert_with(|| self.witness(first, other));
            }
        }
        Split { witness: split.witness.or(quirk_witness), ..split }
    }
}

fn represented(class: &Members) -> impl Iterator<Item = Name> {
    class.spans().iter().flat_map(|span: &Span| {
        let tail = span.count().saturating_sub(LONGEST_RUN).min(LONGEST_RUN);
        span.iter().take(LONGEST_RUN).chain(span.iter().rev().take(tail))
    })
}

/// For each value, the place of the first that equals it.
fn numbers(values: impl Iterator<Item = Vec<u8>>) -> Vec<usize> {
    let mut firsts = HashMap::new();
    values.enumerate().map(|(place, value)| *firsts.entry(value).or_insert(place)).collect()
}

/// A name's key. The shipped one is the production gate's own, not the model of it.
pub fn apply(key: KeyId, name: &Name) -> Vec<u8> {
    let formula: Formula = match key {
        KeyId::Shipped => return respell_gate::collision_key(name.as_bytes()).to_vec(),
        KeyId::Documented => keys::documented,
        KeyId::NfkcCasefold => keys::nfkc_casefold,
        KeyId::D147 => keys::d147,
        KeyId::D145 => keys::d145,
        KeyId::LowerOfUpper => keys::lower_of_upper,
        KeyId::Lowercase => str::to_lowercase,
        KeyId::Nfd => keys::nfd,
        KeyId::AsciiLowercase => str::to_ascii_lowercase,
        KeyId::Bytes => str::to_owned,
    };
    keys::key(formula, name.as_bytes())
}
