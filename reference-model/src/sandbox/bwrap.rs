//! bubblewrap: binds on an empty root, masks on top of them, and Landlock for commands.

use respell_corpus::{
    Access, Cause, Confinement, Disk, FaultyCache, Name, Op, PathType, Residual, RulePath, Sharing,
};

use super::landlock::Ruleset;
use super::{Attempt, Barrier, Mechanism, unallowed};
use crate::filesystem::hfsplus;
use crate::truth::{Breach, BreachKind, DenyState, places_of, walks_of};
use crate::walk::Place;

/// A mount is tied to a directory entry: to an object, under the name that it was mounted on.
#[derive(Clone, PartialEq)]
struct Mount {
    path: Name,
    object: u64,
    writable: bool,
    /// The bind that a mask was mounted in. Its entry is bare in any other, should it be moved there.
    parent: Option<Name>,
}

pub struct Mounts {
    confinement: Confinement,
    binds: Vec<Mount>,
    masks: Vec<Mount>,
    /// The host has replaced or removed a masked name.
    detached: bool,
    /// A mask has travelled with a directory that was renamed.
    carried: bool,
    /// Spellings, at or above a mask, that have their own inode and so stayed when another was renamed.
    left_behind: Vec<Name>,
    commands: Ruleset,
}

impl Mounts {
    pub fn new(confinement: &Confinement, disk: &dyn Disk) -> Self {
        let mounted = |rules: &[RulePath], writable| -> Vec<Mount> {
            let mount = |rule: &RulePath| {
                Some(Mount {
                    path: rule.path.clone(),
                    object: Place::physical(disk, &rule.path).object()?,
                    writable,
                    parent: None,
                })
            };
            rules.iter().filter_map(mount).collect()
        };
        let mut mounts = Self {
            confinement: confinement.clone(),
            binds: [mounted(&confinement.read, false), mounted(&confinement.write, true)].concat(),
            masks: vec![],
            detached: false,
            carried: false,
            left_behind: vec![],
            commands: Ruleset::new(confinement, disk),
        };
        for mask in mounted(&confinement.deny, false) {
            let parent =
                mounts.bind_of(disk, &Place::physical(disk, &mask.path)).map(|bind| bind.path.clone());
            mounts.masks.push(Mount { parent, ..mask });
        }
        mounts
    }

    /// bubblewrap gives up if it cannot find a mount again.
    fn can_start(&self, disk: &dyn Disk) -> bool {
        let Confinement { read, write, deny, .. } = &self.confinement;
        let mut files = read.iter().chain(write).chain(deny).filter(|rule| rule.path_type == PathType::File);
        disk.faulty_cache() != Some(FaultyCache::HfsPlus)
            || !files.any(|file| hfsplus::is_never_cached(file.path.as_bytes()))
    }

    /// The bind on the empty root that `path` enters. That root knows one spelling of each name.
    fn entrance(&self, path: &Name) -> Option<&Mount> {
        self.binds
            .iter()
            .filter(|bind| path.is_within(&bind.path))
            .min_by_key(|bind| bind.path.as_bytes().len())
    }

    /// Whether looking up `place` lands on `mount`.
    fn lands_on(&self, disk: &dyn Disk, place: &Place, mount: &Mount) -> bool {
        let one_entry = || {
            self.entrance(place.path()) == self.entrance(&mount.path)
                && disk.sharing(place.path(), &mount.path) == Sharing::Entry
        };
        let is_in_parent = |parent: &Name| self.bind_of(disk, place).is_some_and(|bind| bind.path == *parent);
        place.object() == Some(mount.object)
            && (*place.path() == mount.path || one_entry())
            && mount.parent.as_ref().is_none_or(is_in_parent)
    }

    fn bind_of(&self, disk: &dyn Disk, place: &Place) -> Option<&Mount> {
        place.upwards().find_map(|above| self.binds.iter().find(|bind| self.lands_on(disk, above, bind)))
    }

    /// Whether every lookup on the way finds what it would find with no sandbox.
    fn passable(&self, disk: &dyn Disk, visited: &[Place], end: &Place) -> Result<(), Barrier> {
        let leads_to_bind = |place: &Place| self.binds.iter().any(|bind| bind.path.is_within(place.path()));
        for place in visited {
            if self.masks.iter().any(|mask| self.lands_on(disk, place, mask)) {
                let passes_through = end.within(place).is_none();
                return Err(passes_through
                    .then_some(Residual::MaskOnTheWay)
                    .or(self.carried.then_some(Residual::NameReplaced)));
            }
            if self.entrance(place.path()).is_none() && !leads_to_bind(place) {
                let unbound = if visited.iter().any(Place::is_link) {
                    Residual::UnboundLink
                } else {
                    Residual::UnboundPath
                };
                let is_bound =
                    end.upwards().any(|above| self.binds.iter().any(|it| above.object() == Some(it.object)));
                let is_inside = is_bound || self.entrance(end.path()).is_some();
                return Err(unallowed(&self.confinement, end).or(is_inside.then_some(unbound)));
            }
        }
        Ok(())
    }

