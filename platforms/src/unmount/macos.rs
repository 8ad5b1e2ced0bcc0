//! Detaching disk images. Every verb and flag is in `hdiutil(1)`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use serde::Deserialize;
use xshell::{Shell, cmd};

use crate::tool::{self, ToolError};

/// The files of a volume's directory.
pub const MOUNT_POINT: &str = "m";
pub const IMAGE: &str = "image.sparseimage";

/// `hdiutil` fails now and then with "Resource busy", while the system looks a new volume over.
const ATTEMPTS: u64 = 6;

/// What `hdiutil info -plist` says.
#[derive(Deserialize)]
struct Attached {
    images: Vec<AttachedImage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct AttachedImage {
    image_path: PathBuf,
    #[serde(default)]
    system_entities: Vec<Device>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Device {
    dev_entry: String,
}

pub fn release_below(directory: &Path) -> io::Result<()> {
    super::volume_directories(directory, IMAGE)?.try_for_each(|volume| {
        detach(&volume).map_err(io::Error::other)?;
        let device = |name| volume.join(name).symlink_metadata().ok().map(|metadata| metadata.dev());
        let is_mounted = device(MOUNT_POINT).is_some_and(|point| Some(point) != device(IMAGE));
        if is_mounted { Err(io::ErrorKind::ResourceBusy.into()) } else { Ok(()) }
    })
}

/// Goes by the device, since a detach that fails may have unmounted already. The device is looked up
/// each time: once the image is gone, its number may be another disk's.
pub fn detach(volume: &Path) -> Result<(), ToolError> {
    let sh = Shell::new()?;
    retry(|| {
        let listing = tool::run_detached(cmd!(sh, "hdiutil info -plist"))?;
        let attached: Attached = plist::from_bytes(listing.as_bytes())
            .map_err(|error| ToolError::Failed("hdiutil".into(), error.to_string()))?;
        let is_ours =
            |it: &AttachedImage| it.image_path.canonicalize().is_ok_and(|path| path == volume.join(IMAGE));
        let devices = attached.images.into_iter().filter(is_ours).flat_map(|image| image.system_entities);
        let Some(device) = devices.map(|device| device.dev_entry).min_by_key(String::len) else {
            return Ok(());
        };
        tool::run_detached(cmd!(sh, "hdiutil detach -force {device}")).map(drop)
    })
}

pub fn retry<T>(attempt: impl Fn() -> Result<T, ToolError>) -> Result<T, ToolError> {
    (1..ATTEMPTS).fold(attempt(), |result, seconds| {
        result.or_else(|_| {
            thread::sleep(Duration::from_secs(seconds));
            attempt()
        })
    })
}
