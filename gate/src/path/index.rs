//! Finds the rules that lie on a path, at one hash lookup a component however many there are.

use std::collections::HashMap;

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

/// FNV-1a. A collision costs only a comparison.
fn extended(hash: u64, name: &Name) -> u64 {
    file_part(name.key())
        .iter()
        .chain(b"/")
        .fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

impl<V> Index<V> {
    pub fn insert(&mut self, path: &[Name], value: V) {
        self.values.entry(path.iter().fold(0, extended)).or_default().push(value);
        self.lengths |= bit(path.len());
    }

    /// The values whose paths may be a prefix of `path` under any spelling, shortest first.
    pub fn along<'a>(&'a self, path: &[Name]) -> impl Iterator<Item = &'a V> {
        let mut hash = 0;
        let reachable = (1..).zip(path).take_while(|&(length, _)| bit(length) <= self.lengths);
        let found = reachable.filter_map(move |(length, name)| {
            hash = extended(hash, name);
            (self.lengths & bit(length) != 0).then(|| self.values.get(&hash))?
        });
        found.flatten()
    }
}
