//! What changed between two runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::record::{Finding, Platform, PlatformKind, Record};
use crate::recording::Recording;
use crate::terminal::in_one_line;
use crate::text::inert;

/// So many lines of each kind are printed. The JSON has them all.
const LISTED: usize = 40;

/// The differences. Counts of cases are none: they vary with the seed and the size of a run.
#[derive(Debug, Default, Serialize)]
pub struct Diff<'a> {
    /// Findings that only the newer run has.
    pub new: Vec<&'a Finding>,
    /// Findings that only the older has, where the newer asked the same judge and volume.
    pub gone: Vec<&'a Finding>,
    /// Findings that only the older has, where the newer did not ask.
    pub not_asked: Vec<&'a Finding>,
    /// Platforms whose evidence changed.
    pub platforms: Vec<Change>,
    /// Curated cases that both ran, and that came out differently.
    pub scenarios: Vec<Change>,
    /// Lines that differ between two recordings of one volume, each after the volume's id.
    pub recordings: Vec<String>,
}

/// One thing, before and after.
#[derive(Debug, Serialize)]
pub struct Change {
    /// What changed.
    pub of: String,
    /// What it was.
    pub old: String,
    /// What it is.
    pub new: String,
}

/// A record, and the recordings that were beside it.
pub type Run<'a> = (&'a Record, &'a [Recording]);

impl<'a> Diff<'a> {
    /// Compares two runs.
    pub fn between((old, old_sweeps): Run<'a>, (new, new_sweeps): Run<'a>) -> Self {
        let (gone, not_asked) = only_in(old, new).into_iter().partition(was_asked_in(new));
        let drift = old_sweeps.iter().filter_map(|old| {
            let lines = old.drift(new_sweeps.iter().find(|new| new.id() == old.id())?);
            Some(lines.into_iter().map(move |line| format!("{} {line}", old.id())))
        });
        Self {
            new: only_in(new, old),
            gone,
            not_asked,
            platforms: changes(&evidence(old), &evidence(new), Some("absent")),
            scenarios: changes(&outcomes(old), &outcomes(new), None),
            recordings: drift.flatten().collect(),
        }
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.sections().iter().all(|(_, lines)| lines.is_empty())
    }

    fn sections(&self) -> [(&'static str, Vec<String>); 6] {
        let finding = |it: &&Finding| {
            let what = it.residual.map_or_else(|| in_one_line(it), |residual| format!("residual {residual}"));
            format!("{} on {}, {what}", it.judge.id(), it.volume)
        };
        let change = |Change { of, old, new }: &Change| format!("{of}: {old} -> {new}");
        [
            ("New findings", self.new.iter().map(finding).collect()),
            ("Findings that are gone", self.gone.iter().map(finding).collect()),
            ("Findings that were not asked again", self.not_asked.iter().map(finding).collect()),
            ("Platforms", self.platforms.iter().map(change).collect()),
            ("Curated cases", self.scenarios.iter().map(change).collect()),
            ("Recordings", self.recordings.clone()),
        ]
    }
}

impl Display for Diff<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (title, lines) in self.sections().iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(f, "{title} ({})", lines.len())?;
            lines.iter().take(LISTED).try_for_each(|line| writeln!(f, "  {}", inert(line)))?;
            if lines.len() > LISTED {
                writeln!(f, "  and {} more, which --json lists", lines.len() - LISTED)?;
            }
        }
        if self.is_empty() { writeln!(f, "No difference.") } else { Ok(()) }
    }
}

fn only_in<'a>(record: &'a Record, other: &Record) -> Vec<&'a Finding> {
    let known: BTreeSet<_> = other.findings.iter().map(Finding::group).collect();
    record.findings.iter().filter(|finding| !known.contains(&finding.group())).collect()
}

/// A finding has not gone away just because its volume was skipped, or another gate was tested.
fn was_asked_in(record: &Record) -> impl Fn(&&Finding) -> bool {
    let judged = record.platforms.iter().filter(|platform| platform.counts.cases > 0);
    let judged: BTreeMap<_, _> =
        judged.map(|platform| ((platform.kind, platform.id.as_str()), platform.evidence)).collect();
    let gates: BTreeSet<_> = record.gates.iter().map(|gate| gate.id.as_str()).collect();
    move |finding| {
        let ran = |kind, id| judged.get(&(kind, id)).is_some_and(|&evidence| evidence <= finding.evidence);
        let judge = finding.judge.id();
        ran(PlatformKind::Volume, finding.volume.as_str())
            && (ran(PlatformKind::Sandbox, judge) || gates.contains(judge))
    }
}

fn evidence(record: &Record) -> BTreeMap<String, String> {
    let title = |platform: &Platform| match platform.kind {
        PlatformKind::Volume => format!("volume {}", platform.id),
        PlatformKind::Sandbox => format!("sandbox {}", platform.id),
    };
    record.platforms.iter().map(|platform| (title(platform), platform.evidence.to_string())).collect()
}

fn outcomes(record: &Record) -> BTreeMap<String, String> {
    let cells = record.scenarios.iter();
    cells
        .map(|it| (format!("{} by {} on {}", it.scenario, it.judge.id(), it.volume), it.ruling.outcome()))
        .collect()
}

/// What only one side has counts as `missing` on the other, or else is left out.
fn changes(
    old: &BTreeMap<String, String>,
    new: &BTreeMap<String, String>,
    missing: Option<&str>,
) -> Vec<Change> {
    let change = |of: &String| {
        let [old, new] = [old, new].map(|side| side.get(of).map(String::as_str).or(missing));
        (old? != new?).then_some(Change { of: of.clone(), old: old?.into(), new: new?.into() })
    };
    old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(change).collect()
}
