//! The parts that a guest is made of, and QEMU's command line.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command};

use respell_corpus::volume::{Capacity, Suite, System, VolumeId};

use super::inside;
use super::kernel::Kernel;
use crate::Skip;
use crate::tool::Tool;

const QEMU: &str = "qemu-system-x86_64";

/// The programs that every guest needs, each with its Debian package.
pub const PROGRAMS: [(&str, &str); 2] = [(QEMU, "qemu-system-x86"), ("busybox", "busybox-static")];

pub const BOOT_MODULES: [&str; 6] = ["virtio_pci", "virtio_blk", "9pnet_virtio", "9p", "overlay", "loop"];

/// Programs may expect x86-64-v3. Vectors wider than that emulate slowly, and without RDRAND entropy blocks.
const EMULATED_CPU: &str =
    "Nehalem,level=13,+rdrand,+xsave,+xsaveopt,+avx,+avx2,+bmi1,+bmi2,+f16c,+fma,+abm,+movbe";

/// An oops ends the guest at once, since what a damaged kernel answers is no measurement.
/// A thread that spins in a driver must leave the others their turn. The rest only saves time:
/// without `norandmaps`, QEMU translates each program anew whenever it starts.
const KERNEL_ARGUMENTS: &str = "console=ttyS0 quiet oops=panic panic=-1 preempt=full norandmaps \
                                mitigations=off init_on_alloc=0 cryptomgr.notests no_timer_check tsc=reliable \
                                loop.max_loop=0";

/// What runs the guest's instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Accelerator {
    /// The processor.
    Kvm,
    /// QEMU's software emulation.
    Tcg,
}

respell_corpus::display_as_serialized!(Accelerator);

pub struct Machine {
    qemu: Tool,
    pub busybox: Tool,
    pub kernel: Kernel,
    pub modules: Vec<&'static str>,
}

/// A running QEMU, killed when dropped.
pub struct Qemu(pub Child);

impl Machine {
    pub fn for_volume(volume: VolumeId) -> Result<Self, Skip> {
        if !cfg!(all(target_os = "linux", target_arch = "x86_64")) || inside() {
            return Err(Skip::new("no guest runs on this machine", "run respell on an x86-64 Linux host"));
        }
        if matches!(volume.system(), System::MacOs(_) | System::Windows(_)) {
            let remedy = "run respell on the volume's own system";
            return Err(Skip::new("the guest runs only Linux volumes", remedy));
        }
        let recipe = volume.recipe();
        let programs = recipe.map(|recipe| recipe.programs()).unwrap_or_default();
        let skip = |reason: String| Skip::new(reason, remedy(volume, &programs));
        let find = |name| Tool::prefer_fetched(name).map_err(|_| skip(format!("the guest lacks {name}")));

        let kernel = Kernel::own()
            .or_else(|| Kernel::fetched(recipe.map_or(Suite::Bookworm, |recipe| recipe.suite)))
            .ok_or_else(|| skip("the guest lacks a kernel".into()))?;
        if let Err(error) = File::open(&kernel.image) {
            let reason =
                format!("the guest's kernel {} cannot be read ({})", kernel.image.display(), error.kind());
            return Err(Skip::new(reason, "set RESPELL_KERNEL to a kernel image that you can read"));
        }
        let mut modules = Vec::new();
        if let Some(recipe) = recipe {
            // The user's own kernel may do without a module that Debian's needs.
            let helpers = recipe.modules.iter().copied().filter(|_| Kernel::own().is_none());
            if let Some(module) = helpers.chain([recipe.filesystem()]).find(|module| !kernel.has(module)) {
                return Err(skip(format!("the guest lacks the {module} module")));
            }
            modules.extend(recipe.modules);
            modules.push(recipe.filesystem());
        }
        for program in &programs {
            find(program)?;
        }
        Ok(Self { qemu: find(QEMU)?, busybox: find("busybox")?, kernel, modules })
    }

