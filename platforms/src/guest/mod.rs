//! A Linux guest under QEMU, for the volumes that this machine cannot mount.
//!
//! The guest runs the current executable, as root and with no network. It sees the host's files at
//! their own paths, with the same working directory and environment. What it writes is lost with it,
//! except in the exchange directory.

mod accelerator;
mod initramfs;
pub(crate) mod kernel;
mod machine;
mod running;
mod watch;

use std::ffi::OsString;
use std::io;
use std::marker::PhantomData;
use std::path::Path;
use std::time::Duration;

use respell_corpus::volume::{Capacity, VolumeId};

pub use crate::environment::in_guest as inside;
use crate::tool::ToolError;
use crate::{Skip, interrupt};
pub use machine::Accelerator;
use machine::Machine;
pub(crate) use machine::PROGRAMS;
use running::Running;

/// Emulation on a busy machine is slow, but a boot that takes this long will not end.
const BOOT_LIMIT: Duration = Duration::from_secs(180);

/// What a guest is to do.
pub struct Job<'a> {
    /// The arguments for the current executable.
    pub args: Vec<OsString>,
    /// An existing directory that both sides read and write at the same path, without delay.
    pub exchange_dir: &'a Path,
    /// The largest volume that the job mounts. It decides the guest's memory.
    pub capacity: Capacity,
    /// The job has hung when for this long it prints nothing and changes no file in `exchange_dir`.
    /// Booting does not count.
    pub stall: Duration,
    /// Gets each line of the job's stderr as it is written.
    pub on_stderr_line: &'a mut dyn FnMut(&str),
}

/// How a job ended by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exit {
    /// The exit code, or 128 plus the number of the signal that ended it.
    pub code: u8,
    /// All that it wrote to stdout.
    pub stdout: Vec<u8>,
}

/// Why a job did not reach its end. QEMU is gone in every case.
#[derive(Debug, thiserror::Error)]
pub enum GuestError {
    /// Something that the guest needs is missing.
    #[error(transparent)]
    Unavailable(#[from] Skip),
    /// The job never started.
    #[error("the guest did not boot:\n{console}")]
    Boot {
        /// The end of what QEMU and the kernel printed.
        console: String,
    },
    /// The job made no progress.
    #[error("the guest hung: no progress for {} s\n{console}", stall.as_secs())]
    Hung {
        /// For how long.
        stall: Duration,
        /// The end of what QEMU and the kernel printed.
        console: String,
    },
    /// The kernel oopsed or panicked, or QEMU was killed.
    #[error("the guest crashed:\n{console}")]
    Crashed {
        /// The end of what QEMU and the kernel printed.
        console: String,
    },
    /// [`interrupt::requested`] became true.
    #[error("interrupted")]
    Interrupted,
    /// A program on the host failed.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// A file on the host could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Ends the guest from inside, for a job that cannot exit because the kernel holds one of its threads.
/// The host sees [`GuestError::Crashed`]. Outside a guest the program is absent, and this only fails.
pub fn power_off() -> io::Result<()> {
    std::process::Command::new("/.respell/busybox").args(["poweroff", "-f", "-n"]).status().map(drop)
}

/// Whether a guest for this volume has all that it needs. Boots nothing.
pub fn check(volume: VolumeId) -> Result<(), Skip> {
    Machine::for_volume(volume).map(drop)
}

/// What guests for this volume run on. The first call on a machine with KVM boots one to find out.
pub fn accelerator(volume: VolumeId) -> Result<Accelerator, Skip> {
    Machine::for_volume(volume).map(|machine| accelerator::choose(&machine))
}

/// Boots a kernel in which `volume` is native, and runs the job.
///
/// Threads may each run a guest; an emulated one keeps one core busy.
pub fn run(volume: VolumeId, job: Job) -> Result<Exit, GuestError> {
    Guest::default().run(volume, job)
}

/// A guest that is kept from job to job, which spares a boot and lets QEMU reuse the code it has translated.
///
/// It dies with the thread that started it, so it cannot be sent to another.
#[derive(Default)]
pub struct Guest(Option<Running>, PhantomData<*const ()>);

impl Guest {
    /// As [`run`]. It boots only if the last job failed, or had another kernel, capacity or `exchange_dir`.
    pub fn run(&mut self, volume: VolumeId, job: Job) -> Result<Exit, GuestError> {
        let machine = Machine::for_volume(volume)?;
        let command: Vec<_> =
            std::iter::once(std::env::current_exe()?.into()).chain(job.args.clone()).collect();
        let last = self.0.take().filter(|last| last.serves(&machine, &job));
        let start = || Running::start(&machine, accelerator::choose(&machine), &job);
        let ended = last.map_or_else(start, Ok).and_then(|mut running| {
            let exit = running.run(&machine, &command, job, BOOT_LIMIT)?;
            self.0 = (exit.code == 0).then_some(running);
            Ok(exit)
        });
        // Ctrl-C also ends the programs that prepare the boot, which then look as if they had failed.
        ended.map_err(|error| if interrupt::requested() { GuestError::Interrupted } else { error })
    }
}
