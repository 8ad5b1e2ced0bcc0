//! The part of the filesystem that some allows cover.

use std::path::{Path, PathBuf};

use super::Walked;
use crate::path::{Allow, Deny, Disk, Index, Name, Place, Polarity};

/// Some physical paths and all below them, as stored.
#[derive(Debug, Default)]
pub struct Region {
    /// Sorted, and none inside another.
    pub roots: Vec<PathBuf>,
    index: Index<usize>,
}

impl Region {
    pub fn covers(&self, path: &[Name]) -> bool {
        self.index.along(path).any(|&root| Allow::depth_in(path, &self.roots[root]).is_some())
    }

    /// `path` as a root spells it, if it is in that very directory and has its keys.
    pub fn respell(&self, path: &Walked, disk: &mut Disk) -> Option<PathBuf> {
        self.index.along(&path.place).find_map(|&root| {
            let root = Walked::physical(Place::of(&self.roots[root]), disk);
            let (directory, asked) = (root.end()?, *path.existing.get(root.place.len() - 1)?);
            let is_it = Deny::starts_with(&path.place, &root.place)
                && disk.is_directory(directory)
                && disk.is_same_file(directory, asked);
            is_it
                .then(|| root.place.iter().chain(&path.place[root.place.len()..]).map(Name::stored).collect())
        })
    }

    /// Whether it covers `path` or something below it.
    pub fn touches(&self, path: &Path) -> bool {
        let next = self.roots.get(self.roots.partition_point(|root| **root < *path));
        next.is_some_and(|root| root.starts_with(path)) || self.covers(&Place::of(path))
    }

    /// What both cover.
    pub fn meet(&self, other: &Self) -> Self {
        let mine = self.roots.iter().filter(|root| other.covers(&Place::of(root)));
        let theirs = other.roots.iter().filter(|root| self.covers(&Place::of(root)));
        mine.chain(theirs).cloned().collect()
    }
}

impl FromIterator<PathBuf> for Region {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(paths: I) -> Self {
        let mut paths = Vec::from_iter(paths);
        // Sorting puts a directory before what it holds.
        paths.sort();
        let mut region = Self::default();
        for path in paths {
            let place = Place::of(&path);
            if !region.covers(&place) {
                region.index.insert(&place, region.roots.len());
                region.roots.push(path);
            }
        }
        region
    }
}
