//! Creates a tree's names in a volume's model, in their order, and notes each that does not survive.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt, HashSet};
use respell_corpus::{Name, VolumeId};
use respell_model::filesystem::{Accepted, Directory, Key, Model, Stream};

use super::tree::{EntryType, Id, ROOT, Tree};
use super::{Kind, System};
use crate::names::prediction::{difference, is_numbered, rewriting};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub paths: Vec<Name>,
    pub kind: Kind,
    pub reason: String,
}

struct Unpacking<'a> {
    tree: &'a Tree,
    system: &'a System,
    has_short_names: bool,
    /// The keys of `.git` and, since a clone makes that first, of its first short name.
    git: Vec<Key>,
    /// The directories yet to be filled. Each is all those of the tree that the volume takes for one.
    pending: Vec<Vec<Id>>,
    problems: Vec<Problem>,
}

/// The names that one directory has been given. Most need no short names worked out, which is far quicker.
enum Siblings {
    ByKey(HashMap<Key, Id>),
    WithShortNames(Directory<Id>),
}

impl Siblings {
    /// Adds a name, or returns the earlier one that is in its way.
    fn insert(&mut self, name: Accepted<'_>, id: Id) -> Option<Id> {
        match self {
            Self::WithShortNames(directory) => directory.insert(&name, id).err().copied(),
            Self::ByKey(names) => match names.entry(name.key) {
                Entry::Occupied(earlier) => Some(*earlier.get()),
                Entry::Vacant(free) => {
                    free.insert(id);
                    None
                }
            },
        }
    }
}

pub fn problems(tree: &Tree, system: &System) -> Vec<Problem> {
    let model = system.model;
    let short = model.short_names(b".git").and_then(|mut names| names.next());
    let mut unpacking = Unpacking {
        tree,
        system,
        has_short_names: short.is_some(),
        git: short.into_iter().chain([".git".into()]).map(|name| model.key(&name.into())).collect(),
        pending: vec![vec![ROOT]],
        problems: Vec::new(),
    };
    while let Some(directory) = unpacking.pending.pop() {
        unpacking.fill(&directory);
    }
    unpacking.problems
}

impl Unpacking<'_> {
    fn model(&self) -> Model {
        self.system.model
    }

    fn fill(&mut self, directories: &[Id]) {
        let tree = self.tree;
        let mut entries = Cow::from(tree.children(directories[0]));
        if let [_, others @ ..] = directories
            && !others.is_empty()
        {
            entries.to_mut().extend(others.iter().flat_map(|&other| tree.children(other)));
            entries.to_mut().sort_unstable();
        }
        let mut siblings = self.siblings(&entries);
        // Each entry that is not the first of its name, after that first one.
        let mut later = Vec::new();
        for &id in entries.iter() {
            later.extend(self.create(id).and_then(|name| siblings.insert(name, id)).map(|first| (first, id)));
        }
        later.sort_unstable();
        let grouped: HashSet<Id> = later.iter().flat_map(|&(first, id)| [first, id]).collect();
        for run in later.chunk_by(|a, b| a.0 == b.0) {
            let group: Vec<_> = [run[0].0].into_iter().chain(run.iter().map(|&(_, id)| id)).collect();
            self.check_group(&group);
            self.pending.push(group);
        }
        let alone = entries
            .iter()
            .filter(|&&id| tree.entry_type(id) == EntryType::Directory && !grouped.contains(&id));
        self.pending.extend(alone.map(|&id| vec![id]));
    }

    fn siblings(&self, entries: &[Id]) -> Siblings {
        // A last dot or a stream may hide the form of a short name. vfat has some with no number.
        let may_be_short = |&id: &Id| {
            let name = self.tree.name(id);
            name.contains(&b'~') && self.model().accept(name).is_ok_and(|name| is_numbered(&name.stored))
        };
        if self.system.volume == VolumeId::Vfat || self.has_short_names && entries.iter().any(may_be_short) {
            Siblings::WithShortNames(Directory::new(self.model()))
        } else {
            Siblings::ByKey(HashMap::with_capacity(entries.len()))
        }
    }

    fn report(&mut self, kind: Kind, ids: &[Id], reason: String) {
        self.problems.push(Problem {
            paths: ids.iter().map(|&id| self.tree.path(id)).collect(),
            kind,
            reason,
        });
    }

    /// Reports a group of entries that are one name, unless the source merely lists one path again.
    fn check_group(&mut self, group: &[Id]) {
        let tree = self.tree;
        if group.iter().all(|&id| tree.spelling(id) == tree.spelling(group[0])) {
            return;
        }
        let mut seen = HashSet::default();
        let spellings: Vec<_> = group.iter().copied().filter(|&id| seen.insert(tree.spelling(id))).collect();
        let first = tree.name(spellings[0]);
        let reason = match spellings.iter().map(|&id| tree.name(id)).find(|&name| name != first) {
            Some(other) => difference(self.model(), &first.into(), &other.into()),
            None => "their directories are one".into(),
        };
        // A directory stands once, so of any two that hold something one is spelled otherwise than a link.
        let holders: Vec<_> = group.iter().filter(|&&id| !tree.children(id).is_empty()).take(2).collect();
        let mut links = group.iter().filter(|&&id| tree.entry_type(id) == EntryType::Link);
        let through = links.find_map(|&link| {
            Some((link, **holders.iter().find(|&&&holder| tree.spelling(holder) != tree.spelling(link))?))
        });
        match through {
            Some((link, holder)) => {
                let (below, link) = (tree.path(tree.children(holder)[0]), tree.path(link));
                self.report(
                    Kind::Link,
                    &spellings,
                    format!("{below} would pass through the link {link}, as {reason}"),
                );
            }
            None => self.report(Kind::Collision, &spellings, reason),
        }
    }
}

impl<'a> Unpacking<'a> {
    /// What an entry becomes by itself, if that is an entry of its directory.
    fn create(&mut self, id: Id) -> Option<Accepted<'a>> {
        let name = Some(self.tree.name(id)).filter(|&name| name != b"..")?;
        let accepted = self.model().accept(name);
        let accepted =
            accepted.map_err(|refusal| self.report(Kind::Refused, &[id], refusal.reason.to_string())).ok()?;
        if let Some(reason) = rewriting(name, &accepted) {
            self.report(Kind::Rewritten, &[id], reason);
        }
        if self.git.contains(&accepted.key) && name != b".git" {
            self.report(Kind::Git, &[id], "it is another spelling of .git".into());
        }
        (!matches!(accepted.stream, Some(Stream::Named(_)))).then_some(accepted)
    }
}
