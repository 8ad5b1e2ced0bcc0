//! What the commands that take `--volume` share: choosing volumes, and working on several at once.

use std::collections::HashSet;
use std::io::{self, Write};
use std::num::NonZero;

use crate::measure::{Notify, Target};
use crate::parallel;
use anyhow::{Context, Error, Result, anyhow, ensure};
use respell_corpus::VolumeId;
use respell_platforms::interrupt;
use respell_platforms::volume::{self, Availability, Volume};

use crate::cli::exit::{Failure, Outcome, Status, Usage};

/// The volumes that the globs name, each once. All of them must be able to run here.
pub fn select(globs: &[String]) -> Result<Vec<&'static Volume>, Failure> {
    let mut volumes: Vec<&Volume> = Vec::new();
    for glob in globs {
        volumes.extend(volume::matching(glob).usage()?);
    }
    let mut seen = HashSet::new();
    volumes.retain(|volume| seen.insert(volume.id()));
    for volume in &volumes {
        if let Availability::Unavailable(skip) = volume.availability() {
            return Err(anyhow!("{} cannot run here: {skip}", volume.id()).into());
        }
    }
    Ok(volumes)
}

/// Writes a volume's progress to stderr.
pub fn notifier(id: VolumeId) -> impl Fn(&str) + Sync {
    move |notice| drop(writeln!(io::stderr(), "{id}: {}", notice.replace(char::is_control, " ")))
}

/// Works on each volume, so many at a time. A failure on one does not stop the others.
pub fn side_by_side<T: Send>(
    volumes: &[&'static Volume],
    jobs: Option<NonZero<usize>>,
    work: impl Fn(&Target, Notify) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    parallel::map(volumes, jobs.map_or_else(parallel::cores, NonZero::get).min(volumes.len()), |volume| {
        ensure!(!interrupt::requested(), "interrupted");
        let worked = Target::of(volume).and_then(|target| work(&target, &notifier(volume.id())));
        worked.with_context(|| volume.id())
    })
}

/// What succeeded, and one error that tells of all that did not.
pub fn split<T>(results: Vec<Result<T>>) -> (Vec<T>, Option<Error>) {
    let (mut done, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => done.push(value),
            Err(error) => errors.push(format!("{error:#}")),
        }
    }
    errors.dedup();
    (done, (!errors.is_empty()).then(|| anyhow!(errors.join("\n"))))
}

/// A volume that could not be measured outweighs what was found on the others.
pub fn conclude(has_findings: bool, failure: Option<Error>) -> Outcome {
    failure.map_or(Ok(if has_findings { Status::Findings } else { Status::Clean }), |error| Err(error.into()))
}
