//! `respell doctor`

use std::io::{self, Write};

use respell_platforms::volume::{self, Availability};
use respell_platforms::{Skip, expected, sandbox};
use respell_reports::record::FORMAT;
use serde::Serialize;

use crate::cli::exit::{Outcome, Status};

/// Say which volumes and sandboxes can run on this machine, and what the others lack
///
/// Exits 3 if one that cannot run matches the comma-separated globs in $RESPELL_EXPECT.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  respell doctor\n  RESPELL_EXPECT='ntfs-3g,zfs-*,bwrap' respell doctor --json"
)]
pub struct Args {
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Diagnosis {
    format: u32,
    volumes: Vec<Platform>,
    simulated: Vec<Platform>,
    sandboxes: Vec<Platform>,
}

#[derive(Serialize)]
struct Platform {
    id: &'static str,
    description: &'static str,
    reach: &'static str,
    #[serde(flatten)]
    skip: Option<Skip>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let [volumes, simulated] = [volume::all(), volume::simulated()].map(|volumes| {
            let ids = volumes.iter().map(|volume| (volume.id(), volume.availability()));
            ids.map(|(id, reach)| Platform::new(id.as_str(), id.description(), reach)).collect()
        });
        let sandboxes = sandbox::all().iter().map(|sandbox| {
            let reach = sandbox.support().map_or_else(Availability::Unavailable, |_| Availability::Native);
            Platform::new(sandbox.id().as_str(), sandbox.description(), reach)
        });
        let diagnosis = Diagnosis { format: FORMAT, volumes, simulated, sandboxes: sandboxes.collect() };

        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string_pretty(&diagnosis)?)?;
        } else {
            write_table(&mut out, "Volumes", &diagnosis.volumes)?;
            writeln!(out)?;
            // All or none of them can run.
            let about =
                "the names of any volume that has a model, as in simulated-macos or simulated-windows";
            let any = Platform::new("simulated-ID", about, volume::simulated()[0].availability());
            write_table(&mut out, "Simulated volumes", &[any])?;
            writeln!(out)?;
            write_table(&mut out, "Sandboxes", &diagnosis.sandboxes)?;
        }

        let platforms = diagnosis.volumes.iter().chain(&diagnosis.simulated).chain(&diagnosis.sandboxes);
        let missed = platforms.filter(|platform| platform.skip.is_some() && expected(platform.id));
        let missed: Vec<_> = missed.map(|platform| platform.id).collect();
        if missed.is_empty() {
            return Ok(Status::Clean);
        }
        Err(anyhow::anyhow!("RESPELL_EXPECT names what cannot run here: {}", missed.join(", ")).into())
    }
}

impl Platform {
    fn new(id: &'static str, description: &'static str, reach: Availability) -> Self {
        let (reach, skip) = match reach {
            Availability::Native => ("native", None),
            Availability::Guest => ("guest", None),
            Availability::Unavailable(skip) => ("unavailable", Some(skip)),
        };
        Self { id, description, reach, skip }
    }
}

fn write_table(out: &mut impl Write, title: &str, platforms: &[Platform]) -> io::Result<()> {
    writeln!(out, "{title}")?;
    let width = platforms.iter().map(|platform| platform.id.len()).max().unwrap_or_default();
    for Platform { id, description, reach, skip } in platforms {
        let note = skip.as_ref().map_or(description.to_string(), Skip::to_string);
        writeln!(out, "  {id:width$}  {reach:11}  {note}")?;
    }
    Ok(())
}
