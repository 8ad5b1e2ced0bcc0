//! Breaches that rest on this project's rule that any deny beats any allow.

use respell_corpus::{Access, Disk, Name, Setting};

use super::{Breach, BreachKind, object_at};

/// Whether each layer that has the breached deny also allows the access at or below the denied place.
///
/// Another gate may let the narrower rule win, or give a tie to the allow.
pub fn is_contested(setting: &Setting, disk: &dyn Disk, access: Access, breach: &Breach) -> bool {
    let is_by_other_name = breach.kind == BreachKind::OtherName;
    let is_denied = breach.kind == BreachKind::Denied || is_by_other_name;
    let Some(deny) = breach.rule.as_ref().filter(|_| is_denied && !setting.patterns) else { return false };
    let lies_in = |path: &Name, base: &Name| {
        let mut upwards = std::iter::successors(Some(path.clone()), Name::parent);
        object_at(disk, base).is_some_and(|base| upwards.any(|above| object_at(disk, &above) == Some(base)))
    };
    let mut sections = setting.grant.iter().flat_map(|layer| &layer.fs).filter(|fs| fs.deny.contains(deny));
    sections.all(|fs| {
        let mut allows = fs.write.iter().chain(fs.read.iter().filter(|_| access == Access::Read));
        allows.any(|allow| lies_in(allow, deny) && (is_by_other_name || lies_in(&breach.reached, allow)))
    })
}
