//! `respell lint`

use std::io::{self, BufWriter, Write};

use respell_corpus::Name;
use respell_gate::Lint;
use respell_reports::record::FORMAT;
use serde_json::json;

use super::grants::Grants;
use crate::cli::exit::{Outcome, Status, Usage};

/// List writable places that can run programs, dead allows, and denies that a child would escape
#[derive(clap::Args)]
#[command(after_help = "Example:\n  respell lint --grant base.toml --grant project.toml")]
pub struct Args {
    #[command(flatten)]
    grants: Grants,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let lints = self.grants.load().usage()?.lint();
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            let finding = |lint: &Lint| json!({ "id": lint.id(), "subject": Name::from(lint.subject()), "message": lint.to_string() });
            writeln!(
                out,
                "{}",
                json!({ "format": FORMAT, "findings": Vec::from_iter(lints.iter().map(finding)) })
            )?;
        } else if lints.is_empty() {
            writeln!(out, "no findings")?;
        } else {
            lints.iter().try_for_each(|lint| writeln!(out, "{}: {lint}", lint.id()))?;
        }
        out.flush()?;
        Ok(if lints.is_empty() { Status::Clean } else { Status::Findings })
    }
}
