//! What a kernel answers: about a name, and about an operation.

use serde::{Deserialize, Serialize};

use crate::Name;

/// A tree that can be looked at: a live one, or one that is only described.
pub trait Disk {
    /// What stands at `path`, unfollowed. Its parents are directories, with no link among them.
    fn lookup(&self, path: &Name) -> Lookup;

    /// The names in a directory, as it stores them.
    fn listing(&self, directory: &Name) -> Vec<Name>;

    /// Whether a directory's owner has taken away their own right to search it.
    fn is_shut(&self, _directory: &Name) -> bool {
        false
    }

    /// Its driver, if that is one under which the kernel's cache of names goes wrong.
    fn faulty_cache(&self) -> Option<FaultyCache> {
        None
    }

    /// Whether a directory of this volume takes the two for one name.
    fn one_name(&self, a: &Name, b: &Name) -> bool;

    /// How the kernel holds two paths that are known to reach one object.
    fn sharing(&self, a: &Name, b: &Name) -> Sharing;

    /// How its system reads a path.
    fn dialect(&self) -> Dialect {
        Dialect::Posix
    }

    /// Whether its system has a form for `path` that means the same.
    fn can_name(&self, _path: &Name) -> bool {
        true
    }
}

/// A driver of Linux under which a name may keep its last answer after another spelling of it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultyCache {
    /// OpenZFS.
    Zfs,
    /// HFS+.
    HfsPlus,
    /// The NTFS driver of Linux 7, where that is so between ASCII names too.
    Ntfs,
}

/// How a system reads a path before it looks anything up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// As typed.
    Posix,
    /// With `..` taken textually, last dots and spaces trimmed, and suffixes on programs.
    Win32,
}

/// The answer to [`Disk::lookup`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// Something is there.
    Found(Entry),
    /// Nothing is.
    Absent,
    /// The volume would not say.
    Failed,
}

/// A name that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Equal for all the names of one object, within one tree.
    pub object: u64,
    /// What the object is.
    pub kind: Kind,
    /// Whether a hard link gives it another name.
    pub has_other_names: bool,
    /// The spelling that `realpath` returns, where that is not the one asked for.
    pub stored: Option<Name>,
}

/// What an object is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A directory.
    Dir,
    /// A file that cannot be run.
    File,
    /// A file that can.
    Executable,
    /// A symbolic link, with its target.
    Link(Name),
}

/// How closely a kernel ties two paths to one object, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    /// Only the driver knows that they are one.
    Object,
    /// They share an inode, which is what a Landlock rule is tied to.
    Inode,
    /// They share a directory entry, which is what a mount is tied to.
    Entry,
}

/// What came of an operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It succeeded, on this object.
    Reached {
        /// The object's number on its volume.
        inode: u64,
        /// The tag that the file held, or that the program printed. Empty for anything else.
        tag: String,
    },
    /// It failed, with the system's error number if there is one.
    Failed(Option<i32>),
}
