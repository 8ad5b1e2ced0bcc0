//! The inodes that the kernel knows, and the way from each to its backing file.
//!
//! A volume may have more files than a process has descriptors. So a node is found by its name in
//! its parent, and only the latest handles are kept, and those of files that have no name left.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use fuser::{FileAttr, FileType, Generation, INodeNo};
use rustix::fs::{Mode, OFlags, openat};
use rustix::io::Errno;

use super::attributes::Numbering;
use super::listing::{BackingName, Listing};

const KEPT_HANDLES: usize = 256;

/// A directory, and a name in it.
pub type Link = (INodeNo, BackingName);

pub struct Nodes {
    pub numbering: Numbering,
    table: HashMap<INodeNo, Node>,
    kept: VecDeque<INodeNo>,
}

pub struct Node {
    kind: FileType,
    /// How many times the kernel was told of it, less those that it has forgotten.
    lookups: u64,
    /// Tells it from an earlier file with this number.
    generation: u64,
    /// Those that the kernel has used, the latest last.
    links: Vec<Link>,
    handle: Option<Arc<File>>,
    opens: usize,
    /// When it had last changed, the last time that it was opened.
    pub changed: Option<SystemTime>,
    pub listing: Option<Box<Listing>>,
}

impl Node {
    fn new(kind: FileType) -> Self {
        let (links, handle, changed, listing) = Default::default();
        Self { kind, lookups: 0, generation: 0, links, handle, opens: 0, changed, listing }
    }

    pub fn link(&self) -> Option<&Link> {
        self.links.last()
    }

    /// A deleted FIFO may be open, and a deleted directory a working directory, with no word to FUSE.
    fn needs_handle(&self) -> bool {
        self.opens > 0
            || self.links.is_empty() && !matches!(self.kind, FileType::RegularFile | FileType::Symlink)
    }
}

impl Nodes {
    pub fn new(root: File) -> io::Result<Self> {
        let numbering = Numbering::new(&root)?;
        let mut nodes = Self { numbering, table: HashMap::new(), kept: VecDeque::new() };
        nodes.add_root(root)?;
        Ok(nodes)
    }

    /// Adds a directory that is in no other.
    pub fn add_root(&mut self, directory: File) -> io::Result<INodeNo> {
        let inode = self.numbering.attributes(&directory, b"")?.ino;
        let node = Node { handle: Some(directory.into()), lookups: 1, ..Node::new(FileType::Directory) };
        self.table.insert(inode, node);
        Ok(inode)
    }

    pub fn get(&mut self, inode: INodeNo) -> io::Result<&mut Node> {
        Ok(self.with_numbering(inode)?.0)
    }

    pub fn with_numbering(&mut self, inode: INodeNo) -> io::Result<(&mut Node, &mut Numbering)> {
        Ok((self.table.get_mut(&inode).ok_or(Errno::STALE)?, &mut self.numbering))
    }

    /// A descriptor of the backing file, which may be only `O_PATH`.
    pub fn handle(&mut self, inode: INodeNo) -> io::Result<Arc<File>> {
        let (mut at, mut way_down) = (inode, Vec::new());
        let mut handle = loop {
            // Moves that are made from outside can leave the links in a circle.
            let is_circle = way_down.len() > self.table.len();
            let node = self.get(at)?;
            if let Some(handle) = &node.handle {
                break handle.clone();
            }
            let (parent, name) = node.link().filter(|_| !is_circle).ok_or(Errno::STALE)?.clone();
            way_down.push((at, name));
            at = parent;
        };
        for (inode, name) in way_down.into_iter().rev() {
            handle = self.open_at(&handle, &name, inode, OFlags::PATH)?.0.into();
            self.keep(inode, handle.clone())?;
        }
        Ok(handle)
    }

    /// Opens a name that should be `inode`. On `ESTALE` the kernel looks the caller's path up afresh.
    pub fn open_at(
        &mut self,
        parent: &File,
        name: &[u8],
        inode: INodeNo,
        flags: OFlags,
    ) -> io::Result<(File, FileAttr)> {
        let opened = openat(parent, name, flags | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty());
        let file = opened.map_err(|error| if error == Errno::NOENT { Errno::STALE } else { error })?.into();
        let attributes = self.numbering.attributes(&file, b"")?;
        if attributes.ino == inode { Ok((file, attributes)) } else { Err(Errno::STALE.into()) }
    }

    fn keep(&mut self, inode: INodeNo, handle: Arc<File>) -> io::Result<()> {
        self.get(inode)?.handle = Some(handle);
        if self.kept.len() == KEPT_HANDLES
            && let Some(oldest) = self.kept.pop_front().filter(|&oldest| oldest != inode)
            && let Some(node) = self.table.get_mut(&oldest).filter(|node| !node.needs_handle())
        {
            node.handle = None;
        }
        self.kept.push_back(inode);
        Ok(())
    }

    pub fn attributes(&mut self, inode: INodeNo) -> io::Result<FileAttr> {
        let handle = self.handle(inode)?;
        self.numbering.attributes(&handle, b"")
    }

    /// Notes that a file is new, though its number may have been another's.
    pub fn renew(&mut self, file: &FileAttr) {
        if let Some(node) = self.table.get_mut(&file.ino) {
            *node = Node { lookups: node.lookups, generation: node.generation + 1, ..Node::new(file.kind) };
        }
    }

    /// Counts that the kernel is told of a file.
    pub fn remember(&mut self, file: &FileAttr, link: Option<Link>) -> Generation {
        let node = self.table.entry(file.ino).or_insert_with(|| Node::new(file.kind));
        (node.kind, node.lookups) = (file.kind, node.lookups + 1);
        if let Some(link) = link.filter(|link| node.link() != Some(link) && file.ino != INodeNo::ROOT) {
            node.links.retain(|known| *known != link && file.kind != FileType::Directory);
            node.links.push(link);
        }
        Generation(node.generation)
    }

    /// A directory that has a name stays, since only its listing knows which file has which short name.
    pub fn forget(&mut self, inode: INodeNo, lookups: u64) {
        if let Some(node) = self.table.get_mut(&inode).filter(|_| inode != INodeNo::ROOT) {
            node.lookups = node.lookups.saturating_sub(lookups);
            if node.lookups == 0 && (node.kind != FileType::Directory || node.links.is_empty()) {
                self.table.remove(&inode);
            }
        }
    }

    /// Notes that a file has lost a name, and perhaps gained another.
    pub fn relink(&mut self, inode: INodeNo, old: &Link, new: Option<Link>) {
        if let Some(node) = self.table.get_mut(&inode) {
            node.links.retain(|known| known != old);
            node.links.extend(new);
        }
    }

    pub fn opened(&mut self, inode: INodeNo, file: &Arc<File>) -> io::Result<()> {
        let node = self.get(inode)?;
        node.opens += 1;
        node.handle.get_or_insert_with(|| file.clone());
        Ok(())
    }

    pub fn closed(&mut self, inode: INodeNo) -> io::Result<()> {
        let node = self.get(inode)?;
        node.opens = node.opens.saturating_sub(1);
        match node.handle.take_if(|_| node.opens == 0) {
            Some(handle) if node.links.is_empty() => self.keep(inode, handle),
            _ => Ok(()),
        }
    }
}
