//! `respell scan`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::names::scan::{Baseline, Finding, Origin, Scan, Source, System, scan};
use anyhow::Context;
use respell_reports::record::{self, FORMAT, Stored};

use crate::cli::exit::{Outcome, Status, Usage};

/// Find the names of a tree or an archive that would not survive on macOS or Windows
///
/// It reports names that are one, names that are refused or stored otherwise, links that other entries
/// pass through under another spelling, and other spellings of .git. It extracts nothing.
#[derive(clap::Args)]
#[command(after_help = "\
A scan is refused, with exit code 2, past 50 million names or 4,096 bytes a path; or, in a tar archive,
past 16 MiB of headers for one entry or 64 GiB when decompressed.

Examples:
  respell scan
  respell scan dist/*.whl package.tgz --for windows
  find . -print0 | respell scan -z - --for ext4-casefold")]
pub struct Args {
    /// A directory, a tar archive (plain, gzip, bzip2, xz or zstd), a zip, or - for one path a line on stdin
    ///
    /// In a git work tree a directory stands for its tracked and staged names, if it has any.
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// macos, windows, or any volume that has a model; repeatable
    #[arg(long = "for", value_name = "SYSTEM", value_delimiter = ',', default_values = ["macos", "windows"])]
    systems: Vec<System>,
    /// The paths on stdin end in NUL, and are taken as they are
    #[arg(short = 'z', long = "null")]
    nul: bool,
    /// Findings that are accepted
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all that this scan finds, and write that as a baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Outcome {
        let mut baseline: Baseline =
            self.baseline.as_deref().map(record::load).transpose().usage()?.unwrap_or_default();
        if let Some(path) = self.write_baseline.as_deref().filter(|path| path.symlink_metadata().is_ok()) {
            record::load::<Baseline>(path).context("only a scan's baseline is replaced").usage()?;
        }
        let scans = self.paths.iter().map(|path| {
            let source =
                if path == Path::new("-") { Source::Stdin { nul: self.nul } } else { Source::Path(path) };
            scan(&source, &self.systems)
        });
        let mut scans = scans.collect::<Result<Vec<_>, _>>().usage()?;
        if let Some(path) = &self.write_baseline {
            baseline = Baseline::of(&scans);
            record::save(path, &Stored::new(&baseline)).usage()?;
        }
        let accepted = baseline.waive(&mut scans);

        let mut out = io::BufWriter::new(io::stdout().lock());
        let systems: Vec<_> = self.systems.iter().map(System::to_string).collect();
        if self.json {
            #[derive(serde::Serialize)]
            struct Document<'a> {
                format: u32,
                systems: &'a [String],
                accepted: usize,
                scans: &'a [Scan],
            }
            let document = Document { format: FORMAT, systems: &systems, accepted, scans: &scans };
            writeln!(out, "{}", serde_json::to_string(&document)?)?;
        } else {
            scans.iter().try_for_each(|scan| print(&mut out, scan, &systems.join(", ")))?;
            if accepted > 0 {
                writeln!(out, "{} accepted by the baseline", counted(accepted, "finding"))?;
            }
        }
        out.flush()?;
        Ok(if scans.iter().all(|scan| scan.findings.is_empty()) { Status::Clean } else { Status::Findings })
    }
}

fn print(out: &mut impl Write, scan: &Scan, systems: &str) -> io::Result<()> {
    for Finding { kind, paths, systems, reason } in &scan.findings {
        writeln!(out, "{kind} on {}: {reason}", systems.join(", "))?;
        paths.iter().try_for_each(|path| writeln!(out, "  {path}"))?;
    }
    let (findings, paths) = (counted(scan.findings.len(), "finding"), counted(scan.paths, "path"));
    let tracked = if scan.origin == Origin::Git { " that git tracks" } else { "" };
    writeln!(out, "{}: {findings} in {paths}{tracked}, for {systems}", scan.source)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
