//! Commands.

// Paths, ranks and layers.
cases! {
    no_section_admits_any_head:         "", "fs", "exec absent" => "admitted";
    the_fs_section_has_no_say:          "a/x*", "d:a +./a/", "exec a/x" => "admitted";
    an_empty_section_admits_nothing:    "a/x*", "exec", "exec a/x" => "nothing-allowed";
    a_file_allow_admits_its_file:       "a/x*", "+./a/x", "exec ./a/./x" => "admitted";
    and_no_other:                       "a/y*", "+./a/x", "exec a/y" => "not-allowed";
    nor_what_is_below_it:               "", "+./a/x", "exec a/x/y" => "not-allowed";
    nor_its_directory:                  "", "+./a/x", "exec ./a" => "not-allowed";
    a_directory_allow_goes_down:        "a/b/x*", "+./a/", "exec @/a/b/x" => "admitted";
    but_not_to_itself:                  "a/", "+./a/", "exec ./a" => "not-allowed";
    an_allow_does_not_fold:             "", "+./é/", "exec É/x" => "not-allowed";
    an_absent_file_can_be_admitted:     "", "+./a/", "exec a/x" => "admitted";
    a_deeper_deny_wins:                 "a/b/x*", "+./a/ -./a/b/", "exec a/b/x" => "denied";
    a_deeper_allow_wins:                "a/b/x*", "-./a/ +./a/b/", "exec a/b/x" => "admitted";
    the_deepest_allow_counts:           "a/b/x*", "+./ -./a/ +./a/b/", "exec a/b/x" => "admitted";
    the_deepest_deny_counts:            "a/b/x*", "-./ +./a/ -./a/b/", "exec a/b/x" => "denied";
    in_either_order:                    "a/b/x*", "-./a/b/ +./a/ -./", "exec a/b/x" => "denied";
    a_tie_denies:                       "a/x*", "+./a/ -./a/", "exec a/x" => "denied";
    a_folded_tie_denies:                "", "+./é/ -./É/", "exec é/x" => "respelled";
    a_stored_deny_is_named_first:       "", "+./ -./É/ -./é/ -./e\u{301}/", "exec é/x" => "denied";
    a_file_allow_beats_its_directory:   "a/x*", "+./a/x -./a/", "exec a/x" => "admitted";
    a_file_deny_beats_its_directory:    "a/x*", "-./a/x +./a/", "exec a/x" => "denied";
    a_file_tie_denies:                  "a/x*", "-./a/x +./a/x", "exec a/x" => "denied";
    a_file_deny_folds:                  "", "+./ -./é/ss", "exec É/ß" => "respelled";
    a_file_deny_spares_a_sibling:       "a/x* a/y*", "+./ -./a/x", "exec a/y" => "admitted";
    a_file_deny_spares_a_namesake:      "a/x* b/x*", "+./ -./a/x", "exec b/x" => "admitted";
    a_file_deny_spares_what_is_below:   "", "+./ -./a/x", "exec a/x/x" => "admitted";
    a_directory_deny_spares_itself:     "a/x*", "+./ -./a/x/", "exec a/x" => "admitted";
    a_multi_call_name_is_spared:        "a/sh* a/ls=>a/sh", "+./ -./a/sh -sh", "exec a/ls" => "admitted";
    even_with_a_tilde:                  "a/sh* a/ls~1=>a/sh", "+./ -sh", "exec a/ls~1" => "admitted";
    every_layer_must_admit:             "a/x*", "+./a/ | +./b/", "exec a/x" => "not-allowed";
    ranks_stay_within_a_layer:          "a/x*", "+./a/x | +./ -./a/", "exec a/x" => "denied";
    a_veto_beats_a_file_allow:          "a/sh*", "+./a/sh -sh", "exec a/sh" => "vetoed";
    a_veto_folds:                       "", "+./ -sh", "exec a/ſH…" => "vetoed";
    the_right_veto_is_found:            "", "+./ -ls -sh", "exec a/sh" => "vetoed";
    a_veto_reads_the_last_name_only:    "sh/x*", "+./ -sh", "exec sh/x" => "admitted";
    a_copy_is_another_file:             "a/sh* a/copy*", "+./a/ -sh", "exec a/copy" => "admitted";
    a_name_must_be_found:               "x*", "+./ +x", "exec x" => "not-on-search-path";
}

