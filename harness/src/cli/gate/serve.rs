//! `respell serve`

use std::io;

use crate::gates::{Production, ServeError, serve};

use crate::cli::exit::{Outcome, Status, Usage};

/// Speak the gate protocol for the production gate, on stdin and stdout
///
/// Each line in is a JSON request, and each line out its answer. A check is refused until a grant
/// has been taken. A line that is no request, or is longer than 1 MiB, ends it with exit code 2.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  respell run --gate-cmd 'respell serve'
  printf '%s\n' '{"op":"grant","cwd":"/w","layers":[{"fs":{"write":["/w"],"deny":["/w/.env"]}}]}' \
    '{"op":"check","access":"write","path":"/w/.ENV"}' | respell serve"#)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Outcome {
        match serve(Production::default(), io::stdin().lock(), io::stdout().lock()) {
            Ok(()) => Ok(Status::Clean),
            Err(ServeError::Output(error)) => Err(error.into()),
            Err(bad) => Err(bad).usage(),
        }
    }
}
