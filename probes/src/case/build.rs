//! Making a described tree real.

use std::fs;
use std::io::{self, Write};

use respell_corpus::{Name, Node, contents, tag};

use super::LiveTree;
use super::mounts::Mounts;
use super::system::{self, Says};

/// Why a tree was not built.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The volume cannot hold this tree: it takes two of its names for one, or refuses one.
    #[error("the volume refuses {0}: {1}")]
    Refused(Name, io::Error),
    /// The volume can hold no tree any more.
    #[error("cannot build a tree: {0}")]
    Volume(io::Error),
}

/// Creates `nodes`, which are in build order. Each is created exclusively, so that a name which the
/// volume takes for an earlier link is refused and never followed.
pub(super) fn build(tree: &LiveTree, nodes: &[(Name, Node)], mounts: &Mounts) -> Result<(), BuildError> {
    // Windows must be told whether a link leads to a directory, so links wait for their targets.
    let (links, others): (Vec<_>, Vec<_>) = nodes.iter().partition(|(_, node)| matches!(node, Node::Link(_)));
    others.into_iter().chain(links).try_for_each(|(path, node)| {
        create(tree, path, node, mounts).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::ReadOnlyFilesystem => {
                BuildError::Volume(error)
            }
            _ => BuildError::Refused(path.clone(), error),
        })
    })
}

fn create(tree: &LiveTree, path: &Name, node: &Node, mounts: &Mounts) -> io::Result<()> {
    let real = tree.real(path);
    match node {
        Node::Dir | Node::Shut => fs::create_dir(&real),
        Node::Mount(source) => fs::create_dir(&real).and_then(|()| mounts.bind(&tree.real(source), &real)),
        Node::File => fs::File::create_new(&real)?.write_all(contents(path).as_bytes()),
        Node::Program => system::create_program(&real, Says::Tag(tag(path))),
        Node::Copy(source) => system::create_program(&real, Says::Tag(tag(source))),
        Node::Script(_) => {
            system::create_program(&real, Says::Through(&node.interpreter().unwrap_or_default()))
        }
        Node::Link(target) => system::symlink(&tree.as_typed(target), &real),
        Node::HardLink(source) => fs::hard_link(tree.real(source), &real),
    }
}
