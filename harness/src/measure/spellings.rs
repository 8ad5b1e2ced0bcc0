//! Other spellings of a name, made from what the recordings merge.

use std::collections::{BTreeMap, BTreeSet};

use respell_corpus::sweep::{Answer, Frame, Members};
use respell_corpus::{Evidence, Name, VolumeId, pairs};
use respell_model::keys;
use respell_reports::recording::{self, Recording};
use serde::Serialize;

use super::explain::{modelled, verdict};

/// No sequence that a sweep asks is longer, but for a few ligatures of whole words.
const LONGEST_PIECE: usize = 4;
/// A larger class is a quirk that merges whole planes, and its first members stand for it.
const MOST_OF_A_CLASS: usize = 5000;
/// So many of the ignorables are enough to meet each set of volumes that ignores some.
const LEAST_OF_A_CLASS: usize = 128;

/// A name that some volumes take for the one that was asked about.
#[derive(Debug, Serialize)]
pub struct Spelling {
    /// The name, escaped.
    pub name: Name,
    /// Its bytes.
    pub hex: String,
    /// The volumes on which it is that name.
    pub volumes: Vec<Holder>,
}

/// A volume that merges a spelling.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Holder {
    /// The volume's id.
    pub id: VolumeId,
    /// How that is known.
    pub evidence: Evidence,
}

/// The spellings of a name, those of the most volumes first, and at most `limit` for any one set of volumes.
pub fn spellings(name: &Name, limit: usize) -> Vec<Spelling> {
    let keys: Vec<_> = modelled().map(|(volume, model)| (volume, model, model.key(name))).collect();
    let mut counts = BTreeMap::new();
    let mut spellings = Vec::new();
    let mut seen = BTreeSet::from([name.clone()]);
    let of_a_class = limit.clamp(LEAST_OF_A_CLASS, MOST_OF_A_CLASS);
    for other in candidates(name, of_a_class).into_iter().filter(|other| seen.insert(other.clone())) {
        // An alias is in no model, so every volume is asked about a curated pair.
        let curated = pairs::of(name, &other).is_some();
        let likely: Vec<_> =
            keys.iter().filter(|(_, model, key)| curated || model.key(&other) == *key).collect();
        let count = counts.entry(likely.iter().map(|(volume, ..)| *volume).collect::<Vec<_>>()).or_insert(0);
        *count += 1;
        if *count > limit && !curated {
            continue;
        }
        let verdicts =
            likely.iter().map(|&&(volume, model, _)| verdict(volume, model, name, &other, Recording::answer));
        let merging = verdicts.filter(|verdict| verdict.answer == Answer::Merged);
        let volumes: Vec<_> =
            merging.map(|verdict| Holder { id: verdict.volume, evidence: verdict.evidence }).collect();
        if !volumes.is_empty() {
            spellings.push(Spelling { hex: other.to_hex(), name: other, volumes });
        }
    }
    spellings.sort_by_cached_key(|spelling| {
        (
            std::cmp::Reverse(spelling.volumes.len()),
            spelling.volumes.iter().map(|holder| holder.id.as_str()).collect::<Vec<_>>(),
        )
    });
    spellings
}

/// The plainest come first: curated ones, the whole name respelled, then one piece at a time.
fn candidates(name: &Name, of_a_class: usize) -> Vec<Name> {
    let curated = pairs::all().iter().flat_map(|pair| [(&pair.a, &pair.b), (&pair.b, &pair.a)]);
    let mut candidates: Vec<_> = curated.filter(|(a, _)| *a == name).map(|(_, b)| b.clone()).collect();
    candidates.extend([&b"."[..], b" "].map(|end| Name::from([name.as_bytes(), end].concat())));
    let Some(text) = name.as_str() else {
        candidates.extend(
            [name.as_bytes().to_ascii_uppercase(), name.as_bytes().to_ascii_lowercase()].map(Name::from),
        );
        return candidates;
    };
    let formulas = [keys::uppercase, str::to_lowercase, keys::casefold, keys::nfd, keys::nfkd];
    candidates.extend(formulas.map(|formula| Name::from(formula(text))));

    let cuts: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let pieces = (0..cuts.len())
        .flat_map(|from| cuts[from + 1..].iter().take(LONGEST_PIECE).map(move |&to| (from, to)));
    // The empty piece, whose class is the ignorables, is taken at one place only.
    let middle = cuts[cuts.len() / 2];
    let mut classes: BTreeMap<&str, Members> = BTreeMap::new();
    for (from, to) in pieces.map(|(from, to)| (cuts[from], to)).chain([(middle, middle)]) {
        let class = classes.entry(&text[from..to]).or_insert_with_key(|&piece| merged_with(&piece.into()));
        let spliced = |other: Name| {
            Name::from([&name.as_bytes()[..from], other.as_bytes(), &name.as_bytes()[to..]].concat())
        };
        candidates.extend(class.iter().take(of_a_class).map(spliced));
    }
    candidates
}

/// All that any volume was seen to take for a piece of a name.
fn merged_with(piece: &Name) -> Members {
    let tables = recording::all().iter().filter_map(|recording| recording.table(Frame::Middle));
    Members::union(tables.filter_map(|table| table.found.class_of(piece)))
}
