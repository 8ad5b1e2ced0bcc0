//! The disk as one check sees it. Each directory entry is looked up once, however many paths cross it.

mod listing;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::{Name, Place, Step, steps};
use crate::limits::MAX_LINKS;
use crate::sys::{self, FileId, Kind, Object};
use listing::Listing;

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
    /// The system would not say what a name is.
    #[error("looking it up failed: {0}")]
    Lookup(io::ErrorKind),
}

/// A physical path: one with no link above its last name. It need not exist.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(usize);

/// Above every root.
const TOP: Node = Node(0);

/// Whether a link that ends a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Last {
    Followed,
    Itself,
}

/// How resolving a path went.
pub struct Route {
    /// Where it ended, taking a failed lookup for an absent name.
    pub lenient_end: Result<Node, Unresolvable>,
    /// Every name on the way.
    pub visited: SmallVec<[Node; 16]>,
    /// The links that were followed as a last component.
    pub last_links: Vec<Node>,
    failure: Option<io::ErrorKind>,
    links: usize,
}

impl Route {
    fn new() -> Self {
        let (visited, last_links) = (SmallVec::new(), Vec::new());
        Self { lenient_end: Ok(TOP), visited, last_links, failure: None, links: 0 }
    }

    /// Where it ended, if every lookup was answered.
    pub fn end(&self) -> Result<Node, Unresolvable> {
        self.failure.map_or(self.lenient_end, |kind| Err(Unresolvable::Lookup(kind)))
    }
}

/// The leading names of a path that exist.
pub struct Existing {
    pub ids: SmallVec<[FileId; 10]>,
    /// The last of them; absent if there are none.
    pub last: Node,
}

struct Entry {
    parent: Node,
    name: OsString,
    /// Empty unless it is an existing directory, which bounds its length.
    path: PathBuf,
    found: Result<Option<Object>, io::ErrorKind>,
    /// Sorted by name.
    children: SmallVec<[Node; 4]>,
}

impl Entry {
    fn absent(parent: Node, name: &OsStr) -> Self {
        Self { parent, name: name.into(), path: PathBuf::new(), found: Ok(None), children: SmallVec::new() }
    }
}

/// Never kept from one check to the next: the tree may change between them.
pub struct Disk {
    /// Inline, since a usual check needs no more.
    entries: SmallVec<[Entry; 32]>,
    /// The path that is being looked up.
    scratch: PathBuf,
    listings: BTreeMap<Node, Listing>,
    is_lost: bool,
}

impl Disk {
    pub fn new() -> Self {
        let mut disk = Self {
            entries: SmallVec::new(),
            scratch: PathBuf::with_capacity(256),
            listings: BTreeMap::new(),
            is_lost: false,
        };
        disk.entries.push(Entry::absent(TOP, OsStr::new("")));
        disk
    }

    /// Takes an absolute path where the kernel would, and on through an absent tail as spelled.
    pub fn resolve(&mut self, path: &Path, last: Last) -> Route {
        let mut route = Route::new();
        route.lenient_end = self.walk(TOP, path, Some(last), &mut route);
        route
    }

