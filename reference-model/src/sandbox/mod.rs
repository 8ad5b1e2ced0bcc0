//! What each built-in sandbox is expected to do, and why that may differ from the grant.

mod bwrap;
mod landlock;
mod seatbelt;
mod windows_acl;

use respell_corpus::{Confinement, Disk, Op, Residual, SandboxId};

use crate::gate::Refusal;
use crate::truth::{Breach, BreachKind, DenyState, Execution, places_of};
use crate::walk::Place;

/// One sandbox's mechanism, as it stands in a running child.
trait Mechanism {
    /// Whether enough is known of it to predict the attempt.
    fn is_known(&self, _disk: &dyn Disk, _attempt: Attempt<'_>) -> bool {
        true
    }

    /// Whether it lets the attempt through.
    fn admits(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> Result<(), Barrier>;

    /// The residual by which a file operation that it let through gets past a deny.
    fn leak(&self, disk: &dyn Disk, op: &Op, breach: &Breach, deny_state: DenyState) -> Option<Residual>;

    /// The residual by which a command that it let through gets past a deny.
    fn command_leak(&self, _breach: &Breach) -> Option<Residual> {
        Some(Residual::DenyBelowAllow)
    }

    /// The residual by which it lets through what lies outside every allow.
    fn overreach(&self) -> Option<Residual> {
        None
    }

    /// The residual by which it lets through a distinct name that the gate folds onto a deny.
    fn sibling(&self) -> Residual {
        Residual::DistinctSibling
    }

    /// Notes a change that is about to be made to the tree.
    fn note_change(&mut self, _disk: &dyn Disk, _change: &Op) {}
}

/// Why a mechanism stops an attempt: for a residual, or else because the grant says so.
type Barrier = Option<Residual>;

/// Something that succeeds with no sandbox.
#[derive(Clone, Copy)]
pub enum Attempt<'a> {
    /// An operation on files.
    File(&'a Op),
    /// A command.
    Command(&'a Execution),
}

/// What a sandboxed child should make of an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prediction {
    /// Whether it succeeds.
    pub reaches: bool,
    /// How that stands with the grant.
    pub accounting: Accounting,
}

/// How a sandbox's behaviour stands with the grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accounting {
    /// As the grant says.
    AsGranted,
    /// Otherwise, for this known reason.
    Residual(Residual),
    /// Otherwise, for no known reason.
    Unaccounted,
}

/// The model of a child that was launched on a tree.
pub struct Child {
    mechanism: Box<dyn Mechanism>,
    allows: Vec<Place>,
    files_restricted: bool,
    /// The child fails at a change of its own, and never tries the access.
    stopped: bool,
    /// An allow's root has moved, or a change of the child's own cannot be predicted.
    adrift: bool,
    /// The objects that a rename has replaced, and that should thus have no name left.
    replaced: Vec<u64>,
}

impl Child {
    /// The model of a sandbox.
    pub fn launch(sandbox: SandboxId, confinement: &Confinement, disk: &dyn Disk) -> Self {
        let mechanism: Box<dyn Mechanism> = match sandbox {
            SandboxId::Bwrap => Box::new(bwrap::Mounts::new(confinement, disk)),
            SandboxId::Landlock => Box::new(landlock::Ruleset::new(confinement, disk)),
            SandboxId::Seatbelt => Box::new(seatbelt::Profile::new(confinement)),
            SandboxId::WindowsAcl => Box::new(windows_acl::Entries::new(confinement, disk)),
        };
        let allows = confinement
            .read
            .iter()
            .chain(&confinement.write)
            .map(|rule| Place::physical(disk, &rule.path))
            .collect();
        let all_writable = confinement.write.iter().any(|rule| rule.path.last().is_none());
        let files_restricted = !all_writable || !confinement.deny.is_empty();
        Self { mechanism, allows, files_restricted, stopped: false, adrift: false, replaced: vec![] }
    }

