//! The disk as one check sees it. Each directory entry is looked up once, however many paths cross it.

mod identity;
mod listing;
mod route;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use smallvec::SmallVec;

use super::{Name, Place, names};
use crate::sys::{self, FileId, Kind, Object};
use listing::Listing;
pub use route::{FollowedLink, Last, Route, Unresolvable};

/// A physical path: one with no link above its last name. That name need not exist.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(usize);

/// Above every root.
const TOP: Node = Node(0);

/// The leading names of a path that exist.
pub type Existing = SmallVec<[Node; 12]>;

struct Entry {
    parent: Node,
    name: OsString,
    /// Empty unless it is an existing directory, which bounds its length.
    path: PathBuf,
    found: Result<Option<Object>, io::ErrorKind>,
    /// Sorted [`by_length`].
    children: SmallVec<[Node; 4]>,
    /// The entry before it in its bucket.
    alike: Node,
}

impl Entry {
    fn absent(parent: Node, name: &OsStr) -> Self {
        Self {
            parent,
            name: name.into(),
            path: PathBuf::new(),
            found: Ok(None),
            children: SmallVec::new(),
            alike: TOP,
        }
    }
}

/// An order in which most names differ before their bytes are read.
pub fn by_length(name: &OsStr) -> (usize, &OsStr) {
    (name.len(), name)
}

/// Never kept from one check to the next: the tree may change between them.
pub struct Disk {
    entries: Vec<Entry>,
    /// The last existing entry in each bucket of file ids.
    buckets: [Node; FileId::BUCKETS],
    /// The path that is being looked up.
    scratch: PathBuf,
    listings: BTreeMap<Node, Result<Listing, io::ErrorKind>>,
    stale_directories: BTreeMap<Node, bool>,
}

impl Disk {
    pub fn new() -> Self {
        let mut entries = Vec::with_capacity(32);
        entries.push(Entry::absent(TOP, OsStr::new("")));
        Self {
            entries,
            buckets: [TOP; FileId::BUCKETS],
            scratch: PathBuf::with_capacity(256),
            listings: BTreeMap::new(),
            stale_directories: BTreeMap::new(),
        }
    }

    /// Looks a name up, unless `parent` is no directory: then nothing is there.
    pub fn child(&mut self, parent: Node, name: &OsStr) -> Node {
        let above = &self.entries[parent.0];
        let index =
            match above.children.binary_search_by(|&child| by_length(self.name(child)).cmp(&by_length(name)))
            {
                Ok(known) => return above.children[known],
                Err(index) => index,
            };
        let (node, mut entry) = (Node(self.entries.len()), Entry::absent(parent, name));
        if self.has_children(parent) {
            self.scratch.clone_from(&above.path);
            self.scratch.push(name);
            entry.found = sys::lookup(&self.scratch).map_err(|error| error.kind());
            if let Ok(Some(object)) = &entry.found {
                entry.alike = std::mem::replace(&mut self.buckets[object.id.bucket()], node);
                if object.kind == Kind::Directory {
                    entry.path.clone_from(&self.scratch);
                }
            }
        }
        self.entries[parent.0].children.insert(index, node);
        self.entries.push(entry);
        node
    }

    /// The last name of a path that can be looked up with no link followed. It holds no `..`.
    pub fn deepest(&mut self, path: &Path) -> Node {
        let mut at = TOP;
        for name in names(path) {
            if !self.has_children(at) {
                break;
            }
            at = self.child(at, &name);
        }
        at
    }

    /// The prefixes of a place that exist, with no link followed.
    pub fn existing(&mut self, place: &[Name]) -> Existing {
        self.descend(place, |disk, at, name| Some(disk.child(at, name.stored())))
    }

    /// Where the prefixes of a place lead, with links followed.
    pub fn followed(&mut self, place: &[Name]) -> Existing {
        self.descend(place, Self::follow)
    }

    fn descend(
        &mut self,
        place: &[Name],
        mut step: impl FnMut(&mut Self, Node, &Name) -> Option<Node>,
    ) -> Existing {
        let mut existing = Existing::new();
        for name in place {
            let next = step(self, existing.last().copied().unwrap_or(TOP), name);
            let Some(node) = next.filter(|&node| self.object(node).is_some()) else { break };
            existing.push(node);
        }
        existing
    }

    pub fn object(&self, node: Node) -> Option<&Object> {
        self.entries[node.0].found.as_ref().ok()?.as_ref()
    }

    /// Why the system would not say what a name is.
    pub fn failure(&self, node: Node) -> Option<io::ErrorKind> {
        self.entries[node.0].found.as_ref().err().copied()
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

    fn has_children(&self, node: Node) -> bool {
        node == TOP || self.is_directory(node)
    }

    pub fn parent(&self, node: Node) -> Node {
        self.entries[node.0].parent
    }

    pub fn name(&self, node: Node) -> &OsStr {
        &self.entries[node.0].name
    }

    pub fn path(&self, node: Node) -> PathBuf {
        self.entries[self.parent(node).0].path.join(self.name(node))
    }

    pub fn place(&self, node: Node) -> Place {
        Place(self.chain(node).iter().map(|&node| Name::new(self.name(node))).collect())
    }

    /// From the root down to `node`.
    pub fn chain(&self, node: Node) -> Existing {
        let mut chain: Existing = self.upwards(node).collect();
        chain.reverse();
        chain
    }

    fn upwards(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node))).take_while(|&node| node != TOP)
    }
}
