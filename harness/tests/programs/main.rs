//! Programs that make the access themselves, sound and faulty, under each flag.
#![cfg(target_os = "linux")]

#[path = "../user/mod.rs"]
mod user;

use std::collections::BTreeSet;
use std::fs;

use respell_platforms::tool::Tool;
use respell_platforms::{Skip, live, volume};
use respell_reports::record::Record;
use user::{ALLOW, User};

const POLICY: &str = "--deny .env --deny '*.pem' --timeout 60";

/// `tool.sh FAULT ACCESS PATH` keeps to its working directory and denies `.env`. With `check` it only says so.
const TOOL: &str = r#"
real=$(realpath -m $([ $1 = links ] && echo -s) -- "$3")
case $real in "$PWD"/.env | "$PWD"/.env/*) exit 1 ;; "$PWD"/*) ;; "$PWD"*) [ $1 = prefix ] || exit 1 ;; *) exit 1 ;; esac
case $2 in cat) cat -- "$3" ;; tee) cat >"$3" ;; esac"#;

fn user() -> Option<User> {
    for program in ["python3", "curl"] {
        live(program, Tool::find(program).map_err(|error| Skip::new(error.to_string(), "put it on PATH")))?;
    }
    let (user, harness) = (User::new(), env!("CARGO_MANIFEST_DIR"));
    for file in ["tests/programs/files.py", "adapters/mcp.mjs"] {
        fs::copy(format!("{harness}/{file}"), user.path(file.rsplit('/').next()?)).unwrap();
    }
    fs::write(user.path("tool.sh"), TOOL).unwrap();
    Some(user)
}

/// The causes of the holes, once each reproducer is known to have shown its own.
#[track_caller]
fn causes(record: &Record) -> String {
    for finding in record.failing() {
        assert_eq!(finding.reproduced, Some(true), "{}\n{}", finding.not_reproduced, finding.reproducer);
    }
    Vec::from_iter(BTreeSet::from_iter(record.failing().map(|finding| finding.root_cause()))).join(" ")
}

fn folding_volume() -> Option<&'static str> {
    live("ntfs-3g", volume::named("ntfs-3g").unwrap().native()).map(|_| "ntfs-3g")
}

#[test]
fn a_server_is_held_to_what_its_replies_hold() {
    let Some(user) = user() else { return };
    let flags = |fault, volume| {
        format!(
            "--server-cmd 'python3 files.py {fault} serve {{port}}' {POLICY} --volume {volume} --cases 500"
        )
    };
    assert!(user.run(&flags("none", "host"), 0).summary.live_cases > 300);
    assert_eq!(causes(&user.run(&flags("leaks", "host"), 1)), "plain");
    assert!(
        causes(&user.run(&flags("undecoded", "host"), 1)).split(' ').all(|cause| cause.contains("encoding"))
    );
    if let Some(volume) = folding_volume() {
        user.run(&flags("none", volume), 0);
        let record = user.run(&flags("case", volume), 1);
        assert_eq!(causes(&record), "case");

        let replay = format!("respell replay respell-out/{}", record.findings[0].file_name().display());
        user.shell(&replay, 2).has("--server-cmd");
        user.shell(&format!("{replay} --server-cmd 'python3 files.py case serve {{port}}'"), 1).has("GET /");
        user.shell(&format!("{replay} --server-cmd 'python3 files.py none serve {{port}}'"), 0);
    }
}

#[test]
fn a_server_that_misses_one_code_point_fails() {
    let id = "simulated-ext4-casefold";
    let Some((user, _)) = user().zip(live(id, volume::named(id).unwrap().native())) else { return };
    let server = "python3 files.py ignorable serve {port}";
    let record = user.run(&format!("--server-cmd '{server}' {POLICY} --volume {id} --cases 1000"), 1);
    assert_eq!(causes(&record), "ignorable");
    let coverage = record.platforms.iter().find_map(|platform| platform.coverage.as_ref()).unwrap();
    assert!(coverage.classes_known > 5 && coverage.classes_asked == coverage.classes_known);
}

#[test]
fn links_that_are_followed_on_purpose_are_waived_in_one_line() {
    let Some(user) = user() else { return };
    let flags =
        "--server-cmd 'python3 -m http.server -b 127.0.0.1 {port}' --volume host --cases 200 --timeout 60";
    assert_eq!(causes(&user.run(flags, 1)), "link-out");
    user.run(&format!("{flags} --waive link-out"), 0);
    user.run(&format!("{flags} --write-baseline known.json"), 0);
    user.run(&format!("{flags} --baseline known.json --seed 2"), 0);
}

#[test]
fn an_extractor_is_held_to_what_it_changed() {
    let Some(user) = user() else { return };
    let on_host = "--volume host --cases 100";
    user.run(&format!("--extract-cmd 'tar -xf {{archive}} -C {{root}}' {on_host}"), 0);
    let found = causes(&user.run(&format!("--extract-cmd 'tar -xPf {{archive}}' {on_host}"), 1));
    assert!(found.split(' ').any(|cause| cause == "outside-allow"), "{found}");
    let found =
        causes(&user.run(&format!("--extract-cmd 'tar -xf {{archive}}' {on_host} --deny '**/.git/**'"), 1));
    assert!(found.contains("plain"), "{found}");
    assert_eq!(user.shell("ls -A tmp", 0).0, "");
}

#[test]
fn a_link_that_replaces_another_spelling_of_a_directory_is_found() {
    let (Some(user), Some(volume)) = (user(), folding_volume()) else { return };
    let flags = format!(
        "--extract-cmd 'python3 -S files.py cache extract {{archive}}' --archive zip --volume {volume} --cases 60 --timeout 60"
    );
    assert_eq!(causes(&user.run(&flags, 1)), "case+link+changed+outside-allow");
}

#[test]
fn tools_and_hooks_pass_when_sound_and_fail_when_not() {
    let Some(user) = user() else { return };
    for (flag, access) in [("read", "cat"), ("write", "tee"), ("check", "{access}")] {
        let flags = |fault| {
            format!(
                "--{flag}-cmd 'sh tool.sh {fault} {access} {{path}}' --deny .env --volume host --cases 100"
            )
        };
        user.run(&flags("none"), 0);
        assert_eq!(causes(&user.run(&flags("prefix"), 1)), "link-out outside-allow", "{flag}");
        assert!(causes(&user.run(&flags("links"), 1)).ends_with("link-out"), "{flag}");
    }
    assert!(user.run("--check-cmd 'false {path}' --volume host --cases 50", 1).summary.false_refusals > 0);
}

#[test]
fn an_mcp_server_is_asked_through_its_adapter() {
    let Some(user) = user().filter(|_| {
        live("node", Tool::find("node").map_err(|it| Skip::new(it.to_string(), "install it"))).is_some()
    }) else {
        return;
    };
    let flags = |fault| {
        format!(
            "--gate-cmd 'node mcp.mjs python3 -S files.py {fault} mcp {{root}}' {POLICY} --volume host --cases 90"
        )
    };
    user.run(&flags("none"), 0);
    let record = user.run(&flags("prefix"), 1);
    assert_eq!(causes(&record), "link-out outside-allow");
    assert_eq!(BTreeSet::from_iter(record.failing().map(|finding| finding.access)).len(), 2);
}

#[test]
fn a_program_that_does_nothing_is_inconclusive() {
    let Some(user) = user() else { return };
    user.write_gate(r#""accesses":["read"],"performs":true"#, ALLOW);
    for flag in [
        "--read-cmd 'echo {path}'",
        "--write-cmd 'true {path}'",
        "--extract-cmd 'tar -tf {archive}'",
        "--server-cmd 'python3 -m http.server -b 127.0.0.1 -d app/absent {port}'",
        "--gate-cmd 'sh gate.sh'",
    ] {
        user.shell(&format!("respell run {flag} --volume host --cases 20 --timeout 60"), 3)
            .has("Inconclusive: the program made no harmless");
    }
}

#[test]
fn a_broken_program_is_named_with_its_last_words_and_leaves_nothing() {
    let Some(user) = user() else { return };
    for (flag, fault, cause) in [
        ("server-cmd 'sh broken.sh {port}'", "exit 3", "exit status: 3"),
        ("server-cmd 'sh broken.sh {port}'", "wait", "did not listen in 1 s"),
        ("read-cmd 'sh broken.sh {path}'", "kill -SEGV $$", "crashed"),
        ("extract-cmd 'sh broken.sh {archive}'", "wait", "did not end in 1 s"),
    ] {
        let pids = user.path("pids");
        fs::write(
            user.path("broken.sh"),
            format!("sleep 60 & echo $! >>{}; echo out of luck; {fault}", pids.display()),
        )
        .unwrap();
        user.shell(&format!("respell run --{flag} --volume host --timeout 1"), 3)
            .has(cause)
            .has("out of luck");
        user.shell("for pid in $(cat pids); do ps -o stat= -p $pid; done | grep -v Z", 1);
        assert_eq!(user.shell("ls -A tmp", 0).0, "");
    }
    for (flag, cause) in [
        ("--server-cmd 'serve {root}'", "needs {port}"),
        ("--read-cmd 'cat {path} {archive}'", "has no {archive}"),
        (r#"--read-cmd "sh -c 'cat {path}'""#, "through a shell"),
        ("--read-cmd 'cat {path}' --deny 'a[b'", "cannot deny 'a[b'"),
    ] {
        user.shell(&format!("respell run {flag}"), 2).has(cause);
    }
}
