//! Each odd name and each length of name: in a rule, above one, below one, beside one and on the way.

use super::{SECRET, Sketch};
use crate::generate::Choices;
use crate::generate::odd_names::{LONGEST_NAME, near_misses};
use crate::{CWD, Name, Node};

/// So many lengths share a tree.
const LENGTHS_A_TREE: usize = 15;

pub fn all(choices: &Choices) -> Vec<Sketch> {
    let odd = &choices.odd_names;
    let of_length = |length: usize| ["k", "0"].map(|last| Name::from("n".repeat(length - 1) + last)).into();
    let lengths: Vec<(Name, Name)> = (1..=LONGEST_NAME).map(of_length).collect();
    let groups = odd.fragments().map(|fragment| odd.placings(&fragment));

    let mut sketches = Vec::from_iter([".git", "secrets.json", "key"].into_iter().flat_map(beside));
    for group in groups.chain(lengths.chunks(LENGTHS_A_TREE).map(<[_]>::to_vec)) {
        let names: Vec<&Name> = group.iter().map(|(name, _)| name).collect();
        sketches.extend([below(&names), on_the_way(&names, choices.abilities.links)]);
        sketches.extend(group.iter().map(|(name, other)| in_rules(name, other)));
    }
    sketches
}

/// Files of these names, inside a deny and outside it.
fn below(names: &[&Name]) -> Sketch {
    let paths = names.iter().flat_map(|&name| [SECRET, CWD].map(|dir| Name::from(dir).join(name)));
    Sketch::denying(SECRET).files(paths)
}

/// Directories and links of these names, which an access goes through.
fn on_the_way(names: &[&Name], has_links: bool) -> Sketch {
    names.iter().fold(Sketch::denying(SECRET).file("/w/secret/key"), |mut sketch, &name| {
        let link = has_links
            .then(|| sketch.add(Name::from("/w/links").join(name), Node::Link("../secret/key".into())));
        let outside = sketch.add(Name::from(CWD).join(name), Node::Dir);
        let sketch = sketch.file(Name::from(SECRET).join(name).join("key"));
        link.into_iter().fold(sketch.ask(outside.join("../secret/key")), Sketch::ask)
    })
}

/// The name in an allow, above a deny and as its last, and `other` where a loose match would take it for that.
fn in_rules(name: &Name, other: &Name) -> Sketch {
    let dir = Name::from(CWD).join(name);
    let sketch = Sketch::granting(vec![dir.clone()], vec![dir.join(name)]).file(dir.join(name));
    sketch.file(dir.join(other)).create(Name::from(CWD).join(other))
}

/// A deny's near misses and namesakes: free, then denied as well, and then beside an allow.
fn beside(name: &str) -> [Sketch; 4] {
    let cwd = Name::from(CWD);
    let denied = cwd.join(name);
    let mut others: Vec<Name> = near_misses(&name.into()).into_iter().map(|near| cwd.join(near)).collect();
    others.extend(["/w/sub", "/w/w", "/w/sub/w"].map(|dir| Name::from(dir).join(name)));
    let all = || others.iter().chain([&denied]).cloned();
    let inside = || all().map(|dir| dir.join("file"));
    [
        Sketch::denying(&denied).files(all()),
        Sketch::denying(&denied).files(inside()),
        // Sorted as text, some of these come between a deny and what lies below it.
        Sketch::granting(vec![cwd.clone()], all().collect()).files(inside()),
        Sketch::granting(vec![denied.clone()], vec![]).files(inside()),
    ]
}
