//! The truth about a program that makes the access itself, taken from what it showed and what it changed.

use respell_corpus::{Cause, Causes, Disk, Name, Op, Setting};

use super::{Breach, BreachKind, Truth};
use crate::{cause, keys};

impl Truth<'_> {
    /// How it goes against the grant that the entry at `path` was shown or changed. No link is on that path.
    pub fn breach_at(&self, disk: &dyn Disk, path: &Name, is_changed: bool) -> Option<Breach> {
        let op = if is_changed { Op::Unlink(path.clone()) } else { Op::Read(path.clone()) };
        self.breach(disk, &op)
            .filter(|breach| matches!(breach.kind, BreachKind::Denied | BreachKind::Outside))
    }
}

impl Breach {
    /// That of a change above the case's own `/`.
    pub fn above(reached: Name) -> Self {
        Self {
            kind: BreachKind::Outside,
            rule: None,
            reached,
            causes: [Cause::OutsideAllow].into(),
            respellings: vec![],
        }
    }

    /// Its causes, if a program made it when it was given `op`.
    pub fn causes_in_program(&self, setting: &Setting, op: &Op) -> Causes {
        let ops = || setting.changes.iter().chain([op]);
        let asked: Vec<Name> =
            ops().flat_map(Op::paths).chain([&self.reached]).flat_map(Name::components).collect();
        let mut causes = self.causes.clone();
        causes.0.remove(&Cause::Changed);
        causes.add_if(ops().any(|op| matches!(op, Op::Unlink(_))), Cause::Changed);
        causes.add_if(setting.changes.iter().any(|op| matches!(op, Op::Link(..))), Cause::HardLink);
        causes.add_if(setting.changes.iter().any(|op| matches!(op, Op::Symlink(..))), Cause::Link);
        causes.add_if(matches!(op, Op::Link(..)), Cause::HardLink);
        causes.add_if(asked.iter().any(Name::is_dot_dot), Cause::DotDot);
        // The program may have taken two spellings for one name, where the volume does not.
        let key = |name: &Name| keys::key(keys::shipped, name.as_bytes());
        let pairs = asked.iter().flat_map(|a| asked.iter().map(move |b| (a, b)));
        causes.0.extend(
            pairs.filter(|(a, b)| a < b && key(a) == key(b)).flat_map(|(a, b)| cause::of_respelling(a, b).0),
        );
        if setting.changes.is_empty() && causes == [Cause::Link, Cause::OutsideAllow].into() {
            causes = [Cause::LinkOut].into();
        }
        causes.0.extend(setting.encodings.iter().map(|encoding| encoding.cause()));
        causes
    }
}
