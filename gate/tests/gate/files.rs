//! Reads, writes and moves, with no symbolic link.

use crate::world::World;

// Sections and layers.
cases! {
    no_section_restricts_nothing:       "", "", "write x" => "admitted";
    an_exec_section_has_no_say:         "", "exec", "write a/../..." => "admitted";
    an_empty_section_admits_nothing:    "", "fs", "read x" => "nothing-allowed";
    denies_alone_admit_nothing:         "", "d:a", "read x" => "nothing-allowed";
    one_empty_layer_is_named:           "", "w:@ | d:a", "read x" => "nothing-allowed";
    read_admits_a_read:                 "", "r:a", "read a/x" => "admitted";
    read_does_not_admit_a_write:        "", "r:a", "write a/x" => "not-allowed";
    read_does_not_admit_a_move:         "", "r:a", "move a/x" => "not-allowed";
    write_confers_read:                 "", "w:a", "read a/x" => "admitted";
    write_confers_move:                 "", "w:a", "move a/x" => "admitted";
    an_allow_covers_itself:             "", "w:a", "write a" => "admitted";
    an_allow_omits_its_parent:          "", "w:a/b", "read a" => "not-allowed";
    an_allow_covers_whole_names:        "", "w:a", "write ab" => "not-allowed";
    an_allow_does_not_fold:             "", "w:é", "write É/x" => "not-allowed";
    #[cfg(unix)]
    an_allow_keeps_ascii_case:          "", "w:Work", "write work/x" => "not-allowed";
    layers_meet_at_the_deeper:          "", "w:a | w:a/b", "write a/b/x" => "admitted";
    layers_meet_in_either_order:        "", "w:a/b | w:a", "write a/b/x" => "admitted";
    layers_drop_the_shallower:          "", "w:a | w:a/b", "write a/x" => "not-allowed";
    write_meets_read_as_read:           "", "w:a | r:a", "read a/x" => "admitted";
    write_meets_read_without_write:     "", "w:a | r:a", "write a/x" => "not-allowed";
    layers_meet_as_stored:              "", "w:é | w:É", "write é/x" => "not-allowed";
    a_layer_without_fs_is_passed_over:  "", "w:a | exec", "write a/x" => "admitted";
    denies_join:                        "", "w:@ d:a | w:@ d:b", "write b" => "denied";
}

// Denies under the key.
cases! {
    a_deny_holds_an_absent_name:        "", "w:@ d:.env", "write .env" => "denied";
    a_deny_holds_a_read:                ".env", "w:@ d:.env", "read .env" => "denied";
    a_deny_holds_what_is_below:         "a/x", "w:@ d:a", "read a/x" => "denied";
    a_deny_beats_a_deeper_allow:        "a/b/x", "w:a/b d:a", "read a/b/x" => "denied";
    a_deny_spares_its_parent:           "a/b", "w:@ d:a/b", "read a" => "admitted";
    a_deny_spares_a_longer_name:        "", "w:@ d:.env", "write .envrc" => "admitted";
    a_deny_spares_the_name_elsewhere:   "a/", "w:@ d:.env", "write a/.env" => "admitted";
    #[cfg(unix)]
    ascii_case_is_respelled:            "", "w:@ d:.env", "write .ENV" => "respelled";
    decomposition_is_respelled:         "", "w:@ d:é", "write e\u{301}" => "respelled";
    an_accent_is_another_name:          "", "w:@ d:é", "write e" => "admitted";
    a_joiner_is_respelled:              "", "w:@ d:.env", "write .e\u{200d}nv" => "respelled";
    an_ancestor_is_respelled:           "", "w:@ d:ss/key", "write ß/key" => "respelled";
    a_stored_deny_outranks_a_folded:    "", "w:@ d:É d:é", "write é" => "denied";
    no_fold_makes_a_separator:          "", "w:@ d:a/b", "write a／b" => "admitted";
    no_fold_makes_a_parent:             "", "w:@ d:b", "read a/‥/b" => "admitted";
    #[cfg(unix)]
    last_dots_and_spaces_are_trimmed:   "", "w:@ d:.env", "write .env.␣." => "respelled";
    #[cfg(unix)]
    a_deny_is_trimmed_too:              "", "w:@ d:key.", "write key" => "respelled";
    trimming_comes_after_folding:       "", "w:@ d:.env", "write .env…\u{200b}" => "respelled";
    first_dots_are_kept:                "", "w:@ d:env", "write .env" => "admitted";
    a_tilde_is_no_reason_to_refuse:     ".env", "w:@ d:.env", "write NOTES~1" => "admitted";
}

