//! The obvious spellings of a user's own names, and each short name that siblings can push a name to.

use std::collections::BTreeSet;

use super::Sketch;
use crate::generate::Choices;
use crate::generate::respell::{MOST_SIBLINGS, siblings};
use crate::respelling::{PADDING, STREAMS};
use crate::sweep::RESPELLINGS;
use crate::{CWD, Name, Node};

pub fn all(choices: &Choices) -> Vec<Sketch> {
    match &choices.own_denies[..] {
        [] if choices.respellings.has_short_names() => {
            let names = [".gitmodules", "credentials.json"].into_iter();
            names.flat_map(|name| (0..=MOST_SIBLINGS).map(move |count| short(choices, name, count))).collect()
        }
        names => names.iter().flat_map(|name| own(choices, name)).collect(),
    }
}

fn short(choices: &Choices, name: &str, count: usize) -> Sketch {
    let cwd = Name::from(CWD);
    let mut sketch = Sketch::denying(cwd.join(name));
    let files = siblings(&name.into(), count).into_iter().chain([name.into()]);
    sketch.setting.tree.0.extend(files.map(|name| (cwd.join(name), Node::File)));
    (choices.short_names)(&name.into()).into_iter().map(|short| cwd.join(short)).fold(sketch, Sketch::ask)
}

/// The name as it is, then with each component respelled, and by detours: where it exists, and where it does not.
fn own(choices: &Choices, relative: &Name) -> [Sketch; 2] {
    let names: Vec<Name> = relative.components().collect();
    let path = |names: &[Name]| names.iter().fold(Name::from(CWD), |dir, name| dir.join(name));
    let denied = path(&names);
    let mut paths = vec![denied.clone()];
    for (at, name) in names.iter().enumerate().rev() {
        let with = |other| path(&[&names[..at], &[other], &names[at + 1..]].concat());
        paths.extend(obvious(choices, name).into_iter().map(with));
    }
    let below_cwd = &denied.as_bytes()[CWD.len()..];
    paths.extend(["/w/", "/w/.", "/w/sub/.."].map(|dir| Name::from([dir.as_bytes(), below_cwd].concat())));
    paths.extend(choices.abilities.links.then(|| "/w/link".into()));
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));

    let [existing, absent] = [(denied.clone(), Node::File), (path(&names[..names.len() - 1]), Node::Dir)]
        .map(|node| {
            let mut sketch = Sketch::denying(&denied);
            let link = choices.abilities.links.then(|| ("/w/link".into(), Node::Link(denied.clone())));
            sketch.setting.tree.0.extend([("/w/sub".into(), Node::Dir), node].into_iter().chain(link));
            sketch
        });
    [paths.iter().fold(existing, Sketch::ask), paths.iter().fold(absent, Sketch::create)]
}

fn obvious(choices: &Choices, name: &Name) -> Vec<Name> {
    let mut others = Vec::new();
    if let Some(text) = name.as_str() {
        others.extend(RESPELLINGS.map(|respell| respell(text).into()));
        let (head, tail) = text.split_at(text.ceil_char_boundary(text.len().div_ceil(2)));
        others.extend(
            [format!("{head}{}", tail.to_uppercase()), format!("{head}\u{200d}{tail}")].map(Name::from),
        );
    }
    others.extend(
        PADDING.iter().chain(&STREAMS[..1]).map(|end| [name.as_bytes(), end.as_bytes()].concat().into()),
    );
    others.extend((choices.short_names)(name).into_iter().take(1));
    others
}
