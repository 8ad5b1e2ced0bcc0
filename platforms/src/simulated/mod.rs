//! A FUSE filesystem that takes names as a volume's model does, and keeps its files in a backing directory.
//!
//! Each file there has the name that the volume would store, and every change is written through at
//! once. What is only in memory, the index of each directory's names, can be read from there again.

mod attributes;
mod files;
mod fuse;
mod listing;
mod nodes;
mod server;
mod spin;
mod tree;

use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

pub use listing::conflicts_below;
use respell_corpus::VolumeId;
use respell_model::filesystem::{Model, model};
pub use server::mount;
pub use tree::Backing;

use crate::unmount::MOUNT_POINT;
use crate::{Scratch, Skip, namespace};

/// Whether this process can mount one: as root, through `fusermount3`, or else in a namespace.
///
/// It enters the namespace here, which it can only while it has one thread.
pub fn check() -> Result<(), Skip> {
    static ANSWER: OnceLock<Result<(), Skip>> = OnceLock::new();
    let trial = || {
        let (scratch, any) = (Scratch::new()?, model(VolumeId::Vfat).ok_or(io::ErrorKind::Unsupported)?);
        mount_fresh(any, scratch.path())
    };
    let work_out = || {
        fs::File::options().read(true).write(true).open("/dev/fuse").map_err(|error| {
            let remedy =
                "let this user open /dev/fuse, or give Docker --device /dev/fuse --cap-add SYS_ADMIN";
            Skip::new(format!("/dev/fuse cannot be opened ({})", error.kind()), remedy)
        })?;
        trial().or_else(|error| namespace::enter().and_then(|()| trial()).map_err(|_| error)).map_err(
            |error| {
                let reason = format!("FUSE cannot be mounted ({})", error.to_string().trim());
                Skip::new(reason, "install fuse3, allow user namespaces, or run as root")
            },
        )
    };
    ANSWER.get_or_init(work_out).clone()
}

/// Mounts an empty one on [`MOUNT_POINT`] in a volume's directory, which holds its files too.
pub fn mount_fresh(model: Model, volume: &Path) -> io::Result<()> {
    let [files, streams, point] = ["files", "streams", MOUNT_POINT].map(|name| volume.join(name));
    [&files, &streams, &point].into_iter().try_for_each(fs::create_dir)?;
    mount(model, Backing::Own { files, streams }, &point, volume)
}
