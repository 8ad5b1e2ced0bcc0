//! `respell check` and `respell lint`, as a user runs them.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const FILES: [(&str, &[u8]); 9] = [
    ("grant.toml", b"[fs]\nwrite = ['cwd:']\ndeny = ['cwd:/.env']\n[exec]\n'cwd:/' = 'allow'\nsh = 'deny'\n"),
    ("saved.toml", "\u{feff}[fs]\r\nwrite = ['cwd:/']\r\ndeny = ['cwd:/clé privée/']\r\n".as_bytes()),
    ("reader.toml", b"[fs]\nread = ['cwd:']\n"),
    ("relative.toml", b"[fs]\ndeny = ['.env']\n"),
    ("directory.toml", b"[exec]\n'cwd:/sub' = 'allow'\n"),
    ("latin1.toml", b"[fs]\ndeny = ['~/cl\xe9']\n"),
    ("patterns.toml", b"[fs]\nwrite = ['cwd:']\ndeny = ['cwd:/**/*.pem']\n"),
    ("variable.toml", b"[fs]\ndeny = ['cwd:/$USER/.ssh']\n"),
    ("sub/x", b""),
];

/// The exit code, standard output and standard error.
fn respell(args: &[&str]) -> (i32, String, String) {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("sub")).unwrap();
    for (name, content) in FILES {
        fs::write(directory.path().join(name), content).unwrap();
    }
    let output =
        Command::new(env!("CARGO_BIN_EXE_respell")).args(args).current_dir(&directory).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn words(line: &str) -> (i32, String, String) {
    respell(&line.split(' ').collect::<Vec<_>>())
}

#[test]
fn each_access_exits_by_its_verdict() {
    for (asked, code, says) in [
        ("read notes", 0, "read of notes admitted"),
        ("write .e\u{200d}nv", 1, "one name under another spelling"),
        ("move .", 1, "on the way to the deny"),
        ("exec sub/x", 0, "exec of sub/x admitted"),
        ("exec sub/SH", 1, "vetoed name sh"),
        ("--grant reader.toml write notes", 1, "outside what the grant allows"),
        ("--grant patterns.toml write sub/KEY.PEM", 1, "*.pem"),
        ("--cwd sub read ../notes", 1, "outside what the grant allows"),
    ] {
        let (exit, out, err) = words(&format!("check --grant grant.toml {asked}"));
        assert!(
            exit == code && out.contains(says) && out.is_ascii() && err.is_empty(),
            "{asked}: {out}{err}"
        );
    }
}

#[test]
fn a_grant_as_people_save_it_holds() {
    assert_eq!(respell(&["check", "--grant", "saved.toml", "write", "CLE\u{301} PRIVÉE/id"]).0, 1);
    assert_eq!(respell(&["check", "--grant", "saved.toml", "write", "cle privee/id"]).0, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn what_only_the_asker_could_resolve_is_refused() {
    let (exit, out, _) = words("check --grant grant.toml read /proc/self/cwd/sub/x");
    assert!(exit == 1 && out.contains("elsewhere for each process"), "{out}");
}

#[test]
fn check_prints_one_json_document() {
    let document = |path| {
        serde_json::from_str::<Value>(&words(&format!("check --json --grant grant.toml write {path}")).1)
            .unwrap()
    };
    assert_eq!(
        document("é"),
        json!({"format": 1, "access": "write", "path": r"\u{e9}", "verdict": "allow", "cause": null, "reason": null})
    );
    let refused = document(".env");
    assert_eq!([&refused["verdict"], &refused["cause"]], ["deny", "denied"]);
}

#[test]
fn bad_input_is_one_line_and_exit_2() {
    for (flags, says) in [
        ("--grant absent.toml", "absent.toml: "),
        ("--grant relative.toml", "relative.toml: line 2: `.env` is relative"),
        ("--grant sub/x", "sub/x: line 1: there is no [fs] or [exec] section"),
        ("--grant variable.toml", "`cwd:/$USER/.ssh` cannot mean what it says: variables are not expanded"),
        ("--grant directory.toml", "`cwd:/sub` names a directory"),
        ("--grant latin1.toml", "latin1.toml: stream did not contain valid UTF-8"),
        ("--grant grant.toml --cwd sub/x", "--cwd sub/x: not a directory"),
    ] {
        for line in [format!("check {flags} read x"), format!("lint {flags}")] {
            let (exit, out, err) = words(&line);
            assert!(
                exit == 2 && out.is_empty() && err.lines().count() == 1 && err.contains(says),
                "{line}: {err}"
            );
        }
    }
}

#[test]
fn lint_lists_findings_by_id() {
    assert_eq!(words("lint --grant reader.toml"), (0, "no findings\n".into(), String::new()));
    let ids = ["deputy", "absent-deny", "deny-below-allow"];

    let (exit, out, _) = words("lint --grant grant.toml");
    assert_eq!((exit, out.lines().map(|line| line.split_once(": ").unwrap().0).collect()), (1, ids.to_vec()));

    let document: Value = serde_json::from_str(&words("lint --json --grant grant.toml").1).unwrap();
    let findings = document["findings"].as_array().unwrap();
    assert_eq!(findings.iter().map(|finding| &finding["id"]).collect::<Vec<_>>(), ids);
    assert_eq!(findings[2]["subject"], "sh");
}
