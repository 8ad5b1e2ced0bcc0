//! The names of a source as they are spelled, packed so that ten million fit in memory.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use respell_corpus::Name;

/// Linux's `PATH_MAX`.
pub const LONGEST_PATH: usize = 4096;
const MOST_NAMES: usize = 50_000_000;

/// A name's number. Names are numbered in the order in which unpacking would create them.
pub type Id = u32;
pub const ROOT: Id = 0;

/// What a source says of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryType {
    Directory,
    Link,
    /// A file, or an entry of a list that does not say.
    Other,
}

/// A source that is past a limit, or has a path that no system has.
#[derive(Debug, thiserror::Error)]
pub enum BadPath {
    #[error("a path is longer than the limit of {LONGEST_PATH} bytes: {0}...")]
    TooLong(Name),
    #[error("a path holds a NUL: {0}")]
    Nul(Name),
    #[error("it is past the limit of {MOST_NAMES} names, or of 4 GiB of them")]
    TooMany,
}

#[derive(Clone, Copy)]
struct Node {
    start: u32,
    length: u16,
    entry_type: EntryType,
    parent: Id,
}

/// Each directory stands once. Any other entry stands as often as the source lists it.
pub struct Builder {
    tree: Tree,
    hasher: RandomState,
    directories: HashTable<Id>,
    /// The directory of the last path, which the next most often shares.
    last: (Vec<u8>, Id),
}

pub struct Tree {
    bytes: Vec<u8>,
    nodes: Vec<Node>,
    paths: usize,
    /// Every name but the root, by parent, and where those of each parent start.
    children: Vec<Id>,
    starts: Vec<u32>,
}

impl Builder {
    pub fn new() -> Self {
        let root = Node { start: 0, length: 0, entry_type: EntryType::Directory, parent: ROOT };
        let tree =
            Tree { bytes: Vec::new(), nodes: vec![root], paths: 0, children: Vec::new(), starts: Vec::new() };
        Self { tree, hasher: RandomState::default(), directories: HashTable::new(), last: (Vec::new(), ROOT) }
    }

    /// Adds a `/`-separated path, with the directories that lead to it.
    pub fn add(&mut self, path: &[u8], entry_type: EntryType) -> Result<(), BadPath> {
        if path.len() > LONGEST_PATH {
            return Err(BadPath::TooLong(path[..60].into()));
        }
        if memchr::memchr(0, path).is_some() {
            return Err(BadPath::Nul(path[..path.len().min(60)].into()));
        }
        self.tree.paths += 1;
        let cut = match entry_type {
            EntryType::Directory => path.len(),
            _ => memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1),
        };
        let (directory, name) = path.split_at(cut);
        if directory != self.last.0 {
            let mut names = directory.split(|&byte| byte == b'/').filter(|name| is_a_name(name));
            self.last.1 = names.try_fold(ROOT, |parent, name| self.directory(parent, name))?;
            directory.clone_into(&mut self.last.0);
        }
        if is_a_name(name) {
            self.tree.push(self.last.1, name, entry_type)?;
        }
        Ok(())
    }

    fn directory(&mut self, parent: Id, name: &[u8]) -> Result<Id, BadPath> {
        let Self { tree, hasher, directories, .. } = self;
        let hash = hasher.hash_one((parent, name));
        if let Some(&known) = directories.find(hash, |&id| tree.spelling(id) == (parent, name)) {
            return Ok(known);
        }
        let id = tree.push(parent, name, EntryType::Directory)?;
        directories.insert_unique(hash, id, |&id| hasher.hash_one(tree.spelling(id)));
        Ok(id)
    }

    /// Sorts the names by parent, by counting.
    pub fn finish(self) -> Tree {
        let mut tree = self.tree;
        let mut starts = vec![0; tree.nodes.len() + 1];
        tree.nodes[1..].iter().for_each(|node| starts[node.parent as usize] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        tree.children = vec![ROOT; tree.nodes.len() - 1];
        for (id, node) in tree.nodes.iter().enumerate().skip(1).rev() {
            starts[node.parent as usize] -= 1;
            tree.children[starts[node.parent as usize] as usize] = id as Id;
        }
        Tree { starts, ..tree }
    }
}

fn is_a_name(component: &[u8]) -> bool {
    !matches!(component, b"" | b".")
}

impl Tree {
    fn push(&mut self, parent: Id, name: &[u8], entry_type: EntryType) -> Result<Id, BadPath> {
        let start = u32::try_from(self.bytes.len()).ok().filter(|_| self.nodes.len() <= MOST_NAMES);
        self.nodes.push(Node {
            start: start.ok_or(BadPath::TooMany)?,
            length: name.len() as u16,
            entry_type,
            parent,
        });
        self.bytes.extend_from_slice(name);
        Ok(self.nodes.len() as Id - 1)
    }

    /// How many paths were added.
    pub fn paths(&self) -> usize {
        self.paths
    }

    pub fn name(&self, id: Id) -> &[u8] {
        let Node { start, length, .. } = self.nodes[id as usize];
        &self.bytes[start as usize..][..length.into()]
    }

    /// What two entries share exactly when the source spells their paths alike.
    pub fn spelling(&self, id: Id) -> (Id, &[u8]) {
        (self.nodes[id as usize].parent, self.name(id))
    }

    pub fn entry_type(&self, id: Id) -> EntryType {
        self.nodes[id as usize].entry_type
    }

    pub fn children(&self, id: Id) -> &[Id] {
        &self.children[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }

    pub fn path(&self, id: Id) -> Name {
        let upwards =
            std::iter::successors(Some(id), |&id| Some(self.spelling(id).0)).take_while(|&id| id != ROOT);
        let mut names: Vec<_> = upwards.map(|id| self.name(id)).collect();
        names.reverse();
        names.join(&b'/').into()
    }
}
