//! Sigils, malformed rules, and widening.

use std::path::PathBuf;

use respell_gate::{Context, Effect, ExecRule, ExecTarget, FsRules, Gate, Grant, LoadError};

use crate::world::World;

fn writing(path: &str) -> [Grant; 1] {
    [Grant { fs: Some(FsRules { write: vec![path.into()], ..FsRules::default() }), exec: None }]
}

#[test]
fn each_sigil_stands_for_its_directory() {
    let world = World::new("");
    let context = world.context().home(world.at("home")).tempdir(world.at("tmp"));
    let sigils = [
        ("cwd:/a", "a"),
        ("cwd:a/b", "a/b"),
        ("cwd://a/", "a"),
        ("tempdir:", "tmp"),
        ("~", "home"),
        ("~/a", "home/a"),
    ];
    for (written, meant) in sigils {
        let gate = Gate::load(&writing(written), &context).unwrap();
        assert_eq!(world.verdict(&gate, &format!("write {meant}")), "admitted", "{written}");
        assert_eq!(world.verdict(&gate, &format!("write {meant}2")), "not-allowed", "{written}");
    }
}

#[test]
fn a_path_needs_a_root_or_a_known_sigil() {
    let world = World::new("");
    let error = |path| Gate::load(&writing(path), &world.context()).unwrap_err();
    for path in ["", "a", "./cwd:", "~ada/x", "CWD:", "home:/x"] {
        assert_eq!(error(path), LoadError::Relative(path.into()));
    }
    for path in ["~/x", "tempdir:"] {
        assert_eq!(error(path), LoadError::UnknownSigil(path.into()));
    }
}

#[test]
fn the_working_directory_must_be_absolute() {
    assert_eq!(Gate::load(&[], &Context::new("w")).unwrap_err(), LoadError::RelativeCwd("w".into()));
}

#[test]
fn the_environment_gives_every_sigil() {
    let context = Context::from_env().unwrap();
    assert_eq!(context.cwd(), std::env::current_dir().unwrap());
    let gate = Gate::load(&writing("tempdir:"), &context).unwrap();
    assert_eq!(gate.check(respell_gate::Access::Write, &std::env::temp_dir().join("x")), Ok(()));
}

#[test]
fn a_file_rule_may_not_name_a_directory() {
    let world = World::new("a/");
    let error = Gate::load(&world.layers("-./a"), &world.context()).unwrap_err();
    assert_eq!(error, LoadError::FileIsDirectory(world.at("a")));
}

#[test]
fn a_name_is_one_component() {
    let world = World::new("");
    for name in ["", "a/b", "a\0"] {
        let rule = ExecRule { target: ExecTarget::Name(name.into()), effect: Effect::Deny };
        let error = Gate::load(&[Grant { fs: None, exec: Some(vec![rule]) }], &world.context()).unwrap_err();
        assert_eq!(error, LoadError::BadName(PathBuf::from(name).into()));
    }
}

macro_rules! widenings {
    ($($name:ident: $base:expr, $extension:expr => $widened:expr;)*) => {$(
        #[test]
        fn $name() {
            let world = World::new("");
            assert_eq!(world.layer($base).widen(&world.layer($extension)), world.layer($widened));
        }
    )*};
}

widenings! {
    widening_unites_every_list:         "r:a w:b d:c +x", "r:a r:d w:e d:f +x -y" => "r:a r:d w:b w:e d:c d:f +x -y";
    an_absent_section_stays_absent:     "", "r:a +x" => "";
    an_absent_section_adds_nothing:     "r:a +x", "" => "r:a +x";
    a_deny_evicts_its_own_directory:    "-./É/", "+./é/" => "-./É/";
    from_the_base_too:                  "+./a/", "-./A/" => "-./A/";
    but_not_a_deeper_one:               "-./a/", "+./a/b/" => "-./a/ +./a/b/";
    nor_a_shallower_one:                "-./a/b/", "+./a/" => "-./a/b/ +./a/";
    nor_a_file:                         "-./a/", "+./a" => "-./a/ +./a";
}

macro_rules! mistakes {
    ($($(#[$only:meta])* $name:ident: $tree:expr, $rule:expr => $mistake:expr;)*) => {$(
        #[test]
        #[cfg(feature = "toml")]
        $(#[$only])*
        fn $name() {
            #[allow(unused_imports, reason = "some lines expect none")]
            use respell_gate::Mistake::*;

            let (world, rule) = (World::new($tree), $rule);
            let text = if rule.contains('=') { format!("[exec]\n{rule}") } else { format!("[fs]\ndeny = [{rule}]") };
            let layers = [Grant::from_toml(&text).unwrap()];
            let found = Gate::load(&layers, &world.context()).err().map(|error| match error {
                LoadError::Mistaken { cause, .. } => cause,
                other => panic!("{other}"),
            });
            assert_eq!(found, $mistake);
            assert!(Gate::load(&layers, &world.context().literal()).is_ok());
        }
    )*};
}

mistakes! {
    a_variable:                     "", "'cwd:/$USER/.ssh'" => Some(Variable);
    one_in_braces:                  "", "'cwd:/${home}/.ssh'" => Some(Variable);
    one_inside_a_name:              "", "'cwd:/id-$USER.key'" => Some(Variable);
    one_of_windows:                 "", "'cwd:/%AppData%/x'" => Some(Variable);
    one_for_a_command:              "", "'$SHELL' = 'deny'" => Some(Variable);
    one_in_an_allow:                "", "'cwd:/$HOME/' = 'allow'" => Some(Variable);
    unless_that_name_exists:        "$HOME/", "'cwd:/$HOME/.ssh'" => None;
    or_the_dollar_is_in_a_class:    "", "'cwd:/[$]HOME'" => None;
    ordinary_names_are_none:        "", "'cwd:/A$Inner.class', 'cwd:/~$a.doc', 'cwd:/a b/%C3%A9%FF', 'cwd:/x~'" => None;
    a_space_after_the_sigil:        "", "'cwd: .env'" => Some(LeadingSpace);
    a_space_after_a_comma:          "", "'cwd:/{a, b}'" => Some(LeadingSpace);
    a_line_break:                   "", r#""cwd:/.env\n""# => Some(ControlCharacter);
    a_second_sigil:                 "", "'cwd:~/.ssh'" => Some(LateSigil);
    two_paths_in_one:               "", "'cwd:/.env, ~/.ssh'" => Some(LateSigil);
    #[cfg(unix)]
    a_backslash_for_a_slash:        "", r"'cwd:\.env'" => Some(Backslash);
    #[cfg(unix)]
    one_further_on:                 "", r"'cwd:/a\key'" => Some(Backslash);
    #[cfg(unix)]
    but_not_an_escape:              "", r"'cwd:/a\*b\\c'" => None;
    #[cfg(unix)]
    the_parent_of_an_absent_name:   "", "'cwd:/nope/../.env'" => Some(ParentOfAbsent);
    that_of_a_directory_is_fine:    "a/", "'cwd:/a/../.env'" => None;
    a_veto_with_arguments:          "", "'git push' = 'deny'" => Some(Arguments);
    a_program_with_arguments:       "git*", "'cwd:/git push' = 'deny'" => Some(Arguments);
    a_space_in_a_class_is_meant:    "", "'My[ ]Tool' = 'deny'" => None;
}
