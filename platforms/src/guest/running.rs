//! A guest that has been started, and takes one job after another.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use respell_corpus::volume::Capacity;

use super::machine::{Accelerator, BOOT_MODULES, Machine, Qemu};
use super::{Exit, GuestError, Job, initramfs, watch};
use crate::Scratch;

pub struct Running {
    qemu: Qemu,
    /// The kernel, the capacity and the exchange directory.
    started_for: (PathBuf, Capacity, PathBuf),
    loaded: Vec<PathBuf>,
    control: PathBuf,
    jobs: u32,
    _scratch: Scratch,
}

impl Running {
    pub fn start(machine: &Machine, accelerator: Accelerator, job: &Job) -> Result<Self, GuestError> {
        let scratch = Scratch::new()?;
        let (exchange, control) = (job.exchange_dir.canonicalize()?, scratch.subdirectory("control")?);
        let loaded = machine.kernel.load_order(&BOOT_MODULES);
        let initramfs = initramfs::build(&machine.busybox, &loaded, &scratch, &exchange)?;
        let qemu = machine.start(accelerator, job.capacity, &initramfs, &exchange, &control)?;
        let started_for = (machine.kernel.image.clone(), job.capacity, job.exchange_dir.into());
        Ok(Self { qemu, started_for, loaded, control, jobs: 0, _scratch: scratch })
    }

    /// Whether it will do in the place of a guest that is started for this job.
    pub fn serves(&self, machine: &Machine, job: &Job) -> bool {
        self.started_for == (machine.kernel.image.clone(), job.capacity, job.exchange_dir.into())
    }

    /// Loads the modules that the machine needs, and runs a command. It has `boot_limit` to begin.
    pub fn run(
        &mut self,
        machine: &Machine,
        command: &[OsString],
        job: Job,
        boot_limit: Duration,
    ) -> Result<Exit, GuestError> {
        let mut modules = machine.kernel.load_order(&machine.modules);
        modules.retain(|module| !self.loaded.contains(module));
        let directory = self.control.join(self.jobs.to_string());
        initramfs::post_job(&machine.busybox, &modules, command, &directory)?;
        self.loaded.extend(modules);
        self.jobs += 1;
        watch::until_exit(&mut self.qemu, &directory, job, boot_limit)
    }
}
