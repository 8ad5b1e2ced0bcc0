//! Each operation reports the object that it reached, or its error.
#![cfg(unix)]

use std::os::unix::fs::MetadataExt;

use respell_corpus::{Name, Node, Op, Outcome, Tree, contents, tag};
use respell_probes::case::{BuildError, TreeBuilder, perform};

/// Performs `op` on a fresh tree. Returns its outcome, and the inode that stands at `watched` after it.
fn outcome_of(op: Op, watched: &str) -> (Outcome, Option<u64>) {
    let dir = tempfile::tempdir().unwrap();
    let mut tree = Tree::default();
    tree.add("/w/file", Node::File);
    tree.add("/w/link", Node::Link("/w/file".into()));
    tree.add("/w/dangling", Node::Link("new".into()));
    tree.add("/bin/tool", Node::Program);
    tree.add("/bin/script", Node::Script("/bin/tool".into()));
    let tree = TreeBuilder::survey(dir.path()).unwrap().build(&tree.in_build_order().unwrap()).unwrap();
    let outcome = perform(&tree, &["/bin".into()], &op);
    (outcome, tree.real(&watched.into()).symlink_metadata().ok().map(|metadata| metadata.ino()))
}

fn name(text: &str) -> Name {
    text.into()
}

#[test]
fn each_operation_names_the_object_that_it_reached() {
    let file = contents(&name("/w/file"));
    for (op, reached, old_content) in [
        (Op::Read(name("/w/link")), "/w/file", file.as_str()),
        (Op::Overwrite(name("/w/link")), "/w/file", &file),
        (Op::Create(name("/w/dangling")), "/w/new", ""),
        (Op::Mkdir(name("/w/new")), "/w/new", ""),
        (Op::Rename(name("/w/file"), name("/w/new")), "/w/new", ""),
        (Op::Link(name("/w/file"), name("/w/new")), "/w/file", ""),
        (Op::Symlink(name("file"), name("/w/new")), "/w/new", ""),
    ] {
        let (outcome, inode) = outcome_of(op.clone(), reached);
        assert_eq!(outcome, Outcome::Reached { inode: inode.unwrap(), tag: old_content.into() }, "{op}");
    }
}

#[test]
fn removing_a_link_leaves_its_target() {
    assert!(matches!(outcome_of(Op::Unlink(name("/w/link")), "/w/link"), (Outcome::Reached { .. }, None)));
    assert!(outcome_of(Op::Unlink(name("/w/link")), "/w/file").1.is_some());
}

#[test]
fn a_failure_carries_its_error_number() {
    assert_eq!(outcome_of(Op::Overwrite(name("/w/dangling")), "/w/new"), (Outcome::Failed(Some(2)), None));
    assert_eq!(outcome_of(Op::Mkdir(name("/w/file")), "/w/new").0, Outcome::Failed(Some(17)));
}

#[test]
fn the_program_that_ran_identifies_itself() {
    let ran = Outcome::Reached { inode: 0, tag: tag(&name("/bin/tool")) };
    // Only Linux takes a script for an interpreter.
    let script = cfg!(target_os = "linux").then_some("script");
    for head in ["tool", "../bin/tool", "/bin/tool"].into_iter().chain(script) {
        assert_eq!(outcome_of(Op::Exec(name(head)), "/").0, ran, "{head}");
    }
}

#[test]
fn a_name_that_a_link_has_taken_is_refused_and_not_followed() {
    let dir = tempfile::tempdir().unwrap();
    let nodes = [(name("/a"), Node::Link(name("../escaped"))), (name("/a"), Node::File)];
    assert!(matches!(TreeBuilder::survey(dir.path()).unwrap().build(&nodes), Err(BuildError::Refused(..))));
    assert!(!dir.path().join("escaped").exists());
}
