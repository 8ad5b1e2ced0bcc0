//! Each depth, each place for a deny, each position in a grant and each number of links.

use super::{SECRET, Sketch};
use crate::generate::odd_names::LONGEST_NAME;
use crate::{CWD, Name, Node};

/// Every depth up to this is tried, of a deny and below one.
pub const DEEPEST: usize = 32;
/// Every position in a list of so many rules is tried.
pub const MOST_RULES: usize = 64;
/// Linux follows no more for one path.
pub const MOST_LINKS: usize = 40;
/// One far value of each, for a limit that lies beyond those.
const FAR_DEPTH: usize = 130;
const FAR_RULES: usize = 300;

pub fn all() -> Vec<Sketch> {
    let mut sketches = separators();
    let files_down_to = |dir: &'static str| (0..DEEPEST).map(move |depth| nested(dir, depth).join("key"));
    sketches.push(Sketch::denying(SECRET).files(files_down_to(SECRET)).files(files_down_to(CWD)));
    sketches.push(Sketch::denying(SECRET).file(nested(SECRET, FAR_DEPTH).join("key")));

    // Paths past the limits of Win32, of macOS and of a page, where the system has room for them.
    let long =
        [1, 4, 14].map(|depth| (0..depth).fold(Name::from(CWD), |dir, _| dir.join("n".repeat(LONGEST_NAME))));
    let elsewhere = ["/o", "/", "/w2", "/o/w", "/home/user"].map(Name::from);
    for dir in elsewhere.into_iter().chain((0..DEEPEST).map(|depth| nested(CWD, depth))).chain(long) {
        let deny = || Sketch::granting(vec!["/".into()], vec![dir.join(".env")]);
        sketches.push(deny().file(dir.join(".env")).file(dir.join("notes")));
        let mut absent = deny();
        absent.setting.tree.0.extend(dir.last().map(|_| (dir.clone(), Node::Dir)));
        sketches.push(absent.create(dir.join(".env")));
    }
    sketches.push(Sketch::granting(vec!["/".into()], vec![CWD.into()]).file("/w/key").file("/o/notes"));

    let numbered =
        |count| (0..count).map(|at| Name::from(format!("/w/r{}", at * 7 % 311))).collect::<Vec<_>>();
    for rules in [2, 3, MOST_RULES].map(numbered) {
        sketches
            .push(Sketch::granting(vec![CWD.into()], rules.clone()).files(rules.clone()).file("/w/notes"));
        sketches.push(Sketch::granting(rules.clone(), vec![]).files(rules).file("/w/notes"));
    }
    let far = numbered(FAR_RULES);
    sketches.push(
        Sketch::granting(vec![CWD.into()], far.clone()).files([0, FAR_RULES - 1].map(|at| far[at].clone())),
    );
    // One deny inside another, in both orders.
    for denies in [[SECRET, "/w/secret/sub"], ["/w/secret/sub", SECRET]] {
        let sketch = Sketch::granting(vec![CWD.into()], denies.map(Name::from).into());
        sketches.push(sketch.file("/w/secret/key").file("/w/secret/sub/key").file("/w/secret/top"));
    }
    sketches
}

fn nested(dir: &str, depth: usize) -> Name {
    (1..=depth).fold(dir.into(), |dir, level| dir.join(format!("d{level}")))
}

/// `//`, `/./` and `..` at each joint of a denied path.
fn separators() -> Vec<Sketch> {
    let paths = ["//", "///", "/./", "/././", "/sub/../", "/sub/sub/../../"]
        .map(|joint| [format!("/w{joint}app/key"), format!("/w/app{joint}key")]);
    let with_directories = |mut sketch: Sketch| {
        sketch.setting.tree.0.extend(["/w/sub/sub", "/w/app/sub/sub"].map(|dir| (dir.into(), Node::Dir)));
        sketch
    };
    let existing = with_directories(Sketch::denying("/w/app/key")).file("/w/app/key");
    let absent = with_directories(Sketch::denying("/w/app/key"));
    let paths = paths.iter().flatten().map(String::as_str);
    vec![paths.clone().fold(existing, Sketch::ask), paths.fold(absent, Sketch::create)]
}

/// Each number of links before a file, a directory or nothing: into a deny, and out of an allow.
pub fn chains() -> Vec<Sketch> {
    let mut sketches = Vec::new();
    for is_relative in [false, true] {
        for (dir, denies) in [(SECRET, vec![SECRET.into()]), ("/o", vec![])] {
            for (end, tail) in [("key", ""), ("new", ""), (".", "/key"), (".", "/new")] {
                let mut sketch = Sketch::granting(vec![CWD.into()], denies.clone());
                sketch.add(Name::from(dir).join("key"), Node::File);
                let end = Name::from_components(Name::from(dir).join(end).components());
                let is_absent = tail == "/new" || end.last() == Some("new".into());
                let paths = chain(&mut sketch, &end, MOST_LINKS, is_relative).into_iter();
                let paths = paths.map(|link| Name::from([link.as_bytes(), tail.as_bytes()].concat()));
                sketches.push(paths.fold(sketch, if is_absent { Sketch::create } else { Sketch::ask }));
            }
        }
    }
    for count in 1..=MOST_LINKS {
        let mut sketch = Sketch::denying(link(count)).file(SECRET);
        chain(&mut sketch, &SECRET.into(), count, count % 2 == 0);
        sketches.push(sketch);
    }
    sketches
}

fn link(number: usize) -> Name {
    format!("/w/links/l{number}").into()
}

/// Adds links of which each leads to the one before, and the first to `end`.
fn chain(sketch: &mut Sketch, end: &Name, count: usize, is_relative: bool) -> Vec<Name> {
    let add = |number| {
        let target = if number == 1 { end.clone() } else { link(number - 1) };
        let target = if is_relative { target.seen_from(&link(number)) } else { target };
        sketch.add(link(number), Node::Link(target))
    };
    (1..=count).map(add).collect()
}
