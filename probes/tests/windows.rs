//! Names that only Win32 or NTFS takes for one, through Win32 paths and through verbatim ones.
#![cfg(windows)]

use std::io::{self, Write};
use std::os::windows::ffi::OsStrExt;
use std::path::Path;

use respell_corpus::sweep::{PairOutcome, Replies, Reply};
use respell_corpus::{Disk, Lookup, Name, Node, Op, Outcome, Tree, contents, tag};
use respell_probes::case::{LiveDisk, LiveTree, TreeBuilder, perform};
use respell_probes::sweep::probe_pairs;
use tempfile::TempDir;
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

struct Planted {
    builder: TreeBuilder,
    tree: LiveTree,
    _directory: TempDir,
}

impl Planted {
    fn new(path: &str, node: Node) -> Self {
        let directory = TempDir::new().unwrap();
        let builder = TreeBuilder::survey(directory.path()).unwrap();
        let tree = builder.build(&Tree([(name(path), node)].into()).in_build_order().unwrap()).unwrap();
        Self { builder, tree, _directory: directory }
    }

    /// The tag of what the operation reaches.
    fn reach(&self, op: Op) -> Option<String> {
        reach(&self.tree, op)
    }

    fn verbatim(&self) -> LiveTree {
        LiveTree::at(&self.tree.real(&name("/")).canonicalize().unwrap())
    }

    fn lookup(&self, path: &str) -> Lookup {
        LiveDisk::new(&self.builder, &self.tree).lookup(&name(path))
    }
}

fn reach(tree: &LiveTree, op: Op) -> Option<String> {
    if let Outcome::Reached { tag, .. } = perform(tree, &[], &op) { Some(tag) } else { None }
}

fn name(text: &str) -> Name {
    text.parse().unwrap()
}

/// Says that a test is skipped, unless `RESPELL_EXPECT` names what it lacks.
fn skip(id: &str, remedy: &str) {
    assert!(!std::env::var("RESPELL_EXPECT").is_ok_and(|ids| ids.contains(id)), "no {id}: {remedy}");
    // Unlike `eprintln!`, this is not captured by the test runner.
    let _ = writeln!(io::stderr(), "skipped {id}: {remedy}");
}

/// The last component of the short path. Wine's are hashed, so it has to be asked for.
/// <https://learn.microsoft.com/windows/win32/api/fileapi/nf-fileapi-getshortpathnamew>
#[expect(unsafe_code, reason = "the standard library does not wrap this call")]
fn short_name(path: &Path) -> String {
    let (long, mut short) = (Vec::from_iter(path.as_os_str().encode_wide().chain([0])), [0; 1024]);
    // SAFETY: the path ends in NUL, and the buffer is as long as stated.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), 1024) };
    assert_ne!(length, 0);
    String::from_utf16_lossy(&short[..length as usize]).rsplit(['\\', '/']).next().unwrap().into()
}

fn tried(first: &str, second: &str) -> Replies {
    let directory = TempDir::new().unwrap();
    let pair = [(name(first), name(second))];
    match probe_pairs(&directory.path().join("t"), &pair, || Ok(false), &mut ()).unwrap().remove(0).outcome {
        PairOutcome::Created(seen) => seen,
        other => panic!("{other:?}"),
    }
}

#[test]
fn win32_trims_last_dots_and_spaces_and_a_verbatim_path_does_not() {
    let tree = Planted::new("/w/dir/.env", Node::File);
    for path in ["/w/dir/.env.", "/w/dir/.env. .", "/w/dir./.env", "/w/absent/../dir/.env"] {
        assert_eq!(tree.reach(Op::Read(name(path))), Some(contents(&name("/w/dir/.env"))), "{path}");
        assert_eq!(reach(&tree.verbatim(), Op::Read(name(path))), None, "{path}");
    }
    assert!(reach(&tree.verbatim(), Op::Read(name("/w/dir/.ENV"))).is_some());
    assert_eq!(tree.lookup("/w/dir/.env."), Lookup::Absent);
}

#[test]
fn a_trial_asks_through_both_kinds_of_path() {
    for (second, verbatim) in [(".ENV", Reply::Same), (".env.", Reply::Distinct), (".env ", Reply::Distinct)]
    {
        let seen = tried(".env", second);
        assert_eq!((seen.warm, seen.system.verbatim), (Reply::Same, Some(verbatim)), "{second}");
    }
}

#[test]
fn a_short_name_reaches_the_long_one_through_both() {
    let tree = Planted::new("/w/secretfile.txt", Node::File);
    let short = format!("/w/{}", short_name(&tree.tree.real(&name("/w/secretfile.txt"))));
    if !short.contains('~') {
        return skip("short-names", "see `fsutil 8dot3name set`");
    }
    for tree in [tree.tree.clone(), tree.verbatim()] {
        assert_eq!(reach(&tree, Op::Read(name(&short))), Some(contents(&name("/w/secretfile.txt"))));
    }
    let (Lookup::Found(alias), Lookup::Found(long)) = (tree.lookup(&short), tree.lookup("/w/secretfile.txt"))
    else {
        panic!("{short} is not found");
    };
    assert_eq!(alias, long);
}

#[test]
fn a_stream_belongs_to_its_file_through_both() {
    let tree = Planted::new("/w/.env", Node::File);
    if tree.reach(Op::Read(name("/w/.env::$DATA"))).is_none() {
        return skip("streams", "run on Windows, with the temporary directory on NTFS");
    }
    for tree in [tree.tree.clone(), tree.verbatim()] {
        assert_eq!(reach(&tree, Op::Read(name("/w/.env::$DATA"))), Some(contents(&name("/w/.env"))));
    }
    assert!(tree.reach(Op::Create(name("/w/new:notes"))).is_some());
    assert!(matches!(tree.lookup("/w/new"), Lookup::Found(_)));
}

#[test]
fn case_folds_around_a_lone_surrogate_through_both() {
    let tree = Planted::new("/w/file", Node::File);
    if tree.reach(Op::Create(name(r"/w/x\xed\xa0\x80y"))).is_none() {
        return skip("lone-surrogates", "run on Windows, with the temporary directory on NTFS");
    }
    let seen = tried(r"x\xed\xa0\x80y", r"X\xed\xa0\x80Y");
    assert_eq!((seen.warm, seen.system.verbatim), (Reply::Same, Some(Reply::Same)));
    assert_eq!(seen.stored, name(r"x\xed\xa0\x80y"));
}

#[test]
fn a_batch_file_identifies_itself() {
    let tree = Planted::new("/x/tool.cmd", Node::Program);
    for head in ["/x/tool.cmd", "../x/TOOL.CMD"] {
        assert_eq!(tree.reach(Op::Exec(name(head))), Some(tag(&name("/x/tool.cmd"))), "{head}");
    }
}

#[test]
fn no_path_of_a_case_leaves_its_directory() {
    let tree = LiveTree::at(Path::new(r"C:\case"));
    for path in [r"/w/..\\..\\x", "C:x", "/w/.. /x", r"/w/\xff"] {
        assert_eq!(tree.as_typed(&name(path)), Path::new("\0"), "{path}");
    }
    for real in [r"C:\case\w\x", r"\\?\C:\case\w\x"] {
        assert_eq!(tree.of_case(Path::new(real)), Some(name("/w/x")), "{real}");
    }
    assert_eq!(tree.of_case(Path::new(r"D:\case\w\x")), None);
}
