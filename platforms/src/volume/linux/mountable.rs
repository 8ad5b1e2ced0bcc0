//! Whether this process can mount a volume.

use std::fs::File;

use respell_corpus::volume::{Driver, Recipe};
use rustix::io::Errno;
use rustix::mount::{FsOpenFlags, fsopen};

use super::loop_device;
use crate::tool::Tool;
use crate::volume::Capacity;
use crate::{Scratch, guest};

/// Says what stands in the way of mounting the volume in this process.
pub fn mountable(recipe: &'static Recipe) -> Result<(), String> {
    let filesystem = recipe.filesystem();
    let devices: &[_] = match recipe.driver {
        Driver::Kernel("apfs") if !guest::inside() => return Err("its driver can hang a kernel".into()),
        Driver::Samba if !guest::inside() => return Err("its server is started only in a guest".into()),
        Driver::Kernel(_) | Driver::Samba => &[],
        Driver::Fuse { needs_device: false, .. } => &["/dev/fuse"],
        Driver::Fuse { needs_device: true, .. } => &["/dev/fuse", loop_device::CONTROL],
        Driver::Zfs(_) => &["/dev/zfs"],
    };
    fsopen(filesystem, FsOpenFlags::FSOPEN_CLOEXEC).map_err(|errno| match errno {
        Errno::NODEV => format!("this kernel has no {filesystem} driver"),
        _ => "this user may not mount".into(),
    })?;
    for device in devices {
        File::open(device).map_err(|error| format!("cannot open {device}: {}", error.kind()))?;
    }
    for program in recipe.programs() {
        Tool::find(program).map_err(|missing| missing.to_string())?;
    }
    // Whether a driver was built with casefolding, or with a character set, only a mount tells.
    // A guest was booted for its volume, and there a failure is an error and no reason to skip.
    if matches!(recipe.driver, Driver::Kernel(_)) && !guest::inside() {
        let scratch = Scratch::new().map_err(|error| error.to_string())?;
        super::mount(recipe, &scratch, Capacity::Cases)
            .map_err(|_| format!("this kernel's {filesystem} driver does not take it"))?;
    }
    Ok(())
}