    /// `last` is `None` if more of an outer path comes after this one.
    fn walk(
        &mut self,
        mut at: Node,
        path: &Path,
        last: Option<Last>,
        route: &mut Route,
    ) -> Result<Node, Unresolvable> {
        let mut steps = steps(path).peekable();
        while let Some(step) = steps.next() {
            let (directory, name) = match step {
                Step::Root(name) => (TOP, name),
                Step::Down(name) => (at, name),
                Step::Up if self.is_directory(at) => {
                    at = Some(self.parent(at)).filter(|&parent| parent != TOP).unwrap_or(at);
                    continue;
                }
                Step::Up => return Err(Unresolvable::NoParent),
            };
            at = self.child(directory, &name);
            route.visited.push(at);
            if self.is_undecodable_alias(at) {
                route.failure = Some(io::ErrorKind::InvalidFilename);
            }
            let last = last.filter(|_| steps.peek().is_none());
            match &self.entries[at.0].found {
                Ok(Some(Object { kind: Kind::Link(_), .. })) if last == Some(Last::Itself) => {}
                Ok(Some(Object { kind: Kind::Link(target), .. })) => {
                    route.links += 1;
                    if route.links > MAX_LINKS {
                        return Err(Unresolvable::TooManyLinks);
                    }
                    route.last_links.extend(last.map(|_| at));
                    let target = target.clone();
                    // On Windows, `\dir` starts at the root of the link's own drive.
                    let from = if target.has_root() { self.chain(at)[0] } else { directory };
                    at = self.walk(from, &target, last, route)?;
                }
                Ok(Some(_)) => match sys::stored_name(&self.entries[directory.0].path, &name) {
                    Ok(stored) => at = stored.map_or(at, |name| self.child(directory, &name)),
                    Err(error) => route.failure = Some(error.kind()),
                },
                Ok(None) => {}
                Err(kind) => route.failure = Some(*kind),
            }
        }
        Ok(at)
    }

    /// Looks a name up, unless `parent` is no directory: then nothing is there.
    pub fn child(&mut self, parent: Node, name: &OsStr) -> Node {
        let above = &self.entries[parent.0];
        let index = match above.children.binary_search_by(|&child| self.name(child).cmp(name)) {
            Ok(known) => return above.children[known],
            Err(index) => index,
        };
        let (node, mut entry) = (Node(self.entries.len()), Entry::absent(parent, name));
        if parent == TOP || self.is_directory(parent) {
            self.scratch.clone_from(&above.path);
            self.scratch.push(name);
            entry.found = sys::lookup(&self.scratch).map_err(|error| error.kind());
            if matches!(entry.found, Ok(Some(Object { kind: Kind::Directory, .. }))) {
                entry.path.clone_from(&self.scratch);
            }
        }
        self.entries[parent.0].children.insert(index, node);
        self.entries.push(entry);
        node
    }

    /// The files that the prefixes of a place are, with no link followed.
    pub fn existing(&mut self, place: &[Name]) -> Existing {
        self.descend(place, |disk, at, name| Some(disk.child(at, name)))
    }

    /// The files that the prefixes of a place lead to, with links followed.
    pub fn followed(&mut self, place: &[Name]) -> Existing {
        let mut route = Route::new();
        self.descend(place, |disk, at, name| disk.walk(at, name.as_ref(), None, &mut route).ok())
    }

    fn descend(
        &mut self,
        place: &[Name],
        mut step: impl FnMut(&mut Self, Node, &OsStr) -> Option<Node>,
    ) -> Existing {
        let mut existing = Existing { ids: SmallVec::new(), last: TOP };
        for name in place {
            let next = step(self, existing.last, name.stored());
            let Some((node, id)) = next.and_then(|node| Some((node, self.id(node)?))) else { break };
            existing.ids.push(id);
            existing.last = node;
        }
        existing
    }

    pub fn object(&self, node: Node) -> Option<&Object> {
        self.entries[node.0].found.as_ref().ok()?.as_ref()
    }

    pub fn id(&self, node: Node) -> Option<FileId> {
        self.object(node).map(|object| object.id)
    }

    pub fn is_directory(&self, node: Node) -> bool {
        self.object(node).is_some_and(|object| object.kind == Kind::Directory)
    }

    pub fn is_link(&self, node: Node) -> bool {
        self.object(node).is_some_and(|object| matches!(object.kind, Kind::Link(_)))
    }

    pub fn parent(&self, node: Node) -> Node {
        self.entries[node.0].parent
    }

    pub fn name(&self, node: Node) -> &OsStr {
        &self.entries[node.0].name
    }

    pub fn place(&self, node: Node) -> Place {
        Place(self.chain(node).iter().map(|&node| Name::new(self.name(node))).collect())
    }

    /// From the root down to `node`.
    fn chain(&self, node: Node) -> SmallVec<[Node; 16]> {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.parent(node)));
        let mut chain: SmallVec<_> = upwards.take_while(|&node| node != TOP).collect();
        chain.reverse();
        chain
    }
}
