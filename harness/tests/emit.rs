//! The emitted modules against the Rust gate, each run by its own language.

mod names;

use std::fs;
use std::path::Path;
use std::process::Command;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use respell_gate::collision_key;
use respell_platforms::{Skip, live};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Each driver reads a JSON list of names and prints the list of their keys.
const PYTHON: &str = r#"
import json
from collision_key import collision_key

assert collision_key("X\udcff") == "X\udcff" and collision_key(b"X\xff") == b"X\xff"
assert collision_key(b"X") == b"x" and collision_key(b"X\xc3\x9f") == b"xss"
assert collision_key(".e\udce2\udc80\udc8dNV") == ".env"
with open("input.json", encoding="utf-8") as names:
    print(json.dumps([collision_key(name) for name in json.load(names)]))
"#;

const JAVASCRIPT: &str = r#"
import assert from "node:assert";
import { readFileSync } from "node:fs";
import { collision_key } from "./collision_key.mjs";

assert.strictEqual(collision_key("X\ud800"), "x\ufffd");
console.log(JSON.stringify(JSON.parse(readFileSync("input.json", "utf8")).map(collision_key)));
"#;

fn sample() -> Vec<String> {
    // A mark of a middle class on each side shows a character's class as well as its key.
    let scalars: Vec<char> = names::every_scalar().collect();
    let in_bulk =
        scalars.chunks(64).map(|chunk| chunk.iter().map(|c| format!("\u{301}{c}\u{323}/")).collect());
    let mut runner = TestRunner::new(names::seeded(0));
    let strategy = names::name();
    let generated = (0..10_000).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    scalars[..0x100].iter().map(char::to_string).chain(in_bulk).chain(generated).collect()
}

/// Each reads a JSON list of a deny and a path, and prints whether each is held below `tree`.
#[cfg(unix)]
const PYTHON_DENIES: &str = r#"
import json
from collision_key import is_denied

with open("input.json", encoding="utf-8") as pairs:
    print(json.dumps([is_denied(path, [deny], cwd="tree") for deny, path in json.load(pairs)]))
"#;

#[cfg(unix)]
const JAVASCRIPT_DENIES: &str = r#"
import { readFileSync } from "node:fs";
import { is_denied } from "./collision_key.mjs";

const pairs = JSON.parse(readFileSync("input.json", "utf8"));
console.log(JSON.stringify(pairs.map(([deny, path]) => is_denied(path, [deny], { cwd: "tree" }))));
"#;

struct Language {
    name: &'static str,
    interpreter: &'static str,
    extension: &'static str,
}

const IN_PYTHON: Language = Language { name: "python", interpreter: "python3", extension: "py" };
const IN_JAVASCRIPT: Language = Language { name: "javascript", interpreter: "node", extension: "mjs" };

impl Language {
    /// What a driver prints beside the module, unless the interpreter is missing.
    fn run<T: DeserializeOwned>(&self, directory: &Path, driver: &str, input: &impl Serialize) -> Option<T> {
        let Self { name, interpreter, extension } = *self;
        let found =
            Command::new(interpreter).arg("--version").output().ok().filter(|run| run.status.success());
        let missing = Skip::new(format!("{interpreter} is not on PATH"), format!("install {interpreter}"));
        live(name, found.ok_or(missing))?;

        let write = |name: &str, content: &[u8]| fs::write(directory.join(name), content).unwrap();
        let emitted =
            Command::new(env!("CARGO_BIN_EXE_respell")).args(["key", "--emit", name]).output().unwrap();
        let main = format!("main.{extension}");
        write(&format!("collision_key.{extension}"), &emitted.stdout);
        write("input.json", &serde_json::to_vec(input).unwrap());
        write(&main, driver.as_bytes());

        let run = Command::new(interpreter).arg(main).current_dir(directory).output().unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        Some(serde_json::from_slice(&run.stdout).unwrap())
    }

