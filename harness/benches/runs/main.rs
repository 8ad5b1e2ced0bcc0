//! The `respell` command, beside plainer ways to do its work.
//!
//! `cargo bench --bench runs -- WORD` runs the contests whose names hold the word.

mod commands;
#[path = "../contest/mod.rs"]
mod contest;
mod scan;
mod simulated;
mod sweep;

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;

fn main() -> Result<()> {
    if respell_platforms::guest::inside() {
        return sweep::plain_loop();
    }
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    // Some take long to prepare, so each is made only if it is wanted.
    let contests: [(_, &dyn Fn() -> Result<_>, _); _] = [
        ("start-up", &|| commands::start_up(directory), 20),
        ("protocol", &|| commands::protocol(directory), 5),
        ("scan-listed", &|| scan::listed(directory), 5),
        ("scan-mixed", &|| scan::mixed(directory), 3),
        ("batching", &|| Ok(commands::batching(directory)), 3),
        ("sweep", &|| Ok(sweep::contest(directory)), 1),
        ("simulated-cases", &|| Ok(simulated::cases(directory)), 1),
        ("simulated-tree", &|| simulated::tree(directory), 3),
        ("simulated-lookups", &simulated::lookups, 20),
    ];
    for (_, contest, rounds) in contests.into_iter().filter(|(name, ..)| name.contains(&word)) {
        contest::print_ratios(contest()?, rounds)?;
    }
    Ok(())
}

/// `respell` with these words, in `directory`.
fn respell(directory: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_respell"));
    command.args(words.split(' ')).current_dir(directory).stdout(Stdio::null());
    command
}

fn succeed(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

fn running(name: &str, mut command: Command) -> contest::Entrant {
    contest::entrant(name, move |lap| {
        succeed(&mut command);
        lap();
    })
}
