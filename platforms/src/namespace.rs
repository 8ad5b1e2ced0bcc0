//! A mount namespace of this process's own, in which an ordinary user may mount FUSE.
#![expect(unsafe_code, reason = "they are system calls")]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::fs::{Mode, OFlags, open};
use rustix::io::Errno;
use rustix::mount::{MountPropagationFlags, mount_change};
use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, UnshareFlags, capabilities, set_capabilities, unshare_unsafe};

/// Moves this process, which must have one thread, to a new mount namespace. Its user and group stay.
///
/// Root takes no user namespace, where it would lose its hold on other users' files.
pub fn enter() -> io::Result<()> {
    let maps = (!geteuid().is_root())
        .then(|| [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1")));
    try_in_a_child(maps.clone())?;
    // A thread that has just been joined still counts for a moment.
    for _ in 0..50 {
        match unshare(maps.as_ref()) {
            Err(Errno::INVAL) => std::thread::sleep(Duration::from_millis(1)),
            result => return Ok(result?),
        }
    }
    Err(io::Error::other("the process has other threads"))
}

/// Ubuntu lets a process into a user namespace and then denies it everything, and there is no way back.
fn try_in_a_child(maps: Option<[String; 2]>) -> io::Result<()> {
    let mut child = Command::new("/");
    // SAFETY: `unshare` only makes system calls. The child always ends there, with one error or another.
    unsafe { child.pre_exec(move || Err(unshare(maps.as_ref()).err().unwrap_or(Errno::CANCELED).into())) };
    match child.status() {
        Err(error) if Errno::from_io_error(&error) != Some(Errno::CANCELED) => Err(error),
        _ => Ok(()),
    }
}

fn unshare(maps: Option<&[String; 2]>) -> Result<(), Errno> {
    let user = if maps.is_some() { UnshareFlags::NEWUSER } else { UnshareFlags::empty() };
    // SAFETY: the table of descriptors stays shared.
    unsafe { unshare_unsafe(UnshareFlags::NEWNS | user) }?;
    if let Some([user, group]) = maps {
        let files = [c"/proc/self/setgroups", c"/proc/self/uid_map", c"/proc/self/gid_map"];
        for (file, text) in files.into_iter().zip(["deny", user, group]) {
            rustix::io::write(open(file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?, text.as_bytes())?;
        }
    }
    mount_change(c"/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
    if maps.is_some() {
        // Files must answer this process as they answer its user.
        let mut sets = capabilities(None)?;
        (sets.effective, sets.permitted) = (CapabilitySet::empty(), CapabilitySet::SYS_ADMIN);
        set_capabilities(None, sets)?;
    }
    Ok(())
}

/// Does something with the capability to mount, if [`enter`] has put that by.
pub fn with_right_to_mount<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let before = capabilities(None)?;
    let mut raised = before;
    raised.effective |= before.permitted & CapabilitySet::SYS_ADMIN;
    set_capabilities(None, raised)?;
    let result = work();
    set_capabilities(None, before)?;
    result
}
