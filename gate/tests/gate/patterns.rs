//! Patterns: what they match by name, and what they hold on a disk.

use respell_gate::{BadPattern, Context, FsRules, Gate, Grant, PatternSet};

use crate::world::World;

/// One test a line: `name: pattern, paths that it holds, paths that it does not`.
macro_rules! matching {
    ($($(#[$only:meta])* $name:ident: $pattern:expr, $held:expr, $free:expr;)*) => {$(
        #[test]
        $(#[$only])*
        fn $name() {
            let set = PatternSet::new([$pattern]).unwrap();
            for (paths, is_held) in [($held, true), ($free, false)] {
                for path in paths.split_whitespace() {
                    // The last dot takes it off the path for plain names.
                    assert_eq!([set.holds(path), set.holds(format!("{path}."))], [is_held; 2], "{path}");
                }
            }
        }
    )*};
}

matching! {
    a_star:                 "*.pem", "a.pem .pem .a.PEM a.pem/below a.pem:stream", "a.pem.txt d/a.pem apem a.pém x:a.pe";
    a_prefix:               ".env*", ".env .ENV.local .e\u{200d}nvrc", "env x.env";
    a_short_literal:        "*.c", "a.c A.C", "a.cc c";
    no_literal:             "*/*", "a/b .a/.b/c", "a";
    several_stars:          "*a*b*", "ab xaybz", "ba a/b";
    any_depth:              "**/.git", ".git a/b/.GIT/config", ".github a/x.git";
    in_the_middle:          "a/**/b", "a/b a/x/y/b", "b x/a/b a/xb";
    at_the_end:             "a/**", "a/b a/b/c", "a ab";
    inside_a_name:          "a**b", "ab axb", "a/b";
    one_character:          "stra?e", "straße STRASSE strabe straée strae", "straxye";
    one_that_decomposes:    "?x", "한x \u{1112}\u{1161}\u{11ab}x q\u{323}\u{307}x", "한한x";
    a_class:                "id_[rd]sa", "id_rsa ID_DSA id_ｒsa", "id_esa id_sa id_rdsa";
    a_range:                "k[0-9A-C]", "k7 kb k²", "kd k k-";
    a_member_that_expands:  "a[ßx]", "ass aẞ ax", "as";
    a_named_class:          "k[[:digit:]_]", "k1 k_", "kd";
    a_bracket_in_a_class:   "k[]x-]", "k] kx k-", "ky";
    a_negated_class:        "k[!a]", "kb kA ka", "kbc";
    braces:                 "{a,b/c,d{e,f}}.x", "a.x b/c.x df.x", "b.x c.x d.x";
    an_empty_choice:        ".env{,.local}", ".env .env.local", ".env.x";
    as_written:             "[id]/{x,y}/*.ts", "[id]/{x,y}/a.ts i/x/a.ts [ID]/y/a.ts", "id/x/a.ts";
    unclosed:               "a[b{c", "a[b{c", "ab";
    a_class_escapes:        "a[*]", "a* a[*]", "ab a";
    #[cfg(unix)]
    a_backslash_escapes:    r"a\*b*", r"a*bc a\*b*", "axb";
    a_last_dot_may_go:      ".env.*", ".env .env.local", ".envrc";
    marks_are_sorted:       "clé*", "clé CLE\u{323}\u{301}s", "clean cle";
    from_both_sides:        "é?\u{323}", "e\u{323}\u{301} éx\u{323}", "e";
    iota_is_a_mark:         "*ι", "αι αΙ\u{301}", "α";
    a_parent_is_held:       "x", "a/../y ./x //x", "a/./x";
}

#[test]
fn a_name_is_trimmed_and_cut_at_every_offset() {
    let set = PatternSet::new(["**/*.pem"]).unwrap();
    for (len, rest) in
        (0..200).flat_map(|len| ["", "/x", "./x", " ", ":s", "\u{200d}./x"].map(|rest| (len, rest)))
    {
        let path = |end: &str| format!("{}.{end}{rest}", "d".repeat(len));
        assert!(set.holds(path("PEM")) && !set.holds(path("PEN")), "{len} {rest:?}");
    }
}

#[test]
fn many_patterns_are_each_found() {
    let set = PatternSet::new((0..1000).map(|n| format!("**/key-{n}-*.pem"))).unwrap();
    assert!((0..2000).all(|n| set.holds(format!("{}/KEY-{n}-a.pem", "deep/".repeat(n % 50))) == (n < 1000)));
}

/// A matcher that backtracks would never finish these.
#[test]
fn hostile_patterns_are_matched() {
    let (name, path) = ("a".repeat(1000), "a/".repeat(2000));
    for (pattern, path) in
        [("*a".repeat(200), &name), ("*?".repeat(100), &name), ("**/a/".repeat(200), &path)]
    {
        let holds = |end: &str| PatternSet::new([format!("{pattern}{end}")]).unwrap().holds(path);
        assert!(holds("[ab]") && !holds("[bc]"));
    }
}

#[test]
fn what_is_no_pattern() {
    assert_eq!(PatternSet::new(["{a,b}".repeat(40)]).unwrap_err(), BadPattern::TooManyAlternatives);
    assert_eq!(PatternSet::new(["{a,b}/".repeat(40)]).unwrap_err(), BadPattern::TooManyAlternatives);
    assert_eq!(PatternSet::new(["*/../x"]).unwrap_err(), BadPattern::ParentAfterWildcard);
}

cases! {
    an_absent_match:                    "", "w:@ d:*.pem", "write KEY.PEM" => "denied";
    its_neighbour:                      "a.pem", "w:@ d:*.pem", "write key.pub" => "admitted";
    below_a_match:                      "a/.git/x", "w:@ d:**/.git", "read a/.git/x" => "denied";
    the_directory_of_a_star:            ".ssh/id", "w:@ d:.ssh/*", "read .ssh" => "admitted";
    a_respelled_start:                  "", "w:@ d:é/*", "write É/x" => "respelled";
    braces_are_literal_denies:          "a h=>a", "w:@ d:{a,b}", "read h" => "aliased";
    a_hard_link_to_a_match:             "d/a.pem h=>d/a.pem", "w:@ d:**/*.pem", "read h" => "aliased";
    one_to_something_below_it:          "d.pem/x h=>d.pem/x", "w:@ d:*.pem", "read h" => "aliased";
    one_to_another_file:                "d/a.pem h=>d/a.pem", "w:@ d:*.pem", "read h" => "admitted";
    an_allow_stays_literal:             "", "w:[ab]", "write a" => "not-allowed";
    so_does_a_literal_context:          "", "literal w:@ d:[ab]", "write a" => "admitted";
    the_start_cannot_move:              "a/", "w:@ d:a/*.pem", "move a" => "pinned";
    nor_a_name_on_the_way:              "", "w:@ d:**/.git/config", "move a/.GIT" => "pinned";
    nor_a_directory_with_a_match:       "a/b/c.pem", "w:@ d:**/*.pem", "move a" => "pinned";
    one_with_none_can:                  "a/b/c x.pem", "w:@ d:**/*.pem", "move a" => "admitted";
    so_can_a_file_that_a_star_passes:   "a", "w:@ d:*/key", "move a" => "admitted";
    a_veto:                             "a/Python3.12*", "+./ -python*", "exec a/Python3.12" => "vetoed";
    a_veto_in_braces:                   "a/zsh*", "+./ -{ba,z}sh", "exec a/zsh" => "vetoed";
    a_veto_spares_others:               "a/ipython*", "+./ -python*", "exec a/ipython" => "admitted";
    a_program_deny:                     "a/py3*", "+./a/ -./a/py*", "exec a/py3" => "denied";
    it_spares_what_is_below:            "a/py3/x*", "+./a/ -./a/py*", "exec a/py3/x" => "admitted";
    a_directory_deny:                   "a/b/.bin/x*", "+./a/b/ -./**/.bin/", "exec a/b/.bin/x" => "denied";
    a_deeper_allow_wins:                "a/b/x*", "+./a/b/ -./[ac]/", "exec a/b/x" => "admitted";
    any_depth_holds_its_start:          "a/x*", "+./ -./a/**/", "exec a/x" => "denied";
}

#[cfg(unix)]
cases! {
    a_link_to_a_match:                  "a.pem l->a.pem", "w:@ d:*.pem", "read l" => "denied";
    a_match_that_is_a_link:             "x a.pem->x", "w:@ d:*.pem", "read a.pem" => "denied";
    its_target_stays_free:              "x a.pem->x", "w:@ d:*.pem", "read x" => "admitted";
    a_link_that_a_star_passes:          "o/p/key d->o/p", "w:@ d:*/key", "read d/key" => "denied";
    with_a_detour_after_it:             "o/p/key o/p/s/ d->o/p", "w:@ d:*/key", "read d/s/../key" => "denied";
    to_another_name:                    "o/p/x d->o/p", "w:@ d:*/key", "read d/x" => "admitted";
    a_start_that_is_a_link:             "o/id .ssh->o", "w:@ d:.ssh/*", "read o/id" => "denied";
    brackets_keep_a_links_target:       "x [id]->x", "w:@ d:[id]", "read x" => "denied";
    so_does_a_star_that_exists:         "x a*b->x", "w:@ d:a*b", "read x" => "denied";
    a_veto_reads_links:                 "python3* l->python3", "+./ -python*", "exec ./l" => "vetoed";
}

#[test]
fn what_a_sigil_stands_for_is_no_pattern() {
    let world = World::new("[ab]/ a/");
    let fs = FsRules { read: vec![], write: vec![world.at("")], deny: vec!["cwd:/*.pem".into()] };
    let gate = Gate::load(&[Grant { fs: Some(fs), exec: None }], &Context::new(world.at("[ab]"))).unwrap();
    assert_eq!(
        ["write x.pem", "write @/a/x.pem"].map(|asked| world.verdict(&gate, asked)),
        ["denied", "admitted"]
    );
}

#[test]
fn a_rename_brings_nothing_under_a_pattern() {
    let world = World::new("stage/a/x.pem stage/b/x app/");
    let gate = world.gate("w:@ d:app/**/*.pem");
    let rename =
        |from: &str, to: &str| gate.check_rename(from.as_ref(), to.as_ref()).map_err(|no| no.reason.id());
    assert_eq!(rename("stage/a", "app/a"), Err("pinned"));
    assert_eq!([rename("stage/b", "app/b"), rename("stage/a", "a")], [Ok(()); 2]);
}

#[test]
fn screening_reads_patterns() {
    let gate = World::new("").gate("w:@ d:**/*.pem");
    assert!(gate.screen_write("a/b.PEM".as_ref()).is_err() && gate.screen_write("a/b".as_ref()).is_ok());
}
