//! A path as a list of names, each with its key.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use smallvec::SmallVec;

use crate::{collision_key, sys};

/// One component. A root counts as one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    stored: OsString,
    key: SmallVec<[u8; 24]>,
}

impl Name {
    pub fn new(stored: &OsStr) -> Self {
        let key = collision_key(stored.as_encoded_bytes());
        // Win32, vfat and exFAT drop these from the end of a name.
        let dropped = key.iter().rev().take_while(|byte| matches!(byte, b'.' | b' ')).count();
        Self { stored: stored.into(), key: key[..key.len() - dropped].into() }
    }

    pub fn stored(&self) -> &OsStr {
        &self.stored
    }

    /// The collision key, less its last dots and spaces.
    pub(super) fn trimmed_key(&self) -> &[u8] {
        &self.key
    }

    /// Whether some volume would drop all of it.
    pub fn vanishes(&self) -> bool {
        self.key.is_empty()
    }
}

/// A path from its root, with no `.` or `..`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub Vec<Name>);

impl Place {
    /// The path as written; `None` if it holds `..`, whose meaning only the disk knows.
    pub fn written(path: &Path) -> Option<Self> {
        let name = |step| match step {
            Step::Root(name) | Step::Down(name) => Some(Name::new(&name)),
            Step::Up => None,
        };
        steps(path).map(name).collect::<Option<_>>().map(Self)
    }

    pub fn to_path(&self) -> PathBuf {
        self.0.iter().map(Name::stored).collect()
    }
}

impl std::ops::Deref for Place {
    type Target = [Name];

    fn deref(&self) -> &[Name] {
        &self.0
    }
}

/// One move of a walk along a path.
pub enum Step<'a> {
    Root(Cow<'a, OsStr>),
    Down(Cow<'a, OsStr>),
    Up,
}

pub fn steps(path: &Path) -> impl Iterator<Item = Step<'_>> {
    sys::root(path).map(Step::Root).into_iter().chain(path.components().filter_map(
        |component| match component {
            Component::Normal(name) => Some(Step::Down(sys::entry_name(name))),
            Component::ParentDir => Some(Step::Up),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => None,
        },
    ))
}

/// Whether the path holds `..`.
pub fn climbs(path: &Path) -> bool {
    path.components().any(|component| component == Component::ParentDir)
}
