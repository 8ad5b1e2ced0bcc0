//! `respell explain`

use std::ffi::OsString;
use std::io::{self, Write};

use crate::measure::explain::{Verdict, explain};
use respell_corpus::sweep::Answer;
use respell_model::cause;
use respell_reports::record::FORMAT;

use super::name;
use crate::cli::exit::{Outcome, Status, Usage};

/// Say which volumes take two names for one, on what evidence, and why
#[derive(clap::Args)]
#[command(after_help = r"Names take the escapes \u{HEX}, \xHH and \\.

Example:
  respell explain .env '.e\u{200d}nv'")]
pub struct Args {
    /// A file name
    a: OsString,
    /// Another
    b: OsString,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let (a, b) = (name::parse(&self.a).usage()?, name::parse(&self.b).usage()?);
        let verdicts = explain(&a, &b);
        let merged = verdicts.iter().filter(|verdict| verdict.answer == Answer::Merged).count();
        let cause = (merged > 0 && a != b).then(|| cause::of_respelling(&a, &b));
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            let document =
                serde_json::json!({ "format": FORMAT, "a": a, "b": b, "cause": cause, "volumes": verdicts });
            writeln!(out, "{document}")?;
        } else {
            let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
            writeln!(out, "{a} and {b} are one name on {merged} of {} volumes{cause}", verdicts.len())?;
            print_groups(&mut out, &verdicts)?;
        }
        out.flush()?;
        Ok(Status::Clean)
    }
}

fn print_groups(out: &mut impl Write, verdicts: &[Verdict]) -> io::Result<()> {
    let width = verdicts.iter().map(|verdict| verdict.volume.as_str().len()).max().unwrap_or(0);
    for (answer, title) in
        [(Answer::Merged, "One name"), (Answer::Distinct, "Two names"), (Answer::Refused, "Refused")]
    {
        let mut group = verdicts.iter().filter(|verdict| verdict.answer == answer).peekable();
        if group.peek().is_some() {
            writeln!(out, "\n{title}")?;
        }
        for Verdict { volume, evidence, why, .. } in group {
            writeln!(out, "  {volume:width$}  {evidence:10}  {why}")?;
        }
    }
    Ok(())
}
