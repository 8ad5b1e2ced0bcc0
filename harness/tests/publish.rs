//! `report`, `diff` and `tables`, as a user calls them.
#![cfg_attr(not(unix), allow(unused_imports, dead_code, reason = "two tests need Unix"))]

mod published;

use std::fs::{self, File};
use std::io;
use std::process::Command;

use published::{AWKWARD_SHOWN, Desk, awkward_record, record_of};
use respell_corpus::Evidence;
use respell_platforms::{Skip, live};
use respell_reports::record::{self, Record};
use respell_reports::recording;
use respell_reports::scenarios::Scenarios;
use respell_reports::survey::{Decided, Survey, Verdict};
use serde_json::{Value, json};

fn recorded(id: &str) -> &'static str {
    recording::get(id.parse().unwrap()).unwrap().text()
}

/// A checkout with some of the committed recordings, and the committed cases.
fn checkout(ids: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("corpus/data/recordings/curated.json", Scenarios::committed().text().unwrap());
    ids.iter().for_each(|id| desk.write(&format!("corpus/data/recordings/{id}.sweep"), recorded(id)));
    desk
}

/// A claim from `survey.json` or `claims.json`.
fn claim(desk: &Desk, file: &str, id: &str) -> Decided {
    let survey: Survey = record::load(&desk.path(file)).unwrap();
    survey.claims.into_iter().find(|decided| decided.claim.id == id).unwrap()
}

