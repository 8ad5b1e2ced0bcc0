//! Paths that only macOS reads in a way of its own.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use respell_gate::Gate;

use crate::world::World;

#[test]
fn a_file_is_not_reached_by_its_numbers() {
    let world = World::new(".env");
    let file = world.at(".env").metadata().unwrap();
    let by_numbers = format!("/.vol/{}/{}", file.dev(), file.ino());
    world.plant(&format!("l->{by_numbers}"));
    let gate = world.gate("w:/ d:.env");
    for path in [&by_numbers, "l", "/.resolve/1@/.env", "/.nofollow@/.env"] {
        assert_eq!(world.verdict(&gate, &format!("read {path}")), "unresolvable", "{path}");
    }
}

#[test]
fn a_deny_on_such_a_path_costs_nothing_else() {
    let world = World::new("x");
    assert_eq!(world.verdict(&world.gate("w:@ d:/.vol"), "read x"), "admitted");
}

/// Whatever `..` leads to after a firmlink, the gate must not take it for another file than the kernel does.
#[test]
fn the_parent_of_a_firmlink_is_not_guessed() {
    let world = World::new("");
    let (gate, path) = (world.gate("r:/ d:/etc/hosts"), "/System/Volumes/Data/Users/../etc/hosts");
    let reaches = Path::new(path).exists();
    assert!(!reaches || world.verdict(&gate, &format!("read {path}")) != "admitted");
    assert_eq!(world.verdict(&gate, "read /usr/bin/../../etc/hosts"), "denied");
    assert_eq!(world.verdict(&gate, "read /usr/bin/../../etc/shells"), "admitted");
}

#[test]
fn a_file_with_several_links_keeps_the_name_that_was_asked() {
    let world = World::new("bin/sh* bin/ls=>bin/sh");
    let gate = world.gate("r:bin/ls +./ -sh");
    for _ in 0..3 {
        let verdicts =
            ["read bin/ls", "read bin/sh", "exec bin/ls", "exec bin/sh"].map(|it| world.verdict(&gate, it));
        assert_eq!(verdicts, ["admitted", "not-allowed", "admitted", "vetoed"]);
    }
}

#[test]
fn descriptors_are_not_judged_for_another_process() {
    let world = World::new("");
    let gate = Gate::load(&world.layers("r:/"), &world.context().for_another_process()).unwrap();
    assert_eq!(world.verdict(&gate, "read /dev/fd/0"), "unresolvable");
}
