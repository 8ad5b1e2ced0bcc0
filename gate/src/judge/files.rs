//! The verdict on a read, a write or a move.

use std::path::{Path, PathBuf};

use super::Region;
use super::deny::{Denies, HardLinks, Located, Mounts, Spelling, Walked};
use crate::path::{Disk, FollowedLink, Last, Name, Node, Place, Route, Unresolvable, ends_as_directory};
use crate::{Access, Context, Reason, sys};

/// One entry of `read` or `write`.
#[derive(Debug)]
pub struct FsAllow {
    pub path: PathBuf,
    pub writes: bool,
    pub resolved: Option<PathBuf>,
}

/// The `fs` sections of all layers, together. With no section it admits everything.
#[derive(Debug)]
pub struct Files {
    /// By layer.
    pub allows: Vec<Vec<FsAllow>>,
    /// For each layer, what may be read and what may be written.
    regions: Vec<[Region; 2]>,
    pub denies: Denies,
    hard_links: HardLinks,
    mounts: Mounts,
}

/// Where an admitted access leads.
pub struct Target {
    pub route: Route,
    pub reached: Walked,
    /// Its path as an allow spells it, if that differs.
    as_allowed: Option<PathBuf>,
}

/// Judges accesses on one view of the disk.
pub struct Verdicts<'a> {
    files: &'a Files,
    context: &'a Context,
    /// At their fixed places alone, until an access has passed those.
    denies: Located<'a>,
    is_located: bool,
    pub disk: Disk,
}

impl Files {
    pub fn new(allows: Vec<Vec<FsAllow>>, denies: Denies) -> Self {
        let regions = |allows: &Vec<FsAllow>| {
            [false, true].map(|writes| {
                allows
                    .iter()
                    .filter(|allow| allow.writes || !writes)
                    .filter_map(|allow| allow.resolved.clone())
                    .collect()
            })
        };
        let (hard_links, mounts) = Default::default();
        Self { regions: allows.iter().map(regions).collect(), allows, denies, hard_links, mounts }
    }

    pub fn restricts(&self) -> bool {
        !self.allows.is_empty()
    }

    fn regions(&self, access: Access) -> impl Iterator<Item = &Region> {
        self.regions.iter().map(move |both| &both[usize::from(access != Access::Read)])
    }

    /// What every layer allows.
    pub fn met(&self, access: Access, disk: &mut Disk) -> Region {
        let is_met = |root: &&PathBuf| {
            let root = Walked::physical(Place::of(root), disk);
            self.regions(access)
                .all(|layer| layer.covers(&root.place) || layer.respell(&root, disk).is_some())
        };
        self.regions(access).flat_map(|layer| &layer.roots).filter(is_met).cloned().collect()
    }

    pub fn verdicts<'a>(&'a self, context: &'a Context) -> Verdicts<'a> {
        Verdicts {
            files: self,
            context,
            denies: self.denies.as_loaded(),
            is_located: false,
            disk: Disk::new(),
        }
    }

    /// The part of the verdict that needs no disk: the denies' fixed places, and the allows as stored.
    pub fn judge_names(&self, access: Access, path: &Place) -> Result<(), Reason> {
        refuse_if_held(&self.denies.as_loaded(), &[Spelling::of(path)], path)?;
        if self.regions(access).all(|region| region.covers(path)) {
            Ok(())
        } else {
            Err(self.not_allowed(path))
        }
    }

    fn not_allowed(&self, path: &Place) -> Reason {
        if self.allows.iter().any(Vec::is_empty) {
            Reason::NothingAllowed
        } else {
            Reason::NotAllowed { reached: path.to_path() }
        }
    }
}

