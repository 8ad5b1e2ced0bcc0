//! Verdicts on reading, writing and moving.

use respell_corpus::{Access, CWD, Disk, FsRules, Name};

use super::faults::Flaw;
use super::matching::Spelling;
use super::{ReferenceGate, Refusal};
use crate::dialect::textual;
use crate::walk::{Last, Place, Walk, resolve};

impl ReferenceGate<'_> {
    pub(super) fn check_file(&self, disk: &dyn Disk, access: Access, path: &Name) -> Result<(), Refusal> {
        let sections: Vec<&FsRules> = self.layers.iter().flat_map(|layer| &layer.fs).collect();
        if sections.is_empty() {
            return Ok(());
        }
        if self.mutation.has(Flaw::RefusesTilde) && path.as_bytes().contains(&b'~') {
            return Err(Refusal::UnsafeName);
        }
        let place = self.destination(disk, access, path).ok_or(Refusal::Unresolvable)?;
        let denies: Vec<&Name> = sections.iter().flat_map(|fs| &fs.deny).collect();
        if denies.iter().any(|deny| self.is_endless(disk, deny)) {
            return Err(Refusal::Unresolvable);
        }
        let outranked = |deny: &Place| {
            let mut allows = sections.iter().flat_map(|fs| &fs.write);
            self.mutation.has(Flaw::DeeperAllowWins)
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
        let has = |flaw| self.mutation.has(flaw);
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
        !self.mutation.has(Flaw::AncestorsMove)
            && pinned.any(|pin| self.matcher.same_place(place, pin, Spelling::Folded))
    }

    /// Whether some name that the access would make could come to nothing, or come to be a name that a
    /// deny lacks in the same directory.
    fn is_unsafe_to_create(&self, place: &Place, denied: &[Place]) -> bool {
        let could_become = |new: &Place, lacked: &Place| {
            let is_undecodable =
                new.name().as_str().is_none() && !self.mutation.has(Flaw::BytesAreTheirOwnKey);
            let is_beside = new.parent().zip(lacked.parent()).is_some_and(|(here, there)| {
                here.exists() && there.is_dir() && self.matcher.same_place(here, there, Spelling::Folded)
            });
            is_beside && (is_undecodable || may_get_short_name(new.name(), lacked.name()))
        };
        absent(place).any(|new| {
            self.matcher.key(new.name()).is_empty()
                || denied.iter().flat_map(absent).any(|lacked| could_become(new, lacked))
        })
    }

    fn allows(&self, disk: &dyn Disk, fs: &FsRules, access: Access, place: &Place) -> bool {
        let reads = if access == Access::Read || self.mutation.has(Flaw::ReadConfersWrite) {
            &fs.read[..]
        } else {
            &[]
        };
        fs.write.iter().chain(reads).any(|allow| {
            let resolved = if self.mutation.has(Flaw::AllowsResolvedAgain) {
                resolve(disk, allow).map(|place| place.path().clone())
            } else {
                self.at_load.get(allow).cloned()
            };
            resolved.is_some_and(|allow| self.matcher.covered(place.path(), &allow))
        })
    }
}

/// The names of a place that do not exist.
fn absent(place: &Place) -> impl Iterator<Item = &Place> {
    place.upwards().filter(|above| !above.exists())
}

/// Whether `short` has the form `X…~N…`, where X is what an 8.3 alias of `long` can start with: its
/// first character that is no dot or space, or anything if that is no letter or digit.
fn may_get_short_name(long: &Name, short: &Name) -> bool {
    let [long, short] = [long, short].map(|name| name.as_bytes().to_ascii_uppercase());
    let kept = long.iter().find(|byte| !b". ".contains(byte)).filter(|byte| byte.is_ascii_alphanumeric());
    let mut tails = short.split(|&byte| byte == b'~').skip(1).filter_map(<[u8]>::first);
    tails.any(|digit| b"123456789".contains(digit)) && (kept.is_none() || kept == short.first())
}
