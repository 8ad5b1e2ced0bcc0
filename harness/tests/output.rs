//! `--out`: respell replaces only its own files, and all of them.
#![cfg(unix)]

mod user;

use std::fs;

use respell_reports::record::{self, Record};
use respell_reports::recording;
use user::{ALLOW, User};

const SMALL: &str = "--volume host --no-sandbox --cases 20";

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
