//! `run` and `replay`, as a user calls them.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Output};

use respell_corpus::{Case, Evidence, Residual};
use respell_platforms::volume::{self, Availability};
use respell_platforms::{live, sandbox};
use respell_reports::record::{self, FindingKind, Record};
use serde_json::json;
use tempfile::TempDir;

/// A working directory to call `respell` in.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn respell(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_respell"));
        command
            .args(line.split(' '))
            .current_dir(self.0.path())
            .env_remove("RESPELL_EXPECT")
            .output()
            .unwrap()
    }

    fn json<T: serde::de::DeserializeOwned>(&self, line: &str, code: i32) -> T {
        let output = self.respell(&format!("{line} --json"));
        let said = [&output.stderr, &output.stdout].map(|said| String::from_utf8_lossy(said));
        assert_eq!(output.status.code(), Some(code), "{line}: {}{:.6000}", said[0], said[1]);
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The one line that a command fails with.
    fn error(&self, line: &str, code: i32) -> String {
        let output = self.respell(line);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), stderr.lines().count()), (Some(code), 1), "{line}: {stderr}");
        stderr
    }
}

fn has_volume(id: &str) -> bool {
    live(id, volume::named(id).unwrap().native()).is_some()
}

fn has_linux_sandboxes() -> bool {
    ["bwrap", "landlock"]
        .into_iter()
        .all(|id| live(id, sandbox::matching(id).unwrap()[0].support()).is_some())
}

fn residuals(record: &Record) -> BTreeSet<Residual> {
    record.findings.iter().filter_map(|finding| finding.residual).collect()
}

#[test]
fn a_default_run_is_clean_and_accounts_for_every_platform() {
    let shell = Shell::new();
    let record: Record = shell.json("run --cases 200", 0);
    assert!(record.summary.live_cases >= 150, "{:?}", record.summary);
    assert_eq!(record::load::<Record>(&shell.0.path().join("respell-out/record.json")).unwrap(), record);
    for volume in volume::all() {
        let platform = record.platforms.iter().find(|platform| platform.id == volume.id().as_str()).unwrap();
        let is_live = volume.availability() == Availability::Native;
        assert_eq!(
            (platform.evidence == Evidence::Live, platform.skipped.is_none()),
            (is_live, is_live),
            "{platform:?}"
        );
    }
}

#[test]
fn every_residual_of_a_linux_host_has_a_live_witness() {
    use Residual::*;

    if cfg!(target_os = "linux") && has_linux_sandboxes() {
        let shown = residuals(
            &Shell::new().json("run --volume host --sandbox bwrap --sandbox landlock --cases 0", 0),
        );
        let expected = [
            AbsentAllow,
            AbsentDeny,
            AllowRoot,
            Copy,
            DenyBelowAllow,
            DistinctSibling,
            Interpreter,
            KernelJudgesObjects,
            MaskDetached,
            MaskOnTheWay,
            MountBoundary,
            NameReplaced,
            OtherName,
            RuntimePaths,
            UnboundLink,
            UnboundPath,
        ];
        assert_eq!(shown, expected.into());
    }
}

#[test]
fn the_production_gate_holds_on_folding_volumes_and_the_sandboxes_do_as_predicted() {
    for id in ["ntfs-3g", "exfat-fuse"].into_iter().filter(|id| has_volume(id) && has_linux_sandboxes()) {
        let record: Record = Shell::new()
            .json(&format!("run --volume {id} --sandbox bwrap --sandbox landlock --cases 600"), 0);
        assert!(record.summary.respelled_or_linked * 5 >= record.summary.live_cases, "{:?}", record.summary);
        assert!(residuals(&record).is_superset(&[Residual::AbsentDeny, Residual::MaskOneSpelling].into()));
    }
}

#[test]
fn the_production_gate_holds_where_lookups_go_stale() {
    let zfs = volume::named("zfs-sensitive-formD").unwrap();
    if live(zfs.id(), respell_platforms::guest::check(zfs.id())).is_some() {
        let record: Record = Shell::new().json("run --volume zfs-sensitive-formD --no-sandbox --cases 0", 0);
        let stale = record.scenarios.iter().filter(|cell| cell.scenario.starts_with("stale-"));
        let seen: Vec<_> = stale.map(|cell| (cell.ruling.forbidden, cell.ruling.admitted)).collect();
        assert_eq!(seen, [(Some(true), Some(false)); 3]);
    }
}

#[test]
fn comparing_bytes_loses_an_absent_env_and_the_finding_replays() {
    if !has_volume("ntfs-3g") {
        return;
    }
    let shell = Shell::new();
    let run = "run --volume ntfs-3g --gate bytes --cases 300 --seed 5";
    let record: Record = shell.json(run, 1);
    let story = json!({
        "grant": [{ "fs": { "write": ["/w"], "deny": ["/w/.env"] } }],
        "access": { "create": "/w/.ENV" },
    });
    let finding = &record.findings[0];
    assert_eq!(
        (finding.kind, &finding.case),
        (FindingKind::Hole, &serde_json::from_value::<Case>(story).unwrap())
    );
    assert_eq!(shell.json::<Record>(run, 1), record, "the same seed gives the same record");

    let replay = format!("replay respell-out/{}", finding.file_name().display());
    assert_eq!(shell.json::<Record>(&replay, 1).findings[0].case, finding.case);
    assert_eq!(shell.json::<Record>(&format!("{replay} --gate production"), 0).summary.live_cases, 1);
}

#[test]
fn cases_come_to_the_same_alone_as_in_batches() {
    let run = |flags| Shell::new().json::<Record>(&format!("run --volume host --cases 100{flags}"), 0);
    assert_eq!(run(" --isolate"), run(""));
}

#[test]
fn bad_input_is_one_line_that_names_the_cause() {
    let shell = Shell::new();
    fs::write(shell.0.path().join("cut.json"), r#"{"format": 1, "kind": "ho"#).unwrap();
    fs::write(shell.0.path().join("newer.json"), r#"{"format": 2}"#).unwrap();
    for (line, cause) in [
        ("run --volume ext5", "unknown volume 'ext5'"),
        ("run --sandbox jail", "unknown sandbox 'jail'"),
        ("run --gate moat", "unknown gate 'moat'"),
        ("run --dir absent", "absent"),
        ("run --dir cut.json", "cut.json"),
        ("run --out cut.json/out", "cannot write to cut.json/out"),
        ("replay absent.json", "absent.json"),
        ("replay cut.json", "cut short"),
        ("replay newer.json", "format 2"),
    ] {
        let said = shell.error(line, 2);
        assert!(said.contains(cause), "{line}: {said}");
    }
    assert_eq!(shell.0.path().read_dir().unwrap().count(), 2, "a refused run writes nothing");
}

#[test]
fn what_is_named_must_run() {
    let foreign = if cfg!(windows) { "apfs-ci" } else { "ntfs-8dot3" };
    let said = Shell::new().error(&format!("run --volume {foreign}"), 3);
    assert!(said.contains(&format!("{foreign} cannot run here")), "{said}");
}
