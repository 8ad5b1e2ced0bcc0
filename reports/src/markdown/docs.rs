//! `docs/tables.md` and `docs/claims.md`.

use respell_corpus::claims::KeyId;
use respell_corpus::{Evidence, pairs};

use super::{code, names, reading, table, text};
use crate::publication::Publication;
use crate::survey::{Decided, Survey, Verdict};
use crate::text::{number, some_of};
use crate::wording::{claim_totals, pair_cell, score, sign};

const GENERATED: &str = "<!-- Written by `respell tables` from corpus/data/recordings/. Do not edit. -->\n";

/// The claim table.
pub fn claims(survey: &Survey) -> String {
    let mut parts = vec![format!(
        "{GENERATED}\n# Claims\n\n{}\n\nEach is stated in [`corpus/data/claims.toml`](../corpus/data/claims.toml) \
         with the probes that decide it. [Measurements](measurements.md#how-a-claim-is-decided) gives the \
         method, and the report site shows every reading.\n",
        claim_totals(survey)
    )];
    for (topic, claims) in survey.topics() {
        parts.push(format!("## {topic}\n"));
        parts.push(table(&["Id", "Claim", "Verdict", "Evidence"], claims.iter().map(claim)));
    }
    parts.join("\n")
}

fn claim(decided: &Decided) -> Vec<String> {
    let mut evidence = decided.decisive().map_or("no probe asks this".into(), reading);
    if let Some(beside) = decided.beside().filter(|_| decided.verdict == Verdict::NotMeasured) {
        let against = if beside.verdict == Verdict::Refuted { ", and against it" } else { "" };
        evidence += &format!(". Beside it{against}: {}", reading(beside));
    }
    let bold = if decided.verdict == Verdict::Refuted { "**" } else { "" };
    let verdict = format!("{bold}{}{bold}", decided.verdict.words());
    vec![code(&decided.claim.id), decided.claim.says.clone(), verdict, evidence]
}

/// The volumes, the scorecard, the nesting and the probe pairs.
pub fn tables(publication: &Publication<'_>) -> String {
    let survey = &publication.survey;
    let title = format!("{GENERATED}\n# Tables\n\n[Measurements](measurements.md) gives the method.\n");
    [title, volumes(publication), scorecard(survey), nesting(survey), probes(publication)].join("\n")
}

fn volumes(publication: &Publication<'_>) -> String {
    let rows = publication.survey.swept().filter_map(|(volume, swept)| {
        let made = publication.recording(&volume.id)?.provenance();
        let figures = [
            swept.code_points,
            swept.sequences,
            swept.classes,
            swept.code_point_classes,
            swept.ignored.scalar_count(),
            swept.hung.len(),
        ];
        let about = [code(&volume.id), text(&made.kernel), text(&made.driver)];
        Some(about.into_iter().chain(figures.map(number)).collect())
    });
    let head = [
        "Volume",
        "Kernel",
        "Driver",
        "Code points asked",
        "Sequences asked",
        "Classes",
        "Of two or more code points",
        "Ignored",
        "Hung",
    ];
    let unswept = publication.survey.volumes.iter().filter(|volume| volume.swept.is_none());
    let unswept: Vec<_> = unswept.map(|volume| code(&volume.id)).collect();
    let note =
        if unswept.is_empty() { String::new() } else { format!("\nNot measured: {}.\n", unswept.join(", ")) };
    format!("## Volumes\n\n{}{note}", table(&head, rows))
}

fn scorecard(survey: &Survey) -> String {
    let head: Vec<_> = ["Volume".into()].into_iter().chain(KeyId::ALL.iter().map(code)).collect();
    let rows = survey.swept().map(|(volume, swept)| {
        [code(&volume.id)].into_iter().chain(swept.splits.iter().map(score)).collect()
    });
    let keys = table(&["Key", "Is"], KeyId::ALL.map(|key| vec![code(&key), key.about().into()]));
    format!(
        "## Keys\n\nThe classes of each volume that a key splits. Each is a way past a deny list that uses \
         the key. In brackets are further classes that only a driver's quirk makes.\n\n{}\n{keys}",
        table(&head, rows)
    )
}

fn nesting(survey: &Survey) -> String {
    let rows = survey.identities.iter().enumerate().map(|(outer, identity)| {
        let step = |inner: usize| {
            let witness = identity.beyond[inner].as_ref().map(names).unwrap_or_default();
            format!("{}, by {witness}", code(&survey.identities[inner].volumes[0]))
        };
        let steps: Vec<_> = survey.just_within(outer).map(step).collect();
        vec![text(&some_of(&identity.volumes, usize::MAX)), steps.join("; ")]
    });
    format!(
        "## Nesting\n\nVolumes in one row were not seen to differ inside a name. A row merges all that the \
         volumes to its right do, and the two names given as well.\n\n{}",
        table(&["Volumes", "Are coarser than"], rows)
    )
}

/// Volumes that give every pair the same answer share a column.
fn probes(publication: &Publication<'_>) -> String {
    let mut columns: Vec<(Vec<String>, Vec<String>)> = Vec::new();
    for volume in &publication.survey.volumes {
        let swept = publication.recording(&volume.id).map(|recording| (recording, Evidence::Recorded));
        let cell = |pair| match pair_cell(pair, &volume.id, swept) {
            (answer, Evidence::Documented) => format!("({})", sign(answer).0),
            (_, Evidence::Skipped) => String::new(),
            (answer, _) => sign(answer).0.into(),
        };
        let cells = pairs::all().iter().map(cell).collect();
        match columns.iter_mut().find(|(_, known)| *known == cells) {
            Some((volumes, _)) => volumes.push(volume.id.clone()),
            None => columns.push((vec![volume.id.clone()], cells)),
        }
    }
    let numbers = (1..=columns.len()).map(number);
    let head: Vec<_> = ["Pair".into(), "Names".into()].into_iter().chain(numbers.clone()).collect();
    let rows = pairs::all().iter().enumerate().map(|(row, pair)| {
        let cells = columns.iter().map(|(_, cells)| cells[row].clone());
        [pair.id.into(), format!("{} {}", code(&pair.a), code(&pair.b))].into_iter().chain(cells).collect()
    });
    let legend =
        numbers.zip(&columns).map(|(number, (ids, _))| vec![number, text(&some_of(ids, usize::MAX))]);
    format!(
        "## Probe pairs\n\n`=` one name, `·` two names, `×` the volume refuses one of them, `?` the driver gave \
         no answer. A sign in brackets is what the pair's source states, and was not measured here.\n\n{}\n{}",
        table(&["Column", "Volumes"], legend),
        table(&head, rows)
    )
}
