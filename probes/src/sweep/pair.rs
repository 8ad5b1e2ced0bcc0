//! Tries one name against another, under each state of the kernel's cache of names.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use respell_corpus::Name;
use respell_corpus::sweep::{PairOutcome, PairResult, Replies, Reply};

use super::Monitor;
use super::directory::Directory;
use super::lookup::{TAG, look_up};
use super::refusal::refusal;

/// Makes the directory `path`, and tries each pair in both orders below it.
///
/// `go_cold` is called once, with nothing open. It empties the caches, or says that it cannot.
pub fn probe_pairs(
    path: &Path,
    pairs: &[(Name, Name)],
    go_cold: impl FnOnce() -> io::Result<bool>,
    monitor: &mut dyn Monitor,
) -> io::Result<Vec<PairResult>> {
    fs::create_dir(path)?;
    let mut results: Vec<(PairResult, PathBuf)> = Vec::new();
    for (first, second) in pairs.iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        let stem = path.join(results.len().to_string());
        let outcome = warm(&stem, first, second, monitor)?;
        results.push((PairResult { first: first.clone(), second: second.clone(), outcome }, stem));
    }
    if go_cold()? {
        for (result, stem) in &mut results {
            if let PairOutcome::Created(seen) = &mut result.outcome
                && monitor.about_to_ask(&result.second)?
            {
                seen.cold = Some(look_up(&Directory::open(&stem.with_extension("c"))?, &result.second)?);
            }
        }
    }
    Ok(results.into_iter().map(|(result, _)| result).collect())
}

/// Each question gets a fresh directory, since asking one changes the cache. One is left for the cold lookup.
fn warm(stem: &Path, first: &Name, second: &Name, monitor: &mut dyn Monitor) -> io::Result<PairOutcome> {
    let fresh = |purpose| Directory::make(&stem.with_extension(purpose));
    let (warm, primed, cold, exclusive) = (fresh("w")?, fresh("p")?, fresh("c")?, fresh("x")?);
    if !monitor.about_to_ask(second)? {
        return Ok(PairOutcome::Hung { hung: second.clone() });
    }
    look_up(&primed, second)?;
    if !monitor.about_to_ask(first)? {
        return Ok(PairOutcome::Hung { hung: first.clone() });
    }
    for directory in [&warm, &primed, &cold, &exclusive] {
        if let Err(error) = directory.create_tagged(first, TAG) {
            return Ok(PairOutcome::Refused { refused: refusal(error, first)? });
        }
        if first.as_bytes().contains(&b':') && directory.tag(first)? != Some(TAG) {
            directory.tag_only_entry(TAG)?;
        }
    }
    if exclusive.tag(first)? != Some(TAG) {
        return Err(io::Error::other(
            "the volume does not keep the modification times that tell files apart",
        ));
    }
    let stored = warm.only_entry()?;
    monitor.about_to_ask(second)?;
    Ok(PairOutcome::Created(Replies {
        warm: look_up(&warm, second)?,
        primed: look_up(&primed, second)?,
        cold: None,
        create: match exclusive.create(second) {
            Ok(_) => Reply::Distinct,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Reply::Same,
            Err(error) => Reply::Error(refusal(error, second)?),
        },
        stored,
        realpath: warm.realpath(second),
        system: super::system::ask(&warm, &stem.with_extension("s"), first, second)?.into(),
    }))
}
