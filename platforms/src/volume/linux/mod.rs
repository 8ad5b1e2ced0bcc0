//! Linux volumes: images on loop devices, FUSE drivers and ZFS pools.

mod image;
mod loop_device;
mod mountable;
mod samba;

use std::io;
use std::path::Path;

use respell_corpus::Provenance;

use crate::mount_table;
pub use image::mount;
pub use mountable::mountable;

/// The volume that a directory is on.
pub fn describe(directory: &Path) -> io::Result<Provenance> {
    let mount = mount_table::all()?
        .into_iter()
        .filter(|mount| directory.starts_with(&mount.point))
        .max_by_key(|mount| mount.point.as_os_str().len())
        .unwrap_or_default();
    // Options with a value may name paths, hosts and users.
    let options: Vec<_> = mount.options.split(',').filter(|option| !option.contains('=')).collect();
    Ok(Provenance {
        kernel: kernel(),
        driver: mount.filesystem,
        made_with: String::new(),
        options: options.join(","),
    })
}

fn kernel() -> String {
    format!("Linux {}", rustix::system::uname().release().to_string_lossy())
}
