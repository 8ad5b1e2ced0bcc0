//! A path as a list of names, each with its key, and the two ways to compare them.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf, is_separator};

use smallvec::SmallVec;

use crate::key::deny::{Folded, may_be_one, trimmed_key};
use crate::sys;

/// One component. A root counts as one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    stored: OsString,
    key: Folded,
}

impl Name {
    pub fn new(stored: &OsStr) -> Self {
        Self { stored: stored.into(), key: trimmed_key(stored.as_encoded_bytes()) }
    }

    pub fn stored(&self) -> &OsStr {
        &self.stored
    }

    /// Folded, and less its last dots and spaces.
    pub fn key(&self) -> &[u8] {
        &self.key
    }

    /// Whether some volume would drop all of it.
    pub fn vanishes(&self) -> bool {
        self.key.is_empty()
    }

    /// Whether it could be an 8.3 alias. Linux and Windows put a number after the `~`
    /// (`vfat_create_shortname` in `fs/fat/namei_vfat.c`), and Samba any letter or digit
    /// (`source3/smbd/mangle_hash2.c`).
    pub fn looks_short(&self) -> bool {
        let fits = self.key.len() <= "FILENAME.EXT".len();
        let is_tail = |next: u8| matches!(next, b'1'..=b'9') || fits && next.is_ascii_alphanumeric();
        self.key.windows(2).any(|pair| pair[0] == b'~' && is_tail(pair[1]))
    }
}

pub fn keys(names: &[Name]) -> SmallVec<[&[u8]; 16]> {
    names.iter().map(Name::key).collect()
}

/// Which way a rule speaks. That alone picks how its names compare, so that each errs by refusing.
pub trait Polarity {
    fn same(a: &Name, b: &Name) -> bool;

    fn starts_with(path: &[Name], prefix: &[Name]) -> bool {
        // Backwards, since paths tend to differ at the end.
        prefix.len() <= path.len() && path.iter().zip(prefix).rev().all(|(a, b)| Self::same(a, b))
    }

    fn equal(a: &[Name], b: &[Name]) -> bool {
        a.len() == b.len() && Self::starts_with(a, b)
    }
}

/// Compares names as stored: folding would grant a distinct sibling.
pub enum Allow {}

impl Polarity for Allow {
    fn same(a: &Name, b: &Name) -> bool {
        sys::stored_identity(a.stored()) == sys::stored_identity(b.stored())
    }
}

impl Allow {
    /// If `path` is `allow` or lies below it, how many names `allow` has.
    pub fn depth_in(path: &[Name], allow: &Path) -> Option<usize> {
        names(allow).try_fold(0, |depth, name| {
            (sys::stored_identity(path.get(depth)?.stored()) == sys::stored_identity(&name))
                .then_some(depth + 1)
        })
    }
}

/// Compares names by key: anything finer would let a spelling through.
pub enum Deny {}

impl Polarity for Deny {
    fn same(a: &Name, b: &Name) -> bool {
        may_be_one(a.key(), b.key())
    }
}

/// A path from its root, with no `.` or `..`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub Vec<Name>);

impl Place {
    /// The path as written; `None` if it holds `..`, whose meaning only the disk knows.
    pub fn written(path: &Path) -> Option<Self> {
        (!climbs(path)).then(|| Self::of(path))
    }

    /// Of a path that holds no `..`.
    pub fn of(path: &Path) -> Self {
        Self(names(path).map(|name| Name::new(&name)).collect())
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

impl Step<'_> {
    pub fn into_owned<'any>(self) -> Step<'any> {
        match self {
            Self::Root(name) => Step::Root(name.into_owned().into()),
            Self::Down(name) => Step::Down(name.into_owned().into()),
            Self::Up => Step::Up,
        }
    }
}

pub fn steps<'a>(path: &'a Path) -> impl DoubleEndedIterator<Item = Step<'a>> {
    let step = |name: Cow<'a, OsStr>| if *name == *".." { Step::Up } else { Step::Down(name) };
    sys::root(path).map(Step::Root).into_iter().chain(sys::entry_names(path).map(step))
}

/// The root and the names of a path that holds no `..`.
pub fn names(path: &Path) -> impl Iterator<Item = Cow<'_, OsStr>> {
    steps(path).filter_map(|step| match step {
        Step::Root(name) | Step::Down(name) => Some(name),
        Step::Up => None,
    })
}

/// Whether the path holds `..`.
pub fn climbs(path: &Path) -> bool {
    steps(path).any(|step| matches!(step, Step::Up))
}

/// Whether the path ends in `/` or `/.`, which `Path` does not show.
pub fn ends_as_directory(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    matches!(bytes.rsplit(|&byte| is_separator(byte.into())).next(), Some(b"" | b"."))
}

/// Whether a head is searched for, rather than opened.
pub fn is_bare(head: &OsStr) -> bool {
    !head.as_encoded_bytes().iter().any(|&byte| is_separator(byte.into()))
        && sys::root(head.as_ref()).is_none()
}
