//! Simulated volumes: an empty one, or one over a user's directory.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use respell_corpus::{Provenance, VolumeId};
use respell_model::filesystem::{Model, model};

use super::mounted::{Image, VolumeDirectory};
use super::{MountError, Mounted, failed_to, system};
use crate::simulated::{self, Backing};
use crate::unmount::MOUNT_POINT;
use crate::{Scratch, Skip, namespace};

/// It is not mounted again: its cache of names is never stale, and its short names would be lost.
#[derive(Debug)]
struct Simulation {
    /// Unmounts a user's directory if this process is killed.
    watchdog: Option<Child>,
}

impl Image for Simulation {
    fn remount(&self) -> Result<bool, MountError> {
        Ok(false)
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        let _ = self.watchdog.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
    }
}

pub fn mount(id: VolumeId, scratch: &Scratch) -> Result<Mounted, MountError> {
    let directory = VolumeDirectory::new(scratch).map_err(failed_to("make a directory"))?;
    simulated::mount_fresh(model_of(id)?, &directory.path).map_err(failed_to("mount FUSE"))?;
    mounted(id, &directory.path.join(MOUNT_POINT), directory, None)
}

pub fn mount_over(id: VolumeId, scratch: &Scratch, root: &Path) -> Result<Mounted, MountError> {
    let model = model_of(id)?;
    if root.parent().is_none() {
        return Err(Skip::new("a mount over / would not be seen", "go to another directory").into());
    }
    let conflicts = simulated::conflicts_below(model, root).map_err(failed_to("read the directory"))?;
    if !conflicts.is_empty() {
        return Err(MountError::Conflicts(conflicts));
    }
    let is_private = namespace::enter().is_ok();
    simulated::check()?;
    // Of two mounts in one place, only the later can be undone.
    if !is_private && system::describe(root).is_ok_and(|under| under.is_simulated()) {
        return Err(
            Skip::new("the directory is on a simulated volume already", "wait for that command").into()
        );
    }
    let directory = VolumeDirectory::new(scratch).map_err(failed_to("make a directory"))?;
    simulated::mount(model, Backing::Shared(root.into()), root, &directory.path)
        .map_err(failed_to("mount FUSE"))?;
    let watchdog = (!is_private).then(|| watch(root)).transpose().map_err(failed_to("start sh"))?;
    mounted(id, root, directory, watchdog)
}

fn watch(point: &Path) -> io::Result<Child> {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"read -r _; exec fusermount3 -u -z -q -- "$0""#]).arg(point).current_dir("/");
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()
}

fn model_of(id: VolumeId) -> Result<Model, Skip> {
    model(id).ok_or_else(|| Skip::new(format!("{} has no model", id.real()), "use the real volume"))
}

fn mounted(
    id: VolumeId,
    root: &Path,
    directory: VolumeDirectory,
    watchdog: Option<Child>,
) -> Result<Mounted, MountError> {
    let image = Box::new(Simulation { watchdog });
    let described = system::describe(root).map_err(failed_to("read the table of mounts"))?;
    let provenance =
        Provenance { made_with: format!("the model of {}", id.real()), options: String::new(), ..described };
    Ok(Mounted { root: root.into(), provenance, image: Some(image), directory })
}
