//! `respell vectors`

use std::io::{self, Write};

use crate::measure::vectors::vectors;
use anyhow::anyhow;
use respell_platforms::volume;
use respell_reports::record::FORMAT;
use respell_reports::recording;

use crate::cli::exit::{Outcome, Status, Usage};

/// Export every recorded merge as JSON, for another project's tests
///
/// Each vector is two names that a kernel took for one. Drivers' quirks are left out.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  respell vectors --volume ext4-casefold --volume 'ntfs*' > vectors.json")]
pub struct Args {
    /// Only the merges of this volume; repeatable, with * and ?
    #[arg(long, value_name = "ID", default_value = "*")]
    volume: Vec<String>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let mut ids = Vec::new();
        for glob in &self.volume {
            let matching = volume::matching(glob).usage()?;
            if matching.iter().all(|volume| recording::get(volume.id()).is_none()) {
                return Err(anyhow!("'{glob}' names no volume that has a recording")).usage();
            }
            ids.extend(matching.into_iter().map(|volume| volume.id().as_str()));
        }
        let vectors = vectors(recording::all().iter().filter(|recording| ids.contains(&recording.id())));
        // One a line, so that the file diffs well where it is kept.
        let lines = vectors.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        writeln!(io::stdout(), "{{\"format\":{FORMAT},\"vectors\":[\n{}\n]}}", lines.join(",\n"))?;
        Ok(Status::Clean)
    }
}
