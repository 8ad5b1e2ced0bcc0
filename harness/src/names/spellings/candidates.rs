//! Names that may be other spellings of one, made only as they are asked for.

use std::collections::{BTreeSet, HashMap};
use std::iter;
use std::ops::Range;

use respell_corpus::respelling::{PADDING, STREAMS, fragments};
use respell_corpus::sweep::{Frame, Members};
use respell_corpus::{Name, pairs};
use respell_model::keys::{self, Formula};
use respell_reports::recording;

use crate::names::modelled;

/// No sequence that a sweep asks has more characters, but for a few ligatures of whole words.
const LONGEST_PIECE: usize = 4;
/// A larger class is a quirk that merges whole planes, and its first members stand for it.
const MOST_OF_A_CLASS: usize = 5000;
/// Enough to pass from the plain numbers to the hashed ones, and on to those of two digits.
const SHORT_NAMES: usize = 16;
/// Of two changes, how many of one kind come first, and how many of another follow each.
const FIRST_CHANGES: usize = 5;
const SECOND_CHANGES: usize = 14;

type Names<'a> = Box<dyn Iterator<Item = Name> + 'a>;

/// The kinds that need no data, or that also apply beyond the fragments that are listed for them.
const FIRST_KINDS: [&str; 4] = ["ascii-case", "trailing", "short-name", "stream"];

/// Each kind with its candidates. Those that were `measured` take reading all the recordings.
pub fn by_kind(name: &Name, measured: bool) -> Vec<(&'static str, Names<'_>)> {
    let mut kinds = FIRST_KINDS.to_vec();
    for listed in fragments() {
        kinds.extend((!kinds.contains(&listed.kind)).then_some(listed.kind));
    }
    let mut all: Vec<_> = kinds.iter().map(|&kind| (kind, of_kind(kind, name.clone()))).collect();
    let twice = kinds.into_iter().flat_map(move |first| {
        let seconds =
            ["trailing", "stream", "ignorable", "ascii-case"].into_iter().filter(move |&it| it != first);
        seconds.flat_map(move |second| {
            let once = of_kind(first, name.clone()).filter(move |once| once != name).take(FIRST_CHANGES);
            once.flat_map(move |once| of_kind(second, once).take(SECOND_CHANGES))
        })
    });
    all.push(("two-changes", Box::new(twice)));
    let curated = pairs::all().iter().flat_map(|pair| [(&pair.a, &pair.b), (&pair.b, &pair.a)]);
    let curated = curated.filter(move |(a, _)| *a == name).map(|(_, b)| b.clone());
    let swept = iter::once_with(move || if measured { recorded(name) } else { Vec::new() }).flatten();
    all.push(("measured", Box::new(curated.chain(swept))));
    all
}

fn of_kind<'a>(kind: &'static str, name: Name) -> Names<'a> {
    let bytes = name.as_bytes().to_vec();
    let ended = move |ending: &str| Name::from([&bytes, ending.as_bytes()].concat());
    let formulas: &[Formula] = match kind {
        "ascii-case" => return Box::new(other_ascii_cases(name)),
        "trailing" => return Box::new(runs_of_padding().into_iter().map(move |run| ended(&run))),
        "stream" => return Box::new(STREAMS.into_iter().map(ended)),
        "short-name" => {
            // Windows' come first, as the last of the volumes.
            let models: Vec<_> = modelled().map(|(_, model)| model).collect();
            let lists = models.into_iter().rev().filter_map(move |model| model.short_names(name.as_bytes()));
            return Box::new(lists.flat_map(|names| names.take(SHORT_NAMES)).map(Name::from));
        }
        "simple-case" => {
            &[|text| one_for_one(text, keys::uppercase), |text| one_for_one(text, str::to_lowercase)]
        }
        "expansion" => &[keys::casefold, keys::uppercase],
        "canonical" => &[keys::nfd, keys::nfc],
        "compatibility" => &[keys::nfkd, fullwidth],
        _ => &[],
    };
    let whole: Vec<_> =
        formulas.iter().map(|&formula| Name::from(keys::key(formula, name.as_bytes()))).collect();
    let is_of_kind = |other: &Name| match kind {
        "expansion" => characters(other) != characters(&name),
        _ => !other.as_bytes().eq_ignore_ascii_case(name.as_bytes()),
    };
    let whole: Vec<_> = whole.into_iter().filter(is_of_kind).collect();
    Box::new(swaps(kind, name).chain(whole))
}

fn characters(name: &Name) -> usize {
    name.as_str().map_or(0, |text| text.chars().count())
}

