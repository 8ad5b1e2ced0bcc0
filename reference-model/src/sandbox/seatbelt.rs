//! Seatbelt: rules on the text of the real path, matched canonically and without case on every volume.

use respell_corpus::{Access, Confinement, Disk, Effect, Name, Op, PathType, Residual, RulePath};

use super::{Attempt, Barrier, Mechanism};
use crate::keys;
use crate::truth::{Breach, DenyState, Execution, places_of};
use crate::walk::Place;

pub struct Profile(Confinement);

impl Profile {
    pub fn new(confinement: &Confinement) -> Self {
        Self(confinement.clone())
    }

    fn allows(&self, access: Access) -> impl Iterator<Item = &RulePath> {
        self.0.write.iter().chain(self.0.read.iter().filter(move |_| access == Access::Read))
    }

    fn admits_place(&self, access: Access, place: &Place) -> bool {
        // A deny is a `subpath` whatever it holds, since a directory may take a file's place.
        self.allows(access).any(|allow| matches(allow, place))
            && !self.0.deny.iter().any(|deny| folded(place.path()).starts_with(&folded(&deny.path)))
    }

    /// The kernel sees only the file that it runs, by its real path.
    fn admits_program(&self, file: &Place) -> bool {
        let Some(exec) = &self.0.exec else { return true };
        let ranked = |rules: &[RulePath], effect| {
            let matching = rules.iter().filter(|rule| matches(rule, file));
            matching.map(|rule| (rule.path.components().count(), effect)).max()
        };
        let top = ranked(&exec.allow, Effect::Allow).max(ranked(&exec.deny, Effect::Deny));
        top.is_some_and(|(_, effect)| effect == Effect::Allow)
            && !exec.veto.iter().any(|veto| folded(veto) == folded(file.name()))
    }

    fn admits_command(&self, execution: &Execution) -> Result<(), Barrier> {
        if execution.files().all(|file| self.admits_program(file)) {
            return Ok(());
        }
        let is_as_spelled = execution.files().all(|file| file.path() == execution.head.resolved.path());
        Err((!is_as_spelled).then_some(Residual::KernelJudgesObjects))
    }
}

fn folded(path: &Name) -> Vec<Vec<u8>> {
    path.components().map(|name| keys::key(keys::d145, name.as_bytes())).collect()
}

/// A rule on a file is a `literal`, and any other a `subpath`.
fn matches(rule: &RulePath, place: &Place) -> bool {
    let (path, ruled) = (folded(place.path()), folded(&rule.path));
    if rule.path_type == PathType::File { path == ruled } else { path.starts_with(&ruled) }
}

/// Whether the volume took two names for one that Seatbelt keeps apart.
fn folds_too_little(breach: &Breach) -> bool {
    breach.respellings.iter().any(|(denied, asked)| folded(denied) != folded(asked))
}

impl Mechanism for Profile {
    /// A profile is text, and which of a file's hard links the kernel names it by is not documented.
    fn is_known(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> bool {
        let Confinement { read, write, deny, exec, .. } = &self.0;
        let commands = exec.iter().flat_map(|exec| exec.allow.iter().chain(&exec.deny));
        let paths = read.iter().chain(write).chain(deny).chain(commands).map(|rule| &rule.path);
        let is_text =
            paths.chain(exec.iter().flat_map(|exec| &exec.veto)).all(|name| name.as_str().is_some());
        is_text
            && match attempt {
                Attempt::Command(execution) => !execution.files().any(Place::has_other_names),
                Attempt::File(op) => !places_of(disk, op).iter().flatten().any(Place::has_other_names),
            }
    }

    fn admits(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> Result<(), Barrier> {
        match attempt {
            Attempt::Command(execution) => self.admits_command(execution),
            Attempt::File(op) => {
                let places = places_of(disk, op).map_err(|_| None)?;
                let Some(refused) = places.iter().find(|place| !self.admits_place(op.access(), place)) else {
                    return Ok(());
                };
                let is_missed = |allow: &RulePath| {
                    !matches(allow, refused) && refused.within(&Place::physical(disk, &allow.path)).is_some()
                };
                Err(self.allows(op.access()).any(is_missed).then_some(Residual::SeatbeltCanonicalOnly))
            }
        }
    }

    fn leak(&self, disk: &dyn Disk, op: &Op, breach: &Breach, _: DenyState) -> Option<Residual> {
        let is_allowed =
            |place: &Place| self.allows(op.access()).any(|allow| place.path().is_within(&allow.path));
        Some(if !places_of(disk, op).ok()?.iter().all(is_allowed) {
            Residual::SeatbeltAllowFolds
        } else if folds_too_little(breach) {
            Residual::SeatbeltCanonicalOnly
        } else {
            // The rule names where the deny led at launch, and it now leads elsewhere, or is about to.
            Residual::NameReplaced
        })
    }

    fn command_leak(&self, breach: &Breach) -> Option<Residual> {
        Some(if folds_too_little(breach) {
            Residual::SeatbeltCanonicalOnly
        } else {
            Residual::KernelJudgesObjects
        })
    }

    fn overreach(&self) -> Option<Residual> {
        Some(Residual::SeatbeltAllowFolds)
    }

    fn sibling(&self) -> Residual {
        Residual::SeatbeltCanonicalOnly
    }
}
