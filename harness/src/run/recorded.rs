//! Uses recordings: for volumes that do not run live, and to aim the generator at those that do.

use std::collections::BTreeSet;

use respell_corpus::{Access, CWD, Disk, Evidence, Name, Node, Op, Residual, Scenario, VolumeId};
use respell_model::{cause, filesystem};
use respell_platforms::volume::{self, Capacity};
use respell_probes::case::LiveDisk;
use respell_reports::record::{
    Counts, Finding, FindingKind, Findings, Judge, Platform, PlatformKind, Record, Waiver,
};
use respell_reports::recording::{self, Class};

use super::{Job, JudgeError, RunError, classes, plan, reproduce};
use crate::gates::{Response, Scope, Verdict, names_in, planted};
use crate::judge::Mount;
use crate::names::spellings::{Holder, spellings};

/// How many of a volume's recorded merges a gate is asked about, and how many aim the generator.
const ASKED: usize = 100;
const AIMED: usize = 24;
/// How many a slow gate is asked about, and how many spellings of each kind of a user's name.
const FEW: usize = 8;

/// Some of a volume's recorded merges, chosen by `seed`. Classes are drawn evenly, large or small.
fn merges(volume: VolumeId, seed: u64, count: usize) -> Vec<(Name, Name)> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let Some(recording) = recording::get(volume.real()) else { return vec![] };
    let classes = rng.choose_multiple(recording.classes(), count);
    classes.iter().filter_map(|class| denied_and_asked(class, &mut rng)).collect()
}

/// Two of its names. A deny is written as its directory would list it, so never as bytes that are read as text.
fn denied_and_asked(class: &Class<'_>, rng: &mut fastrand::Rng) -> Option<(Name, Name)> {
    let (first, step) = (rng.choice(0..class.count())?, rng.choice(1..class.count())?);
    let (a, b) = class.get(first).zip(class.get((first + step) % class.count()))?;
    Some(if a.as_str().is_none() { (b, a) } else { (a, b) })
}

/// Recorded merges that a correct gate must hold against, to be planted in generated names.
pub fn fragments(volume: VolumeId, seed: u64) -> Vec<(Name, Name)> {
    let is_text =
        |name: &Name| name.as_str().is_some_and(|text| text.starts_with('x') && text.ends_with('y'));
    let usable = |(a, b): &(Name, Name)| is_text(a) && is_text(b) && !filesystem::is_quirk(volume, a, b);
    merges(volume, seed, AIMED).into_iter().filter(usable).collect()
}

/// Whether a scenario has a name that would hang the volume's driver, and so end the run.
pub fn would_hang(volume: VolumeId, Scenario { setting, accesses }: &Scenario) -> bool {
    recording::get(volume).filter(|recording| recording.has_hung()).is_some_and(|recording| {
        let mut names = names_in(setting).chain(accesses.iter().flat_map(Op::paths).cloned());
        names.any(|name| recording.would_hang(&String::from_utf8_lossy(name.as_bytes())))
    })
}

