//! Path resolution as a kernel does it, one lookup at a time.

use std::rc::Rc;

use respell_corpus::{Dialect, Disk, Entry, Kind, Lookup, Name};

/// Linux's limit on the links followed for one path.
pub(crate) const MOST_LINKS: usize = 40;

/// A path, with what stands at it and at each of its ancestors.
#[derive(Clone, Debug)]
pub struct Place(Rc<Step>);

#[derive(Debug)]
struct Step {
    path: Name,
    name: Name,
    /// The spelling that was looked up, where the system gave back another.
    asked: Option<Name>,
    entry: Option<Entry>,
    parent: Option<Place>,
}

impl Place {
    pub(crate) fn root(disk: &dyn Disk) -> Self {
        let path = Name::from("/");
        let entry = found(disk.lookup(&path));
        Self(Rc::new(Step { path, name: Name::default(), asked: None, entry, parent: None }))
    }

    pub(crate) fn child(&self, name: Name, entry: Option<Entry>) -> Self {
        self.child_asked_as(None, name, entry)
    }

    fn child_asked_as(&self, asked: Option<Name>, name: Name, entry: Option<Entry>) -> Self {
        Self(Rc::new(Step { path: self.path().join(&name), name, asked, entry, parent: Some(self.clone()) }))
    }

    /// The place at `path` with no link followed: whatever lies below one is absent.
    pub fn physical(disk: &dyn Disk, path: &Name) -> Self {
        path.components().fold(Self::root(disk), |dir, name| {
            let entry = if dir.is_dir() { found(disk.lookup(&dir.path().join(&name))) } else { None };
            dir.child(name, entry)
        })
    }

    /// This place with absent names below it, the next of which is last in `pending`.
    fn continued(&self, pending: &[Name]) -> Self {
        let step = |place: Self, name: &Name| match name.is_dot_dot() {
            true => place.parent().filter(|_| place.depth() > self.depth()).cloned(),
            false => Some(place.child(name.clone(), None)),
        };
        pending.iter().rev().try_fold(self.clone(), step).unwrap_or_else(|| self.clone())
    }

    /// Every place that is listed below this one, with no link followed.
    pub(crate) fn descendants(&self, disk: &dyn Disk) -> Vec<Self> {
        let listed = if self.is_dir() { disk.listing(self.path()) } else { vec![] };
        let children = listed
            .into_iter()
            .map(|name| self.child(name.clone(), found(disk.lookup(&self.path().join(name)))));
        children.flat_map(|child| child.descendants(disk).into_iter().chain([child])).collect()
    }

    /// The absolute path.
    pub fn path(&self) -> &Name {
        &self.0.path
    }

    /// The last component.
    pub fn name(&self) -> &Name {
        &self.0.name
    }

    /// The last component as it was spelled, which on macOS and Windows may not be as it is stored.
    pub(crate) fn spelling(&self) -> &Name {
        self.0.asked.as_ref().unwrap_or(self.name())
    }

    /// What stands there, if anything does.
    pub fn entry(&self) -> Option<&Entry> {
        self.0.entry.as_ref()
    }

    /// The object that stands there, if any does.
    pub fn object(&self) -> Option<u64> {
        self.entry().map(|entry| entry.object)
    }

    /// Whether anything stands there.
    pub fn exists(&self) -> bool {
        self.entry().is_some()
    }

    pub(crate) fn parent(&self) -> Option<&Place> {
        self.0.parent.as_ref()
    }

    /// This place, then each above it.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = &Place> {
        std::iter::successors(Some(self), |place| place.parent())
    }

    pub(crate) fn depth(&self) -> usize {
        self.upwards().count() - 1
    }

    pub(crate) fn is_dir(&self) -> bool {
        self.entry().is_some_and(|entry| entry.kind == Kind::Dir)
    }

    pub(crate) fn is_link(&self) -> bool {
        self.entry().is_some_and(|entry| matches!(entry.kind, Kind::Link(_)))
    }

    pub(crate) fn has_other_names(&self) -> bool {
        self.entry().is_some_and(|entry| entry.has_other_names)
    }

    pub(crate) fn is_same_object(&self, other: &Place) -> bool {
        self.exists() && self.object() == other.object()
    }

    /// Whether the two are one name in one directory, however spelled, and not two hard links.
    pub(crate) fn is_same_entry(&self, other: &Place, disk: &dyn Disk) -> bool {
        let one_directory = || self.parent().zip(other.parent()).is_some_and(|(a, b)| a.is_same_object(b));
        let one_name = || self.name() == other.name() || disk.one_name(self.name(), other.name());
        // A short name is no spelling of its long one, but a directory that lists the file once has one entry for it.
        let listed_once = || {
            let dir = self.parent().map(Place::path);
            let listed =
                dir.into_iter().flat_map(|dir| disk.listing(dir).into_iter().map(move |name| dir.join(name)));
            listed.filter(|path| found(disk.lookup(path)).map(|entry| entry.object) == self.object()).count()
                == 1
        };
        self.is_same_object(other)
            && (!self.has_other_names() || one_directory() && (one_name() || listed_once()))
    }

    /// This place or the one above it at which `other`'s object stands.
    pub(crate) fn within(&self, other: &Place) -> Option<&Place> {
        self.upwards().find(|place| place.is_same_object(other))
    }
}

