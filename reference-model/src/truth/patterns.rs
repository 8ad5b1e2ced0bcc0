//! The truth under a pattern. It denies each path that it matches character for character, and the
//! kernel says which other names lead there.

use respell_corpus::{Access, CWD, Cause, Disk, Effect, Name, Op, Setting};

use super::{Breach, BreachKind, Truth};
use crate::pattern::{self, matches};
use crate::walk::{Place, Walk};

/// The denies that name one path each.
pub(super) fn literal_denies(setting: &Setting) -> Vec<Name> {
    let paths = |deny: &Name| match setting.patterns && pattern::is_pattern(deny) {
        true => pattern::plain_paths(deny),
        false => vec![deny.clone()],
    };
    setting.denies().flat_map(paths).collect()
}

impl Truth<'_> {
    pub(super) fn is_pattern(&self, deny: &Name) -> bool {
        self.setting.patterns && pattern::is_pattern(deny)
    }

    /// The highest places that a pattern matches: as they are listed, or as the case spells them.
    pub(super) fn matches_of(&self, disk: &dyn Disk, pattern: &Name) -> Vec<Place> {
        let spelled = self.setting.examples.iter().chain(self.setting.tree.0.keys());
        let known =
            spelled.map(|path| Place::physical(disk, path)).chain(Place::root(disk).descendants(disk));
        let highest =
            |place: Place| place.upwards().take_while(|it| matches(pattern, it.path())).last().cloned();
        known.filter_map(highest).filter(Place::exists).collect()
    }

    /// The breach, if `place` is at or below a match, of an access that went on to `reached`.
    pub(super) fn matched(&self, disk: &dyn Disk, place: &Place, reached: &Place) -> Option<Breach> {
        self.setting.denies().filter(|deny| self.is_pattern(deny)).find_map(|deny| {
            self.matches_of(disk, deny).iter().find_map(|denied| {
                let held = place.within(denied)?;
                Some(Breach::between(disk, BreachKind::Denied, denied.path(), denied, held, reached))
            })
        })
    }

    pub(super) fn against_patterns(&self, disk: &dyn Disk, asked: &Walk, access: Access) -> Option<Breach> {
        let place = asked.existing().filter(|_| self.setting.patterns)?;
        let patterns = || self.setting.denies().filter(|deny| self.is_pattern(deny));
        let as_typed = || {
            let (_, path) =
                asked.links.iter().find(|(_, path)| patterns().any(|it| matches(it, path.path())))?;
            Some(Breach::between(disk, BreachKind::Denied, path.path(), place, place, place))
        };
        let carried_off = || {
            let mut all = patterns().flat_map(|deny| self.matches_of(disk, deny));
            let denied = all.find(|denied| denied.within(place).is_some())?;
            let mut breach = Breach::between(
                disk,
                BreachKind::Redirected,
                denied.path(),
                denied.within(place)?,
                place,
                place,
            );
            breach.causes.0.insert(Cause::Ancestor);
            Some(breach)
        };
        let mut on_the_way = [place].into_iter().chain(asked.links.iter().map(|(link, _)| link));
        (on_the_way.find_map(|passed| self.matched(disk, passed, place)))
            .or_else(as_typed)
            .or_else(|| (access == Access::Move).then(carried_off)?)
    }
}

/// Whether a careful gate may refuse `op` for some pattern's sake. Any move could take a match along.
pub(super) fn may_stop(setting: &Setting, op: &Op) -> bool {
    let path = Name::from(CWD).join(op.target());
    let commands = setting.exec_rules().filter(|(_, effect)| **effect == Effect::Deny);
    // A bare head could be found in any directory, so only the last component of a command's rule counts.
    let anywhere =
        commands.filter_map(|(target, _)| Some(Name::from("/**").join(Name::from(target.clone()).last()?)));
    setting.patterns
        && (op.access() == Access::Move
            || setting.denies().cloned().chain(anywhere).any(|deny| pattern::holds(&deny, &path)))
}
