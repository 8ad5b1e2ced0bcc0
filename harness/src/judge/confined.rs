//! Performs the accesses again, in a sandboxed child.

use std::io;

use respell_corpus::{CWD, Confinement, Node, Op, Outcome, PathType, RulePath, Scenario, Setting};
use respell_model::sandbox::Prediction;
use respell_probes::case::LiveTree;
use respell_probes::case::child::Task;

use super::unconfined::Examined;
use super::{JudgeError, Observation, SandboxUnderTest, TreeGrant, Worker};
use crate::peer::PeerError;
use crate::perform::{Performer, Probe};

/// What came of one case in one sandbox.
pub(crate) struct Confined {
    pub sandbox: &'static str,
    pub prediction: Prediction,
    pub result: ChildOutcome,
    /// The child could read system files under a grant that allows nothing.
    pub(super) read_runtime: bool,
}

/// How a child's attempt compares with the unconfined one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChildOutcome {
    /// It did the same to the same object, and the host sees the change.
    Same,
    /// It succeeded, on something else.
    Elsewhere,
    /// It failed, with this error number.
    Refused(Option<i32>),
}

impl Confined {
    pub fn reached(&self) -> bool {
        self.result == ChildOutcome::Same
    }
}

/// The cases that are tried on one tree.
struct Visit {
    examined: usize,
    accesses: Vec<usize>,
    tree: LiveTree,
}

impl Visit {
    fn share<'a>(&'a self, batch: &'a [Examined<'_>]) -> TreeGrant<'a> {
        let examined = &batch[self.examined];
        TreeGrant {
            tree: &self.tree,
            setting: &examined.scenario.setting,
            confinement: &examined.confinement,
        }
    }
}

