//! The scripts of `harness/adapters/`, against the real programs, and launchers in general.
#![cfg(unix)]

mod user;

use std::collections::BTreeSet;
use std::fs;

use respell_platforms::tool::Tool;
use respell_platforms::{Skip, live, sandbox, volume};
use respell_reports::record::{FindingKind, Record};
use user::{ALLOW, User};

fn has(program: &str) -> bool {
    let found = Tool::find(program).map_err(|error| Skip::new(error.to_string(), "put it on PATH"));
    live(program, found).is_some()
}

/// A volume that folds case if one can be mounted, and whether it can.
fn best_volume() -> (&'static str, bool) {
    live("ntfs-3g", volume::named("ntfs-3g").unwrap().native()).map_or(("host", false), |_| ("ntfs-3g", true))
}

fn user_with_examples() -> User {
    let user = User::new();
    user.shell(&format!("cp -R {}/adapters/. .", shlex::try_quote(env!("CARGO_MANIFEST_DIR")).unwrap()), 0);
    user
}

/// The causes of the holes, once each finding's reproducer is known to have shown it.
fn confirmed_holes(record: &Record) -> BTreeSet<String> {
    for finding in record.findings.iter().filter(|finding| finding.fails()) {
        assert_eq!(finding.reproduced, Some(true), "{}", finding.reproducer);
    }
    let holes = record.findings.iter().filter(|finding| finding.kind == FindingKind::Hole);
    holes.map(|finding| finding.root_cause()).collect()
}

/// What an adapter's program gets wrong depends on its release. That it is really asked does not.
fn try_adapter(id: &str, cases: u32) {
    let user = User::new();
    let flags = format!(
        "--gate {id} --volume {} --cases {cases} --timeout 60 --write-baseline known.json",
        best_volume().0
    );
    let record = user.run(&flags, 0);
    let admitted = |admitted| record.scenarios.iter().any(|cell| cell.ruling.admitted == Some(admitted));
    assert!(admitted(true) && admitted(false) && record.gates[0].version.contains('.'));
    for finding in record.findings.iter().filter(|finding| finding.kind.fails()) {
        assert_eq!(finding.reproduced, Some(true), "{}", finding.reproducer);
        assert!(finding.kind != FindingKind::Hole || !finding.cause.0.is_empty(), "{finding:?}");
    }
}

#[test]
fn deno_is_asked() {
    if has("deno") {
        try_adapter("deno", 0);
    }
}

#[test]
fn node_is_asked() {
    if has("node") {
        try_adapter("node", 20);
    }
}

#[test]
fn ral_is_asked() {
    if has("ral") && has("python3") {
        try_adapter("ral", 0);
    }
}

#[test]
fn the_python_gate_goes_from_wrong_to_clean() {
    if !has("python3") {
        return;
    }
    let (user, (volume, folds)) = (user_with_examples(), best_volume());
    let flags = format!("--volume {volume} --cases 600 --timeout 60");
    let holes = confirmed_holes(&user.run(&format!("--gate-cmd 'python3 python/first_try.py' {flags}"), 1));
    assert!(holes.contains("link") && holes.contains("case") == folds, "{holes:?}");
    user.shell("respell key --emit python >python/collision_key.py", 0);
    user.run(&format!("--gate-cmd 'python3 python/mended.py' {flags}"), 0);
}

#[test]
fn the_mended_javascript_gate_is_clean() {
    if has("node") {
        let user = user_with_examples();
        user.shell("respell key --emit javascript >javascript/collision_key.mjs", 0);
        user.run(
            &format!(
                "--gate-cmd 'node javascript/mended.mjs' --volume {} --cases 300 --timeout 60",
                best_volume().0
            ),
            0,
        );
    }
}

