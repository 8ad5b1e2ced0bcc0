//! Where a deny is.

use std::collections::BTreeMap;

use respell_corpus::{Disk, FaultyCache, Name};

use super::ReferenceGate;
use super::Spelling;
use super::faults::Flaw;
use crate::dialect::as_judged;
use crate::filesystem::hfsplus::never_cached;
use crate::walk::{Last, MOST_LINKS, Place, Walk, resolve};

impl ReferenceGate<'_> {
    /// The places that a deny holds: as written, as resolved at load, and as it resolves now.
    pub(super) fn places(&self, disk: &dyn Disk, deny: &Name, spelling: Spelling) -> Vec<Place> {
        let judged = as_judged(disk.dialect(), deny);
        let written = judged.as_ref().filter(|deny| !deny.components().any(|name| name.is_dot_dot()));
        let now = judged
            .as_ref()
            .and_then(|deny| resolve(disk, deny))
            .filter(|_| !self.mutation.has(Flaw::DeniesResolvedOnce));
        let mut places: Vec<Place> = written
            .into_iter()
            .chain(self.at_load.get(deny))
            .map(|path| Place::physical(disk, path))
            .chain(now)
            .collect();
        places.dedup_by(|a, b| a.path() == b.path());
        let may_be_stale = spelling == Spelling::Folded && disk.faulty_cache().is_some();
        if may_be_stale { self.closure(disk, places) } else { places }
    }

    /// Whether a deny leads through a shut directory, or has more places than a gate need follow. The
    /// gate must then refuse everything.
    pub(super) fn is_lost(&self, disk: &dyn Disk, deny: &Name) -> bool {
        let walk = Walk::new(disk, deny, Last::Followed);
        walk.lookup_failed && walk.visited.iter().filter_map(Place::parent).any(|dir| self.is_shut(disk, dir))
            || disk.faulty_cache().is_some() && self.places(disk, deny, Spelling::Folded).len() > MOST_LINKS
    }

    pub(super) fn is_shut(&self, disk: &dyn Disk, place: &Place) -> bool {
        !self.mutation.has(Flaw::DeniesFailOpen) && place.is_dir() && disk.is_shut(place.path())
    }

    /// Where a lookup can be stale, the places are closed under one step: put a namesake for any name
    /// in a place, and resolve that.
    fn closure(&self, disk: &dyn Disk, places: Vec<Place>) -> Vec<Place> {
        let steps = places.iter().flat_map(|place| {
            let namesakes = move |above| self.namesakes(disk, above).into_iter().map(move |to| (above, to));
            let swaps = place.upwards().flat_map(namesakes);
            swaps.filter_map(|(from, to)| resolve(disk, &place.path().moved(from.path(), to.path())?))
        });
        let all = places.iter().cloned().chain(steps).map(|place| (place.path().clone(), place));
        let all = Vec::from_iter(BTreeMap::from_iter(all).into_values());
        let is_closed = all.iter().all(|new| places.iter().any(|known| known.path() == new.path()));
        if is_closed || all.len() > MOST_LINKS { all } else { self.closure(disk, all) }
    }

    /// One name for each other file that `place` may truly be: what a listed name finds, through the
    /// cache or past it, unless the listing shows that to be another name.
    fn namesakes(&self, disk: &dyn Disk, place: &Place) -> Vec<Place> {
        let Some(dir) = place.parent().and_then(|above| resolve(disk, above.path())) else { return vec![] };
        let (name, listing) = (place.name(), if dir.is_dir() { disk.listing(dir.path()) } else { vec![] });
        let is_another = |listed: &Name| {
            listed != name && listing.contains(name)
                || listed.as_bytes().is_ascii()
                    && name.as_bytes().is_ascii()
                    && disk.faulty_cache() != Some(FaultyCache::Ntfs)
                || !self.matcher.same_name(name, listed, Spelling::Folded)
        };
        let at = |name: &Name| Place::physical(disk, &dir.path().join(name));
        let found =
            listing.iter().filter(|it| !is_another(it)).flat_map(|it| [at(it), at(&never_cached(it))]);
        let others = found.filter(|other| other.exists() && !other.is_same_object(&at(name)));
        BTreeMap::from_iter(others.rev().map(|other| (other.object(), other))).into_values().collect()
    }
}