// Identity, and `..`.
cases! {
    a_hard_link_to_a_deny_is_held:      ".env h=>.env", "w:@ d:.env", "read h" => "aliased";
    a_hard_link_elsewhere_is_not:       ".env x h=>x", "w:@ d:.env", "read h" => "admitted";
    the_rest_after_an_alias_folds:      "f h=>f", "w:@ d:f/é", "write h/É" => "aliased";
    the_rest_after_an_alias_counts:     "f h=>f", "w:@ d:f/x", "write h/y" => "admitted";
    so_is_one_into_a_denied_directory:  "a/b/key h=>a/b/key", "w:@ d:a", "read h" => "aliased";
    but_not_one_into_another:           "a/key b/key h=>b/key", "w:@ d:a", "read h" => "admitted";
    a_new_stream_of_a_link_is_held:     ".env h=>.env", "w:@ d:.env", "write h:x" => "aliased";
    also_of_one_into_a_directory:       "a/key h=>a/key", "w:@ d:a", "write h:x" => "aliased";
    an_empty_path_is_refused:           "", "w:@", "read " => "bad-path";
    dots_and_empty_names_are_skipped:   "a/", "w:@ d:a/x", "write ./a//./x/." => "denied";
    a_parent_is_taken:                  "a/", "w:@ d:x", "write a/../x" => "denied";
    a_parent_can_leave_an_allow:        "a/", "w:a", "write a/../x" => "not-allowed";
    a_deny_can_hold_a_parent:           "a/", "w:@ d:a/../x", "write x" => "denied";
    below_a_file_is_absent:             "f", "w:@", "write f/x" => "admitted";
    #[cfg(unix)]
    the_root_is_its_own_parent:         "", "w:@", "write /../..@/x" => "admitted";
    #[cfg(unix)]
    an_absent_name_has_no_parent:       "", "w:@", "write a/../x" => "unresolvable";
    #[cfg(unix)]
    a_file_has_no_parent:               "f", "w:@", "write f/../x" => "unresolvable";
    #[cfg(unix)]
    an_unresolvable_allow_is_nothing:   "", "literal w:a/..", "write x" => "not-allowed";
    #[cfg(unix)]
    an_unresolvable_deny_has_no_place:  "", "literal w:@ d:a/../x", "write x" => "admitted";
    #[cfg(unix)]
    a_failed_lookup_refuses:            "", "w:@", &format!("write {}", "n".repeat(300)) => "unresolvable";
    a_failed_lookup_spares_a_deny:      "", &format!("w:@ d:{}", "n".repeat(300)), "write x" => "admitted";
}

// Moves.
cases! {
    a_deny_cannot_move:                 "a/x", "w:@ d:a/x", "move a/x" => "denied";
    an_ancestor_cannot_move:            "a/b/x", "w:@ d:a/b/x", "move a" => "pinned";
    an_absent_ancestor_cannot_move:     "", "w:@ d:é/x", "move É" => "pinned";
    an_ancestor_can_be_made:            "", "w:@ d:a/x", "write a" => "admitted";
    a_sibling_can_move:                 "a/x a/y", "w:@ d:a/x", "move a/y" => "admitted";
    an_aliased_ancestor_cannot_move:    "f h=>f", "w:@ d:f/x", "move h" => "pinned";
    #[cfg(unix)]
    a_directory_left_again_is_pinned:   "a/", "w:@ d:a/../x", "move a" => "pinned";
    what_it_holds_is_not:               "a/y", "w:@ d:a/../x", "move a/y" => "admitted";
    #[cfg(unix)]
    an_unresolvable_deny_still_pins:    "", "literal w:@ d:a/../x", "move a" => "pinned";
}

// Names that a driver rewrites.
cases! {
    a_vanishing_name_is_not_made:       "", "w:@", "write \u{200d}" => "vanishing-name";
    nor_moved_to:                       "", "w:@", "move .\u{200d}." => "vanishing-name";
    nor_made_on_the_way:                "", "w:@", "write a/…/x" => "vanishing-name";
    but_it_may_be_read:                 "", "w:@", "read …" => "admitted";
    and_written_if_it_exists:           "…/", "w:@", "write …/x" => "admitted";
    an_absent_alias_could_be_given:     "", "w:@ d:BASHRC~1", "write .bashrc" => "short-name";
    even_a_hashed_one:                  "", "w:@ d:BA3F2C~9/x", "move bashrc.d" => "short-name";
    or_one_for_a_replaced_character:    "", "w:@ d:_X~1", "write +x" => "short-name";
    but_not_to_another_letter:          "", "w:@ d:BASHRC~1", "write .profile" => "admitted";
    nor_in_another_directory:           "a/", "w:@ d:BASHRC~1", "write a/.bashrc" => "admitted";
    nor_if_it_is_taken:                 "BASHRC~1", "w:@ d:BASHRC~1", "write .bashrc" => "admitted";
    samba_has_any_letter_or_digit:      "", "w:@ d:SLGFU4~0", "write secrets.json" => "short-name";
    but_only_in_a_short_name:           "", "w:@ d:secrets~backup", "write secrets.json" => "admitted";
    the_directory_may_be_absent_too:    "", "w:@ d:d/SECRET~1.TXT", "write d/secretfile.txt" => "short-name";
    if_it_is_the_same_one:              "", "w:@ d:d/SECRET~1.TXT", "write e/secretfile.txt" => "admitted";
    a_tilde_alone_makes_no_alias:       "", "w:@ d:bashrc~", "write .bashrc" => "admitted";
}

