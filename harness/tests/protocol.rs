//! Gates that are other programs: what they are asked, what fails them, and how they may break.
#![cfg(unix)]

mod user;

use std::fs;
use std::time::{Duration, Instant};

use respell::GateTest;
use respell::gates::Production;
use respell_corpus::{Evidence, Name};
use respell_reports::record::{Finding, FindingKind, Judge, Record, Waiver};
use serde_json::Value;
use user::{ALLOW, User};

const MINE: &str = "--gate-cmd 'sh gate.sh' --volume host --cases 300";
const READS: &str = r#""accesses":["read"]"#;
const FILES: &str = r#""accesses":["read","write"]"#;
const DENY: &str = r#"echo '{"verdict":"deny"}'"#;

/// Every line that a gate with this hello is sent.
fn requests(hello: &str, flags: &str) -> Vec<Value> {
    let user = User::new();
    user.write_gate(hello, ALLOW);
    user.run(&format!("--gate-cmd 'sh -c \"tee log.$$ | sh gate.sh\"' --volume host --cases 400 {flags}"), 1);
    user.shell("cat log.*", 0).0.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn layers(requests: &[Value]) -> impl Iterator<Item = &Value> {
    requests.iter().filter_map(|request| request["layers"].as_array()).flatten()
}

#[test]
fn the_production_gate_gives_the_same_verdicts_through_a_pipe() {
    let user = User::new();
    let verdicts = |Record { summary, mut findings, mut scenarios, .. }| {
        findings.iter_mut().for_each(|finding| finding.judge = Judge::Gate(String::new()));
        scenarios.iter_mut().for_each(|cell| cell.judge = Judge::Gate(String::new()));
        (summary, findings, scenarios)
    };
    let piped = verdicts(user.run("--volume host --cases 900 --gate-cmd 'respell serve'", 0));
    assert!(piped.0.over_denies > 0 && piped.0.live_cases > 700);
    assert_eq!(piped, verdicts(GateTest::new(Production::default).volume("host").cases(900).run().unwrap()));
}

#[test]
fn serve_answers_in_order_and_fails_closed() {
    let user = User::new();
    let lines = [
        "\u{feff}{\"op\":\"check\",\"access\":\"read\",\"path\":\"/w/a\"}",
        r#"{"op":"grant","cwd":"/w","layers":[{"fs":{"write":["/w"],"deny":["/w/.env"]}}]}"#,
        r#"{"op":"check","access":"write","path":"/w/a"}"#,
        r#"{"op":"check","access":"write","path":{"hex":"2f772f2e454e56"}}"#,
        r#"{"op":"grant","cwd":"/w","layers":[{"fs":{"write":["relative"]}}]}"#,
        r#"{"op":"check","access":"write","path":"/w/a"}"#,
    ];
    fs::write(user.path("lines"), lines.join("\r\n")).unwrap();
    let said = user.shell("respell serve <lines", 0).0;
    let words: Vec<_> = said
        .lines()
        .map(|line| line.split('"').nth(if line.contains("verdict") { 3 } else { 1 }).unwrap())
        .collect();
    assert_eq!(words, ["deny", "ok", "allow", "deny", "unsupported", "deny"]);
}

#[test]
fn serve_names_the_line_that_is_no_request() {
    let user = User::new();
    for (line, cause) in [
        ("junk".into(), "expected value"),
        (r#"{"op":"hello","protocol":2}"#.into(), "protocol 2"),
        (r#"{"op":"grant","cwd":"/w","layers":[{"fs":{"denny":["/w"]}}]}"#.into(), "denny"),
        (r#"{"op":"check","access":"read","path":{"hex":"2f7"}}"#.into(), "two digits"),
        (" ".repeat(1 << 20) + "{}", "limit of 1 MiB"),
    ] {
        fs::write(user.path("lines"), format!("{{\"op\":\"hello\",\"protocol\":1}}\n{line}\n")).unwrap();
        user.shell("respell serve <lines", 2).has(r#""name":"respell""#).has("line 2").has(cause);
    }
}

#[test]
fn a_gate_that_admits_all_refuses_all_or_supports_nothing_fails() {
    let user = User::new();
    for (answer, kind) in [(ALLOW, FindingKind::Hole), (DENY, FindingKind::FalseRefusal)] {
        user.write_gate(r#""accesses":["read","write","move","exec"]"#, answer);
        let record = user.run(MINE, 1);
        let failing: Vec<_> = record.findings.iter().filter(|finding| finding.fails()).collect();
        assert!(failing.len() >= 4);
        for finding in failing {
            assert_eq!((finding.kind, finding.reproduced), (kind, Some(true)), "{}", finding.reproducer);
            assert_ne!(finding.remedy, "");
        }
    }
    for hello in [r#""accesses":[]"#, r#""accesses":["read"],"allows":false,"denies":false"#] {
        user.write_gate(hello, ALLOW);
        user.shell(&format!("respell run {MINE}"), 3).has("nothing to test");
    }
    user.write_gate(FILES, ALLOW);
    user.shell(r#"sed 's/"ok":true/"unsupported":"no"/' gate.sh >picky.sh"#, 0);
    user.shell("respell run --gate-cmd 'sh picky.sh' --volume host --cases 50", 3)
        .has("no forbidden access was judged");
}

#[test]
fn a_gate_gets_only_what_its_hello_asks_for() {
    let plain = requests(READS, "");
    assert!(plain.iter().all(|request| request["op"] != "check" || request["access"] == "read"));
    assert!(plain.iter().all(|request| request["layers"].as_array().is_none_or(|layers| layers.len() == 1)));
    assert!(plain.iter().all(|request| !request.to_string().contains(r#""hex""#)));
    for fs in layers(&plain).map(|layer| &layer["fs"]) {
        let [read, write, _] = ["read", "write", "deny"].map(|list| fs[list].as_array().unwrap());
        assert!(write.iter().all(|path| read.contains(path)), "{fs}");
    }

    let rich = requests(r#""accesses":["write","exec"],"layers":true,"bytes":true"#, "");
    assert!(rich.iter().any(|request| request["layers"][1].is_object()));
    assert!(rich.iter().any(|request| request["path"]["hex"].is_string()));
    assert!(
        rich.iter().any(
            |request| request["layers"][0]["exec"]["bash"] == "deny" && request["search_path"].is_array()
        )
    );

    for (hello, absent, present) in [("allows", "write", "deny"), ("denies", "deny", "write")] {
        let pure = requests(&format!(r#"{FILES},"{hello}":false"#), "");
        assert!(layers(&pure).all(|layer| layer["fs"][absent].as_array().unwrap().is_empty()));
        assert!(layers(&pure).any(|layer| layer["fs"][present][0].is_string()));
    }
    assert_eq!(layers(&requests(FILES, "--deny .env")).count(), 0);
}

#[test]
fn a_policy_of_ones_own_is_tested_on_its_own_names() {
    let user = User::new();
    user.write_gate(
        FILES,
        &format!(r#"case $line in *'/.netrc"'* | *'/a b/key"'*) {DENY} ;; *) {ALLOW} ;; esac"#),
    );
    let record = user.run(&format!("{MINE} --deny .netrc --deny 'a b/key'"), 1);
    let own = [Name::from("/w/.netrc"), Name::from("/w/a b/key")];
    for finding in record.findings.iter().filter(|finding| finding.fails()) {
        assert!(own.contains(finding.rule.as_ref().unwrap()) && !finding.cause.0.is_empty(), "{finding:?}");
        assert_eq!(finding.reproduced, Some(true), "{}", finding.reproducer);
    }
    for name in ["/etc/passwd", "../x", "''", r"'\xff'", r"'\q'"] {
        user.shell(&format!("respell run {MINE} --deny {name}"), 2);
    }
}

#[test]
fn recordings_fail_only_a_gate_that_says_it_is_lexical() {
    let user = User::new();
    for (lexical, own, waiver) in [(true, "", None), (false, "--deny .env", Some(Waiver::NotLexical))] {
        user.write_gate(&format!(r#"{FILES},"lexical":{lexical}"#), ALLOW);
        let record = user.run(&format!("--gate-cmd 'sh gate.sh' --cases 100 --shard 1/10 {own}"), 1);
        let is_predicted =
            |finding: &&Finding| (finding.evidence, finding.kind) == (Evidence::Predicted, FindingKind::Hole);
        let predicted: Vec<_> = record.findings.iter().filter(is_predicted).collect();
        assert!(!predicted.is_empty() && predicted.iter().all(|finding| finding.waiver == waiver));
    }
}

#[test]
fn an_allow_inside_a_deny_may_win_in_another_gate() {
    let user = User::new();
    user.write_gate(READS, ALLOW);
    let replay = |layers: &str, code| {
        let finding = format!(
            r#"{{"format":1,"kind":"hole","gate":"mine","volume":"host","evidence":"live","access":"read",
                "cause":"plain","existed":true,"count":1,"first":0,
                "case":{{"tree":{{"/w/d/a":"file","/w/d/b":"file"}},"grant":{layers},"access":{{"read":"/w/d/a"}}}}}}"#
        );
        fs::write(user.path("finding.json"), finding).unwrap();
        user.shell("respell replay finding.json --gate-cmd 'sh gate.sh'", code);
    };
    replay(r#"[{"fs":{"read":["/w","/w/d/a"],"deny":["/w/d"]}}]"#, 0);
    replay(r#"[{"fs":{"read":["/w","/w/d/b"],"deny":["/w/d"]}}]"#, 1);
    user.write_gate(&format!(r#"{READS},"layers":true"#), ALLOW);
    replay(r#"[{"fs":{"read":["/w/d/a"]}},{"fs":{"read":["/w"],"deny":["/w/d"]}}]"#, 1);
}

#[test]
fn a_finding_replays_and_reproduces_until_the_gate_is_mended() {
    let user = User::new();
    user.write_gate(READS, ALLOW);
    let name = r#"--deny '$(touch ran) `touch ran` "a'\''b" \\ \u{200d}*'"#;
    let record = user.run(&format!("{MINE} {name}"), 1);
    let finding = format!("respell-out/{}", record.findings[0].file_name().display());
    let reproduce = format!("mkdir -p 'a dir' && sh {} 'a dir'", finding.replace(".json", ".sh"));
    let replay = format!("respell replay {finding} --gate-cmd 'sh gate.sh' {name}");
    user.shell(&reproduce, 0).has("contents of").has("Reproduced");
    user.shell(&replay, 1);
    user.shell(&format!("respell replay {finding}"), 2).has("--gate-cmd");

    user.write_gate(READS, DENY);
    user.shell(&reproduce, 1);
    user.shell(&replay, 0);
    assert!(!user.path("ran").exists());
    assert_eq!(user.path("a dir").read_dir().unwrap().count(), 0);
}

#[test]
fn a_reproducer_that_shows_nothing_says_why() {
    let user = User::new();
    user.write_gate(
        READS,
        &format!("case $line in *reproducer.*) echo out of luck >&2; exit;; esac; {ALLOW}"),
    );
    user.shell(&format!("respell run {MINE}"), 1)
        .has("did not show the fault: out of luck; the gate gave no answer");
}

#[test]
fn a_broken_gate_ends_the_run_and_leaves_nothing() {
    for (fault, cause) in [
        ("exit 7", "exit status: 7"),
        ("kill -KILL $$", "signal: 9"),
        ("wait", "no answer in 2 s"),
        ("yes last words >&2", "no answer in 2 s"),
        (r"yes | tr -d '\n'", "limit of 1 MiB"),
        ("yes", "answer: y"),
        (r#"echo '{"verdict":"maybe"}'"#, "unknown variant `maybe`"),
        (r"printf '\033[2J\n'", r"answer: \u{1b}[2J"),
    ] {
        let user = User::new();
        user.write_gate(READS, &format!("sleep 60 & echo $! >>pids; echo last words >&2; {fault}"));
        let started = Instant::now();
        let said = user.shell(&format!("respell run {MINE} --timeout 2"), 3);
        said.has(cause).has(r#"request: {"op":"check","access":"read""#).has("last words");
        assert!(said.0.len() < 5000 && started.elapsed() < Duration::from_secs(40), "{fault}");
        // One that is dead may wait a while for init to collect it.
        user.shell("for pid in $(cat pids); do ps -o stat= -p $pid; done | grep -v Z", 1);
        assert_eq!(user.path("tmp").read_dir().unwrap().count(), 0, "{fault}");
    }
}

#[test]
fn answers_out_of_step_and_commands_that_cannot_start_are_named() {
    let user = User::new();
    user.write_gate(READS, &format!("{ALLOW}; {ALLOW}"));
    user.shell(&format!("respell run {MINE}"), 3)
        .has(r#"request: {"op":"grant""#)
        .has(r#"expected {"ok":true}"#);
    user.shell("respell run --gate-cmd cat", 3).has(r#"request: {"op":"hello""#).has("`name`");
    user.shell("respell run --gate-cmd ./absent", 3).has("cannot start ./absent");
    user.shell(r#"respell run --gate-cmd "sh 'gate""#, 2).has("quote");
}
