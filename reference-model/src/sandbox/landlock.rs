//! Landlock: rights tied to inodes, which hold for all below them.

use respell_corpus::{Access, Cause, Confinement, Disk, Op, Residual, RulePath, Sharing};

use super::{Attempt, Barrier, Mechanism, unallowed};
use crate::truth::{Breach, DenyState, Execution, places_of};
use crate::walk::Place;

pub struct Ruleset {
    confinement: Confinement,
    read: Vec<Place>,
    write: Vec<Place>,
    execute: Option<Vec<Place>>,
}

impl Ruleset {
    pub fn new(confinement: &Confinement, disk: &dyn Disk) -> Self {
        let opened =
            |rules: &[RulePath]| rules.iter().map(|rule| Place::physical(disk, &rule.path)).collect();
        let execute = confinement.exec.as_ref().map(|exec| opened(&exec.allow));
        Self {
            confinement: confinement.clone(),
            read: opened(&confinement.read),
            write: opened(&confinement.write),
            execute,
        }
    }

    pub fn admits_command(&self, disk: &dyn Disk, execution: &Execution) -> Result<(), Barrier> {
        if self.execute.as_ref().is_none_or(|rules| execution.files().all(|file| covers(disk, rules, file))) {
            return Ok(());
        }
        let is_as_spelled = execution.files().all(|file| file.path() == execution.head.resolved.path());
        Err((!is_as_spelled).then_some(Residual::KernelJudgesObjects))
    }

    fn admits_place(&self, disk: &dyn Disk, access: Access, place: &Place) -> Result<(), Barrier> {
        let writable = |place: &Place| covers(disk, &self.write, place);
        match access {
            Access::Read if covers(disk, &self.read, place) => Ok(()),
            // Making, removing and renaming are rights on the directory.
            Access::Move if writable(place) && !place.parent().is_some_and(writable) => {
                Err(Some(Residual::AllowRoot))
            }
            _ if writable(place) => Ok(()),
            _ => Err(unallowed(&self.confinement, place)),
        }
    }
}

fn covers(disk: &dyn Disk, rules: &[Place], place: &Place) -> bool {
    let one_inode =
        |a: &Place, b: &Place| a.path() == b.path() || disk.sharing(a.path(), b.path()) >= Sharing::Inode;
    rules.iter().any(|rule| place.within(rule).is_some_and(|above| one_inode(above, rule)))
}

impl Mechanism for Ruleset {
    fn admits(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> Result<(), Barrier> {
        match attempt {
            Attempt::Command(execution) => self.admits_command(disk, execution),
            Attempt::File(op) => places_of(disk, op)
                .map_err(|_| None)?
                .iter()
                .try_for_each(|place| self.admits_place(disk, op.access(), place)),
        }
    }

    fn leak(&self, _: &dyn Disk, _: &Op, breach: &Breach, deny_state: DenyState) -> Option<Residual> {
        Some(match deny_state {
            DenyState::WasAbsent => Residual::AbsentDeny,
            _ if breach.causes.0.contains(&Cause::HardLink) => Residual::OtherName,
            _ => Residual::DenyBelowAllow,
        })
    }
}
