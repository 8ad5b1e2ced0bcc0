//! What is left after a run ends, however it ends. The runs are this test program, started again.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use respell_corpus::VolumeId;
use respell_platforms::guest::{self, GuestError, Job};
use respell_platforms::volume::{self, Capacity};
use respell_platforms::{Scratch, interrupt, live};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::TempDir;

const FUSE: [&str; 2] = ["ntfs-3g", "exfat-fuse"];

/// The run under test: it uses what `HOLD` names, says so on stderr, and waits for a signal.
#[test]
#[ignore = "the other tests run it as a child"]
fn hold() {
    let Ok(what) = std::env::var("HOLD") else { return };
    if guest::inside() {
        eprintln!("ready");
        std::thread::sleep(Duration::MAX);
    }
    interrupt::watch().unwrap();
    let scratch = Scratch::new().unwrap();
    if what == "guest" {
        let job = Job {
            args: std::env::args_os().skip(1).collect(),
            exchange_dir: scratch.path(),
            capacity: Capacity::Cases,
            stall: Duration::from_secs(60),
            on_stderr_line: &mut |line| eprintln!("{line}"),
        };
        let ended = guest::run(VolumeId::Host, job);
        return assert!(matches!(ended, Err(GuestError::Interrupted)), "{ended:?}");
    }
    let mounted = volume::named(&what).unwrap().mount(&scratch, Capacity::Cases).unwrap();
    fs::write(mounted.root().join("file"), "kept").unwrap();
    eprintln!("ready");
    while !interrupt::requested() {
        std::thread::sleep(Duration::from_millis(5));
    }
    // Neither the signal nor another run has taken the volume away.
    assert!(mounted.drop_caches().unwrap());
    assert_eq!(fs::read_to_string(mounted.root().join("file")).unwrap(), "kept");
}

struct Run(Child);

impl Run {
    fn start(what: &str, temporary: &Path) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["hold", "--exact", "--ignored", "--nocapture"])
            .env("HOLD", what)
            .env("TMPDIR", temporary);
        let mut run =
            Self(command.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let first = BufReader::new(run.0.stderr.as_mut().unwrap()).lines().next();
        assert_eq!(first.unwrap().unwrap(), "ready");
        run
    }

    /// Signals the whole process group, as a terminal does, and expects an orderly end.
    fn stop(mut self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.0), signal).unwrap();
        assert!(self.0.wait().unwrap().success());
    }
}

/// `kill -9`.
impl Drop for Run {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.0), Signal::KILL).unwrap();
            self.0.wait().unwrap();
        }
    }
}

/// The mounts, loop devices and processes that name something in `directory`.
fn users_of(directory: &Path) -> Vec<String> {
    let each = |parent: &str, file: &str| -> Vec<PathBuf> {
        fs::read_dir(parent).unwrap().flatten().map(|entry| entry.path().join(file)).collect()
    };
    let files =
        [each("/proc", "cmdline"), each("/sys/block", "loop/backing_file"), vec!["/proc/mounts".into()]];
    let text: Vec<_> = files.concat().iter().filter_map(|file| fs::read_to_string(file).ok()).collect();
    let lines = text.iter().flat_map(|text| text.lines());
    lines.filter(|line| line.contains(directory.to_str().unwrap())).map(String::from).collect()
}

/// A process takes a moment to go once it has been told to.
fn assert_unused(directory: &Path) {
    let start = Instant::now();
    while !users_of(directory).is_empty() {
        assert!(start.elapsed() < Duration::from_secs(10), "{:#?}", users_of(directory));
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn assert_clean(directory: &Path) {
    assert_unused(directory);
    assert_eq!(fs::read_dir(directory).unwrap().count(), 0);
}

fn mountable() -> impl Iterator<Item = &'static str> {
    FUSE.into_iter().filter(|id| live(id, volume::named(id).unwrap().native()).is_some())
}

#[test]
fn a_signal_leaves_nothing() {
    for id in mountable() {
        for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
            let temporary = TempDir::new().unwrap();
            let run = Run::start(id, temporary.path());
            assert!(!users_of(temporary.path()).is_empty());
            run.stop(signal);
            assert_clean(temporary.path());
        }
    }
}

#[test]
fn a_panic_with_a_file_open_leaves_nothing() {
    for id in mountable() {
        let scratch = Scratch::new().unwrap();
        let path = scratch.path().to_owned();
        let mounted = volume::named(id).unwrap().mount(&scratch, Capacity::Cases).unwrap();
        let open = fs::File::create(mounted.root().join("file")).unwrap();
        let failing = std::thread::spawn(move || {
            let _held = (scratch, mounted);
            panic!("the run fails");
        });
        assert!(failing.join().is_err());
        assert!(!path.exists());
        drop(open);
        assert_unused(&path);
    }
}

#[test]
fn the_next_run_clears_a_killed_run_and_spares_a_living_one() {
    for id in mountable() {
        let temporary = TempDir::new().unwrap();
        let living = Run::start(id, temporary.path());
        let for_one = users_of(temporary.path()).len();
        drop(Run::start(id, temporary.path()));
        assert!(users_of(temporary.path()).len() > for_one, "the killed run's mount is still there");

        Run::start(id, temporary.path()).stop(Signal::INT);
        assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 1);
        living.stop(Signal::INT);
        assert_clean(temporary.path());
    }
}

#[test]
fn qemu_ends_with_the_run() {
    let Some(()) = live("ext4-casefold", guest::check(VolumeId::Host)) else { return };
    let temporary = TempDir::new().unwrap();
    let killed = Run::start("guest", temporary.path());
    assert!(!users_of(temporary.path()).is_empty());
    drop(killed);
    assert_unused(temporary.path());

    Run::start("guest", temporary.path()).stop(Signal::INT);
    assert_clean(temporary.path());
}
