//! Simulated volumes, beside the guest and other FUSE filesystems.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use respell_platforms::Scratch;
use respell_platforms::volume::{self, Capacity};

use crate::contest::{Contest, entrant};
use crate::{respell, running, succeed};

const CASES: usize = 6_000;
const FILES: usize = 20_000;
const LOOKUPS: usize = 100;

pub fn cases(directory: &Path) -> Contest {
    let run =
        |id| running(id, respell(directory, &format!("run --volume {id} --no-sandbox --cases {CASES}")));
    let entrants = vec![run("simulated-ext4-casefold"), run("ext4-casefold")];
    Contest { title: "simulated: a case".into(), items: CASES, entrants }
}

/// Unpacks, searches and deletes a tree like a package manager's: twenty files a directory, of up to 8 KiB.
pub fn tree(directory: &Path) -> Result<Contest> {
    for number in 0..FILES {
        let parent = directory.join(format!("tree/package-{}/lib{}", number / 200, number / 20 % 10));
        fs::create_dir_all(&parent)?;
        fs::write(parent.join(format!("Module{number}.js")), "let a = 1;\n".repeat(number * 37 % 745))?;
    }
    succeed(Command::new("tar").args(["cf", "tree.tar", "--remove-files", "tree"]).current_dir(directory));
    let work = r#"tar xf tree.tar -C "$TMPDIR" && ! grep -r needle "$TMPDIR" && rm -r "$TMPDIR/tree""#;
    let bound = format!(r#"cd "$TMPDIR" && mkdir a b && bindfs a b && cd - && TMPDIR=$TMPDIR/b && {work}"#);
    let entrants = [
        ("simulated-windows", "simulated-windows", work),
        ("simulated-macos", "simulated-macos", work),
        ("lowntfs-3g", "ntfs-3g", work),
        ("bindfs", "host", &bound),
        ("no FUSE", "host", work),
    ];
    let entrants = entrants.map(|(name, volume, script)| {
        let mut exec = respell(directory, &format!("exec --volume {volume} -- sh -c"));
        exec.arg(script);
        running(name, exec)
    });
    Ok(Contest {
        title: "simulated: a file unpacked, searched and deleted".into(),
        items: FILES,
        entrants: entrants.into(),
    })
}

/// Half of them find a name by another spelling, and half find nothing.
pub fn lookups() -> Result<Contest> {
    let among = |names: usize| -> Result<_> {
        let volume = volume::named("simulated-macos")?.mount(&Scratch::new()?, Capacity::Sweep)?;
        (0..names).try_for_each(|number| {
            File::create(volume.root().join(format!("caf\u{e9}-{number}"))).map(drop)
        })?;
        Ok(entrant(format!("among {names} names"), move |lap| {
            for number in (0..2 * names).step_by(2 * names / LOOKUPS) {
                assert_eq!(volume.root().join(format!("CAFE\u{301}-{number}")).exists(), number < names);
                lap();
            }
        }))
    };
    Ok(Contest {
        title: "simulated: a lookup".into(),
        items: LOOKUPS,
        entrants: vec![among(100)?, among(100_000)?],
    })
}
