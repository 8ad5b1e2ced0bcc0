//! `respell sweep`

use std::collections::HashMap;
use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Instant;

use crate::measure::{self, Notify, Options, Target, Workspace, WorkspaceError};
use anyhow::{Context, anyhow};
use respell_corpus::sweep::{Depth, Frame, Members};
use respell_corpus::{Name, VolumeId};
use respell_platforms::interrupt;
use respell_platforms::volume::{self, Mounted};
use respell_reports::record::FORMAT;
use respell_reports::recording::{self, LoadError, Recording};
use serde::Serialize;

use super::targets::{self, notifier};
use crate::cli::exit::{Failure, Outcome, Status, Usage};

const MOST_DRIFT_SHOWN: usize = 40;

/// Measure which names a volume takes for one, into a recording
///
/// An interrupted sweep goes on where it stopped when the same command is run again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  respell sweep --volume ext4-casefold
  respell sweep --volume 'zfs-*' --volume vfat --quick --check
  respell sweep --dir /mnt/share && respell classes dir --from respell-out")]
#[command(group(clap::ArgGroup::new("target").required(true)))]
pub struct Args {
    /// A volume to make and measure; repeatable, with * and ?
    #[arg(long, value_name = "ID", group = "target")]
    volume: Vec<String>,
    /// Measure the volume that this directory is on, in a subdirectory that is deleted afterwards
    #[arg(long, value_name = "PATH", group = "target", conflicts_with = "check")]
    dir: Option<PathBuf>,
    /// Ask only the code points that Unicode relates to another, and the sequences
    #[arg(long)]
    quick: bool,
    /// Compare with the embedded recording, and exit 1 if they differ
    #[arg(long)]
    check: bool,
    /// Measure only the curated pairs, into the recording that is already under --out
    #[arg(long, conflicts_with_all = ["quick", "small_directories"])]
    pairs_only: bool,
    /// Use the plan for volumes whose lookups are linear, which FAT and exFAT always get
    #[arg(long)]
    small_directories: bool,
    /// Where to write ID.sweep
    #[arg(long, value_name = "DIR", default_value = "respell-out")]
    out: PathBuf,
    /// How many volumes to measure at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

/// The guest's half of a sweep
#[derive(clap::Args)]
pub struct WorkerArgs {
    volume: VolumeId,
    workspace: PathBuf,
}

#[derive(Serialize)]
struct Summary {
    volume: VolumeId,
    depth: Depth,
    /// A simulated volume's sweep is no recording, and is not kept.
    path: Option<Name>,
    /// Of two or more single code points.
    classes: usize,
    ignored: usize,
    refused: usize,
    hung: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    drift: Option<Vec<String>>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let volumes = targets::select(&self.volume)?;
        if let Some(unrecorded) =
            volumes.iter().find(|v| self.check && recording::get(v.id().real()).is_none())
        {
            return Err(anyhow!("{} has no embedded recording to check against", unrecorded.id())).usage();
        }
        let dir = self.dir.as_deref().map(Mounted::dir).transpose().usage()?;
        let ids = volumes.iter().map(|volume| volume.id()).chain(dir.as_ref().map(|_| VolumeId::Dir));
        let mut workspaces =
            ids.map(|id| Ok((id, self.claim(id)?))).collect::<Result<HashMap<_, _>, Failure>>()?;
        interrupt::watch()?;
        let measure =
            |target: &Target, notify: Notify| self.measure(target, &workspaces[&target.id()], notify);
        let (summaries, failure) = targets::split(match dir {
            Some(dir) => vec![measure(&Target::Mounted(VolumeId::Dir, dir), &notifier(VolumeId::Dir))],
            None => targets::side_by_side(&volumes, self.jobs, measure),
        });
        // After Ctrl-C, finished journals stay so that their volumes are not swept again.
        if !interrupt::requested() {
            summaries
                .iter()
                .filter_map(|summary| workspaces.remove(&summary.volume))
                .for_each(Workspace::discard);
        }
        self.print(&summaries)?;
        let drifted = summaries.iter().any(|summary| summary.drift.iter().flatten().next().is_some());
        targets::conclude(drifted, failure)
    }

