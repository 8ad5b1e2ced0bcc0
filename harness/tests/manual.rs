//! The commands of the README and the guides, run as they are printed.
#![cfg(target_os = "linux")]

#[expect(dead_code, reason = "these gates are the manual's own")]
mod user;

use std::fs;

use respell_platforms::tool::Tool;
use respell_platforms::{Skip, live, sandbox, volume};
use user::User;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A line with one of these needs a guest, root, a share, a build, or a program that the tests do not install.
const NOT_RUN: [&str; 9] = [
    "--all",
    "ntfs-3g",
    "/mnt/share",
    "cargo ",
    "npm ",
    "vite ",
    "caddy ",
    "mcp-server-filesystem",
    "respell setup",
];

/// Where a `sh` block leaves a run's size to the defaults, this makes it small.
const SMALL_RUNS: &str = r#"respell() {
    case "$*" in
      run*--volume* | run*--dir*) command respell "$@" --cases 20 ;;
      run*) command respell "$@" --cases 20 --volume host ;;
      *) command respell "$@" ;;
    esac
}"#;

/// A `console` block's commands must print what it shows, where `...` stands for any text.
fn follow(page: &str) {
    let found =
        |program| live(program, Tool::find(program).map_err(|it| Skip::new(it.to_string(), "install it")));
    let has_bwrap = live("bwrap", sandbox::matching("bwrap").unwrap()[0].support()).is_some();
    let simulated = volume::named("simulated-macos").unwrap();
    if !has_bwrap
        || found("python3").and(found("git")).is_none()
        || live(simulated.id(), simulated.native()).is_none()
    {
        return;
    }
    let user = User::new();
    let adapters = shlex::try_quote(CHECKOUT).unwrap();
    user.shell(&format!("mkdir harness; cp -R {adapters}/harness/adapters harness; git init -q ."), 0);
    user.shell("echo 'exec python3 harness/adapters/python/first_try.py' >gate; sed -i '1i#!/bin/sh' gate; chmod +x gate", 0);

    let (text, mut commands) = (fs::read_to_string(format!("{CHECKOUT}/{page}")).unwrap(), 0);
    for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        let steps: Vec<(String, &str)> = match language {
            "sh" => block.lines().map(|line| (format!("{SMALL_RUNS}\n{line}"), "")).collect(),
            "console" => block[2..]
                .split("\n$ ")
                .map(|step| step.split_once('\n').unwrap_or((step, "")))
                .map(|(line, shown)| (line.into(), shown))
                .collect(),
            _ => continue,
        };
        for (line, shown) in
            steps.into_iter().filter(|(line, _)| !NOT_RUN.iter().any(|word| line.contains(word)))
        {
            let said = user.shell(&format!("{line}\n[ $? -le 1 ]"), 0);
            shown.lines().flat_map(|line| line.split("...")).for_each(|piece| _ = said.has(piece));
            commands += 1;
        }
    }
    assert!(commands > 0, "{page}");
}

#[test]
fn the_readme() {
    follow("README.md");
}

#[test]
fn the_guide_for_gates() {
    follow("docs/test-your-gate.md");
}

#[test]
fn the_other_guides() {
    ["test-a-program", "run", "record", "exec", "scan"]
        .into_iter()
        .for_each(|page| follow(&format!("docs/{page}.md")));
}