#[cfg(target_os = "linux")]
cases! {
    bad_bytes_beside_an_absent_deny:    "", "w:@ d:.env", "write x¿" => "undecodable-name";
    bad_bytes_moved_there:              "", "w:@ d:a/b", "move x¿" => "undecodable-name";
    bad_bytes_made_on_the_way:          "", "w:@ d:.env", "write x¿/y" => "undecodable-name";
    bad_bytes_in_a_folded_directory:    "a/ A/", "w:@ d:a/.env", "write A/x¿" => "undecodable-name";
    bad_bytes_read:                     "", "w:@ d:.env", "read x¿" => "admitted";
    bad_bytes_that_exist:               "x¿", "w:@ d:.env", "write x¿" => "admitted";
    bad_bytes_beside_an_existing_deny:  "a/", "w:@ d:a", "write x¿" => "admitted";
    bad_bytes_one_level_down:           "a/", "w:@ d:.env", "write a/x¿" => "admitted";
    bad_bytes_one_level_up:             "a/", "w:@ d:a/.env", "write x¿" => "admitted";
    bad_bytes_after_an_absent_name:     "", "w:@ d:.env", "write a/x¿" => "admitted";
    bad_bytes_beside_a_deny_in_a_file:  "f", "w:@ d:f/x", "write f/x¿" => "admitted";
    bad_bytes_in_an_absent_directory:   "", "w:@ d:d/.env", "write d/.env¿" => "undecodable-name";
    bad_bytes_where_a_pattern_looks:    "", "w:@ d:*.pem", "write a.pem¿" => "undecodable-name";
    bad_bytes_where_it_does_not:        "a/", "w:@ d:*.pem", "write a/a.pem¿" => "admitted";
    the_rest_of_bad_bytes_folds:        "x¿ X¿", "w:@ d:x¿", "read X¿" => "respelled";
    hfs_plus_escapes_bad_bytes:         "x%FFy x¿y", "w:@ d:x%FFy", "read x¿y" => "respelled";
    and_noncharacters:                  "", "w:@ d:x%EF%BF%BFy", "write x\u{ffff}y" => "respelled";
}

// Streams and stand-ins. Windows has its own tests.
#[cfg(unix)]
cases! {
    the_unnamed_stream:                 "", "w:@ d:.env", "write .env:" => "respelled";
    a_typed_stream:                     "", "w:@ d:.env", "write .env::$DATA" => "respelled";
    a_stream_of_a_directory:            "", "w:@ d:a/x", "write a::$INDEX_ALLOCATION/x" => "respelled";
    a_denied_stream_holds_its_file:     "", "w:@ d:a:b", "move a" => "respelled";
    but_not_its_other_streams:          "", "w:@ d:12:00", "write 12:30" => "admitted";
    a_stream_is_named_by_its_file:      "", "w:@ d:.env", "write notes:.env" => "admitted";
    a_name_may_start_with_a_colon:      "", "w:@ d:.env", "write :x" => "admitted";
    the_stand_in_of_wsl:                "", "w:@ d:a:b", "write a\u{f03a}b" => "respelled";
    the_stand_in_of_smb:                "", "w:@ d:a:b", "write a\u{f022}b" => "respelled";
    the_same_for_a_quote:               "", "w:@ d:a\"b", "write a\u{f022}b" => "respelled";
    one_for_a_last_dot:                 "", "w:@ d:.env", "write .env\u{f029}\u{f028}" => "respelled";
    one_in_the_deny:                    "", "w:@ d:a\u{f023}b", "write a<b" => "respelled";
    another_stand_in_is_another_name:   "", "w:@ d:a<b", "write a\u{f024}b" => "admitted";
}

#[test]
fn screening_reads_names_alone() {
    let world = World::new(".env h=>.env a/");
    let gate = world.gate("w:@ d:.env d:é");
    let screen = |path: &str| gate.screen_write(path.as_ref()).map_err(|refusal| refusal.reason.id());
    assert_eq!(screen("a/x"), Ok(()));
    assert_eq!(screen("h"), Ok(()));
    assert_eq!(screen("É/x"), Err("respelled"));
    assert_eq!(screen("/elsewhere"), Err("not-allowed"));
    #[cfg(unix)]
    assert_eq!(screen("a/../x"), Err("unresolvable"));
    assert_eq!(world.gate("").screen_write("../x".as_ref()), Ok(()));
}

#[test]
#[cfg(unix)]
fn an_allow_admits_another_case_only_where_the_volume_folds_it() {
    let world = World::new("Work/");
    let folds = world.at("work").exists();
    assert_eq!(world.verdict(&world.gate("w:Work"), "write work/x") == "admitted", folds);
}
