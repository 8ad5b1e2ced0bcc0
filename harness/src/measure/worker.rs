//! Carries out what is left of a plan on a mounted volume, here or in a guest.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, process, thread};

use anyhow::Result;
use respell_corpus::SandboxId;
use respell_corpus::sweep::{Frame, PairOutcome, PairResult, Plan};
use respell_platforms::sandbox::{self, seatbelt};
use respell_platforms::volume::{Capacity, Mounted, Volume};
use respell_platforms::{Scratch, guest};
use respell_probes::sweep::{Filler, partition, probe_pairs, spinning_names};

use super::journal::{Event, Journal, Position, Progress};
use super::monitor::{JournalMonitor, Watchdog};
use super::workspace::Task;

/// Where a link is cheaper than an inode, and a file may have tens of thousands.
const LINKS_ARE_CHEAP: [&str; 5] = ["ext4", "f2fs", "tmpfs", "xfs", "zfs"];
/// The directories of batches are spread over others, whose lookups may be linear too.
const BATCHES_A_DIRECTORY: usize = 64;
/// The journal shows life after so many lookups.
const NAMES_A_SCREEN: usize = 4096;
const BATCHES_A_NOTICE: usize = 2000;

/// The guest's half of a sweep: mounts the volume and works on the plan in `workspace`.
pub fn work_in_guest(volume: &Volume, workspace: &Path) -> Result<()> {
    anyhow::ensure!(guest::inside(), "this command runs only in respell's guest");
    let plan = Task::read(workspace)?.plan;
    let notify = |notice: &str| drop(writeln!(io::stderr(), "{notice}"));
    // Nothing is unmounted or deleted: the guest is about to vanish.
    let mounted = Box::leak(Box::new(volume.mount(&Scratch::new()?, Capacity::Sweep)?));
    let (journal, progress) = resume(&plan, mounted, workspace, &notify)?;
    if !progress.screened {
        screen(&plan, mounted, &journal)?;
    }
    work(&plan, mounted, &journal, &progress, &notify)
}

/// Opens the journal, and empties it if another kernel, driver or mount wrote it.
pub fn resume(
    plan: &Plan,
    mounted: &Mounted,
    workspace: &Path,
    notify: &dyn Fn(&str),
) -> io::Result<(Journal, Progress)> {
    let (journal, mut progress) = Journal::open(workspace)?;
    if progress.provenance != Some(mounted.provenance()) || !answers_as_before(plan, mounted, &progress)? {
        if progress.provenance.is_some() {
            notify("the volume has changed, so the sweep starts afresh");
        }
        Journal::clear(workspace)?;
        progress = Progress::default();
    }
    journal.write(&Event::Mounted(mounted.provenance()))?;
    Ok((journal, progress))
}

/// A directory may have been mounted again with options that no table of mounts shows.
fn answers_as_before(plan: &Plan, mounted: &Mounted, progress: &Progress) -> io::Result<bool> {
    let Some(before) = progress.pair_results.as_ref().filter(|_| !mounted.is_scratch_image()) else {
        return Ok(true);
    };
    let is_safe = |(a, b): &&(_, _)| !progress.hung.contains(a) && !progress.hung.contains(b);
    let pairs: Vec<_> = plan.pairs.iter().filter(is_safe).cloned().collect();
    let mut now = probe_pairs(&mounted.root().join("again"), &pairs, || Ok(false), &mut ())?;
    ask_seatbelt(&mounted.root().join("again"), &mut now).map_err(io::Error::other)?;
    Ok(now.iter().all(|result| before.contains(result)))
}

