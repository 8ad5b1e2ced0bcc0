//! Puts cases to a gate, to the kernel and to sandboxed children, and compares the answers.

mod compare;
mod confined;
mod mount;
mod program;
mod sandbox;
mod shrink;
mod simpler;
mod unconfined;

use std::cell::Cell;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use respell_corpus::{Case, Causes, Confinement, Name, Scenario, VolumeId};
use respell_model::containment::WayOut;
use respell_model::gate::Refusal;
use respell_model::sandbox::Prediction;
use respell_model::truth::Breach;
use respell_platforms::volume::MountError;
use respell_platforms::{Scratch, interrupt};
use respell_probes::case::BuildError;
use respell_reports::record::Finding;

use crate::gates::{GateError, GateUnderTest, Session, Verdict};
use crate::perform::{self, InProcess, Performer};
pub(crate) use confined::Confined;
pub(crate) use mount::{Mount, Mounter};
pub(crate) use sandbox::{LAUNCHER, Launcher, SandboxUnderTest, TreeGrant, grant_file};

/// Why cases could not be judged.
#[derive(Debug, thiserror::Error)]
pub enum JudgeError {
    /// The gate under test gave no answer.
    #[error("the gate failed: {0}")]
    Gate(GateError),
    /// The volume could not be made.
    #[error(transparent)]
    Mount(#[from] MountError),
    /// The volume is full or broken.
    #[error(transparent)]
    Build(#[from] BuildError),
    /// A sandboxed child gave no answer.
    #[error("the {0} failed: {1}")]
    Child(String, io::Error),
    /// The performer of a case gave no answer.
    #[error("the probe failed: {0}")]
    Probe(#[from] io::Error),
    /// A saved case might not keep to its directory.
    #[error("the case is refused: {0}")]
    Refused(WayOut),
    /// A signal asked the run to stop.
    #[error("interrupted")]
    Interrupted,
}

/// Judges cases on a volume of its own.
pub(crate) struct Worker<'a> {
    volume: VolumeId,
    mounter: Mounter<'a>,
    /// These two come before the mount, so that they end before the volume is unmounted.
    session: Box<dyn Session>,
    performer: Box<dyn Performer>,
    mount: Mount,
    scratch: &'a Scratch,
    tested: &'a GateUnderTest,
    /// Called now and then, so that a guest with a slow gate is not taken for hung.
    pulse: &'a dyn Fn(),
    last_pulse: Cell<Instant>,
}

/// Which of a scenario's writes are performed. Each needs a tree of its own, which is most of a run's cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writes {
    All,
    /// Those on which the gate differs from the reference gate.
    Doubtful,
}

/// All the answers about one case.
#[derive(Default)]
pub(crate) struct Answers {
    /// The verdicts of the gate under test and of the reference gate, if the case could be put.
    pub verdicts: Option<(Verdict, Result<(), Refusal>)>,
    /// What the unconfined kernel did, unless the operation failed by itself.
    pub observed: Option<Observation>,
    /// One for each sandbox that ran the case.
    pub confined: Vec<Confined>,
    /// Why it was not performed, if it might not have kept to its directory.
    pub way_out: Option<WayOut>,
    /// Whether the gate did not take its grant.
    pub is_declined: bool,
    /// The launcher, if that did not.
    pub declined_by: Option<&'static str>,
    /// Whether it is a write that was asked, and was not [doubtful](Writes::Doubtful).
    pub is_spared: bool,
}

/// An operation that succeeded with no sandbox.
#[derive(Default)]
pub(crate) struct Observation {
    /// How it went against the grant, if it did.
    pub breach: Option<Breach>,
    /// What is unusual about it. A breach has these among its causes.
    pub circumstances: Causes,
    /// The breach rests on a deny beating an allow that is as narrow.
    is_contested: bool,
    /// Whether the denied name, or else the one asked for, existed before.
    existed: bool,
    pub is_control: bool,
    /// The probe reached another object than the one that its path was found to lead to.
    went_astray: bool,
    /// What a program was sent.
    sent: String,
    /// What the object said it was.
    tag: String,
    /// The places that it acted on, and whether each was there afterwards.
    left: Vec<(Name, bool)>,
    /// For each sandbox, what the model expects of it.
    predictions: Vec<Option<Prediction>>,
}

impl<'a> Worker<'a> {
    pub fn new(
        volume: VolumeId,
        mounter: Mounter<'a>,
        scratch: &'a Scratch,
        tested: &'a GateUnderTest,
        pulse: &'a dyn Fn(),
    ) -> Result<Self, JudgeError> {
        Ok(Self {
            volume,
            mounter,
            performer: Box::new(InProcess),
            mount: Mount::new(mounter)?,
            scratch,
            tested,
            session: tested.open().map_err(JudgeError::Gate)?,
            pulse,
            last_pulse: Instant::now().into(),
        })
    }

    /// From now on the kernel keeps cases to the volume, where it can. This is for cases from a file.
    pub fn confine(&mut self) -> Result<(), JudgeError> {
        self.performer = perform::kept_to(self.directory(), self.scratch)?;
        Ok(())
    }

    /// Whether a mask on a directory covers all its spellings.
    pub fn masks_directories(&self) -> bool {
        self.mount.builder.has_one_entry_a_directory()
    }

    /// A directory on the volume.
    pub fn directory(&self) -> &Path {
        self.mount.mounted.root()
    }

    /// What sandboxes are given for this case.
    pub fn confinement(
        &mut self,
        case: &Case,
        sandboxes: &[SandboxUnderTest],
    ) -> Result<Confinement, JudgeError> {
        Ok(self.try_unconfined(&case.clone().into(), sandboxes, Writes::All)?.confinement)
    }

    fn renew_if_full(&mut self) -> Result<(), JudgeError> {
        if self.mount.is_full() {
            if self.tested.scope.program.is_some() {
                self.session = self.tested.open().map_err(JudgeError::Gate)?;
            }
            self.mount.renew(self.mounter)?;
        }
        Ok(())
    }

    fn show_life(&self) {
        if self.last_pulse.get().elapsed() > Duration::from_secs(1) {
            self.last_pulse.set(Instant::now());
            (self.pulse)();
        }
    }

    /// The answers about each access of each scenario. One child of each sandbox serves them all.
    pub fn examine(
        &mut self,
        scenarios: &[&Scenario],
        sandboxes: &[SandboxUnderTest],
        writes: Writes,
    ) -> Result<Vec<Vec<Answers>>, JudgeError> {
        self.renew_if_full()?;
        let mut batch = Vec::new();
        for scenario in scenarios {
            if interrupt::requested() {
                return Err(JudgeError::Interrupted);
            }
            self.show_life();
            batch.push(self.try_unconfined(scenario, sandboxes, writes)?);
            self.mount.builder.unmount_all();
        }
        for (index, sandbox) in sandboxes.iter().enumerate() {
            self.try_confined(&mut batch, sandbox, index, index + 1 == sandboxes.len())?;
        }
        self.mount.mounted.check_room()?;
        Ok(batch.into_iter().map(|examined| examined.answers).collect())
    }

    /// The findings of one case, run with no other beside it.
    pub fn alone(
        &mut self,
        case: &Case,
        number: u64,
        sandboxes: &[SandboxUnderTest],
    ) -> Result<Vec<Finding>, JudgeError> {
        let scenario = Scenario::from(case.clone());
        let answers = self.examine(&[&scenario], sandboxes, Writes::All)?;
        Ok(answers.iter().flatten().flat_map(|answers| self.compare(&scenario, 0, number, answers)).collect())
    }
}
