//! The guest, which here runs this test program: each test calls itself again, inside.

use std::fs;
use std::path::Path;
use std::time::Duration;

use respell_platforms::guest::{self, Exit, GuestError, Job};
use respell_platforms::tool::Tool;
use respell_platforms::volume::{self, Capacity};
use respell_platforms::{Scratch, Skip, expected, live};

/// Runs the calling test in a guest, with `argument` for [`argument`] to find. `None` is a skip.
fn in_guest(
    id: &str,
    exchange: &Path,
    stall: u64,
    argument: &str,
) -> Option<(Result<Exit, GuestError>, String)> {
    let volume = id.parse().unwrap();
    live(id, guest::check(volume))?;
    let test = std::thread::current().name().unwrap().to_owned();
    let mut stderr = String::new();
    let args = [&test, "--exact", "--include-ignored", "--nocapture", "--skip", argument];
    let job = Job {
        args: args.map(Into::into).into(),
        exchange_dir: exchange,
        capacity: Capacity::Cases,
        stall: Duration::from_secs(stall),
        on_stderr_line: &mut |line| stderr += &format!("{line}\n"),
    };
    Some((guest::run(volume, job), stderr))
}

fn argument() -> String {
    std::env::args().next_back().unwrap()
}

#[test]
fn the_guest_folds_names_and_changes_only_the_exchange_directory() {
    if guest::inside() {
        let shared = Path::new(&argument()).to_owned();
        let ext4 = volume::named("ext4-casefold").unwrap();
        let mounted = ext4.mount(&Scratch::new().unwrap(), Capacity::Cases).unwrap();
        fs::copy(shared.join("host"), mounted.root().join(".e\u{200d}nv")).unwrap();
        fs::write(shared.join("it's, here/answer"), fs::read(mounted.root().join(".ENV")).unwrap()).unwrap();
        fs::write(shared.join("host"), "changed").unwrap();
        eprint!("{}\n{}", std::env::current_dir().unwrap().display(), std::env::var("PATH").unwrap());
        std::process::exit(7);
    }
    let shared = Scratch::new().unwrap();
    let exchange = shared.path().join("it's, here");
    fs::create_dir(&exchange).unwrap();
    fs::write(shared.path().join("host"), "from the host").unwrap();
    let Some((exit, stderr)) = in_guest("ext4-casefold", &exchange, 60, shared.path().to_str().unwrap())
    else {
        return;
    };
    let exit = exit.unwrap();
    assert_eq!(exit.code, 7, "{stderr}");
    assert!(String::from_utf8(exit.stdout).unwrap().contains("running 1 test"));
    let (directory, search) = (std::env::current_dir().unwrap(), std::env::var("PATH").unwrap());
    assert_eq!(stderr, format!("{}\n{search}\n", directory.display()));
    assert_eq!(fs::read_to_string(exchange.join("answer")).unwrap(), "from the host");
    assert_eq!(fs::read_to_string(shared.path().join("host")).unwrap(), "from the host");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn one_guest_of_x86_64_v3_serves_the_volumes_of_its_kernel() {
    if guest::inside() {
        volume::named(&argument()).unwrap().mount(&Scratch::new().unwrap(), Capacity::Cases).unwrap();
        assert!(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2"));
        return eprint!("{}", fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap());
    }
    let exchange = Scratch::new().unwrap();
    let (mut guest, test) = (guest::Guest::default(), std::thread::current().name().unwrap().to_owned());
    let mut boots = Vec::new();
    for id in ["ext4-casefold", "zfs-sensitive-formD"] {
        let Some(()) = live(id, guest::check(id.parse().unwrap())) else { return };
        let job = Job {
            args: [&test, "--exact", "--nocapture", "--skip", id].map(Into::into).into(),
            exchange_dir: exchange.path(),
            capacity: Capacity::Cases,
            stall: Duration::from_secs(60),
            on_stderr_line: &mut |line| boots.push(line.to_owned()),
        };
        assert_eq!(guest.run(id.parse().unwrap(), job).unwrap().code, 0, "{boots:?}");
    }
    assert!(boots.len() == 2 && boots[0] == boots[1], "{boots:?}");
}

#[test]
fn bubblewrap_runs_this_program_in_the_guest() {
    if guest::inside() {
        let confine = "--unshare-user --cap-drop ALL --ro-bind / /".split(' ');
        let program = std::env::current_exe().unwrap();
        let listed = Tool::find("bwrap").unwrap().run(|bwrap| bwrap.args(confine).arg(program).arg("--list"));
        return assert!(listed.unwrap().contains("bubblewrap_runs"));
    }
    let installed = Tool::find("bwrap").map_err(|error| Skip::new(error.to_string(), "run `respell setup`"));
    let Some(_) = live("bwrap", installed) else { return };
    let exchange = Scratch::new().unwrap();
    let Some((exit, stderr)) = in_guest("ext4-casefold", exchange.path(), 60, "-") else { return };
    assert_eq!(exit.unwrap().code, 0, "{stderr}");
}

#[test]
fn a_job_that_stops_making_progress_has_hung() {
    if guest::inside() {
        std::thread::sleep(Duration::MAX);
    }
    let exchange = Scratch::new().unwrap();
    let Some((exit, _)) = in_guest("ext4-casefold", exchange.path(), 1, "-") else { return };
    assert!(matches!(exit, Err(GuestError::Hung { .. })), "{exit:?}");
}

#[test]
fn a_kernel_panic_is_reported_with_the_console() {
    if guest::inside() {
        fs::write("/proc/sysrq-trigger", "c").unwrap();
    }
    let exchange = Scratch::new().unwrap();
    let Some((exit, _)) = in_guest("ext4-casefold", exchange.path(), 60, "-") else { return };
    assert!(matches!(&exit, Err(GuestError::Crashed { console }) if console.contains("panic")), "{exit:?}");
}

#[test]
#[ignore = "boots one guest for each volume that is set up"]
fn every_volume_mounts_and_keeps_its_files() {
    if guest::inside() {
        for capacity in [Capacity::Cases, Capacity::Sweep] {
            let mounted =
                volume::named(&argument()).unwrap().mount(&Scratch::new().unwrap(), capacity).unwrap();
            assert_eq!(fs::read_dir(mounted.root()).unwrap().count(), 0);
            fs::write(mounted.root().join("name"), "kept").unwrap();
            let cold = mounted.drop_caches().unwrap();
            assert_eq!(fs::read_to_string(mounted.root().join("name")).unwrap(), "kept");
            let folds = mounted.root().join("NAME").exists();
            let sensitive = ["zfs-sensitive", "zfs-mixed", "apfs-linux-cs", "ntfs-3g-streams", "host"];
            assert_eq!(folds, !sensitive.iter().any(|prefix| argument().starts_with(prefix)));
            eprintln!("{:?}, cold: {cold}", mounted.provenance());
        }
        return assert_eq!(fs::read_dir(std::env::temp_dir()).unwrap().count(), 0);
    }
    let exchange = Scratch::new().unwrap();
    for volume in
        volume::all().iter().map(|volume| volume.id()).filter(|&id| guest::check(id).is_ok() || expected(id))
    {
        let (exit, stderr) = in_guest(volume.as_str(), exchange.path(), 60, volume.as_str()).unwrap();
        assert_eq!(exit.unwrap().code, 0, "{volume}: {stderr}");
        eprint!("{volume}\n{stderr}");
    }
}
