//! A directory: what git tracks in it, or else what the disk holds.

use std::path::Path;
use std::process::{Command, Stdio};

use walkdir::{DirEntry, WalkDir};

use super::list::for_each_record;
use super::{Fault, Origin};
use crate::names::scan::tree::{Builder, EntryType};

pub fn read(directory: &Path, tree: &mut Builder) -> Result<Origin, Fault> {
    let index = git_index(directory)?;
    // A directory that git ignores, such as a build's output, is asked about for what it holds.
    if index.is_empty() {
        return walk(directory, tree).map(|()| Origin::Directory);
    }
    for_each_record(&index[..], 0, |record| {
        let path = record.splitn(2, |&byte| byte == b'\t').last().unwrap_or_default();
        Ok(tree.add(path, if record.starts_with(b"120000") { EntryType::Link } else { EntryType::Other })?)
    })?;
    Ok(Origin::Git)
}

/// The index has every name, even where a disk that folds has lost one.
fn git_index(directory: &Path) -> Result<Vec<u8>, Fault> {
    if !directory.canonicalize()?.ancestors().any(|above| above.join(".git").exists()) {
        return Ok(Vec::new());
    }
    // A repository's own configuration may name a monitor, which is a program to run.
    let mut git = Command::new("git");
    git.arg("-C").arg(directory).args(["-c", "core.fsmonitor=", "ls-files", "--stage", "-z"]);
    let output =
        git.env("LC_ALL", "C").stdin(Stdio::null()).output().map_err(|it| Fault::Git(it.to_string()))?;
    let said = String::from_utf8_lossy(&output.stderr);
    if output.status.success() || said.contains("not a git repository") {
        return Ok(output.stdout);
    }
    Err(Fault::Git(said.lines().next().unwrap_or_default().into()))
}

fn walk(directory: &Path, tree: &mut Builder) -> Result<(), Fault> {
    // A copy may take any order. The worst has long names take their short ones first.
    let place = |entry: &DirEntry| {
        (entry.file_name().as_encoded_bytes().contains(&b'~'), entry.file_name().to_owned())
    };
    let (mut path, mut lengths) = (Vec::new(), vec![0]);
    for entry in WalkDir::new(directory).min_depth(1).sort_by_key(place) {
        let entry = entry?;
        lengths.truncate(entry.depth());
        path.truncate(lengths[entry.depth() - 1]);
        path.extend_from_slice(entry.file_name().as_encoded_bytes());
        let entry_type = match entry.file_type() {
            kind if kind.is_symlink() => EntryType::Link,
            kind if kind.is_dir() => EntryType::Directory,
            _ => EntryType::Other,
        };
        tree.add(&path, entry_type)?;
        path.push(b'/');
        lengths.push(path.len());
    }
    Ok(())
}
