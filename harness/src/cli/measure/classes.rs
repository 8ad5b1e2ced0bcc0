//! `respell classes`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use respell_corpus::Name;
use respell_corpus::sweep::{Frame, Members, Span};
use respell_reports::record::FORMAT;
use respell_reports::recording::{self, Recording};

use crate::cli::exit::{Outcome, Status, Usage};

/// Print the classes of code points and sequences that a volume was measured to take for one
///
/// One class a line: its members in hex, with + joining a sequence and - for the empty string.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  respell classes ext4-casefold | grep -w 00DF\n  respell classes dir --from respell-out"
)]
pub struct Args {
    /// A volume's id, or `dir` for a sweep of --dir
    id: String,
    /// Read the recording that `respell sweep` wrote here, and not the embedded one
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Where in a name the members stood
    #[arg(long, default_value = "middle", value_parser = frames())]
    frame: Frame,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

fn frames() -> impl TypedValueParser<Value = Frame> {
    PossibleValuesParser::new(["middle", "leading", "trailing", "bytes", "bare"])
        .try_map(|frame| respell_corpus::serde_plain::from_str(&frame))
}

impl Args {
    pub fn run(self) -> Outcome {
        let id = Name::from(&self.id[..]);
        let loaded = self.from.as_ref().map(|from| Recording::load(&recording::path_in(from, &self.id)));
        let loaded = loaded.transpose().usage()?;
        let recorded = || recording::all().iter().map(Recording::id).collect::<Vec<_>>().join(" ");
        let recording = loaded.as_ref().or_else(|| recording::get(self.id.parse().ok()?));
        let recording = recording
            .with_context(|| format!("no recording of '{id}'; there are: {}", recorded()))
            .usage()?;
        let table = recording.table(self.frame);
        let table = table
            .with_context(|| format!("the sweep of '{id}' left out the frame {}", self.frame))
            .usage()?;

        let classes = table.found.classes.iter().map(words);
        let mut out = io::BufWriter::new(io::stdout().lock());
        if self.json {
            let document = serde_json::json!({
                "format": FORMAT,
                "volume": recording.id(),
                "depth": recording.depth(),
                "provenance": recording.provenance(),
                "frame": self.frame,
                "classes": classes.collect::<Vec<_>>(),
            });
            writeln!(out, "{document}")?;
        } else {
            classes.into_iter().try_for_each(|class| writeln!(out, "{}", class.join(" ")))?;
        }
        out.flush()?;
        Ok(Status::Clean)
    }
}

fn words(class: &Members) -> Vec<String> {
    class.iter().map(|member| Span::of(&member).to_string()).collect()
}