/// Finds all the names that make the driver spin, at the price of this one guest.
fn screen(plan: &Plan, mounted: &Mounted, journal: &Journal) -> io::Result<()> {
    let batches = plan.batches.iter().filter(|batch| batch.frame != Frame::Bare && !batch.is_block());
    let names = batches.flat_map(|batch| batch.likely.iter().map(|member| batch.frame.name(&member)));
    let paired = plan.pairs.iter().flat_map(|(a, b)| [a.clone(), b.clone()]);
    let has_spinning = |stem: &str, names: Vec<_>| {
        let mut found = false;
        for (index, names) in names.chunks(NAMES_A_SCREEN).enumerate() {
            journal.write(&Event::Screening)?;
            for name in spinning_names(&mounted.root().join(format!("{stem}{index}")), names.to_vec())? {
                journal.write(&Event::Hung(name))?;
                found = true;
            }
        }
        io::Result::Ok(found)
    };
    if !has_spinning("likely", names.chain(paired).collect())? {
        return Ok(());
    }
    // Where some names spin, unlikely ones do too, and each would cost the whole of a large directory.
    let unlikely =
        plan.batches.iter().flat_map(|batch| batch.others.iter().map(|member| batch.frame.name(&member)));
    has_spinning("unlikely", unlikely.collect())?;
    guest::power_off()
}

pub fn work(
    plan: &Plan,
    mounted: &Mounted,
    journal: &Journal,
    progress: &Progress,
    notify: &(dyn Fn(&str) + Sync),
) -> Result<()> {
    let watchdog = &Watchdog::default();
    thread::scope(|scope| {
        let (_working, done) = std::sync::mpsc::channel();
        scope.spawn(move || {
            let Some(name) = watchdog.stuck_name(&done) else { return };
            // The working thread is lost in the kernel, and cannot be unwound.
            notify(&format!("the driver hung on {name}; the same command goes on without that name"));
            let _ = journal.write(&Event::Hung(name));
            process::exit(3);
        });
        let monitor = |batch| JournalMonitor {
            journal,
            progress,
            watchdog,
            notify,
            position: Position { batch, asked: 0 },
        };
        let go_cold = || {
            watchdog.set(None);
            mounted.drop_caches().map_err(io::Error::other)
        };

        if progress.pair_results.is_none() {
            let mut tried =
                probe_pairs(&mounted.root().join("pairs"), &plan.pairs, go_cold, &mut monitor(None))?;
            watchdog.set(None);
            ask_seatbelt(mounted.root(), &mut tried)?;
            journal.write(&Event::Tried(tried))?;
        }
        let left =
            plan.batches.iter().enumerate().filter(|(index, _)| !progress.partitions.contains_key(index));
        let filler = filler(mounted);
        for (index, batch) in left {
            // Linux keeps FAT's and exFAT's inodes in 256 lists (`FAT_HASH_BITS`), and each create walks one.
            if index > 0 && index % BATCHES_A_DIRECTORY == 0 {
                go_cold()?;
            }
            let parent = mounted.root().join((index / BATCHES_A_DIRECTORY).to_string());
            fs::create_dir_all(&parent)?;
            let found = partition(&parent.join(index.to_string()), batch, filler, &mut monitor(Some(index)))?;
            journal.write(&Event::Filled(index, found))?;
            if (index + 1) % BATCHES_A_NOTICE == 0 {
                notify(&format!("{} of {} directories", index + 1, plan.batches.len()));
            }
        }
        Ok(())
    })
}

/// On macOS, puts each pair to Seatbelt's own matching as well.
fn ask_seatbelt(root: &Path, pair_results: &mut [PairResult]) -> Result<()> {
    if sandbox::get(SandboxId::Seatbelt).support().is_err() {
        return Ok(());
    }
    for (number, PairResult { first, second, outcome }) in pair_results.iter_mut().enumerate() {
        if let PairOutcome::Created(seen) = outcome {
            seen.system.seatbelt =
                seatbelt::takes_for_one(&root.join(format!("rules{number}")), first, second)?;
        }
    }
    Ok(())
}

fn filler(mounted: &Mounted) -> Filler {
    let driver = mounted.provenance().driver;
    let cheap = LINKS_ARE_CHEAP.iter().any(|name| driver.starts_with(name));
    // Linking an open file takes root, which a kernel's volume that the run mounted implies.
    if cheap && mounted.is_scratch_image() { Filler::Links } else { Filler::Files }
}
