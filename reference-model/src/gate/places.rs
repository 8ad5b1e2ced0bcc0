//! Where a deny is.

use std::collections::BTreeMap;

use respell_corpus::{Disk, Name};

use super::ReferenceGate;
use super::faults::Flaw;
use super::matching::Spelling;
use crate::dialect::as_judged;
use crate::filesystem::hfsplus;
use crate::walk::{MOST_LINKS, Place, resolve};

impl ReferenceGate<'_> {
    /// The places that a deny holds: as written, as resolved at load, and as it resolves now.
    pub(super) fn places(&self, disk: &dyn Disk, deny: &Name, spelling: Spelling) -> Vec<Place> {
        let judged = as_judged(disk.dialect(), deny);
        let written = judged.as_ref().filter(|deny| !deny.components().any(|name| name.is_dot_dot()));
        let now = judged
            .as_ref()
            .and_then(|deny| resolve(disk, deny))
            .filter(|_| !self.reading.has(Flaw::DeniesResolvedOnce));
        let mut places: Vec<Place> = written
            .into_iter()
            .chain(self.at_load.get(deny))
            .map(|path| Place::physical(disk, path))
            .chain(now)
            .collect();
        places.dedup_by(|a, b| a.path() == b.path());
        if spelling == Spelling::Folded && disk.faulty_cache().is_some() {
            self.add_hidden(disk, &mut places);
        }
        places
    }

    /// Whether a deny has more places than a gate need follow. It must then refuse everything.
    pub(super) fn is_endless(&self, disk: &dyn Disk, deny: &Name) -> bool {
        disk.faulty_cache().is_some() && self.places(disk, deny, Spelling::Folded).len() > MOST_LINKS
    }

    /// Adds where each place leads in the spellings that are listed, and so on from there.
    fn add_hidden(&self, disk: &dyn Disk, places: &mut Vec<Place>) {
        while places.len() <= MOST_LINKS {
            let spellings =
                places.iter().flat_map(Place::upwards).flat_map(|above| self.namesakes(disk, above));
            let spellings: Vec<_> = spellings.collect();
            let respelled = places
                .iter()
                .flat_map(|place| spellings.iter().filter_map(|(from, to)| place.path().moved(from, to)));
            let mut ends = respelled.filter_map(|path| resolve(disk, &path));
            let Some(new) = ends.find(|end| places.iter().all(|known| known.path() != end.path())) else {
                return;
            };
            places.push(new);
        }
    }

    /// The path of `place`, beside that of each other file whose name a stale lookup could be hiding.
    fn namesakes(&self, disk: &dyn Disk, place: &Place) -> Vec<(Name, Name)> {
        let dir = place.parent().and_then(|above| resolve(disk, above.path())).filter(Place::is_dir);
        let Some(dir) = dir else { return vec![] };
        let (name, listing) = (place.name(), disk.listing(dir.path()));
        let object = |name: &Name| Place::physical(disk, &dir.path().join(name)).object();
        let may_be_it = |other: &&Name| {
            (*other == name || !listing.contains(name))
                && self.matcher.same_name(name, other, Spelling::Folded)
                && ![name, other].iter().all(|name| name.as_bytes().is_ascii())
        };
        let listed = listing.iter().filter(may_be_it);
        let mut found = BTreeMap::new();
        for other in listed.clone().cloned().chain(listed.map(hfsplus::never_cached)) {
            found.entry(object(&other)).or_insert(other);
        }
        found.retain(|file, _| file.is_some() && *file != object(name));
        found.into_values().map(|other| (place.path().clone(), dir.path().join(other))).collect()
    }
}
