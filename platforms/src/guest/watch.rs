//! Following a guest through the files that `init.sh` writes in a job's directory.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::machine::Qemu;
use super::{Exit, GuestError, Job};
use crate::{interrupt, tool};

const POLL: Duration = Duration::from_millis(25);

pub fn until_exit(
    qemu: &mut Qemu,
    control: &Path,
    job: Job,
    boot_limit: Duration,
) -> Result<Exit, GuestError> {
    // The job's stderr is made as the job starts.
    let booting = Instant::now();
    let mut stderr = loop {
        let ended = pause(qemu)?;
        match File::open(control.join("stderr")) {
            Ok(stderr) => break BufReader::new(stderr),
            Err(_) if ended || booting.elapsed() > boot_limit => {
                return Err(GuestError::Boot { console: console(control) });
            }
            Err(_) => {}
        }
    };

    let mut line = Vec::new();
    let (mut seen, mut seen_at) = (None, Instant::now());
    loop {
        let ended = pause(qemu)?;
        // Read before stderr, so that a finished job's last words are not missed.
        let status = fs::read_to_string(control.join("status")).unwrap_or_default().trim().parse().ok();
        while stderr.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            (job.on_stderr_line)(String::from_utf8_lossy(&line).trim_end());
            line.clear();
        }
        if let Some(code) = status {
            if !line.is_empty() {
                (job.on_stderr_line)(&String::from_utf8_lossy(&line));
            }
            return Ok(Exit { code, stdout: fs::read(control.join("stdout"))? });
        }
        if ended {
            return Err(GuestError::Crashed { console: console(control) });
        }
        // The console does not count: a kernel that is stuck goes on complaining.
        let outputs = [job.exchange_dir, &control.join("stdout"), &control.join("stderr")];
        let latest = outputs.into_iter().filter_map(last_change).max();
        if latest != seen {
            (seen, seen_at) = (latest, Instant::now());
        } else if seen_at.elapsed() > job.stall {
            return Err(GuestError::Hung { stall: job.stall, console: console(control) });
        }
    }
}

/// Waits a moment, and says whether QEMU has ended.
fn pause(qemu: &mut Qemu) -> Result<bool, GuestError> {
    std::thread::sleep(POLL);
    if interrupt::requested() {
        return Err(GuestError::Interrupted);
    }
    Ok(qemu.0.try_wait()?.is_some())
}

/// When a file, or anything below a directory, was last written.
fn last_change(path: &Path) -> Option<SystemTime> {
    let children = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| {
        let kind = entry.file_type()?;
        if kind.is_dir() { Ok(last_change(&entry.path())) } else { entry.metadata()?.modified().map(Some) }
    });
    children.filter_map(io::Result::ok).flatten().chain(path.metadata().and_then(|own| own.modified())).max()
}

/// Enough lines for an oops with its call trace.
fn console(control: &Path) -> String {
    tool::tail(
        &String::from_utf8_lossy(&fs::read(control.with_file_name("console")).unwrap_or_default()),
        60,
        "\n",
    )
}
