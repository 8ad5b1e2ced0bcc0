//! Verdicts on reading, writing and moving.

use respell_corpus::{Access, CWD, Disk, FsRules, Name, Sharing};

use super::Spelling;
use super::denies::Deny;
use super::faults::Flaw;
use super::{ReferenceGate, Refusal};
use crate::dialect::{as_judged, textual};
use crate::pattern::Component;
use crate::walk::{Last, Place, Walk, resolve};

/// A reading of a deny: the places of its start, and the rest of its pattern.
type Located<'a> = (Vec<Place>, &'a [Component]);

impl ReferenceGate<'_> {
    pub(super) fn check_file(&self, disk: &dyn Disk, access: Access, path: &Name) -> Result<(), Refusal> {
        let has = |flaw| self.mutation.has(flaw);
        let sections: Vec<&FsRules> = self.layers.iter().flat_map(|layer| &layer.fs).collect();
        if sections.is_empty() {
            return Ok(());
        }
        if has(Flaw::RefusesTilde) && path.as_bytes().contains(&b'~') {
            return Err(Refusal::UnsafeName);
        }
        let follows = access != Access::Move || has(Flaw::MovesFollowLinks);
        let ends_as_directory = path.as_bytes().ends_with(b"/") || path.as_bytes().ends_with(b"/.");
        let mut ways =
            vec![if follows && !has(Flaw::LinksNotFollowed) { Last::Followed } else { Last::Itself }];
        ways.extend((!follows && ends_as_directory).then_some(Last::Followed));
        ways.into_iter().try_for_each(|last| {
            let walk = self.walk(disk, path, last).ok_or(Refusal::Unresolvable)?;
            self.check_walk(disk, access, &walk, &sections)
        })
    }

    fn check_walk(
        &self,
        disk: &dyn Disk,
        access: Access,
        walk: &Walk,
        sections: &[&FsRules],
    ) -> Result<(), Refusal> {
        let place = walk.end.as_ref().map_err(|_| Refusal::Unresolvable)?;
        let denies: Vec<Deny> =
            sections.iter().flat_map(|fs| &fs.deny).flat_map(|it| self.readings(it)).collect();
        if denies.iter().any(|deny| self.is_lost(disk, &deny.start)) {
            return Err(Refusal::Unresolvable);
        }
        let outranked = |deny: &Place| {
            let mut allows = sections.iter().flat_map(|fs| &fs.write);
            self.mutation.has(Flaw::DeeperAllowWins)
                && allows.any(|allow| allow.is_within(deny.path()) && place.path().is_within(allow))
        };
        let mut located: Vec<Located<'_>> = Vec::new();
        for (spelling, refusal) in
            [(Spelling::Stored, Refusal::Denied), (Spelling::Folded, Refusal::Respelled)]
        {
            let starts = |deny: &Deny| {
                self.places(disk, &deny.start, spelling).into_iter().filter(|it| !outranked(it))
            };
            located = denies.iter().map(|deny| (starts(deny).collect(), &*deny.rest)).collect();
            if located.iter().any(|deny| self.stops(disk, walk, place, deny, spelling)) {
                return Err(refusal);
            }
        }
        if access == Access::Move && self.is_pinned(disk, place, &denies, &located) {
            return Err(Refusal::Pinned);
        }
        if access != Access::Read && self.is_unsafe_to_create(disk, place, &located) {
            return Err(Refusal::UnsafeName);
        }
        let allowed = sections.iter().all(|fs| self.allows(disk, fs, access, place));
        if allowed { Ok(()) } else { Err(Refusal::NoAllow) }
    }

    /// How the kernel would take a path, if that is certain.
    fn walk(&self, disk: &dyn Disk, path: &Name, last: Last) -> Option<Walk> {
        let path = as_judged(disk.dialect(), &Name::from(CWD).join(path))?;
        let path = if self.mutation.has(Flaw::TextualDotDot) { textual(&path)? } else { path };
        let walk = Walk::new(disk, &path, last);
        let stops_short = self.mutation.has(Flaw::DanglingLinksNotFollowed)
            && walk.end.is_ok()
            && walk.existing().is_none();
        Some(if stops_short { Walk::new(disk, &path, Last::Itself) } else { walk })
            .filter(|it| it.is_certain(disk))
    }

    /// Whether a deny holds the place that is reached, a link on the way, what its mount was made from, or what may be
    /// another link of the file.
    fn stops(
        &self,
        disk: &dyn Disk,
        walk: &Walk,
        place: &Place,
        (starts, rest): &Located<'_>,
        spelling: Spelling,
    ) -> bool {
        let has = |flaw| self.mutation.has(flaw);
        let holds = |place: &Place| self.held(disk, place, (starts, rest), spelling).is_some();
        let holds_link = |(link, continued): &(Place, Place)| {
            !has(Flaw::InnerLinksFollowed) && holds(link)
                || !rest.is_empty() && !has(Flaw::PatternsMissLinks) && holds(continued)
        };
        let reads_streams = spelling == Spelling::Folded && !has(Flaw::StreamsKept);
        let file = stream_owner(disk, place).filter(|_| reads_streams).unwrap_or_else(|| place.clone());
        let mut inside =
            starts.iter().flat_map(|start| start.descendants(disk).into_iter().chain([start.clone()]));
        let mut sources = self.tree.mount_sources(place.path()).map(|path| Place::physical(disk, &path));
        holds(place)
            || !has(Flaw::MountsUnread) && sources.any(|source| holds(&source))
            || walk.links.iter().any(holds_link)
            || file.path() != place.path() && holds(&file)
            || file.has_other_names()
                && !has(Flaw::HardLinksUnsearched)
                && inside.any(|other| {
                    (self.matcher.same_file(&file, &other) || self.is_shut(disk, &other)) && holds(&other)
                })
    }

    /// Whether a deny's start depends on the place, a pattern leads through its name, or a pattern
    /// matches something in it.
    fn is_pinned(&self, disk: &dyn Disk, place: &Place, denies: &[Deny], located: &[Located<'_>]) -> bool {
        let visited: Vec<Place> =
            denies.iter().flat_map(|deny| Walk::new(disk, &deny.start, Last::Followed).visited).collect();
        let mut pinned =
            located.iter().flat_map(|(starts, _)| starts).flat_map(Place::upwards).chain(&visited);
        let by_pattern = |(starts, rest): &Located<'_>| {
            let is_named =
                |len: &usize| !matches!(&rest[len - 1], Component::AnyDepth) && !rest[len - 1].is_star();
            let leads_through =
                |len: usize| self.names(disk, place, (starts, &rest[..len]), Spelling::Folded);
            let holds = |below: &Place| self.held(disk, below, (starts, rest), Spelling::Folded).is_some();
            (1..rest.len()).filter(is_named).any(leads_through)
                || !rest.is_empty() && place.descendants(disk).iter().any(holds)
        };
        !self.mutation.has(Flaw::AncestorsMove)
            && pinned.any(|pin| self.matcher.same_place(place, pin, Spelling::Folded))
            || !self.mutation.has(Flaw::PatternsUnpinned) && located.iter().any(by_pattern)
    }

    /// Whether some name that the access would make could come to nothing, or come to be a name that a
    /// deny lacks in the same directory, or that a pattern looks for there.
    fn is_unsafe_to_create(&self, disk: &dyn Disk, place: &Place, located: &[Located<'_>]) -> bool {
        let is_undecodable =
            |new: &Place| new.name().as_str().is_none() && !self.mutation.has(Flaw::BytesAreTheirOwnKey);
        let could_become = |new: &Place, lacked: &Place| {
            let is_beside = new.parent().zip(lacked.parent()).is_some_and(|(here, there)| {
                there.upwards().find(|above| above.exists()).is_some_and(Place::is_dir)
                    && self.matcher.same_place(here, there, Spelling::Folded)
            });
            is_beside && (is_undecodable(new) || self.may_get_short_name(new.name(), lacked.name()))
        };
        let looks_in = |dir: &Place, (starts, rest): &Located<'_>| {
            (0..rest.len()).any(|len| self.names(disk, dir, (starts, &rest[..len]), Spelling::Folded))
        };
        absent(place).any(|new| {
            let mut lacked = located.iter().flat_map(|(starts, _)| starts).flat_map(absent);
            self.matcher.key(new.name()).is_empty()
                || lacked.any(|lacked| could_become(new, lacked))
                || is_undecodable(new)
                    && new.parent().is_some_and(|dir| located.iter().any(|deny| looks_in(dir, deny)))
        })
    }

    /// Whether `short` looks like an 8.3 alias, and starts as one of `long` can: with its first
    /// character that is no dot or space, or with anything if that is no letter or digit.
    fn may_get_short_name(&self, long: &Name, short: &Name) -> bool {
        let long = long.as_bytes().to_ascii_lowercase();
        let kept = long.iter().find(|byte| !b". ".contains(byte)).filter(|byte| byte.is_ascii_alphanumeric());
        self.looks_short(short)
            && (kept.is_none() || kept == self.matcher.key(short).to_ascii_lowercase().as_bytes().first())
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
            resolved.is_some_and(|allow| {
                self.matcher.covered(place.path(), &allow) || self.is_respelled_in(disk, place, &allow)
            })
        })
    }

    /// Whether `place` is in the very directory that an allow names, under a spelling with the same keys.
    fn is_respelled_in(&self, disk: &dyn Disk, place: &Place, allow: &Name) -> bool {
        let allow = Place::physical(disk, allow);
        place.upwards().filter(|above| above.depth() == allow.depth()).any(|above| {
            let mut names = above.upwards().zip(allow.upwards());
            allow.is_dir()
                && above.is_same_object(&allow)
                && names.all(|(a, b)| self.matcher.same_name(a.name(), b.name(), Spelling::Folded))
                && disk.sharing(above.path(), allow.path()) >= Sharing::Inode
        })
    }
}

/// The names of a place that do not exist.
fn absent(place: &Place) -> impl Iterator<Item = &Place> {
    place.upwards().filter(|above| !above.exists())
}

/// The existing file that an absent `file:stream` would be made in.
fn stream_owner(disk: &dyn Disk, place: &Place) -> Option<Place> {
    let name = place.name().as_bytes();
    let file = &name[..name.iter().position(|&byte| byte == b':').filter(|_| !place.exists())?];
    let file = Some(file).filter(|file| !matches!(*file, b"" | b"." | b".."))?;
    Some(Place::physical(disk, &place.parent()?.path().join(file))).filter(Place::exists)
}
