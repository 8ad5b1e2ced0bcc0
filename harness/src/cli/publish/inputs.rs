//! Reads what `run` and `sweep` left in their output directories.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use respell_corpus::Name;
use respell_reports::record::{self, Record};
use respell_reports::recording::Recording;

pub struct Inputs {
    /// All the records, merged.
    pub record: Record,
    /// Whether there was any.
    pub has_run: bool,
    /// The deepest recording of each volume.
    pub recordings: Vec<Recording>,
}

/// Each path is an output directory or a record. One that is given twice counts once.
pub fn read(paths: &[PathBuf]) -> Result<Inputs> {
    let (mut records, mut recordings, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    for path in paths {
        if !seen.insert(path.canonicalize().with_context(|| format!("cannot read {}", Name::from(path)))?) {
            continue;
        }
        if !path.is_dir() {
            records.push(record::load(path)?);
            continue;
        }
        let (file, found) = (path.join(record::FILE_NAME), recordings_in(path)?);
        ensure!(
            file.exists() || !found.is_empty(),
            "{} holds no {} and no recording; give the --out of `respell run` or `respell sweep`",
            Name::from(path),
            record::FILE_NAME
        );
        records.extend(file.exists().then(|| record::load(&file)).transpose()?);
        recordings.extend(found);
    }
    recordings.sort_by(|a, b| a.id().cmp(b.id()).then(b.depth().cmp(&a.depth())));
    recordings.dedup_by(|later, kept| later.id() == kept.id());
    Ok(Inputs { has_run: !records.is_empty(), record: Record::merged(records), recordings })
}

/// Every recording in a directory, in the order of their ids.
pub fn recordings_in(directory: &Path) -> Result<Vec<Recording>> {
    let mut recordings = Vec::new();
    for entry in fs::read_dir(directory).with_context(|| format!("cannot read {}", Name::from(directory)))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "sweep") {
            let recording = Recording::load(&path)?;
            // The id becomes the name of a file.
            let is_id = recording.id().bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            ensure!(is_id, "{}: a volume's id has only letters, digits and hyphens", Name::from(&path));
            recordings.push(recording);
        }
    }
    recordings.sort_by(|a, b| a.id().cmp(b.id()));
    Ok(recordings)
}
