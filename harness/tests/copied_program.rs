//! No gate can stop a copy of a vetoed program. What holds is the sandbox that the copy inherits.
#![cfg(target_os = "linux")]

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use respell::gates::{Access, Gate, Grant, Production, Verdict};
use respell_corpus::{Op, Outcome, Setting};
use respell_platforms::sandbox::{self, Launch, Sandbox};
use respell_platforms::{Scratch, live};
use respell_probes::case::child::{Task, send};
use respell_probes::case::{LiveDisk, LiveTree, TreeBuilder};

const RESPELL: &str = env!("CARGO_BIN_EXE_respell");

struct Fixture {
    scratch: Scratch,
    builder: TreeBuilder,
    tree: LiveTree,
    setting: Setting,
}

impl Fixture {
    /// The vetoed `bash` is a real program, the probe, and `/w/b` is a copy of it.
    fn new() -> Self {
        let setting: Setting = serde_json::from_value(serde_json::json!({
            "tree": { "/bin": "dir", "/w/notes": "file", "/w/.env": "file", "/o/private": "file" },
            "grant": [{
                "fs": { "write": ["/w"], "deny": ["/w/.env"] },
                "exec": { "bash": "deny", "/w/": "allow" },
            }],
        }))
        .unwrap();
        let scratch = Scratch::new().unwrap();
        let builder = TreeBuilder::survey(&scratch.subdirectory("trees").unwrap()).unwrap();
        let tree = builder.build(&setting.tree.in_build_order().unwrap()).unwrap();
        let (bash, copy) = (tree.real(&"/bin/bash".into()), tree.real(&"/w/b".into()));
        for (from, to) in [(Path::new(RESPELL), &bash), (&bash, &copy)] {
            assert!(Command::new("cp").arg(from).arg(to).status().unwrap().success());
        }
        Self { scratch, builder, tree, setting }
    }

    /// Which of three reads succeed for the probe that these arguments lead to.
    fn reach(&self, sandbox: &Sandbox, args: &[OsString]) -> Vec<bool> {
        let grant = respell_corpus::Confinement::new(
            &self.setting.grant[0],
            &LiveDisk::new(&self.builder, &self.tree),
        )
        .below(self.tree.root());
        let launch = Launch {
            grants: &[grant],
            respell: Path::new(RESPELL),
            args,
            helpers: &[],
            scratch: &self.scratch,
        };
        let mut child =
            sandbox.command(&launch).unwrap().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let read = |path: &str| Task {
            tree: self.tree.clone(),
            search_path: vec![],
            changes: vec![],
            access: Op::Read(path.into()),
        };
        send(child.stdin.as_mut().unwrap(), &["/w/notes", "/o/private", "/w/.env"].map(read)).unwrap();
        let said = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let outcomes: Vec<Outcome> = serde_json::from_str(said.lines().last().unwrap()).unwrap();
        outcomes.iter().map(|outcome| matches!(outcome, Outcome::Reached { .. })).collect()
    }
}

#[test]
fn a_copy_of_a_vetoed_program_is_admitted_and_reaches_nothing_that_its_parent_could_not() {
    let fixture = Fixture::new();
    let copy = fixture.tree.real(&"/w/b".into());
    let mut gate = Production::default();
    gate.grant(&Grant::at(&fixture.tree, &fixture.setting)).unwrap();
    assert_ne!(gate.check(Access::Exec, &fixture.tree.real(&"/bin/bash".into())).unwrap(), Verdict::Allow);
    assert_eq!(gate.check(Access::Exec, &copy).unwrap(), Verdict::Allow);

    // The parent asks for everything, and then becomes the copy.
    let mut as_copy = ["landlock", "--write", "/", "--execute", "/", "--"].map(OsString::from).to_vec();
    as_copy.extend([copy.into(), "probe".into()]);
    for (id, holds_the_deny) in [("landlock", false), ("bwrap", true)] {
        let sandbox = sandbox::matching(id).unwrap()[0];
        if live(id, sandbox.support()).is_none() {
            return;
        }
        let parent = fixture.reach(sandbox, &["probe".into()]);
        assert_eq!(parent, [true, false, !holds_the_deny], "{id}");
        assert_eq!(fixture.reach(sandbox, &as_copy), parent, "{id}");
    }
}
