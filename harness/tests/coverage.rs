//! A clean run means something: what a run covers, and the wrong gates that it must fail.

use std::process::Command;

use respell_platforms::{live, volume};
use respell_reports::record::{Coverage, Record};
use serde_json::Value;

fn respell<T: serde::de::DeserializeOwned>(line: &str, code: i32) -> T {
    let dir = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_respell"));
    let output = command.args(line.split(' ')).arg("--json").current_dir(dir.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{line}: {:.3000}", format!("{output:?}"));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn has_volume(id: &str) -> bool {
    cfg!(target_os = "linux") && live(id, volume::named(id).unwrap().native()).is_some()
}

fn coverage(record: &Record) -> &Coverage {
    record.platforms.iter().find_map(|platform| platform.coverage.as_ref()).unwrap()
}

#[test]
fn each_fault_that_needs_no_guest_is_caught_and_told_by_its_cause() {
    let mut causes = std::collections::BTreeMap::new();
    for id in ["host", "ntfs-3g", "simulated-ntfs-8dot3"].into_iter().filter(|id| has_volume(id)) {
        let report: Value = respell(&format!("selftest --volume {id} --derived 10"), 0);
        assert_eq!(report["derived"].as_array().unwrap().len(), if id == "host" { 10 } else { 0 });
        for row in report["faults"].as_array().unwrap() {
            causes.insert(row["fault"].as_str().unwrap().to_owned(), row["finding"]["cause"].to_string());
        }
    }
    for (fault, cause) in [
        ("one-level-below", "depth"),
        ("dot-files-below", "odd-name"),
        ("line-break-below", "odd-name"),
        ("denies-in-cwd-only", "outside-cwd"),
        ("rules-as-patterns", "odd-name"),
        ("splits-on-backslash", "odd-name"),
        ("percent-decodes", "odd-name"),
        ("separators-kept", "separator"),
        ("dangling-out-of-allow", "link+outside-allow"),
        ("refuses-two-dots", "odd-name"),
        ("refuses-tilde-digit", "odd-name"),
        ("denies-as-prefixes", "near-miss"),
        ("first-short-name-only", "alias"),
        ("links-as-stored", "link+link-spelling"),
    ] {
        assert!(causes.get(fault).is_none_or(|found| found.contains(cause)), "{fault}: {}", causes[fault]);
    }
    assert!(causes.len() > 30 || !cfg!(target_os = "linux"));
}

#[test]
fn a_gate_that_misses_one_code_point_fails_by_that_one() {
    if has_volume("simulated-hfsplus") {
        let record: Record =
            respell("run --volume simulated-hfsplus --gate code-point-206b --deny .env --cases 1000", 1);
        let asked = Vec::from_iter(record.failing().map(|finding| finding.case.access.target().to_string()));
        assert_eq!(asked, [r"/w/.\u{206b}env"]);
        assert_eq!(coverage(&record).classes_asked, coverage(&record).classes_known);
    }
}

#[test]
fn a_quick_run_says_what_it_left_out() {
    if has_volume("simulated-ntfs") {
        let record: Record = respell("run --volume simulated-ntfs --cases 200", 0);
        let Coverage { classes_known, classes_asked, lacking, .. } = coverage(&record);
        assert_eq!((*classes_known, *classes_asked), (1646, 50));
        assert!(lacking.contains("ignorable") && !lacking.contains("case"), "{lacking:?}");
    }
}
