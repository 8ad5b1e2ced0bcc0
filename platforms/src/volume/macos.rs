//! macOS volumes: sparse disk images, which need no privileges. Every verb and flag is in `hdiutil(1)`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use respell_corpus::Provenance;
use xshell::{Shell, cmd};

use super::mounted::{Image, VolumeDirectory};
use super::{Capacity, MountError, Mounted, failed_to};
use crate::tool::{Tool, ToolError, run_detached};
use crate::unmount::{IMAGE, MOUNT_POINT, detach, retry};
use crate::{Scratch, Skip};

#[derive(Debug)]
struct DiskImage {
    directory: PathBuf,
}

pub fn check() -> Result<(), Skip> {
    Tool::installed("hdiutil")
        .map(drop)
        .map_err(|error| Skip::new(error.to_string(), "restore /usr/bin/hdiutil"))
}

/// `filesystem` is one of the names that `hdiutil create -help` lists.
pub fn mount(filesystem: &str, scratch: &Scratch, capacity: Capacity) -> Result<Mounted, MountError> {
    let directory = VolumeDirectory::new(scratch).map_err(failed_to("make a directory"))?;
    let image = DiskImage { directory: directory.path.clone() };
    fs::create_dir(directory.path.join(MOUNT_POINT)).map_err(failed_to("make a mount point"))?;
    let size = if capacity == Capacity::Sweep { "8g" } else { "1g" };
    let (sh, file) = (Shell::new()?, directory.path.join(IMAGE));
    let create =
        || cmd!(sh, "hdiutil create -ov -type SPARSE -volname respell -size {size} -fs {filesystem}");
    retry(|| run_detached(create().arg(&file)))?;
    image.attach()?;
    // The system keeps files of its own at the top of a volume.
    let root = directory.path.join(MOUNT_POINT).join("f");
    fs::create_dir(&root).map_err(failed_to("make a directory"))?;
    let provenance = Provenance {
        made_with: format!("hdiutil create -type SPARSE -fs '{filesystem}'"),
        ..describe(&root).map_err(failed_to("describe the volume"))?
    };
    Ok(Mounted { root, provenance, image: Some(Box::new(image)), directory })
}

impl DiskImage {
    fn attach(&self) -> Result<(), ToolError> {
        let (sh, point, image) =
            (Shell::new()?, self.directory.join(MOUNT_POINT), self.directory.join(IMAGE));
        retry(|| run_detached(cmd!(sh, "hdiutil attach -nobrowse -mountpoint {point} {image}"))).map(drop)
    }
}

impl Image for DiskImage {
    fn remount(&self) -> Result<bool, MountError> {
        detach(&self.directory).and_then(|()| self.attach())?;
        Ok(true)
    }
}

/// The volume that a directory is on, by `statfs(2)`.
pub fn describe(directory: &Path) -> io::Result<Provenance> {
    let driver = rustix::fs::statfs(directory)?.f_fstypename.map(|c| c.cast_unsigned());
    Ok(Provenance {
        kernel: format!("Darwin {}", rustix::system::uname().release().to_string_lossy()),
        driver: driver.into_iter().take_while(|&byte| byte != 0).map(char::from).collect(),
        ..Provenance::default()
    })
}
