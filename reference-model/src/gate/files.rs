//! Verdicts on reading, writing and moving.

use respell_corpus::{Access, CWD, Disk, FsRules, Name};

use super::faults::Flaw;
use super::matching::Spelling;
use super::{ReferenceGate, Refusal};
use crate::walk::{Last, Place, Walk, resolve, textual};

impl ReferenceGate<'_> {
    pub(super) fn check_file(&self, disk: &dyn Disk, access: Access, path: &Name) -> Result<(), Refusal> {
        let sections: Vec<&FsRules> = self.layers.iter().flat_map(|layer| &layer.fs).collect();
        if sections.is_empty() {
            return Ok(());
        }
        if self.reading.has(Flaw::RefusesTilde) && path.as_bytes().contains(&b'~') {
            return Err(Refusal::UnsafeName);
        }
        let place = self.destination(disk, access, path).ok_or(Refusal::Unresolvable)?;
        let denies: Vec<&Name> = sections.iter().flat_map(|fs| &fs.deny).collect();
        if denies.iter().any(|deny| self.is_endless(disk, deny)) {
            return Err(Refusal::Unresolvable);
        }
        let outranked = |deny: &Place| {
            let mut allows = sections.iter().flat_map(|fs| &fs.write);
            self.reading.has(Flaw::DeeperAllowWins)
                && allows.any(|allow| allow.is_within(deny.path()) && place.path().is_within(allow))
        };
        let mut denied = Vec::new();
        for (spelling, refusal) in
            [(Spelling::Stored, Refusal::Denied), (Spelling::Folded, Refusal::Respelled)]
        {
            denied = denies.iter().flat_map(|deny| self.places(disk, deny, spelling)).collect();
            denied.retain(|deny| !outranked(deny));
            if denied.iter().any(|deny| self.matcher.held(&place, deny, spelling).is_some()) {
                return Err(refusal);
            }
        }
        if access == Access::Move && self.is_pinned(disk, &place, &denies, &denied) {
            return Err(Refusal::Pinned);
        }
        if access != Access::Read && self.is_unsafe_to_create(&place, &denied) {
            return Err(Refusal::UnsafeName);
        }
        let allowed = sections.iter().all(|fs| self.allows(disk, fs, access, &place));
        if allowed { Ok(()) } else { Err(Refusal::NoAllow) }
    }

    /// Where the kernel would take the access.
    fn destination(&self, disk: &dyn Disk, access: Access, path: &Name) -> Option<Place> {
        let has = |flaw| self.reading.has(flaw);
        let path = crate::dialect::as_judged(disk.dialect(), &Name::from(CWD).join(path))?;
        let path = if has(Flaw::TextualDotDot) { textual(&path)? } else { path };
        let walk = |last| Some(Walk::new(disk, &path, last)).filter(|walk| walk.is_certain(disk))?.end.ok();
        if access == Access::Move && !has(Flaw::MovesFollowLinks) || has(Flaw::LinksNotFollowed) {
            return walk(Last::Itself);
        }
        let place = walk(Last::Followed)?;
        if has(Flaw::DanglingLinksNotFollowed) && !place.exists() { walk(Last::Itself) } else { Some(place) }
    }

    fn is_pinned(&self, disk: &dyn Disk, place: &Place, denies: &[&Name], denied: &[Place]) -> bool {
        let visited: Vec<Place> =
            denies.iter().flat_map(|deny| Walk::new(disk, deny, Last::Followed).visited).collect();
        let mut pinned = denied.iter().flat_map(Place::upwards).chain(&visited);
        !self.reading.has(Flaw::AncestorsMove)
            && pinned.any(|pin| self.matcher.same_place(place, pin, Spelling::Folded))
    }

    fn is_unsafe_to_create(&self, place: &Place, denied: &[Place]) -> bool {
        let leaves_nothing =
            place.upwards().any(|above| !above.exists() && self.matcher.key(above.name()).is_empty());
        let beside_absent_deny = first_absent(place).is_some_and(|(dir, name)| {
            let absent_denies = denied.iter().filter_map(first_absent).filter(|(above, _)| above.is_dir());
            let mut beside =
                absent_denies.filter(|(other, _)| self.matcher.same_place(dir, other, Spelling::Folded));
            let is_undecodable = name.as_str().is_none() && !self.reading.has(Flaw::BytesAreTheirOwnKey);
            beside.any(|(_, absent)| is_undecodable || may_get_short_name(name, absent))
        });
        leaves_nothing || beside_absent_deny
    }

    fn allows(&self, disk: &dyn Disk, fs: &FsRules, access: Access, place: &Place) -> bool {
        let reads = if access == Access::Read || self.reading.has(Flaw::ReadConfersWrite) {
            &fs.read[..]
        } else {
            &[]
        };
        fs.write.iter().chain(reads).any(|allow| {
            let resolved = if self.reading.has(Flaw::AllowsResolvedAgain) {
                resolve(disk, allow).map(|place| place.path().clone())
            } else {
                self.at_load.get(allow).cloned()
            };
            resolved.is_some_and(|allow| self.matcher.covered(place.path(), &allow))
        })
    }
}

/// The last thing that exists on the way to `place`, and the name that it lacks.
fn first_absent(place: &Place) -> Option<(&Place, &Name)> {
    let absent = place.upwards().take_while(|above| !above.exists()).last()?;
    Some((absent.parent()?, absent.name()))
}

/// Whether `short` has the tail of an 8.3 alias, and its start does not rule `long` out.
fn may_get_short_name(long: &Name, short: &Name) -> bool {
    let [long, short] =
        [long, short].map(|name| String::from_utf8_lossy(name.as_bytes()).to_ascii_lowercase());
    let start = long.trim_start_matches(['.', ' ']).chars().next().filter(char::is_ascii_alphanumeric);
    (1..=9).any(|number| short.contains(&format!("~{number}")))
        && start.is_none_or(|start| short.starts_with(start))
}
