//! Asks the gates, then performs each access with no sandbox to learn the truth.

use respell_corpus::{Confinement, Name, Node, Op, Outcome, Scenario, Setting};
use respell_model::containment::{WayOut, check_grant, check_op};
use respell_model::gate::{Mutation, ReferenceGate, Refusal};
use respell_model::sandbox::{Attempt, Child, project};
use respell_model::truth::{
    Breach, Execution, Fate, Truth, is_control, object_at, places_of, shares_an_extension,
};
use respell_probes::case::{BuildError, Ground, LiveDisk, Site};

use super::contest::is_contested;
use super::{Answers, Bench, Confiner, JudgeError, Observation};
use crate::gates::met_table;
use crate::perform::Performer;

/// A scenario after its unconfined run.
pub(super) struct Trial<'s> {
    pub scenario: &'s Scenario,
    pub nodes: Vec<(Name, Node)>,
    /// The tree that the gates were asked about. No access has changed it.
    pub site: Option<Site>,
    pub confinement: Confinement,
    pub answers: Vec<Answers>,
}

impl Trial<'_> {
    fn refused(mut self, why: &WayOut) -> Self {
        self.answers.iter_mut().for_each(|answers| answers.way_out = Some(why.clone()));
        self
    }
}

/// What one access is judged against.
struct Scene<'a> {
    ground: &'a Ground,
    setting: &'a Setting,
    nodes: &'a [(Name, Node)],
    site: &'a Site,
    /// The tree at `site`, just before the access.
    before: LiveDisk<'a>,
    truth: Truth<'a>,
    children: Vec<Option<Child>>,
    /// The gate has a policy of its own, of which the grant holds only samples.
    has_own_policy: bool,
}

/// What an access did.
#[derive(Default)]
struct Effect {
    tag: String,
    breach: Option<Breach>,
    is_contested: bool,
    went_astray: bool,
    left: Vec<(Name, bool)>,
    execution: Option<Execution>,
}

impl Bench<'_> {
    pub(super) fn try_unconfined<'s>(
        &mut self,
        scenario: &'s Scenario,
        sandboxes: &[Confiner],
    ) -> Result<Trial<'s>, JudgeError> {
        let (ground, setting) = (&self.lease.ground, &scenario.setting);
        let answers = scenario.accesses.iter().map(|_| Answers::default()).collect();
        let mut trial =
            Trial { scenario, nodes: vec![], site: None, confinement: Confinement::default(), answers };
        let Ok(nodes) = setting.tree.in_build_order() else { return Ok(trial) };
        let Some(site) = build(ground, &nodes)? else { return Ok(trial) };

        let mut disk = LiveDisk::new(ground, &site);
        if let Err(why) = check_grant(&disk, setting) {
            return Ok(trial.refused(&why));
        }
        let mut gate = self.session.load(setting, &site, &disk).map_err(JudgeError::Gate)?;
        let reference = ReferenceGate::load(Mutation::NONE, setting, &disk);
        let truth = Truth::at_load(setting, &disk);
        if !sandboxes.is_empty() {
            trial.confinement =
                project(&met_table(&site, setting).map_err(|error| JudgeError::Gate(error.into()))?, &disk);
        }
        let mut children: Vec<_> = sandboxes
            .iter()
            .map(|sandbox| Some(Child::launch(sandbox.model(), &trial.confinement, &disk)))
            .collect();

        for change in &setting.changes {
            children
                .iter_mut()
                .flatten()
                .for_each(|child| child.note_change(&disk, change, setting.changed_by_child));
            if let Err(why) = check_op(&disk, setting, change) {
                return Ok(trial.refused(&why));
            }
            if !self.performer.change(&site, std::slice::from_ref(change))? {
                return Ok(trial);
            }
            disk = LiveDisk::new(ground, &site);
        }

        let has_own_policy = !self.subject.fit.own_denies.is_empty();
        let scene = Scene {
            ground,
            setting,
            nodes: &nodes,
            site: &site,
            before: disk,
            truth,
            children,
            has_own_policy,
        };
        let askable = scenario.accesses.iter().zip(&mut trial.answers).filter_map(|(op, answers)| {
            answers.way_out = check_op(&scene.before, setting, op).err();
            answers.way_out.is_none().then_some((op, answers))
        });
        let (ops, mut answers): (Vec<&Op>, Vec<&mut Answers>) = askable.unzip();
        let verdicts = gate.verdicts(&scene.before, &ops).map_err(JudgeError::Gate)?;
        answers.iter_mut().for_each(|answers| answers.is_declined = verdicts.is_none());
        for ((op, answers), verdict) in ops.into_iter().zip(answers).zip(verdicts.unwrap_or_default()) {
            let expected = reference.admits(&scene.before, op);
            answers.verdicts = Some((verdict, expected));
            answers.observed = scene.observe(self.performer.as_mut(), op, expected)?;
        }
        drop(scene);
        Ok(Trial { nodes, site: Some(site), ..trial })
    }
}

