//! KVM where it really works, and software emulation otherwise.

use std::fs::{self, File};
use std::sync::OnceLock;
use std::time::Duration;

use respell_corpus::volume::Capacity;

use super::machine::{Accelerator, Machine};
use super::running::Running;
use super::{GuestError, Job};
use crate::Scratch;
use crate::cache::Cache;

pub fn choose(machine: &Machine) -> Accelerator {
    static KVM: OnceLock<bool> = OnceLock::new();
    let may_open = || File::options().read(true).write(true).open("/dev/kvm").is_ok();
    let works = *KVM.get_or_init(|| may_open() && kvm_works(machine).unwrap_or(false));
    if works { Accelerator::Kvm } else { Accelerator::Tcg }
}

/// In some virtual machines `/dev/kvm` opens and a stock kernel never starts, so the test is a boot.
/// The answer is kept for as long as the host runs the same kernel.
fn kvm_works(machine: &Machine) -> Result<bool, GuestError> {
    let host = fs::read_to_string("/proc/sys/kernel/osrelease")?;
    let note = Cache::locate().map(|cache| cache.root().join(format!("kvm-{}", host.trim())));
    if let Some(known) = note.as_ref().and_then(|note| fs::read_to_string(note).ok()?.trim().parse().ok()) {
        return Ok(known);
    }
    let exchange = Scratch::new()?;
    // KVM that is slower than this is no better than emulation.
    let limit = Duration::from_secs(8);
    let job = Job {
        args: Vec::new(),
        exchange_dir: exchange.path(),
        capacity: Capacity::Cases,
        stall: limit,
        on_stderr_line: &mut |_| {},
    };
    let mut guest = Running::start(machine, Accelerator::Kvm, &job)?;
    let works = match guest.run(machine, &["true".into()], job, limit) {
        Ok(_) => true,
        Err(GuestError::Boot { .. } | GuestError::Hung { .. } | GuestError::Crashed { .. }) => false,
        Err(error) => return Err(error),
    };
    if let Some(note) = note {
        // A cache that cannot be written costs only another trial.
        let _ = fs::write(note, format!("{works}\n"));
    }
    Ok(works)
}