/// The formula on each character beyond ASCII that it turns into one other.
fn one_for_one(text: &str, formula: Formula) -> String {
    let changed = |c: char| formula(c.encode_utf8(&mut [0; 4])).parse().ok().filter(|_| !c.is_ascii());
    text.chars().map(|c| changed(c).unwrap_or(c)).collect()
}

fn fullwidth(text: &str) -> String {
    let wide = |c: char| char::from_u32(u32::from(c) + 0xfee0).filter(|_| c.is_ascii_graphic());
    text.chars().map(|c| wide(c).unwrap_or(c)).collect()
}

/// All in capitals, all in small letters, and then one letter at a time.
fn other_ascii_cases(name: Name) -> impl Iterator<Item = Name> {
    let bytes = name.as_bytes().to_vec();
    let whole = [bytes.to_ascii_uppercase(), bytes.to_ascii_lowercase()].map(Name::from);
    let letters: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_alphabetic()).collect();
    let flipped = letters.into_iter().map(move |at| spliced(&bytes, at..at + 1, &[bytes[at] ^ 0x20]));
    whole.into_iter().chain(flipped).filter(move |other| *other != name)
}

/// Those of one, two and three.
fn runs_of_padding() -> Vec<String> {
    let longer =
        |runs: &Vec<String>| Some(runs.iter().flat_map(|run| PADDING.map(|it| run.clone() + it)).collect());
    iter::successors(Some(vec![String::new()]), longer).skip(1).take(3).flatten().collect()
}

/// Each listed fragment of a kind for each other, at each place where the name has it.
fn swaps(kind: &'static str, name: Name) -> impl Iterator<Item = Name> {
    let lines = fragments().iter().filter(move |listed| listed.kind == kind).map(|listed| &listed.spellings);
    let swaps =
        lines.flat_map(|line| line.iter().flat_map(move |from| line.iter().map(move |to| (from, to))));
    let swaps = swaps.filter(|(from, to)| !from.as_bytes().eq_ignore_ascii_case(to.as_bytes()));
    swaps.flat_map(move |(from, to)| {
        let (bytes, from) = (name.as_bytes().to_vec(), from.as_bytes());
        // A name's two ends come last, since the middle is where an ignorable is least expected.
        let mut places = boundaries(&bytes);
        places.rotate_left(1);
        places.retain(|&at| bytes[at..].starts_with(from));
        places.into_iter().map(move |at| spliced(&bytes, at..at + from.len(), to.as_bytes()))
    })
}

/// The places that are inside no character.
fn boundaries(bytes: &[u8]) -> Vec<usize> {
    (0..=bytes.len()).filter(|&at| bytes.get(at).is_none_or(|byte| byte & 0xc0 != 0x80)).collect()
}

fn spliced(bytes: &[u8], piece: Range<usize>, other: &[u8]) -> Name {
    [&bytes[..piece.start], other, &bytes[piece.end..]].concat().into()
}

/// The name with one piece replaced by anything that some volume was seen to take for it.
fn recorded(name: &Name) -> Vec<Name> {
    let (bytes, cuts) = (name.as_bytes(), boundaries(name.as_bytes()));
    let pieces =
        (0..cuts.len()).flat_map(|at| cuts[at + 1..].iter().take(LONGEST_PIECE).map(move |&end| (at, end)));
    // The empty piece, whose class is the ignorables, is taken at one place only.
    let middle = cuts[cuts.len() / 2];
    let pieces: Vec<_> = pieces.map(|(at, end)| cuts[at]..end).chain(iter::once(middle..middle)).collect();
    let wanted: BTreeSet<Name> = pieces.iter().map(|piece| bytes[piece.clone()].into()).collect();
    let mut classes: HashMap<&Name, Vec<&Members>> = HashMap::new();
    let wanted_members: Members = wanted.iter().cloned().collect();
    let tables = recording::all().iter().filter_map(|recording| recording.table(Frame::Middle));
    for class in tables.flat_map(|table| &table.found.classes) {
        if class.iter().take(LONGEST_PIECE * 16).any(|member| wanted_members.contains(&member)) {
            wanted
                .iter()
                .filter(|piece| class.contains(piece))
                .for_each(|it| classes.entry(it).or_default().push(class));
        }
    }
    let others = |piece: Range<usize>| {
        let class =
            Members::union(classes.get(&Name::from(&bytes[piece.clone()])).into_iter().flatten().copied());
        class
            .iter()
            .take(MOST_OF_A_CLASS)
            .map(|other| spliced(bytes, piece.clone(), other.as_bytes()))
            .collect::<Vec<_>>()
    };
    pieces.into_iter().flat_map(others).collect()
}
