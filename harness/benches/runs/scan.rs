//! `respell scan`, beside the checks that people use today. Those compare by case alone.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::contest::{Contest, Entrant, entrant};

const MIXED: usize = 1_000_000;

/// The list of paths in the file that `RESPELL_NAMES` names, such as `tar -tf` gives of Linux's source.
pub fn listed(directory: &Path) -> Result<Contest> {
    let Some(file) = std::env::var_os("RESPELL_NAMES") else {
        return Ok(Contest {
            title: "scan: set RESPELL_NAMES to a list of paths".into(),
            items: 1,
            entrants: vec![],
        });
    };
    let names = fs::read_to_string(file)?;
    contest(
        "RESPELL_NAMES",
        &directory.join("listed"),
        names.lines().filter(|it| !it.ends_with('/')).collect(),
    )
}

/// Paths in no order, four deep, with one name in five beyond ASCII.
pub fn mixed(directory: &Path) -> Result<Contest> {
    let ascii = ["index", "README", "main", "Makefile", "test_utils", "config", "LICENSE", "AppDelegate"];
    let others = [
        "r\u{e9}sum\u{e9}",
        "Stra\u{df}e",
        "\u{41e}\u{442}\u{447}\u{451}\u{442}",
        "\u{5199}\u{771f}",
        "\u{d55c}\u{ae00}",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut word = move || {
        if rng.u8(..5) == 0 { others[rng.usize(..others.len())] } else { ascii[rng.usize(..ascii.len())] }
    };
    let directories: Vec<_> =
        (0..MIXED / 20).map(|n| format!("{}/{}{}/{}{n}", word(), word(), n % 50, word())).collect();
    let mut paths: Vec<_> =
        (0..MIXED).map(|n| format!("{}/{}-{n}.txt", directories[n / 20], word())).collect();
    fastrand::Rng::with_seed(2).shuffle(&mut paths);
    contest("a million mixed names", &directory.join("mixed"), paths.iter().map(String::as_str).collect())
}

/// Each entrant reads the same paths: from a file, or from the index of a repository.
fn contest(title: &str, directory: &Path, paths: Vec<&str>) -> Result<Contest> {
    fs::create_dir(directory)?;
    fs::write(directory.join("names"), paths.join("\n") + "\n")?;
    let stage = r#"git init -q . && sed "s/^/100644 $(git hash-object -w /dev/null)	/" names | LC_ALL=C sort |
                   git update-index --index-info"#;
    ensure!(
        shell(directory, stage).status().context("cannot run sh")?.success(),
        "git cannot stage the names"
    );
    let respell = env!("CARGO_BIN_EXE_respell");
    let mut entrants = vec![
        timed("scan -", directory, &format!("'{respell}' scan -")),
        timed("sort -f | uniq -di", directory, "export LC_ALL=C.UTF-8; sort -f | uniq -di"),
        timed("the same, LC_ALL=C", directory, "export LC_ALL=C; sort -f | uniq -di"),
        timed("scan, of git's index", directory, &format!("'{respell}' scan")),
    ];
    // From PyPI's pre-commit-hooks. With no file named, it checks those that are staged.
    if shell(directory, "command -v check-case-conflict").status()?.success() {
        entrants.push(timed("check-case-conflict", directory, "check-case-conflict"));
    }
    Ok(Contest { title: format!("scan: {title}"), items: paths.len(), entrants })
}

fn shell(directory: &Path, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(directory).stdout(Stdio::null());
    command
}

fn timed(name: &str, directory: &Path, line: &str) -> Entrant {
    let (mut command, names) = (shell(directory, line), directory.join("names"));
    entrant(name, move |lap| {
        let code = command.stdin(File::open(&names).unwrap()).status().unwrap().code();
        assert!(matches!(code, Some(0 | 1)), "{command:?}");
        lap();
    })
}
