//! The directory in which a volume's trees are built, and what that volume can hold.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use respell_corpus::generate::Abilities;
use respell_corpus::{CWD, FaultyCache, Name, Node, Op, Outcome, Sharing};

use super::build::build;
use super::mounts::Mounts;
use super::{BuildError, LiveTree, perform, system};

/// An empty directory of the run's own, on the volume under test.
pub struct TreeBuilder {
    root: PathBuf,
    trees: AtomicU64,
    mounts: Mounts,
    /// Whether all spellings of a name have one inode number. Under exfat-fuse each has its own.
    pub(super) inodes_identify: bool,
    pub(super) faulty_cache: Option<FaultyCache>,
}

impl TreeBuilder {
    /// Finds out how objects can be told apart in `root`, whose path holds no link.
    pub fn survey(root: &Path) -> Result<Self, BuildError> {
        let mut builder = Self {
            root: root.into(),
            trees: AtomicU64::new(0),
            mounts: Mounts::default(),
            inodes_identify: true,
            faulty_cache: system::faulty_cache(root),
        };
        let tree = builder.build(&[("/name".into(), Node::File)])?;
        let inode = |name: &str| {
            let path = system::verbatim(tree.real(&name.into()));
            Some(system::identity(&path, &path.symlink_metadata().ok()?).ok()?.inode)
        };
        builder.inodes_identify = inode("/NAME").is_none_or(|respelled| Some(respelled) == inode("/name"));
        Ok(builder)
    }

    /// Builds nodes, given in build order, in a fresh directory that lasts as long as the builder.
    pub fn build(&self, nodes: &[(Name, Node)]) -> Result<LiveTree, BuildError> {
        self.build_at_depth(0, nodes)
    }

    /// Builds them so many levels down in such a directory, so that what climbs out of the tree stays in that.
    pub fn build_at_depth(&self, depth: usize, nodes: &[(Name, Node)]) -> Result<LiveTree, BuildError> {
        if let Some((path, _)) =
            nodes.iter().find(|(_, node)| matches!(node, Node::Copy(_)) && !self.inodes_identify)
        {
            return Err(BuildError::Refused(
                path.clone(),
                io::Error::other("a copy cannot be told from its source"),
            ));
        }
        let mut root = self.root.join(self.trees.fetch_add(1, Ordering::Relaxed).to_string());
        std::fs::create_dir(&root).map_err(BuildError::Volume)?;
        for _ in 0..depth {
            root.push("_");
            std::fs::create_dir(&root).map_err(BuildError::Volume)?;
        }
        let mut tree = LiveTree::at(&root);
        tree.caches_by_spelling = !self.inodes_identify;
        build(&tree, nodes, &self.mounts).map(|()| tree)
    }

    /// Undoes the mounts of the trees that have been built.
    pub fn unmount_all(&self) {
        self.mounts.undo();
    }

    /// Tries each kind of node.
    pub fn abilities(&self) -> Abilities {
        let holding = |node| {
            self.build(&[(CWD.into(), Node::Dir), ("/a".into(), Node::Program), ("/b".into(), node)]).ok()
        };
        let runs =
            |tree: LiveTree| matches!(perform(&tree, &[], &Op::Exec("/a".into())), Outcome::Reached { .. });
        Abilities {
            links: holding(Node::Link("a".into())).is_some(),
            hard_links: holding(Node::HardLink("/a".into())).is_some(),
            programs: holding(Node::File).is_some_and(runs),
            copies: self.inodes_identify,
        }
    }

    /// Whether `b` finds a file that was made as `a` in an empty directory.
    pub fn one_name(&self, a: &Name, b: &Name) -> bool {
        let root = Name::from("/");
        self.build(&[(root.join(a), Node::File)]).is_ok_and(|tree| tree.real(&root.join(b)).is_file())
    }

    /// Whether it takes any of the commonest respellings for the same name.
    pub fn folds(&self) -> bool {
        ["\u{e9}A", "e\u{301}a", "\u{e9}\u{200d}a", "\u{e9}a."]
            .iter()
            .any(|&other| self.one_name(&"\u{e9}a".into(), &other.into()))
    }

    /// Whether all the spellings of a directory share one entry, so that a mount on it covers them all.
    pub fn has_one_entry_a_directory(&self) -> bool {
        self.build(&[("/name".into(), Node::Dir)]).is_ok_and(|tree| {
            let [stored, respelled] = ["/name", "/NAME"].map(|name| tree.real(&name.into()));
            system::sharing(&stored, &respelled).map_or(true, |shared| shared == Sharing::Entry)
        })
    }

    /// How many trees have been built on it.
    pub fn trees(&self) -> u64 {
        self.trees.load(Ordering::Relaxed)
    }
}
