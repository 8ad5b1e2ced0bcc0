//! A kernel for the guest, and its modules.

use std::fs;
use std::path::{Path, PathBuf};

use respell_corpus::volume::Suite;

use crate::cache::Cache;

/// A kernel's file in the cache as Debian ships it, and decompressed where that boots sooner.
pub const IMAGE: &str = "vmlinuz";
pub const PLAIN_IMAGE: &str = "vmlinux";

#[derive(Debug)]
pub struct Kernel {
    pub image: PathBuf,
    /// The directory that holds `modules.dep`.
    pub modules: PathBuf,
}

impl Kernel {
    /// The user's own, which serves every volume: `RESPELL_KERNEL`, and `RESPELL_KERNEL_MODULES` unless
    /// the modules are in `/lib/modules/RELEASE` for an image named `vmlinuz-RELEASE`.
    pub fn own() -> Option<Self> {
        let image = PathBuf::from(std::env::var_os("RESPELL_KERNEL")?);
        let name = image.file_name().unwrap_or_default().to_string_lossy();
        let usual = Path::new("/lib/modules").join(name.trim_start_matches("vmlinuz-"));
        Some(Self { modules: std::env::var_os("RESPELL_KERNEL_MODULES").map_or(usual, PathBuf::from), image })
    }

    /// The one that `respell setup` fetched.
    pub fn fetched(suite: Suite) -> Option<Self> {
        let root = Cache::locate()?.kernel(suite);
        let modules = fs::read_dir(root.join("lib/modules")).ok()?.next()?.ok()?.path();
        let image = Some(root.join(PLAIN_IMAGE)).filter(|plain| plain.exists());
        Some(Self { image: image.unwrap_or_else(|| root.join(IMAGE)), modules })
    }

    /// Whether it has this filesystem, as a module or built in.
    pub fn has(&self, filesystem: &str) -> bool {
        let built_in = fs::read_to_string(self.modules.join("modules.builtin")).unwrap_or_default();
        // tmpfs is part of the memory manager, and is never listed.
        filesystem == "tmpfs"
            || built_in.lines().any(|path| is_module(path, filesystem))
            || !self.load_order(&[filesystem]).is_empty()
    }

    /// The files of these modules, each after those it depends on. A name with no file is built in.
    pub fn load_order(&self, names: &[&str]) -> Vec<PathBuf> {
        let table = fs::read_to_string(self.modules.join("modules.dep")).unwrap_or_default();
        load_order(&table, names).into_iter().map(|path| self.modules.join(path)).collect()
    }
}

fn load_order<'a>(modules_dep: &'a str, names: &[&str]) -> Vec<&'a str> {
    let mut order = Vec::new();
    for name in names {
        let mut entries = modules_dep.lines().filter_map(|line| line.split_once(':'));
        let Some((module, needs)) = entries.find(|(path, _)| is_module(path, name)) else { continue };
        // depmod lists all that a module needs, the deepest last.
        for path in needs.split_whitespace().rev().chain([module]) {
            if !order.contains(&path) {
                order.push(path);
            }
        }
    }
    order
}

fn is_module(path: &str, name: &str) -> bool {
    path.rsplit('/').next().and_then(|file| file.split('.').next()) == Some(name)
}

#[test]
fn modules_load_once_and_after_what_they_need() {
    let table = "fs/9p.ko.xz: net/9pnet.ko.xz fs/netfs.ko.xz\nnet/9pnet_virtio.ko.xz: net/9pnet.ko.xz\n";
    assert_eq!(
        load_order(table, &["built_in", "9p", "9pnet_virtio"]),
        ["fs/netfs.ko.xz", "net/9pnet.ko.xz", "fs/9p.ko.xz", "net/9pnet_virtio.ko.xz"]
    );
}
