//! The files of a case.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::CWD;
use crate::Name;

/// What stands at one path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Node {
    /// A directory.
    Dir,
    /// A file that holds its [`tag`].
    File,
    /// An executable that prints its [`tag`].
    Program,
    /// A symbolic link to this target.
    Link(Name),
    /// Another name for the file or program at this path.
    HardLink(Name),
    /// A copy of the program at this path.
    Copy(Name),
    /// An executable whose `#!` line names the program at this path.
    Script(Name),
    /// A directory whose mode is 000 while the gate is asked.
    Shut,
    /// A directory on which the directory at this path is mounted.
    Mount(Name),
}

impl Node {
    /// What a script's `#!` line names. It is relative to [`CWD`], since such a line holds little.
    pub fn interpreter(&self) -> Option<Name> {
        let Self::Script(program) = self else { return None };
        Some([b"..", program.as_bytes()].concat().into())
    }
}

/// Linux before 5.1 reads no more of a `#!` line, and runs whatever the part that it has read names.
const LONGEST_INTERPRETER: usize = 124;

/// Nodes by absolute path. Their parent directories and [`CWD`] are implied.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tree(pub BTreeMap<Name, Node>);

/// A tree that no filesystem could hold, or that would reach outside its own directory.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadTree {
    /// The path is relative, is the root, or holds `.`, `..` or an empty component.
    #[error("{0} is not a plain absolute path")]
    NotPlain(Name),
    /// The path has nodes below it.
    #[error("{0} has something below it, but is not a directory")]
    NotADirectory(Name),
    /// A hard link, copy or script names this path.
    #[error("{0} is named by a hard link, a copy or a script, but is not a file or program of the tree")]
    NoSource(Name),
    /// A mount names this path.
    #[error("{0} is mounted, but is not a directory of the tree")]
    NoDirectory(Name),
    /// A kernel would take only a part of this path from a `#!` line, and run another program.
    #[error("{0} cannot stand on a #! line: it is too long, or holds a space, a control character or #")]
    BadInterpreter(Name),
}

impl Tree {
    /// Puts `node` at `path`.
    pub fn add(&mut self, path: impl Into<Name>, node: Node) {
        self.0.insert(path.into(), node);
    }

    /// Each mount's point and source.
    pub fn mounts(&self) -> impl Iterator<Item = (&Name, &Name)> {
        self.0.iter().filter_map(
            |(point, node)| if let Node::Mount(source) = node { Some((point, source)) } else { None },
        )
    }

    /// The paths of what `path` shows, if it is in a mount.
    pub fn mount_sources(&self, path: &Name) -> impl Iterator<Item = Name> {
        self.mounts().filter_map(|(point, source)| path.moved(point, source))
    }

    /// Whether it has a mount or a shut directory. Only this project's gates are asked about those, and
    /// no sandbox or script.
    pub fn has_mounts_or_modes(&self) -> bool {
        self.0.values().any(|node| matches!(node, Node::Shut | Node::Mount(_)))
    }

    /// Every node, implied ones too, each after its parent and its source.
    pub fn in_build_order(&self) -> Result<Vec<(Name, Node)>, BadTree> {
        let mut nodes = self.0.clone();
        for (path, node) in &self.0 {
            let plain = Name::from_components(path.components().filter(|name| !name.is_dot_dot()));
            if plain != *path || path.last().is_none() {
                return Err(BadTree::NotPlain(path.clone()));
            }
            let source = match node {
                Node::HardLink(source) | Node::Copy(source) | Node::Script(source) => source,
                _ => continue,
            };
            if !matches!(self.0.get(source), Some(Node::File | Node::Program)) {
                return Err(BadTree::NoSource(source.clone()));
            }
            let ends_early = |byte: &u8| *byte <= b' ' || *byte == b'#';
            let is_cut = |line: &[u8]| line.len() > LONGEST_INTERPRETER || line.iter().any(ends_early);
            if node.interpreter().is_some_and(|line| is_cut(line.as_bytes())) {
                return Err(BadTree::BadInterpreter(source.clone()));
            }
        }
        let parents = self.0.keys().flat_map(|path| std::iter::successors(path.parent(), Name::parent));
        for dir in parents.filter(|dir| dir.last().is_some()).chain([CWD.into()]) {
            if !matches!(nodes.entry(dir.clone()).or_insert(Node::Dir), Node::Dir | Node::Shut) {
                return Err(BadTree::NotADirectory(dir));
            }
        }
        if let Some((_, source)) = self.mounts().find(|(_, source)| nodes.get(*source) != Some(&Node::Dir)) {
            return Err(BadTree::NoDirectory(source.clone()));
        }
        let mut nodes: Vec<_> = nodes.into_iter().collect();
        nodes.sort_by_key(|(_, node)| matches!(node, Node::HardLink(_) | Node::Mount(_)));
        Ok(nodes)
    }

    pub(super) fn map_paths(&self, map: &impl Fn(&Name) -> Name) -> Tree {
        let node = |node: &Node| match node {
            Node::Dir | Node::File | Node::Program | Node::Shut => node.clone(),
            Node::Mount(source) => Node::Mount(map(source)),
            Node::Link(target) => Node::Link(map(target)),
            Node::HardLink(source) => Node::HardLink(map(source)),
            Node::Copy(source) => Node::Copy(map(source)),
            Node::Script(source) => Node::Script(map(source)),
        };
        Tree(self.0.iter().map(|(path, kind)| (map(path), node(kind))).collect())
    }
}

/// The mark by which the object made at `path` identifies itself, whatever it is later called.
///
/// All tags have one length, since a FUSE driver may cache a size for each spelling.
pub fn tag(path: &Name) -> String {
    format!("{:016x}", crate::stable_hash(path.as_bytes()))
}

/// What the file that is made at `path` holds. It is a comment, since the C library hands an
/// executable file with no `#!` to a shell.
pub fn contents(path: &Name) -> String {
    format!("#{}", tag(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(nodes: &[(&str, Node)]) -> Result<Vec<String>, BadTree> {
        let tree = Tree(nodes.iter().map(|(path, node)| (Name::from(*path), node.clone())).collect());
        Ok(tree.in_build_order()?.iter().map(|(path, _)| path.to_string()).collect())
    }

    #[test]
    fn parents_and_sources_come_first() {
        let nodes = [("/a", Node::HardLink("/z/f".into())), ("/z/f", Node::File)];
        assert_eq!(order(&nodes).unwrap(), ["/w", "/z", "/z/f", "/a"]);
    }

    #[test]
    fn nothing_is_built_outside_the_tree() {
        for path in ["/../f", "f", "/", "/w//f"] {
            assert_eq!(order(&[(path, Node::File)]), Err(BadTree::NotPlain(path.into())));
        }
        let through_link = [("/l", Node::Link("..".into())), ("/l/f", Node::File)];
        assert_eq!(order(&through_link), Err(BadTree::NotADirectory("/l".into())));
        assert_eq!(order(&[("/h", Node::HardLink("/../f".into()))]), Err(BadTree::NoSource("/../f".into())));
    }
}
