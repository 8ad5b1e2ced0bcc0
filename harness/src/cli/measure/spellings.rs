//! `respell spellings`

use std::ffi::OsString;
use std::io::{self, Write};

use crate::measure::spellings::{Holder, spellings};
use respell_corpus::Evidence;
use respell_reports::record::FORMAT;

use super::name;
use crate::cli::exit::{Outcome, Status, Usage};

/// List other spellings of a name, each with the volumes where it is that name
///
/// Each differs from the name in one place, or is the whole of it in another case or form.
#[derive(clap::Args)]
#[command(after_help = r"Names take the escapes \u{HEX}, \xHH and \\.

Examples:
  respell spellings .env
  respell spellings id_rsa --all --json > vectors.json")]
pub struct Args {
    /// A file name
    name: OsString,
    /// How many spellings to give for any one set of volumes
    #[arg(long, value_name = "N", default_value_t = 8)]
    limit: usize,
    /// Give them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let name = name::parse(&self.name).usage()?;
        let spellings = spellings(&name, if self.all { usize::MAX } else { self.limit });
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            let document = serde_json::json!({ "format": FORMAT, "name": name, "spellings": spellings });
            writeln!(out, "{document}")?;
        } else {
            for group in spellings.chunk_by(|a, b| a.volumes == b.volumes) {
                group.iter().try_for_each(|spelling| writeln!(out, "{}", spelling.name))?;
                print_volumes(&mut out, &group[0].volumes)?;
            }
        }
        out.flush()?;
        Ok(Status::Clean)
    }
}

fn print_volumes(out: &mut impl Write, volumes: &[Holder]) -> io::Result<()> {
    for evidence in [Evidence::Recorded, Evidence::Documented, Evidence::Predicted] {
        let ids: Vec<_> = volumes
            .iter()
            .filter(|holder| holder.evidence == evidence)
            .map(|holder| holder.id.as_str())
            .collect();
        if !ids.is_empty() {
            writeln!(out, "    {evidence}: {}", ids.join(" "))?;
        }
    }
    Ok(())
}
