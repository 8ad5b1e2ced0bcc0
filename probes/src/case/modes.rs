//! Directories whose mode is 000 for a while.

use std::fs::File;
use std::io;

use respell_corpus::{Name, Node};

use super::LiveTree;

/// The shut directories of a tree. Each is held open, since a case may move its path or put a link there.
pub struct ShutDirectories(Vec<File>);

impl ShutDirectories {
    /// Of a tree that has just been built.
    pub fn of(tree: &LiveTree, nodes: &[(Name, Node)]) -> io::Result<Self> {
        let shut = nodes.iter().filter(|(_, node)| *node == Node::Shut);
        shut.map(|(path, _)| File::open(tree.real(path))).collect::<Result<_, _>>().map(Self)
    }

    /// Does `work` while this thread cannot search them. `None` if modes do not stop it on this volume.
    pub fn while_shut<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        if self.0.is_empty() { Some(work()) } else { while_shut(&self.0, work) }
    }
}

#[cfg(target_os = "linux")]
fn while_shut<T>(directories: &[File], work: impl FnOnce() -> T) -> Option<T> {
    use rustix::fs::{AtFlags, Mode, fchmod, statat};
    use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

    // With these, root passes every mode.
    let (own, overrides) =
        (capabilities(None).ok()?, CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH);
    set_capabilities(None, CapabilitySets { effective: own.effective - overrides, ..own }).ok()?;
    let shuts = |directory: &File| {
        fchmod(directory, Mode::empty()).is_ok()
            && statat(directory, ".", AtFlags::empty()).err() == Some(rustix::io::Errno::ACCESS)
    };
    let done = directories.iter().all(shuts).then(work);
    let restored = set_capabilities(None, own);
    let reopened =
        directories.iter().filter(|directory| fchmod(directory, Mode::from_raw_mode(0o755)).is_ok()).count();
    done.filter(|_| restored.is_ok() && reopened == directories.len())
}

#[cfg(not(target_os = "linux"))]
fn while_shut<T>(_: &[File], _: impl FnOnce() -> T) -> Option<T> {
    None
}