/// Asks the gate about absent names in pairs that each absent volume was recorded to merge.
///
/// The disk under the gate is not that volume, so what it finds is only predicted.
pub fn predict(job: &Job<'_>) -> Result<Record, RunError> {
    let recorded: Vec<_> = job
        .plan
        .absent
        .iter()
        .filter_map(|(volume, skip)| Some((volume.id(), recording::get(volume.id())?, skip)))
        .collect();
    let scope = &job.tested.scope;
    if recorded.is_empty() || !scope.hello.denies || scope.program.is_some() {
        return Ok(Record::default());
    }
    let own = own_merges(scope);
    let host = volume::temporary();
    let ask_all = || -> Result<Record, JudgeError> {
        let Mount { builder, mounted: _mounted, .. } =
            Mount::new(&|| Ok(host.mount(job.scratch, Capacity::Cases)?))?;
        let tree = builder.build(&[(CWD.into(), Node::Dir)])?;
        let disk = LiveDisk::new(&builder, &tree);
        let mut session = job.tested.open().map_err(JudgeError::Gate)?;
        let (mut platforms, mut holes, mut held) = (Vec::new(), Vec::new(), BTreeSet::new());
        for &(id, recording, skip) in &recorded {
            let mut counts = Counts::default();
            let pairs = if scope.own_denies.is_empty() {
                merges(id, job.plan.request.seed, if job.tested.is_slow() { FEW } else { ASKED })
            } else {
                own.iter().filter(|(volume, _)| *volume == id).map(|(_, pair)| pair.clone()).collect()
            };
            let mine =
                pairs.into_iter().enumerate().filter(|(number, _)| job.plan.request.shard.takes(*number));
            for (number, (denied, asked)) in mine {
                let Some(scenario) = classes::asking(scope, planted(&denied), [planted(&asked)]) else {
                    continue;
                };
                let case = scenario.case(0);
                if !disk.can_name(&planted(&denied)) || !disk.can_name(case.access.target()) {
                    continue;
                }
                let Some(mut ask) = session.load(&case.setting, &tree, &disk).map_err(JudgeError::Gate)?
                else {
                    continue;
                };
                let verdicts = ask(&disk, &[&case.access]).map_err(JudgeError::Gate)?;
                counts +=
                    Counts { cases: 1, forbidden: 1, denied: 1, respelled_or_linked: 1, ..Counts::default() };
                let cause = cause::on_volume(&denied, &asked, |a, b| {
                    filesystem::model(id).is_none_or(|it| it.same(a, b))
                });
                if !matches!(verdicts[..], [Response::Verdict(Verdict::Allow)]) {
                    held.insert(cause);
                } else {
                    let is_quirk = filesystem::is_quirk(id, &denied, &asked);
                    let kind = if is_quirk { FindingKind::Residual } else { FindingKind::Hole };
                    let judge = Judge::Gate(job.tested.info.id.clone());
                    holes.push(Finding {
                        residual: is_quirk.then_some(Residual::DriverQuirk),
                        evidence: Evidence::Predicted,
                        cause,
                        existed: case.access.access() != Access::Write,
                        rule: Some(planted(&denied)),
                        reached: Some(case.access.target().clone()),
                        ..Finding::new(kind, judge, recording.id(), number as u64, case.clone())
                    });
                }
            }
            let provenance = Some(recording.provenance().clone());
            platforms.push(Platform {
                evidence: Evidence::Recorded,
                provenance,
                counts,
                ..plan::skipped(recording.id(), PlatformKind::Volume, skip)
            });
        }
        let mut findings = Findings::default();
        for hole in holes {
            // A gate that asks the disk would be blamed for a fold that it cannot see here. Any gate
            // may ask it about a file that is read, and no such file is here.
            let may_see_more = hole.kind == FindingKind::Hole && (!scope.hello.lexical || hole.existed);
            let waiver = if held.contains(&hole.cause) && !hole.existed {
                Waiver::PartlyLexical
            } else {
                Waiver::NotLexical
            };
            findings.add(Finding { waiver: may_see_more.then_some(waiver), ..hole });
        }
        let mut findings = findings.into_groups();
        findings.iter_mut().for_each(|finding| reproduce::annotate(job.tested, finding));
        Ok(Record { platforms, findings, ..Record::default() })
    };
    ask_all().map_err(|error| RunError::Judge(host.id().into(), error))
}

/// The user's own names, each with a spelling of its last component that a volume takes for it.
fn own_merges(scope: &Scope) -> Vec<(VolumeId, (Name, Name))> {
    let mut found = Vec::new();
    for denied in &scope.own_denies {
        let Some(last) = denied.last() else { continue };
        for spelling in spellings(&last, FEW) {
            let above = planted(denied).parent().unwrap_or_default();
            let asked = Name::from(&above.join(&spelling.name).as_bytes()[CWD.len() + 1..]);
            // A short name is given to a file that exists. Making it first makes no denied name.
            let either_way = |holder: &&Holder| {
                filesystem::model(holder.id).is_some_and(|model| model.same(&last, &spelling.name))
            };
            found.extend(
                spelling
                    .volumes
                    .iter()
                    .filter(either_way)
                    .map(|holder| (holder.id, (denied.clone(), asked.clone()))),
            );
        }
    }
    found
}

#[cfg(unix)]
#[test]
fn no_seed_predicts_a_hole_in_the_production_gate_from_a_name_that_is_not_text() {
    use respell_gate::{Access, Context, FsRules, Gate, Grant};

    let (directory, rng) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(1));
    let path = |name: &Name| directory.path().join(name.to_os_string().unwrap());
    let mut asked = 0;
    for class in recording::all().iter().flat_map(|recording| recording.classes()) {
        let pairs = (0..8).filter_map(|_| denied_and_asked(&class, rng));
        for (denied, other) in pairs.filter(|(a, b)| a.as_str().is_none() || b.as_str().is_none()) {
            let fs =
                FsRules { read: vec![], write: vec![directory.path().into()], deny: vec![path(&denied)] };
            let grant = Grant { fs: Some(fs), exec: None };
            let gate = Gate::load(&[grant], &Context::new(directory.path()).literal()).unwrap();
            assert!(gate.check(Access::Write, &path(&other)).is_err(), "{denied} {other}");
            asked += 1;
        }
    }
    assert!(asked > 100, "{asked}");
}
