//! Modes, mounts and `/proc`. Each test runs in a thread with rights or mounts of its own.

use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::thread;

use respell_gate::{Gate, Lint};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_change, unmount,
};
use rustix::thread::{CapabilitySet, UnshareFlags, capabilities, set_capabilities, unshare_unsafe};

use crate::world::World;

/// Runs `test` in a thread that modes apply to, even if it is root's.
fn held_to_modes(test: impl FnOnce() + Send) {
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut sets = capabilities(None).unwrap();
            sets.effective -= CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
            set_capabilities(None, sets).unwrap();
            test();
        });
    });
}

/// Runs `test` in a mount namespace that ends with it, if this user may make one.
#[expect(unsafe_code, reason = "only this call gives a thread mounts of its own")]
fn with_own_mounts(test: impl FnOnce() + Send) {
    thread::scope(|scope| {
        scope.spawn(|| {
            // SAFETY: descriptors stay shared.
            if let Err(error) = unsafe { unshare_unsafe(UnshareFlags::NEWNS) } {
                return eprintln!("skipped: no mount namespace ({error}); run as root");
            }
            mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).unwrap();
            test();
        });
    });
}

/// The verdicts while a directory has this mode.
fn with_mode<const N: usize>(
    tree: &str,
    (directory, mode): (&str, u32),
    grant: &str,
    asked: [&str; N],
) -> [&'static str; N] {
    let (world, mut verdicts) = (World::new(tree), [""; N]);
    let set = |mode| fs::set_permissions(world.at(directory), Permissions::from_mode(mode)).unwrap();
    set(mode);
    held_to_modes(|| verdicts = asked.map(|asked| world.verdict(&world.gate(grant), asked)));
    set(0o700);
    verdicts
}

#[test]
fn a_deny_in_a_directory_that_was_shut_could_be_anywhere() {
    let asked = ["read h", "read target", "exec ./target"];
    let grant = "w:@ d:cfg/key d:cfg/link +./ -./cfg/link";
    assert_eq!(
        with_mode("cfg/key h=>cfg/key target* cfg/link->../target", ("cfg", 0), grant, asked),
        ["unresolvable"; 3]
    );
}

#[test]
fn the_table_and_lint_say_so() {
    let world = World::new("cfg/");
    fs::set_permissions(world.at("cfg"), Permissions::from_mode(0o600)).unwrap();
    held_to_modes(|| {
        let (gate, deny) = (world.gate("w:@ d:cfg/key"), world.at("cfg/key"));
        assert!(gate.lint().contains(&Lint::UnresolvableDeny(deny.clone())));
        assert_eq!((gate.table().unheld, gate.table().fs.unwrap().write), (vec![deny], vec![]));
    });
}

#[test]
fn a_denied_directory_that_cannot_be_listed_may_hold_any_hard_link() {
    let verdicts = with_mode("a/b/key h=>a/b/key x", ("a/b", 0o100), "w:@ d:a", ["read h", "read x"]);
    assert_eq!(verdicts, ["unresolvable", "admitted"]);
}

#[test]
fn so_may_a_deny_in_the_directory_of_another_user() {
    let world = World::new("theirs/key h=>theirs/key x");
    fs::set_permissions(world.at("theirs"), Permissions::from_mode(0o700)).unwrap();
    if let Err(error) = std::os::unix::fs::chown(world.at("theirs"), Some(65534), None) {
        return eprintln!("skipped: no directory can be given away ({error}); run as root");
    }
    held_to_modes(|| {
        let gate = world.gate("w:@ d:theirs/key");
        assert_eq!(
            ["read h", "read x"].map(|asked| world.verdict(&gate, asked)),
            ["unresolvable", "admitted"]
        );
    });
}

#[test]
fn a_file_that_is_linked_after_the_search_is_found() {
    let world = World::new("a/ x y=>x");
    let gate = world.gate("w:@ d:a d:/proc");
    assert_eq!(world.verdict(&gate, "read y"), "admitted");
    world.plant("a/new h=>a/new");
    assert_eq!(world.verdict(&gate, "read h"), "aliased");
}

