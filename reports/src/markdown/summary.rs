//! A report in a screenful, for a job summary.

use respell_corpus::Evidence;

use super::{code, reading, table, text};
use crate::answer::Answer;
use crate::publication::Publication;
use crate::record::{Finding, Platform, Record};
use crate::survey::Verdict;
use crate::text::{grouped, some_of};
use crate::wording::{claim_totals, ran_by_evidence};

/// A job summary may take 1 MiB, and a reader far less.
const LISTED: usize = 50;

/// The answer, the findings that fail, what ran, and the refuted claims.
pub(crate) fn summary(Publication { record, survey, .. }: &Publication<'_>, answer: &Answer) -> String {
    let refuted = survey
        .claims_with(Verdict::Refuted)
        .map(|decided| vec![decided.claim.says.clone(), decided.decisive().map(reading).unwrap_or_default()]);
    let mut parts = vec![format!("## respell: {}\n", text(&answer.headline).replacen(r"\:", ":", 1))];
    parts.extend(answer.notes.iter().map(|note| text(note) + "\n"));
    parts.extend(failures(record));
    parts.extend(platforms(record));
    parts.push(format!("### Claims\n\n{}\n", claim_totals(survey)));
    parts.push(table(&["Refuted", "Witness"], refuted));
    parts.join("\n")
}

fn failures(record: &Record) -> Vec<String> {
    let failing: Vec<_> = record.failing().collect();
    let row = |finding: &&Finding| {
        vec![
            finding.kind.to_string(),
            code(&finding.judge.id()),
            code(&finding.volume),
            finding.evidence.to_string(),
            finding.root_cause(),
            finding.rule.as_ref().map(code).unwrap_or_default(),
            code(&finding.case.access),
            grouped(finding.count),
        ]
    };
    let head = ["Finding", "Of", "On", "Evidence", "Cause", "Denied", "Asked", "Cases"];
    let listed = (!failing.is_empty()).then(|| table(&head, failing.iter().take(LISTED).map(row)));
    let more =
        (failing.len() > LISTED).then(|| format!("And {} more in the record.\n", failing.len() - LISTED));
    listed.into_iter().chain(more).collect()
}

fn platforms(record: &Record) -> Vec<String> {
    let with = |evidence| record.platforms.iter().filter(move |platform| platform.evidence == evidence);
    let row = |Platform { id, counts, .. }: &Platform| {
        let counts = [counts.cases, counts.forbidden, counts.respelled_or_linked].map(grouped);
        [code(id)].into_iter().chain(counts).collect()
    };
    let ran = ran_by_evidence(record).map(|(title, ran)| {
        table(&[title, "Cases", "Forbidden", "Respelled or linked"], ran.into_iter().map(row))
    });
    let others = [(Evidence::Recorded, "From recordings, not live"), (Evidence::Skipped, "Skipped")];
    let others = others.into_iter().filter_map(|(evidence, how)| {
        let ids: Vec<_> = with(evidence).map(|platform| platform.id.clone()).collect();
        (!ids.is_empty()).then(|| format!("{how}: {}.\n", text(&some_of(&ids, LISTED))))
    });
    ran.chain(others).collect()
}
