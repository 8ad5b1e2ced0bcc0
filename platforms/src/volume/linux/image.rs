//! Following a recipe: format an image, mount it, and say what it is.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use respell_corpus::Provenance;
use respell_corpus::volume::{Driver, Finish, Recipe, ZfsDataset};
use rustix::fs::{IFlags, ioctl_getflags, ioctl_setflags};
use rustix::mount::MountFlags;
use xshell::{Shell, cmd};

use super::loop_device::LoopDevice;
use super::samba;
use crate::Scratch;
use crate::cache::Cache;
use crate::guest::{self, kernel::Kernel};
use crate::tool::run_detached;
use crate::unmount::{IMAGE, MOUNT_POINT, POOL, pool_name, unmount_fully};
use crate::volume::mounted::{Image, VolumeDirectory};
use crate::volume::{Capacity, MountError, Mounted, failed_to};

#[derive(Debug)]
struct LinuxImage {
    recipe: &'static Recipe,
    capacity: Capacity,
    directory: PathBuf,
}

pub fn mount(recipe: &'static Recipe, scratch: &Scratch, capacity: Capacity) -> Result<Mounted, MountError> {
    let directory = VolumeDirectory::new(scratch).map_err(failed_to("make a directory"))?;
    let image = LinuxImage { recipe, capacity, directory: directory.path.clone() };
    let mut root = directory.path.join(MOUNT_POINT);
    fs::create_dir(&root).map_err(failed_to("make a mount point"))?;
    let mut made_with = image.format()?;
    image.attach()?;
    if recipe.finish != Finish::Nothing {
        root.push("f");
        make_casefolded(&root).map_err(failed_to("make a casefolded directory"))?;
        made_with.push("chattr +F".into());
    }
    let provenance = Provenance {
        kernel: super::kernel(),
        driver: driver_version(recipe)?,
        made_with: made_with.join("; "),
        options: recipe.options.into(),
    };
    Ok(Mounted { root, provenance, image: Some(Box::new(image)), directory })
}

impl LinuxImage {
    /// Makes the filesystem, and returns the steps in words.
    fn format(&self) -> Result<Vec<String>, MountError> {
        let (sh, image) = (Shell::new()?, self.directory.join(IMAGE));
        // The file is sparse. f2fs spends 4 KiB on each inode.
        let size = if self.capacity == Capacity::Sweep { 8 << 30 } else { 1 << 30 };
        File::create_new(&image).and_then(|file| file.set_len(size)).map_err(failed_to("make an image"))?;
        let mut steps = Vec::new();
        if let Some(format) = self.recipe.format {
            let words: Vec<_> = format.get(self.capacity).split(' ').collect();
            run_detached(sh.cmd(words[0]).args(&words[1..]).arg(&image))?;
            steps.push(words.join(" "));
        }
        if let Driver::Zfs(ZfsDataset { case, form }) = self.recipe.driver {
            let create = format!("create -O casesensitivity={case} -O normalization={form}");
            let private = "-o cachefile=none -m legacy -O sync=disabled -O atime=off -O compression=off \
                           -O checksum=off -O redundant_metadata=most";
            if guest::inside() {
                sync_zfs_seldom().map_err(failed_to("tune ZFS"))?;
            }
            sh.write_file(self.directory.join(POOL), "")?;
            let (options, pool) = (create.split(' ').chain(private.split(' ')), pool_name(&self.directory));
            run_detached(cmd!(sh, "zpool {options...} {pool} {image}"))?;
            steps.push(format!("zpool {create}"));
        }
        if self.recipe.finish == Finish::Ext4Casefold && self.capacity == Capacity::Sweep {
            forbid_linear_search(&image).map_err(failed_to("edit the superblock"))?;
            steps.push("set no_compat_fallback in s_encoding_flags".into());
        }
        Ok(steps)
    }

