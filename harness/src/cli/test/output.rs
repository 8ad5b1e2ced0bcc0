//! A run's `--out` directory, in which no finished record is lost to a crash or to another run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::{Context, Result};
use respell_corpus::Name;
use respell_reports::output;
use respell_reports::publication::Publication;
use respell_reports::record::{self, FILE_NAME, HALF_WRITTEN, Record};

use crate::cli::exit::{Failure, Usage};

const LOCK: &str = ".lock";

pub struct Output {
    dir: PathBuf,
    /// When the record that the run found there was written. Only that one may be replaced.
    replaceable: Option<SystemTime>,
    /// The file of the volumes that have finished, and what it holds, until the whole record is saved.
    unfinished: Mutex<Option<(PathBuf, Record)>>,
}

impl Output {
    pub fn new(dir: PathBuf) -> Result<Self, Failure> {
        check_writable(&dir)?;
        let _turn = dir.join(LOCK).exists().then(|| take_turn(&dir));
        output::check(&dir, &[]).usage()?;
        Ok(Self { replaceable: written_at(&dir), dir, unfinished: Mutex::default() })
    }

    /// Adds a volume's record to those that outlive the run, however it ends.
    pub fn keep_unfinished(&self, volume: &Record) {
        let mut unfinished = self.unfinished.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(_turn) = take_turn(&self.dir) else { return };
        let (path, earlier) = unfinished
            .take()
            .unwrap_or_else(|| (self.vacant(|n| format!("unfinished-{n}.json")), Record::default()));
        let all = Record::merged([earlier, volume.clone()]);
        // If this fails, saving the whole record will too, and will say why.
        let _ = record::save(&path, &all);
        *unfinished = Some((path, all));
    }

    /// Writes the record and its report, below the directory if another run has finished there meanwhile.
    pub fn save(&self, record: &Record, replay_flags: &str) -> Result<PathBuf> {
        let _turn =
            take_turn(&self.dir).with_context(|| format!("cannot write to {}", Name::from(&self.dir)))?;
        clear_half_written(&self.dir, 2);
        let mut dir = self.dir.clone();
        if written_at(&dir) != self.replaceable {
            dir = self.vacant(|n| format!("run-{n}"));
            warn(&format!("another run has just used --out, so this one goes to {}", Name::from(&dir)));
        }
        let report = Publication {
            out: dir.clone(),
            replay_flags: Some(replay_flags.into()),
            ..crate::publish::of_run(record)
        };
        output::write(&dir, &report, Some(record))?;
        if let Some((path, _)) = self.unfinished.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let _ = fs::remove_file(path);
        }
        Ok(dir)
    }

    fn vacant(&self, name: impl Fn(u32) -> String) -> PathBuf {
        (1..).map(|n| self.dir.join(name(n))).find(|path| !path.exists()).unwrap_or_default()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let unfinished = self.unfinished.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some((path, _)) = unfinished.as_ref().filter(|(path, _)| path.exists()) {
            warn(&format!("the volumes that finished are in {}", Name::from(path)));
        }
    }
}

/// Finds out before the run, not after it, and makes nothing that a refused request would leave.
pub fn check_writable(out: &Path) -> Result<(), Failure> {
    let nearest = out.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."));
    let written = tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b"\n"));
    written.with_context(|| format!("cannot write to {}", Name::from(out))).usage()
}

/// Runs that share the directory use it one at a time.
fn take_turn(dir: &Path) -> io::Result<File> {
    fs::create_dir_all(dir)?;
    // The directory may have a `.lock` of the user's, which must not be emptied.
    let lock = File::options().write(true).create(true).truncate(false).open(dir.join(LOCK))?;
    lock.lock().map(|()| lock)
}

fn written_at(dir: &Path) -> Option<SystemTime> {
    dir.join(FILE_NAME).metadata().and_then(|file| file.modified()).ok()
}

/// Removes the files that a killed run was writing, down to so many levels.
fn clear_half_written(dir: &Path, levels: u32) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(HALF_WRITTEN.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        } else if levels > 1 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            clear_half_written(&entry.path(), levels - 1);
        }
    }
}

fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "respell: {message}");
}
