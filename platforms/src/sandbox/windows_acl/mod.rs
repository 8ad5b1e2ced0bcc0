//! Windows access control lists: an allow or a deny is an entry on the object that exists at launch.
//!
//! The entries name the SID `RESTRICTED`, which the host does not hold. The child is
//! `respell probe --restricted`, whose thread takes a token that must also pass as that SID alone.
//! This measures what the kernel makes of the entries. It is no boundary against a hostile child,
//! which could put the token aside.
//! <https://learn.microsoft.com/windows/win32/secauthz/restricted-tokens>

mod calls;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io, thread};

pub use calls::restrict_this_thread;
use calls::{Entry, add_entry};
use respell_corpus::RulePath;

use super::{Launch, Support};
use crate::{Scratch, Skip};

pub(super) fn check() -> Result<Support, Skip> {
    if crate::volume::wine_version().is_some() {
        return Err(Skip::new("Wine keeps no access control lists on files", "run respell on Windows"));
    }
    trial().map_err(|error| Skip::new(error.to_string(), "put the temporary directory on NTFS"))?;
    Ok(Support { commands: false, unites_grants: true })
}

/// A deny must hold, beside a control that is admitted.
fn trial() -> io::Result<()> {
    let scratch = Scratch::new()?;
    let directory = scratch.subdirectory("acl")?;
    let (control, denied) = (directory.join("control"), directory.join("denied"));
    fs::write(&control, "").and_then(|()| fs::write(&denied, ""))?;
    add_entry(&directory, Entry::Read).and_then(|()| add_entry(&denied, Entry::Deny))?;
    let child = thread::spawn(move || {
        restrict_this_thread()?;
        fs::read(control)?;
        fs::read(denied).err().map(drop).ok_or_else(|| io::Error::other("a deny entry does not hold here"))
    });
    child.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

pub(super) fn command(launch: &Launch<'_>) -> io::Result<Command> {
    for grant in launch.grants {
        for (entry, rules) in
            [(Entry::Read, &grant.read), (Entry::Write, &grant.write), (Entry::Deny, &grant.deny)]
        {
            for rule in rules.iter().filter(|rule| rule.exists()) {
                add_entry(&object(rule)?, entry)?;
            }
        }
    }
    let mut command = Command::new(launch.respell);
    command.args(launch.args).arg("--restricted");
    Ok(command)
}

/// The verbatim path, to which no limit on length applies.
fn object(rule: &RulePath) -> io::Result<PathBuf> {
    Path::new(&rule.path.to_os_string().ok_or(io::ErrorKind::InvalidFilename)?).canonicalize()
}
