//! Decides each claim from the recordings and the curated cases.

mod cases;
mod macos;
mod names;

use respell_corpus::Evidence;
use respell_corpus::Name;
use respell_corpus::claims::{self, Check, Claim, Test};
use respell_platforms::volume;
use respell_reports::scenarios::Scenarios;
use respell_reports::survey::{Decided, Probe, Reading, Subject, Verdict};

use super::classes::Classes;

pub fn decide_all(classes: &Classes<'_>, scenarios: &Scenarios) -> Vec<Decided> {
    let decide = |claim: &Claim| {
        let ask = |check| of_cases(check, scenarios).unwrap_or_else(|| of_names(check, classes));
        let probes: Vec<_> = claim.checks.iter().map(ask).collect();
        Decided { claim: claim.clone(), verdict: verdict(&probes), probes }
    };
    claims::all().iter().map(decide).collect()
}

/// Asks the probes that rest on cases again, and keeps the answers of the others.
pub fn decide_again(decided: &mut Decided, scenarios: &Scenarios) {
    for probe in &mut decided.probes {
        if let Some(fresh) = of_cases(&probe.check, scenarios) {
            *probe = fresh;
        }
    }
    decided.verdict = verdict(&decided.probes);
}

/// Nothing is confirmed for want of evidence against it.
fn verdict(probes: &[Probe]) -> Verdict {
    let least = |probe: &Probe| probe.readings.first().map_or(Verdict::NotMeasured, |it| it.verdict);
    probes.iter().map(least).min().unwrap_or(Verdict::NotMeasured)
}

fn of_cases(check: &Check, scenarios: &Scenarios) -> Option<Probe> {
    let (cases, admitted) = match &check.test {
        Test::Admits(cases) => (cases, true),
        Test::Refuses(cases) => (cases, false),
        _ => return None,
    };
    let expected = cases::Expected { cases, admitted, scenarios };
    Some(probe(check, |volume| expected.read(volume)))
}

fn of_names(check: &Check, classes: &Classes<'_>) -> Probe {
    probe(check, |volume| match volume {
        Some(id) => vec![names::measured(&check.test, id, classes)],
        None => vec![names::computed(&check.test)],
    })
}

/// Reads each volume that the check names or, if it names none, reads once with none.
fn probe(check: &Check, read: impl Fn(Option<&str>) -> Vec<Reading>) -> Probe {
    let on_each = |globs: &[String]| -> Vec<Reading> {
        let matching = |glob: &String| volume::matching(glob).expect("a test decides the embedded claims");
        globs.iter().flat_map(matching).flat_map(|volume| read(Some(volume.id().as_str()))).collect()
    };
    let readings = if check.on.is_empty() { read(None) } else { on_each(&check.on) };
    let mut beside = on_each(&check.beside);
    beside.retain(|reading| reading.verdict != Verdict::NotMeasured);
    Probe { check: check.clone(), readings: gathered(readings), beside: gathered(beside) }
}

/// Joins the readings that differ only in their volumes.
fn gathered(readings: Vec<Reading>) -> Vec<Reading> {
    let mut gathered: Vec<Reading> = Vec::new();
    for new in readings {
        let is_alike = |known: &&mut Reading| {
            (known.verdict, known.evidence, &known.subject, &known.detail)
                == (new.verdict, new.evidence, &new.subject, &new.detail)
        };
        match gathered.iter_mut().find(is_alike) {
            Some(known) => known.volumes.extend(new.volumes),
            None => gathered.push(new),
        }
    }
    for reading in &mut gathered {
        let mut seen = std::collections::BTreeSet::new();
        reading.volumes.retain(|volume| seen.insert(volume.clone()));
    }
    gathered.sort_by_key(|reading| (reading.verdict, reading.evidence));
    gathered
}

fn reading(verdict: Verdict, subject: Option<Subject>, detail: impl Into<String>) -> Reading {
    Reading { verdict, evidence: Evidence::Skipped, subject, detail: detail.into(), volumes: vec![] }
}

fn as_claimed() -> Reading {
    reading(Verdict::Confirmed, None, "as claimed")
}

/// Says which runner would measure a platform, and with which command.
fn unmeasured(platform: &str, command: &str) -> Reading {
    reading(Verdict::NotMeasured, None, format!("needs respell {command} on {}", claims::runner(platform)))
}

fn refuted(a: &Name, b: &Name, detail: impl Into<String>) -> Reading {
    reading(Verdict::Refuted, Some(Subject::Names((a.clone(), b.clone()))), detail)
}
