//! `sweep`, and the commands that answer from recordings, as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use respell_corpus::sweep::{Batch, Depth, Frame, Members};
use respell_platforms::volume::{self, Capacity};
use respell_platforms::{Scratch, live};
use respell_probes::sweep::{Filler, partition};
use respell_reports::recording::{self, Recording};
use serde_json::Value;

#[cfg(unix)]
const JOURNAL: &str = "respell-out/dir.partial/journal";

/// The exit code, stdout and stderr.
fn respell(directory: &Path, args: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_respell")).args(args).current_dir(directory).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json(args: &[&str]) -> Value {
    let (code, stdout, stderr) = respell(".".as_ref(), args);
    assert_eq!(code, 0, "{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

fn entries(directory: &Path) -> Vec<String> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_sweep_of_a_directory_leaves_only_its_recording() {
    let work = tempfile::tempdir().unwrap();
    fs::create_dir(work.path().join("mine")).unwrap();
    fs::write(work.path().join("mine/xay"), "kept").unwrap();
    let (code, _, stderr) = respell(work.path(), &["sweep", "--dir", "mine", "--quick"]);
    assert_eq!(code, 0, "{stderr}");
    assert_eq!(entries(&work.path().join("mine")), ["xay"]);
    assert_eq!(entries(&work.path().join("respell-out")), ["dir.sweep"]);

    let recording = Recording::load(&work.path().join("respell-out/dir.sweep")).unwrap();
    assert_eq!(recording.depth(), Depth::Quick);
    assert!(recording.table(Frame::Bare).is_none(), "names that can damage a volume were asked");
    let folds_case = work.path().join("mine/XAY").exists();
    let (_, classes, _) = respell(work.path(), &["classes", "dir", "--from", "respell-out"]);
    assert_eq!(classes.lines().any(|class| class.starts_with("0041 0061")), folds_case);
}

#[test]
fn a_live_sweep_agrees_with_its_recording() {
    for id in ["ntfs-3g", "exfat-fuse"] {
        let Some(_) = live(id, volume::named(id).unwrap().native()) else { continue };
        let work = tempfile::tempdir().unwrap();
        let (code, stdout, stderr) = respell(work.path(), &["sweep", "--volume", id, "--quick", "--check"]);
        assert!(code == 0 && stdout.contains("agrees"), "{stdout}{stderr}");
    }
}

#[test]
fn a_collision_that_nothing_foretold_is_traced_to_its_partner() {
    let Some(ntfs) = live("ntfs-3g", volume::named("ntfs-3g").unwrap().native()) else { return };
    let mounted = ntfs.mount(&Scratch::new().unwrap(), Capacity::Cases).unwrap();
    let members = |hex: &str| hex.parse::<Members>().unwrap();
    let batch =
        Batch { frame: Frame::Middle, likely: members("0041"), others: members("0042..0044 0061..0063") };
    let found = partition(&mounted.root().join("d"), &batch, Filler::Files, &mut ()).unwrap();
    assert_eq!(found.classes, ["0041 0061", "0042 0062", "0043 0063"].map(members));
}

#[cfg(unix)]
fn signal(child: &std::process::Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// A sweep of `--dir` that has filled some directories, and is stopped.
#[cfg(unix)]
fn stopped_sweep(work: &Path, args: &[&str]) -> std::process::Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_respell"));
    let child = command.args(args).current_dir(work).stderr(std::process::Stdio::null()).spawn().unwrap();
    let waiting = std::time::Instant::now();
    while !fs::read_to_string(work.join(JOURNAL)).is_ok_and(|events| events.contains("filled")) {
        assert!(waiting.elapsed().as_secs() < 300, "the sweep never began");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    signal(&child, "STOP");
    child
}

#[cfg(unix)]
#[test]
fn the_journal_of_another_directory_or_mount_is_not_resumed() {
    let work = tempfile::tempdir().unwrap();
    let [a, b] = ["a", "b"].map(|name| ["sweep", "--dir", name, "--quick", "--small-directories"]);
    for name in ["a", "b"] {
        fs::create_dir(work.path().join(name)).unwrap();
    }
    let mut first = stopped_sweep(work.path(), &a);
    first.kill().and_then(|()| first.wait()).unwrap();
    let events = fs::read_to_string(work.path().join(JOURNAL)).unwrap();
    let events = events[..=events.rfind('\n').unwrap()].to_owned() + "{\"hung\":\"xA\"}\n";
    let task = fs::read(work.path().join("respell-out/dir.partial/plan.json")).unwrap();
    // As if `a` had answered otherwise then.
    let other_mount = events.replacen(r#""primed":"distinct""#, r#""primed":"same""#, 1);
    for (args, events) in [(b, &events), (a, &other_mount)] {
        fs::create_dir_all(work.path().join("respell-out/dir.partial")).unwrap();
        fs::write(work.path().join("respell-out/dir.partial/plan.json"), &task).unwrap();
        fs::write(work.path().join(JOURNAL), events).unwrap();
        let (code, stdout, stderr) = respell(work.path(), &args);
        assert!(code == 0 && stdout.contains(" 0 hung"), "{stdout}{stderr}");
    }
}

#[test]
fn a_sweep_replaces_and_deletes_only_its_own_files() {
    let work = tempfile::tempdir().unwrap();
    let (out, args) = (work.path().join("out"), ["sweep", "--dir", ".", "--quick", "--out", "out"]);
    fs::create_dir_all(out.join("dir.partial")).unwrap();
    for file in ["dir.sweep", "dir.partial/plan.json", "dir.partial/journal", "dir.partial/lock"] {
        fs::write(out.join(file), "{\"mine\":1}").unwrap();
        let (code, _, stderr) = respell(work.path(), &args);
        assert!(code == 2 && stderr.contains("is in the way") && stderr.lines().count() == 1, "{stderr}");
        assert_eq!(fs::read_to_string(out.join(file)).unwrap(), "{\"mine\":1}");
        fs::remove_file(out.join(file)).unwrap();
    }
    fs::write(out.join("dir.partial/notes"), "mine").unwrap();
    fs::write(out.join("dir.sweep"), recording::all()[0].text()).unwrap();
    assert_eq!(respell(work.path(), &args).0, 0);
    assert_eq!(entries(&out.join("dir.partial")), ["notes"]);
    assert_eq!(Recording::load(&out.join("dir.sweep")).unwrap().id(), "dir");
}

#[cfg(target_os = "linux")]
#[test]
fn an_out_that_cannot_be_written_is_bad_usage() {
    let work = tempfile::tempdir().unwrap();
    let (code, _, stderr) = respell(work.path(), &["sweep", "--dir", ".", "--quick", "--out", "/proc"]);
    assert!(code == 2 && stderr.contains("cannot write to /proc") && stderr.lines().count() == 1, "{stderr}");
}

#[test]
fn key_reads_utf_16_as_it_reads_utf_8() {
    let key = |input: Vec<u8>| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, input).unwrap();
        let mut key = Command::new(env!("CARGO_BIN_EXE_respell"));
        let output = key.arg("key").stdin(file.reopen().unwrap()).output().unwrap();
        (output.status.code().unwrap(), output.stdout)
    };
    let text = "\u{feff}.ENV\r\nStra\u{df}e\u{1f600}\r\n";
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(unit).collect();
        assert_eq!(key(bytes.clone()), key(text.into()));
        assert_eq!(key(bytes[2..].into()), key(text.into()));
        assert_eq!(key(bytes[..bytes.len() - 1].into()), (2, vec![]));
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_sweep_resumes_and_keeps_others_out_meanwhile() {
    let work = tempfile::tempdir().unwrap();
    let args = ["sweep", "--dir", ".", "--quick", "--small-directories"];
    let (mut first, journal) = (stopped_sweep(work.path(), &args), work.path().join(JOURNAL));
    let (code, _, stderr) = respell(work.path(), &args);
    signal(&first, "TERM");
    signal(&first, "CONT");
    assert!(code == 3 && stderr.contains("another sweep"), "{stderr}");
    assert_eq!(first.wait().unwrap().code(), Some(3));
    assert_eq!(entries(work.path()), ["respell-out"]);

    // A name that is known to hang is left out.
    let events = fs::read_to_string(&journal).unwrap() + "{\"hung\":\"xA\"}\n";
    fs::write(&journal, events).unwrap();
    let (code, _, stderr) = respell(work.path(), &args);
    assert!(code == 0 && stderr.contains("resuming"), "{stderr}");
    let recording = Recording::load(&work.path().join("respell-out/dir.sweep")).unwrap();
    assert_eq!(recording.table(Frame::Trailing).unwrap().found.hung.to_string(), "0041");
}

#[test]
fn drift_names_what_changed() {
    let ntfs = recording::get("ntfs-3g".parse().unwrap()).unwrap();
    let changed = Recording::parse(&ntfs.text().replacen("same 00FF 0178\n", "same 0049 0131\n", 1)).unwrap();
    assert_eq!(ntfs.drift(&changed), ["- middle same 00FF 0178", "+ middle same 0049 0131"]);
    let changed =
        Recording::parse(&ntfs.text().replacen(r#""cold":"same""#, r#""cold":"distinct""#, 1)).unwrap();
    assert_eq!(ntfs.drift(&changed).len(), 2);
}

#[test]
fn a_saved_recording_reads_with_a_bom_and_crlf_and_a_damaged_one_is_refused() {
    let work = tempfile::tempdir().unwrap();
    let text = recording::get("ntfs-3g".parse().unwrap()).unwrap().text();
    let classes = |saved: String| {
        fs::write(work.path().join("ntfs-3g.sweep"), saved).unwrap();
        respell(work.path(), &["classes", "ntfs-3g", "--from", "."])
    };
    let (code, stdout, _) = classes(format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(
        (code, stdout.lines().filter(|class| !class.contains('+')).count(), stdout.lines().next()),
        (0, 973, Some("0041 0061"))
    );
    for (saved, cause) in [
        (text[..text.len() / 2].into(), "cut short"),
        (text.replacen(r#""format":1"#, r#""format":2"#, 1), "format 2"),
        (text.replacen("same 00FF", "same 00FG", 1), "malformed line: same 00FG"),
        (String::new(), "not a recording"),
    ] {
        let (code, _, stderr) = classes(saved);
        assert!(code == 2 && stderr.contains(cause) && stderr.lines().count() == 1, "{stderr}");
    }
}

#[test]
fn explain_says_how_each_answer_is_known() {
    for (a, b, volume, answer, evidence) in [
        (".env", r".e\u{200d}nv", "ext4-casefold", "merged", "recorded"),
        (".env", r".e\u{200d}nv", "ntfs-3g", "distinct", "recorded"),
        ("never", r"ne\u{200d}ver", "ext4-casefold", "merged", "predicted"),
        ("Ж", "ж", "ntfs-3g", "merged", "recorded"),
        ("ß", "ss", "apfs-ci", "merged", "documented"),
        (".env", "ENV~1", "vfat", "depends", "recorded"),
        ("x?y", "xy", "vfat", "refused", "recorded"),
    ] {
        let document = json(&["explain", a, b, "--json"]);
        let verdict = document["volumes"].as_array().unwrap().iter().find(|v| v["volume"] == volume).unwrap();
        // A runner's recording takes the place of what was only documented.
        let evidence = if evidence == "documented" && recording::get(volume.parse().unwrap()).is_some() {
            "recorded"
        } else {
            evidence
        };
        assert_eq!(
            (&verdict["answer"], &verdict["evidence"]),
            (&answer.into(), &evidence.into()),
            "{a} {b} {volume}"
        );
    }
}

#[test]
fn spellings_and_vectors_come_from_the_recordings() {
    let spellings = json(&["spellings", "mass", "--limit", "50", "--json"]);
    let volumes_of = |name: &str| {
        let spelling = spellings["spellings"].as_array().unwrap().iter().find(|s| s["name"] == name).unwrap();
        spelling["volumes"].as_array().unwrap().iter().map(|v| v["id"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert!(
        volumes_of(r"ma\u{df}").contains(&"ext4-casefold") && !volumes_of(r"ma\u{df}").contains(&"ntfs-3g")
    );
    assert!(volumes_of("mass.").contains(&"vfat"));

    let vectors = json(&["vectors", "--volume", "xfs-ci"]);
    let vector = vectors["vectors"].as_array().unwrap().iter().find(|v| v["a"] == "xAy").unwrap();
    assert_eq!((&vector["b_hex"], &vector["volumes"][0]), (&"786179".into(), &"xfs-ci".into()));
}

#[test]
fn bad_input_is_one_line_and_exit_2() {
    let work = tempfile::tempdir().unwrap();
    let long = "a".repeat(2000);
    for (args, cause) in [
        (&["explain", r"a\q", "b"][..], "bad escape"),
        (&["spellings", "a/b"], "is a path"),
        (&["spellings", ""], "no file can be named"),
        (&["spellings", &long], "at most"),
        (&["classes", "ext9"], "no recording of 'ext9'"),
        (&["vectors", "--volume", "host"], "has a recording"),
        (&["sweep", "--volume", "ext9"], "unknown volume"),
        (&["sweep", "--dir", "absent"], "cannot work in absent"),
        (&["sweep", "--volume", "host", "--check"], "no embedded recording"),
        (&["check-model", "--volume", "host"], "has no model"),
    ] {
        let (code, stdout, stderr) = respell(work.path(), args);
        assert!(
            code == 2 && stdout.is_empty() && stderr.contains(cause) && stderr.lines().count() == 1,
            "{stderr}"
        );
    }
}
