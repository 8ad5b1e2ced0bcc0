//! A run's verdict in words, the same in every rendering.

use std::collections::BTreeSet;

use respell_corpus::Evidence;

use crate::record::{Coverage, FindingKind, Judge, Record, RunVerdict, Summary, Waiver};
use crate::text::{counted, grouped, inert, some_of};

/// So many gates or volumes are named in a sentence.
const NAMED: usize = 6;

const NOT_THE_SYSTEM: &str =
    "A simulated volume has another's names, on Linux: it runs no macOS or Windows code.";

/// The verdict, as a reader is told it. All of its text is escaped.
pub struct Answer {
    /// The verdict in a word.
    pub word: &'static str,
    /// That word, and what it rests on.
    pub headline: String,
    /// Whom it is about, what it leaves out, and what to do about that.
    pub notes: Vec<String>,
}

impl Answer {
    /// The answer of a run.
    pub fn of(record: &Record) -> Self {
        let verdict = record.verdict();
        let Summary { live_cases, simulated_cases, .. } = record.summary;
        let live = match (live_cases, simulated_cases) {
            (_, 0) => counted(live_cases, "live case"),
            (0, _) => counted(simulated_cases, "simulated case"),
            _ => format!("{} live and {}", grouped(live_cases), counted(simulated_cases, "simulated case")),
        };
        let is_known = record
            .findings
            .iter()
            .any(|finding| matches!(finding.waiver, Some(Waiver::Baseline | Waiver::Cause)));
        let (headline, doubts) = match &verdict {
            RunVerdict::Passed if is_known => (format!("Passed: no new hole in {live}"), &[][..]),
            RunVerdict::Passed => (format!("Passed: no hole in {live}"), &[][..]),
            RunVerdict::Failed => (format!("Failed: {}", failures(record)), &[][..]),
            RunVerdict::Inconclusive(doubts) => (format!("Inconclusive: {}", doubts[0].reason), &doubts[..]),
        };
        let mut notes = Vec::from_iter(scope(record).into_iter().chain(coverage(record)));
        notes.extend((simulated_cases > 0).then(|| NOT_THE_SYSTEM.into()));
        notes.extend(doubts.iter().skip(1).map(|doubt| format!("Also, {}.", doubt.reason)));
        notes.extend(doubts.iter().map(|doubt| format!("Remedy: {}.", doubt.remedy)));
        Self { word: verdict.word(), headline, notes }
    }

    pub(crate) fn is_inconclusive(&self) -> bool {
        self.word == RunVerdict::Inconclusive(vec![]).word()
    }

    /// The answer of a report that was given no run.
    pub fn of_no_run() -> Self {
        let notes = vec!["This report shows recordings of earlier live runs.".into()];
        Self { word: "none", headline: "No gate was tested".into(), notes }
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}.", self.headline)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}

/// What was seen, what was simulated and what is only predicted are counted apart.
fn failures(record: &Record) -> String {
    let Summary { live_cases, simulated_cases, .. } = record.summary;
    let found = |evidence| {
        let nouns = [
            (FindingKind::Hole, "hole"),
            (FindingKind::FalseRefusal, "refused control"),
            (FindingKind::Unexplained, "unexplained result"),
        ];
        let count = |(kind, noun)| {
            let cases =
                record.failing().filter(|it| (it.kind, it.evidence) == (kind, evidence)).map(|it| it.count);
            Some(cases.fold(0, u64::saturating_add))
                .filter(|&cases| cases > 0)
                .map(|cases| counted(cases, noun))
        };
        Some(Vec::from_iter(nouns.into_iter().filter_map(count)).join(" and "))
            .filter(|found| !found.is_empty())
    };
    let among = |evidence, cases, noun| {
        let found = found(evidence).or((cases > 0).then(|| "no hole".into()))?;
        Some(format!("{found} in {}", counted(cases, noun)))
    };
    let parts = [
        among(Evidence::Live, live_cases, "live case"),
        among(Evidence::Simulated, simulated_cases, "simulated case"),
        found(Evidence::Predicted).map(|found| format!("{found} predicted from recordings")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

fn scope(record: &Record) -> Option<String> {
    let volumes: Vec<_> = record.volumes_that_ran().collect();
    volumes.first()?;
    let mut scope =
        format!("Tested: {}, on {}.", tested(record), some_of(volumes.iter().map(|it| &it.id), NAMED));
    if record.replays.is_none() && volumes.iter().all(|volume| volume.folds == Some(false)) {
        let which = if volumes.len() == 1 { "It folds no names" } else { "None of them folds names" };
        scope += &format!(" {which}, so no other spelling, such as .ENV for .env, was tested live.");
    }
    Some(scope)
}

fn coverage(record: &Record) -> Option<String> {
    let mut volumes = record.platforms.iter().filter_map(|platform| platform.coverage.as_ref());
    let first = volumes.next()?.clone();
    let all = volumes.fold(first, Coverage::beside);
    let [asked, known] = [all.classes_asked, all.classes_known].map(grouped);
    let kinds = match all.lacking.is_empty() {
        true => "every kind of case".into(),
        false => format!("no case of {}", some_of(&all.lacking, usize::MAX)),
    };
    Some(format!("Covered: {asked} of {known} known classes of merged names; {kinds}."))
}

/// Those that fail the run, or else all that the user put under test.
fn tested(record: &Record) -> String {
    let commands: Vec<_> = record.ran().filter_map(|it| Some((&it.id, it.command.as_ref()?))).collect();
    let mut judges: BTreeSet<_> = record.failing().map(|finding| finding.judge.clone()).collect();
    if judges.is_empty() {
        // Beside a user's launcher, the production gate only supplies the grants.
        let gates = record.gates.iter().filter(|gate| commands.is_empty() || gate.id != "production");
        judges.extend(gates.map(|gate| Judge::Gate(gate.id.clone())));
        judges.extend(commands.iter().map(|(id, _)| Judge::Sandbox((*id).clone())));
    }
    let named = |judge: &Judge| match judge {
        Judge::Gate(id) => match record.gates.iter().find(|gate| gate.id == *id && id.ends_with("-cmd")) {
            Some(program) => format!("program \"{}\"", program.version),
            None => format!("gate {id}"),
        },
        Judge::Sandbox(id) => match commands.iter().find(|(known, _)| *known == id) {
            Some((_, command)) => format!("launcher \"{}\"", inert(command)),
            None => format!("sandbox {id}"),
        },
    };
    some_of(&Vec::from_iter(judges.iter().map(named)), NAMED)
}
