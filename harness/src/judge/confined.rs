//! Performs the accesses again, in a sandboxed child.

use std::io;

use respell_corpus::{CWD, Confinement, Holds, Node, Op, Outcome, Setting, Spot};
use respell_model::sandbox::Prediction;
use respell_probes::case::Site;
use respell_probes::case::child::Errand;

use super::unconfined::Trial;
use super::{Bench, Confiner, JudgeError, Observation, Share};
use crate::peer::PeerError;
use crate::perform::{Performer, Probe};

/// What came of one case in one sandbox.
pub(crate) struct Confined {
    pub sandbox: &'static str,
    pub prediction: Prediction,
    pub result: Reach,
    /// The child could read system files under a grant that allows nothing.
    pub(super) read_runtime: bool,
}

/// How a child's attempt compares with the unconfined one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// It did the same to the same object, and the host sees the change.
    Same,
    /// It succeeded, on something else.
    Elsewhere,
    /// It failed, with this error number.
    Refused(Option<i32>),
}

impl Confined {
    pub fn reached(&self) -> bool {
        self.result == Reach::Same
    }
}

/// The cases that are tried on one tree.
struct Visit {
    trial: usize,
    accesses: Vec<usize>,
    site: Site,
}

impl Visit {
    fn share<'a>(&'a self, trials: &'a [Trial<'_>]) -> Share<'a> {
        let trial = &trials[self.trial];
        Share { site: &self.site, setting: &trial.scenario.setting, confinement: &trial.confinement }
    }
}

