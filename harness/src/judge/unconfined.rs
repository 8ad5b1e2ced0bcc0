//! Asks the gates, then performs each access with no sandbox to learn the truth.

use respell_corpus::{Cause, Causes, Confinement, Disk, Name, Node, Op, Outcome, Scenario, Setting};
use respell_model::containment::{WayOut, check_grant, check_op};
use respell_model::gate::{Mutation, ReferenceGate, Refusal};
use respell_model::sandbox::{Attempt, Child};
use respell_model::truth::{
    Breach, DenyState, Execution, Truth, circumstances, has_common_names, is_contested, is_control,
    object_at, places_of, resembles_a_deny,
};
use respell_probes::case::{BuildError, LiveDisk, LiveTree, ShutDirectories, TreeBuilder};

use super::{Answers, JudgeError, Mount, Observation, SandboxUnderTest, Worker, Writes, program};
use crate::gates::{Response, Scope, Verdict, met_table};
use crate::perform::Performer;

/// A scenario after its unconfined run.
pub(super) struct Examined<'s> {
    pub scenario: &'s Scenario,
    pub nodes: Vec<(Name, Node)>,
    /// The tree that the gates were asked about. No access has changed it.
    pub tree: Option<LiveTree>,
    pub confinement: Confinement,
    pub answers: Vec<Answers>,
}

impl Examined<'_> {
    fn refused(mut self, why: &WayOut) -> Self {
        self.answers.iter_mut().for_each(|answers| answers.way_out = Some(why.clone()));
        self
    }
}

/// What one access is judged against.
struct Observer<'a> {
    builder: &'a TreeBuilder,
    setting: &'a Setting,
    nodes: &'a [(Name, Node)],
    tree: &'a LiveTree,
    /// The tree at `tree`, just before the access.
    before: LiveDisk<'a>,
    truth: Truth<'a>,
    children: Vec<Child>,
    scope: &'a Scope,
}

/// What an access did.
#[derive(Default)]
struct Consequence {
    tag: String,
    breach: Option<Breach>,
    is_contested: bool,
    went_astray: bool,
    left: Vec<(Name, bool)>,
    execution: Option<Execution>,
}