    /// Takes a volume's place under `--out`, before any work is done.
    fn claim(&self, id: VolumeId) -> Result<Workspace, Failure> {
        self.check_replaceable(id).usage()?;
        self.earlier(id).usage()?;
        match Workspace::open(&self.out, id) {
            Err(busy @ WorkspaceError::Busy(_)) => Err(busy.into()),
            opened => opened.usage(),
        }
    }

    fn check_replaceable(&self, id: VolumeId) -> Result<(), WorkspaceError> {
        let path = recording::path_in(&self.out, id.as_str());
        if recording::is_replaceable(&path) {
            Ok(())
        } else {
            Err(WorkspaceError::Foreign(Name::from(&path)))
        }
    }

    /// The recording that `--pairs-only` adds to.
    fn earlier(&self, id: VolumeId) -> Result<Option<Recording>, LoadError> {
        self.pairs_only.then(|| Recording::load(&recording::path_in(&self.out, id.as_str()))).transpose()
    }

    fn measure(&self, target: &Target, workspace: &Workspace, notify: Notify) -> anyhow::Result<Summary> {
        let started = Instant::now();
        notify(if matches!(target, Target::Guest(_)) { "sweeping in a guest" } else { "sweeping" });
        let depth = if self.quick { Depth::Quick } else { Depth::Full };
        let options = Options { depth, small_directories: self.small_directories };
        let recording = match &self.earlier(target.id())? {
            Some(old) => measure::update_pairs(old, target, workspace, notify)?,
            None => measure::sweep(target, workspace, options, notify)?,
        };
        self.check_replaceable(target.id())?;
        let path =
            (!recording.provenance().is_simulated()).then(|| recording.save_in(&self.out)).transpose()?;
        notify(&format!("done in {:.1} s", started.elapsed().as_secs_f64()));

        let middle = recording.table(Frame::Middle).context("the recording has no code points")?;
        Ok(Summary {
            volume: target.id(),
            depth: recording.depth(),
            path: path.as_ref().map(Name::from),
            classes: middle.scalar_classes().count(),
            ignored: middle.ignored().map_or(0, Members::scalar_count),
            refused: middle.found.refused.values().map(Members::scalar_count).sum(),
            hung: recording.tables().map(|table| table.found.hung.len()).sum(),
            drift: recording::get(target.id().real())
                .filter(|_| self.check)
                .map(|embedded| embedded.drift(&recording)),
        })
    }

    fn print(&self, summaries: &[Summary]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if self.json {
            return writeln!(out, "{}", serde_json::json!({ "format": FORMAT, "sweeps": summaries }));
        }
        for Summary { volume, depth, path, classes, ignored, refused, hung, drift } in summaries {
            let path = path.as_ref().map_or("simulated, so not recorded".into(), Name::to_string);
            writeln!(
                out,
                "{volume}: {depth} sweep, {classes} classes, {ignored} ignored, {refused} refused, {hung} hung: {path}"
            )?;
            match drift.as_deref() {
                None => {}
                Some([]) => writeln!(out, "  agrees with the embedded recording")?,
                Some(drift) => {
                    let count = drift.len();
                    writeln!(out, "  {count} differences from the embedded recording (- then, + now):")?;
                    drift.iter().take(MOST_DRIFT_SHOWN).try_for_each(|line| writeln!(out, "  {line}"))?;
                }
            }
        }
        Ok(())
    }
}

impl WorkerArgs {
    pub fn run(self) -> Outcome {
        measure::work_in_guest(volume::get(self.volume), &self.workspace)?;
        Ok(Status::Clean)
    }
}
