//! A simulated volume is a whole filesystem, whichever spellings it is asked by.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use proptest::prelude::*;
use respell_platforms::volume::{self, Capacity, Mounted};
use respell_platforms::{Scratch, live};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, RenameFlags, linkat, mkdirat, openat, renameat_with};
use rustix::io::Errno;

fn mount(id: &str) -> Option<Mounted> {
    let volume = live(id, volume::named(id).unwrap().native())?;
    Some(volume.mount(&Scratch::new().unwrap(), Capacity::Cases).unwrap())
}

fn names(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        directory.read_dir().unwrap().map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

fn errno<T>(result: io::Result<T>) -> Option<Errno> {
    result.err().map(|error| Errno::from_io_error(&error).unwrap())
}

/// Does one of several things with two paths, and says what came of it.
fn perform(root: &Path, operation: u8, a: &str, b: &str) -> Result<String, io::ErrorKind> {
    let (a, b) = (root.join(a), root.join(b));
    let done = |result: io::Result<()>| result.map(|()| String::new());
    let result = match operation {
        0 | 1 => done(fs::create_dir(a)),
        2 | 3 => {
            done(File::options().create(true).append(true).open(a).and_then(|mut it| it.write_all(b"x")))
        }
        4 => done(fs::remove_file(a)),
        5 => done(fs::remove_dir(a)),
        6 | 7 => done(fs::rename(a, b)),
        8 => done(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).map_err(Into::into)),
        9 => done(fs::hard_link(a, b)),
        10 => done(symlink("b", a)),
        11 => fs::read_to_string(a),
        12 => a.symlink_metadata().map(|it| format!("{:o} {}", it.mode(), it.nlink())),
        _ => a.read_dir().map(|_| {
            let mut lowered: Vec<_> = names(&a).iter().map(|name| name.to_lowercase()).collect();
            lowered.sort();
            lowered.join(" ")
        }),
    };
    result.map_err(|error| error.kind())
}

#[test]
fn any_spellings_do_what_one_spelling_does_in_a_plain_directory() {
    let Some(volume) = mount("simulated-macos") else { return };
    let path = || "[aAbB](/[aAbB]){0,2}";
    proptest!(ProptestConfig::with_cases(60), |(steps in prop::collection::vec((0..14_u8, path(), path()), 120))| {
        let (plain, folding) = (tempfile::tempdir().unwrap(), tempfile::tempdir_in(volume.root()).unwrap());
        for (operation, a, b) in steps {
            let expected = perform(plain.path(), operation, &a.to_lowercase(), &b.to_lowercase());
            prop_assert_eq!(perform(folding.path(), operation, &a, &b), expected, "{} {} {}", operation, a, b);
        }
    });
}

#[test]
fn two_spellings_share_their_inode_locks_and_times() {
    let Some(volume) = mount("simulated-ext4-casefold") else { return };
    let [stored, other] = ["Stra\u{df}e", "STRA\u{200d}SSE"].map(|name| volume.root().join(name));
    let (first, second) = (File::create(&stored).unwrap(), File::open(&other).unwrap());
    first.lock().unwrap();
    assert!(second.try_lock().is_err());
    let before_1970 = UNIX_EPOCH - Duration::new(5, 7);
    first.set_modified(before_1970).unwrap();
    let seen = other.metadata().unwrap();
    assert_eq!((seen.ino(), seen.modified().unwrap()), (first.metadata().unwrap().ino(), before_1970));
    assert_eq!(names(volume.root()), ["Stra\u{df}e"]);
}

#[test]
fn a_program_runs_by_another_spelling() {
    let Some(volume) = mount("simulated-macos") else { return };
    let mut shell = Command::new("sh");
    shell.args(["-c", "cp /bin/sh Shell && ./SHELL -c 'exit 7'"]).current_dir(volume.root());
    assert_eq!(shell.status().unwrap().code(), Some(7));
}

#[test]
fn a_file_outlives_its_name_however_many_others_are_used() {
    let Some(volume) = mount("simulated-macos") else { return };
    let at = |name: &str| volume.root().join(name);
    let mut deleted = File::options().read(true).write(true).create_new(true).open(at("f")).unwrap();
    fs::remove_file(at("F")).unwrap();
    let unnamed = openat(CWD, volume.root(), OFlags::TMPFILE | OFlags::RDWR, Mode::RUSR).unwrap();
    (0..600).for_each(|number| fs::create_dir_all(at(&format!("{number}/x"))).unwrap());

    deleted.write_all(b"kept").and_then(|()| deleted.rewind()).unwrap();
    deleted.set_permissions(PermissionsExt::from_mode(0o400)).unwrap();
    let mut text = String::new();
    deleted.read_to_string(&mut text).unwrap();
    assert_eq!((&*text, deleted.metadata().unwrap().nlink(), at("f").exists()), ("kept", 0, false));
    let unnamed_path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&unnamed));
    linkat(CWD, unnamed_path, CWD, at("0/X/named"), AtFlags::SYMLINK_FOLLOW).unwrap();
    assert_eq!(at("0/x/NAMED").metadata().unwrap().nlink(), 1);
    assert_eq!(names(volume.root()).len(), 600);
}

#[test]
fn a_tree_may_be_deeper_than_the_longest_path() {
    let Some(volume) = mount("simulated-macos") else { return };
    let (lower, upper) = ("d".repeat(200), "D".repeat(200));
    let mut directory = File::open(volume.root()).unwrap();
    for _ in 0..300 {
        mkdirat(&directory, &lower, Mode::RWXU).unwrap();
        directory = openat(&directory, &upper, OFlags::DIRECTORY, Mode::empty()).unwrap().into();
    }
    fs::remove_dir_all(volume.root().join(upper)).unwrap();
    assert!(names(volume.root()).is_empty());
}

#[test]
fn windows_has_short_names_streams_devices_and_last_dots() {
    let Some(volume) = mount("simulated-windows") else { return };
    let at = |name: &str| -> PathBuf { volume.root().join(name) };
    let read = |name: &str| fs::read_to_string(at(name)).unwrap();
    for name in [".gitmodel", ".gitmodules", "notes. ", "new:Stream"] {
        fs::write(at(name), name).unwrap();
    }
    assert_eq!([read("GITMOD~2"), read(".GITMODULES::$DATA")], [".gitmodules"; 2]);
    assert_eq!(names(volume.root()), [".gitmodel", ".gitmodules", "new", "notes"]);
    assert_eq!(errno(fs::write(at("aux.txt"), "")), Some(Errno::INVAL));

    fs::rename(at("new"), at("moved")).unwrap();
    assert_eq!([read("moved"), read("moved:stream:$DATA")], ["", "new:Stream"]);
    fs::remove_file(at("moved")).and_then(|()| fs::write(at("moved"), "")).unwrap();
    assert_eq!(errno(fs::read(at("moved:stream"))), Some(Errno::NOENT));

    // It is 400 bytes, which no Linux directory holds.
    fs::write(at(&"\u{e9}".repeat(200)), "long").unwrap();
    assert_eq!(read(&"\u{c9}".repeat(200)), "long");
    assert_eq!(errno(fs::write(at(&"e".repeat(256)), "")), Some(Errno::NAMETOOLONG));
}
