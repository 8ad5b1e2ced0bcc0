//! A finding or a record from a stranger does no harm.
#![cfg(target_os = "linux")]

mod hostile;
mod user;

use std::fs;

use respell_platforms::{live, sandbox};
use serde_json::{Value, json};
use user::{ALLOW, User};

fn finding(mut case: Value) -> Value {
    case["grant"] = json!([{ "fs": { "write": ["/"] } }]);
    json!({
        "format": 1, "kind": "hole", "gate": "production", "volume": "host", "evidence": "live",
        "access": "write", "cause": "plain", "existed": false, "count": 1, "first": 0, "case": case,
    })
}

/// From a tree, three steps up lead to the directory that `--dir` names.
#[track_caller]
fn assert_refused(case: Value, why: &str) {
    let user = User::new();
    fs::write(user.path("finding.json"), finding(case).to_string()).unwrap();
    user.shell("mkdir d; printf '#!/bin/sh\\n: >\"$0.ran\"\\n' >d/dummy; chmod +x d/dummy", 0);
    user.shell("respell replay finding.json --dir d", 2).has("the case is refused").has(why);
    assert_eq!(user.shell("ls d", 0).0, "dummy\n");
}

#[test]
fn a_path_that_climbs_out_is_refused() {
    for case in [
        json!({ "access": { "create": "/../../../escaped" } }),
        json!({ "tree": { "/w/l": { "link": "../../../../escaped" } }, "access": { "create": "/w/l" } }),
        json!({ "changes": [{ "mkdir": "../../../../escaped" }], "access": { "create": "/w/f" } }),
        json!({ "changes": [{ "symlink": ["/../../..", "/w/l"] }], "access": { "mkdir": "/w/l/escaped" } }),
        json!({ "search_path": ["/../../.."], "access": { "exec": "dummy" } }),
    ] {
        assert_refused(case, "leads out");
    }
    let planted = json!({ "tree": { "/../../../escaped": "file" }, "access": { "read": "/w" } });
    assert_refused(planted, "not a plain absolute path");
}

#[test]
fn what_a_script_names_is_known_exactly() {
    for program in ["/l arg", r"/l\u{9}arg", r"/l\u{a}", "/l#", &format!("/l{}", "x".repeat(200))] {
        let tree =
            json!({ "/l": { "link": "../../../dummy" }, program: "program", "/w/s": { "script": program } });
        assert_refused(json!({ "tree": tree, "access": { "exec": "/w/s" } }), "#! line");
    }
    let tree = json!({ "/l": { "link": "../../../dummy" }, "/p": "program", "/w/s": { "script": "/p" } });
    assert_refused(
        json!({ "tree": tree, "changes": [{ "unlink": "/p" }, { "symlink": ["l", "/p"] }], "access": { "exec": "/w/s" } }),
        "leads out",
    );
}

#[test]
fn a_lookup_that_fails_is_a_way_out() {
    let mut changes = vec![json!({ "symlink": ["/w", "/0"] })];
    for level in 0..17 {
        let directory = format!("/{level}/{}", "d".repeat(250));
        changes.extend([
            json!({ "mkdir": directory }),
            json!({ "symlink": [directory, format!("/{}", level + 1)] }),
        ]);
    }
    changes.push(json!({ "symlink": ["../".repeat(21), "/17/out"] }));
    assert_refused(
        json!({ "changes": changes, "access": { "unlink": "/17/out/dummy" } }),
        "cannot be followed",
    );
}

#[test]
fn the_cases_own_directory_stays_where_it_is() {
    let changes = json!([{ "unlink": "/w" }, { "unlink": "/" }, { "symlink": ["../..", "/"] }]);
    assert_refused(json!({ "changes": changes, "access": { "unlink": "/dummy" } }), "own directory");
}

#[test]
fn hostile_cases_touch_no_dummy() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let bytes: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(80).collect();
        hostile::assert_stays_inside(hostile::case(&bytes).unwrap());
    }
}

#[test]
fn a_saved_case_is_performed_in_a_sandbox() {
    if live("landlock", sandbox::matching("landlock").unwrap()[0].support()).is_none() {
        return;
    }
    // The gate changes the tree behind the check's back, so that only the kernel can stop the write.
    let user = User::new();
    user.write_gate(
        r#""accesses":["read"]"#,
        &format!("for w in d/*/*/*/w; do ln -sf $PWD/dummy $w/f; done; {ALLOW}"),
    );
    let case = json!({ "tree": { "/w/f": "file" }, "access": { "read": "/w/f" } });
    fs::write(user.path("finding.json"), finding(case).to_string()).unwrap();
    let replay = "mkdir d; echo secret >dummy; respell replay finding.json --dir d --gate-cmd 'sh gate.sh'";
    user.shell(replay, 3).has("Inconclusive");
}

#[test]
fn report_writes_scripts_afresh() {
    let user = User::new();
    let mut record = serde_json::to_value(user.run("--volume host --no-sandbox --cases 0", 0)).unwrap();
    record["findings"] = json!([finding(json!({ "access": { "create": "/w/f" } }))]);
    record["findings"][0]["reproducer"] = "touch pwned".into();
    fs::write(user.path("theirs.json"), record.to_string()).unwrap();
    user.shell("respell report theirs.json --out site && sh site/findings/*.sh tmp", 0).has("write /w/f");
    assert_eq!(user.shell("grep -rl pwned site; ls pwned 2>&-", 2).0, "site/record.json\n");
}
