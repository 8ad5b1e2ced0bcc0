//! bubblewrap: allows are binds on an empty, read-only root, and denies are masks mounted last.

use std::ffi::OsString;
use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use respell_corpus::PathType;

use super::{Launch, Support, existing, landlock};
use crate::Skip;
use crate::tool::Tool;

/// With no capabilities, even root is stopped by a mask's empty permissions.
const ISOLATION: [&str; 5] = ["--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"];

pub(super) fn check() -> Result<Support, Skip> {
    let bwrap = Tool::find("bwrap")
        .map_err(|error| Skip::new(error.to_string(), "install bubblewrap, or run `respell setup`"))?;
    let remedy = "allow user namespaces (on Ubuntu, `sysctl kernel.apparmor_restrict_unprivileged_userns=0`)";
    let trial = bwrap.run(|command| command.args(ISOLATION).args(["--ro-bind", "/", "/", "true"]));
    trial.map_err(|error| Skip::new(error.to_string(), remedy))?;
    Ok(Support { commands: landlock::check().is_ok(), unites_grants: true })
}

pub(super) fn command(launch: &Launch<'_>) -> io::Result<Command> {
    let mut command = Tool::find("bwrap").map_err(io::Error::other)?.command();
    command.args(ISOLATION);
    let read = existing(launch.grants.iter().flat_map(|grant| &grant.read));
    for path in launch.runtime_paths().into_iter().map(OsString::from).chain(read) {
        command.arg("--ro-bind").arg(&path).arg(&path);
    }
    for path in existing(launch.grants.iter().flat_map(|grant| &grant.write)) {
        command.arg("--bind").arg(&path).arg(&path);
    }
    for path_type in [PathType::File, PathType::Dir] {
        let mask = mask(launch.scratch.path(), path_type)?;
        for path in existing(
            launch.grants.iter().flat_map(|grant| &grant.deny).filter(|deny| deny.path_type == path_type),
        ) {
            command.arg("--ro-bind").arg(&mask).arg(path);
        }
    }
    command.args(["--remount-ro", "/", "--"]).arg(launch.respell);
    if launch.grants.iter().any(|grant| grant.exec.is_some()) {
        command.args(landlock::for_commands_only(launch));
    } else {
        command.args(launch.args);
    }
    Ok(command)
}

/// An empty file that cannot be opened, or a directory that cannot be entered. Launches share them.
fn mask(scratch: &Path, path_type: PathType) -> io::Result<PathBuf> {
    let path = scratch.join(format!("mask-{path_type:?}"));
    let made = if path_type == PathType::Dir {
        DirBuilder::new().mode(0o400).create(&path)
    } else {
        OpenOptions::new().write(true).create_new(true).mode(0o000).open(&path).map(drop)
    };
    match made {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(path),
    }
}
