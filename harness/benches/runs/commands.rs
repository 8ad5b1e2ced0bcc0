//! Starting, serving, and running cases.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use respell_gate::{Access, Context, FsRules, Gate, Grant};
use serde_json::json;

use crate::contest::{Contest, entrant};
use crate::{respell, running, succeed};

const CHECKS: usize = 50_000;
const CASES: usize = 10_000;

pub fn start_up(directory: &Path) -> Result<Contest> {
    fs::write(directory.join("grant.toml"), "[fs]\nwrite = ['cwd:']\ndeny = ['cwd:/.env', 'cwd:/.git']")?;
    let entrants = [
        ("--version", "--version"),
        ("key", "key .ENV"),
        ("check", "check --grant grant.toml write notes.txt"),
        ("explain", "explain Straße.txt STRASSE.TXT"),
        ("spellings", "spellings Straße.txt"),
        ("exec", "exec --volume simulated-windows -- true"),
    ];
    let entrants = entrants.map(|(name, words)| running(name, respell(directory, words))).into();
    Ok(Contest { title: "start-up".into(), items: 1, entrants })
}

/// Writes under ten denies, of which one in ten is refused.
pub fn protocol(directory: &Path) -> Result<Contest> {
    let deny: Vec<PathBuf> = (0..10).map(|n| directory.join(format!(".secret-{n}"))).collect();
    let name = |n: usize| if n.is_multiple_of(10) { ".SECRET-0".into() } else { format!("file-{n}") };
    let paths: Vec<PathBuf> = (0..CHECKS).map(|n| directory.join(name(n))).collect();
    let grant = json!({ "op": "grant", "cwd": directory, "layers": [{ "fs": { "write": [directory], "deny": deny } }] });
    let checks = paths.iter().map(|path| json!({ "op": "check", "access": "write", "path": path }));
    let requests = directory.join("requests");
    fs::write(
        &requests,
        [grant].into_iter().chain(checks).map(|line| format!("{line}\n")).collect::<String>(),
    )?;

    let rules = FsRules { read: vec![], write: vec![directory.into()], deny };
    let gate = Gate::load(&[Grant { fs: Some(rules), exec: None }], &Context::new(directory))?;
    let library = entrant("Gate::check", move |lap| {
        assert_eq!(paths.iter().filter(|path| gate.check(Access::Write, path).is_err()).count(), CHECKS / 10);
        lap();
    });
    let mut serve = respell(directory, "serve");
    let served = entrant("respell serve", move |lap| {
        succeed(serve.stdin(File::open(&requests).unwrap()));
        lap();
    });
    Ok(Contest { title: "the protocol".into(), items: CHECKS, entrants: vec![library, served] })
}

pub fn batching(directory: &Path) -> Contest {
    let run = |flag| respell(directory, &format!("run --volume host --sandbox bwrap --cases {CASES}{flag}"));
    let entrants =
        vec![running("many cases a child", run("")), running("one child a case", run(" --isolate"))];
    Contest { title: "batching under bwrap".into(), items: CASES, entrants }
}