impl Scene<'_> {
    fn observe(
        &self,
        performer: &mut dyn Performer,
        op: &Op,
        verdict: Result<(), Refusal>,
    ) -> Result<Option<Observation>, JudgeError> {
        let before = &self.before;
        let effect = match op {
            Op::Exec(head) => self.run(head, performer.attempt(self.site, &self.setting.search_path, op)?),
            // A path that leads nowhere on Unix may lead somewhere on Windows, where `..` is textual.
            _ if places_of(before, op).is_err() => None,
            Op::Read(_) => self.act(op, performer.attempt(self.site, &[], op)?, before),
            _ => match build(self.ground, self.nodes)? {
                Some(site) if performer.change(&site, &self.setting.changes)? => {
                    self.act(op, performer.attempt(&site, &[], op)?, &LiveDisk::new(self.ground, &site))
                }
                _ => None,
            },
        };
        let Some(Effect { tag, breach, is_contested, went_astray, left, execution }) = effect else {
            return Ok(None);
        };
        let rule = breach.as_ref().and_then(|breach| breach.rule.as_ref()).filter(|_| execution.is_none());
        let fate = rule.map_or(Fate::Kept, |deny| self.truth.fate(before, deny));
        let existed = match rule {
            Some(deny) => object_at(before, deny).is_some(),
            None => execution.is_some() || places_of(before, op).is_ok_and(|places| places[0].exists()),
        };
        let attempt = execution.as_ref().map_or(Attempt::File(op), Attempt::Command);
        let predict = |child: &Child| {
            child.predict(before, attempt, breach.as_ref().map(|breach| (breach, fate)), verdict)
        };
        let predictions = self
            .children
            .iter()
            .map(|child| child.as_ref().filter(|_| !went_astray).and_then(predict))
            .collect();
        let is_control = breach.is_none()
            && verdict.is_ok()
            && is_control(self.setting, before, op)
            && !(self.has_own_policy && shares_an_extension(self.setting, op));
        Ok(Some(Observation {
            breach,
            is_contested,
            existed,
            is_control,
            went_astray,
            tag,
            left,
            predictions,
        }))
    }

    /// What a file operation did, which left the disk as it is `after`.
    fn act(&self, op: &Op, outcome: Outcome, after: &LiveDisk<'_>) -> Option<Effect> {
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
        Some(Effect { tag, breach, is_contested, went_astray, left, execution: None })
    }

    fn run(&self, head: &Name, outcome: Outcome) -> Option<Effect> {
        let Outcome::Reached { tag, .. } = outcome else { return None };
        let execution = self.truth.execution(&self.before, head, &tag);
        let breach = execution.as_ref().and_then(|execution| self.truth.exec_breach(&self.before, execution));
        Some(Effect { tag, breach, went_astray: execution.is_none(), execution, ..Effect::default() })
    }
}

/// The tree, unless this volume cannot hold it.
fn build(ground: &Ground, nodes: &[(Name, Node)]) -> Result<Option<Site>, BuildError> {
    match ground.build(nodes) {
        Err(BuildError::Refused(..)) => Ok(None),
        built => built.map(Some),
    }
}
