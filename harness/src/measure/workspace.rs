//! The directory that holds a sweep's plan and journal until the work is done.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use respell_corpus::sweep::Plan;
use respell_corpus::{Name, VolumeId};
use serde::{Deserialize, Serialize};

pub const JOURNAL: &str = "journal";
const TASK: &str = "plan.json";
const LOCK: &str = "lock";

/// Each file, with the ways in which a release of respell has begun it.
const FILES: [(&str, &[&str]); 3] =
    [(TASK, &[r#"{"volume":"#, r#"{"pairs":["#]), (JOURNAL, &[r#"{"mounted":"#, r#""died""#]), (LOCK, &[])];

/// One run has it at a time. It goes with that run, unless it holds work to go on with.
pub struct Workspace {
    path: PathBuf,
    lock: Option<File>,
}

/// Why a workspace cannot be had.
#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    /// It cannot be made or written.
    #[error("cannot write to {0}: {1}")]
    Unwritable(Name, io::Error),
    /// Something else has the name of one of its files.
    #[error("{0} is in the way, and respell did not write it; move it, or choose another --out")]
    Foreign(Name),
    /// Another run has it.
    #[error("another sweep is at work in {0}")]
    Busy(Name),
}

/// What a journal holds the answers to. It holds none to any other.
#[derive(Serialize, Deserialize)]
pub(super) struct Task<P> {
    pub volume: String,
    /// For a volume that the run did not make: what tells that directory from any other.
    pub directory: Option<String>,
    pub plan: P,
}

impl Task<Plan> {
    pub fn read(workspace: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(workspace.join(TASK))?)?)
    }
}

impl Workspace {
    /// Makes or reopens the workspace for a volume in the directory `out`.
    pub fn open(out: &Path, id: VolumeId) -> Result<Self, WorkspaceError> {
        let path = out.join(format!("{id}.partial"));
        let unwritable = |error| WorkspaceError::Unwritable(Name::from(&path), error);
        fs::create_dir_all(&path).map_err(unwritable)?;
        for (file, beginnings) in FILES {
            if !is_absent_or_begins(&path.join(file), beginnings).map_err(unwritable)? {
                return Err(WorkspaceError::Foreign(Name::from(&path.join(file))));
            }
        }
        // An earlier run's workspace may stand in a directory that is no longer writable.
        tempfile::tempfile_in(out).map_err(unwritable)?;
        let lock = File::create(path.join(LOCK)).map_err(unwritable)?;
        lock.try_lock().map_err(|_| WorkspaceError::Busy(Name::from(&path)))?;
        Ok(Self { path: std::path::absolute(&path).map_err(unwritable)?, lock: Some(lock) })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Takes up a task, and says whether the journal is of that same one. Any other is deleted.
    pub(super) fn begin(&self, task: &Task<&Plan>) -> io::Result<bool> {
        let written = serde_json::to_vec(task)?;
        let is_same = fs::read(self.path.join(TASK)).is_ok_and(|earlier| earlier == written);
        if !is_same {
            fs::write(self.path.join(JOURNAL), "")?;
            fs::write(self.path.join(TASK), written)?;
        }
        Ok(is_same)
    }

    /// Deletes the work, so that the next sweep starts afresh. Files that others put there stay.
    pub fn discard(self) {
        for file in [JOURNAL, TASK] {
            let _ = fs::remove_file(self.path.join(file));
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        if !self.path.join(TASK).exists() {
            let _ = fs::remove_file(self.path.join(LOCK));
            // On Windows an open file keeps its directory from going.
            self.lock = None;
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// A run that was killed may have written any part of a beginning.
fn is_absent_or_begins(path: &Path, beginnings: &[&str]) -> io::Result<bool> {
    let mut start = Vec::new();
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
        Ok(metadata) if !metadata.is_file() => return Ok(false),
        Ok(metadata) if metadata.len() == 0 => return Ok(true),
        _ => File::open(path)?.take(16).read_to_end(&mut start)?,
    };
    Ok(beginnings.iter().any(|beginning| beginning.bytes().zip(&start).all(|(a, &b)| a == b)))
}
