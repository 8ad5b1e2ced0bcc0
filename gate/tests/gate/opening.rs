//! `Gate::open` and its kin.

use std::fs;
use std::io::{self, ErrorKind, Write};

use respell_gate::{AccessError, OpenOptions};

use crate::world::World;

/// A refusal's id, an error's kind, or `done`.
fn outcome<T>(result: Result<T, AccessError>) -> String {
    match result {
        Ok(_) => "done".into(),
        Err(AccessError::Refused(refusal)) => refusal.reason.id().into(),
        Err(AccessError::Io(error)) => format!("{:?}", error.kind()),
    }
}

#[test]
fn files_are_made_read_and_written() {
    let world = World::new("a/");
    let gate = world.gate("w:@ d:.env");
    let read = || io::read_to_string(gate.open("a/x").unwrap()).unwrap();
    gate.create("a/x").unwrap().write_all(b"one").unwrap();
    gate.open_with("a/x", OpenOptions { append: true, ..Default::default() })
        .unwrap()
        .write_all(b"two")
        .unwrap();
    assert_eq!(read(), "onetwo");
    gate.create("a/../a/x").unwrap().write_all(b"3").unwrap();
    assert_eq!(read(), "3");
    assert!(gate.open("a/x").unwrap().write_all(b"no").is_err());
}

#[test]
fn entries_are_made_moved_and_removed() {
    let world = World::new("x");
    let gate = world.gate("w:@ d:.env");
    gate.create_dir("d/")
        .and_then(|()| gate.rename("x", "d/y"))
        .and_then(|()| gate.hard_link("d/y", "z"))
        .unwrap();
    assert_eq!(outcome(gate.remove_dir("d")), "DirectoryNotEmpty");
    gate.remove_file("d/y").and_then(|()| gate.remove_dir("d")).unwrap();
    assert_eq!(Vec::from_iter(world.root.read_dir().unwrap().map(|entry| entry.unwrap().file_name())), ["z"]);
}

#[test]
fn a_refusal_changes_nothing() {
    let world = World::new("a/.env x h=>a/.env");
    fs::write(world.at("h"), "secret").unwrap();
    let gate = world.gate("w:@ d:a/.env d:*.pem");
    assert_eq!([outcome(gate.create("a/.env")), outcome(gate.create("h"))], ["denied", "aliased"]);
    let others = [gate.create("k.pem").map(drop), gate.create_dir("k.pem"), gate.rename("x", "k.pem")];
    let more = [gate.remove_file("a/.env"), gate.hard_link("a/.env", "y"), gate.hard_link("x", "k.pem")];
    assert!(others.into_iter().chain(more).all(|result| outcome(result) == "denied"));
    assert_eq!(outcome(gate.rename("a", "b")), "pinned");
    assert_eq!(fs::read(world.at("a/.env")).unwrap(), b"secret");
    assert_eq!(world.root.read_dir().unwrap().count(), 3);
    assert_eq!(io::Error::from(gate.open("h").unwrap_err()).kind(), ErrorKind::PermissionDenied);
}

#[test]
fn a_gate_with_no_section_only_acts() {
    let world = World::new("");
    world.gate("").create("x").unwrap();
    assert!(world.at("x").exists());
}

#[test]
#[cfg(unix)]
fn each_fails_as_the_standard_library_does() {
    let paths = "f f/ f/x d d/ e e/. absent absent/ absent/x to-f to-f/ to-e to-e/ dangling d/../f";
    let new = OpenOptions { write: true, create_new: true, ..Default::default() };
    type Call<'a> = &'a dyn Fn(&respell_gate::Gate, &std::path::Path) -> io::Result<()>;
    let both: [(Call, Call); 6] = [
        (&|gate, path| gate.open(path).map(drop).map_err(Into::into), &|_, path| {
            fs::File::open(path).map(drop)
        }),
        (&|gate, path| gate.create(path).map(drop).map_err(Into::into), &|_, path| {
            fs::File::create(path).map(drop)
        }),
        (&|gate, path| gate.open_with(path, new).map(drop).map_err(Into::into), &|_, path| {
            fs::File::create_new(path).map(drop)
        }),
        (&|gate, path| gate.create_dir(path).map_err(Into::into), &|_, path| fs::create_dir(path)),
        (&|gate, path| gate.remove_file(path).map_err(Into::into), &|_, path| fs::remove_file(path)),
        (&|gate, path| gate.remove_dir(path).map_err(Into::into), &|_, path| fs::remove_dir(path)),
    ];
    for (number, (ours, theirs)) in both.into_iter().enumerate() {
        // Where a path ends in a slash, systems differ in the error, and macOS follows a link.
        for path in paths.split(' ').filter(|path| cfg!(target_os = "linux") || !path.ends_with('/')) {
            let [ours, theirs] = [ours, theirs].map(|call| {
                let world = World::new("f d/x e/ to-f->f to-e->e dangling->nowhere");
                let result = call(&world.gate("w:@"), &world.at(path));
                let left = std::collections::BTreeSet::from_iter(
                    world.root.read_dir().unwrap().map(|it| it.unwrap().file_name()),
                );
                (result.map_err(|error| (!path.ends_with(['/', '.'])).then(|| error.kind())), left)
            });
            assert_eq!(ours, theirs, "call {number} on {path}");
        }
    }
}

#[test]
#[cfg(unix)]
fn links_are_followed_or_not_as_usual() {
    let world = World::new(".env l->.env");
    let gate = world.gate("w:@ d:.env");
    assert_eq!([outcome(gate.create("l")), outcome(gate.symlink("x", ".ENV"))], ["denied", "respelled"]);
    gate.remove_file("l").and_then(|()| gate.symlink("new", "l")).and_then(|()| gate.create("l")).unwrap();
    assert!(world.at(".env").exists() && world.at("new").is_file());
}

#[test]
#[cfg(windows)]
fn a_stream_is_not_taken_for_its_file() {
    let world = World::new("");
    fs::write(world.at("x"), "kept").unwrap();
    assert_eq!(outcome(world.gate("w:@").create("x:stream")), "Unsupported");
    assert_eq!(fs::read(world.at("x")).unwrap(), b"kept");
}
