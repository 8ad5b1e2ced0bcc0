//! One verdict, the same everywhere, and no pass without evidence.
#![cfg(unix)]

mod user;

use std::collections::BTreeSet;
use std::fs;

use respell_corpus::Evidence;
use respell_reports::record::{self, FindingKind, Record, RunVerdict};
use serde_json::{Value, json};
use user::{ALLOW, User};

const MINE: &str = "--gate-cmd 'sh gate.sh' --volume host --cases 100";

/// Holds the terminal, every file of the run and `report --check` to one verdict.
#[track_caller]
fn assert_verdict(user: &User, command: &str, word: &str, code: i32) -> String {
    let said = user.shell(command, code).0;
    let read = |name: &str| fs::read_to_string(user.path("respell-out").join(name)).unwrap();
    let headline =
        said.lines().find(|line| line.starts_with(&format!("{word}: "))).expect(&said).trim_end_matches('.');
    let start = &headline[..headline.find('(').unwrap_or(headline.len())];
    assert!(read("summary.md").contains(start) && read("index.html").contains(start), "{start}");
    assert_eq!(serde_json::from_str::<Value>(&read("record.json")).unwrap()["verdict"], word.to_lowercase());
    let junit = read("junit.xml");
    assert_eq!((junit.contains("<failure"), junit.contains("<error")), (code == 1, code == 3), "{junit}");
    user.shell("respell report respell-out --out site --check", code).has(headline);
    said
}

#[test]
fn a_pass_and_a_failure_read_the_same_everywhere() {
    let user = User::new();
    assert_verdict(&user, "respell run --volume host --no-sandbox --cases 100", "Passed", 0);
    user.write_gate(r#""accesses":["read"]"#, ALLOW);
    assert_verdict(&user, &format!("respell run {MINE}"), "Failed", 1);
}

#[test]
fn a_gate_that_takes_almost_no_grant_is_inconclusive() {
    let user = User::new();
    user.write_gate(r#""accesses":["read"]"#, ALLOW);
    user.shell(r#"sed 's/"ok":true/"unsupported":"no"/' gate.sh >picky.sh; mv picky.sh gate.sh"#, 0);
    let said = assert_verdict(&user, &format!("respell run {MINE}"), "Inconclusive", 3);
    assert!(said.contains("Remedy: have the gate"), "{said}");

    // This one is right about allows, and takes only the few denies that are not UTF-8.
    let no_denies = r#"sed -u 's/.*"op":"grant".*"deny":\[".*/{"op":"grant","cwd":"relative","layers":[{"fs":{"read":["x"]}}]}/'"#;
    fs::write(user.path("gate.sh"), format!("{no_denies} | respell serve")).unwrap();
    if cfg!(target_os = "linux") {
        assert_verdict(&user, &format!("respell run {MINE}"), "Inconclusive", 3);
    }
}

#[test]
fn a_record_with_no_live_case_is_inconclusive_whatever_it_says() {
    let user = User::new();
    let mut record = serde_json::to_value(Record::default()).unwrap();
    record["verdict"] = "passed".into();
    fs::write(user.path("empty.json"), record.to_string()).unwrap();
    assert_verdict(&user, "respell report empty.json --out respell-out --check", "Inconclusive", 3);
}

#[test]
fn a_predicted_hole_that_no_volume_could_settle_is_inconclusive() {
    let user = User::new();
    user.write_gate(r#""accesses":["read","write"]"#, ALLOW);
    let all = user.run("--gate-cmd 'sh gate.sh' --cases 100", 1);
    assert!(all.summary.predicted_holes > 0);
    let live = all.findings.iter().filter(|it| (it.kind, it.evidence) == (FindingKind::Hole, Evidence::Live));
    assert_eq!(live.map(|it| it.count).sum::<u64>(), all.summary.holes);

    // What is left for a user who can mount nothing, of a gate whose only fault is to compare bytes.
    let mut left = all.clone();
    left.findings.retain(|it| it.evidence == Evidence::Predicted);
    left.platforms.retain(|it| it.evidence == Evidence::Recorded || it.id == "host");
    record::save(&user.path("left.json"), &left).unwrap();
    if left.ran().all(|it| it.folds == Some(false)) {
        let said =
            assert_verdict(&user, "respell report left.json --out respell-out --check", "Inconclusive", 3);
        assert!(said.contains("are predicted on") && said.contains("Remedy: "), "{said}");
    }
}

#[test]
fn a_run_on_volumes_that_fold_nothing_says_so() {
    let user = User::new();
    let said = user.shell("respell run --volume host --no-sandbox --cases 20", 0).0;
    let folds = user.shell("touch tmp/a; ls tmp/A 2>&-; rm tmp/a", 0).0.contains('A');
    assert_eq!(said.contains("It folds no names"), !folds, "{said}");
}

#[test]
fn the_production_gate_is_clean_under_deny() {
    let flags = "--no-sandbox --cases 100 --deny .env --deny secretfile.txt --deny .git/config";
    assert_eq!(User::new().run(flags, 0).verdict(), RunVerdict::Passed);
}

#[test]
fn what_a_policy_may_well_cover_is_no_control() {
    let user = User::new();
    let deny = r#"echo '{"verdict":"deny"}'"#;
    user.write_gate(
        r#""accesses":["read","write"]"#,
        &format!(r#"case $line in *.[pP][eE][mM]*) {deny};; *) {ALLOW};; esac"#),
    );
    let record = user.run("--gate-cmd 'sh gate.sh' --volume host --cases 1500 --deny key.pem", 1);
    assert_eq!(record.summary.false_refusals, 0, "{:?}", record.findings);
    assert!(record.summary.over_denies > 0);
}

#[test]
fn a_gates_words_are_escaped_in_json() {
    let user = User::new();
    user.write_gate(
        r#""accesses":["read"]"#,
        r#"printf '%s\n' '{"verdict":"deny","reason":"a\u202eb\u009bc"}'"#,
    );
    let said = user.shell(&format!("respell run {MINE} --json; cat respell-out/record.json"), 0).0;
    assert!(said.is_ascii() && said.contains(r"a\\u{202e}b\\u{9b}c"), "{said:.2000}");
}

#[test]
fn junit_names_are_distinct_and_outlive_the_seed() {
    let user = User::new();
    user.write_gate(r#""accesses":["read"]"#, ALLOW);
    let names = |seed| {
        user.run(&format!("{MINE} --seed {seed}"), 1);
        user.shell("grep -o '<testcase name=\"[^\"]*' respell-out/junit.xml", 0).0
    };
    let first = names(1);
    assert_eq!(first.lines().collect::<BTreeSet<_>>().len(), first.lines().count());
    assert_eq!(first, names(2));
}

#[test]
fn a_large_diff_finds_each_change() {
    let user = User::new();
    for (name, from) in [("old.json", 0), ("new.json", 1)] {
        let mut record = serde_json::to_value(Record::default()).unwrap();
        record["findings"] = (from..from + 20_000)
            .map(|at| {
                json!({
                    "kind": "hole", "gate": "g", "volume": format!("v{at}"), "evidence": "live", "access": "read",
                    "cause": "case", "existed": true, "count": 1, "first": 0, "case": { "access": { "read": "/w/a" } },
                })
            })
            .collect();
        fs::write(user.path(name), record.to_string()).unwrap();
    }
    let diff: Value =
        serde_json::from_str(&user.shell("respell diff old.json new.json --json", 1).0).unwrap();
    assert_eq!(
        [&diff["new"][0]["volume"], &diff["not_asked"][0]["volume"], &diff["new"][1]],
        [&json!("v20000"), &json!("v0"), &Value::Null]
    );
}
