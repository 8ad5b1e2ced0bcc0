//! What users of the first release stored and wrote still works.
#![cfg(unix)]

mod examples;
#[expect(dead_code, reason = "these users have no gate")]
#[path = "../user/mod.rs"]
mod user;

use std::fs;

use respell_reports::baseline::Baseline;
use respell_reports::record::{self, Record};
use respell_reports::recording::Recording;
use user::User;

fn user_of_first_release() -> User {
    let user = User::new();
    let stored = format!("{}/tests/released/0.1.0/.", env!("CARGO_MANIFEST_DIR"));
    user.shell(&format!("cp -R {} .", shlex::try_quote(&stored).unwrap()), 0);
    user
}

#[test]
fn its_examples_compile_and_run() {
    examples::readme::main().unwrap();
    examples::gate::main().unwrap();
    examples::embedding::main().unwrap();
}

#[test]
fn a_directory_that_the_first_release_wrote_is_respells_own() {
    let user = user_of_first_release();
    user.run("--volume host --no-sandbox --cases 20", 0);
    assert_eq!(user.shell("ls respell-out/findings", 0).0, "");
}

#[test]
fn what_the_first_release_stored_opens_whole() {
    let user = user_of_first_release();
    let path = user.path("respell-out/record.json");
    let stored: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let opened = serde_json::to_value(record::load::<Record>(&path).unwrap()).unwrap();
    assert_holds(&opened, &stored);
    user.shell("respell report respell-out --out site --check", 1).has("Failed: ");

    user.shell(
        "for saved in respell-out/findings/*.json; do respell replay $saved; [ $? = 1 ] || exit 1; done",
        0,
    );
    let baseline: Baseline = record::load(&user.path("respell-baseline.json")).unwrap();
    assert!(!baseline.waive(record::load(&path).unwrap()).fails());

    let text = fs::read_to_string(user.path("dir.sweep")).unwrap();
    assert_eq!(Recording::load(&user.path("dir.sweep")).unwrap().text(), text);
    user.shell("mkdir sweeps; cp dir.sweep sweeps; respell diff sweeps sweeps", 0);
}

/// Every value of `stored` is in `opened`, which may have more keys.
fn assert_holds(opened: &serde_json::Value, stored: &serde_json::Value) {
    match stored {
        serde_json::Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| assert_holds(&opened[key], value))
        }
        serde_json::Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&opened[at], item))
        }
        _ => assert_eq!(opened, stored),
    }
}