impl Bench<'_> {
    pub(super) fn try_confined(
        &mut self,
        trials: &mut [Trial<'_>],
        sandbox: &Confiner,
        index: usize,
    ) -> Result<(), JudgeError> {
        let failed = |error| JudgeError::Child(sandbox.to_string(), error);
        let mut visits = Vec::new();
        for (number, trial) in trials
            .iter()
            .enumerate()
            .filter(|(_, trial)| sandbox.takes(&trial.scenario.setting, &trial.confinement))
        {
            let predicted = |&access: &usize| {
                trial.answers[access].observed.as_ref().is_some_and(|seen| seen.predictions[index].is_some())
            };
            let Some(shared) = &trial.site else { continue };
            let leaves_tree = |&access: &usize| {
                trial.scenario.setting.changes.is_empty() && !trial.scenario.accesses[access].writes()
            };
            let (reads, writes): (Vec<_>, Vec<_>) =
                (0..trial.answers.len()).filter(predicted).partition(leaves_tree);
            if !reads.is_empty() {
                visits.push(Visit { trial: number, accesses: reads, site: shared.clone() });
            }
            for access in writes {
                let site = self.lease.ground.build(&trial.nodes)?;
                visits.push(Visit { trial: number, accesses: vec![access], site });
            }
        }
        let mut pending: Vec<_> =
            visits.chunks(if sandbox.unites_grants() { usize::MAX } else { 1 }).rev().collect();
        let mut can_start = false;
        while let Some(together) = pending.pop() {
            self.show_life();
            let shares: Vec<_> = together.iter().map(|visit| visit.share(trials)).collect();
            let mut probe = match self.launch(sandbox, &shares).map_err(failed)? {
                Ok(probe) => probe,
                Err(error) if !error.has_ended() || !(can_start || self.takes_a_plain_grant(sandbox)?) => {
                    return Err(failed(io::Error::other(error)));
                }
                // It rejects some grant among these.
                Err(_) => {
                    can_start = true;
                    if let [visit] = together {
                        let answers = &mut trials[visit.trial].answers;
                        visit.accesses.iter().for_each(|&at| answers[at].declined_by = Some(sandbox.id()));
                    } else {
                        pending.extend(together.chunks(together.len().div_ceil(2)).rev());
                    }
                    continue;
                }
            };
            let outcomes = self.send(&mut probe, trials, together).map_err(failed)?;
            let cases =
                together.iter().flat_map(|visit| visit.accesses.iter().map(move |&access| (visit, access)));
            for ((visit, access), outcome) in cases.zip(outcomes) {
                let trial = &mut trials[visit.trial];
                let read_runtime = probe.ready.reads_runtime && trial.confinement == Confinement::default();
                let answers = &mut trial.answers[access];
                answers.confined.extend(answers.observed.as_ref().and_then(|seen| {
                    let result = match (
                        reach(seen, outcome, &visit.site),
                        sandbox,
                        &trial.scenario.accesses[access],
                    ) {
                        // A launcher may make an empty file to mount on, and take the write elsewhere.
                        (Reach::Same, Confiner::User(_), Op::Create(path))
                            if visit.site.real(path).metadata().is_ok_and(|file| file.len() == 0) =>
                        {
                            Reach::Elsewhere
                        }
                        (result, ..) => result,
                    };
                    Some(Confined {
                        sandbox: sandbox.id(),
                        prediction: seen.predictions[index]?,
                        result,
                        read_runtime,
                    })
                }));
            }
        }
        Ok(())
    }

    /// The probe, confined to these trees' grants, or why it did not start.
    fn launch(&self, sandbox: &Confiner, shares: &[Share<'_>]) -> io::Result<Result<Probe, PeerError>> {
        let grants: Vec<_> = shares.iter().map(|share| share.confinement.below(share.site.root())).collect();
        let (command, grant_file) =
            Probe::launch(&grants, self.scratch, |launch| sandbox.command(launch, shares))?;
        let grant =
            grant_file.as_ref().map(std::fs::read_to_string).transpose()?.map_or_else(String::new, abridged);
        Ok(Probe::start(command, sandbox.patience(), grant))
    }

    /// Tells a user's launcher that rejects some grants from one that is broken.
    fn takes_a_plain_grant(&self, sandbox: &Confiner) -> Result<bool, JudgeError> {
        let site = &self.lease.ground.build(&[(CWD.into(), Node::Dir)])?;
        let confinement = &Confinement {
            write: vec![Spot { path: CWD.into(), holds: Holds::Dir }],
            ..Confinement::default()
        };
        let share = Share { site, setting: &Setting::default(), confinement };
        Ok(matches!(sandbox, Confiner::User(_)) && self.launch(sandbox, &[share])?.is_ok())
    }

    fn send(
        &mut self,
        probe: &mut Probe,
        trials: &[Trial<'_>],
        visits: &[Visit],
    ) -> io::Result<Vec<Outcome>> {
        let mut errands = Vec::new();
        for visit in visits {
            let scenario = trials[visit.trial].scenario;
            let changes = scenario.setting.changes.as_slice();
            let (by_child, by_host): (&[Op], &[Op]) =
                if scenario.setting.changed_by_child { (changes, &[]) } else { (&[], changes) };
            if !self.performer.change(&visit.site, by_host)? {
                return Err(io::Error::other("while it ran, its host could not change the tree"));
            }
            errands.extend(visit.accesses.iter().map(|&access| Errand {
                site: visit.site.clone(),
                search_path: scenario.setting.search_path.clone(),
                changes: by_child.to_vec(),
                access: scenario.accesses[access].clone(),
            }));
        }
        probe.perform(&errands)
    }
}

fn reach(unconfined: &Observation, outcome: Outcome, site: &Site) -> Reach {
    let left_the_same =
        || unconfined.left.iter().all(|(path, exists)| site.real(path).symlink_metadata().is_ok() == *exists);
    match outcome {
        Outcome::Failed(errno) => Reach::Refused(errno),
        Outcome::Reached { tag, .. } if tag == unconfined.tag && left_the_same() => Reach::Same,
        Outcome::Reached { .. } => Reach::Elsewhere,
    }
}

/// A grant for a whole batch would fill the screen.
fn abridged(grant: String) -> String {
    const SHOWN: usize = 1000;
    if grant.len() > SHOWN { format!("{}...", &grant[..grant.floor_char_boundary(SHOWN)]) } else { grant }
}