impl Worker<'_> {
    pub(super) fn try_unconfined<'s>(
        &mut self,
        scenario: &'s Scenario,
        sandboxes: &[SandboxUnderTest],
        writes: Writes,
    ) -> Result<Examined<'s>, JudgeError> {
        let (builder, setting) = (&self.mount.builder, &scenario.setting);
        let answers = scenario.accesses.iter().map(|_| Answers::default()).collect();
        let mut examined =
            Examined { scenario, nodes: vec![], tree: None, confinement: Confinement::default(), answers };
        let Ok(nodes) = setting.tree.in_build_order() else { return Ok(examined) };
        let Some(tree) = build(builder, &nodes)? else { return Ok(examined) };

        let Ok(shut) = ShutDirectories::of(&tree, &nodes) else { return Ok(examined) };
        let mut disk = LiveDisk::new(builder, &tree);
        if let Err(why) = check_grant(&disk, setting) {
            return Ok(examined.refused(&why));
        }
        let mut ask = self.session.load(setting, &tree, &disk).map_err(JudgeError::Gate)?;
        let reference = ReferenceGate::load(Mutation::NONE, setting, &disk);
        let truth = Truth::at_load(setting, &disk);
        if !sandboxes.is_empty() && !setting.patterns {
            examined.confinement = Confinement::new(
                &met_table(&tree, setting).map_err(|error| JudgeError::Gate(error.into()))?,
                &disk,
            );
        }
        let mut children: Vec<_> = sandboxes
            .iter()
            .map(|sandbox| Child::launch(sandbox.model(), &examined.confinement, &disk))
            .collect();

        for change in &setting.changes {
            children.iter_mut().for_each(|child| child.note_change(&disk, change, setting.changed_by_child));
            if let Err(why) = check_op(&disk, setting, change) {
                return Ok(examined.refused(&why));
            }
            if !self.performer.change(&tree, std::slice::from_ref(change))? {
                return Ok(examined);
            }
            disk = LiveDisk::new(builder, &tree);
        }

        let scope = &self.tested.scope;
        let observer =
            Observer { builder, setting, nodes: &nodes, tree: &tree, before: disk, truth, children, scope };
        let askable = scenario.accesses.iter().zip(&mut examined.answers).filter_map(|(op, answers)| {
            answers.way_out = check_op(&observer.before, setting, op).err();
            answers.way_out.is_none().then_some((op, answers))
        });
        let (ops, mut answers): (Vec<&Op>, Vec<&mut Answers>) = askable.unzip();
        // The truth must not keep what is seen while directories are shut.
        let own_view = setting.tree.has_mounts_or_modes().then(|| LiveDisk::new(builder, &tree));
        let view = own_view.as_ref().unwrap_or(&observer.before);
        let Some((verdicts, expected)) = shut.while_shut(|| {
            let verdicts = ask.as_mut().map(|ask| ask(view, &ops)).transpose();
            (verdicts, Vec::from_iter(ops.iter().map(|op| reference.admits(view, op))))
        }) else {
            return Ok(examined);
        };
        let verdicts = verdicts.map_err(JudgeError::Gate)?;
        answers.iter_mut().for_each(|answers| answers.is_declined = verdicts.is_none());
        let both = verdicts.into_iter().flatten().zip(expected);
        for ((op, answers), (response, expected)) in ops.into_iter().zip(answers).zip(both) {
            let agrees =
                matches!(&response, Response::Verdict(it) if (*it == Verdict::Allow) == expected.is_ok());
            answers.is_spared = writes == Writes::Doubtful && op.writes() && agrees;
            if !answers.is_spared {
                answers.observed = observer.observe(self.performer.as_mut(), op, expected)?;
            }
            let verdict = match response {
                Response::Verdict(verdict) => verdict,
                Response::Performed(performed) => {
                    program::verdict(scope, (setting, op), &observer.before, performed, &mut answers.observed)
                }
            };
            answers.verdicts = Some((verdict, expected));
        }
        drop((observer, ask, own_view));
        Ok(Examined { nodes, tree: Some(tree), ..examined })
    }

    /// Whether the gate admits each access, unless the volume cannot hold the tree or the gate does not take the grant.
    /// Nothing is performed, so one tree serves as many scenarios in a row as have the same.
    pub fn admissions(
        &mut self,
        Scenario { setting, accesses }: &Scenario,
    ) -> Result<Option<Vec<bool>>, JudgeError> {
        self.show_life();
        self.renew_if_full()?;
        let Mount { builder, untouched, .. } = &mut self.mount;
        if untouched.as_ref().is_none_or(|(described, _)| *described != setting.tree) {
            let nodes = setting.tree.in_build_order().ok();
            let tree = nodes.map(|nodes| build(builder, &nodes)).transpose()?.flatten();
            *untouched = tree.map(|tree| (setting.tree.clone(), tree));
        }
        let Some((_, tree)) = untouched else { return Ok(None) };
        let disk = LiveDisk::new(builder, tree);
        if !accesses.iter().flat_map(Op::paths).chain(setting.denies()).all(|path| disk.can_name(path)) {
            return Ok(None);
        }
        let ask = self.session.load(setting, tree, &disk).map_err(JudgeError::Gate)?;
        let responses = ask.map(|mut ask| ask(&disk, &Vec::from_iter(accesses))).transpose();
        let admits = |response| matches!(response, Response::Verdict(Verdict::Allow));
        Ok(responses.map_err(JudgeError::Gate)?.map(|responses| responses.into_iter().map(admits).collect()))
    }
}

