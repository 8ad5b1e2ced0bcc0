//! `doctor`, `setup`, and what `run` leaves behind, for a user whose cache is empty.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A user who has set nothing up.
struct Newcomer {
    home: TempDir,
    program: PathBuf,
}

impl Newcomer {
    fn new() -> Self {
        Self { home: TempDir::new().unwrap(), program: env!("CARGO_BIN_EXE_respell").into() }
    }

    fn respell(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(args).current_dir(self.home.path()).env("RESPELL_CACHE", self.home.path().join("cache"));
        for variable in ["RESPELL_EXPECT", "RESPELL_KERNEL", "RESPELL_MIRROR"] {
            command.env_remove(variable);
        }
        command
    }
}

/// The one line that a command which failed with `code` ended on.
fn failure(command: &mut Command, code: i32) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(code), "{stderr}");
    stderr.lines().last().unwrap().into()
}

fn diagnosis(command: &mut Command, kind: &str, id: &str) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let diagnosis: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(diagnosis["format"], 1);
    diagnosis[kind].as_array().unwrap().iter().find(|platform| platform["id"] == id).unwrap().clone()
}

#[test]
fn doctor_gives_a_remedy_for_what_cannot_run_and_writes_nothing() {
    let user = Newcomer::new();
    let doctor = |kind, id| diagnosis(&mut user.respell(&["doctor", "--json"]), kind, id);
    assert_eq!(doctor("volumes", "host")["reach"], "native");
    let foreign = if cfg!(windows) { "seatbelt" } else { "windows-acl" };
    for missing in [doctor("volumes", "apfs-linux-ci"), doctor("sandboxes", foreign)] {
        assert_eq!(missing["reach"], "unavailable");
        assert!(missing["reason"].is_string() && missing["remedy"].is_string(), "{missing}");
    }
    assert_eq!(user.home.path().read_dir().unwrap().count(), 0);
}

#[test]
fn doctor_fails_when_an_expected_platform_is_missing() {
    let line = failure(Newcomer::new().respell(&["doctor"]).env("RESPELL_EXPECT", "host, apfs-linux-*"), 3);
    assert!(line.ends_with(": apfs-linux-ci, apfs-linux-cs"), "{line}");
}

#[test]
fn completions_offer_the_commands_and_flags_that_users_call() {
    let script =
        String::from_utf8(Newcomer::new().respell(&["completions", "bash"]).output().unwrap().stdout)
            .unwrap();
    assert!(script.contains("selftest") && script.contains("--volume") && !script.contains("run-request"));
}

#[test]
fn each_command_has_examples_and_no_color_is_obeyed() {
    let user = Newcomer::new();
    let help = |words: &[&str], no_color: &str| {
        let output =
            user.respell(words).arg("--help").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let overview = help(&[], "1");
    assert_eq!([help(&[], "").contains('\x1b'), overview.contains('\x1b')], [true, false]);
    let listed =
        overview.lines().take_while(|&line| line != "Options:").filter(|line| line.starts_with("  "));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.starts_with(&["run"]) && commands.contains(&"selftest"), "{overview}");
    for command in commands {
        assert!(help(&[command], "1").contains("Example"), "{command}");
    }
}

#[test]
fn setup_refuses_an_unknown_id() {
    let line = failure(&mut Newcomer::new().respell(&["setup", "ext5"]), 2);
    assert!(line.contains("'ext5'"), "{line}");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linux {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Stdio};
    use std::time::Duration;

    use super::*;

    fn entries(directory: &Path) -> Vec<PathBuf> {
        directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    /// Starts a run that would take hours, and waits until it has made a directory in `directory`.
    fn start_long_run(user: &Newcomer, directory: &Path) -> Child {
        let before = entries(directory);
        let mut run = user.respell(&["run", "--no-sandbox", "--cases", "100000000", "--dir"]);
        run.arg(directory).env("TMPDIR", user.home.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = run.spawn().unwrap();
        let in_use = |path: &PathBuf| !before.contains(path) && path.join("v0").exists();
        while !entries(directory).iter().any(in_use) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        child
    }

    #[test]
    fn runs_in_a_users_directory_leave_it_as_it_was_however_they_end() {
        let (user, directory) = (Newcomer::new(), TempDir::new().unwrap());
        let (directory, mine) = (directory.path(), directory.path().join(".env"));
        fs::write(&mine, "mine").unwrap();
        let mut interrupted = start_long_run(&user, directory);
        let mut killed = start_long_run(&user, directory);
        killed.kill().and_then(|()| killed.wait()).unwrap();

        let finished =
            user.respell(&["run", "--no-sandbox", "--cases", "50", "--dir"]).arg(directory).output();
        let left = entries(directory);
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", interrupted.id())).status().unwrap();
        assert_eq!(interrupted.wait().unwrap().code(), Some(3));
        assert!(finished.as_ref().unwrap().status.success(), "{finished:?}");
        assert_eq!(left.len(), 2, "the user's file and the living run: {left:?}");
        assert_eq!(entries(directory), [mine.as_path()]);
        assert_eq!(fs::read_to_string(mine).unwrap(), "mine");
    }

    #[test]
    fn an_ordinary_user_runs_what_needs_no_mount_and_is_told_about_the_rest() {
        const NOBODY: u32 = 65534;
        let mut user = Newcomer::new();
        let home = user.home.path().to_owned();
        let is_root = home.metadata().unwrap().uid() == 0;
        // The checkout may be closed to other users. A copy made by this process could be busy when run.
        assert!(Command::new("cp").arg(&user.program).arg(&home).status().unwrap().success());
        user.program = home.join("respell");
        fs::set_permissions(&home, PermissionsExt::from_mode(0o777)).unwrap();
        let respell = |args: &[&str]| {
            let mut command = user.respell(args);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.env("TMPDIR", &home);
            command
        };

        let run = respell(&["run", "--cases", "50"]).output().unwrap();
        assert!(run.status.success(), "{run:?}");
        let line = failure(&mut respell(&["run", "--volume", "ntfs-3g"]), 3);
        assert!(line.contains("may not mount"), "{line}");
        let line = failure(&mut respell(&["run", "--dir", "/usr"]), 2);
        assert!(line.contains("/usr"), "{line}");
    }

    #[test]
    fn doctor_names_a_kernel_that_cannot_be_read() {
        let user = Newcomer::new();
        let mut doctor = user.respell(&["doctor", "--json"]);
        let volume = diagnosis(doctor.env("RESPELL_KERNEL", "/absent/vmlinuz"), "volumes", "apfs-linux-ci");
        assert!(volume["reason"].as_str().unwrap().contains("/absent/vmlinuz"), "{volume}");
    }

    #[test]
    fn setup_fails_on_a_mirror_with_nothing_in_it() {
        let user = Newcomer::new();
        let mirror = format!("file:{}", user.home.path().join("mirror").display());
        let line = failure(&mut user.respell(&["setup", "apfs-linux-ci", "--mirror", &mirror]), 3);
        assert!(line.contains("apt"), "{line}");
    }

    #[test]
    fn setup_names_a_cache_that_cannot_be_made() {
        let user = Newcomer::new();
        fs::write(user.home.path().join("cache"), "a file").unwrap();
        let line = failure(&mut user.respell(&["setup"]), 3);
        assert!(line.contains("RESPELL_CACHE"), "{line}");
    }
}
