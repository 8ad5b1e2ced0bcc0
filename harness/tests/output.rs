//! `--out`: respell replaces only its own files, all of them, and still reads what 0.1.0 wrote.
#![cfg(unix)]

mod user;

use std::fs;

use respell_reports::baseline::Baseline;
use respell_reports::record::{self, Record};
use respell_reports::recording::{self, Recording};
use user::{ALLOW, User};

const SMALL: &str = "--volume host --no-sandbox --cases 20";

fn user_of_first_release() -> User {
    let user = User::new();
    let stored = format!("{}/tests/released/0.1.0/.", env!("CARGO_MANIFEST_DIR"));
    user.shell(&format!("cp -R {} .", shlex::try_quote(&stored).unwrap()), 0);
    user
}

#[test]
fn a_users_own_file_is_left_alone() {
    for name in [
        "summary.md",
        "junit.xml",
        "record.json",
        "claims.json",
        "index.html",
        "report/findings.html",
        "report/site.css",
        "findings/hole-mine.sh",
    ] {
        let user = User::new();
        user.shell(&format!("mkdir -p out/report out/findings; echo mine >out/{name}"), 0);
        for command in ["run --gate-cmd 'touch started'", "report"] {
            user.shell(&format!("respell {command} --out out"), 2).has(name).has("would be lost");
        }
        assert_eq!(user.shell("find . -type f -exec cat {} +; ls", 0).0, "mine\nout\ntmp\n");
    }
}

#[test]
fn a_clean_run_leaves_nothing_of_a_failing_one_but_what_the_user_added() {
    let user = User::new();
    user.write_gate(r#""accesses":["read"]"#, ALLOW);
    let failing = user.run("--gate-cmd 'sh gate.sh' --volume host --cases 20", 1);
    let saved = failing.findings[0].file_name();
    user.shell(
        &format!(
            "cd respell-out; cp {} findings/hole-kept.json; echo mine >report/notes.txt",
            saved.display()
        ),
        0,
    );
    user.run(SMALL, 0);
    assert_eq!(
        user.shell("cd respell-out; ls findings; cat report/notes.txt", 0).0,
        "hole-kept.json\nmine\n"
    );
}

#[test]
fn a_report_of_no_run_does_not_replace_a_runs() {
    let user = User::new();
    let before = user.run(SMALL, 0);
    let sweep = recording::get("ntfs-3g".parse().unwrap()).unwrap();
    fs::create_dir(user.path("sweeps")).unwrap();
    sweep.save_in(&user.path("sweeps")).unwrap();
    for inputs in ["sweeps", ""] {
        user.shell(&format!("respell report {inputs} --out respell-out"), 2).has("would be lost");
    }
    assert_eq!(record::load::<Record>(&user.path("respell-out/record.json")).unwrap(), before);
}

#[test]
fn a_directory_that_the_first_release_wrote_is_respells_own() {
    let user = user_of_first_release();
    user.run(SMALL, 0);
    assert_eq!(user.shell("ls respell-out/findings", 0).0, "");
}

#[test]
fn what_the_first_release_stored_opens_whole() {
    let user = user_of_first_release();
    let path = user.path("respell-out/record.json");
    let stored: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let opened = serde_json::to_value(record::load::<Record>(&path).unwrap()).unwrap();
    assert_holds(&opened, &stored);
    user.shell("respell report respell-out --out site --check", 1).has("Failed: ");

    user.shell(
        "for saved in respell-out/findings/*.json; do respell replay $saved; [ $? = 1 ] || exit 1; done",
        0,
    );
    let baseline: Baseline = record::load(&user.path("respell-baseline.json")).unwrap();
    assert!(!baseline.waive(record::load(&path).unwrap()).fails());

    let text = fs::read_to_string(user.path("dir.sweep")).unwrap();
    assert_eq!(Recording::load(&user.path("dir.sweep")).unwrap().text(), text);
    user.shell("mkdir sweeps; cp dir.sweep sweeps; respell diff sweeps sweeps", 0);
}

/// Every value of `stored` is in `opened`, which may have more keys.
fn assert_holds(opened: &serde_json::Value, stored: &serde_json::Value) {
    match stored {
        serde_json::Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| assert_holds(&opened[key], value))
        }
        serde_json::Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&opened[at], item))
        }
        _ => assert_eq!(opened, stored),
    }
}