impl Verdicts<'_> {
    /// `path` is absolute.
    pub fn judge(&mut self, access: Access, path: &Path) -> Result<Target, Reason> {
        if access != Access::Move {
            return self.judge_resolved(access, path, Last::Followed);
        }
        let itself = self.judge_resolved(access, path, Last::Itself)?;
        // Some calls follow a last link that `/` or `/.` comes after, and some do not.
        if ends_as_directory(path) {
            self.judge_resolved(access, path, Last::Followed)?;
        }
        Ok(itself)
    }

    /// The same target by the allow's own spelling. Only identity ties another spelling to the allow,
    /// and that may change before the access is made.
    pub fn as_allowed(&mut self, access: Access, target: Target) -> Result<Target, Reason> {
        let Some(path) = &target.as_allowed else { return Ok(target) };
        let mut allowed = self.judge_resolved(access, path, Last::Itself)?;
        allowed.route.links = target.route.links;
        Ok(allowed)
    }

    /// Refuses a rename that would bring something in a directory under a pattern.
    pub fn judge_arrival(&mut self, from: &Target, to: &Target) -> Result<(), Reason> {
        let Some(directory) = from.reached.end().filter(|&end| self.disk.is_directory(end)) else {
            return Ok(());
        };
        let directory = self.disk.path(directory);
        for place in [&to.reached].into_iter().chain(&self.mount_sources(&to.reached)?) {
            let spellings = self.denies.spellings(place, &mut self.disk).map_err(Reason::Unresolvable)?;
            spellings.iter().try_for_each(|spelling| self.denies.judge_contents(&directory, spelling))?;
        }
        Ok(())
    }

    fn judge_resolved(&mut self, access: Access, path: &Path, last: Last) -> Result<Target, Reason> {
        let route = self.disk.resolve(path, last);
        let reached = Walked::physical(route.end(&self.disk).map_err(Reason::Unresolvable)?, &mut self.disk);
        if !self.files.restricts() {
            return Ok(Target { route, reached, as_allowed: None });
        }
        if self.context.is_for_another_process && self.disk.is_per_process(&route) {
            return Err(Reason::Unresolvable(Unresolvable::PerProcess));
        }
        refuse_if_held(&self.denies, &[Spelling::of(&reached.place)], &reached.place)?;
        let as_allowed = self.judge_allows(access, &reached)?;
        if !std::mem::replace(&mut self.is_located, true) {
            self.denies = self.files.denies.locate(&mut self.disk);
        }
        let sources = self.mount_sources(&reached)?;
        let spellings = self.spellings(&reached, &sources)?;
        if spellings.len() > 1 || self.denies.has_moved() {
            refuse_if_held(&self.denies, &spellings, &reached.place)?;
        }
        route.links.iter().try_for_each(|link| self.judge_link(link))?;
        if access != Access::Read {
            self.judge_change(access, &reached, &spellings)?;
        }
        self.denies.found_all()?;
        self.judge_other_links(&reached)?;
        drop(spellings);
        Ok(Target { route, reached, as_allowed })
    }

    fn mount_sources(&mut self, path: &Walked) -> Result<Vec<Walked>, Reason> {
        if self.files.denies.rules.is_empty() {
            return Ok(Vec::new());
        }
        self.files.mounts.sources(path, &mut self.disk).map_err(Reason::Unresolvable)
    }

    fn spellings<'p>(
        &mut self,
        path: &'p Walked,
        sources: &'p [Walked],
    ) -> Result<Vec<Spelling<'p>>, Reason> {
        let mut spellings = |path| self.denies.spellings(path, &mut self.disk).map_err(Reason::Unresolvable);
        sources.iter().try_fold(spellings(path)?, |mut all, source| {
            all.extend(spellings(source)?);
            Ok(all)
        })
    }

    /// A link that a deny holds is not followed, nor one that a pattern leads through.
    fn judge_link(&mut self, link: &FollowedLink) -> Result<(), Reason> {
        let mut place = self.disk.place(link.node);
        place.0.extend(link.rest.iter().map(|name| Name::new(name)));
        let path = Walked::physical(place, &mut self.disk);
        let sources = self.mount_sources(&path)?;
        let spellings = self.spellings(&path, &sources)?;
        let holds = self.denies.holds(&spellings).into_iter();
        let hold = holds.filter(|hold| hold.is_pattern || hold.below >= link.rest.len()).min();
        hold.map_or(Ok(()), |hold| Err(hold.reason(&path.place)))
    }

    fn judge_allows(&mut self, access: Access, path: &Walked) -> Result<Option<PathBuf>, Reason> {
        let mut as_allowed = None;
        for region in self.files.regions(access).filter(|region| !region.covers(&path.place)) {
            let respelled = region.respell(path, &mut self.disk);
            as_allowed = Some(respelled.ok_or_else(|| self.files.not_allowed(&path.place))?);
        }
        Ok(as_allowed)
    }

    fn judge_change(&mut self, access: Access, path: &Walked, spellings: &[Spelling]) -> Result<(), Reason> {
        if let Some(name) = path.place[path.existing.len()..].iter().find(|name| name.vanishes()) {
            return Err(Reason::VanishingName { name: name.stored().into() });
        }
        for spelling in spellings {
            if access == Access::Move {
                self.denies.judge_move(spelling, &mut self.disk)?;
                if let Some(directory) = path.end().filter(|&end| self.disk.is_directory(end)) {
                    self.denies.judge_contents(&self.disk.path(directory), spelling)?;
                }
            }
            self.denies.judge_new_names(spelling, &mut self.disk)?;
        }
        Ok(())
    }

    /// Judges the file that a path is, or is a new stream of, by the other names that it has.
    fn judge_other_links(&mut self, path: &Walked) -> Result<(), Reason> {
        let owner = self.stream_owner(path);
        if let Some(owner) = owner {
            let owner = Walked::physical(self.disk.place(owner), &mut self.disk);
            let spellings = self.spellings(&owner, &[])?;
            refuse_if_held(&self.denies, &spellings, &path.place)?;
        }
        let file = path.end().or(owner).and_then(|file| self.disk.object(file));
        file.map_or(Ok(()), |file| self.files.hard_links.judge(file, &path.place, &self.denies))
    }

    fn stream_owner(&mut self, path: &Walked) -> Option<Node> {
        let [name] = &path.place[path.existing.len()..] else { return None };
        let name = name.stored().as_encoded_bytes();
        let owner = &name[..name.iter().position(|&byte| byte == b':')?];
        let owner = Some(owner).filter(|owner| !matches!(*owner, b"" | b"." | b".."))?;
        let node = self.disk.child(*path.existing.last()?, &sys::from_bytes(owner));
        self.disk.object(node).map(|_| node)
    }
}

fn refuse_if_held(denies: &Located, spellings: &[Spelling], path: &Place) -> Result<(), Reason> {
    denies.holds(spellings).into_iter().min().map_or(Ok(()), |hold| Err(hold.reason(path)))
}