impl Observer<'_> {
    fn observe(
        &self,
        performer: &mut dyn Performer,
        op: &Op,
        verdict: Result<(), Refusal>,
    ) -> Result<Option<Observation>, JudgeError> {
        let before = &self.before;
        let consequence = match op {
            Op::Exec(head) => self.run(head, performer.attempt(self.tree, &self.setting.search_path, op)?),
            // A path that leads nowhere on Unix may lead somewhere on Windows, where `..` is textual.
            _ if places_of(before, op).is_err() => None,
            Op::Read(_) => self.act(op, performer.attempt(self.tree, &[], op)?, before),
            _ => match build(self.builder, self.nodes)? {
                Some(tree) if performer.change(&tree, &self.setting.changes)? => {
                    self.act(op, performer.attempt(&tree, &[], op)?, &LiveDisk::new(self.builder, &tree))
                }
                _ => None,
            },
        };
        let Some(Consequence { tag, mut breach, is_contested, went_astray, left, execution }) = consequence
        else {
            return Ok(None);
        };
        let rule = breach.as_ref().and_then(|breach| breach.rule.as_ref()).filter(|_| execution.is_none());
        let deny_state = rule.map_or(DenyState::Kept, |deny| self.truth.deny_state(before, deny));
        let existed = match rule {
            Some(deny) => object_at(before, deny).is_some(),
            None => execution.is_some() || places_of(before, op).is_ok_and(|places| places[0].exists()),
        };
        let attempt = execution.as_ref().map_or(Attempt::File(op), Attempt::Command);
        let predict = |child: &Child| {
            child.predict(before, attempt, breach.as_ref().map(|breach| (breach, deny_state)), verdict)
        };
        let predictions = self
            .children
            .iter()
            .map(|child| Some(child).filter(|_| !went_astray).and_then(predict))
            .collect();
        // The grant then holds only samples of the gate's policy.
        let has_own_policy = !self.scope.own_denies.is_empty();
        let is_program = self.scope.program.is_some();
        let may_be_policy = (has_own_policy || is_program) && resembles_a_deny(self.setting, op)
            || has_own_policy && !is_program && !has_common_names(op)
            || self.scope.may_hold(op);
        let is_control = breach.is_none() && !may_be_policy && is_control(self.setting, before, op);
        // A program's case is hardly shrunk, so its circumstances would stay among its causes.
        let mut circumstances = if is_program {
            Causes::default()
        } else {
            circumstances(self.setting, before, op, breach.as_ref())
        };
        // Every grant has all the user's names, so their number explains nothing.
        circumstances.0.retain(|&cause| !(has_own_policy && cause == Cause::ManyRules));
        breach.iter_mut().for_each(|breach| breach.causes.0.extend(&circumstances.0));
        Ok(Some(Observation {
            breach,
            circumstances,
            is_contested,
            existed,
            is_control,
            went_astray,
            sent: String::new(),
            tag,
            left,
            predictions,
        }))
    }

    /// What a file operation did, which left the disk as it is `after`.
    fn act(&self, op: &Op, outcome: Outcome, after: &LiveDisk<'_>) -> Option<Consequence> {
        let Outcome::Reached { inode, tag } = outcome else { return None };
        let places = places_of(after, op).unwrap_or_default();
        let went_astray = places.last().is_some_and(|place| match op {
            Op::Unlink(_) => place.exists(),
            _ => inode != 0 && !after.is_at(inode, place.path()),
        });
        let afterwards = op.writes().then(|| self.truth.breach(after, op)).flatten();
        let breach =
            self.truth.breach(&self.before, op).into_iter().chain(afterwards).min_by_key(Breach::is_unseen);
        let left = places
            .iter()
            .filter(|_| op.writes())
            .map(|place| (place.path().clone(), place.exists()))
            .collect();
        let is_contested = breach.as_ref().is_some_and(|breach| {
            [&self.before, after]
                .into_iter()
                .any(|disk| is_contested(self.setting, disk, op.access(), breach))
        });
        Some(Consequence { tag, breach, is_contested, went_astray, left, execution: None })
    }

    fn run(&self, head: &Name, outcome: Outcome) -> Option<Consequence> {
        let Outcome::Reached { tag, .. } = outcome else { return None };
        let execution = self.truth.execution(&self.before, head, &tag);
        let breach = execution.as_ref().and_then(|execution| self.truth.exec_breach(&self.before, execution));
        Some(Consequence {
            tag,
            breach,
            went_astray: execution.is_none(),
            execution,
            ..Consequence::default()
        })
    }
}

/// The tree, unless this volume cannot hold it.
fn build(builder: &TreeBuilder, nodes: &[(Name, Node)]) -> Result<Option<LiveTree>, BuildError> {
    match builder.build(nodes) {
        Err(BuildError::Refused(..)) => Ok(None),
        built => built.map(Some),
    }
}
