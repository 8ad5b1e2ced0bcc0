//! Every recorded merge, as test vectors for other projects.

use std::collections::BTreeMap;

use respell_corpus::{Causes, Name};
use respell_model::cause;
use respell_model::filesystem::is_quirk;
use respell_reports::recording::Recording;
use serde::Serialize;

/// Two names that were measured to be one.
#[derive(Debug, Serialize)]
pub struct Vector<'a> {
    /// The name that existed, escaped.
    pub a: Name,
    /// The name that reached it.
    pub b: Name,
    /// The bytes of `a`.
    pub a_hex: String,
    /// The bytes of `b`.
    pub b_hex: String,
    /// What a gate has to see through.
    pub cause: Causes,
    /// Where it was measured.
    pub volumes: Vec<&'a str>,
}

/// The merges of some recordings, each once and in order, less those that are a driver's quirk.
pub fn vectors<'a>(recordings: impl IntoIterator<Item = &'a Recording>) -> Vec<Vector<'a>> {
    let mut merges: BTreeMap<(Name, Name), Vec<&str>> = BTreeMap::new();
    for recording in recordings {
        for pair in recording.merges().filter(|(a, b)| !is_quirk(recording.volume(), a, b)) {
            let volumes = merges.entry(pair).or_default();
            volumes.push(recording.id());
            volumes.dedup();
        }
    }
    let vector = |((a, b), volumes): ((Name, Name), _)| Vector {
        a_hex: a.to_hex(),
        b_hex: b.to_hex(),
        cause: cause::of_respelling(&a, &b),
        a,
        b,
        volumes,
    };
    merges.into_iter().map(vector).collect()
}