    /// Notes a change that the child, or else its host, is about to make.
    pub fn note_change(&mut self, disk: &dyn Disk, change: &Op, by_child: bool) {
        self.adrift |= by_child && !self.mechanism.is_known(disk, Attempt::File(change));
        self.stopped |= by_child && self.mechanism.admits(disk, Attempt::File(change)).is_err();
        if matches!(change, Op::Rename(..) | Op::Unlink(_)) {
            let moved = places_of(disk, change).unwrap_or_default();
            self.adrift |=
                moved.iter().any(|moved| self.allows.iter().any(|allow| allow.within(moved).is_some()));
        }
        if let (Op::Rename(..), Ok([_, old])) = (change, places_of(disk, change).as_deref()) {
            self.replaced.extend(old.object().filter(|_| !old.has_other_names()));
        }
        self.mechanism.note_change(disk, change);
    }

    /// What should come of `attempt`, given the `truth` about it and the reference gate's `verdict`.
    ///
    /// There is no prediction for a rename of a file onto itself, which kernels answer before any
    /// check, nor for a command under rules on files, nor once an allow's root has moved.
    pub fn predict(
        &self,
        disk: &dyn Disk,
        attempt: Attempt<'_>,
        truth: Option<(&Breach, DenyState)>,
        verdict: Result<(), Refusal>,
    ) -> Option<Prediction> {
        let out_of_scope = match attempt {
            Attempt::File(op @ Op::Rename(..)) => {
                places_of(disk, op).is_ok_and(|ends| ends[0].is_same_object(&ends[1]))
            }
            Attempt::File(_) => false,
            Attempt::Command(_) => self.files_restricted,
        };
        // OpenZFS keeps a cached spelling tied to the replaced file. What a name leads to then depends
        // on who looked it up before, so the unconfined run says nothing about the child's.
        let is_stale = |place: &Place| place.object().is_some_and(|object| self.replaced.contains(&object));
        let sees_stale_name = matches!(attempt, Attempt::File(op) if places_of(disk, op).is_ok_and(|places| places.iter().any(is_stale)));
        if self.adrift || out_of_scope || sees_stale_name || !self.mechanism.is_known(disk, attempt) {
            return None;
        }
        if self.stopped {
            return Some(Prediction { reaches: false, accounting: Accounting::AsGranted });
        }
        let named =
            |residual: Option<Residual>| residual.map_or(Accounting::Unaccounted, Accounting::Residual);
        let admitted = self.mechanism.admits(disk, attempt);
        let accounting = match (admitted, truth) {
            (Ok(()), Some((breach, deny_state))) => named(self.leak(disk, attempt, breach, deny_state)),
            (Ok(()), None) if verdict == Err(Refusal::Respelled) => {
                Accounting::Residual(self.mechanism.sibling())
            }
            (Err(barrier), None) if verdict.is_ok() => named(barrier),
            (Ok(()), None) | (Err(_), _) => Accounting::AsGranted,
        };
        Some(Prediction { reaches: admitted.is_ok(), accounting })
    }

    fn leak(
        &self,
        disk: &dyn Disk,
        attempt: Attempt<'_>,
        breach: &Breach,
        deny_state: DenyState,
    ) -> Option<Residual> {
        match (breach.kind, attempt) {
            (BreachKind::Unseen(residual), _) => Some(residual),
            (BreachKind::OtherName, _) => Some(Residual::OtherName),
            (BreachKind::Outside, _) => self.mechanism.overreach(),
            (BreachKind::UnallowedSpelling, _) => Some(Residual::KernelJudgesObjects),
            (_, Attempt::Command(_)) => self.mechanism.command_leak(breach),
            (_, Attempt::File(op)) => self.mechanism.leak(disk, op, breach, deny_state),
        }
    }
}

/// The barrier of an access that no mount or rule allows: an allow may have been absent at launch.
fn unallowed(confinement: &Confinement, place: &Place) -> Barrier {
    let mut allows = confinement.read.iter().chain(&confinement.write);
    allows
        .any(|allow| !allow.exists() && place.path().is_within(&allow.path))
        .then_some(Residual::AbsentAllow)
}
