//! Other spellings of a name, kind by kind, each held to every model.

mod candidates;

use std::collections::HashSet;

use respell_corpus::sweep::{Answer, PairResult};
use respell_corpus::{Evidence, Name, VolumeId, pairs};
use respell_model::filesystem::Model;
use respell_reports::recording;
use serde::Serialize;

use super::modelled;
use super::prediction::{Relation, Taken};

/// So many candidates of a kind are tried for each spelling that is wanted of it.
const TRIES: usize = 3;

/// A name that some volumes take for the one that was asked about.
#[derive(Debug, Serialize)]
pub struct Spelling {
    /// The name, escaped.
    pub name: Name,
    /// Its bytes.
    pub hex: String,
    /// How it was respelled.
    pub kind: &'static str,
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
    /// Whether it is a short name, which the name's siblings decide.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub depends: bool,
}

/// At most `limit` spellings of each kind, the plainest first.
pub fn spellings(name: &Name, limit: usize) -> Vec<Spelling> {
    let mut models: Vec<(Model, Vec<VolumeId>)> = Vec::new();
    for (volume, model) in modelled() {
        match models.iter_mut().find(|(known, _)| *known == model) {
            Some((_, volumes)) => volumes.push(volume),
            None => models.push((model, vec![volume])),
        }
    }
    let takers =
        models.iter().filter_map(|(model, volumes)| Some((*model, Taken::by(*model, name).ok()?, volumes)));
    let takers: Vec<_> = takers.collect();
    if takers.is_empty() {
        return Vec::new();
    }
    let predicted = |other: &Name| -> Vec<Holder> {
        let related = takers.iter().filter_map(|(model, taken, volumes)| {
            let relation = taken.relation(&Taken::by(*model, other).ok()?);
            matches!(relation, Relation::Same | Relation::ShortName).then_some((relation, *volumes))
        });
        let holders = related.flat_map(|(relation, volumes)| {
            let depends = relation == Relation::ShortName;
            volumes.iter().map(move |&id| Holder { id, evidence: Evidence::Predicted, depends })
        });
        holders.collect()
    };

    let mut seen = HashSet::from([name.clone()]);
    let mut spellings = Vec::new();
    for (kind, candidates) in candidates::by_kind(name, limit > 1) {
        let fresh = candidates.filter(|other| seen.insert(other.clone())).take(limit.saturating_mul(TRIES));
        let held = fresh.filter_map(|other| {
            let volumes = with_evidence(name, &other, predicted(&other));
            (!volumes.is_empty()).then(|| Spelling { hex: other.to_hex(), name: other, kind, volumes })
        });
        spellings.extend(held.take(limit));
    }
    spellings
}

/// Of a curated pair, what was recorded or documented takes the place of what is predicted.
fn with_evidence(name: &Name, other: &Name, mut predicted: Vec<Holder>) -> Vec<Holder> {
    let Some(pair) = pairs::of(name, other) else {
        predicted.sort_by_key(|holder| holder.id);
        return predicted;
    };
    let holder = |id| {
        let prediction = predicted.iter().find(|holder| holder.id == id);
        let recorded =
            recording::get(id).and_then(|it| it.results_of(name, other).iter().map(PairResult::answer).min());
        let recorded = recorded.map(|answer| (answer == Answer::Merged, Evidence::Recorded));
        let stated = pair.stated.iter().find(|it| it.0 == id).map(|&(_, same)| (same, Evidence::Documented));
        let (same, evidence) = recorded.or(stated).unwrap_or((prediction.is_some(), Evidence::Predicted));
        same.then(|| Holder { id, evidence, depends: prediction.is_some_and(|holder| holder.depends) })
    };
    VolumeId::all().filter_map(holder).collect()
}
