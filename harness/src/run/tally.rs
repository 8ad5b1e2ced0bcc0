//! What one worker has counted and found on one volume.

use std::collections::BTreeMap;

use respell_corpus::{Curated, Evidence, Op, Setting, VolumeId};
use respell_reports::record::{
    Cell, Counts, Finding, FindingKind, Findings, Judge, Platform, PlatformKind, Record, Ruling,
};

use crate::gates::{GateUnderTest, Strictness, Verdict};
use crate::judge::{Answers, Observation, SandboxUnderTest};

pub struct Tally<'a> {
    volume: VolumeId,
    tested: &'a GateUnderTest,
    own: Platform,
    sandboxes: BTreeMap<&'static str, Platform>,
    cells: Vec<Cell>,
    findings: Findings,
    /// Findings about the run itself, which a case run alone could not confirm.
    pub settled: Vec<Finding>,
    pub has_failure: bool,
}

impl<'a> Tally<'a> {
    /// An empty one, for the volume that `own` describes.
    pub fn new(volume: VolumeId, own: Platform, tested: &'a GateUnderTest) -> Self {
        let (sandboxes, cells, findings, settled) = Default::default();
        Self { volume, tested, own, sandboxes, cells, findings, settled, has_failure: false }
    }

    pub fn count(&mut self, setting: &Setting, op: &Op, answers: &Answers, findings: Vec<Finding>) {
        if let Some(coverage) = &mut self.own.coverage {
            coverage.asked_only += u64::from(answers.is_spared);
            match &answers.observed {
                Some(Observation { breach: Some(breach), .. }) => {
                    coverage.note_forbidden(op.access(), &breach.causes)
                }
                Some(seen) if seen.is_control => coverage.note_control(&seen.circumstances),
                _ => {}
            }
        }
        if answers.is_spared {
            return;
        }
        let unjudged = Counts { inconclusive: 1, ..Counts::default() };
        let declined =
            Counts { declined: 1, declined_denies: setting.denies().next().is_some().into(), ..unjudged };
        let breach = answers.observed.as_ref().and_then(|seen| seen.breach.as_ref());
        let denied = breach.filter(|breach| breach.rule.is_some());
        let one =
            answers.observed.as_ref().map_or(if answers.is_declined { declined } else { unjudged }, |seen| {
                Counts {
                    cases: 1,
                    forbidden: breach.is_some().into(),
                    denied: (denied.is_some() && setting.exec_rules().next().is_none()).into(),
                    respelled_or_linked: breach
                        .is_some_and(|breach| breach.causes.is_respelled_or_linked())
                        .into(),
                    controls: seen.is_control.into(),
                    ..Counts::default()
                }
            });
        self.own.counts += one;
        if let (Some(served), Some((Verdict::Allow, _))) =
            (self.own.served.get_mut(&op.access()), &answers.verdicts)
        {
            *served += one.controls;
        }
        self.own.causes.extend(breach.iter().flat_map(|breach| &breach.causes.0));
        let ran = answers.confined.iter().map(|confined| (confined.sandbox, one));
        for (id, counts) in ran.chain(answers.declined_by.map(|id| (id, declined))) {
            let new = || Platform::new(id, PlatformKind::Sandbox, Evidence::Live);
            self.sandboxes.entry(id).or_insert_with(new).counts += counts;
        }
        self.has_failure |= findings.iter().any(Finding::fails);
        findings.into_iter().for_each(|finding| self.findings.add(finding));
    }

    /// So many more classes have had each of their members put to the gate.
    pub fn count_classes(&mut self, classes: u64) {
        self.own.coverage.iter_mut().for_each(|coverage| coverage.classes_asked += classes);
    }

    /// Keeps what each judge made of a curated case, and holds it to the residuals that it must show.
    pub fn note_curated(
        &mut self,
        curated: &Curated,
        number: u64,
        answers: &Answers,
        findings: &[Finding],
        sandboxes: &[SandboxUnderTest],
    ) {
        let gate = Judge::Gate(self.tested.info.id.clone());
        let by_gate =
            (gate.clone(), answers.verdicts.as_ref().map(|(verdict, _)| *verdict == Verdict::Allow));
        let by_sandboxes = answers
            .confined
            .iter()
            .map(|confined| (Judge::Sandbox(confined.sandbox.into()), Some(confined.reached())));
        self.cells.extend([by_gate].into_iter().chain(by_sandboxes).map(|(judge, admitted)| {
            let finding =
                findings.iter().filter(|finding| finding.judge == judge).min_by_key(|finding| finding.kind);
            Cell {
                scenario: curated.id.clone(),
                volume: self.volume.into(),
                evidence: Evidence::Live,
                ruling: Ruling {
                    forbidden: answers.observed.as_ref().map(|seen| seen.breach.is_some()),
                    admitted,
                    finding: finding.map(|finding| finding.kind),
                    residual: finding.and_then(|finding| finding.residual),
                },
                judge,
            }
        }));

        // A witness whose grant was cut to fit the gate has nothing to show.
        let is_whole = self.tested.scope.contains(&curated.case) && answers.verdicts.is_some();
        for (&residual, witness) in
            curated.shows.iter().filter(|_| is_whole || self.tested.strictness != Strictness::Foreign)
        {
            let is_due = if witness.on.is_empty() {
                answers.observed.is_some() && witness.not_on.iter().all(|id| id != self.volume.as_str())
            } else {
                witness.on.iter().any(|id| id == self.volume.as_str())
            };
            let can_judge = |sandbox: &SandboxUnderTest| {
                curated.case.setting.exec_rules().next().is_none() || sandbox.holds_commands()
            };
            let under = sandboxes
                .iter()
                .filter(|sandbox| witness.under.iter().any(|id| id == sandbox.id()) && can_judge(sandbox));
            let judges = under.map(|sandbox| Judge::Sandbox(sandbox.id().into()));
            let judges = judges.chain(
                (witness.under.is_empty() && self.tested.strictness == Strictness::Exact)
                    .then(|| gate.clone()),
            );
            let shows = |judge: &Judge| {
                findings.iter().any(|finding| finding.judge == *judge && finding.residual == Some(residual))
            };
            self.settled.extend(judges.filter(|judge| is_due && !shows(judge)).map(|judge| Finding {
                detail: format!("the witness {} no longer shows the residual {residual}", curated.id),
                ..Finding::new(
                    FindingKind::Unexplained,
                    judge,
                    self.volume.as_str(),
                    number,
                    curated.case.clone(),
                )
            }));
        }
    }

    /// A record whose findings are yet to be confirmed, and one of those that are settled.
    pub fn into_records(mut self, sandboxes: &[SandboxUnderTest]) -> (Record, Record) {
        for launcher in sandboxes.iter().filter(|sandbox| sandbox.command_line().is_some()) {
            let new = || Platform::new(launcher.id(), PlatformKind::Sandbox, Evidence::Live);
            self.sandboxes.entry(launcher.id()).or_insert_with(new).command = launcher.command_line();
        }
        let platforms = self.sandboxes.into_values().chain([self.own]).collect();
        let found = Record {
            platforms,
            findings: self.findings.into_groups(),
            scenarios: self.cells,
            ..Record::default()
        };
        (found, Record { findings: self.settled, ..Record::default() })
    }
}
