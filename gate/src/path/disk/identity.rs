//! Which entries are one file under two names.

use super::{Disk, Node, TOP, Unresolvable};
use crate::path::Name;
use crate::sys::{self, Kind};

impl Disk {
    /// Each entry that has been looked up and is the same file as `node`, itself included.
    pub fn twins(&mut self, node: Node) -> smallvec::SmallVec<[Node; 2]> {
        let Some(id) = self.id(node) else { return Default::default() };
        let bucket =
            std::iter::successors(Some(self.buckets[id.bucket()]), |node| Some(self.entries[node.0].alike));
        let mut twins: smallvec::SmallVec<_> =
            bucket.take_while(|&other| other != TOP).filter(|&other| self.id(other) == Some(id)).collect();
        twins.retain(|twin| self.is_same_file(node, *twin));
        twins
    }

    pub fn is_same_file(&mut self, a: Node, b: Node) -> bool {
        self.id(a).is_some() && self.id(a) == self.id(b) && (a == b || !self.share_only_a_number(a, b))
    }

    /// A FUSE view of several volumes, such as bindfs, passes their inode numbers on unchanged. But
    /// within one mount, a file with one link cannot be listed in two places.
    fn share_only_a_number(&mut self, a: Node, b: Node) -> bool {
        let mount_if_single = |node| {
            self.object(node).filter(|object| object.kind == Kind::Directory || object.links == 1)?.mount
        };
        if mount_if_single(a).is_none() || mount_if_single(a) != mount_if_single(b) {
            return false;
        }
        let (a, b) = (self.chain(a), self.chain(b));
        let shared = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
        sys::is_in_user_space(&self.path(a[shared - 1]))
            && a[shared..].iter().chain(&b[shared..]).all(|&node| self.is_listed(node))
    }

    /// The name under which an entry is listed, if `name` is its 8.3 alias.
    pub fn long_name(&mut self, node: Node, name: &Name) -> Result<Option<Name>, Unresolvable> {
        if !name.looks_short() || self.is_listed(node) {
            return Ok(None);
        }
        let directory = self.parent(node);
        let listed: Vec<_> =
            self.listing(directory).map_err(Unresolvable::Lookup)?.values().flatten().cloned().collect();
        Ok(listed.iter().map(|listed| Name::new(listed)).find(|listed| {
            let other = self.child(directory, listed.stored());
            self.id(other) == self.id(node)
        }))
    }
}
