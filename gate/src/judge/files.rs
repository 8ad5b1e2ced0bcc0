//! The verdict on a read, a write or a move.

use std::path::{Path, PathBuf, is_separator};

use super::Region;
use super::deny::{DenyRule, Match, Walked};
use super::new_name;
use crate::path::{Deny, Disk, Last, Place, Tree, Unresolvable};
use crate::{Access, FsRules, Reason};

/// One entry of `read` or `write`.
#[derive(Debug)]
pub struct FsAllow {
    pub path: PathBuf,
    pub writes: bool,
    pub resolved: Result<Place, Unresolvable>,
}

/// The `fs` sections of all layers, together.
#[derive(Debug)]
pub struct Files {
    pub allows: Vec<FsAllow>,
    pub read: Region,
    pub write: Region,
    pub denies: Vec<DenyRule>,
    /// For each fixed place, its deny's index and its own.
    denied: Tree<Deny, Vec<(usize, usize)>>,
    some_layer_allows_nothing: bool,
}

impl Files {
    /// `None` if there is no section. The paths are absolute.
    pub fn load(sections: Vec<FsRules>, disk: &mut Disk) -> Option<Self> {
        let some_layer_allows_nothing = sections.iter().any(|fs| fs.read.is_empty() && fs.write.is_empty());
        let (mut layers, mut denies) = (Vec::new(), Vec::new());
        for FsRules { read, write, deny } in sections {
            let entries =
                read.into_iter().map(|path| (path, false)).chain(write.into_iter().map(|path| (path, true)));
            let allows = entries.map(|(path, writes)| {
                let resolved = disk.resolve(&path, Last::Followed).end().map(|end| disk.place(end));
                FsAllow { path, writes, resolved }
            });
            layers.push(allows.collect::<Vec<_>>());
            denies.extend(deny.into_iter().map(|path| DenyRule::load(path, disk)));
        }
        let met = |counts: fn(&&FsAllow) -> bool| {
            let region = |allows: &Vec<FsAllow>| -> Region {
                allows.iter().filter(counts).filter_map(|allow| allow.resolved.clone().ok()).collect()
            };
            layers.iter().map(region).reduce(|met, layer| met.meet(&layer))
        };
        let (read, write) = (met(|_| true)?, met(|allow| allow.writes)?);
        // A check then meets each directory's names in order, which is the cheapest for `Disk`.
        denies.sort_by(|a: &DenyRule, b| a.path.cmp(&b.path));
        let mut denied = Tree::<Deny, Vec<_>>::default();
        for (rule, deny) in denies.iter().enumerate() {
            for (index, place) in deny.fixed.iter().enumerate() {
                denied.entry(place).push((rule, index));
            }
        }
        let allows = layers.into_iter().flatten().collect();
        Some(Self { allows, read, write, denies, denied, some_layer_allows_nothing })
    }

    /// `path` is absolute.
    pub fn judge(&self, access: Access, path: &Path) -> Result<(), Reason> {
        let disk = &mut Disk::new();
        if access == Access::Move {
            self.judge_resolved(access, path, Last::Itself, disk)?;
            if !ends_as_directory(path) {
                return Ok(());
            }
        }
        self.judge_resolved(access, path, Last::Followed, disk)
    }

    fn judge_resolved(&self, access: Access, path: &Path, last: Last, disk: &mut Disk) -> Result<(), Reason> {
        let end = disk.resolve(path, last).end().map_err(Reason::Unresolvable)?;
        let reached = Walked::to(end, disk);
        self.judge_names(access, &reached.place)?;
        let created = if access == Access::Read { &[] } else { reached.split_existing().1 };
        if let Some(name) = created.iter().find(|name| name.vanishes()) {
            return Err(Reason::VanishingName { name: name.stored().into() });
        }
        for deny in &self.denies {
            for place in deny.places(disk) {
                if reached.whole().depth_in(place.whole()).is_some() {
                    return Err(Match::of(&reached.place, &place.place).reason(&reached.place, deny));
                }
                if access == Access::Move && reached.whole().leads_to(place.whole()) {
                    return Err(Reason::Pinned { deny: deny.path.clone() });
                }
                if access != Access::Read {
                    new_name::judge(&reached, &place, deny, disk)?;
                }
            }
            if access == Access::Move && is_on_route(&reached, deny, disk) {
                return Err(Reason::Pinned { deny: deny.path.clone() });
            }
        }
        disk.found_all().map_err(Reason::Unresolvable)
    }

    /// The part of the verdict that needs no disk: the denies' fixed places, and the allows.
    pub fn judge_names(&self, access: Access, path: &Place) -> Result<(), Reason> {
        let holding = self.denied.along(path).flat_map(|(_, places)| places);
        let holds = holding.map(|&(rule, index)| (Match::of(path, &self.denies[rule].fixed[index]), rule));
        if let Some((how, rule)) = holds.min() {
            return Err(how.reason(path, &self.denies[rule]));
        }
        let region = if access == Access::Read { &self.read } else { &self.write };
        if region.covers(path) {
            Ok(())
        } else if self.some_layer_allows_nothing {
            Err(Reason::NothingAllowed)
        } else {
            Err(Reason::NotAllowed { reached: path.to_path() })
        }
    }
}

/// Some calls follow a last link that `/` or `/.` comes after, and some do not.
fn ends_as_directory(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    matches!(bytes.rsplit(|&byte| is_separator(byte.into())).next(), Some(b"" | b"."))
}

/// Whether moving `path` could send the deny elsewhere.
fn is_on_route(path: &Walked, deny: &DenyRule, disk: &mut Disk) -> bool {
    let visited = disk.resolve(&deny.path, Last::Followed).visited;
    // Each straight descent is a single path, whose prefixes are all judged at once.
    let descents = visited.chunk_by(|&above, &below| disk.parent(below) == above);
    let ends: Vec<_> = descents.filter_map(<[_]>::last).collect();
    ends.into_iter().any(|&end| path.whole().leads_to(Walked::to(end, disk).whole()))
}
