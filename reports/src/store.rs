//! Reading and writing the JSON files that users keep.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use respell_corpus::Name;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// The version of every format that this release writes.
pub const FORMAT: u32 = 1;

/// No larger file is read. The record of a whole nightly matrix takes a few megabytes.
pub const LARGEST_FILE: u64 = 256 << 20;

/// Starts the name that a file has until all of it is written.
pub const HALF_WRITTEN: &str = ".respell-writing-";

/// A value as it is kept in a file of its own. [`load`] reads it back as the bare value.
#[derive(Debug, Serialize)]
pub struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    value: T,
}

impl<T> Stored<T> {
    /// The value, marked with this release's format.
    pub fn new(value: T) -> Self {
        Self { format: FORMAT, value }
    }
}

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct StoreError {
    path: Name,
    problem: Problem,
}

impl StoreError {
    pub(crate) fn of_io(path: &Path, error: io::Error) -> Self {
        Self::at(path, error)
    }

    fn at(path: &Path, problem: impl Into<Problem>) -> Self {
        Self { path: path.into(), problem: problem.into() }
    }
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is larger than the limit of {} MiB", LARGEST_FILE >> 20)]
    TooLarge,
    #[error("the file is cut short at line {0}")]
    Truncated(usize),
    #[error("the file has format {0}, and this release reads format {FORMAT}; upgrade respell")]
    Newer(u32),
    #[error("not a file of the kind expected: {0}")]
    Malformed(serde_json::Error),
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::Truncated(error.line()) } else { Self::Malformed(error) }
    }
}

/// Reads a record, a saved finding or any other JSON document that has a `format`.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T, StoreError> {
    let read = || {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        if file.metadata()?.len() > LARGEST_FILE
            || file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE
        {
            return Err(Problem::TooLarge);
        }
        parse(&bytes)
    };
    read().map_err(|problem| StoreError::at(path, problem))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match serde_json::from_slice::<Versioned>(bytes)?.format {
        newer if newer > FORMAT => Err(Problem::Newer(newer)),
        _ => Ok(serde_json::from_slice(bytes)?),
    }
}

/// A document in ASCII, so that no text in it can drive a terminal or hide itself.
pub fn to_json(value: &impl Serialize) -> String {
    ascii_json(&serde_json::to_string_pretty(value).expect("every key of a document is text")) + "\n"
}

/// JSON can hold such characters only in strings, where an escape means the same.
pub(crate) fn ascii_json(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => ascii.push(byte.into()),
            _ => ascii += &format!(r"\u{unit:04x}"),
        }
    }
    ascii
}

/// Writes `value` so that `path` holds either its old content or all of the new, whatever happens.
pub fn save(path: &Path, value: &impl Serialize) -> Result<(), StoreError> {
    save_synced(path, &to_json(value))
}

pub(crate) fn save_synced(path: &Path, text: &str) -> Result<(), StoreError> {
    Draft::write(path, text)?.sync()?.put_in_place()
}

/// Writes text that can be made again: all of it or none, but with no wait for the disk.
pub fn save_text(path: &Path, text: &str) -> Result<(), StoreError> {
    Draft::write(path, text)?.put_in_place()
}

/// A whole file that stands beside its place. Dropping it deletes it.
pub(crate) struct Draft<'a> {
    file: NamedTempFile,
    path: &'a Path,
}

impl<'a> Draft<'a> {
    pub fn write(path: &'a Path, text: &str) -> Result<Self, StoreError> {
        let write = || -> io::Result<_> {
            let directory = path.parent().unwrap_or(Path::new("."));
            std::fs::create_dir_all(directory)?;
            // Opened as any file is, and not with a temporary file's private mode.
            let mut file = tempfile::Builder::new()
                .prefix(HALF_WRITTEN)
                .make_in(directory, |path| File::create_new(path))?;
            file.as_file_mut().write_all(text.as_bytes()).map(|()| file)
        };
        Ok(Self { file: write().map_err(|error| StoreError::at(path, error))?, path })
    }

    pub fn sync(self) -> Result<Self, StoreError> {
        self.file.as_file().sync_all().map_err(|error| StoreError::at(self.path, error)).map(|()| self)
    }

    pub fn put_in_place(self) -> Result<(), StoreError> {
        self.file.persist(self.path).map(drop).map_err(|error| StoreError::at(self.path, error.error))
    }
}
