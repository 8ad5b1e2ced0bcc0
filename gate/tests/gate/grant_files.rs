//! `Grant::from_toml`.

use respell_gate::limits::MAX_GRANT_BYTES;
use respell_gate::{Effect, ExecRule, ExecTarget, FsRules, Grant};

const SAMPLE: &str = r#"# A comment.
[fs]
read  = ["~/Mes documents/été/"]
write = ["cwd:", "tempdir:"]
deny  = ["cwd:/.env"]

[exec]
bash = "deny"
"cwd:/tools/" = "allow"
"~/bin/git" = "allow"
"#;

#[test]
fn every_kind_of_rule_is_read() {
    let fs = FsRules {
        read: vec!["~/Mes documents/été".into()],
        write: vec!["cwd:".into(), "tempdir:".into()],
        deny: vec!["cwd:/.env".into()],
    };
    let exec = vec![
        ExecRule { target: ExecTarget::Name("bash".into()), effect: Effect::Deny },
        ExecRule { target: ExecTarget::Dir("cwd:/tools".into()), effect: Effect::Allow },
        ExecRule { target: ExecTarget::File("~/bin/git".into()), effect: Effect::Allow },
    ];
    assert_eq!(Grant::from_toml(SAMPLE), Ok(Grant { fs: Some(fs), exec: Some(exec) }));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    assert_eq!(
        Grant::from_toml(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))),
        Grant::from_toml(SAMPLE)
    );
}

#[test]
fn an_empty_section_is_not_an_absent_one() {
    assert_eq!(
        Grant::from_toml("[fs]\n[exec]"),
        Ok(Grant { fs: Some(FsRules::default()), exec: Some(vec![]) })
    );
}

#[test]
fn a_bare_sigil_is_a_path() {
    let rules = Grant::from_toml("[exec]\n'cwd:' = 'allow'").unwrap().exec.unwrap();
    assert_eq!(rules[0].target, ExecTarget::File("cwd:".into()));
}

macro_rules! errors {
    ($($name:ident: $text:expr => $start:expr;)*) => {$(
        #[test]
        fn $name() {
            let error = Grant::from_toml($text).unwrap_err().to_string();
            assert!(error.starts_with($start) && !error.contains('\n'), "{error}");
        }
    )*};
}

errors! {
    an_empty_file:          "" => "line 1: there is no [fs] or [exec] section";
    only_comments:          "# [fs]\n# deny = ['~']" => "line 1: there is no [fs] or [exec] section";
    bad_toml:               "[fs]\nread = [\n'cwd:' 'x']" => "line 3: ";
    a_repeated_key:         "[fs]\ndeny = []\ndeny = []" => "line 3: duplicate key";
    an_unknown_section:     "\n[net]" => "line 2: unknown key `net`: expected [fs] or [exec]";
    a_misspelt_list:        "[fs]\n'd\u{435}ny' = []" => r"line 2: unknown key `d\u{435}ny`";
    a_list_outside_fs:      "deny = []" => "line 1: unknown key `deny`";
    a_section_as_a_value:   "fs = 1" => "line 1: expected a table, found integer";
    one_path_for_a_list:    "[fs]\ndeny = '~'" => "line 2: expected a list of paths, found string";
    a_number_for_a_path:    "[fs]\ndeny = [\n1]" => "line 3: expected a path in quotes, found integer";
    a_relative_path:        "[fs]\ndeny = ['~',\n'.env']" => "line 3: `.env` is relative";
    a_relative_command:     "[exec]\n'bin/x' = 'deny'" => "line 2: `bin/x` is relative";
    a_nul:                  "[fs]\ndeny = [\"~/\\u0000\"]" => r"line 2: `~/\u{0}` cannot be a rule";
    an_unknown_effect:      "[exec]\nsh = 'Deny'" => r#"line 2: expected "allow" or "deny", found "Deny""#;
    an_unquoted_dot:        "[exec]\npython3.11 = 'deny'" => r#"line 2: expected "allow" or "deny" (put a key"#;
    too_long_a_file:        &" ".repeat(MAX_GRANT_BYTES + 1) => "line 1: the grant is longer than";
}
