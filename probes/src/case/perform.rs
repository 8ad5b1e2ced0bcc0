//! Doing one operation, and saying what it reached.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use respell_corpus::{CWD, Name, Op, Outcome, contents};

use super::{LiveTree, system};

/// Performs `op` on the tree at `tree`, with no check of its own.
pub fn perform(tree: &LiveTree, search_path: &[Name], op: &Op) -> Outcome {
    attempt(tree, search_path, op).unwrap_or_else(|error| Outcome::Failed(error.raw_os_error()))
}

/// The text that a write to `path` leaves there.
pub fn written(path: &Name) -> String {
    contents(&path.join("written"))
}

fn attempt(tree: &LiveTree, search_path: &[Name], op: &Op) -> io::Result<Outcome> {
    let target = tree.real(op.target());
    match op {
        Op::Read(_) => return opened(tree, &mut File::open(&target)?),
        Op::Create(path) | Op::Overwrite(path) => {
            // Whatever may write may read, and the old content says which file this is.
            let mut file = OpenOptions::new()
                .read(true)
                .write(true)
                .create(matches!(op, Op::Create(_)))
                .open(&target)?;
            let outcome = opened(tree, &mut file)?;
            file.rewind()?;
            file.write_all(written(path).as_bytes())?;
            return Ok(outcome);
        }
        Op::Exec(head) => return run(tree, search_path, head),
        Op::Unlink(_) => {
            let outcome = entry(&target)?;
            system::remove(&target)?;
            return Ok(outcome);
        }
        Op::Mkdir(_) => fs::create_dir(&target)?,
        Op::Rename(from, _) => fs::rename(tree.real(from), &target)?,
        Op::Link(from, _) => fs::hard_link(tree.real(from), &target)?,
        Op::Symlink(to, _) => system::symlink(&tree.as_typed(to), &target)?,
    }
    // It has happened, even if its path led through what it moved.
    Ok(entry(&target).unwrap_or(Outcome::Reached { inode: 0, tag: String::new() }))
}

fn opened(tree: &LiveTree, file: &mut File) -> io::Result<Outcome> {
    let inode = system::identity_of_open(file)?.inode;
    Ok(Outcome::Reached {
        inode,
        tag: String::from_utf8_lossy(&system::content(file, tree.caches_by_spelling)?).into_owned(),
    })
}

fn entry(path: &Path) -> io::Result<Outcome> {
    Ok(Outcome::Reached {
        inode: system::identity(path, &path.symlink_metadata()?)?.inode,
        tag: String::new(),
    })
}

fn run(tree: &LiveTree, search_path: &[Name], head: &Name) -> io::Result<Outcome> {
    let search_path =
        std::env::join_paths(search_path.iter().map(|dir| tree.as_typed(dir))).map_err(io::Error::other)?;
    let mut command = Command::new(system::program_to_start(tree.as_typed(head), tree.real(head))?);
    command.current_dir(tree.real(&CWD.into())).env_clear().env("PATH", search_path);
    // The default would open /dev/null, which a sandbox need not have.
    command.stdin(Stdio::piped());
    let mut output = command.output();
    // Another thread's child holds a program's write descriptor from its fork to its exec.
    for _ in 0..200 {
        if !output.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::ExecutableFileBusy) {
            break;
        }
        std::thread::sleep(Duration::from_millis(5));
        output = command.output();
    }
    let output = output?;
    let said = String::from_utf8_lossy(&output.stdout);
    Ok(match said.split_whitespace().next() {
        Some(tag) if output.status.success() => Outcome::Reached { inode: 0, tag: tag.into() },
        _ => Outcome::Failed(None),
    })
}
