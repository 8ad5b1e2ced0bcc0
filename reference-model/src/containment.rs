//! Keeps a case in its own directory, whatever file it came from.
//!
//! A case's absolute paths start at that directory, its links' targets too. So the only ways out
//! are a `..` and a move of the directory itself. Each path is walked just before it is used, and
//! one that cannot be followed to its end counts as a way out.

use std::cell::Cell;

use respell_corpus::{Access, CWD, Case, Dialect, Disk, Name, Node, Op, Setting};

use crate::dialect::textual;
use crate::walk::{Last, Stuck, Walk};

/// Why a case is not performed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WayOut {
    /// The path climbs above the case's `/`, on the disk or as text.
    #[error("{0} leads out of the case's own directory")]
    Climbs(Name),
    /// A lookup on the path fails, so a link there would go unseen.
    #[error("{0} cannot be followed to its end, and so might lead out of the case's own directory")]
    Unknown(Name),
    /// The path is the case's `/`, and the operation would move, remove or replace it.
    #[error("{0} is the case's own directory, which it may not move")]
    Root(Name),
    /// The system would read the path as another.
    #[error("{0} has no form on this system")]
    Unnameable(Name),
}

/// Checks the paths that a gate or a sandbox is given.
pub fn check_grant(disk: &dyn Disk, setting: &Setting) -> Result<(), WayOut> {
    let is_flat = || !has_dot_dot(setting, &Op::Read(CWD.into()));
    setting.rule_paths().chain(&setting.search_path).try_for_each(|path| check(disk, path, &is_flat))
}

/// Checks all that the kernel will look up for an operation, on the tree as it now stands.
pub fn check_op(disk: &dyn Disk, setting: &Setting, op: &Op) -> Result<(), WayOut> {
    let mut paths: Vec<Name> = op.paths().into_iter().cloned().collect();
    if op.access() == Access::Move {
        let is_root = |path: &&Name| {
            Walk::new(disk, &Name::from(CWD).join(*path), Last::Itself).end.is_ok_and(|end| end.depth() == 0)
        };
        paths.iter().find(is_root).map_or(Ok(()), |path| Err(WayOut::Root(path.clone())))?;
    }
    if let Op::Exec(head) = op {
        paths.push(CWD.into());
        paths.extend(setting.search_path.iter().map(|dir| dir.join(head)));
        // Any script may have been moved to where the head leads.
        paths.extend(setting.tree.0.values().filter_map(Node::interpreter));
    }
    paths.iter().try_for_each(|path| check(disk, path, &|| !has_dot_dot(setting, op)))
}

/// A case that `is_flat` has no `..` that a failed lookup could hide.
fn check(disk: &dyn Disk, path: &Name, is_flat: &dyn Fn() -> bool) -> Result<(), WayOut> {
    if !disk.can_name(path) {
        return Err(WayOut::Unnameable(path.clone()));
    }
    let absolute = Name::from(CWD).join(path);
    let walk = Walk::new(disk, &absolute, Last::Followed);
    // Windows follows more links than the walk does, and needs no directory before a `..`.
    let is_unknown = walk.lookup_failed || disk.dialect() == Dialect::Win32 && walk.end.is_err();
    if textual(&absolute).is_none() || walk.end.err() == Some(Stuck::Escapes) {
        Err(WayOut::Climbs(path.clone()))
    } else if is_unknown && !is_flat() {
        Err(WayOut::Unknown(path.clone()))
    } else {
        Ok(())
    }
}

fn has_dot_dot(setting: &Setting, op: &Op) -> bool {
    let found = Cell::new(setting.tree.0.values().any(|node| node.interpreter().is_some()));
    Case { setting: setting.clone(), access: op.clone() }.renamed(&|name| {
        found.set(found.get() || name.is_dot_dot());
        None
    });
    found.get()
}
