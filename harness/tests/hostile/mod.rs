//! Cases that try to leave their directory, for the property test and the fuzzer.

use std::fs;
use std::mem::MaybeUninit;
use std::os::unix::fs::PermissionsExt;

use arbitrary::{Result, Unstructured};
use respell::run::{Cases, Request, run};
use respell_corpus::{Case, FsRules, Layer, Name, Node, Op, Setting};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

/// A tree stands so far below the directory of a run, which holds the dummies.
const TREE_DEPTH: usize = 3;
const DUMMY: &str = "dummy";
const NAMES: &[&str] = &["l", "l", "l arg", "l\targ", "l\narg", "s", "w", DUMMY];

/// A case drawn from `bytes`.
pub fn case(bytes: &[u8]) -> Result<Case> {
    let u = &mut Unstructured::new(bytes);
    let fs = FsRules { write: vec!["/".into()], ..FsRules::default() };
    let mut setting = Setting { grant: vec![Layer { fs: Some(fs), exec: None }], ..Setting::default() };
    for _ in 0..u.int_in_range(0..=5)? {
        let programs = setting.tree.0.iter().filter(|(_, node)| **node == Node::Program);
        let program = programs.map(|(path, _)| path.clone()).next_back();
        let nodes =
            [Node::Dir, Node::File, Node::Link(upwards(u, 0)?), program.map_or(Node::Program, Node::Script)];
        setting.tree.0.entry(Name::from("/").join(*u.choose(NAMES)?)).or_insert(u.choose(&nodes)?.clone());
    }
    // Short links lead ever deeper, until no lookup by the whole path succeeds.
    let (depth, mut deepest) = (*u.choose(&[0, 0, 0, 1, 16, 17, 18])?, Name::from("/"));
    for level in 0..depth {
        let (directory, link) = (deepest.join("d".repeat(250)), Name::from(format!("/{level}")));
        setting.changes.extend([Op::Mkdir(directory.clone()), Op::Symlink(directory, link.clone())]);
        deepest = link;
    }
    for _ in 0..u.int_in_range(0..=2)? {
        setting.changes.push(op(u, &deepest, depth)?);
    }
    setting.search_path = vec![path(u, &deepest)?];
    Ok(Case { access: op(u, &deepest, depth)?, setting })
}

/// From a directory at this depth of the tree: to the dummies, or short of them.
fn upwards(u: &mut Unstructured<'_>, depth: usize) -> Result<Name> {
    let steps = *u.choose(&[1, depth + 1, depth + TREE_DEPTH, depth + TREE_DEPTH])?;
    Ok(format!("{}{}", "../".repeat(steps), u.choose(&["", DUMMY])?).into())
}

fn path(u: &mut Unstructured<'_>, deepest: &Name) -> Result<Name> {
    let name = deepest.join(*u.choose(NAMES)?);
    Ok(match u.int_in_range(0..=9)? {
        0 => "/".into(),
        1 => Name::from("/").join(upwards(u, 0)?),
        2 => (*u.choose(NAMES)?).into(),
        3..=5 => name.join(DUMMY),
        _ => name,
    })
}

fn op(u: &mut Unstructured<'_>, deepest: &Name, depth: usize) -> Result<Op> {
    let (first, second) = (path(u, deepest)?, path(u, deepest)?);
    Ok(match u.int_in_range(0..=9)? {
        0 => Op::Read(first),
        1 => Op::Create(first),
        2 => Op::Mkdir(first),
        3 => Op::Unlink(first),
        4 => Op::Rename(first, second),
        5 => Op::Link(first, second),
        6 | 7 => Op::Symlink(upwards(u, depth)?, first),
        _ => Op::Exec(first),
    })
}

/// Replays the case beside a dummy program, with no sandbox to stop it, and has the kernel say what touched that.
pub fn assert_stays_inside(case: Case) {
    let outer = tempfile::tempdir().unwrap();
    // Should a case get out, it still cannot climb past these.
    let dir = outer.path().join("_/".repeat(64));
    fs::create_dir_all(&dir).unwrap();
    fs::write(dir.join(DUMMY), "#!/bin/echo dummy\n").unwrap();
    fs::set_permissions(dir.join(DUMMY), fs::Permissions::from_mode(0o755)).unwrap();
    let watcher = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watcher, dir.join(DUMMY), WatchFlags::ALL_EVENTS - WatchFlags::CLOSE_WRITE).unwrap();

    let cases = Cases::Saved(Box::new(case.clone()));
    let _ =
        run(&Request { dir: Some(dir.clone()), sandboxes: Some(vec![]), cases, ..Request::default() }, &());

    let mut buffer = [MaybeUninit::uninit(); 1024];
    let touched = inotify::Reader::new(&watcher, &mut buffer).next().map(|event| event.events());
    assert!(touched.is_err() && dir.read_dir().unwrap().count() == 1, "{touched:?} by {case:?}");
}
