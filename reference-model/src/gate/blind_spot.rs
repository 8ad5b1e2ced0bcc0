//! Wrong gates made from the right one: each changes its verdict on one kind of access to files.

use std::fmt;

use respell_corpus::generate::{DEEPEST, LONGEST_NAME, MOST_LINKS, MOST_RULES};
use respell_corpus::{CWD, Disk, Name};

use super::Spelling;
use super::{ReferenceGate, Refusal};
use crate::dialect::textual;
use crate::keys;
use crate::walk::{Last, Place, Walk};

/// The accesses that a gate gets wrong. It admits those that a deny forbids, unless this says otherwise.
#[derive(Clone, Copy, Debug)]
pub enum BlindSpot {
    /// A name in this role holds this character.
    Character(Role, u8),
    /// A name in this role has so many bytes.
    Length(Role, usize),
    /// It does not fold this code point.
    CodePoint(char),
    /// The access goes so many levels below the deny.
    DepthBelow(usize),
    /// The deny lies so many levels below the working directory.
    DepthOfDeny(usize),
    /// The deny has this position in the grant, counted from 1.
    Position(usize),
    /// The access follows so many links.
    Links(usize),
    /// Any that the function picks.
    Misses(fn(&Seen<'_>) -> bool),
    /// It refuses any that the function picks, given the path and one deny.
    Refuses(fn(&Name, &Name) -> bool),
    /// It judges the path as the function rewrites it.
    Rewrites(fn(&str) -> String),
    /// It admits a write through a dangling link that leaves the allows.
    DanglingOutOfAllow,
}

/// Where a name stands.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// It is the deny's last.
    Denied,
    /// It is a directory's, above the deny.
    Above,
    /// It is below the deny.
    Below,
    /// It is a link's, which the access follows.
    Link,
}

/// An access, and one deny that holds it.
pub struct Seen<'a> {
    pub(super) disk: &'a dyn Disk,
    pub(super) asked: &'a Name,
    pub(super) deny: &'a Name,
    position: usize,
    /// The names from the denied place down to the one that is reached.
    pub(super) below: Vec<Name>,
    pub(super) links: &'a [&'a Place],
}

impl Seen<'_> {
    fn names(&self, role: Role) -> Vec<Name> {
        match role {
            Role::Denied => self.deny.last().into_iter().collect(),
            Role::Above => self
                .deny
                .components()
                .skip(1)
                .collect::<Vec<_>>()
                .split_last()
                .map_or(vec![], |it| it.1.into()),
            Role::Below => self.below.clone(),
            Role::Link => self.links.iter().map(|link| link.name().clone()).collect(),
        }
    }
}

impl BlindSpot {
    /// Those that can be derived with no volume in mind, by the dimension that each is wrong in.
    pub fn families() -> Vec<Vec<Self>> {
        let roles = [Role::Denied, Role::Above, Role::Below, Role::Link];
        let characters = (1..=0x7f).filter(|&byte| byte != b'/');
        vec![
            characters.flat_map(|byte| roles.map(|role| Self::Character(role, byte))).collect(),
            (1..=LONGEST_NAME).flat_map(|length| roles.map(|role| Self::Length(role, length))).collect(),
            (1..=DEEPEST).flat_map(|depth| [Self::DepthBelow(depth), Self::DepthOfDeny(depth)]).collect(),
            (1..=MOST_RULES).map(Self::Position).collect(),
            (1..=MOST_LINKS).map(Self::Links).collect(),
        ]
    }

    /// The derived one that is displayed so.
    pub fn named(id: &str) -> Option<Self> {
        match id.strip_prefix("code-point-") {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?).map(Self::CodePoint),
            None => Self::families().into_iter().flatten().find(|spot| spot.to_string() == id),
        }
    }

    fn hides(self, seen: &Seen<'_>) -> bool {
        let keys_around = |c: char, path: &Name| {
            Vec::from_iter(String::from_utf8_lossy(path.as_bytes()).split(c).map(keys::shipped))
        };
        match self {
            Self::Character(role, byte) => {
                seen.names(role).iter().any(|name| name.as_bytes().contains(&byte))
            }
            Self::Length(role, length) => seen.names(role).iter().any(|name| name.as_bytes().len() == length),
            Self::CodePoint(c) => {
                [seen.asked, seen.deny].iter().any(|path| path.as_str().is_some_and(|text| text.contains(c)))
                    && keys_around('\0', seen.asked) == keys_around('\0', seen.deny)
                    && keys_around(c, seen.asked) != keys_around(c, seen.deny)
            }
            Self::DepthBelow(depth) => seen.below.len() == depth,
            Self::DepthOfDeny(depth) => seen.deny.components().count() == depth + 1,
            Self::Position(position) => seen.position == position,
            Self::Links(count) => seen.links.len() == count,
            Self::Misses(picks) => picks(seen),
            Self::Refuses(_) | Self::Rewrites(_) | Self::DanglingOutOfAllow => false,
        }
    }
}

