//! Reads, writes and moves through symbolic links, and in trees that change after loading.

use crate::world::World;

cases! {
    a_link_to_a_deny:                   ".env l->.env", "w:@ d:.env", "read l" => "denied";
    an_absolute_link_to_a_deny:         ".env a/l->@/.env", "w:@ d:.env", "read a/l" => "denied";
    a_dangling_link_to_a_deny:          "l->.ENV", "w:@ d:.env", "write l" => "respelled";
    a_link_into_a_denied_directory:     "a/b/ l->a/b", "w:@ d:a", "write l/x" => "denied";
    a_link_out_of_a_denied_directory:   "x a/l->../x", "w:@ d:a", "read a/l" => "denied";
    nor_by_way_of_another:              "x a/l->../x m->a/l", "w:@ d:a", "read m" => "denied";
    nor_on_the_way:                     "b/x a/l->../b", "w:@ d:a", "move a/l/x" => "denied";
    its_target_stays_free:              "x a/l->../x", "w:@ d:a", "read x" => "admitted";
    a_link_out_of_an_allow:             "x a/l->../x", "w:a", "read a/l" => "not-allowed";
    a_link_into_an_allow:               "a/x l->a/x", "w:a", "read l" => "admitted";
    an_allow_that_is_a_link:            "a/x l->a", "w:l", "read a/x" => "admitted";
    a_deny_that_is_a_link:              "x l->x", "w:@ d:l", "read x" => "denied";
    a_deny_that_dangles:                "l->x", "w:@ d:l", "write X" => "respelled";
    a_deny_through_a_link:              "a/ l->a", "w:@ d:l/x", "write a/x" => "denied";
    a_deny_that_loops_keeps_its_name:   "l->l", "w:@ d:l", "write ｌ" => "respelled";
    a_parent_is_physical:               "a/b/ l->a/b", "w:@ d:a/x", "write l/../x" => "denied";
    a_parent_is_not_textual:            "a/b/ l->a/b", "w:@ d:x", "write l/../x" => "admitted";
    a_loop_is_refused:                  "a->b b->a", "w:@", "read a" => "unresolvable";
    a_loop_without_a_section_is_not:    "a->b b->a", "", "read a" => "admitted";
    forty_links_are_followed:           "l->.", "w:@", &format!("read {}x", "l/".repeat(40)) => "admitted";
    forty_one_are_not:                  "l->.", "w:@", &format!("read {}x", "l/".repeat(41)) => "unresolvable";
}

cases! {
    a_link_to_a_deny_can_move:          ".env l->.env", "w:@ d:.env", "move l" => "admitted";
    but_not_with_a_slash:               "a/ l->a", "w:@ d:a", "move l/" => "denied";
    nor_with_a_dot:                     "a/ l->a", "w:@ d:a", "move l/." => "denied";
    nor_when_it_leads_to_an_ancestor:   "a/x l->a", "w:@ d:a/x", "move l/" => "pinned";
    a_name_that_ends_in_a_dot_can:      "a/ l.->a", "w:@ d:a", "move l." => "admitted";
    a_slash_does_not_excuse_the_link:   "a/ l->a", "w:a", "move l/" => "not-allowed";
    a_loop_can_move:                    "l->l", "w:@", "move l" => "admitted";
    a_move_follows_earlier_links:       "a/x l->a", "w:@ d:a/x", "move l/x" => "denied";
    a_denied_link_cannot_move:          "x l->x", "w:@ d:l", "move l" => "denied";
    a_link_on_the_way_cannot_move:      "x b/m->../x l->b/m", "w:@ d:l", "move b/m" => "pinned";
    nor_can_its_ancestor:               "x b/m->../x l->b/m", "w:@ d:l", "move b" => "pinned";
    nor_another_spelling_of_it:         "x b/m->../x l->b/m", "w:@ d:l", "move b/Ｍ" => "pinned";
    its_sibling_can:                    "x b/m->../x l->b/m", "w:@ d:l", "move b/n" => "admitted";
    a_link_in_a_denied_loop_is_pinned:  "l->m m->l", "w:@ d:l", "move m" => "pinned";
}

#[test]
fn a_link_planted_later_does_not_move_an_allow() {
    let world = World::new("outside/x");
    let gate = world.gate("w:a");
    world.plant("a->outside");
    assert_eq!(world.verdict(&gate, "read a/x"), "not-allowed");
}

#[test]
fn a_link_planted_later_moves_a_deny() {
    let world = World::new("x");
    let gate = world.gate("w:@ d:.env");
    assert_eq!(world.verdict(&gate, "read x"), "admitted");
    world.plant(".env->x");
    assert_eq!(world.verdict(&gate, "read x"), "denied");
}

#[test]
fn a_deny_holds_where_it_led_at_load_and_where_it_leads_now() {
    let world = World::new("a/old b/ c/ l->a/old");
    let gate = world.gate("w:@ d:l");
    world.relink("l->b/new");
    assert_eq!(world.verdict(&gate, "read a/old"), "denied");
    assert_eq!(world.verdict(&gate, "move a"), "pinned");
    assert_eq!(world.verdict(&gate, "write b/NEW"), "respelled");
    world.relink("l->c");
    assert_eq!(world.verdict(&gate, "write b/new"), "admitted");
}

#[test]
fn a_deny_with_a_parent_in_it_gains_a_place_once_it_resolves() {
    let world = World::new("");
    let gate = world.gate("literal w:@ d:a/../x");
    world.plant("a/");
    assert_eq!(world.verdict(&gate, "write x"), "denied");
}

#[test]
fn a_hard_link_is_judged_at_both_ends_and_through_its_source() {
    let world = World::new(".env x a/key l->.env");
    let gate = world.gate("w:@ d:.env d:a/key");
    let link = |source: &str, link: &str| {
        let verdict = gate.check_hard_link(source.as_ref(), link.as_ref());
        verdict.map_err(|refusal| format!("{} {}", refusal.access, refusal.path.display()))
    };
    assert_eq!(link("x", "y"), Ok(()));
    assert_eq!(link("a", "y"), Err("move a".into()));
    assert_eq!(link("l", "y"), Err("write l".into()));
    assert_eq!(link("x", ".ENV"), Err("move .ENV".into()));
}