    fn assert_keys_equal_rust(&self, driver: &str) {
        let (directory, names) = (tempfile::tempdir().unwrap(), sample());
        let Some(keys) = self.run::<Vec<String>>(directory.path(), driver, &names) else { return };
        assert_eq!(keys.len(), names.len());
        for (name, key) in names.iter().zip(keys) {
            assert_eq!(key.as_bytes(), &*collision_key(name.as_bytes()), "{}", name.escape_unicode());
        }
    }

    /// Every deny with every path on a tree with links, and then generated patterns on absent names.
    #[cfg(unix)]
    fn assert_verdicts_equal_rust(&self, driver: &str) {
        use respell_gate::{Access, Context, FsRules, Gate, Grant};

        const DENIES: &str =
            ".env .env* .ssh .ssh/* **/*.pem */key {dot,x}/id link/key DOT/../.env BASHRC~1 loop";
        const PATHS: &str = ".ENV. .env:x to-env twin twin:x .ssh/id dot/id link/key a/far/key link/../b.pem \
            link/other key-twin .bashrc loop notes dot/../notes";
        let directory = tempfile::tempdir().unwrap();
        let at = |path: &str| directory.path().join("tree").join(path);
        for file in [".env", "dot/id", "a/far/key", "a/b.pem", ".ssh/key", "DOT/x"].map(at) {
            fs::create_dir_all(file.parent().unwrap())
                .and_then(|()| fs::write(&file, file.to_str().unwrap()))
                .unwrap();
        }
        for (target, link) in
            [(".env", "to-env"), ("../dot/id", ".ssh/id"), ("a/far", "link"), ("loop", "loop")]
        {
            std::os::unix::fs::symlink(target, at(link)).unwrap();
        }
        fs::hard_link(at(".env"), at("twin"))
            .and_then(|()| fs::hard_link(at(".ssh/key"), at("key-twin")))
            .unwrap();

        let (mut runner, strategy) = (TestRunner::new(names::seeded(0)), names::pattern_and_path());
        let generated = (0..1500).map(|_| strategy.new_tree(&mut runner).unwrap().current());
        let listed =
            DENIES.split(' ').flat_map(|deny| PATHS.split(' ').map(move |path| (deny.into(), path.into())));
        let cases =
            listed.chain(generated.map(|(deny, path)| (format!("new/{deny}"), format!("new/{path}"))));
        let verdict = |(deny, path): (String, String)| {
            let fs =
                FsRules { read: vec![], write: vec!["/".into()], deny: vec![format!("cwd:/{deny}").into()] };
            let gate = Gate::load(&[Grant { fs: Some(fs), exec: None }], &Context::new(at(""))).ok()?;
            let is_refused = gate.check(Access::Write, path.as_ref()).is_err();
            Some(((deny, path), is_refused))
        };
        let (cases, expected): (Vec<_>, Vec<_>) = cases.filter_map(verdict).unzip();
        assert!([true, false].iter().all(|kind| expected.iter().filter(|it| *it == kind).count() > 300));
        let Some(verdicts) = self.run::<Vec<bool>>(directory.path(), driver, &cases) else { return };
        let differing = Vec::from_iter(
            (0..cases.len()).filter(|&at| verdicts[at] != expected[at]).map(|at| (&cases[at], expected[at])),
        );
        assert_eq!(differing, []);
    }
}

#[test]
fn python_keys_equal_rust() {
    IN_PYTHON.assert_keys_equal_rust(PYTHON);
}

#[test]
fn javascript_keys_equal_rust() {
    IN_JAVASCRIPT.assert_keys_equal_rust(JAVASCRIPT);
}

#[test]
#[cfg(unix)]
fn python_verdicts_equal_rust() {
    IN_PYTHON.assert_verdicts_equal_rust(PYTHON_DENIES);
}

#[test]
#[cfg(unix)]
fn javascript_verdicts_equal_rust() {
    IN_JAVASCRIPT.assert_verdicts_equal_rust(JAVASCRIPT_DENIES);
}
