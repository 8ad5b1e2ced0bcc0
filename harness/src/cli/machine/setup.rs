//! `respell setup`

use std::io::{self, Write};

use respell_platforms::volume::{self, Availability};

use crate::cli::exit::{Outcome, Status, Usage};

/// Fetch and build what volumes need, into your cache and without root
///
/// Kernels, QEMU and tools come from Debian's archive; the ZFS and APFS modules are compiled. The cache
/// is $RESPELL_CACHE, or ~/.cache/respell. An interrupted setup goes on where it stopped.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  respell setup\n  respell setup ext4-casefold 'zfs-*'")]
pub struct Args {
    /// Volume ids or globs [default: every Linux volume]
    #[arg(value_name = "ID")]
    volumes: Vec<String>,
    /// The address of a Debian mirror [default: the one in this machine's apt sources, or Debian's own]
    #[arg(long, env = "RESPELL_MIRROR", value_name = "URL")]
    mirror: Option<String>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let named = self.volumes.iter().map(|glob| volume::matching(glob)).collect::<Result<Vec<_>, _>>();
        let named = named.usage()?.concat();
        let volumes = if named.is_empty() { volume::all().iter().collect() } else { named };
        let ids: Vec<_> = volumes.iter().map(|volume| volume.id()).collect();
        respell_platforms::setup::run(&ids, self.mirror.as_deref(), &mut |step| {
            let _ = writeln!(io::stderr(), "{step}");
        })?;

        for volume in volumes {
            let place = match volume.availability() {
                Availability::Native => "natively",
                Availability::Guest => "in the guest",
                // Another system's volume is an error only if it was asked for by its id.
                Availability::Unavailable(_) if !self.volumes.iter().any(|id| id == volume.id().as_str()) => {
                    continue;
                }
                Availability::Unavailable(skip) => {
                    return Err(anyhow::anyhow!("{}: {skip}", volume.id()).into());
                }
            };
            writeln!(io::stdout(), "{} runs {place}", volume.id())?;
        }
        Ok(Status::Clean)
    }
}
