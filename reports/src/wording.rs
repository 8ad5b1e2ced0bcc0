//! Phrases that the renderings share. What they quote is escaped already.

use respell_corpus::sweep::{Answer, PairResult};
use respell_corpus::{Evidence, pairs::Pair};

use crate::record::{Platform, Record};
use crate::recording::Recording;
use crate::survey::{Split, Survey, Verdict};
use crate::text::number;

/// How the claims came out, in a sentence.
pub(crate) fn claim_totals(survey: &Survey) -> String {
    let [refuted, confirmed, open] = [Verdict::Refuted, Verdict::Confirmed, Verdict::NotMeasured]
        .map(|verdict| survey.claims_with(verdict).count());
    format!(
        "Of {} claims in the design records, {refuted} are refuted, {confirmed} confirmed and {open} not measured here.",
        survey.claims.len()
    )
}

/// A cell of the scorecard.
pub(crate) fn score(split: &Split) -> String {
    match (split.classes, split.by_quirk) {
        (classes, 0) => number(classes),
        (classes, by_quirk) => format!("{} (+{})", number(classes), number(by_quirk)),
    }
}

/// A cell of the table of pairs: what was measured, or else what the pair's source states.
pub(crate) fn pair_cell(
    pair: &Pair,
    volume: &str,
    swept: Option<(&Recording, Evidence)>,
) -> (Answer, Evidence) {
    let measured = swept.and_then(|(recording, evidence)| {
        Some((trials_of(recording, pair).map(PairResult::answer).min()?, evidence))
    });
    let stated = pair.stated.iter().find(|(id, _)| id.as_str() == volume);
    let stated =
        stated.map(|&(_, same)| (if same { Answer::Merged } else { Answer::Distinct }, Evidence::Documented));
    measured.or(stated).unwrap_or((Answer::NotMeasured, Evidence::Skipped))
}

/// A pair's trials, in both orders.
pub(crate) fn trials_of<'a>(
    recording: &'a Recording,
    pair: &'a Pair,
) -> impl Iterator<Item = &'a PairResult> {
    let orders = [(&pair.a, &pair.b), (&pair.b, &pair.a)];
    recording.pair_results().iter().filter(move |trial| orders.contains(&(&trial.first, &trial.second)))
}

/// An answer as a sign and in words.
pub(crate) fn sign(answer: Answer) -> (&'static str, &'static str) {
    match answer {
        Answer::Merged => ("=", "one name"),
        Answer::Distinct => ("·", "two names"),
        Answer::Refused => ("×", "a name is refused"),
        Answer::NotMeasured => ("?", "not measured"),
    }
}

/// The platforms on which cases were performed, under the title of each kind of evidence that has any.
pub(crate) fn ran_by_evidence(record: &Record) -> impl Iterator<Item = (&'static str, Vec<&Platform>)> {
    let titles = [(Evidence::Live, "Ran live"), (Evidence::Simulated, "Ran simulated")].into_iter();
    let ran = titles
        .map(|(evidence, title)| (title, Vec::from_iter(record.ran().filter(|it| it.evidence == evidence))));
    ran.filter(|(_, platforms)| !platforms.is_empty())
}
