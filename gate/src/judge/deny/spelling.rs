//! The other paths by which the disk knows a place.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::Located;
use crate::path::{Allow, Disk, Existing, Name, Node, Place, Polarity, Unresolvable};
use crate::sys::{self, FileId};

/// A place, with the files that its leading names are.
#[derive(Clone)]
pub struct Walked {
    pub place: Place,
    pub existing: Existing,
    /// Whether `existing` is just the prefixes of `place`, with no link followed.
    is_physical: bool,
}

impl Walked {
    pub fn physical(place: Place, disk: &mut Disk) -> Self {
        Self { existing: disk.existing(&place), place, is_physical: true }
    }

    /// With the files that its first `len` names lead to.
    pub fn followed(place: Place, len: usize, disk: &mut Disk) -> Self {
        Self { existing: disk.followed(&place[..len]), place, is_physical: false }
    }

    /// What the whole place is, if it exists.
    pub fn end(&self) -> Option<Node> {
        self.existing.last().copied().filter(|_| self.existing.len() == self.place.len())
    }

    /// Adds a spelling for each other known name of each file on it.
    fn spell(&self, is_for_patterns: bool, spellings: &mut Vec<Spelling>, disk: &mut Disk) {
        for (len, &node) in (1..).zip(&self.existing) {
            for twin in disk.twins(node).into_iter().filter(|&twin| twin != node || !self.is_physical) {
                spellings
                    .push(Spelling { is_for_patterns, ..Spelling::through(twin, &self.place[len..], disk) });
            }
        }
    }

    /// With each 8.3 alias as its directory lists it; `None` if it has no alias.
    fn with_long_names(&self, disk: &mut Disk) -> Result<Option<Self>, Unresolvable> {
        let mut long = Cow::Borrowed(&self.place);
        for (at, (name, &node)) in self.place.iter().zip(&self.existing).enumerate() {
            if disk.name(node) == name.stored()
                && let Some(name) = disk.long_name(node, name)?
            {
                long.to_mut().0[at] = name;
            }
        }
        Ok((*long != self.place).then(|| Self { place: long.into_owned(), ..self.clone() }))
    }
}

/// One path to the place that is judged.
pub struct Spelling<'a> {
    pub place: Cow<'a, Place>,
    /// How many of its names lead to a twin of a file on the judged path. That is known of those
    /// very names, and not of others with their keys.
    pub anchor: usize,
    /// How many of its names exist.
    pub existing: usize,
    /// A literal deny needs no long name: it is looked up itself.
    pub is_for_patterns: bool,
}

impl<'a> Spelling<'a> {
    /// A place by its names alone.
    pub fn of(place: &'a Place) -> Self {
        Self { place: Cow::Borrowed(place), anchor: 0, existing: 0, is_for_patterns: false }
    }

    pub fn through(twin: Node, rest: &[Name], disk: &mut Disk) -> Self {
        let mut place = disk.place(twin);
        let anchor = place.len();
        place.0.extend_from_slice(rest);
        Self {
            existing: disk.existing(&place).len(),
            place: Cow::Owned(place),
            anchor,
            is_for_patterns: false,
        }
    }

    /// Whether it may be compared with this place of a deny.
    pub fn speaks_for(&self, deny: &[Name]) -> bool {
        Allow::starts_with(deny, &self.place[..self.anchor])
    }
}

impl Located<'_> {
    /// Every path to `path` that a deny could name, its own first.
    pub fn spellings<'p>(
        &self,
        path: &'p Walked,
        disk: &mut Disk,
    ) -> Result<Vec<Spelling<'p>>, Unresolvable> {
        let own = Spelling { existing: path.existing.len(), ..Spelling::of(&path.place) };
        let mut spellings = vec![own];
        path.spell(false, &mut spellings, disk);
        if self.denies.has_patterns
            && let Some(long) = path.with_long_names(disk)?
        {
            long.spell(true, &mut spellings, disk);
            let existing = long.existing.len();
            spellings.push(Spelling {
                place: Cow::Owned(long.place),
                anchor: 0,
                existing,
                is_for_patterns: true,
            });
        }
        Ok(spellings)
    }
}

/// For each mount that has been met, by its number and its root: what it was made from.
#[derive(Debug, Default)]
pub struct Mounts(Mutex<HashMap<(u64, FileId), Vec<PathBuf>>>);

impl Mounts {
    /// So many are remembered.
    const MOST: usize = 1024;

    /// The same place, below what its mount was made from.
    pub fn sources(&self, path: &Walked, disk: &mut Disk) -> Result<Vec<Walked>, Unresolvable> {
        let mount_of = |node: &Node| disk.object(*node)?.mount;
        let Some(mount) = path.existing.last().and_then(mount_of) else { return Ok(Vec::new()) };
        let above = path.existing.iter().rposition(|node| mount_of(node) != Some(mount));
        let Some((at, root)) = above.and_then(|above| Some((above + 1, disk.id(path.existing[above + 1])?)))
        else {
            return Ok(Vec::new());
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(&(mount, root)) {
            let sources = sys::mount_sources(mount).map_err(|error| Unresolvable::Lookup(error.kind()))?;
            if known.len() == Self::MOST {
                known.clear();
            }
            known.insert((mount, root), sources);
        }
        let below = |source: &PathBuf| Place([&Place::of(source), &path.place[at + 1..]].concat());
        let places: Vec<Place> = known[&(mount, root)].iter().map(below).collect();
        drop(known);
        Ok(places.into_iter().map(|place| Walked::physical(place, disk)).collect())
    }
}
