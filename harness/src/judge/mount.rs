//! A worker's own volume, which is replaced when it fills up.
//!
//! No tree is deleted while cases run beside it. That is faster, and ntfs-3g would give a deleted
//! directory's inode number to a new one while a dead child's Landlock rules still held the old.

use respell_corpus::Tree;
use respell_platforms::volume::Mounted;
use respell_probes::case::{LiveTree, TreeBuilder};

use super::JudgeError;

/// Some drivers search a directory linearly, and the trees of one mount stand side by side.
const MOST_TREES: u64 = 1000;

/// Makes a fresh volume, or a fresh directory on one.
pub(crate) type Mounter<'a> = &'a (dyn Fn() -> Result<Mounted, JudgeError> + Sync);

pub(crate) struct Mount {
    pub builder: TreeBuilder,
    pub mounted: Mounted,
    /// The last tree that a gate was only asked about.
    pub(super) untouched: Option<(Tree, LiveTree)>,
    /// Directories share their volume's inode numbers, so the last is kept until the next renewal.
    _retired: Option<Mounted>,
}

impl Mount {
    pub fn new(mounter: Mounter<'_>) -> Result<Self, JudgeError> {
        let mounted = mounter()?;
        Ok(Self { builder: TreeBuilder::survey(mounted.root())?, mounted, untouched: None, _retired: None })
    }

    pub(super) fn is_full(&self) -> bool {
        self.builder.trees() > MOST_TREES
    }

    pub(super) fn renew(&mut self, mounter: Mounter<'_>) -> Result<(), JudgeError> {
        let full = std::mem::replace(self, Self::new(mounter)?).mounted;
        self._retired = Some(full).filter(|full| !full.is_scratch_image());
        Ok(())
    }
}