    fn attach(&self) -> Result<(), MountError> {
        let (image, point) = (self.directory.join(IMAGE), self.directory.join(MOUNT_POINT));
        let options = self.recipe.options;
        let device = || LoopDevice::attach(&image).map_err(failed_to("attach a loop device"));
        let mount_with = |source: &Path, filesystem: &str, options: &str| {
            let options = CString::new(options).map_err(failed_to("pass the mount options"))?;
            let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOATIME;
            rustix::mount::mount(source, &point, filesystem, flags, &*options).map_err(failed_to("mount it"))
        };
        let mount = |source: &Path, filesystem: &str| mount_with(source, filesystem, options);
        match self.recipe.driver {
            Driver::Kernel(filesystem) if self.in_memory() => mount("none".as_ref(), filesystem),
            Driver::Kernel(filesystem) => mount(&device()?.path, filesystem),
            Driver::Zfs(_) => mount(pool_name(&self.directory).as_ref(), "zfs"),
            Driver::Samba => {
                let share = samba::share(&self.directory.join("share"))?;
                mount_with(share.as_ref(), "cifs", &format!("{options},ip={}", samba::ADDRESS))
            }
            Driver::Fuse { program, needs_device } => {
                let device = needs_device.then(device).transpose()?;
                let source = device.as_ref().map_or(&image, |device| &device.path);
                let sh = Shell::new()?;
                Ok(run_detached(cmd!(sh, "{program} -o {options} {source} {point}")).map(drop)?)
            }
        }
    }

    fn in_memory(&self) -> bool {
        matches!(self.recipe.driver, Driver::Kernel("tmpfs"))
    }
}

impl Image for LinuxImage {
    fn remount(&self) -> Result<bool, MountError> {
        if self.in_memory() {
            return Ok(false);
        }
        unmount_fully(&self.directory).map_err(failed_to("unmount the volume"))?;
        fs::create_dir(self.directory.join(MOUNT_POINT)).map_err(failed_to("make a mount point"))?;
        self.attach().map(|()| true)
    }
}

/// Each transaction group writes nearly all of a large directory again, and a guest keeps nothing.
fn sync_zfs_seldom() -> io::Result<()> {
    let parameters = [("zfs_txg_timeout", "3600"), ("zfs_dirty_data_sync_percent", "55")];
    parameters
        .iter()
        .try_for_each(|(name, value)| fs::write(format!("/sys/module/zfs/parameters/{name}"), value))
}

fn make_casefolded(directory: &Path) -> io::Result<()> {
    const FS_CASEFOLD_FL: IFlags = IFlags::from_bits_retain(0x4000_0000);
    fs::create_dir(directory)?;
    let directory = File::open(directory)?;
    Ok(ioctl_setflags(&directory, ioctl_getflags(&directory)? | FS_CASEFOLD_FL)?)
}

/// From Linux 6.12 a hash miss is followed by a linear search, which makes a sweep quadratic.
/// The image must have no `metadata_csum`, which covers the superblock.
fn forbid_linear_search(image: &Path) -> io::Result<()> {
    const S_ENCODING_FLAGS: u64 = 1024 + 0x27e;
    const NO_COMPAT_FALLBACK: u8 = 1 << 1;
    let image = File::options().read(true).write(true).open(image)?;
    let mut flags = [0];
    image.read_exact_at(&mut flags, S_ENCODING_FLAGS)?;
    image.write_all_at(&[flags[0] | NO_COMPAT_FALLBACK], S_ENCODING_FLAGS)
}

fn driver_version(recipe: &Recipe) -> Result<String, MountError> {
    if let (Driver::Fuse { .. } | Driver::Samba, Some(program)) = (&recipe.driver, recipe.programs().pop()) {
        let printed = run_detached(Shell::new()?.cmd(program).arg("-V"))?;
        return Ok(printed.lines().next().unwrap_or(program).replace("Version", "cifs with Samba"));
    }
    // Only a module from outside the kernel's tree has a version of its own, and not each declares it.
    let name = recipe.filesystem();
    let declared = fs::read_to_string(format!("/sys/module/{name}/version")).ok();
    let built_from = || {
        let cache = Cache::locate().filter(|_| guest::inside() && Kernel::own().is_none())?;
        fs::read_to_string(cache.module_source(recipe.suite, name)).ok()
    };
    Ok(declared
        .map(|version| format!("{name} {}", version.trim()))
        .or_else(built_from)
        .unwrap_or(name.into()))
}
