//! Listing what lies below a directory, with no link followed and up to a limit.

use std::io;
use std::path::{Path, PathBuf};

use crate::limits::MAX_SEARCHED_NAMES;
use crate::path::{Name, Unresolvable, keys};
use crate::pattern::Matcher;
use crate::sys;

/// What a search does after an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// Lists it too, if it is a directory.
    Enter,
    Pass,
    Stop,
}

/// An entry that a pattern holds.
pub struct Found<'a> {
    pub path: &'a Path,
    pub is_directory: bool,
    pub pattern: usize,
    /// Whether the pattern matches the entry itself, and not only a directory above it.
    pub is_whole: bool,
}

/// Some searches that share one limit. Each goes on past a directory that it cannot list, and then fails.
pub struct Search {
    names_left: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self { names_left: MAX_SEARCHED_NAMES }
    }
}

impl Search {
    /// Shows `visit` each entry below `directory`: its names after `prefix`, its path, and whether it
    /// is a directory.
    pub fn below(
        &mut self,
        directory: &Path,
        prefix: &[Name],
        mut visit: impl FnMut(&[Name], &Path, bool) -> Next,
    ) -> Result<(), Unresolvable> {
        let (mut pending, mut outcome) = (vec![(PathBuf::from(directory), prefix.len())], Ok(()));
        let mut names = prefix.to_vec();
        while let Some((directory, depth)) = pending.pop() {
            if depth > prefix.len() {
                names.truncate(depth - 1);
                names.extend(directory.file_name().map(Name::new));
            }
            for entry in list(&directory) {
                let (path, is_directory) = match entry {
                    Ok(entry) => entry,
                    Err(gone) if gone.kind() == io::ErrorKind::NotFound => continue,
                    Err(error) => {
                        outcome = Err(Unresolvable::Lookup(error.kind()));
                        break;
                    }
                };
                self.names_left = self.names_left.checked_sub(1).ok_or(Unresolvable::TooManyNames)?;
                names.truncate(depth);
                names.extend(path.file_name().map(Name::new));
                match visit(&names, &path, is_directory) {
                    Next::Enter if is_directory => pending.push((path, depth + 1)),
                    Next::Enter | Next::Pass => {}
                    Next::Stop => return Ok(()),
                }
            }
        }
        outcome
    }

    /// Shows `found` what the patterns hold below `directory`, whose names for them are `prefix`.
    pub fn matches(
        &mut self,
        matcher: &Matcher,
        directory: &Path,
        prefix: &[Name],
        mut found: impl FnMut(Found) -> Next,
    ) -> Result<(), Unresolvable> {
        let goes_on = |names: &[Name]| matcher.find(&keys(names), |made| made.goes_on).is_some();
        if !goes_on(prefix) {
            return Ok(());
        }
        self.below(directory, prefix, |names, path, is_directory| {
            match matcher.matches(&keys(names)).max_by_key(|&(_, depth)| depth) {
                Some((pattern, depth)) => {
                    found(Found { path, is_directory, pattern, is_whole: depth == names.len() })
                }
                None if is_directory && goes_on(names) => Next::Enter,
                None => Next::Pass,
            }
        })
    }
}

/// Each entry's path, and whether it is a directory. `/proc` and `/sys` count as empty.
fn list(directory: &Path) -> impl Iterator<Item = io::Result<(PathBuf, bool)>> {
    let (entries, failure) = match directory.read_dir() {
        _ if sys::is_synthetic(directory) => (None, None),
        Ok(entries) => (Some(entries), None),
        Err(error) => (None, Some(Err(error))),
    };
    let described =
        |entry: io::Result<std::fs::DirEntry>| entry.and_then(|it| Ok((it.path(), it.file_type()?.is_dir())));
    entries.into_iter().flatten().map(described).chain(failure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_fails_just_past_its_limit() {
        let directory = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(directory.path().join("a/b/c")).unwrap();
        let search = |names_left| Search { names_left }.below(directory.path(), &[], |_, _, _| Next::Enter);
        assert_eq!([search(3), search(2)], [Ok(()), Err(Unresolvable::TooManyNames)]);
    }
}