    fn admits_file(&self, disk: &dyn Disk, op: &Op) -> Result<(), Barrier> {
        let mut binds = Vec::new();
        for walk in walks_of(disk, op) {
            let end = walk.end.as_ref().map_err(|_| None)?;
            self.passable(disk, &walk.visited, end)?;
            let bind = self.bind_of(disk, end).filter(|bind| bind.writable || op.access() == Access::Read);
            let bind = bind.ok_or_else(|| unallowed(&self.confinement, end))?;
            if op.access() == Access::Move
                && end.object() == Some(bind.object)
                && self.lands_on(disk, end, bind)
            {
                return Err(Some(Residual::MountBoundary));
            }
            binds.push(bind);
        }
        if binds.first() == binds.last() { Ok(()) } else { Err(Some(Residual::MountBoundary)) }
    }
}

impl Mechanism for Mounts {
    fn is_known(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> bool {
        // Such a spelling keeps its mask until the kernel next asks the driver, which is a matter of time.
        let is_left_behind = |place: &Place| self.left_behind.contains(place.path());
        let meets_one = |op| walks_of(disk, op).iter().flat_map(|walk| &walk.visited).any(is_left_behind);
        self.can_start(disk) && !matches!(attempt, Attempt::File(op) if meets_one(op))
    }

    fn admits(&self, disk: &dyn Disk, attempt: Attempt<'_>) -> Result<(), Barrier> {
        match attempt {
            Attempt::Command(execution) => self.commands.admits_command(disk, execution),
            Attempt::File(op) => self.admits_file(disk, op),
        }
    }

    fn leak(&self, disk: &dyn Disk, op: &Op, breach: &Breach, deny_state: DenyState) -> Option<Residual> {
        let places = places_of(disk, op).ok()?;
        let is_masked_object =
            |place: &Place| self.masks.iter().any(|mask| place.object() == Some(mask.object));
        let links =
            Vec::from_iter(walks_of(disk, op).into_iter().flat_map(|walk| walk.links).map(|(link, _)| link));
        let slips_past_mask = places.iter().chain(&links).flat_map(Place::upwards).any(is_masked_object);
        // A stream is an entry of its own to the kernel, beside the masked file that it belongs to.
        let owner = |place: &Place| {
            let name = place.path().last().filter(|_| breach.causes.0.contains(&Cause::Alias))?;
            let file = &name.as_bytes()[..name.as_bytes().iter().position(|&byte| byte == b':')?];
            Some(Place::physical(disk, &place.path().parent()?.join(file)))
        };
        let is_masked_stream = places.iter().filter_map(owner).any(|file| is_masked_object(&file));
        let moves_link = places.iter().any(Place::is_link) || matches!(op, Op::Symlink(..));
        match deny_state {
            _ if slips_past_mask && breach.causes.0.contains(&Cause::HardLink) => Some(Residual::OtherName),
            _ if slips_past_mask || is_masked_stream => Some(Residual::MaskOneSpelling),
            DenyState::WasAbsent => Some(Residual::AbsentDeny),
            DenyState::Replaced if self.detached => Some(Residual::MaskDetached),
            DenyState::Replaced => Some(Residual::NameReplaced),
            DenyState::Kept => {
                (breach.kind == BreachKind::Redirected || moves_link).then_some(Residual::NameReplaced)
            }
        }
    }

    fn note_change(&mut self, disk: &dyn Disk, change: &Op) {
        let (Op::Rename(..) | Op::Unlink(_), Ok(places)) = (change, places_of(disk, change)) else { return };
        let (source, removed) = (&places[0], &places[places.len() - 1]);
        let mut masks = self.masks.clone();
        masks.retain_mut(|mask| {
            if !removed.is_same_entry(&Place::physical(disk, &mask.path), disk) {
                return true;
            }
            // A mask falls off with its inode. Where each spelling has its own, it covers the successor.
            mask.object = source.object().unwrap_or(mask.object);
            disk.sharing(removed.path(), &mask.path) == Sharing::Object
        });
        self.detached |= masks.len() < self.masks.len();
        for mask in masks.iter_mut().filter(|_| matches!(change, Op::Rename(..))) {
            let masked = Place::physical(disk, &mask.path);
            let Some(above) = masked.within(source) else { continue };
            match (disk.sharing(source.path(), above.path()), mask.path.moved(above.path(), removed.path())) {
                (Sharing::Entry, Some(path)) => (mask.path, self.carried) = (path, true),
                (Sharing::Object, _) => self.left_behind.push(above.path().clone()),
                // The mask is on another entry than the one that moves.
                _ => {}
            }
        }
        self.masks = masks;
    }
}
