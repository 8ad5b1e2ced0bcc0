//! `respell key`

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use anyhow::anyhow;
use respell_gate::KeyBuffer;
use respell_model::keys;

use super::emit::Language;
use crate::cli::exit::{Failure, Outcome, Status, Usage};

const MAX_LINE_BYTES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Print each name's collision key: two names may be one file if their keys are equal
#[derive(clap::Args)]
#[command(after_help = "Keys are printed raw, one a line. A key is for one name, not for a path.\n\n\
    Examples:\n  respell key .ENV Straße\n  ls | respell key | sort | uniq -d\n  \
    respell key --emit python > collision_key.py")]
pub struct Args {
    /// Which key
    #[arg(long, value_enum, default_value_t)]
    formula: Formula,
    /// Print a self-contained module instead: `collision_key`, and `is_denied` for a whole deny list
    #[arg(long, value_name = "LANGUAGE", conflicts_with_all = ["formula", "names"])]
    emit: Option<Language>,
    /// Taken literally. With none, one name a line is read from standard input
    #[arg(value_name = "NAME")]
    names: Vec<OsString>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Formula {
    /// The production gate's key
    #[default]
    Shipped,
    /// The design record's key, which splits names that some volumes merge
    Documented,
}

impl Args {
    pub fn run(self) -> Outcome {
        let out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
        let mut printer = Printer { formula: self.formula, buffer: KeyBuffer::new(), out };
        if let Some(language) = self.emit {
            printer.out.write_all(language.module().as_bytes())?;
        } else if self.names.is_empty() {
            printer.filter(crate::utf16::decoded(io::stdin().lock()).usage()?)?;
        } else {
            self.names.iter().try_for_each(|name| printer.print(name.as_encoded_bytes()))?;
        }
        printer.out.flush()?;
        Ok(Status::Clean)
    }
}

struct Printer<W> {
    formula: Formula,
    buffer: KeyBuffer,
    out: W,
}

impl<W: Write> Printer<W> {
    fn print(&mut self, name: &[u8]) -> io::Result<()> {
        match self.formula {
            Formula::Shipped => self.out.write_all(self.buffer.key(name))?,
            Formula::Documented => self.out.write_all(&keys::key(keys::documented, name))?,
        }
        self.out.write_all(b"\n")
    }

    fn filter(&mut self, input: impl Read) -> Result<(), Failure> {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, input);
        let mut line = Vec::new();
        for number in 1_u64.. {
            // A program that asks one name at a time must get its answer before we wait for the next.
            if input.buffer().is_empty() {
                self.out.flush()?;
            }
            line.clear();
            match (&mut input).take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line).usage()? as u64 {
                0 => break,
                1..=MAX_LINE_BYTES => {}
                _ => return Err(anyhow!("line {number} is longer than {MAX_LINE_BYTES} bytes")).usage(),
            }
            let name = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(&line);
            self.print(name.strip_prefix("\u{feff}".as_bytes()).filter(|_| number == 1).unwrap_or(name))?;
        }
        Ok(())
    }
}
