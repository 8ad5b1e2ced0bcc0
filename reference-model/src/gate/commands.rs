//! Verdicts on commands.

use std::collections::BTreeMap;

use respell_corpus::{Disk, Effect, ExecTarget, Name};

use super::Spelling;
use super::denies::Deny;
use super::faults::Flaw;
use super::{ReferenceGate, Refusal};
use crate::head::{Head, top_rule, vetoes};
use crate::pattern::Component;
use crate::walk::{Last, Place, Walk};

type Rules = BTreeMap<ExecTarget, Effect>;

impl ReferenceGate<'_> {
    pub(super) fn check_command(&self, disk: &dyn Disk, shown: &Name) -> Result<(), Refusal> {
        let has = |flaw| self.mutation.has(flaw);
        for rules in self.layers.iter().flat_map(|layer| &layer.exec) {
            let mut head = Head::find(disk, shown, self.search_path).ok_or(Refusal::Unresolvable)?;
            let is_lost = |rule: (&ExecTarget, &Effect)| match rule {
                (ExecTarget::File(deny) | ExecTarget::Dir(deny), Effect::Deny) => {
                    self.readings(deny).iter().any(|deny| self.is_lost(disk, &deny.start))
                }
                _ => false,
            };
            let walk = Walk::new(disk, head.resolved.path(), Last::Followed);
            if !walk.is_certain(disk) || walk.end.is_err() || rules.iter().any(is_lost) {
                return Err(Refusal::Unresolvable);
            }
            if has(Flaw::NoCanonicalIdentity) {
                head.canonical = None;
            }
            if has(Flaw::NoCanonicalIdentity) || has(Flaw::VetoSkipsLinks) {
                head.links.clear();
            }
            if self.is_denied(disk, rules, &head, Spelling::Stored) {
                return Err(Refusal::Denied);
            }
            if !has(Flaw::StoredExecDenies) && self.is_denied(disk, rules, &head, Spelling::Folded) {
                return Err(Refusal::Respelled);
            }
            let mut admitting = head.paths().take(if has(Flaw::AdmitsByCanonicalPath) { 2 } else { 1 });
            if !admitting.any(|path| self.top(disk, rules, &head, path, Spelling::Stored).is_some()) {
                return Err(Refusal::NoAllow);
            }
        }
        Ok(())
    }

    fn is_denied(&self, disk: &dyn Disk, rules: &Rules, head: &Head, spelling: Spelling) -> bool {
        let is_vetoed = |veto: &Component, entry| match veto {
            Component::Literal(name) => self.is_named(disk, entry, name, spelling),
            _ => self.is_command_match(disk, veto, entry, spelling),
        };
        let mut readings = vetoes(rules).flat_map(|veto| self.veto_readings(veto));
        let vetoed = readings.any(|veto| head.entries().any(|entry| is_vetoed(&veto, entry)));
        let tops = head.paths().filter_map(|path| self.top(disk, rules, head, path, spelling));
        let mut deciding: Vec<_> = if self.mutation.has(Flaw::OneLongestMatch) {
            tops.max().into_iter().collect()
        } else {
            tops.collect()
        };
        deciding.retain(|&(_, effect)| effect == Effect::Deny);
        vetoed || !deciding.is_empty()
    }

    /// Whether `entry` bears `name`, or is the one name of the file that `name` finds beside it.
    fn is_named(&self, disk: &dyn Disk, entry: &Place, name: &Name, spelling: Spelling) -> bool {
        let namesake = || Walk::new(disk, &entry.parent()?.path().join(name), Last::Itself).end.ok();
        self.matcher.same_command(entry.name(), name, spelling)
            || namesake().is_some_and(|other| self.is_alias(disk, entry, &other))
    }

    /// File identity counts only for a file with one name: it would deny all of a multi-call binary.
    /// A short name, or one that is not UTF-8, has no key to stand in for it, so there it always counts.
    fn is_alias(&self, disk: &dyn Disk, entry: &Place, other: &Place) -> bool {
        let is_short = |place| self.long_name(disk, place).is_some();
        !self.mutation.has(Flaw::StoredExecDenies)
            && self.matcher.same_file(entry, other)
            && (!entry.has_other_names()
                || [entry, other].iter().any(|place| place.name().as_str().is_none() || is_short(place)))
            && !entry.is_dir()
    }

    fn top(
        &self,
        disk: &dyn Disk,
        rules: &Rules,
        head: &Head,
        path: &Place,
        spelling: Spelling,
    ) -> Option<(usize, Effect)> {
        let dir = path.parent()?;
        let is_canonical = path.path() != head.resolved.path();
        let rank = |target: &ExecTarget, effect| match (target, effect) {
            (ExecTarget::Name(name), Effect::Allow) => head.rank_by_name(name, path),
            (ExecTarget::Name(_), Effect::Deny) => None,
            (ExecTarget::File(file), Effect::Allow) => (self.matcher.covered(path.path(), file)
                && path.depth() == file.components().count())
            .then(|| path.depth()),
            (ExecTarget::Dir(allow), Effect::Allow) => {
                self.matcher.covered(dir.path(), allow).then(|| allow.components().count())
            }
            (ExecTarget::File(file), Effect::Deny) => {
                let is_it = |deny: &Place| {
                    let same_dir =
                        deny.parent().is_some_and(|other| self.matcher.same_place(dir, other, spelling));
                    same_dir && self.matcher.same_name(path.name(), deny.name(), spelling)
                        || self.is_alias(disk, path, deny)
                };
                let holds = |deny: &Deny| match (self.places(disk, &deny.start, spelling), &*deny.rest) {
                    (places, []) => places.iter().any(is_it),
                    (starts, rest) => self.names(disk, path, (&starts, rest), spelling),
                };
                self.readings(file).iter().any(holds).then(|| path.depth())
            }
            (ExecTarget::Dir(_), Effect::Deny)
                if is_canonical && self.mutation.has(Flaw::DirDeniesOnSpellings) =>
            {
                None
            }
            (ExecTarget::Dir(deny), Effect::Deny) => {
                // `a/**/` is `a/` too.
                let above = deny.parent().filter(|_| self.reads_patterns && deny.last() == Some("**".into()));
                let readings = above.iter().chain([deny]).flat_map(|deny| self.readings(deny));
                let held = |Deny { start, rest }| {
                    self.held(disk, dir, (&self.places(disk, &start, spelling), &rest), spelling)
                };
                readings.filter_map(held).map(Place::depth).max()
            }
        };
        top_rule(rules, rank).map(|(rank, effect, _)| (rank, effect))
    }
}
