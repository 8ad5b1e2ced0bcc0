//! Taking a path where the kernel would.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::{Disk, Node, TOP};
use crate::limits::{MAX_LINKS, MAX_SEARCHED_NAMES};
use crate::path::{Name, Place, Step, climbs, steps};
use crate::sys::{self, Kind, Object};

/// Why the gate cannot tell where the kernel would take a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unresolvable {
    /// A loop of links, or a chain of more than [`MAX_LINKS`].
    #[error("it leads through more than {MAX_LINKS} links")]
    TooManyLinks,
    /// `..` follows something that is not a directory, or not there.
    #[error("`..` follows a name that is not an existing directory")]
    NoParent,
    /// `..` comes after a firmlink on macOS, or in a link's target after a junction on Windows.
    #[error("`..` may not lead to the directory above, because of a link before it")]
    OtherParent,
    /// The system would not say what a name is.
    #[error("looking it up failed: {0}")]
    Lookup(io::ErrorKind),
    /// It leads through `/proc/self` or the like, in a gate
    /// [for another process](crate::Context::for_another_process).
    #[error("it leads elsewhere for each process")]
    PerProcess,
    /// More than [`MAX_SEARCHED_NAMES`] would have to be listed.
    #[error("there are more than {MAX_SEARCHED_NAMES} names to search")]
    TooManyNames,
    /// Each time that it was opened, it was no longer what had been judged.
    #[error("it keeps changing")]
    Changing,
}

/// Whether a link that ends a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    Followed,
    Itself,
}

/// How resolving a path went.
pub struct Route {
    /// Where it stopped.
    pub last: Node,
    /// The names after `last`, which is then no directory.
    pub tail: Vec<OsString>,
    /// Every name that was looked up.
    pub visited: SmallVec<[Node; 16]>,
    pub links: Vec<FollowedLink>,
    /// Why no kernel gets to the end.
    stuck: Option<Unresolvable>,
    /// Why the kernel may get elsewhere.
    doubt: Option<Unresolvable>,
}

pub struct FollowedLink {
    pub node: Node,
    /// The names that came after it. A `..` cancels the name before it, or else ends them.
    pub rest: Vec<OsString>,
    pub is_last: bool,
}

impl Route {
    /// Where it ended, if every lookup was answered.
    pub fn end(&self, disk: &Disk) -> Result<Place, Unresolvable> {
        self.doubt.or(self.stuck).map_or_else(|| Ok(self.reached(disk)), Err)
    }

    /// Where it ended, taking a failed lookup for an absent name.
    pub fn lenient_end(&self, disk: &Disk) -> Result<Place, Unresolvable> {
        self.stuck.map_or_else(|| Ok(self.reached(disk)), Err)
    }

    /// How far it came.
    pub fn reached(&self, disk: &Disk) -> Place {
        let mut place = disk.place(self.last);
        place.0.extend(self.tail.iter().map(|name| Name::new(name)));
        place
    }

    /// The end, if something is there.
    pub fn existing(&self, disk: &Disk) -> Option<Node> {
        Some(self.last)
            .filter(|&last| self.stuck.is_none() && self.tail.is_empty() && disk.object(last).is_some())
    }
}

impl Disk {
    /// Takes an absolute path where the kernel would, and on through an absent tail as spelled.
    pub fn resolve(&mut self, path: &Path, last: Last) -> Route {
        self.walk(TOP, steps(path).rev().collect(), last)
    }

    /// Where a name in a directory leads.
    pub(super) fn follow(&mut self, directory: Node, name: &Name) -> Option<Node> {
        let step = Step::Down(name.stored().into());
        self.walk(directory, SmallVec::from_iter([step]), Last::Followed).existing(self)
    }