// The search path.
#[cfg(unix)]
cases! {
    a_name_admits_a_bare_head:          "bin/x*", "+x", "exec x" => "admitted";
    but_not_its_path:                   "bin/x*", "+x", "exec bin/x" => "not-allowed";
    nor_another_spelling:               "bin/X*", "+x", "exec X" => "not-allowed";
    a_name_beats_a_directory_deny:      "bin/x*", "+x -./bin/", "exec x" => "admitted";
    a_name_ties_with_a_file_deny:       "bin/x*", "+x -./bin/x", "exec x" => "denied";
    a_path_rule_reads_the_hit:          "sbin/x*", "+./sbin/", "exec x" => "admitted";
    the_first_hit_counts:               "bin/x* sbin/x*", "+./sbin/", "exec x" => "not-allowed";
    a_plain_file_is_no_hit:             "bin/x sbin/x*", "+./sbin/", "exec x" => "admitted";
    a_directory_is_no_hit:              "bin/x/ sbin/x*", "+./sbin/", "exec x" => "admitted";
    a_link_is_a_hit:                    "a/y* bin/x->../a/y", "+./bin/", "exec x" => "admitted";
}

// Links.
#[cfg(unix)]
cases! {
    a_veto_reads_the_canonical_name:    "b/sh* a/l->../b/sh", "+./a/ -sh", "exec a/l" => "vetoed";
    and_the_name_of_the_link:           "b/x* a/sh->../b/x", "+./a/ -sh", "exec a/sh" => "vetoed";
    and_each_link_between:              "b/x* b/sh->x a/l->../b/sh", "+./a/ -sh", "exec a/l" => "vetoed";
    but_no_link_to_a_directory:         "b/x* sh->b a/l->../sh/x", "+./a/ -sh", "exec a/l" => "admitted";
    nor_a_link_at_the_end_of_one:       "b/x* sh->b m->sh", "+./ -sh", "exec m/x" => "admitted";
    nor_an_absent_target:               "a/l->sh", "+./a/ -sh", "exec a/l" => "admitted";
    a_loop_is_refused:                  "a/l->l", "+./a/", "exec a/l" => "unresolvable";
    so_is_a_veto_behind_41_links:       "bash* l->. x->bash", "+./ -bash", &format!("exec {}x", "l/".repeat(40)) => "unresolvable";
    an_allow_does_not_reach_a_link:     "b/x* a/l->../b/x", "+./b/x +./b/", "exec a/l" => "not-allowed";
    an_allow_is_not_resolved:           "b/x* l->b", "+./l/", "exec b/x" => "not-allowed";
    a_link_into_a_denied_directory:     "b/x* a/c/l->../../b/x", "+./a/c/ -./b/", "exec a/c/l" => "denied";
    a_link_out_of_a_denied_directory:   "b/x* a/l->../b/x", "+./ -./a/", "exec a/l" => "denied";
    an_allow_shields_the_target:        "b/c/x* a/l->../b/c/x", "+./a/ -./b/ +./b/c/", "exec a/l" => "admitted";
    a_name_does_not_shield_a_target:    "b/x* bin/x->../b/x", "+x -./b/", "exec x" => "denied";
    a_deny_is_resolved:                 "b/x* l->b/x", "+./ -./l", "exec b/x" => "denied";
    a_directory_deny_is_resolved:       "b/x* l->b", "+./ -./l/", "exec b/x" => "denied";
    a_linked_directory_is_the_same:     "x* b/l->../x m->b", "+./ -./b/", "exec m/l" => "aliased";
    so_is_that_of_a_file_deny:          "b/l->l m->b", "+./ -./b/l", "exec m/ｌ" => "aliased";
    a_rank_counts_the_paths_own_names:  "x* b/c/d/l->@/x m->b/c", "+./m/d/ -./b/c/", "exec m/d/l" => "admitted";
    also_when_they_are_more:            "x* b/l->@/x m/n/o->@/b", "+./m/n/ -./b/", "exec m/n/o/l" => "aliased";
    the_highest_match_counts:           "x* b/l->@/x b/c/m->..", "+./b/c/ -./b/", "exec b/c/m/l" => "aliased";
    a_parent_in_a_head_is_physical:     "a/b/ l->a/b", "+./a/", "exec l/../x" => "admitted";
    links_after_it_stay_as_spelled:     "a/ b/x* l->b", "+./l/", "exec a/../l/x" => "admitted";
    a_parent_in_an_allow_is_physical:   "a/b/ l->a/b", "+./l/../c/", "exec a/c/x" => "admitted";
    a_parent_of_nothing_is_refused:     "", "+./", "exec a/../x" => "unresolvable";
    and_as_an_allow_is_nothing:         "", "literal +./a/../", "exec ./x" => "not-allowed";
    a_failed_lookup_refuses:            "", "+./", &format!("exec ./{}", "n".repeat(300)) => "unresolvable";
}
