//! One thread opens while another swaps what the path leads through.
//!
//! `RESPELL_OPENS=1000000 cargo test --release -p respell-gate races -- --nocapture --include-ignored` prints the counts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use respell_gate::{Access, Gate};
use rustix::fs::{CWD, RenameFlags, renameat_with};

use crate::world::World;

const TREE: &str = "w/secret/f w/dir/f w/file outside/f w/to-secret->secret w/to-outside->../outside \
    w/to-f->secret/f w/twin=>w/secret/f w/plain w/other/f";
const GRANT: &str = "w:w d:w/secret";
const FORBIDDEN: [&str; 2] = ["w/secret/f", "outside/f"];
const SWAPS: [[&str; 2]; 4] =
    [["w/dir", "w/to-secret"], ["w/other", "w/to-outside"], ["w/file", "w/to-f"], ["w/plain", "w/twin"]];
const ASKED: [&str; 4] = ["w/dir/f", "w/other/f", "w/file", "w/plain"];

fn opens() -> usize {
    std::env::var("RESPELL_OPENS").map_or(10_000, |count| count.parse().unwrap())
}

/// Runs `work` while each pair is exchanged, over and over.
fn racing<T>(work: impl FnOnce(&World, &Gate) -> T) -> T {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let world = World::new(TREE);
    FORBIDDEN.iter().for_each(|path| fs::write(world.at(path), "forbidden").unwrap());
    let (gate, is_done, swaps) =
        (world.gate(GRANT), AtomicBool::new(false), SWAPS.map(|pair| pair.map(|it| world.at(it))));
    thread::scope(|scope| {
        scope.spawn(|| {
            for [a, b] in swaps.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE).unwrap();
            }
        });
        let _stop = Stop(&is_done);
        work(&world, &gate)
    })
}

fn is_forbidden(file: File) -> bool {
    io::read_to_string(file).unwrap() == "forbidden"
}

#[test]
fn open_reaches_nothing_forbidden() {
    racing(|_, gate| {
        let (mut opened, mut refused) = (0, 0);
        // On a busy machine it can take longer for the threads to meet.
        for (count, path) in ASKED.iter().cycle().enumerate() {
            match gate.open(path).map(is_forbidden) {
                Ok(true) => panic!("open {count}, of {path}, reached a forbidden file"),
                Ok(false) => opened += 1,
                Err(_) => refused += 1,
            }
            if count + 1 >= opens() && opened > 100 && refused > 100 {
                break;
            }
            assert!(count < 100 * opens(), "{opened} opened, {refused} refused");
        }
        println!("open: {opened} opened, {refused} refused, none forbidden");
    });
}

#[test]
fn check_and_then_open_does() {
    racing(|world, gate| {
        let reaches = |path: &&str| {
            gate.check(Access::Read, path.as_ref()).is_ok()
                && File::open(world.at(path)).is_ok_and(is_forbidden)
        };
        let first = ASKED.iter().cycle().take(1_000_000).position(reaches);
        println!(
            "check, then File::open: a forbidden file at try {}",
            first.expect("the race was never lost") + 1
        );
    });
}

#[test]
fn nothing_forbidden_is_made_emptied_moved_or_removed() {
    racing(|world, gate| {
        let mut done = 0;
        for (directory, file) in
            [("w/dir", "w/file"), ("w/other", "w/plain")].into_iter().cycle().take(opens() / 20)
        {
            let at = |name: &str| format!("{directory}/{name}");
            let results = [
                gate.create(file).map(|mut file| file.write_all(b"x").unwrap()),
                gate.create(at("new")).map(drop),
                gate.rename(at("f"), at("moved")),
                gate.remove_file(at("f")),
                gate.create(at("f")).map(drop),
                gate.create_dir(at("made")),
            ];
            done += results.iter().flatten().count();
        }
        for path in FORBIDDEN.map(|path| world.at(path)) {
            assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
            assert!(is_forbidden(File::open(path).unwrap()));
        }
        assert!(done > 0);
    });
}

/// Before Linux 6.13, file times are too coarse to show each change.
#[test]
#[ignore = "needs Linux 6.13"]
fn a_hard_link_that_comes_and_goes_is_never_opened() {
    let world = World::new("secret/f");
    let (gate, is_done) = (world.gate("w:@ d:secret"), AtomicBool::new(false));
    let opened = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                fs::hard_link(world.at("secret/f"), world.at("h"))
                    .and_then(|()| fs::remove_file(world.at("h")))
                    .unwrap();
            }
        });
        let opened = (0..opens() / 4).filter(|_| gate.open("h").is_ok()).count();
        is_done.store(true, Ordering::Relaxed);
        opened
    });
    assert_eq!(opened, 0);
}
