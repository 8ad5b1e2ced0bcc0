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
/// A kernel cuts each at some point on a `#!` line.
const PROGRAMS: &[&str] = &["/p", "/l arg", "/l\targ", "/l\narg", "/l#"];

/// A case drawn from `bytes`. Most of its paths go through what it has made.
pub fn case(bytes: &[u8]) -> Result<Case> {
    let u = &mut Unstructured::new(bytes);
    let fs = FsRules { write: vec!["/".into()], ..FsRules::default() };
    let mut setting = Setting { grant: vec![Layer { fs: Some(fs), exec: None }], ..Setting::default() };
    let mut made = vec![Name::from("/w")];
    if u.arbitrary()? {
        let program = Name::from(*u.choose(PROGRAMS)?);
        let nodes = [
            ("/l".into(), Node::Link(upwards(u, 0)?)),
            (program.clone(), Node::Program),
            ("/s".into(), Node::Script(program)),
        ];
        made.extend(nodes.iter().map(|(path, _)| path.clone()));
        setting.tree.0.extend(nodes);
    }
    // Short links lead ever deeper, until no lookup by the whole path succeeds.
    let (depth, mut deepest) = (*u.choose(&[0, 0, 1, 16, 17, 18])?, Name::from("/"));
    for level in 0..depth {
        let (directory, link) = (deepest.join("d".repeat(250)), Name::from(format!("/{level}")));
        setting.changes.extend([Op::Mkdir(directory.clone()), Op::Symlink(directory, link.clone())]);
        deepest = link;
    }
    for _ in 0..*u.choose(&[0, 0, 1, 1, 2, 3])? {
        let new = deepest.join(*u.choose(&["a", "b", DUMMY])?);
        let change = if u.arbitrary()? { Op::Symlink(upwards(u, depth)?, new) } else { op(u, &made)? };
        made.push(change.target().clone());
        setting.changes.push(change);
    }
    setting.search_path.extend(u.ratio(1, 4)?.then_some(path(u, &made)?));
    Ok(Case { access: op(u, &made)?, setting })
}

/// From a directory at this depth of the tree: to the dummy or its directory, or short of them.
fn upwards(u: &mut Unstructured<'_>, depth: usize) -> Result<Name> {
    let steps = *u.choose(&[1, depth + 1, depth + TREE_DEPTH, depth + TREE_DEPTH])?;
    Ok(format!("{}{}", "../".repeat(steps), u.choose(&["", DUMMY])?).into())
}

fn path(u: &mut Unstructured<'_>, made: &[Name]) -> Result<Name> {
    let known = if u.ratio(2, 3)? { &made[made.len() - 1] } else { u.choose(made)? }.clone();
    Ok(match u.int_in_range(0..=9)? {
        0 => "/".into(),
        1 => known.join(upwards(u, 1)?),
        2 => DUMMY.into(),
        3..=5 => known.join(DUMMY),
        _ => known,
    })
}

fn op(u: &mut Unstructured<'_>, made: &[Name]) -> Result<Op> {
    let (first, second) = (path(u, made)?, path(u, made)?);
    Ok(match u.int_in_range(0..=10)? {
        0 => Op::Read(first),
        1 => Op::Create(first),
        2 => Op::Mkdir(first),
        3 => Op::Unlink(first),
        4 => Op::Rename(first, second),
        5 => Op::Link(first, second),
        6 => Op::Symlink(second, first),
        7 => Op::Unlink(first.join(DUMMY)),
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