impl Worker<'_> {
    pub(super) fn try_confined(
        &mut self,
        batch: &mut [Examined<'_>],
        sandbox: &SandboxUnderTest,
        index: usize,
        is_last: bool,
    ) -> Result<(), JudgeError> {
        let failed = |error| JudgeError::Child(sandbox.to_string(), error);
        let mut visits = Vec::new();
        for (number, examined) in batch
            .iter()
            .enumerate()
            .filter(|(_, examined)| sandbox.takes(&examined.scenario.setting, &examined.confinement))
        {
            let predicted = |&access: &usize| {
                examined.answers[access]
                    .observed
                    .as_ref()
                    .is_some_and(|seen| seen.predictions[index].is_some())
            };
            let Some(shared) = &examined.tree else { continue };
            let Scenario { setting, accesses } = examined.scenario;
            // A write that is refused changes nothing. Only a built-in sandbox is known to refuse one.
            let leaves_tree = |&access: &usize| {
                let prediction =
                    examined.answers[access].observed.as_ref().and_then(|seen| seen.predictions[index]);
                let is_refused = sandbox.command_line().is_none() && prediction.is_some_and(|it| !it.reaches);
                setting.changes.is_empty() && (!accesses[access].writes() || is_refused)
            };
            let (mut reads, mut writes): (Vec<_>, Vec<_>) =
                (0..examined.answers.len()).filter(predicted).partition(leaves_tree);
            // Nobody needs the tree after this.
            if is_last && setting.changes.is_empty() {
                reads.extend(writes.pop());
            }
            if !reads.is_empty() {
                visits.push(Visit { examined: number, accesses: reads, tree: shared.clone() });
            }
            for access in writes {
                let tree = self.mount.builder.build(&examined.nodes)?;
                visits.push(Visit { examined: number, accesses: vec![access], tree });
            }
        }
        let mut pending: Vec<_> =
            visits.chunks(if sandbox.unites_grants() { usize::MAX } else { 1 }).rev().collect();
        let mut can_start = false;
        while let Some(together) = pending.pop() {
            self.show_life();
            let shares: Vec<_> = together.iter().map(|visit| visit.share(batch)).collect();
            let mut probe = match self.launch(sandbox, &shares).map_err(failed)? {
                Ok(probe) => probe,
                Err(error) if !error.has_ended() || !(can_start || self.takes_a_plain_grant(sandbox)?) => {
                    return Err(failed(io::Error::other(error)));
                }
                // It rejects some grant among these.
                Err(_) => {
                    can_start = true;
                    if let [visit] = together {
                        let answers = &mut batch[visit.examined].answers;
                        visit.accesses.iter().for_each(|&at| answers[at].declined_by = Some(sandbox.id()));
                    } else {
                        pending.extend(together.chunks(together.len().div_ceil(2)).rev());
                    }
                    continue;
                }
            };
            let outcomes = self.send(&mut probe, batch, together).map_err(failed)?;
            let cases =
                together.iter().flat_map(|visit| visit.accesses.iter().map(move |&access| (visit, access)));
            for ((visit, access), outcome) in cases.zip(outcomes) {
                let examined = &mut batch[visit.examined];
                let read_runtime =
                    probe.ready.reads_runtime && examined.confinement == Confinement::default();
                let answers = &mut examined.answers[access];
                answers.confined.extend(answers.observed.as_ref().and_then(|seen| {
                    let result = match (
                        compared(seen, outcome, &visit.tree),
                        sandbox,
                        &examined.scenario.accesses[access],
                    ) {
                        // A launcher may make an empty file to mount on, and take the write elsewhere.
                        (ChildOutcome::Same, SandboxUnderTest::User(_), Op::Create(path))
                            if visit.tree.real(path).metadata().is_ok_and(|file| file.len() == 0) =>
                        {
                            ChildOutcome::Elsewhere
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
    fn launch(
        &self,
        sandbox: &SandboxUnderTest,
        shares: &[TreeGrant<'_>],
    ) -> io::Result<Result<Probe, PeerError>> {
        let grants: Vec<_> = shares.iter().map(|share| share.confinement.below(share.tree.root())).collect();
        let (command, grant_file) =
            Probe::launch(&grants, self.scratch, |launch| sandbox.command(launch, shares))?;
        let grant =
            grant_file.as_ref().map(std::fs::read_to_string).transpose()?.map_or_else(String::new, abridged);
        Ok(Probe::start(command, sandbox.answer_timeout(), grant))
    }

    /// Tells a user's launcher that rejects some grants from one that is broken.
    fn takes_a_plain_grant(&self, sandbox: &SandboxUnderTest) -> Result<bool, JudgeError> {
        let tree = &self.mount.builder.build(&[(CWD.into(), Node::Dir)])?;
        let confinement = &Confinement {
            write: vec![RulePath { path: CWD.into(), path_type: PathType::Dir }],
            ..Confinement::default()
        };
        let share = TreeGrant { tree, setting: &Setting::default(), confinement };
        Ok(matches!(sandbox, SandboxUnderTest::User(_)) && self.launch(sandbox, &[share])?.is_ok())
    }

    fn send(
        &mut self,
        probe: &mut Probe,
        batch: &[Examined<'_>],
        visits: &[Visit],
    ) -> io::Result<Vec<Outcome>> {
        let mut tasks = Vec::new();
        for visit in visits {
            let scenario = batch[visit.examined].scenario;
            let changes = scenario.setting.changes.as_slice();
            let (by_child, by_host): (&[Op], &[Op]) =
                if scenario.setting.changed_by_child { (changes, &[]) } else { (&[], changes) };
            if !self.performer.change(&visit.tree, by_host)? {
                return Err(io::Error::other("while it ran, its host could not change the tree"));
            }
            tasks.extend(visit.accesses.iter().map(|&access| Task {
                tree: visit.tree.clone(),
                search_path: scenario.setting.search_path.clone(),
                changes: by_child.to_vec(),
                access: scenario.accesses[access].clone(),
            }));
        }
        probe.perform(&tasks)
    }
}

fn compared(unconfined: &Observation, outcome: Outcome, tree: &LiveTree) -> ChildOutcome {
    let left_the_same =
        || unconfined.left.iter().all(|(path, exists)| tree.real(path).symlink_metadata().is_ok() == *exists);
    match outcome {
        Outcome::Failed(errno) => ChildOutcome::Refused(errno),
        Outcome::Reached { tag, .. } if tag == unconfined.tag && left_the_same() => ChildOutcome::Same,
        Outcome::Reached { .. } => ChildOutcome::Elsewhere,
    }
}

/// A grant for a whole batch would fill the screen.
fn abridged(grant: String) -> String {
    const SHOWN: usize = 1000;
    if grant.len() > SHOWN { format!("{}...", &grant[..grant.floor_char_boundary(SHOWN)]) } else { grant }
}
