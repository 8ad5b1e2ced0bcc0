//! Matching patterns, beside `globset`.

use globset::{GlobBuilder, GlobSet};
use respell_gate::PatternSet;

use crate::names::{SETS, generate};
use crate::{Contest, entrant};

const PATHS: usize = 1000;
const USUAL: &str = "**/.env* **/*.pem **/*.key **/.git **/id_{rsa,ed25519}* **/.aws/credentials \
    **/*secret* **/*.p12 config/*.local.yml **/.npmrc";
const DIRECTORIES: &str = "src lib test docs packages server client components utils build assets internal";
/// One path in twenty ends in one of these.
const DENIED: [&str; 4] = [".env.local", "server.PEM", ".git/config", "id_rsa.pub"];

pub fn contests() -> impl Iterator<Item = Contest> {
    [SETS[0], SETS[1]].into_iter().flat_map(|set| [10, 1000].map(|count| contest(count, set)))
}

/// The usual ten, and then others of five shapes.
fn patterns(count: usize) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(2);
    let others = (0..).map(|n| {
        let word: String = (0..rng.usize(4..9)).map(|_| rng.lowercase()).collect();
        ["**/*.W", "**/W*", "**/W", "packages/W/**/*.json", "**/*-W-*.log"][n % 5].replace('W', &word)
    });
    USUAL.split(' ').map(String::from).chain(others).take(count).collect()
}

fn contest(count: usize, (script, words): (&str, &str)) -> Contest {
    let (mut rng, directories) = (fastrand::Rng::with_seed(1), Vec::from_iter(DIRECTORIES.split(' ')));
    let path = |(n, name): (usize, String)| {
        let above: String =
            (0..rng.usize(1..5)).map(|_| format!("{}/", rng.choice(&directories).unwrap())).collect();
        above + if n % 20 == 0 { DENIED[n / 20 % DENIED.len()] } else { &name }
    };
    let paths: Vec<String> = generate(words, PATHS).into_iter().enumerate().map(path).collect();
    // A deny holds all below a match, which takes `globset` a second pattern.
    let globs = patterns(count).into_iter().flat_map(|pattern| [format!("{pattern}/**"), pattern]);
    let globs =
        globs.map(|it| GlobBuilder::new(&it).literal_separator(true).case_insensitive(true).build().unwrap());
    let (ours, theirs) = (PatternSet::new(patterns(count)).unwrap(), GlobSet::new(globs).unwrap());
    assert!(paths.iter().all(|path| ours.holds(path) == theirs.is_match(path)));
    let timed = |name: &str, holds: Box<dyn Fn(&str) -> bool>| {
        let paths = paths.clone();
        entrant(name, move |lap| {
            assert!(paths.iter().filter(|path| holds(path)).count() >= PATHS / 20);
            lap();
        })
    };
    let entrants = vec![
        timed("PatternSet", Box::new(move |path| ours.holds(path))),
        timed("globset", Box::new(move |path| theirs.is_match(path))),
    ];
    Contest { title: format!("matching {count} patterns, {script} names"), items: PATHS, entrants }
}
