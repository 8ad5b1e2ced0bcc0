//! What a sandbox is given.

mod lists;

use serde::{Deserialize, Serialize};

use crate::Name;

/// A grant as flat, resolved lists. No path in it passes through a link.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    /// The real directory that the case calls `/`, once [`below`](Self::below) has put it there.
    #[serde(skip)]
    pub root: Name,
    /// May be read. None lies within another allow.
    pub read: Vec<RulePath>,
    /// May be read and written. None lies within another of these.
    pub write: Vec<RulePath>,
    /// May be neither. One that exists is spelled as the allow above it is.
    pub deny: Vec<RulePath>,
    /// The rules on commands, if there are any.
    pub exec: Option<ExecConfinement>,
}

/// The rules on commands of a [`Confinement`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExecConfinement {
    /// Programs and directories of programs that may run.
    pub allow: Vec<RulePath>,
    /// Those that may not.
    pub deny: Vec<RulePath>,
    /// Names under which nothing may run.
    pub veto: Vec<Name>,
}

/// A path, and what stood there at launch.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RulePath {
    /// The absolute path.
    pub path: Name,
    /// What stood there.
    pub path_type: PathType,
}

/// What stands at a [`RulePath`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PathType {
    /// Nothing.
    Absent,
    /// A file.
    File,
    /// A directory.
    Dir,
}

impl RulePath {
    /// Whether there is an object for a mount or a rule to be tied to.
    pub fn exists(&self) -> bool {
        self.path_type != PathType::Absent
    }
}

impl Confinement {
    /// The same, for a case whose `/` is the real directory `root`.
    pub fn below(&self, root: &Name) -> Confinement {
        let rule = |rule: &RulePath| RulePath {
            path: rule.path.components().fold(root.clone(), |path, name| path.join(name)),
            path_type: rule.path_type,
        };
        let all = |rules: &[RulePath]| rules.iter().map(rule).collect();
        let exec = self.exec.as_ref().map(|exec| ExecConfinement {
            allow: all(&exec.allow),
            deny: all(&exec.deny),
            veto: exec.veto.clone(),
        });
        Confinement {
            root: root.clone(),
            read: all(&self.read),
            write: all(&self.write),
            deny: all(&self.deny),
            exec,
        }
    }
}