#[test]
fn the_example_launchers_holes_are_found() {
    if !has("python3") || live("bwrap", sandbox::matching("bwrap").unwrap()[0].support()).is_none() {
        return;
    }
    let (user, (volume, folds)) = (user_with_examples(), best_volume());
    let launcher = "--sandbox-cmd 'python3 bwrap_launcher.py' --timeout 60";
    let record = user.run(&format!("{launcher} --volume {volume} --cases 0"), 1);
    let holes = confirmed_holes(&record);
    assert!(holes.contains("name-replaced") && holes.contains("mask-one-spelling") == folds, "{holes:?}");
    assert!(
        record.findings.iter().filter(|finding| finding.fails()).all(|finding| finding.residual.is_some())
    );

    let replay = format!("respell replay respell-out/{}", record.findings[0].file_name().display());
    user.shell(&replay, 2).has("--sandbox-cmd");
    user.shell(&format!("{replay} {launcher}"), 1).has("sandbox-cmd admits");
}

#[test]
fn a_launcher_that_confines_nothing_fails_and_a_broken_one_ends_the_run() {
    let user = User::new();
    let launcher = |script: &str| fs::write(user.path("launch.sh"), script).unwrap();
    let flags = "--sandbox-cmd 'sh launch.sh' --volume host --cases 0";
    launcher(r#"shift 2; exec "$@""#);
    let holes = confirmed_holes(&user.run(flags, 1));
    assert!(holes.contains("plain"), "{holes:?}");

    user.write_gate(r#""accesses":["read"]"#, ALLOW);
    let both = user.run(&format!("{flags} --gate-cmd 'sh gate.sh'"), 1);
    let judges: BTreeSet<_> = both.findings.iter().map(|finding| finding.judge.id()).collect();
    assert_eq!(judges, ["mine", "sandbox-cmd"].into());

    for (fault, cause) in
        [("exit 4", "exit status: 4"), ("sleep 60", "no answer in 2 s"), ("yes", "no sense")]
    {
        launcher(&format!("echo last words >&2; {fault}"));
        user.shell(&format!("respell run {flags} --timeout 2"), 3)
            .has(cause)
            .has("last words")
            .has(r#""layers""#);
        assert_eq!(user.path("tmp").read_dir().unwrap().count(), 0, "{fault}");
    }
}

#[test]
fn a_grant_that_a_launcher_rejects_costs_only_its_own_cases() {
    let user = User::new();
    let flags = "--sandbox-cmd 'sh launch.sh' --volume host --cases 100";
    fs::write(user.path("launch.sh"), r#"grep -qi secrets "$1" && exit 9; shift 2; exec "$@""#).unwrap();
    let said = user.shell(&format!("respell run {flags}"), 1);
    said.has("whose grant it did not take").has(r#"Tested: launcher "sh launch.sh""#);
    assert!(!said.0.contains("gate production"), "{}", said.0);

    fs::write(user.path("launch.sh"), r#"grep -q '"deny":\[\]' "$1" || exit 9; shift 2; exec "$@""#).unwrap();
    user.shell(&format!("respell run {flags} --deny .env"), 3).has("Inconclusive");
}

#[test]
fn a_launchers_hole_is_named_by_what_it_did() {
    let has_bwrap = live("bwrap", sandbox::matching("bwrap").unwrap()[0].support()).is_some();
    if !has("python3")
        || !has_bwrap
        || live("exfat-fuse", volume::named("exfat-fuse").unwrap().native()).is_none()
    {
        return;
    }
    let user = user_with_examples();
    // This one masks a deny that is absent too.
    user.shell(
        "sed -i 's/elif os.path.exists(path):/elif os.path.isdir(os.path.dirname(path)):/' bwrap_launcher.py",
        0,
    );
    let finding = r#"{"format":1,"kind":"hole","sandbox":"sandbox-cmd","volume":"exfat-fuse","evidence":"live",
        "access":"write","cause":"case","existed":false,"count":1,"first":0,
        "case":{"grant":[{"fs":{"write":["/w"],"deny":["/w/.env"]}}],"access":{"create":"/w/.ENV"}}}"#;
    fs::write(user.path("finding.json"), finding).unwrap();
    user.shell("respell replay finding.json --sandbox-cmd 'python3 bwrap_launcher.py' --timeout 60", 1)
        .has("cause: mask-one-spelling")
        .has("no mask holds under every spelling");
}
