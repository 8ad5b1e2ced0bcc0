//! What each volume makes of two names, from the best evidence that there is.

use respell_corpus::sweep::{Answer, Frame, PairOutcome, PairResult, Reply};
use respell_corpus::{Evidence, Name, VolumeId, pairs};
use respell_model::filesystem::{self, Model, Quirk};
use respell_reports::recording::{self, Recording};
use serde::Serialize;

/// One volume's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// The volume's id.
    pub volume: VolumeId,
    /// Never [`Answer::NotMeasured`]: a model answers then.
    pub answer: Answer,
    /// How it is known.
    pub evidence: Evidence,
    /// The rule or the quirk behind it, and what else was seen.
    pub why: String,
}

/// [`Recording::answer`] for many questions, or [`Recording::answer_once`] for a few.
pub type Lookup = fn(&Recording, &Name, &Name) -> Answer;

/// Each volume that has a model.
pub(super) fn modelled() -> impl Iterator<Item = (VolumeId, Model)> {
    VolumeId::all().filter_map(|volume| Some((volume, filesystem::model(volume)?)))
}

/// The answer of every volume that has a model.
pub fn explain(a: &Name, b: &Name) -> Vec<Verdict> {
    modelled().map(|(volume, model)| verdict(volume, model, a, b, Recording::answer_once)).collect()
}

pub(super) fn verdict(volume: VolumeId, model: Model, a: &Name, b: &Name, lookup: Lookup) -> Verdict {
    let predicted = answer_if(model.same(a, b));
    let rule = match Quirk::merging(volume, a, b) {
        Some(quirk) => format!("driver quirk {}: it {}", quirk.id, quirk.description),
        None => format!("it {}", model.rule()),
    };
    let verdict = |answer, evidence, why| Verdict { volume, answer, evidence, why };
    if let Some(recording) = recording::get(volume) {
        match lookup(recording, a, b) {
            Answer::NotMeasured => {}
            Answer::Refused => {
                return verdict(Answer::Refused, Evidence::Recorded, "it refuses one of them".into());
            }
            answer => {
                let why = if answer == predicted { rule } else { "through a short name".into() };
                return verdict(answer, Evidence::Recorded, why + &caveat(&recording.results_of(a, b)));
            }
        }
        // Code points are measured inside a name. That stands for them unless the ends of a name matter.
        if lookup(recording, &Frame::Middle.name(a), &Frame::Middle.name(b)) == predicted {
            return verdict(predicted, Evidence::Recorded, rule + "; measured between x and y");
        }
    }
    match pairs::of(a, b).and_then(|pair| Some((pair, pair.stated.iter().find(|(id, _)| *id == volume)?.1))) {
        Some((pair, same)) => {
            verdict(answer_if(same), Evidence::Documented, format!("source: {}", pair.source))
        }
        None => verdict(predicted, Evidence::Predicted, rule),
    }
}

fn answer_if(same: bool) -> Answer {
    if same { Answer::Merged } else { Answer::Distinct }
}

/// Says so if a merge was not seen in every order and state of the cache.
fn caveat(pair_results: &[PairResult]) -> String {
    let seen = pair_results.iter().filter_map(|result| match &result.outcome {
        PairOutcome::Created(seen) => Some((&result.first, seen)),
        _ => None,
    });
    let reached: Vec<_> = seen.filter(|(_, seen)| seen.warm == Reply::Same).collect();
    match reached[..] {
        [(first, _)] => format!("; only where {first} is the one that exists"),
        [(_, seen), ..] if seen.cold == Some(Reply::Distinct) => {
            "; only while the kernel has it cached".into()
        }
        [(_, seen), ..] if seen.primed == Reply::Distinct => "; not after a lookup that failed".into(),
        _ => String::new(),
    }
}
