//! Debian's kernels, cut down to what a guest loads.

use std::fs;
use std::io;
use std::path::Path;

use respell_corpus::volume::Suite;
use xshell::cmd;

use super::{Setup, SetupError, entry_starting, start_afresh};
use crate::guest::kernel::{IMAGE, Kernel, PLAIN_IMAGE};
use crate::tool;

impl Setup<'_> {
    /// A kernel that an earlier release cut down may lack some of the `modules`.
    pub(super) fn fetch_kernel(&mut self, suite: Suite, modules: &[&str]) -> Result<(), SetupError> {
        if Kernel::fetched(suite).is_some_and(|kernel| modules.iter().all(|module| kernel.has(module))) {
            return Ok(());
        }
        let apt = self.apt(suite)?;
        (self.report)(&format!("fetching the kernel of Debian {suite}"));
        let work = start_afresh(self.sh, &self.cache.root().join("build/kernel"))?;
        let (packages, kernel) = (self.sh.create_dir(work.join("packages"))?, work.join("kernel"));
        apt.extract(&apt.kernel_packages("linux-image-amd64")?, &packages)?;

        // Newer packages keep the modules, and the newest the image too, below /usr.
        let modules = ["usr/lib/modules", "lib/modules"].map(|path| packages.join(path));
        let modules = modules.iter().find(|path| path.is_dir());
        let modules = modules.ok_or_else(|| SetupError::NotInPackage("modules".into()))?;
        let release = entry_starting(modules, "")?;
        let images =
            [modules.join(&release).join("vmlinuz"), packages.join(format!("boot/vmlinuz-{release}"))];
        let image = images.iter().find(|path| path.is_file());
        let image = image.ok_or_else(|| SetupError::NotInPackage("vmlinuz".into()))?;
        self.sh.create_dir(kernel.join("lib"))?;
        self.sh.copy_file(image, kernel.join(IMAGE))?;

        let tree = modules.join(&release).join("kernel");
        keep_only(&tree, &["arch", "crypto", "drivers", "fs", "lib", "net"])?;
        keep_only(&tree.join("drivers"), &["block", "cdrom", "virtio"])?;
        keep_only(&tree.join("net"), &["9p", "dns_resolver"])?;
        fs::rename(modules, kernel.join("lib/modules"))?;
        self.index_modules(&kernel)?;

        start_afresh(self.sh, &self.cache.kernel(suite))?;
        fs::rename(kernel, self.cache.kernel(suite))?;
        Ok(fs::remove_dir_all(work)?)
    }

    /// An emulated guest takes seconds to undo xz, and QEMU can start the plain kernel instead.
    pub(super) fn decompress_kernel(&mut self, suite: Suite) -> Result<(), SetupError> {
        let root = self.cache.kernel(suite);
        if root.join(PLAIN_IMAGE).exists() {
            return Ok(());
        }
        let image = fs::read(root.join(IMAGE))?;
        let Some(payload) = payload(&image).filter(|payload| payload.starts_with(b"\xfd7zXZ")) else {
            return Ok(());
        };
        self.fetch_programs(&["xz"], &["xz-utils"])?;
        let work = start_afresh(self.sh, &self.cache.root().join("build/kernel"))?;
        let packed = work.join(PLAIN_IMAGE).with_extension("xz");
        self.sh.write_file(&packed, payload)?;
        tool::run(cmd!(self.sh, "xz --decompress --single-stream {packed}"))?;
        fs::rename(work.join(PLAIN_IMAGE), root.join(PLAIN_IMAGE))?;
        Ok(fs::remove_dir_all(work)?)
    }

    /// Writes `modules.dep` for the kernel in `root`.
    pub(super) fn index_modules(&mut self, root: &Path) -> Result<(), SetupError> {
        self.fetch_programs(&["depmod"], &["kmod"])?;
        let release = entry_starting(&root.join("lib/modules"), "")?;
        Ok(tool::run(cmd!(self.sh, "depmod --basedir {root} {release}")).map(drop)?)
    }
}

/// An image from its compressed kernel onwards (Linux, `Documentation/arch/x86/boot.rst`).
fn payload(image: &[u8]) -> Option<&[u8]> {
    const SETUP_SECTS: usize = 0x1f1;
    const PAYLOAD_OFFSET: usize = 0x248;
    let setup = (usize::from(*image.get(SETUP_SECTS)?) + 1) * 512;
    let offset = u32::from_le_bytes(*image.get(PAYLOAD_OFFSET..)?.first_chunk()?);
    image.get(setup + offset as usize..)
}

fn keep_only(directory: &Path, kept: &[&str]) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() && !kept.iter().any(|name| entry.file_name() == *name) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}
