//! Remarks on grants, written as `id:subject`.

use crate::world::World;

macro_rules! lints {
    ($($name:ident: $tree:expr, $grant:expr => $lints:expr;)*) => {$(
        #[test]
        fn $name() {
            let world = World::new($tree);
            let lints = world.gate($grant).lint();
            let shown = lints.iter().map(|lint| {
                assert!(lint.to_string().contains(lint.subject().to_str().unwrap()), "{lint}");
                let subject = lint.subject().strip_prefix(&world.root).unwrap_or(lint.subject());
                format!("{}:{}", lint.id(), subject.display())
            });
            assert_eq!(shown.collect::<Vec<_>>().join(" "), $lints);
        }
    )*};
}

lints! {
    a_sound_grant:                      "w/.env bin/x*", "w:w r:bin d:w/.env +x" => "";
    a_writable_program_directory:       "", "w:a +./a/b/" => "deputy:a/b";
    a_writable_part_of_one:             "", "w:a/b +./a/" => "deputy:a/b";
    a_writable_program:                 "bin/x*", "w:bin +x" => "deputy:bin/x";
    one_behind_a_link:                  "a/ l->a", "w:a +./l/" => "deputy:a";
    a_denied_one_is_not_writable:       "a/b/", "w:a d:a/b +./a/b/" => "";
    no_deputy_without_fs:               "", "+./a/" => "";
    no_deputy_without_exec:             "", "w:a" => "";
    an_allow_inside_a_deny:             "a/", "r:a/b r:A/c r:c d:a" => "dead-allow:A/c dead-allow:a/b";
    an_allow_outside_a_layer:           "", "r:a r:b | r:a" => "dead-allow:b";
    a_write_that_meets_only_reads:      "", "w:a | r:a" => "dead-allow:a";
    a_narrowed_allow_lives:             "", "w:a | w:a/b" => "";
    an_allow_that_loops:                "l->l", "r:l" => "dead-allow:l";
    a_name_that_is_not_found:           "", "+x" => "dead-allow:x";
    a_tied_directory:                   "", "+./a/ -./a/" => "dead-allow:a";
    a_narrowed_directory_lives:         "", "+./a/ | +./a/b/" => "";
    a_file_is_not_narrowed:             "", "+./a +./a/b/ -a" => "dead-allow:a deny-below-allow:a";
    an_absent_deny:                     "", "w:@ d:.env" => "absent-deny:.env";
    one_that_no_child_can_make:         "", "r:@ d:.env" => "";
    a_deny_below_a_movable_directory:   "a/key", "w:@ d:a/key" => "name-replaced:a/key";
    a_deny_that_is_a_movable_link:      "x w/l->../x", "w:w d:w/l" => "name-replaced:w/l";
    an_exec_deny_inside_an_allow:       "", "+./a/ -./a/b/ -./a/x -./c/" => "deny-below-allow:a/b deny-below-allow:a/x";
    a_veto_beside_a_directory:          "", "+./a/ -sh" => "deny-below-allow:sh";
    a_pattern:                          "a.pem", "w:@ d:*.pem -py*" => "pattern-deny:*.pem pattern-deny:py*";
    braces_are_plain_denies:            "a", "w:@ d:{a,b}" => "absent-deny:b";
    a_veto_beside_files_alone:          "", "+./a/x -sh" => "";
}
