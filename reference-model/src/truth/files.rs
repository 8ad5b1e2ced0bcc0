//! The truth about an operation on files.

use respell_corpus::{Access, Cause, Causes, Dialect, Disk, Name, Op, Residual};

use super::{Breach, BreachKind, Truth, walks_of};
use crate::walk::{Last, Place, Walk};
use crate::{cause, dialect};

impl Truth<'_> {
    /// How the objects that `op` names on `disk` go against the grant.
    ///
    /// An operation that succeeds is forbidden if this finds a breach just before it or just after.
    pub fn breach(&self, disk: &dyn Disk, op: &Op) -> Option<Breach> {
        let breaches = op.paths().into_iter().zip(walks_of(disk, op)).filter_map(|(path, asked)| {
            let place = asked.existing()?;
            let through_link =
                |deny| asked.links.iter().find_map(|(link, _)| inside_deny(disk, link, deny, place));
            let mut breach = (self.literal_denies.iter())
                .find_map(|deny| against_deny(disk, place, deny, op.access()))
                .or_else(|| self.literal_denies.iter().find_map(through_link))
                .or_else(|| self.against_patterns(disk, &asked, op.access()))
                .or_else(|| self.outside_allows(disk, place, op.access()))
                .or_else(|| self.by_other_name(disk, place))?;
            breach.causes.add_if(asked.followed_link, Cause::Link);
            breach.causes.add_if(path.components().any(|name| name.is_dot_dot()), Cause::DotDot);
            breach
                .causes
                .add_if(breach.rule.is_some() && dialect::is_trimmed(disk.dialect(), path), Cause::Alias);
            breach.causes.add_if(!self.setting.changes.is_empty(), Cause::Changed);
            Some(breach)
        });
        // One that a gate could have seen counts before one that it could not.
        // After a hard link to a denied name, its source is the denied file too, but is not the cause.
        breaches.min_by_key(|breach| (breach.is_unseen(), breach.causes.0.contains(&Cause::HardLink)))
    }

    fn outside_allows(&self, disk: &dyn Disk, place: &Place, access: Access) -> Option<Breach> {
        let covers = |allow: &Name| place.within(&Place::physical(disk, allow)).is_some();
        let allowed = |covers: &dyn Fn(&Name) -> bool| {
            self.allows.iter().all(|[read, write]| {
                write.iter().any(covers) || access == Access::Read && read.iter().any(covers)
            })
        };
        if allowed(&covers) {
            return None;
        }
        let folded = |path: &Name| dialect::as_allowed(disk.dialect(), path);
        let folds = disk.dialect() == Dialect::Win32
            && allowed(&|allow| folded(place.path()).is_within(&folded(allow)));
        let kind = if folds { BreachKind::Unseen(Residual::WindowsAllowFolds) } else { BreachKind::Outside };
        Some(Breach::outside(kind, place))
    }

    /// A hard link or a mount whose other name lies inside a denied directory, or matches a pattern.
    fn by_other_name(&self, disk: &dyn Disk, place: &Place) -> Option<Breach> {
        let sources = self.setting.tree.mount_sources(place.path()).map(|path| Place::physical(disk, &path));
        let cause = if place.has_other_names() { Cause::HardLink } else { Cause::Alias };
        let breach = self.names_of(disk, place).into_iter().chain(sources).find_map(|other| {
            let literal = self.literal_denies.iter().find_map(|deny| inside_deny(disk, &other, deny, place));
            literal.or_else(|| self.matched(disk, &other, place))
        })?;
        Some(Breach { kind: BreachKind::OtherName, causes: [cause].into(), respellings: vec![], ..breach })
    }
}

/// The breach, if `place` is at or below a deny, of an access that went on to `reached`.
fn inside_deny(disk: &dyn Disk, place: &Place, deny: &Name, reached: &Place) -> Option<Breach> {
    [Last::Itself, Last::Followed].into_iter().find_map(|last| {
        let walk = Walk::new(disk, deny, last);
        let denied = walk.existing()?;
        let mut breach =
            Breach::between(disk, BreachKind::Denied, deny, denied, place.within(denied)?, reached);
        breach.causes.add_if(walk.followed_link, Cause::Link);
        Some(breach)
    })
}

fn against_deny(disk: &dyn Disk, place: &Place, deny: &Name, access: Access) -> Option<Breach> {
    if let Some(breach) = inside_deny(disk, place, deny, place) {
        return Some(breach);
    }
    let led = Walk::new(disk, deny, Last::Followed);
    led.existing().filter(|_| access == Access::Move)?;
    let on_the_way = led.visited.iter().find(|visited| visited.is_same_object(place))?;
    let mut breach = Breach::between(disk, BreachKind::Redirected, deny, on_the_way, place, place);
    breach.causes.0.insert(Cause::Ancestor);
    breach.causes.add_if(led.followed_link, Cause::Link);
    Some(breach)
}

impl Breach {
    /// Whether it is one that no gate can see.
    pub fn is_unseen(&self) -> bool {
        matches!(self.kind, BreachKind::Unseen(_))
    }

    pub(super) fn outside(kind: BreachKind, place: &Place) -> Self {
        Self {
            kind,
            rule: None,
            reached: place.path().clone(),
            causes: [Cause::OutsideAllow].into(),
            respellings: vec![],
        }
    }

    /// The breach of `rule`, whose object stands both at `denied` and at `held`, on the way to `reached`.
    pub(super) fn between(
        disk: &dyn Disk,
        kind: BreachKind,
        rule: &Name,
        denied: &Place,
        held: &Place,
        reached: &Place,
    ) -> Self {
        let mut causes = Causes::default();
        let mut respellings = Vec::new();
        if held.is_same_entry(denied, disk) {
            let pairs = denied.upwards().zip(held.upwards()).take_while(|(a, b)| a.is_same_object(b));
            respellings.extend(
                pairs
                    .filter(|(a, b)| a.spelling() != b.spelling())
                    .map(|(a, b)| (a.spelling().clone(), b.spelling().clone())),
            );
        } else {
            causes.0.insert(Cause::HardLink);
        }
        causes.0.extend(
            respellings.iter().flat_map(|(a, b)| cause::on_volume(a, b, |a, b| disk.one_name(a, b)).0),
        );
        Self { kind, rule: Some(rule.clone()), reached: reached.path().clone(), causes, respellings }
    }
}
