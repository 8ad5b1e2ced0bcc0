//! `respell check`

use std::ffi::OsString;
use std::io::{self, Write};

use respell_corpus::Name;
use respell_gate::Access;
use respell_reports::record::FORMAT;
use serde_json::json;

use super::grants::Grants;
use crate::cli::exit::{Outcome, Status, Usage};

/// Print the production gate's verdict on one access, and exit 0 if admitted, 1 if refused
#[derive(clap::Args)]
#[command(after_help = "Example:\n  respell check --grant grant.toml write .ENV")]
pub struct Args {
    #[command(flatten)]
    grants: Grants,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
    access: Asked,
    /// The path, or for exec the command's head as typed
    path: OsString,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Asked {
    /// Open for reading, or list
    Read,
    /// Create, overwrite, or make a directory
    Write,
    /// Either end of a rename or a hard link, a new symbolic link, or a removal
    Move,
    /// Run as a command
    Exec,
}

impl Args {
    pub fn run(self) -> Outcome {
        let access = match self.access {
            Asked::Read => Access::Read,
            Asked::Write => Access::Write,
            Asked::Move => Access::Move,
            Asked::Exec => Access::Exec,
        };
        let refusal = self.grants.load().usage()?.check(access, self.path.as_ref()).err();
        let path = Name::from(&*self.path);
        let mut out = io::stdout().lock();
        if self.json {
            let reason = refusal.as_ref().map(|refusal| &refusal.reason);
            let document = json!({
                "format": FORMAT,
                "access": access.to_string(),
                "path": path,
                "verdict": if reason.is_some() { "deny" } else { "allow" },
                "cause": reason.map(|reason| reason.id()),
                "reason": reason.map(ToString::to_string),
            });
            writeln!(out, "{document}")?;
        } else if let Some(refusal) = &refusal {
            writeln!(out, "{refusal}")?;
        } else {
            writeln!(out, "{access} of {path} admitted")?;
        }
        Ok(if refusal.is_some() { Status::Findings } else { Status::Clean })
    }
}
