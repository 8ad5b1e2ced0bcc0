//! The met table.

use respell_gate::{Gate, Grant};

use crate::world::World;

macro_rules! tables {
    ($($name:ident: $tree:expr, $grant:expr => $table:expr;)*) => {$(
        #[test]
        fn $name() {
            let world = World::new($tree);
            let (table, mut expected) = (world.gate($grant).table(), world.layer($table));
            expected.exec.iter_mut().for_each(|rules| rules.sort());
            assert_eq!(Grant { fs: table.fs, exec: table.exec }, expected);
        }
    )*};
}

tables! {
    absent_sections_stay_absent:        "", "|" => "";
    empty_sections_stay_present:        "", "fs | exec" => "fs exec";
    write_confers_read:                 "", "r:a w:b" => "r:a r:b w:b";
    nested_allows_are_one:              "", "r:a/b r:a r:a" => "r:a";
    allows_meet:                        "", "w:a r:c | r:a/b w:c/d" => "r:a/b r:c/d";
    allows_are_resolved:                "a/ l->a", "r:l" => "r:a";
    a_deny_gives_every_place:           "a/ l->a", "d:l/x | d:b" => "d:a/x d:b d:l/x";
    a_parent_is_resolved_away:          "a/", "d:a/../x" => "d:x";
    a_name_becomes_its_hit:             "sbin/x*", "+x +absent" => "+./sbin/x";
    a_name_meets_a_directory:           "bin/x* bin/y*", "+x | +./bin/" => "+./bin/x";
    directories_meet:                   "", "+./a/ +./c/ | +./a/b/" => "+./a/b/";
    an_unmentioned_key_is_no_deny:      "", "+./a/x | +./b/" => "exec";
    denies_join:                        "x* l->x", "-sh -./l | -./a/" => "-sh -./l -./x -./a/";
    an_allow_under_a_deny_is_dropped:   "", "+./a/b/ | +./ -./a/" => "-./a/";
    unless_its_own_layer_lifts_it:      "", "+./a/b/ -./a/ | +./" => "+./a/b/ -./a/";
    a_tied_directory_is_dropped:        "", "+./a/ -./A/" => "-./A/";
    a_pattern_gives_its_matches:        "a.pem d/b.PEM/x d/c", "d:**/*.pem" => "d:a.pem d:d/b.PEM";
    braces_give_each_place:             "", "d:{a,b} -{c,d}" => "d:a d:b -c -d -{c,d}";
    a_program_pattern_gives_files:      "py/x* python*", "-./py* -./p?/" => "-./python -./py/";
    a_vetoed_file_is_dropped:           "a/sh*", "+./a/sh -sh" => "-sh";
}

#[test]
fn a_file_allowed_only_by_name_goes_back_to_that_name() {
    let world = World::new("bin/x* bin/y*");
    let grant = Grant::from(world.gate("+x +y +./bin/y").table());
    let gate = Gate::load(&[grant], &world.context()).unwrap();
    assert_eq!(world.verdict(&gate, "exec x"), "admitted");
    assert_eq!(world.verdict(&gate, "exec bin/x"), "not-allowed");
    assert_eq!(world.verdict(&gate, "exec bin/y"), "admitted");
}

#[test]
fn only_a_deny_written_with_a_parent_is_put_back() {
    let world = World::new("a/");
    let grant = Grant::from(world.gate("d:a/../x d:y").table());
    assert_eq!(grant, world.layer("d:x d:y d:a/../x"));
}

#[test]
fn patterns_are_listed_as_unheld_and_come_back_in_the_grant() {
    let world = World::new("");
    let table = world.gate("w:@ d:*.pem d:.env +./ -py*").table();
    assert_eq!(table.unheld, [world.at("*.pem"), "py*".into()]);
    let gate = Gate::load(&[table.into()], &world.context()).unwrap();
    assert_eq!(
        ["write a.pem", "exec ./python"].map(|asked| world.verdict(&gate, asked)),
        ["denied", "vetoed"]
    );
}