    /// Starts QEMU, whose own messages and the kernel's go to `console` in the control directory.
    pub fn start(
        &self,
        accelerator: Accelerator,
        capacity: Capacity,
        initramfs: &Path,
        exchange: &Path,
        control: &Path,
    ) -> io::Result<Qemu> {
        let mut qemu = self.qemu.command();
        if let Some(toolbox) = &self.qemu.toolbox {
            qemu.env("QEMU_MODULE_DIR", toolbox.join("usr/lib/x86_64-linux-gnu/qemu"));
            qemu.arg("-L")
                .arg(toolbox.join("usr/share/qemu"))
                .arg("-L")
                .arg(toolbox.join("usr/share/seabios"));
        }
        qemu.args(match accelerator {
            Accelerator::Kvm => ["-accel", "kvm", "-cpu", "host", "-smp", "2"],
            Accelerator::Tcg => ["-accel", "tcg,tb-size=256", "-cpu", EMULATED_CPU, "-smp", "1"],
        });
        // The host gives a page only when the guest first touches it.
        qemu.args(["-m", if capacity == Capacity::Sweep { "3G" } else { "2G" }]);
        // Images that outgrow the memory go to a sparse file.
        qemu.args(["-drive", "if=virtio,format=raw,cache=unsafe,file=/dev/stdin"]).stdin(swap_file(control)?);
        qemu.args("-nic none -nodefaults -no-user-config -display none -no-reboot".split(' '));
        qemu.args(["-chardev", "file,id=console,path=/dev/stdout,append=on", "-serial", "chardev:console"]);
        qemu.arg("-kernel").arg(&self.kernel.image).arg("-initrd").arg(initramfs);
        qemu.args(["-append", KERNEL_ARGUMENTS]);
        qemu.arg("-virtfs").arg(share("mount_tag=host,readonly=on", Path::new("/")));
        qemu.arg("-virtfs").arg(share("mount_tag=exchange", exchange));
        qemu.arg("-virtfs").arg(share("mount_tag=control", control));
        let console = File::options().append(true).create(true).open(control.join("console"))?;
        qemu.stdout(console.try_clone()?).stderr(console);
        bind_to_this_thread(&mut qemu);
        qemu.spawn().map(Qemu)
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// It has no name, so that not even `kill -9` leaves it.
fn swap_file(temporary: &Path) -> io::Result<File> {
    // `/tmp` may be in memory. `/var/tmp` is the place for large files (systemd's `file-hierarchy(7)`).
    let file = tempfile::tempfile_in("/var/tmp").or_else(|_| tempfile::tempfile_in(temporary))?;
    file.set_len(16 << 30).map(|()| file)
}

fn remedy(volume: VolumeId, programs: &[&str]) -> String {
    if Tool::installed("apt-get").is_ok() && Kernel::own().is_none() {
        return format!("run `respell setup {volume}`");
    }
    let programs = [&[QEMU, "a static busybox"], programs].concat().join(", ");
    let filesystem = volume.recipe().map_or("tmpfs", |recipe| recipe.filesystem());
    format!("install {programs}, and set RESPELL_KERNEL to a kernel with 9p, overlay and {filesystem}")
}

/// QEMU reads two commas as one that is part of the value.
fn share(options: &str, path: &Path) -> String {
    format!(
        "local,security_model=none,multidevs=remap,{options},path={}",
        path.to_string_lossy().replace(',', ",,")
    )
}

/// Has the kernel kill the child when this thread ends, be it by `kill -9`, and keeps Ctrl-C from it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the system call must be made between fork and exec")]
fn bind_to_this_thread(command: &mut Command) {
    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};
    use std::os::unix::process::CommandExt;

    let parent = getpid();
    let bind = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: `bind` makes two system calls, and neither allocates nor locks.
    unsafe { command.process_group(0).pre_exec(bind) };
}

#[cfg(not(target_os = "linux"))]
fn bind_to_this_thread(_: &mut Command) {}
