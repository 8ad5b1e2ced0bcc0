//! Finds the rules that lie on a path, at one hash lookup a component however many there are.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};

use smallvec::SmallVec;

use super::Name;
use crate::key::deny::file_part;

/// Values by a hash of their paths' keys. It keeps no path, so the caller compares what it finds.
#[derive(Debug)]
pub struct Index<V> {
    values: HashMap<u64, SmallVec<[V; 1]>>,
    /// Which lengths of path occur, as bits. The last bit stands for all longer ones too.
    lengths: u64,
}

impl<V> Default for Index<V> {
    fn default() -> Self {
        Self { values: HashMap::new(), lengths: 0 }
    }
}

fn bit(length: usize) -> u64 {
    1 << length.min(63)
}

impl<V> Index<V> {
    pub fn insert(&mut self, path: &[Name], value: V) {
        let mut hasher = self.values.hasher().build_hasher();
        path.iter().for_each(|name| file_part(name.key()).hash(&mut hasher));
        self.values.entry(hasher.finish()).or_default().push(value);
        self.lengths |= bit(path.len());
    }

    /// The values whose paths may be a prefix of `path` under any spelling, shortest first.
    pub fn along<'a>(&'a self, path: &[Name]) -> impl Iterator<Item = &'a V> {
        let mut hasher = self.values.hasher().build_hasher();
        let reachable = (1..).zip(path).take_while(|&(length, _)| bit(length) <= self.lengths);
        let found = reachable.filter_map(move |(length, name)| {
            file_part(name.key()).hash(&mut hasher);
            (self.lengths & bit(length) != 0).then(|| self.values.get(&hasher.finish()))?
        });
        found.flatten()
    }
}
