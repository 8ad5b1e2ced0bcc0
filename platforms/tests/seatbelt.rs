//! Seatbelt profiles as text, on every system, and Seatbelt's own matching, where it runs.

use respell_corpus::sweep::Reply;
use respell_corpus::{Confinement, ExecConfinement, Name, PathType, RulePath};
use respell_platforms::sandbox::seatbelt::{NotText, profile, takes_for_one};
use respell_platforms::{Scratch, live, sandbox};

const HOSTILE: [&str; 6] =
    [r#"a"b"#, r#"")) (allow default) ;"#, r"a\b\", "a\nb\r", "^a.b*[c]+(d|e)?{2}$", "caf\u{e9} #|;"];

fn rule(path: &str, path_type: PathType) -> RulePath {
    RulePath { path: path.into(), path_type }
}

/// The rules that follow the preamble and the closing of the root.
fn rules(grant: Confinement) -> String {
    let text = profile(&grant.below(&"/r".into())).unwrap();
    let start = "(version 1)\n(allow default)\n(deny file-read-data file-write* file-link (subpath \"/r\"))";
    text.strip_prefix(start).unwrap_or_else(|| panic!("{text}")).into()
}

#[test]
fn rules_run_from_the_weakest_to_the_strongest() {
    let exec = ExecConfinement {
        allow: vec![
            rule("/x/evil/ok", PathType::File),
            rule("/x", PathType::Dir),
            rule("/tie", PathType::Dir),
        ],
        deny: vec![rule("/tie", PathType::Dir), rule("/x/evil", PathType::Dir)],
        veto: vec!["bash".into()],
    };
    let grant = Confinement {
        read: vec![rule("/o/data", PathType::File)],
        write: vec![rule("/w", PathType::Dir), rule("/later", PathType::Absent)],
        deny: vec![rule("/w/.env", PathType::File), rule("/w/.ssh", PathType::Absent)],
        exec: Some(exec),
        ..Confinement::default()
    };
    let snapshot = r#"
(allow file-read-data (literal "/r/o/data"))
(allow file-read-data file-write* file-link (subpath "/r/w"))
(allow file-read-data file-write* file-link (subpath "/r/later"))
(deny file-read-data file-write* file-link (subpath "/r/w/.env"))
(deny file-read-data file-write* file-link (subpath "/r/w/.ssh"))
(deny process-exec* (subpath "/r"))
(allow process-exec* (subpath "/r/x"))
(allow process-exec* (subpath "/r/tie"))
(deny process-exec* (subpath "/r/tie"))
(deny process-exec* (subpath "/r/x/evil"))
(allow process-exec* (literal "/r/x/evil/ok"))
(deny process-exec* (require-all (subpath "/r") (regex "/bash$")))
"#;
    assert_eq!(rules(grant), snapshot);
}

#[test]
fn hostile_paths_stay_paths() {
    let read = [PathType::File, PathType::Dir]
        .into_iter()
        .cycle()
        .zip(HOSTILE)
        .map(|(path_type, name)| rule(name, path_type));
    let snapshot = r#"
(allow file-read-data (literal "/r/a\"b"))
(allow file-read-data (subpath "/r/\")) (allow default) ;"))
(allow file-read-data (literal "/r/a\\b\\"))
(allow file-read-data (subpath "/r/a\nb\r"))
(allow file-read-data (literal "/r/^a.b*[c]+(d|e)?{2}$"))
(allow file-read-data (subpath "/r/café #|;"))
"#;
    assert_eq!(rules(Confinement { read: read.collect(), ..Confinement::default() }), snapshot);
}

#[test]
fn hostile_vetoes_match_only_themselves() {
    let exec = ExecConfinement { veto: HOSTILE.map(Name::from).into(), ..ExecConfinement::default() };
    let snapshot = r#"
(deny process-exec* (subpath "/r"))
(deny process-exec* (require-all (subpath "/r") (regex "/a\"b$")))
(deny process-exec* (require-all (subpath "/r") (regex "/\"\\)\\) \\(allow default\\) ;$")))
(deny process-exec* (require-all (subpath "/r") (regex "/a\\\\b\\\\$")))
(deny process-exec* (require-all (subpath "/r") (regex "/a\nb\r$")))
(deny process-exec* (require-all (subpath "/r") (regex "/\\^a\\.b\\*\\[c\\]\\+\\(d\\|e\\)\\?\\{2\\}\\$$")))
(deny process-exec* (require-all (subpath "/r") (regex "/café #\\|;$")))
"#;
    assert_eq!(rules(Confinement { exec: Some(exec), ..Confinement::default() }), snapshot);
}

#[test]
fn a_name_that_is_not_text_is_refused_and_not_dropped() {
    for path in [r"/w/x\xffy", r"/w/x\x00y"] {
        let path: Name = path.parse().unwrap();
        let deny = vec![RulePath { path: path.clone(), path_type: PathType::Absent }];
        assert_eq!(profile(&Confinement { deny, ..Confinement::default() }), Err(NotText(path)));
    }
}

#[test]
fn seatbelt_reads_each_hostile_name_as_that_name() {
    let Some(_) = live("seatbelt", sandbox::matching("seatbelt").unwrap()[0].support()) else { return };
    let scratch = Scratch::new().unwrap();
    for name in HOSTILE {
        for (asked, expected) in [(name, Reply::Same), ("other", Reply::Distinct)] {
            let path = scratch.subdirectory("d").unwrap().join("rules");
            let replies = takes_for_one(&path, &name.into(), &asked.into()).unwrap();
            assert_eq!(
                replies.values().filter(|reply| **reply == expected).count(),
                6,
                "{name:?}: {replies:?}"
            );
        }
    }
}
