//! Rule matching, whole checks, and opening.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use respell_gate::{Access, Context, FsRules, Gate, Grant};
use tempfile::TempDir;

use crate::names::{SETS, generate};
use crate::{Contest, Lap, entrant};

const PATHS: usize = 1000;
const CHECKS: usize = 20;

/// Denies below a home directory. A `?` marks one that does not exist.
const IN_A_PROJECT: &str = "project/.env project/.env.local? project/.git project/.npmrc project/secrets? \
    project/.envrc? project/.vscode project/.pypirc? project/id_rsa project/.netrc?";
const SPREAD: &str = "project/.env project/.env.local? project/.git/config project/.git/hooks project/secrets? \
    .ssh .aws? .gnupg .netrc? .config/gh";

pub fn contests() -> Vec<Contest> {
    let layouts = [("in one directory", IN_A_PROJECT), ("in four directories", SPREAD)];
    [matching()]
        .into_iter()
        .chain(layouts.into_iter().flat_map(|(layout, denies)| whole_checks(layout, denies)))
        .collect()
}

fn load(rules: FsRules, cwd: &Path) -> Gate {
    Gate::load(&[Grant { fs: Some(rules), exec: None }], &Context::new(cwd)).unwrap()
}

/// Half the rules allow a package, and half deny a file in one. The paths are spread over all the
/// packages, and one in ten is denied.
fn matching() -> Contest {
    let root = TempDir::new().unwrap().path().canonicalize().unwrap();
    let with_rules = |rules: usize| {
        let packages: Vec<PathBuf> =
            (0..rules / 2).map(|n| root.join(format!("packages/package-{n:05}"))).collect();
        let deny = packages.iter().map(|package| package.join("src/.env")).collect();
        let mut rng = fastrand::Rng::with_seed(1);
        let paths: Vec<PathBuf> = (generate(SETS[0].1, PATHS).into_iter().enumerate())
            .map(|(n, name)| {
                rng.choice(&packages).unwrap().join("src").join(if n % 10 == 0 { ".ENV" } else { &name })
            })
            .collect();
        let gate = load(FsRules { read: vec![], write: packages, deny }, &root);
        entrant(format!("{rules} rules"), move |lap| {
            assert_eq!(paths.iter().filter(|path| gate.screen_write(path).is_err()).count(), PATHS / 10);
            lap();
        })
    };
    Contest {
        title: "matching without I/O".into(),
        items: PATHS,
        entrants: vec![with_rules(10), with_rules(10_000)],
    }
}

/// An admitted write and an admitted open, which have to pass every deny.
fn whole_checks(layout: &str, denies: &str) -> [Contest; 2] {
    let directory = TempDir::new().unwrap();
    let root = directory.path().canonicalize().unwrap().join("home/ada");
    let access = root.join("project/src/main.rs");
    let existing = denies.split(' ').filter(|path| !path.ends_with('?')).map(|path| root.join(path));
    for path in existing.chain([access.clone()]) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
    }
    let deny: Vec<PathBuf> = denies.split(' ').map(|path| root.join(path.trim_end_matches('?'))).collect();
    let paths: Vec<PathBuf> = deny.iter().chain([&access]).cloned().collect();
    let gate = load(FsRules { read: vec![], write: vec![root.join("project")], deny }, &root);
    let project = Rc::new(Project { gate, access, paths, _directory: directory });
    let timed = |name: &str, work: fn(&Project)| {
        let project = Rc::clone(&project);
        entrant(name, move |lap: Lap| {
            (0..CHECKS).for_each(|_| work(&project));
            lap();
        })
    };
    let check = timed("check", |it| it.gate.check(Access::Write, &it.access).unwrap());
    let open = timed("open", |it| drop(it.gate.open(&it.access).unwrap()));
    let by_hand = timed("canonicalize, File::open", |it| {
        it.canonicalize_all();
        drop(fs::File::open(&it.access).unwrap());
    });
    [
        ("a whole check", vec![check, timed("canonicalize", Project::canonicalize_all)]),
        ("opening", vec![open, by_hand]),
    ]
    .map(|(work, entrants)| Contest {
        title: format!("{work}, 10 denies {layout}"),
        items: CHECKS,
        entrants,
    })
}

struct Project {
    gate: Gate,
    access: PathBuf,
    /// The denies and the access.
    paths: Vec<PathBuf>,
    _directory: TempDir,
}

impl Project {
    fn canonicalize_all(&self) {
        self.paths.iter().for_each(|path| _ = black_box(fs::canonicalize(path)));
    }
}
