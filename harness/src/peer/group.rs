//! A program and all that it starts, which end together: when the group is dropped, or respell is killed.

use std::io;
use std::process::{Child, Command};

/// The leader of a process group. It waits for the end of a pipe that only respell holds.
#[cfg(unix)]
pub struct Group(Child);

#[cfg(unix)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).process_group(0);
        let group = Self(leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        Ok((command.process_group(group.0.id().cast_signed()).spawn()?, group))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};

        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// A job, whose processes Windows ends when its last handle is closed.
#[cfg(windows)]
pub struct Group(#[expect(dead_code, reason = "it is only held")] win32job::Job);

#[cfg(windows)]
impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        use std::os::windows::io::AsRawHandle;

        let job = win32job::Job::create_with_limit_info(
            win32job::ExtendedLimitInfo::new().limit_kill_on_job_close(),
        )?;
        let mut child = command.spawn()?;
        job.assign_process(child.as_raw_handle() as isize).inspect_err(|_| drop(child.kill()))?;
        Ok((child, Self(job)))
    }
}

impl Group {
    /// Ends the group, and collects the program that was started in it.
    pub fn end(self, child: &mut Child) {
        drop(self);
        let _ = child.kill();
        let _ = child.wait();
    }
}
