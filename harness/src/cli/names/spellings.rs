//! `respell spellings`

use std::ffi::OsString;
use std::io::{self, Write};

use crate::names::spellings::{Spelling, spellings};
use respell_corpus::Name;
use respell_reports::record::Stored;

use super::{name, volume_list};
use crate::cli::exit::{Outcome, Status, Usage};

/// List other spellings of a name, each with the volumes where it is that name
///
/// The kinds are those that `run` generates cases from, such as case, Unicode form, ignorables, last
/// dots and spaces, short names and streams, and two of those at once.
#[derive(clap::Args)]
#[command(after_help = r"Names take the escapes \u{HEX}, \xHH and \\, and may have 1,024 bytes.

Examples:
  respell spellings .env
  respell spellings id_rsa --all --json > vectors.json")]
pub struct Args {
    /// A file name
    name: OsString,
    /// How many to give of each kind; above 1, what the sweeps measured is drawn on too
    #[arg(long, value_name = "N", default_value_t = 1)]
    limit: usize,
    /// Give them all, which is thousands
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Print one JSON document, which says how each is known
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Document {
    name: Name,
    spellings: Vec<Spelling>,
}

impl Args {
    pub fn run(self) -> Outcome {
        let name = name::parse(&self.name).usage()?;
        let spellings = spellings(&name, if self.all { usize::MAX } else { self.limit });
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&Stored::new(Document { name, spellings }))?)?;
        } else if spellings.is_empty() {
            writeln!(
                io::stderr(),
                "no volume takes another name for {name}; `respell explain` says which refuse it"
            )?;
        } else {
            let ids =
                |spelling: &Spelling| spelling.volumes.iter().map(|holder| holder.id).collect::<Vec<_>>();
            for group in spellings.chunk_by(|a, b| a.kind == b.kind && ids(a) == ids(b)) {
                group.iter().try_for_each(|spelling| writeln!(out, "{}", spelling.name))?;
                let depends = group[0].volumes.iter().all(|holder| holder.depends);
                let kind =
                    format!("{}{}:", group[0].kind, if depends { ", if the siblings allow" } else { "" });
                for (index, line) in volume_list::lines(&ids(&group[0])).iter().enumerate() {
                    writeln!(out, "    {} {line}", if index == 0 { &kind } else { " " })?;
                }
            }
        }
        out.flush()?;
        Ok(Status::Clean)
    }
}