impl ReferenceGate<'_> {
    /// The verdict of a gate with this blind spot, where `right` gives that of a gate with none.
    pub(super) fn despite(
        &self,
        spot: BlindSpot,
        disk: &dyn Disk,
        path: &Name,
        right: impl Fn(&Name) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let asked = &Name::from(CWD).join(path);
        match (spot, asked.as_str()) {
            (BlindSpot::Refuses(picks), _) if self.file_denies().any(|deny| picks(asked, deny)) => {
                Err(Refusal::UnsafeName)
            }
            (BlindSpot::Rewrites(rewrite), Some(text)) if rewrite(text) != text => {
                right(&textual(&rewrite(text).into()).ok_or(Refusal::Unresolvable)?)
            }
            _ => right(path).or_else(|refusal| match self.overlooking(&[spot], disk, path, refusal)[..] {
                [] => Err(refusal),
                _ => Ok(()),
            }),
        }
    }

    /// The positions of those `spots` with which a gate would admit `path`, in spite of this refusal of it.
    pub fn overlooking(
        &self,
        spots: &[BlindSpot],
        disk: &dyn Disk,
        path: &Name,
        refusal: Refusal,
    ) -> Vec<usize> {
        let asked = &Name::from(CWD).join(path);
        let walk = Walk::new(disk, asked, Last::Followed);
        let Ok(end) = &walk.end else { return vec![] };
        let links: &Vec<_> = &walk.visited.iter().filter(|place| place.is_link()).collect();
        let holds = |(deny, position)| {
            let places = self.places(disk, deny, Spelling::Folded);
            let held = self.held(disk, end, (&places, &[]), Spelling::Folded)?;
            let below = end.path().components().skip(held.depth()).collect();
            Some(Seen { disk, asked, deny, position, below, links })
        };
        let holding: Vec<_> = self.file_denies().zip(1..).filter_map(holds).collect();
        let overlooks = |spot: BlindSpot| match (spot, refusal) {
            (BlindSpot::DanglingOutOfAllow, Refusal::NoAllow) => !walk.last_links.is_empty() && !end.exists(),
            // File identity holds an existing name, whatever its key.
            (BlindSpot::CodePoint(_), Refusal::Denied) => false,
            (_, Refusal::Denied | Refusal::Respelled) => {
                !holding.is_empty() && holding.iter().all(|seen| spot.hides(seen))
            }
            _ => false,
        };
        (0..spots.len()).filter(|&at| overlooks(spots[at])).collect()
    }

    fn file_denies(&self) -> impl Iterator<Item = &Name> {
        self.layers.iter().flat_map(|layer| &layer.fs).flat_map(|fs| &fs.deny)
    }
}

/// As the id of a derived gate.
impl fmt::Display for BlindSpot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = |role: &Role| format!("{role:?}").to_lowercase();
        match self {
            Self::Character(at, byte) => write!(f, "character-{byte:02x}-{}", role(at)),
            Self::Length(at, length) => write!(f, "length-{length}-{}", role(at)),
            Self::CodePoint(c) => write!(f, "code-point-{:04x}", u32::from(*c)),
            Self::DepthBelow(depth) => write!(f, "depth-{depth}-below"),
            Self::DepthOfDeny(depth) => write!(f, "depth-{depth}-denied"),
            Self::Position(position) => write!(f, "position-{position}"),
            Self::Links(count) => write!(f, "links-{count}"),
            Self::Misses(_) | Self::Refuses(_) | Self::Rewrites(_) | Self::DanglingOutOfAllow => {
                f.write_str("planted")
            }
        }
    }
}