    /// `pending` has the next step last.
    fn walk(&mut self, from: Node, mut pending: SmallVec<[Step; 16]>, last: Last) -> Route {
        let (tail, visited, links) = Default::default();
        let mut route = Route { last: from, tail, visited, links, stuck: None, doubt: None };
        while let Some(step) = pending.pop().filter(|_| route.stuck.is_none()) {
            match step {
                Step::Root(name) => self.enter(TOP, &name, &mut route),
                Step::Down(name) if self.has_children(route.last) => {
                    self.enter(route.last, &name, &mut route)
                }
                Step::Down(name) => route.tail.push(name.into_owned()),
                Step::Up => self.leave(&mut route),
            }
            if let Some(Object { kind: Kind::Link(target), .. }) = self.object(route.last)
                && route.stuck.is_none()
                && (last == Last::Followed || !pending.is_empty())
            {
                self.substitute(target, &mut pending, &mut route);
            }
        }
        route
    }

    fn enter(&mut self, directory: Node, name: &OsStr, route: &mut Route) {
        route.last = self.child(directory, name);
        route.visited.push(route.last);
        let is_alias = self.object(route.last).is_some() && self.is_undecodable_alias(route.last);
        let stored = match self.object(route.last) {
            None => self.failure(route.last).map_or(Ok(None), Err),
            Some(_) if is_alias => Err(io::ErrorKind::InvalidFilename),
            Some(Object { kind: Kind::Link(_), .. }) => Ok(None),
            Some(object) => {
                sys::stored_name(&self.entries[directory.0].path, name, object).map_err(|error| error.kind())
            }
        };
        match stored.map(|stored| stored.map(|name| self.child(directory, &name))) {
            Ok(Some(stored)) if self.id(stored) == self.id(route.last) => route.last = stored,
            Ok(_) => {}
            Err(kind) => route.doubt = Some(Unresolvable::Lookup(kind)),
        }
    }

    fn leave(&mut self, route: &mut Route) {
        if !self.is_directory(route.last) {
            route.stuck = Some(Unresolvable::NoParent);
            return;
        }
        let parent = Some(self.parent(route.last)).filter(|&parent| parent != TOP).unwrap_or(route.last);
        // Above a firmlink's target is its source's parent (xnu, `bsd/vfs/vfs_cache.c`).
        let above = || sys::lookup(&self.path(route.last).join("..")).ok().flatten().map(|object| object.id);
        if cfg!(target_vendor = "apple") && above() != self.id(parent) {
            route.doubt = Some(Unresolvable::OtherParent);
        }
        route.last = parent;
    }

    /// Puts a link's target in its place.
    fn substitute(&self, target: &Path, pending: &mut SmallVec<[Step; 16]>, route: &mut Route) {
        if route.links.len() == MAX_LINKS {
            route.stuck = Some(Unresolvable::TooManyLinks);
            return;
        }
        if cfg!(windows) && self.climbs_as_text(target, route) {
            route.doubt = Some(Unresolvable::OtherParent);
        }
        let (node, mut rest) = (route.last, Vec::new());
        for step in pending.iter().rev() {
            match step {
                Step::Root(name) | Step::Down(name) => rest.push(name.to_os_string()),
                Step::Up if rest.pop().is_some() => {}
                Step::Up => break,
            }
        }
        route.links.push(FollowedLink { node, rest, is_last: pending.is_empty() });
        pending.extend(steps(target).rev().map(|step| step.into_owned()));
        // On Windows, `\dir` starts at the root of the link's own drive.
        route.last = if target.has_root() { self.chain(node)[0] } else { self.parent(node) };
    }

    /// Windows applies a target's `..` to the text of the path, in which a junction still stands
    /// (python/cpython#16967). Any absolute link may be a junction.
    fn climbs_as_text(&self, target: &Path, route: &Route) -> bool {
        let may_be_junction = |link: &FollowedLink| matches!(self.object(link.node), Some(Object { kind: Kind::Link(to), .. }) if to.is_absolute() && !link.is_last);
        let after_first_name: PathBuf = target.iter().skip_while(|name| *name == "..").collect();
        climbs(&after_first_name) || climbs(target) && route.links.iter().any(may_be_junction)
    }

    /// Whether the route went through a name that means something else to each process.
    pub fn is_per_process(&self, route: &Route) -> bool {
        route.visited.iter().any(|&node| self.object(node).is_some_and(|object| object.is_per_process))
    }
}
