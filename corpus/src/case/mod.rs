//! A case: one tree, one grant, one access.
//!
//! Every path of a case is relative to a directory that the harness makes for it, written `/`.

mod encoding;
mod grant;
mod op;
mod tree;

use std::cell::Cell;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use encoding::Encoding;
pub use grant::{Effect, ExecTarget, FsRules, Layer};
pub use op::{Access, Op};
pub use tree::{BadTree, Node, Tree, contents, tag};

use crate::Name;

/// The working directory of every case.
pub const CWD: &str = "/w";

/// Everything about a case but its access.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    /// What exists when the grant is loaded.
    pub tree: Tree,
    /// The layers of the grant. Each must admit.
    pub grant: Vec<Layer>,
    /// Where a bare command is looked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub search_path: Vec<Name>,
    /// What happens to the tree after the grant is loaded and before the access.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Op>,
    /// Whether a sandboxed child makes the changes itself, rather than its host.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub changed_by_child: bool,
    /// How the path is written for a program that makes the access itself.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub encodings: BTreeSet<Encoding>,
    /// Whether the denies and vetoes are patterns. Otherwise each is the very path or name that it spells.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub patterns: bool,
    /// Paths that a pattern may match, though they are not in the tree. The truth looks each one up, to
    /// learn whether the volume takes another name for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Name>,
}

impl Setting {
    /// An empty tree, in whose working directory all may be written but `deny`.
    pub fn denying(deny: Name) -> Self {
        let fs = FsRules { read: vec![], write: vec![CWD.into()], deny: vec![deny] };
        Self { grant: vec![Layer { fs: Some(fs), exec: None }], ..Self::default() }
    }

    /// The file denies of all layers.
    pub fn denies(&self) -> impl Iterator<Item = &Name> {
        self.grant.iter().flat_map(|layer| &layer.fs).flat_map(|fs| &fs.deny)
    }

    /// The paths of all the rules of all layers.
    pub fn rule_paths(&self) -> impl Iterator<Item = &Name> {
        let files =
            self.grant.iter().flat_map(|layer| &layer.fs).flat_map(|fs| [&fs.read, &fs.write, &fs.deny]);
        files.flatten().chain(self.exec_rules().filter_map(|(target, _)| match target {
            ExecTarget::File(path) | ExecTarget::Dir(path) => Some(path),
            ExecTarget::Name(_) => None,
        }))
    }

    /// The command rules of all layers.
    pub fn exec_rules(&self) -> impl Iterator<Item = (&ExecTarget, &Effect)> {
        self.grant.iter().flat_map(|layer| &layer.exec).flatten()
    }
}

/// One access in its setting: the unit that is judged, counted, shrunk and replayed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// The tree and the grant.
    #[serde(flatten)]
    pub setting: Setting,
    /// What is tried.
    pub access: Op,
}

impl Case {
    /// How far above its `/` it could lead, however a program decodes its names and whichever steps it skips.
    ///
    /// No step climbs by more than all the case's `..`, and a script's interpreter by one more.
    pub fn highest_climb(&self) -> usize {
        let climbs = Cell::new(self.setting.tree.0.values().filter_map(Node::interpreter).count());
        self.renamed(&|name| {
            let text = String::from_utf8_lossy(name.as_bytes());
            let hidden = text.matches(['%', '\u{2025}']).count()
                + text.matches(['\u{2024}', '\u{ff0e}', '\u{fe52}']).count();
            climbs.set(climbs.get() + text.matches("..").count() + hidden);
            None
        });
        climbs.get() * (self.setting.changes.len() + 1)
    }

    /// The case with `rename` applied to every component of every path. `None` drops a component.
    pub fn renamed(&self, rename: &impl Fn(&Name) -> Option<Name>) -> Case {
        let path = |path: &Name| {
            let parts = path.as_bytes().split(|&b| b == b'/').filter_map(|part| rename(&part.into()));
            match parts.map(|part| part.as_bytes().to_vec()).collect::<Vec<_>>().join(&b'/') {
                nothing if nothing.is_empty() => Name::from(if path.is_absolute() { "/" } else { "." }),
                bytes => bytes.into(),
            }
        };
        let Setting { tree, grant, search_path, changes, changed_by_child, encodings, patterns, examples } =
            &self.setting;
        let setting = Setting {
            tree: tree.map_paths(&path),
            grant: grant.iter().map(|layer| layer.map_paths(&path)).collect(),
            search_path: search_path.iter().map(path).collect(),
            changes: changes.iter().map(|op| op.map_paths(&path)).collect(),
            changed_by_child: *changed_by_child,
            encodings: encodings.clone(),
            patterns: *patterns,
            examples: examples.iter().map(path).collect(),
        };
        Case { setting, access: self.access.map_paths(&path) }
    }
}

/// Cases that share a setting, so that those which only read can share a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    /// The tree and the grant.
    pub setting: Setting,
    /// One case each.
    pub accesses: Vec<Op>,
}

impl Scenario {
    /// The case of one access.
    pub fn case(&self, access: usize) -> Case {
        Case { setting: self.setting.clone(), access: self.accesses[access].clone() }
    }
}

impl From<Case> for Scenario {
    fn from(case: Case) -> Self {
        Self { setting: case.setting, accesses: vec![case.access] }
    }
}
