//! Windows: entries in the access control lists of objects, which all below them inherit.

use respell_corpus::{Access, Cause, Confinement, Disk, Op, Residual, RulePath};

use super::{Attempt, Barrier, Mechanism, unallowed};
use crate::truth::{Breach, DenyState, places_of, walks_of};
use crate::walk::Place;

pub struct Entries {
    confinement: Confinement,
    read: Vec<Place>,
    write: Vec<Place>,
    deny: Vec<Place>,
    /// A denied object has been replaced or removed, which only the host can do.
    detached: bool,
    /// An object has gone to another directory, with the entries that it inherited from the last.
    carried: bool,
}

impl Entries {
    pub fn new(confinement: &Confinement, disk: &dyn Disk) -> Self {
        let objects =
            |rules: &[RulePath]| rules.iter().map(|rule| Place::physical(disk, &rule.path)).collect();
        Self {
            confinement: confinement.clone(),
            read: objects(&confinement.read),
            write: objects(&confinement.write),
            deny: objects(&confinement.deny),
            detached: false,
            carried: false,
        }
    }

    fn grants(&self, access: Access, place: &Place) -> bool {
        let inherits = |entries: &[Place]| entries.iter().any(|entry| place.within(entry).is_some());
        !inherits(&self.deny) && (inherits(&self.write) || access == Access::Read && inherits(&self.read))
    }

    fn has_own_deny(&self, place: &Place) -> bool {
        self.deny.iter().any(|deny| deny.is_same_object(place))
    }
}

impl Mechanism for Entries {
    /// A file with two names inherits from whichever directory was last given an entry, and what a
    /// link's own list does to a path through it is not documented. The child has no privileges, and
    /// making a link may need one.
    fn is_known(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> bool {
        let Attempt::File(op) = attempt else { return false };
        let is_doubtful = |place: &Place| {
            place.has_other_names() && !self.has_own_deny(place)
                || place.is_link() && !self.grants(Access::Read, place)
        };
        !self.carried
            && !matches!(op, Op::Symlink(..))
            && !walks_of(disk, op).iter().flat_map(|walk| &walk.visited).any(is_doubtful)
    }

    fn admits(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> Result<(), Barrier> {
        let Attempt::File(op) = attempt else { return Ok(()) };
        let places = places_of(disk, op).map_err(|_| None)?;
        if let Some(refused) = places.iter().find(|place| !self.grants(op.access(), place)) {
            return Err(unallowed(&self.confinement, refused));
        }
        // Deleting is a right on the object, but a rename's new name is one on its directory.
        let directory = places.get(1).and_then(Place::parent);
        if directory.is_none_or(|directory| self.grants(Access::Write, directory)) {
            Ok(())
        } else {
            Err(Some(Residual::AllowRoot))
        }
    }

    fn leak(&self, _: &dyn Disk, _: &Op, breach: &Breach, deny_state: DenyState) -> Option<Residual> {
        match deny_state {
            DenyState::WasAbsent => Some(Residual::AbsentDeny),
            DenyState::Replaced if self.detached => Some(Residual::MaskDetached),
            DenyState::Replaced => Some(Residual::NameReplaced),
            DenyState::Kept => [Cause::Ancestor, Cause::Link]
                .iter()
                .any(|cause| breach.causes.0.contains(cause))
                .then_some(Residual::NameReplaced),
        }
    }

    fn note_change(&mut self, disk: &dyn Disk, change: &Op) {
        let (Op::Rename(..) | Op::Unlink(_), Ok(places)) = (change, places_of(disk, change)) else { return };
        let (source, removed) = (&places[0], &places[places.len() - 1]);
        self.detached |= self.has_own_deny(removed);
        self.carried |= source.parent().map(Place::object) != removed.parent().map(Place::object);
    }
}
