//! A tree that exists only as its description.

use std::collections::BTreeMap;

use respell_corpus::{BadTree, Dialect, Disk, Entry, Kind, Lookup, Name, Node, Sharing, Tree};

/// A described tree on a volume whose identity is given by a function.
pub struct Described<'a> {
    entries: BTreeMap<Name, Entry>,
    one_name: &'a dyn Fn(&Name, &Name) -> bool,
    dialect: Dialect,
}

impl<'a> Described<'a> {
    /// The tree, on a volume that takes two spellings for one name when `one_name` says so.
    pub fn new(tree: &Tree, one_name: &'a dyn Fn(&Name, &Name) -> bool) -> Result<Self, BadTree> {
        let mut entries = BTreeMap::<Name, Entry>::new();
        for (object, (path, node)) in
            (0..).zip([("/".into(), Node::Dir)].into_iter().chain(tree.in_build_order()?))
        {
            let new = |kind| Entry { object, kind, has_other_names: false, stored: None };
            let entry = match node {
                Node::Dir | Node::Shut => new(Kind::Dir),
                Node::Mount(source) => {
                    let shown = entries
                        .iter()
                        .filter_map(|(inside, entry)| Some((inside.moved(&source, &path)?, entry.clone())));
                    entries.extend(Vec::from_iter(shown));
                    continue;
                }
                Node::File => new(Kind::File),
                Node::Program | Node::Copy(_) | Node::Script(_) => new(Kind::Executable),
                Node::Link(target) => new(Kind::Link(target)),
                Node::HardLink(source) => {
                    let entry = entries.get_mut(&source).ok_or(BadTree::NoSource(source))?;
                    entry.has_other_names = true;
                    entry.clone()
                }
            };
            entries.insert(path, entry);
        }
        Ok(Self { entries, one_name, dialect: Dialect::Posix })
    }

    /// The same tree, on a system that reads paths so.
    pub fn in_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }
}

impl Disk for Described<'_> {
    fn lookup(&self, path: &Name) -> Lookup {
        let is_it = |stored: &Name| {
            stored.components().count() == path.components().count()
                && stored.components().zip(path.components()).all(|(a, b)| self.one_name(&a, &b))
        };
        self.entries
            .iter()
            .find(|(stored, _)| is_it(stored))
            .map_or(Lookup::Absent, |(_, entry)| Lookup::Found(entry.clone()))
    }

    fn listing(&self, directory: &Name) -> Vec<Name> {
        let is_inside =
            |path: &&Name| path.parent().is_some_and(|above| self.lookup(&above) == self.lookup(directory));
        self.entries.keys().filter(is_inside).filter_map(Name::last).collect()
    }

    fn one_name(&self, a: &Name, b: &Name) -> bool {
        a == b || (self.one_name)(a, b)
    }

    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn sharing(&self, a: &Name, b: &Name) -> Sharing {
        let one_entry = a.components().zip(b.components()).all(|(a, b)| self.one_name(&a, &b));
        if one_entry { Sharing::Entry } else { Sharing::Inode }
    }
}