fn found(lookup: Lookup) -> Option<Entry> {
    match lookup {
        Lookup::Found(entry) => Some(entry),
        Lookup::Absent | Lookup::Failed => None,
    }
}

/// Whether a link in the last component is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Last {
    /// As opening a file does.
    Followed,
    /// As removing or renaming does.
    Itself,
}

/// Why a path leads nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuck {
    /// Too many links.
    Loop,
    /// A `..` after something that is not a directory.
    NoWayUp,
    /// A `..` out of the case's own directory.
    Escapes,
}

/// Where a path leads, and the way there.
#[derive(Clone, Debug)]
pub struct Walk {
    /// The place that it names, with no link among its ancestors.
    pub end: Result<Place, Stuck>,
    /// Every name on the way, absent ones too, in order.
    pub(crate) visited: Vec<Place>,
    /// The links that were followed as the last component.
    pub(crate) last_links: Vec<Place>,
    pub(crate) followed_link: bool,
    /// Each link that was followed, and the same with the names after it, as far as no `..` undoes it.
    pub(crate) links: Vec<(Place, Place)>,
    /// Whether the volume refused a lookup, which was then taken for absence.
    pub(crate) lookup_failed: bool,
}

impl Walk {
    /// Resolves the absolute `path`.
    pub fn new(disk: &dyn Disk, path: &Name, last: Last) -> Self {
        let root = Place::root(disk);
        let mut walk = Self {
            end: Ok(root.clone()),
            visited: vec![],
            last_links: vec![],
            followed_link: false,
            links: vec![],
            lookup_failed: false,
        };
        let path = crate::dialect::handed_over(disk.dialect(), path).ok_or(Stuck::Escapes);
        walk.end = path.and_then(|path| walk.resolve(disk, root, &path, last));
        walk
    }

    /// The place that it names, if something stands there.
    pub fn existing(&self) -> Option<&Place> {
        self.end.as_ref().ok().filter(|place| place.exists())
    }

    /// Whether every name on the way is known for what it is. Bytes that are not UTF-8 have no key,
    /// so they are known only where they are the stored name.
    pub(crate) fn is_certain(&self, disk: &dyn Disk) -> bool {
        let is_undecodable = |place: &&Place| place.exists() && place.name().as_str().is_none();
        let is_listed =
            |place: &Place| place.parent().is_some_and(|dir| disk.listing(dir.path()).contains(place.name()));
        let mut undecodable = self.visited.iter().filter(is_undecodable);
        !self.lookup_failed
            && if disk.dialect() == Dialect::Win32 {
                !self.climbs_as_text()
            } else {
                undecodable.all(is_listed)
            }
    }

    /// Whether Windows could take a `..` in a link's target elsewhere than the disk does: after a name
    /// in that target, or after a directory that was reached by an absolute link, as by a junction.
    fn climbs_as_text(&self) -> bool {
        let mut after_junction = false;
        self.links.iter().any(|(link, _)| {
            let Some(Entry { kind: Kind::Link(target), .. }) = link.entry() else { return false };
            let mut names = target.components().skip_while(|name| name.is_dot_dot() && !after_junction);
            let climbs = names.any(|name| name.is_dot_dot());
            after_junction |=
                target.is_absolute() && !self.last_links.iter().any(|last| last.path() == link.path());
            climbs
        })
    }

    fn resolve(&mut self, disk: &dyn Disk, root: Place, path: &Name, last: Last) -> Result<Place, Stuck> {
        let mut pending: Vec<Name> = path.components().rev().collect();
        let mut here = root.clone();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            if name.is_dot_dot() {
                here = if here.is_dir() {
                    here.parent().ok_or(Stuck::Escapes)?.clone()
                } else {
                    return Err(Stuck::NoWayUp);
                };
                continue;
            }
            let next = self.look_up(disk, &here, name);
            match next.entry().map(|entry| &entry.kind) {
                Some(Kind::Link(target)) if last == Last::Followed || !pending.is_empty() => {
                    links += 1;
                    if links > MOST_LINKS {
                        return Err(Stuck::Loop);
                    }
                    self.followed_link = true;
                    self.links.push((next.clone(), next.continued(&pending)));
                    self.last_links.extend(pending.is_empty().then(|| next.clone()));
                    pending.extend(target.components().rev());
                    if target.is_absolute() {
                        here = root.clone();
                    }
                }
                _ => here = next,
            }
        }
        Ok(here)
    }

    fn look_up(&mut self, disk: &dyn Disk, dir: &Place, name: Name) -> Place {
        let lookup = if dir.is_dir() { disk.lookup(&dir.path().join(&name)) } else { Lookup::Absent };
        self.lookup_failed |= lookup == Lookup::Failed;
        let entry = found(lookup);
        let place = match entry.as_ref().and_then(|entry| entry.stored.clone()) {
            Some(stored) => dir.child_asked_as(Some(name), stored, entry),
            None => dir.child(name, entry),
        };
        self.visited.push(place.clone());
        place
    }
}

/// The place that opening `path` would reach.
pub(crate) fn resolve(disk: &dyn Disk, path: &Name) -> Option<Place> {
    Walk::new(disk, path, Last::Followed).end.ok()
}