#[test]
fn a_mount_of_something_inside_a_deny_is_held() {
    let world = World::new("my␣secrets/sub/b my␣secrets/in/ keys/a.pem keys/b pub/ view/ one free/b");
    with_own_mounts(|| {
        let gate = world.gate("w:@ d:my␣secrets d:keys/*.pem");
        let binds =
            [("my␣secrets/sub", "pub"), ("keys", "view"), ("keys/a.pem", "one"), ("free", "my␣secrets/in")];
        binds.iter().for_each(|(from, to)| mount_bind(world.at(from), world.at(to)).unwrap());
        for asked in ["read pub/b", "write pub/new", "read view/a.pem", "read one"] {
            assert_eq!(world.verdict(&gate, asked), "aliased", "{asked}");
        }
        assert_eq!(["read view/b", "read free/b"].map(|asked| world.verdict(&gate, asked)), ["admitted"; 2]);
    });
}

/// A second mount is the one way to give a directory two spellings on any volume.
#[test]
fn an_allow_admits_another_spelling_of_its_own_directory() {
    let (composed, decomposed) = ("\u{d55c}", "\u{1112}\u{1161}\u{11ab}");
    let world = World::new(&format!("{composed}/x other/"));
    if world.at(decomposed).exists() {
        return eprintln!("skipped: this volume takes the two for one already");
    }
    world.plant(&format!("{decomposed}/x"));
    with_own_mounts(|| {
        let (gate, asked) = (world.gate(&format!("w:{composed}")), format!("write {decomposed}/new"));
        assert_eq!(world.verdict(&gate, &asked), "not-allowed");
        [decomposed, "other"].iter().for_each(|to| mount_bind(world.at(composed), world.at(to)).unwrap());
        assert_eq!(
            [world.verdict(&gate, &asked), world.verdict(&gate, "read other/x")],
            ["admitted", "not-allowed"]
        );
        gate.create(format!("{decomposed}/new")).unwrap();
    });
    assert!(world.at(composed).join("new").exists());
}

#[test]
fn a_view_of_two_volumes_does_not_make_their_files_one() {
    let world = World::new("both/a/ both/b/ view/");
    with_own_mounts(|| {
        for volume in ["both/a", "both/b"] {
            mount("tmpfs", world.at(volume), "tmpfs", MountFlags::empty(), None).unwrap();
            world.plant(&format!("{volume}/x"));
        }
        if !Command::new("bindfs")
            .args([world.at("both"), world.at("view")])
            .status()
            .is_ok_and(|it| it.success())
        {
            return eprintln!("skipped: bindfs does not run; install it");
        }
        let gate = world.gate("w:@ d:view/a/x");
        let verdicts = ["read view/a/x", "read view/b/x"].map(|asked| world.verdict(&gate, asked));
        unmount(world.at("view"), UnmountFlags::DETACH).unwrap();
        assert_eq!(verdicts, ["denied", "admitted"]);
    });
}

#[test]
fn proc_self_is_followed_only_for_this_process() {
    let world = World::new(".env x*");
    let files = [".env", "x"].map(|name| File::open(world.at(name)).unwrap());
    let [denied, free] = files.each_ref().map(|file| format!("read /dev/fd/{}", file.as_raw_fd()));
    let own = world.gate("w:@ d:.env");
    assert_eq!([world.verdict(&own, &denied), world.verdict(&own, &free)], ["denied", "admitted"]);

    let other = Gate::load(&world.layers("w:/ d:.env +.//"), &world.context().for_another_process()).unwrap();
    for asked in [&free, "read /proc/self/cwd/.env", "read /proc/thread-self/cwd/x", "exec /proc/self/exe"] {
        assert_eq!(world.verdict(&other, asked), "unresolvable", "{asked}");
    }
}

#[test]
fn a_link_in_proc_that_leads_elsewhere_than_it_says_is_refused() {
    let world = World::new(".env");
    let (file, gate) = (File::open(world.at(".env")).unwrap(), world.gate("w:@ d:.env"));
    fs::remove_file(world.at(".env")).unwrap();
    assert_eq!(world.verdict(&gate, &format!("read /proc/self/fd/{}", file.as_raw_fd())), "unresolvable");
}