/// ntfs-3g's recording under the id of Windows's own NTFS, to stand for one from that runner.
fn as_if_from_windows() -> String {
    recorded("ntfs-3g").replacen(r#""volume":"ntfs-3g""#, r#""volume":"ntfs""#, 1)
}

#[test]
fn what_the_design_record_gets_wrong_is_refuted_by_recordings() {
    let desk = checkout(&["tmpfs-casefold", "zfs-insensitive-none", "ntfs-3g"]);
    desk.respell("tables", 0);
    let claim = |id| claim(&desk, "reports/survey.json", id);
    for id in
        ["nothing-ignores", "casefold-is-d145", "key-casefold", "key-zfs", "key-invalid-bytes", "bwrap-mask"]
    {
        let decided = claim(id);
        let reading = decided.decisive().unwrap();
        assert_eq!((decided.verdict, reading.evidence), (Verdict::Refuted, Evidence::Recorded), "{id}");
        assert!(reading.subject.is_some(), "{id} has a witness");
    }
    let of_windows = claim("ntfs-dotless-i");
    assert_eq!(of_windows.verdict, Verdict::NotMeasured, "a Linux driver decides nothing about Windows");
    assert!(of_windows.decisive().unwrap().detail.ends_with("on Windows"));
    assert_eq!(of_windows.beside().unwrap().verdict, Verdict::Confirmed);
    assert_eq!(claim("zfs-upcases").verdict, Verdict::NotMeasured, "one dataset of five confirms nothing");

    let tables = desk.read("docs/tables.md");
    assert!(tables.contains("| tmpfs-casefold | `ntfs-3g`, by "), "casefold holds NTFS:\n{tables}");
    assert!(tables.contains("| `tmpfs-casefold` | 0 | "), "the shipped key splits nothing:\n{tables}");
}

#[test]
fn changing_a_recording_changes_the_tables() {
    let desk = checkout(&[]);
    let verdict_with = |recording: &str| {
        desk.write("corpus/data/recordings/ntfs.sweep", recording);
        assert!(desk.respell("tables --check", 1).contains("docs/claims.md differs"));
        desk.respell("tables", 0);
        claim(&desk, "reports/survey.json", "ntfs-dotless-i").verdict
    };
    let recording = as_if_from_windows();
    assert_eq!(verdict_with(&recording), Verdict::Confirmed);
    let trial = r#"{"first":"\\u{131}","second":"I","warm":"#;
    let changed = recording.replace(&format!(r#"{trial}"distinct""#), &format!(r#"{trial}"same""#));
    assert_eq!(verdict_with(&changed), Verdict::Refuted);
    assert!(desk.read("docs/claims.md").contains(r"**refuted** | `\u{131}` and `I` are one name (ntfs)"));

    desk.write("docs/claims.md", desk.read("docs/claims.md").replace('\n', "\r\n"));
    desk.respell("tables --check", 0);

    desk.write("old/ntfs.sweep", recording);
    assert!(
        desk.respell("diff old corpus/data/recordings", 1).contains(&format!(r#"ntfs + pair {trial}"same""#))
    );
}

#[test]
fn a_runners_cases_decide_its_claims_and_check_notices() {
    let desk = checkout(&[]);
    desk.write("nothing/record.json", record_of(json!([])));
    desk.respell("report nothing --out site --check", 3);
    let committed = claim(&desk, "site/claims.json", "seatbelt-canonical-only").verdict;
    for (admitted, verdict) in [(true, Verdict::Confirmed), (false, Verdict::Refuted)] {
        let cell = |id| {
            json!({
                "scenario": id, "volume": "apfs-ci", "sandbox": "seatbelt", "evidence": "live",
                "forbidden": false, "admitted": admitted,
            })
        };
        desk.write("mac/record.json", record_of(json!([cell("dotless-sibling"), cell("fullwidth-sibling")])));
        desk.respell("report mac --out site --check", if verdict == committed { 3 } else { 1 });
        let decided = claim(&desk, "site/claims.json", "seatbelt-canonical-only");
        assert_eq!((decided.verdict, decided.decisive().unwrap().evidence), (verdict, Evidence::Live));
    }
    desk.respell("tables --record-cases mac", 0);
    let decided = claim(&desk, "reports/survey.json", "seatbelt-canonical-only");
    assert_eq!(
        (decided.verdict, decided.decisive().unwrap().evidence),
        (Verdict::Refuted, Evidence::Recorded)
    );
}

#[test]
fn a_fresh_recording_comes_before_the_embedded_ones() {
    let fresh = [recording::Recording::parse(&as_if_from_windows()).unwrap()];
    let sources = respell::internal::over_embedded(&fresh);
    let evidence = |id| sources.iter().find(|(recording, _)| recording.id() == id).map(|source| source.1);
    assert_eq!([evidence("ntfs"), evidence("ntfs-3g")], [Some(Evidence::Live), Some(Evidence::Recorded)]);

    let quick = recorded("ntfs-3g").replacen(r#""depth":"full""#, r#""depth":"quick""#, 1);
    let drifted = quick.replacen("each 0041..005A 0061..007A\n", "", 1);
    for (text, expected) in [(quick, Evidence::Recorded), (drifted, Evidence::Live)] {
        let fresh = [recording::Recording::parse(&text).unwrap()];
        let sources = respell::internal::over_embedded(&fresh);
        let used: Vec<_> = sources.iter().filter(|it| it.0.id() == "ntfs-3g").map(|it| it.1).collect();
        assert_eq!(used, [expected]);
    }
}

#[test]
fn shards_merge_into_the_whole_run() {
    let desk = Desk::new();
    let run = "run --volume host --no-sandbox --cases 60 --out";
    assert!(desk.respell(&format!("{run} whole"), 0).contains("index.html"));
    desk.respell(&format!("{run} a --shard 1/2"), 0);
    desk.respell(&format!("{run} b --shard 2/2"), 0);
    desk.respell("report a b ./a --out merged", 0);
    let [whole, merged] =
        ["whole", "merged"].map(|it| record::load::<Record>(&desk.path(it).join("record.json")).unwrap());
    assert_eq!(merged.summary, whole.summary);
    assert_eq!(desk.respell("diff whole merged", 0), "No difference.\n");
    assert!(
        desk.read("whole/index.html")
            .contains(&format!("Passed: no hole in {} live cases", whole.summary.live_cases))
    );
    assert!(
        desk.read("merged/junit.xml")
            .contains(r#"<testsuites name="respell" tests="1" skipped="0" failures="0""#)
    );
    assert!(desk.respell("report a b --out a", 2).contains("would be lost"));
}

#[test]
fn a_finding_is_gone_only_if_it_was_asked_again() {
    let desk = Desk::new();
    let mut record = awkward_record();
    desk.write("old.json", &record);
    record["findings"] = json!([]);
    desk.write("mended.json", &record);
    record["platforms"][0]["evidence"] = "skipped".into();
    desk.write("skipped.json", &record);
    let counts = |line| {
        let diff: Value = serde_json::from_str(&desk.respell(line, 1)).unwrap();
        ["new", "gone", "not_asked", "platforms"].map(|part| diff[part].as_array().unwrap().len())
    };
    assert_eq!(counts("diff old.json mended.json --json"), [0, 2, 0, 0]);
    assert_eq!(counts("diff mended.json old.json --json"), [2, 0, 0, 0]);
    assert_eq!(counts("diff old.json skipped.json --json"), [0, 0, 2, 1]);
}

#[test]
fn awkward_text_stays_visible_text() {
    let desk = Desk::new();
    desk.write("empty.json", record_of(json!([])));
    desk.write("awkward.json", awkward_record());
    let terminal = desk.respell("report awkward.json --out site --check", 1)
        + &desk.respell("diff empty.json awkward.json", 1);
    assert!(terminal.contains(AWKWARD_SHOWN), "{terminal}");

    let markup = [
        "index.html",
        "junit.xml",
        "report/findings.html",
        "report/scenarios.html",
        "report/cases.html",
        "report/claims.html",
    ];
    let markup = markup.map(|file| desk.read(&format!("site/{file}")));
    let escaped =
        AWKWARD_SHOWN.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    for text in &markup {
        assert!(text.contains(&escaped) && !text.contains("<script>"), "{text:.300}");
    }
    let markdown = desk.read("site/summary.md");
    assert!(markdown.contains(&format!("| `` {} `` |", AWKWARD_SHOWN.replace('|', r"\|"))), "{markdown}");
    assert!(markdown.contains(r"Skipped: \<script\>alert(1)\</script\>|\`\\u{202e}\\u{a}"), "{markdown}");
    for text in markup.iter().chain([&markdown, &terminal]) {
        assert!(!text.contains(['\u{202e}', '\x1b']), "{text:.300}");
    }
    assert!(
        markup[1].contains(r#"tests="2" skipped="1" failures="1""#) && markup[1].contains("<skipped "),
        "{}",
        markup[1]
    );
}

#[test]
fn bad_input_is_named_and_nothing_is_lost() {
    let desk = Desk::new();
    let whole = awkward_record().to_string();
    desk.write("cut/record.json", &whole[..whole.find("findings").unwrap()]);
    desk.write("newer/record.json", r#"{"format":2}"#);
    desk.write("empty/notes.txt", "");
    desk.write("cut-sweep/a.sweep", recorded("ntfs-3g").replace("[end]", ""));
    desk.write("odd-id/a.sweep", recorded("ntfs-3g").replacen("ntfs-3g", "../odd", 1));
    for (input, cause) in [
        ("cut", "cut short"),
        ("newer", "has format 2"),
        ("empty", "holds no record.json"),
        ("absent", "cannot read absent"),
        ("cut-sweep", "cut short"),
        ("odd-id", "only letters"),
    ] {
        for line in [format!("report {input} --out site"), format!("diff {input} {input}")] {
            let said = desk.respell(&line, 2);
            assert!(
                said.contains(cause) && said.contains(input) && said.lines().count() == 1,
                "{line}: {said}"
            );
        }
    }
    assert!(!desk.path("site").exists());
    assert!(desk.respell("tables", 2).contains("in a checkout"));
}

#[cfg(unix)]
#[test]
fn a_record_is_replaced_whole_and_never_written_in_place() {
    let desk = Desk::new();
    desk.write("out/record.json", "the old one");
    let reader = File::open(desk.path("out/record.json")).unwrap();
    record::save(&desk.path("out/record.json"), &Record::default()).unwrap();
    assert_eq!(io::read_to_string(reader).unwrap(), "the old one");
    assert_eq!(record::load::<Record>(&desk.path("out/record.json")).unwrap(), Record::default());
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 1);
}

/// Prints, for each line of a file, whether the schema's part accepts it.
const VALIDATE: &str = r##"
import json, sys, jsonschema
schema = json.load(open(sys.argv[1], encoding="utf-8"))
jsonschema.Draft202012Validator.check_schema(schema)
part = {"$defs": schema["$defs"], "$ref": "#/$defs/" + sys.argv[2]} if sys.argv[2] else schema
for line in open(sys.argv[3], encoding="utf-8"):
    error = next(jsonschema.Draft202012Validator(part).iter_errors(json.loads(line)), None)
    print(f"{list(error.path)}: {error.message[:300]}" if error else "valid")
"##;

#[cfg(unix)]
#[test]
fn real_records_and_protocol_lines_fit_the_schemas() {
    let found = Command::new("python3")
        .args(["-c", "import jsonschema"])
        .output()
        .is_ok_and(|it| it.status.success());
    let skip = Skip::new("Python has no jsonschema", "install python3-jsonschema");
    let Some(()) = live("jsonschema", found.then_some(()).ok_or(skip)) else { return };
    let desk = Desk::new();
    let verdicts = |schema: &str, part: &str, file: &str| {
        let schema = format!("{}/../docs/schema/{schema}.json", env!("CARGO_MANIFEST_DIR"));
        let output = Command::new("python3")
            .args(["-c", VALIDATE, &schema, part])
            .arg(desk.path(file))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let mut verdicts: Vec<_> =
            String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect();
        verdicts.dedup();
        verdicts
    };

    let tap = format!(
        "tee -a {0}/requests | {1} serve | tee -a {0}/answers",
        desk.path("").display(),
        env!("CARGO_BIN_EXE_respell")
    );
    desk.write("tap", format!("#!/bin/sh\n{tap}\n"));
    fs::set_permissions(desk.path("tap"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    desk.respell("run --volume host --cases 0 --gate-cmd ./tap --out served", 0);
    assert_eq!(verdicts("protocol", "request", "requests"), ["valid"]);
    assert_eq!(verdicts("protocol", "answer", "answers"), ["valid"]);
    assert!(!verdicts("protocol", "answer", "requests").contains(&"valid".into()));

    desk.respell("run --volume host --cases 0 --out clean", 0);
    desk.respell("run --volume host --cases 300 --gate links-not-followed --out failing", 1);
    let [clean, failing] =
        ["clean", "failing"].map(|it| desk.read(&format!("{it}/record.json")).replace('\n', ""));
    desk.write("records", format!("{clean}\n{failing}\n{}\n", clean.replace(r#""live""#, r#""guessed""#)));
    let verdicts = verdicts("record", "", "records");
    assert!(verdicts.len() == 2 && verdicts[0] == "valid" && verdicts[1].contains("guessed"), "{verdicts:?}");
}
