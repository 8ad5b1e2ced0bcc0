//! A full sweep of casefolded ext4, beside the plainest loop that asks the kernel as much.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use respell_platforms::Scratch;
use respell_platforms::guest::{self, Job};
use respell_platforms::tool::Tool;
use respell_platforms::volume::Capacity;

use crate::contest::{Contest, entrant};
use crate::{respell, running};

const SCALARS: usize = 1_112_064;

/// Both boot the same guest.
pub fn contest(directory: &Path) -> Contest {
    let plain = entrant("plain loop", |lap| {
        let exchange = Scratch::new().unwrap();
        let job = Job {
            args: vec![],
            exchange_dir: exchange.path(),
            capacity: Capacity::Sweep,
            stall: Duration::from_secs(3600),
            on_stderr_line: &mut |line| eprintln!("{line}"),
        };
        assert_eq!(guest::run(respell_corpus::VolumeId::Ext4Casefold, job).unwrap().code, 0);
        lap();
    });
    let ours = running("respell sweep", respell(directory, "sweep --volume ext4-casefold"));
    Contest { title: "a full sweep in the guest".into(), items: SCALARS, entrants: vec![ours, plain] }
}

/// Creates `x<c>y` exclusively for each scalar value, and looks up each name that is taken.
pub fn plain_loop() -> Result<()> {
    std::env::set_current_dir(std::env::temp_dir())?;
    // By default, an image of this size has just enough inodes.
    File::create_new("image")?.set_len(20 << 30)?;
    fs::create_dir("m")?;
    let run = |program, words: &str| Tool::find(program)?.run(|command| command.args(words.split(' ')));
    run("mkfs.ext4", "-O casefold image")?;
    run("mount", "-o loop image m")?;
    fs::create_dir("m/f")?;
    run("chattr", "+F m/f")?;
    std::env::set_current_dir("m/f")?;
    let mut taken = 0;
    for name in ('\u{1}'..=char::MAX).filter(|&c| c != '/').map(|c| format!("x{c}y")) {
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                taken += fs::metadata(&name).map(|_| 1)?
            }
            created => drop(created?),
        }
    }
    ensure!(taken > 0, "the directory does not fold");
    Ok(())
}
