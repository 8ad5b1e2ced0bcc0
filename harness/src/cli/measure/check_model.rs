//! `respell check-model`

use std::io::{self, Write};
use std::num::NonZero;

use crate::measure::Workspace;
use crate::measure::model_check::{ModelCheck, check_model};
use anyhow::{anyhow, ensure};
use respell_model::filesystem;
use respell_platforms::{Scratch, interrupt};
use respell_reports::record::FORMAT;

use super::targets;
use crate::cli::exit::{Outcome, Usage};

const MOST_MISSES_SHOWN: usize = 20;

/// Hold a volume's model to the live volume, on generated pairs of several characters
#[derive(clap::Args)]
#[command(after_help = "Example:\n  respell check-model --volume ntfs-3g --volume 'zfs-*-formKD'")]
pub struct Args {
    /// A volume to make and ask; repeatable, with * and ?
    #[arg(long, value_name = "ID", required = true)]
    volume: Vec<String>,
    /// How many pairs
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..=500_000))]
    pairs: u32,
    /// Which pairs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many volumes to ask at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let volumes = targets::select(&self.volume)?;
        if let Some(volume) = volumes.iter().find(|volume| filesystem::model(volume.id()).is_none()) {
            return Err(anyhow!("{} has no model", volume.id())).usage();
        }
        interrupt::watch()?;
        let scratch = Scratch::new()?;
        let (checks, failure) =
            targets::split(targets::side_by_side(&volumes, self.jobs, |target, notify| {
                notify(&format!("asking {} pairs", self.pairs));
                let workspace = Workspace::open(scratch.path(), target.id())?;
                let check = check_model(target, &workspace, self.pairs as usize, self.seed, notify)?;
                ensure!(check.pairs > 0, "it accepted none of the pairs");
                Ok(check)
            }));
        self.print(&checks)?;
        targets::conclude(checks.iter().any(|check| !check.misses.is_empty()), failure)
    }

    fn print(&self, checks: &[ModelCheck]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        if self.json {
            let document = serde_json::json!({ "format": FORMAT, "seed": self.seed, "volumes": checks });
            return writeln!(out, "{document}");
        }
        for ModelCheck { volume, pairs, merged, misses } in checks {
            writeln!(out, "{volume}: {pairs} pairs, {merged} merged, {} misses", misses.len())?;
            for miss in misses.iter().take(MOST_MISSES_SHOWN) {
                let answer = if miss.merged { "one name" } else { "two names" };
                writeln!(out, "  {} and {} are {answer}", miss.a, miss.b)?;
            }
        }
        Ok(())
    }
}
