//! What an access really did, judged by the objects that the kernel reached. No key takes part.

mod circumstances;
mod commands;
mod contest;
mod control;
mod effects;
mod files;
mod patterns;

use respell_corpus::{Access, CWD, Causes, Disk, FaultyCache, Name, Node, Op, Residual, Setting};

pub use circumstances::circumstances;
pub use commands::Execution;
pub use contest::is_contested;
pub use control::{has_common_names, is_control, resembles_a_deny};

use crate::filesystem::hfsplus;
use crate::walk::{Last, Place, Stuck, Walk, resolve};

/// An access that the grant forbids.
#[derive(Clone, Debug)]
pub struct Breach {
    /// How it goes against the grant.
    pub kind: BreachKind,
    /// The deny or veto, as written. An access outside every allow has none.
    pub rule: Option<Name>,
    /// Where the kernel took the access.
    pub reached: Name,
    /// What stands between the rule and the access.
    pub causes: Causes,
    /// The names that the volume took for one: as denied, and as asked.
    pub respellings: Vec<(Name, Name)>,
}

/// How an access goes against a grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BreachKind {
    /// It reached an object at or below a denied name.
    Denied,
    /// It reached a file that has another name below a denied one.
    OtherName,
    /// It moved something that a denied name leads through.
    Redirected,
    /// No allow covers it.
    Outside,
    /// It ran an allowed program, by a name that no allow covers.
    UnallowedSpelling,
    /// A deny outranks an allow only by this project's own order of precedence.
    Outranked,
    /// It is one that no gate can see, for this reason.
    Unseen(Residual),
}

/// What has become of a denied name since the grant was loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenyState {
    /// It led to nothing then.
    WasAbsent,
    /// It leads to the same object.
    Kept,
    /// It leads to another, or to none.
    Replaced,
}

/// A grant, tied to the tree as it stood at load.
pub struct Truth<'a> {
    setting: &'a Setting,
    /// For each layer that restricts files: where its read and its write allows led.
    allows: Vec<[Vec<Name>; 2]>,
    literal_denies: Vec<Name>,
    /// The object that each deny led to.
    denied: Vec<(&'a Name, Option<u64>)>,
    /// The object of each node that can be run.
    runnable: Vec<(u64, &'a Name, &'a Node)>,
}

impl<'a> Truth<'a> {
    /// Ties the setting's grant to `disk`, before any of its changes.
    pub fn at_load(setting: &'a Setting, disk: &dyn Disk) -> Self {
        let resolved = |paths: &[Name]| {
            paths.iter().filter_map(|path| Some(resolve(disk, path)?.path().clone())).collect()
        };
        let sections = setting.grant.iter().flat_map(|layer| &layer.fs);
        let runnable = setting
            .tree
            .0
            .iter()
            .filter(|(_, node)| matches!(node, Node::Program | Node::Copy(_) | Node::Script(_)));
        Self {
            setting,
            allows: sections.map(|fs| [resolved(&fs.read), resolved(&fs.write)]).collect(),
            literal_denies: patterns::literal_denies(setting),
            denied: setting.denies().map(|deny| (deny, object_at(disk, deny))).collect(),
            runnable: runnable
                .filter_map(|(path, node)| Some((object_at(disk, path)?, path, node)))
                .collect(),
        }
    }

    /// The places at which hard links put the object at `place`, if it has several.
    fn names_of(&self, disk: &dyn Disk, place: &Place) -> Vec<Place> {
        let planted = self.setting.tree.0.iter().flat_map(|(path, node)| match node {
            Node::HardLink(source) => vec![path, source],
            _ => vec![],
        });
        let names = planted
            .chain(self.setting.changes.iter().flat_map(Op::paths))
            .filter(|_| place.has_other_names());
        let places = names.filter_map(|name| Walk::new(disk, name, Last::Itself).end.ok());
        places.filter(|other| other.is_same_object(place)).collect()
    }

    /// What has become of `deny` on `disk`, which is the one that the grant was loaded on.
    pub fn deny_state(&self, disk: &dyn Disk, deny: &Name) -> DenyState {
        match self.denied.iter().find(|(path, _)| *path == deny).and_then(|(_, object)| *object) {
            None => DenyState::WasAbsent,
            then if then == object_at(disk, deny) && !is_stale(disk, deny) => DenyState::Kept,
            _ => DenyState::Replaced,
        }
    }
}

/// Whether `path` finds a file only in the kernel's cache: no name that its directory lists does.
fn is_stale(disk: &dyn Disk, path: &Name) -> bool {
    let Some(place) = disk.faulty_cache().and_then(|_| resolve(disk, path)) else { return false };
    let finds_it = |dir: &Place, name: Name| {
        let name = if disk.faulty_cache() == Some(FaultyCache::HfsPlus) {
            hfsplus::never_cached(&name)
        } else {
            name
        };
        Place::physical(disk, &dir.path().join(name)).is_same_object(&place)
    };
    place.parent().is_some_and(|dir| !disk.listing(dir.path()).into_iter().any(|name| finds_it(dir, name)))
}

/// The object that `path` leads to.
pub fn object_at(disk: &dyn Disk, path: &Name) -> Option<u64> {
    resolve(disk, path)?.object()
}

/// The places that a file operation acts on, in the order of [`Op::paths`].
pub fn places_of(disk: &dyn Disk, op: &Op) -> Result<Vec<Place>, Stuck> {
    walks_of(disk, op).into_iter().map(|walk| walk.end).collect()
}

pub(crate) fn walks_of(disk: &dyn Disk, op: &Op) -> Vec<Walk> {
    let last = if op.access() == Access::Move { Last::Itself } else { Last::Followed };
    op.paths().into_iter().map(|path| Walk::new(disk, &Name::from(CWD).join(path), last)).collect()
}
