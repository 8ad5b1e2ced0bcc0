//! The production gate's patterns against their definition, every model, and `globset`.
#![cfg(unix)]

mod names;

use fastrand::Rng;
use proptest::prelude::*;
use respell_corpus::{Name, VolumeId};
use respell_gate::{Access, Context, FsRules, Gate, Grant, PatternSet, collision_key};
use respell_model::filesystem::{is_quirk, model};
use respell_model::pattern::{holds, matches};

proptest! {
    #![proptest_config(names::seeded(10_000))]

    #[test]
    fn production_equals_the_definition((pattern, path) in names::pattern_and_path()) {
        let Ok(set) = PatternSet::new([&pattern]) else { return Ok(()) };
        let (is_held, names) = (set.holds(&path), [&pattern, &path].map(|text| Name::from(&**text)));
        prop_assert_eq!(is_held, holds(&names[0], &names[1]));
        prop_assert!(is_held || !matches(&names[0], &names[1]));
    }
}

proptest! {
    #![proptest_config(names::seeded(1000))]

    /// `a?` differs on purpose: it holds `a`, which is a spelling of `a.`.
    #[test]
    fn plain_names_match_as_in_globset(
        pattern in r"(\*\*/)?([xy*]|\[xz\]|\{x,yx?\}){1,3}(/(\*\*/)?([xy*]|\[y-z\]){1,2}){0,2}",
        paths in prop::collection::vec("[xyXz]{1,2}(/[xyXz]{1,2}){0,3}", 20),
    ) {
        prop_assume!(!pattern.replace("**/", "").contains("**") && !pattern.contains("***"));
        let glob = globset::GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build();
        let (theirs, ours) = (glob.unwrap().compile_matcher(), PatternSet::new([&pattern]).unwrap());
        for path in paths {
            let mut above = std::path::Path::new(&path).ancestors().filter(|it| *it != "");
            prop_assert_eq!(ours.holds(&path), above.any(|it| theirs.is_match(it)), "{}", path);
        }
    }
}

#[test]
fn one_wildcard_holds_the_key_of_every_character() {
    let set = PatternSet::new(["x?y", "z[!a]"]).unwrap();
    for c in names::every_scalar() {
        let key = String::from_utf8(collision_key(c.to_string().as_bytes()).to_vec()).unwrap();
        if key != c.to_string() && !key.contains('/') {
            assert!(set.holds(format!("x{key}y")) && set.holds(format!("z{key}")), "{c:?}");
        }
    }
}

/// Two spellings of one name for some volume, and a pattern that matches the first.
fn respelled(rng: &mut Rng, fragments: &[Vec<Name>]) -> [Name; 3] {
    let [mut stored, mut asked, mut pattern] = [(); 3].map(|()| b"n".to_vec());
    let kind = &fragments[rng.usize(..fragments.len())];
    for _ in 0..rng.usize(1..4) {
        let spellings = if rng.u8(..3) > 0 { kind } else { &fragments[rng.usize(..fragments.len())] };
        let [a, b] = [(); 2].map(|()| &spellings[rng.usize(..spellings.len())]);
        stored.extend(a.as_bytes());
        asked.extend(if std::ptr::eq(spellings, kind) { b } else { a }.as_bytes());
    }
    [&mut stored, &mut asked]
        .into_iter()
        .for_each(|name| name.extend(rng.choice(["", "", "", ".", " ."]).unwrap().bytes()));
    asked.extend(rng.choice(["", "", "", "", ":", "::$DATA"]).unwrap().bytes());
    for chunk in stored[1..].utf8_chunks() {
        for c in chunk.valid().chars() {
            let ways = [
                c.into(),
                c.into(),
                "?".into(),
                "*".into(),
                format!("[%{c}]"),
                format!("[%{c}-{c}]"),
                "[!~]".into(),
                format!("{{%,{c}}}"),
            ];
            pattern.extend(rng.choice::<[String; 8]>(ways).unwrap().bytes());
        }
        pattern.extend(chunk.invalid().iter().map(|&byte| rng.choice([byte, b'?', b'*']).unwrap()));
    }
    [stored, asked, pattern].map(Name::from)
}

#[test]
fn what_any_model_merges_with_a_match_is_refused() {
    let listed =
        include_str!("../../corpus/data/respellings.txt").lines().filter(|line| !line.starts_with('#'));
    let more = [
        r"- a A",
        r"- \xff %FF %ff",
        r"- \u{ffff} %EF%BF%BF",
        r"- \u{301}\u{323} \u{323}\u{301}",
        r"- \u{338f} kg",
    ];
    let spellings = |line: &str| {
        line.split_whitespace().skip(1).map(|it| it.trim_matches('-').parse().unwrap()).collect()
    };
    let fragments: Vec<Vec<Name>> = listed.chain(more).map(spellings).collect();
    let models = Vec::from_iter(VolumeId::all().filter_map(|volume| Some((volume, model(volume)?))));
    let (rng, mut merges) = (&mut Rng::with_seed(1), vec![0; models.len()]);
    let cwd = tempfile::tempdir().unwrap();
    for _ in 0..names::seeded(4000).cases {
        let [stored, asked, pattern] = respelled(rng, &fragments);
        assert!(matches(&pattern, &stored), "{pattern} and {stored}");
        let path = |name: &Name| std::path::PathBuf::from(name.to_os_string().unwrap());
        let fs = FsRules {
            read: vec![],
            write: vec!["cwd:".into()],
            deny: vec![path(&Name::from("cwd:").join(&pattern))],
        };
        // A space after a comma in braces is taken for a mistake.
        let Ok(gate) = Gate::load(&[Grant { fs: Some(fs), exec: None }], &Context::new(cwd.path())) else {
            continue;
        };
        let is_refused = gate.check(Access::Write, &path(&asked)).is_err();
        for ((volume, model), merges) in models.iter().zip(&mut merges) {
            if model.same(&stored, &asked) && !is_quirk(*volume, &stored, &asked) {
                assert!(is_refused, "{volume} takes {asked} for {stored}, which {pattern} matches");
                *merges += usize::from(stored != asked);
            }
        }
        assert!(gate.check(Access::Write, "other".as_ref()).is_ok(), "{pattern}");
    }
    for ((volume, model), merges) in models.iter().zip(merges) {
        assert!(merges > 10 || model.rule() == "compares bytes", "only {merges} merges on {volume}");
    }
}
