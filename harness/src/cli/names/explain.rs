//! `respell explain`

use std::ffi::OsString;
use std::io::{self, Write};

use crate::names::explain::{Answer, Explanation, Reasoned, SystemAnswer, VolumeAnswer, explain};
use respell_corpus::VolumeId;
use respell_reports::record::Stored;

use super::{name, volume_list};
use crate::cli::exit::{Outcome, Status, Usage};

/// Say where two names or paths are one, or where one is refused, and why
#[derive(clap::Args)]
#[command(after_help = r#"Names take the escapes \u{HEX}, \xHH and \\, and may have 1,024 bytes.

An answer is "recorded" if a sweep put those names side by side, "documented" if a source states it,
and "predicted" if it is a model's. "Depends" is said of a short name, which the siblings decide.

Examples:
  respell explain .env '.e\u{200d}nv'
  respell explain src/Foo.js src/foo.js
  respell explain aux.c"#)]
pub struct Args {
    /// A name or a path
    a: OsString,
    /// Another
    b: Option<OsString>,
    /// Give each volume a line, with its evidence and its rule
    #[arg(long)]
    all: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let (a, b) = (
            name::parse_path(&self.a).usage()?,
            self.b.as_deref().map(name::parse_path).transpose().usage()?,
        );
        let explanation = explain(&a, b.as_ref(), &|volume| respell_reports::recording::get(volume));
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&Stored::new(explanation))?)?;
        } else {
            print(&mut out, &explanation, self.all)?;
        }
        out.flush()?;
        Ok(Status::Clean)
    }
}

fn title(answer: Answer) -> &'static str {
    match answer {
        Answer::Accepted => "accepted",
        Answer::Rewritten => "rewritten",
        Answer::Merged => "one name",
        Answer::Depends => "depends",
        Answer::Distinct => "two names",
        Answer::Refused => "refused",
    }
}

fn print(out: &mut impl Write, explanation: &Explanation, all: bool) -> io::Result<()> {
    for SystemAnswer { system, reasoned: Reasoned { answer, evidence, why } } in &explanation.systems {
        writeln!(out, "{system:7}  {:9}  {why} ({evidence})", title(*answer))?;
    }
    let mut volumes: Vec<_> = explanation.volumes.iter().collect();
    volumes.sort_by_key(|volume| volume.reasoned.answer);
    let width = volumes.iter().map(|it| it.volume.as_str().len()).max().unwrap_or(0);
    for group in volumes.chunk_by(|a, b| a.reasoned.answer == b.reasoned.answer) {
        let answer = group[0].reasoned.answer;
        let cause = explanation.cause.as_ref().filter(|_| answer == Answer::Merged);
        let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
        writeln!(out, "\n{} on {} of {} volumes{cause}", title(answer), group.len(), volumes.len())?;
        if all {
            for VolumeAnswer { volume, reasoned: Reasoned { evidence, why, .. } } in group {
                writeln!(out, "  {volume:width$}  {evidence:10}  {why}")?;
            }
        } else {
            let ids: Vec<VolumeId> = group.iter().map(|it| it.volume).collect();
            volume_list::lines(&ids).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}
