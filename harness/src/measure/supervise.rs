//! Sees a plan through to its end, natively or in as many guests as it takes.

use std::time::Duration;

use anyhow::{Result, bail};
use respell_corpus::sweep::{PairResult, Partition, Plan};
use respell_corpus::{Provenance, VolumeId};
use respell_platforms::Scratch;
use respell_platforms::guest::{self, GuestError, Job};
use respell_platforms::volume::{Availability, Capacity, Mounted, Volume};

use super::journal::{Event, Journal, Progress};
use super::workspace::{Task, Workspace};
use super::{monitor, worker};

/// The hidden command that a guest runs, with a volume's id and a workspace.
pub const WORKER_COMMAND: &str = "sweep-worker";

/// Longer than the worker's own watchdog takes, which can name the input at once.
const STALL: Duration = Duration::from_secs(monitor::SECONDS_TO_A_HANG + 30);
/// Naming an input takes two guests. A third lost with nothing learnt is not the doing of any input.
const MOST_FRUITLESS_GUESTS: u32 = 3;

/// Hears lines of progress.
pub type Notify<'a> = &'a (dyn Fn(&str) + Sync);

/// What is measured.
pub enum Target {
    /// A volume that this process has mounted, or a directory, with the id that it goes by.
    Mounted(VolumeId, Mounted),
    /// A volume that a guest mounts.
    Guest(&'static Volume),
}

impl Target {
    /// Mounts a volume if this machine can, and otherwise leaves that to a guest.
    pub fn of(volume: &'static Volume) -> Result<Self> {
        Ok(match volume.availability() {
            Availability::Guest => Self::Guest(volume),
            _ => Self::Mounted(volume.id(), volume.mount(&Scratch::new()?, Capacity::Sweep)?),
        })
    }

    /// The id that its recording has.
    pub fn id(&self) -> VolumeId {
        match self {
            Self::Mounted(id, _) => *id,
            Self::Guest(volume) => volume.id(),
        }
    }

    pub(super) fn is_disposable(&self) -> bool {
        !matches!(self, Self::Mounted(_, mounted) if !mounted.is_scratch_image())
    }

    /// Whether a lookup reads the whole directory, or a create searches it for a free short name.
    pub(super) fn is_linear(&self) -> bool {
        use VolumeId::{CifsSamba, Exfat, ExfatFuse, Ntfs8dot3, Vfat};
        let filesystem = match self {
            Self::Mounted(_, mounted) if !mounted.is_scratch_image() => mounted.provenance().driver,
            _ => return [Vfat, Exfat, ExfatFuse, CifsSamba, Ntfs8dot3].contains(&self.id().real()),
        };
        filesystem.to_lowercase().contains("fat")
            || ["msdos", "cifs", "smb3", "smbfs"].contains(&&*filesystem)
    }
}

/// All the answers to a plan.
pub(super) struct Answers {
    pub provenance: Provenance,
    pub pair_results: Vec<PairResult>,
    /// One for each batch.
    pub partitions: Vec<Partition>,
}

impl Workspace {
    /// Carries out a plan, going on from where an earlier run of the same plan stopped.
    pub(super) fn carry_out(&self, plan: &Plan, target: &Target, notify: Notify) -> Result<Answers> {
        let directory = match target {
            Target::Mounted(_, mounted) => mounted.identity()?,
            Target::Guest(_) => None,
        };
        if self.begin(&Task { volume: target.id().into(), directory, plan })? {
            notify("resuming");
        }
        match target {
            Target::Mounted(_, mounted) => {
                let (journal, progress) = worker::resume(plan, mounted, self.path(), notify)?;
                worker::work(plan, mounted, &journal, &progress, notify)?;
            }
            Target::Guest(volume) => self.run_guests(volume, notify)?,
        }
        match Journal::open(self.path())?.1 {
            Progress {
                provenance: Some(provenance), pair_results: Some(pair_results), partitions, ..
            } if partitions.len() == plan.batches.len() => {
                Ok(Answers { provenance, pair_results, partitions: partitions.into_values().collect() })
            }
            _ => bail!("the journal lacks answers that the worker gave"),
        }
    }

    fn run_guests(&self, volume: &Volume, notify: Notify) -> Result<()> {
        let (mut learnt, mut fruitless) = ((0, 0), 0);
        loop {
            let job = Job {
                args: vec![WORKER_COMMAND.into(), volume.id().as_str().into(), self.path().into()],
                exchange_dir: self.path(),
                capacity: Capacity::Sweep,
                stall: STALL,
                on_stderr_line: &mut |line| notify(line),
            };
            let hung_before = Journal::open(self.path())?.1.hung.len();
            let loss = match guest::run(volume.id(), job) {
                Ok(exit) if exit.code == 0 => return Ok(()),
                Ok(_) if Journal::open(self.path())?.1.hung.len() > hung_before => None,
                Ok(exit) => bail!("the sweep failed in the guest, with exit code {}", exit.code),
                Err(loss @ (GuestError::Hung { .. } | GuestError::Crashed { .. })) => Some(loss),
                Err(error) => return Err(error.into()),
            };
            Journal::open(self.path())?.0.write(&Event::Died)?;
            let progress = Journal::open(self.path())?.1;
            let known = (progress.hung.len(), progress.partitions.len());
            fruitless = if known == learnt { fruitless + 1 } else { 0 };
            learnt = known;
            if let Some(loss) = loss.filter(|_| fruitless == MOST_FRUITLESS_GUESTS) {
                return Err(loss.into());
            }
            notify(&format!("lost a guest; going on without the {} names known to hang the driver", known.0));
        }
    }
}
