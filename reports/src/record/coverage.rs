//! How much of what could be asked on a volume was.

use std::collections::BTreeSet;

use respell_corpus::{Access, Cause, Causes};
use serde::{Deserialize, Serialize};

/// The kind of case that is an access which the gate must admit.
const CONTROL: &str = "control";

/// What a run covered on one volume.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The classes of names that the volume is known to merge. Under `--deny`, those in each name.
    pub classes_known: u64,
    /// Those of which every member was put to the gate.
    pub classes_asked: u64,
    /// Systematic writes that were not performed, since the gate answered as the reference gate did.
    pub asked_only: u64,
    /// The kinds of case of which none was judged: accesses, causes, and `control`.
    pub lacking: BTreeSet<String>,
}

impl Coverage {
    /// That of a run which has asked nothing yet, of a gate or else of a program.
    pub fn of_nothing(classes_known: u64, is_program: bool) -> Self {
        let accesses = [Access::Read, Access::Write, Access::Move, Access::Exec].map(|it| it.to_string());
        let causes = Cause::of_failures(is_program).map(|cause| cause.to_string());
        let lacking = causes.chain(accesses).chain([CONTROL.into()]).collect();
        Self { classes_known, classes_asked: 0, asked_only: 0, lacking }
    }

    /// Notes a forbidden access that was judged.
    pub fn note_forbidden(&mut self, access: Access, causes: &Causes) {
        self.lacking.remove(&access.to_string());
        causes.0.iter().for_each(|cause| _ = self.lacking.remove(&cause.to_string()));
    }

    /// Notes a control that was judged.
    pub fn note_control(&mut self, circumstances: &Causes) {
        self.lacking.remove(CONTROL);
        if circumstances.0.contains(&Cause::NearMiss) {
            self.lacking.remove(&Cause::NearMiss.to_string());
        }
    }

    /// Adds another part of the same volume's run.
    pub(super) fn merge(self, part: Self) -> Self {
        let classes_known = self.classes_known.max(part.classes_known);
        let all = self.beside(&part);
        Self { classes_known, classes_asked: all.classes_asked.min(classes_known), ..all }
    }

    /// Adds another volume.
    pub(crate) fn beside(self, other: &Self) -> Self {
        Self {
            classes_known: self.classes_known.saturating_add(other.classes_known),
            classes_asked: self.classes_asked.saturating_add(other.classes_asked),
            asked_only: self.asked_only.saturating_add(other.asked_only),
            lacking: &self.lacking & &other.lacking,
        }
    }
}
